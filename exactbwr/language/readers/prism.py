"""The PRISM language."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from exactbwr.core.errors import InputError
from exactbwr.language.expressions import MACHINE_INTEGER, Expression, Type
from exactbwr.language.factory import Factory
from exactbwr.language.garbage import uncollected
from exactbwr.language.program import (
    UNBOUNDED,
    Assignment,
    Branch,
    Command,
    Earning,
    Program,
    RewardItem,
    Synchronisation,
    Variable,
)
from exactbwr.language.readers.composition import Behaviour, compose
from exactbwr.language.readers.renaming import spelt_out
from exactbwr.language.reward_items import split_items
from exactbwr.language.scope import RenamedScope, Scope
from exactbwr.language.syntax import models as text
from exactbwr.language.syntax.trees import Definition, Tree
from exactbwr.model.labelled import Kind, unsupported
from exactbwr.model.messages import located, quoted

T = TypeVar("T")


@uncollected()
def read_prism(source: str, constants: Mapping[str, Tree]) -> Program:
    """Raises InputError, naming the line, if the model is malformed or a type is wrong."""
    return _Reader(text.parse_model(source), constants).program()


def checked_variable(name: str, kind: Type, low: int, high: int, initial: int | None) -> Variable:
    if low > high or max(-low, high) >= MACHINE_INTEGER // 2:
        raise InputError(f"the range of {quoted(name)} is empty, or passes 2^60")
    if initial is not None and not low <= initial <= high:
        raise InputError(f"{quoted(name)} starts at {quoted(initial)}, outside its range {low}..{high}")
    return Variable(name, kind, low, high, None if initial is None else int(initial))


class _Reader:
    def __init__(self, declarations: list[Any], constants: Mapping[str, Tree]) -> None:
        self.declarations, self.factory = declarations, Factory()
        self.scope = Scope(self.factory, self.all(Definition), constants)
        self.kind = self.at_most_one(Kind, "model type") or Kind.MDP
        self.initial = self.at_most_one(text.Initial, "init ... endinit")
        self.modules = spelt_out(self.declarations)
        self.variables: list[Variable] = []
        self.declared: list[int] = []
        self.homes: dict[str, str | None] = {}  # the module of each variable
        self.has_intervals = False

    def all(self, kind: type[T]) -> list[T]:
        return [declaration for declaration in self.declarations if isinstance(declaration, kind)]

    def at_most_one(self, kind: type[T], what: str) -> T | None:
        if len(found := self.all(kind)) > 1:
            raise InputError(f"the model has more than one {what}")
        return found[0] if found else None

    def program(self) -> Program:
        scopes = {m.name: RenamedScope(self.scope, m.renaming) if m.renaming else self.scope for m in self.modules}
        self.declare(self.all(text.VariableText), self.scope, None)
        for module in self.modules:
            self.declare(module.variables, scopes[module.name], module)
        behaviours = {module.name: list(self.behaviours(module, scopes[module.name])) for module in self.modules}
        composed = compose(behaviours, self.all(text.System), {module.name for module in self.all(text.RenamedModule)})
        for label in self.scope.labels.values():
            if label.name in ("init", "deadlock"):
                raise InputError(f"{label.place}: the label {quoted(label.name)} is built in")
        return Program(
            self.kind,
            self.scope,
            self.variables,
            self.initial_states(),
            self.owned(composed),
            self.reward_structures(),
            tuple(player.name for player in self.all(text.Player)),
            declared=tuple(self.declared),
            has_intervals=self.has_intervals,
        )

    def declare(self, written: list[text.VariableText], scope: Scope, module: text.Module | None) -> None:
        """Integers come before Booleans, as in Storm."""
        renaming = module.renaming if module else {}
        for declaration in sorted(written, key=lambda declaration: declaration.is_boolean):
            name = renaming.get(declaration.name, declaration.name)
            with located(f"line {declaration.line}", innermost=True):
                variable = self.variable(name, declaration, scope)
                self.scope.declare(name, self.factory.variable(len(self.variables), *variable[1:4]))
            self.variables.append(variable)
            self.homes[name] = module.name if module else None
        self.declared += [
            self.scope.variables[renaming.get(declaration.name, declaration.name)].value for declaration in written
        ]

    def variable(self, name: str, written: text.VariableText, scope: Scope) -> Variable:
        kind = Type.BOOL if written.is_boolean else Type.INT
        low, high = (0, 1) if written.is_boolean else UNBOUNDED
        if written.bounds is not None:
            low, high = (scope.constant(bound, Type.INT, f"a bound of {quoted(name)}") for bound in written.bounds)
        if written.initial is None:
            default = 0 if written.bounds is None else low
            return checked_variable(name, kind, low, high, None if self.initial else default)
        if self.initial:
            raise InputError(f"{quoted(name)} has an initial value, but the model also has init ... endinit")
        return checked_variable(
            name, kind, low, high, scope.constant(written.initial, kind, f"the start of {quoted(name)}")
        )

    def initial_states(self) -> Expression:
        if self.initial is None:
            return self.factory.true
        with located(f"line {self.initial.line}", innermost=True):
            return self.scope.typed(self.initial.states, Type.BOOL, "init ... endinit")

    def behaviours(self, module: text.Module, scope: Scope) -> Iterator[Behaviour]:
        for written in module.commands:
            place = f"line {written.line}" + (f", as module {module.name}" if module.renaming else "")
            takes_time = self.kind is Kind.CTMC or written.action.is_rated
            with located(place, innermost=True):
                if takes_time and not self.kind.is_timed:
                    raise InputError("only a Markov automaton or a CTMC has commands in angle brackets")
                guard = scope.typed(written.guard, Type.BOOL, "a guard")
                branches = tuple(self.branch(branch, module, scope) for branch in written.branches)
            action = module.renaming.get(written.action.name, written.action.name)
            yield Behaviour(action, ((Command(guard, branches, place, takes_time),),), takes_time, module.name)

    def branch(self, written: text.BranchText, module: text.Module, scope: Scope) -> Branch:
        assignments: dict[str, Assignment] = {}
        for old_name, value in written.assignments:
            name = module.renaming.get(old_name, old_name)
            if name not in self.homes:
                raise InputError(f"an update sets {quoted(name)}, which is no variable")
            if self.homes[name] not in (None, module.name):
                raise InputError(f"an update sets {quoted(name)}, which belongs to the module {self.homes[name]}")
            if name in assignments:
                raise InputError(f"an update sets {quoted(name)} twice")
            variable = self.scope.variables[name]
            update = scope.typed(value, variable.type, f"the update of {quoted(name)}")
            assignments[name] = Assignment(variable.value, update)
        branch = Branch(scope.typed(written.weight, Type.REAL, "a probability or a rate"), tuple(assignments.values()))
        if written.lower is None:
            return branch
        if self.kind.is_timed:
            raise unsupported("a model with intervals in continuous time")
        lower = scope.typed(written.lower, Type.REAL, "the lower end of an interval")
        if lower is branch.weight:
            return branch
        self.has_intervals = True
        return branch._replace(lower=lower)

    def owned(self, behaviours: list[Behaviour]) -> list[Synchronisation]:
        """A player has the actions that it lists, and the commands without an action of the modules that it lists."""
        players = self.all(text.Player)
        if players and self.kind is not Kind.SMG:
            raise InputError(f"line {players[0].line}: only a model of the type smg has players")
        owners: dict[tuple[str, str], int] = {}
        module_names, numbers = {module.name for module in self.modules}, dict[str, int]()
        for number, player in enumerate(players):
            with located(f"line {player.line}"):
                if numbers.setdefault(player.name, number) != number:
                    raise InputError(f"the player {quoted(player.name)} is defined twice")
                if unknown := set(player.modules) - module_names:
                    raise InputError(f"there is no module {quoted(min(unknown))}")
                for key in [("module", name) for name in player.modules] + [("action", a) for a in player.actions]:
                    if owners.setdefault(key, number) != number:
                        raise InputError(f"the {key[0]} {quoted(key[1])} belongs to two players")
        return [
            Synchronisation(
                b.action, b.parts, b.takes_time, owners.get(("action", b.action) if b.action else ("module", b.module))
            )
            for b in behaviours
        ]

    def reward_structures(self) -> list[tuple[str, Any]]:
        structures = self.all(text.RewardsText)
        counts = Counter(structure.name for structure in structures if structure.name)
        if repeated := [name for name, count in counts.items() if count > 1]:
            raise InputError(f"the reward structure {quoted(repeated[0])} is defined twice")
        return [(structure.name, partial(self.earning, structure)) for structure in structures]

    def earning(self, structure: text.RewardsText) -> Earning:
        items: dict[str | None, list[RewardItem]] = {}
        for written in structure.items:
            with located(place := f"line {written.line}", innermost=True):
                guard = self.scope.typed(written.guard, Type.BOOL, "a reward's guard")
                value = self.scope.typed(written.value, Type.REAL, "a reward")
            items.setdefault(written.action, []).append(RewardItem(guard, value, place))
        items = {action: split_items(self.factory, own) for action, own in items.items()}

        def on_firing(fired: Synchronisation, commands: Sequence[Command]) -> list[RewardItem]:
            return items.get(fired.action, [])

        return Earning(items.get(None, ()), on_firing=on_firing if items.keys() - {None} else None)
