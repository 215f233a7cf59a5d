"""JANI's transient variables, which are its labels and rewards."""

from collections import ChainMap
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby, product
from typing import Any

from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.language.expressions import Expression, Type, evaluate, set_bits
from exactbwr.language.factory import Factory
from exactbwr.language.program import Assignment, Branch, Command, Earning, RewardItem, Synchronisation, Variable
from exactbwr.language.readers.jani_scope import JaniScope
from exactbwr.language.readers.jani_trees import tree_of
from exactbwr.language.readers.prism import checked_variable
from exactbwr.language.reward_items import split_items
from exactbwr.language.syntax.printing import text_of
from exactbwr.language.syntax.trees import Accumulated, Name
from exactbwr.model.labelled import Kind
from exactbwr.model.messages import quoted


class Transients:
    """A transient has the value that the current locations give it, or within a step the one that the edges assign.
    Otherwise it is at rest, with its initial value."""

    def __init__(self, factory: Factory, kind: Kind) -> None:
        self.factory, self.kind = factory, kind
        self.declared: dict[int, tuple[str, Expression]] = {}
        self.resting: dict[int, Expression] = {}
        self.located: dict[int, Expression] = {}
        self.on_edges: set[int] = set()
        self._bits = 0  # of all transients, as in `Expression.reads`

    def declare(self, name: str, variable: Expression, initial: Expression) -> None:
        self.declared[variable.value] = name, variable
        self.resting[variable.value] = initial
        self._bits |= variable.reads

    def at_rest(self, expression: Expression) -> Expression:
        return self.factory.substituted(expression, self.resting) if expression.reads & self._bits else expression

    def in_state(self, value: Any) -> Any:
        """Of an expression, or of an array of them."""
        if isinstance(value, tuple):
            return tuple(map(self.in_state, value))
        return self.factory.substituted(value, ChainMap(self.located, self.resting))

    def add_locations(self, is_at: list[Expression], values: list[list[Assignment]]) -> None:
        """For each location of one automaton: the condition that it is the current one, and what it sets."""
        apply, cases = self.factory.apply, dict[int, list[Expression]]()
        for is_here, assignments in zip(is_at, values, strict=True):
            for variable, value, _, condition in assignments:
                if variable not in self.declared:
                    raise InputError("a location sets a variable that is not transient")
                holds = apply("&", is_here, condition or self.factory.true)
                cases.setdefault(variable, []).extend(map(self.at_rest, (holds, value)))
        for variable, pairs in cases.items():
            self.located[variable] = apply("?", *pairs, self.located.get(variable, self.resting[variable]))

    def pass_values(self, commands: list[Command], variables: list[Variable]) -> None:
        """Give room in the state to the transients whose values reach other variables."""
        reads: dict[int, int] = {}  # by the assignments to each variable
        for command in commands:
            for branch in command.branches:
                for number, value, _, condition in branch.assignments:
                    reads[number] = reads.get(number, 0) | value.reads | (condition.reads if condition else 0)
        self.on_edges = reads.keys() & self.declared.keys()
        unvisited = [number for number, variable in enumerate(variables) if not variable.is_transient]
        needed = set(unvisited)
        while unvisited:
            sources = set(set_bits(reads.get(unvisited.pop(), 0) & self._bits)) - needed
            needed |= sources
            unvisited += sources
        for number in needed & self.declared.keys():
            name, variable = self.declared[number]
            if variable.type is Type.REAL:
                raise UnsupportedError(
                    f"the real transient {quoted(name)} passes a value on, which exactbwr does not model"
                )
            initial = int(evaluate(self.resting[number], ()))
            stored = checked_variable(name, variable.type, variable.low, variable.high, initial)
            variables[number] = stored._replace(is_transient=True)

    def structures(self, scope: JaniScope) -> list[tuple[str, Callable[[], Earning]]]:
        """For `R{"name"}`: each global transient number. As in Storm, it counts wherever it can differ from 0."""
        found = []
        for number, (name, variable) in self.declared.items():
            if variable.type is not Type.BOOL and scope.values.get(name) is variable:
                rests_at_zero = self.resting[number].value == 0
                on_steps = number in self.on_edges or not rests_at_zero
                in_states = number in self.located or not rests_at_zero or not on_steps
                is_timed = self.kind.is_timed
                counted = Accumulated(
                    Name(name), on_steps=on_steps, on_exit=in_states and not is_timed, in_time=in_states and is_timed
                )
                found.append((name, partial(self.earning, scope, counted)))
        return sorted(found, key=lambda structure: structure[0])

    def with_accumulation(self, scope: JaniScope, written: Any) -> Any:
        """A property's JSON, in which each long-run average of a number says what it accumulates.

        JANI's default is the steps, and beside them the time or the exits. The average of a Boolean is a probability.
        """
        if not isinstance(written, dict):
            return written
        written = {key: self.with_accumulation(scope, part) for key, part in written.items()}
        if written.get("op") not in ("Smin", "Smax") or "accumulate" in written:
            return written
        if scope.resolve(tree_of(written["exp"])).type is Type.BOOL:
            return written
        return written | {"accumulate": ["steps", "time" if self.kind.is_timed else "exit"]}

    def earning(self, scope: JaniScope, counted: Accumulated) -> Earning:
        """With nothing to accumulate, it is a reward of the states."""
        reward, place = scope.resolve(counted.reward), f"the reward {quoted(text_of(counted.reward))}"
        if reward.type is Type.BOOL:
            reward = self.factory.apply("?", reward, self.factory.literal(1), self.factory.literal(0))
        if counted.in_time and not (self.kind.is_timed or counted.on_steps or counted.on_exit):
            raise InputError("the reward is accumulated in time, but no time passes in this model")
        items = split_items(self.factory, [RewardItem(self.factory.true, self.in_state(reward), place)])
        in_states = not any(counted[1:]) or (counted.in_time if self.kind.is_timed else counted.on_exit)
        return Earning(
            items if in_states else (),
            items if counted.on_exit and self.kind.is_timed else (),
            partial(self._on_firing, reward, place) if counted.on_steps else None,
            needs_commands=bool(reward.reads),
        )

    def _on_firing(
        self, reward: Expression, place: str, _: Synchronisation, commands: Sequence[Command]
    ) -> list[RewardItem]:
        """The reward's expectation over the destinations."""
        outcomes = list(product(*(command.branches for command in commands)))
        values = [self._after(reward, branches) for branches in outcomes]
        if len(set(values)) == 1:
            return split_items(self.factory, [RewardItem(self.factory.true, values[0], place)])
        apply, zero = self.factory.apply, self.factory.literal(0)
        totals = [apply("+", *(branch.weight for branch in command.branches)) for command in commands]
        chances = [apply("/", apply("*", *(b.weight for b in branches)), apply("*", *totals)) for branches in outcomes]
        pairs = zip(chances, values, strict=True)
        return [
            RewardItem(apply(">", chance, zero), apply("*", chance, value), place, is_mean=True)
            for chance, value in pairs
        ]

    def _after(self, expression: Expression, branches: Sequence[Branch]) -> Expression:
        """What `expression` is once the branches are taken, in terms of the state before."""
        assignments = sorted((a for branch in branches for a in branch.assignments), key=lambda a: -a.level)
        for _, level in groupby(assignments, key=lambda a: a.level):
            values: dict[int, Expression] = {}
            for variable, value, _, condition in level:
                if expression.reads >> variable & 1:
                    old = values.get(variable) or _variable_in(expression, variable)
                    values[variable] = value if condition is None else self.factory.apply("?", condition, value, old)
            expression = self.factory.substituted(expression, values)
        return self.at_rest(expression)


def _variable_in(expression: Expression, variable: int) -> Expression:
    while expression.op != "variable":
        expression = next(arg for arg in expression.args if arg.reads >> variable & 1)
    return expression
