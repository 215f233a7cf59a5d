"""The declarations of a model in the PRISM language."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from exactbwr.language.syntax.parsing import Expressions, parse, parser
from exactbwr.language.syntax.trees import Literal, Tree
from exactbwr.model.labelled import Kind, unsupported

if TYPE_CHECKING:
    from lark import Lark, Token

_SYNONYMS = {"stochastic": "ctmc", "probabilistic": "dtmc", "nondeterministic": "mdp"}
_OTHER_TYPE = re.compile(r"(?m)^\s*(idtmc|imdp|ctmdp|i?pomdp|pta|popta|csg|tptg)\b(?!\s*[:=&|<>])")


class Action(NamedTuple):
    name: str  # "" for none
    is_rated: bool = False  # written in angle brackets, in a Markov automaton


class VariableText(NamedTuple):
    name: str
    is_boolean: bool
    bounds: tuple[Tree, Tree] | None
    initial: Tree | None
    line: int


class BranchText(NamedTuple):
    weight: Tree
    assignments: list[tuple[str, Tree]]


class CommandText(NamedTuple):
    action: Action
    guard: Tree
    branches: list[BranchText]
    line: int


class Module(NamedTuple):
    name: str
    variables: list[VariableText]
    commands: list[CommandText]
    line: int
    renaming: dict[str, str]


class RenamedModule(NamedTuple):
    name: str
    base: str
    renaming: list[tuple[str, str]]
    line: int


class RewardText(NamedTuple):
    action: str | None  # None for a state's reward
    guard: Tree
    value: Tree
    line: int


class RewardsText(NamedTuple):
    name: str
    items: list[RewardText]


class Initial(NamedTuple):
    states: Tree
    line: int


class Player(NamedTuple):
    name: str
    modules: list[str]
    actions: list[str]
    line: int


class System(NamedTuple):
    name: str | None
    process: Any  # Lark's own tree, whose rules model.lark names


def parse_model(text: str) -> list[Any]:
    """The declarations, in the order of the file."""
    if other := _OTHER_TYPE.search(text):
        raise unsupported(other[1].upper())
    return parse(_parser(), text).children  # type: ignore[no-any-return]


@cache
def _parser() -> Lark:
    return parser("model", _Declarations())


class _Declarations(Expressions):
    """One method for each rule of model.lark."""

    def model_type(self, tokens: list[Token]) -> Kind:
        return Kind.named(_SYNONYMS.get(tokens[0].value, tokens[0].value))

    def module(self, parts: list[Any]) -> Module:
        variables = [part for part in parts if isinstance(part, VariableText)]
        commands = [part for part in parts if isinstance(part, CommandText)]
        return Module(parts[0].value, variables, commands, parts[0].line, {})

    def renamed_module(self, parts: list[Any]) -> RenamedModule:
        return RenamedModule(parts[0].value, parts[1].value, parts[2:], parts[0].line)

    def renaming(self, tokens: list[Token]) -> tuple[str, str]:
        return tokens[0].value, tokens[1].value

    def variable(self, parts: list[Any]) -> VariableText:
        name, *kind, initial = parts
        bounds = (kind[0], kind[1]) if len(kind) == 2 else None
        return VariableText(name.value, kind[0] == "bool", bounds, initial, name.line)

    def command(self, parts: list[Any]) -> CommandText:
        action, guard, arrow, *branches = parts
        return CommandText(action, guard, branches, arrow.line)

    def action(self, tokens: list[Token | None]) -> Action:
        return Action(str(tokens[0] or ""))

    def rated_action(self, tokens: list[Token | None]) -> Action:
        return Action(str(tokens[0] or ""), is_rated=True)

    def sure(self, parts: list[Any]) -> BranchText:
        return BranchText(Literal(1, "1"), parts[0])

    def branch(self, parts: list[Any]) -> BranchText:
        return BranchText(*parts)

    def interval(self, parts: list[Any]) -> None:
        raise unsupported("a model with intervals")

    def update(self, assignments: list[Any]) -> list[Any]:
        return assignments

    def assignment(self, parts: list[Any]) -> tuple[str, Tree]:
        return parts[0].value[1:].partition("'")[0].strip(), parts[1]

    def rewards(self, parts: list[Any]) -> RewardsText:
        return RewardsText(parts[0].value[1:-1] if parts[0] else "", parts[1:])

    def reward(self, parts: list[Any]) -> RewardText:
        action, guard, colon, value = parts
        return RewardText(action and action.name, guard, value, colon.line)

    def initial(self, parts: list[Any]) -> Initial:
        return Initial(parts[1], parts[0].line)

    def player(self, parts: list[Any]) -> Player:
        modules = [str(part) for part in parts[1:] if isinstance(part, str)]
        return Player(parts[0].value, modules, [part.name for part in parts if isinstance(part, Action)], parts[0].line)

    def system(self, parts: list[Any]) -> System:
        return System(parts[0] and parts[0].value, parts[1])
