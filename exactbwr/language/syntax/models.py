"""The declarations of a model in the PRISM language."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from exactbwr.core.errors import InputError
from exactbwr.language.syntax.trees import Definition, Literal, Tree
from exactbwr.language.syntax.words import END, Words, is_name, is_string, without_comments
from exactbwr.model.labelled import Kind, unsupported

T = TypeVar("T")

_MODEL_TYPES = ("dtmc", "mdp", "smg", "ctmc", "ma", "lts", "idtmc", "imdp")
_CONSTANT_TYPES = ("int", "double", "bool", "rate", "prob")
_PARALLEL = {"||": 1, "|||": 2, "|[": 3}  # how tightly each binds
_ONE = Literal(1, "1")
_SYNONYMS = {"stochastic": "ctmc", "probabilistic": "dtmc", "nondeterministic": "mdp"}
_OTHER_TYPE = re.compile(r"(?m)^[^\S\n]*(ctmdp|i?pomdp|pta|popta|csg|tptg)\b(?!\s*[:=&|<>])")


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
    lower: Tree | None = None  # of an interval, whose upper end is the `weight`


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


class Component(NamedTuple):
    name: str  # of a module, or in quotes of a system
    line: int


class Parallel(NamedTuple):
    left: Process
    right: Process
    actions: frozenset[str] | None  # on which they synchronise; None for all that they share


class Relabelled(NamedTuple):
    process: Process
    renaming: dict[str, str]  # a hidden action becomes ""


Process = Component | Parallel | Relabelled


class _Unfinished(NamedTuple):
    """A parallel composition that waits for its right side."""

    left: Process
    binding: int
    actions: frozenset[str] | None


class System(NamedTuple):
    name: str | None  # in quotes
    process: Process


def parse_model(text: str) -> list[Any]:
    """The declarations, in the order of the file. Raises InputError, naming the line and what was expected there."""
    try:
        return _Parser(text).declarations()
    except InputError:
        if other := _OTHER_TYPE.search(without_comments(text)):
            raise unsupported(other[1].upper()) from None
        raise


class _Parser(Words):
    """Recursive descent. A docstring gives the rule, in which brackets mean an option and `...` a repetition."""

    def declarations(self) -> list[Any]:
        declarations = []
        while self.peek() != END:
            declarations.append(self.declaration())
        return declarations

    def declaration(self) -> Any:
        word = self.peek()
        if word in _MODEL_TYPES or word in _SYNONYMS:
            self.take()
            return Kind.named(_SYNONYMS.get(word, word))
        if word in ("const", "rate", "prob"):
            return self.constant()
        if word in ("formula", "label"):
            return self.definition()
        if self.accept("global"):
            return self.variable()
        if self.accept("module"):
            return self.renamed_module() if self.peek(1) == "=" else self.module()
        if self.accept("rewards"):
            return self.rewards()
        if word == "init":
            return self.initial()
        if self.accept("player"):
            return self.player()
        if self.accept("system"):
            return self.system()
        raise self.expected("a model type, or a declaration such as `const`, `module` or `label`")

    def listed(self, member: Callable[[], T], separator: str = ",") -> list[T]:
        """One or more."""
        members = [member()]
        while self.accept(separator):
            members.append(member())
        return members

    def constant(self) -> Definition:
        """const [type] name [= expression]; and as of old, `rate` and `prob` need no `const`."""
        is_typed = not self.accept("const") or (self.peek() in _CONSTANT_TYPES and is_name(self.peek(1)))
        kind = self.take() if is_typed else None
        place, name = f"line {self.line}", self.name()
        tree = self.expression() if self.accept("=") else None
        self.expect(";")
        return Definition("constant", name, tree, place, kind)

    def definition(self) -> Definition:
        """formula name = expression; or label "name" = expression;"""
        kind, place = self.take(), f"line {self.line}"
        name = self.name() if kind == "formula" else self.string()
        self.expect("=")
        tree = self.expression()
        self.expect(";")
        return Definition(kind, name, tree, place)

    def module(self) -> Module:
        """name (variable or command)... endmodule"""
        line, name = self.line, self.name()
        variables, commands = [], []
        while not self.accept("endmodule"):
            if self.peek() in ("[", "<"):
                commands.append(self.command())
            elif is_name(self.peek()):
                variables.append(self.variable())
            else:
                raise self.expected("a variable, a command or `endmodule`")
        return Module(name, variables, commands, line, {})

    def renamed_module(self) -> RenamedModule:
        """name = name `[` old = new, ... `]` endmodule"""
        line = self.line
        name, base = self.pair("=")
        self.expect("[")
        renaming = self.listed(lambda: self.pair("="))
        self.expect("]", "endmodule")
        return RenamedModule(name, base, renaming, line)

    def pair(self, *between: str) -> tuple[str, str]:
        first = self.name()
        self.expect(*between)
        return first, self.name()

    def variable(self) -> VariableText:
        """name : (bool, int or a range) [init expression];"""
        line, name = self.line, self.name()
        self.expect(":")
        is_boolean, bounds = self.accept("bool"), None
        if not is_boolean and not self.accept("int"):
            if not self.accept("["):
                raise self.expected("`bool`, `int` or a range such as [0..1]")
            low = self.expression()
            self.expect("..")
            bounds = low, self.expression()
            self.expect("]")
        initial = self.expression() if self.accept("init") else None
        self.expect(";")
        return VariableText(name, is_boolean, bounds, initial, line)

    def command(self) -> CommandText:
        """action guard -> update; or action guard -> branch + ...;"""
        action = self.action()
        guard = self.expression()
        line = self.line
        self.expect("->")
        if self.peek(2) == "'" or (self.peek() == "true" and self.peek(1) == ";"):
            branches = [BranchText(_ONE, self.update())]
        else:
            branches = self.listed(self.branch, "+")
        self.expect(";")
        return CommandText(action, guard, branches, line)

    def action(self) -> Action:
        """A name or none, in square brackets or in angle brackets."""
        is_rated = self.take() == "<"
        name = self.take() if is_name(self.peek()) else ""
        self.expect(">" if is_rated else "]")
        return Action(name, is_rated)

    def branch(self) -> BranchText:
        """expression : update, or `[` expression , expression `]` : update"""
        lower = None
        if self.accept("["):
            lower = self.expression()
            self.expect(",")
        weight = self.expression()
        if lower is not None:
            self.expect("]")
        self.expect(":")
        return BranchText(weight, self.update(), lower)

    def update(self) -> list[tuple[str, Tree]]:
        """true, or (name' = expression) & ..."""
        return [] if self.accept("true") else self.listed(self.assignment, "&")

    def assignment(self) -> tuple[str, Tree]:
        if self.peek(2) != "'" or not self.accept("("):
            raise self.expected("an update such as (x'=1)")
        name = self.name()
        self.expect("'", "=")
        value = self.expression()
        self.expect(")")
        return name, value

    def rewards(self) -> RewardsText:
        """["name"] ([action] guard : expression;)... endrewards"""
        name = self.string() if is_string(self.peek()) else ""
        items = []
        while not self.accept("endrewards"):
            action = self.action().name if self.peek() == "[" else None
            guard, line = self.expression(), self.line
            self.expect(":")
            items.append(RewardText(action, guard, self.expression(), line))
            self.expect(";")
        return RewardsText(name, items)

    def initial(self) -> Initial:
        """init expression endinit"""
        line = self.line
        self.expect("init")
        states = self.expression()
        self.expect("endinit")
        return Initial(states, line)

    def player(self) -> Player:
        """name [(module or action), ...] endplayer"""
        line, name = self.line, self.name()
        owned = [] if self.peek() == "endplayer" else self.listed(self.module_or_action)
        self.expect("endplayer")
        modules = [member for member in owned if isinstance(member, str)]
        return Player(name, modules, [member.name for member in owned if isinstance(member, Action)], line)

    def module_or_action(self) -> str | Action:
        return self.action() if self.peek() == "[" else self.name("a module or an action")

    def system(self) -> System:
        """["name"] process endsystem"""
        following = self.peek(1)
        starts_process = following == "(" or is_string(following) or (is_name(following) and following != "endsystem")
        name = self.take() if is_string(self.peek()) and starts_process else None
        process = self.process()
        self.expect("endsystem")
        return System(name, process)

    def process(self) -> Process:
        """Components, joined by the operators of `_PARALLEL`. Brackets go on a stack, since there may be hundreds."""
        brackets: list[list[_Unfinished]] = [[]]  # what is unfinished outside all brackets, and inside each
        process: Process = self.component(brackets)
        while True:
            process = self.relabelled(process)
            binding, unfinished = _PARALLEL.get(self.peek(), 0), brackets[-1]
            while unfinished and unfinished[-1].binding >= binding:
                left, _, actions = unfinished.pop()
                process = Parallel(left, process, actions)
            if binding:
                unfinished.append(_Unfinished(process, binding, self.shared_actions()))
                process = self.component(brackets)
            elif len(brackets) > 1:
                self.expect(")")
                brackets.pop()
            else:
                return process

    def component(self, brackets: list[list[_Unfinished]]) -> Component:
        """name or "name", after any brackets that open before it"""
        while self.accept("("):
            brackets.append([])
        line = self.line
        name = self.take() if is_string(self.peek()) else self.name()
        return Component(name, line)

    def shared_actions(self) -> frozenset[str] | None:
        """||, ||| or |[name, ...]|"""
        if self.accept("||"):
            return None
        if self.accept("|||"):
            return frozenset()
        self.expect("|[")
        return frozenset(self.names("]|"))

    def relabelled(self, process: Process) -> Process:
        """(/ {name, ...} or {old <- new, ...})..."""
        while True:
            if self.accept("/"):
                self.expect("{")
                process = Relabelled(process, dict.fromkeys(self.names("}"), ""))
            elif self.accept("{"):
                process = Relabelled(process, dict(self.listed(lambda: self.pair("<", "-"))))
                self.expect("}")
            else:
                return process

    def names(self, end: str) -> list[str]:
        names = [] if self.peek() == end else self.listed(self.name)
        self.expect(end)
        return names
