"""The value of a property in each state, and its result."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from exactbwr.certificates.claims import compared
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.language.exploration.columns import Evaluator
from exactbwr.language.expressions import Expression, Type
from exactbwr.language.operators import COMPARISONS, Value
from exactbwr.language.syntax.printing import text_of
from exactbwr.language.syntax.properties import not_asked
from exactbwr.language.syntax.trees import Apply, Filter, Literal, Name, Query, Quoted, Refused, Tree
from exactbwr.model.game import Game
from exactbwr.model.messages import quoted
from exactbwr.model.outcome import Outcome, Printed
from exactbwr.questions.oracles import Oracle
from exactbwr.questions.posing import Poser
from exactbwr.questions.space import Column, Space
from exactbwr.solver.precision import Precision, narrowing

INITIAL = Quoted("init")
_PASSING = ("print", "printall", "store")  # filters that leave each state's value as it is
_SELECTING = ("argmin", "argmax")


class Asked(NamedTuple):
    """A property as a filter: the default one is "values", over the initial states."""

    op: str
    values: Tree
    states: Tree

    @staticmethod
    def of(tree: Tree, expanded: Callable[[Tree], Tree]) -> "Asked":
        tree = expanded(tree)
        if isinstance(tree, Filter) and tree.op not in (*_PASSING, *_SELECTING):
            return Asked(tree.op, _as_threshold(expanded(tree.values)), tree.states)
        return Asked("values", _as_threshold(tree), INITIAL)

    @property
    def is_number(self) -> bool:
        """Whether it is the values of one game, so that bounds on those bound the result."""
        return isinstance(self.values, Query) and self.values.relation is None

    @property
    def is_initial(self) -> bool:
        return isinstance(self.states, Quoted) and self.states.name == "init"


def _as_threshold(tree: Tree) -> Tree:
    """`Pmin=? [..] >= 1` is a threshold, which bounds may decide."""
    match tree:
        case Apply(op, (Query(relation=None, direction=str()) as query, Literal() as bound)) if op in COMPARISONS:
            return query._replace(relation=op, threshold=bound)
        case _:
            return tree


class Evaluation:
    def __init__(self, space: Space, oracle: Oracle) -> None:
        self.space, self.model, self.oracle = space, space.model, oracle
        self.notes: list[str] = []
        self.games: list[Game] = []  # innermost first

    def game(self, query: Query) -> Game:
        self.games.append(Poser(self.space, self.satisfying).game(query))
        return self.games[-1]

    def outcome(
        self,
        asked: Asked,
        precisions: Callable[[Game, Array], Iterable[Precision | None]] = lambda game, states: [None],
        suffices: Callable[[Outcome], bool] = lambda outcome: True,
    ) -> Outcome:
        """`precisions` and `suffices` are for a property that is one game's values. Any other is evaluated exactly."""
        is_startless = asked.is_initial and not len(self.model.initial)  # any state may then be the start
        states = np.arange(self.model.size) if is_startless else self._selected(asked.states)
        if not asked.is_number:
            result = self._filtered(asked.op, self.column(asked.values, states), states)
            return Outcome(result, result)

        def bounded(values: Enclosure) -> Outcome:
            if asked.op == "values":
                return Outcome.over(values[states])
            return Outcome(*(self._filtered(asked.op, _as_column(values[states], end), states) for end in (0, 1)))

        game = self.game(asked.values)  # type: ignore[arg-type]
        return bounded(self.oracle.values(game, precisions(game, states), lambda values: suffices(bounded(values))))

    def satisfying(self, tree: Tree) -> Array:
        column = self.column(tree, np.arange(self.model.size))
        if column.type is not Type.BOOL:
            raise InputError(f"{quoted(text_of(tree))} must be true or false in each state, but it is a number")
        return np.asarray(column.entries != 0)

    def _selected(self, tree: Tree) -> Array:
        if not len(states := self.satisfying(tree).nonzero()[0]):
            raise InputError(f"no state satisfies {text_of(tree)}, so there is no result; choose some with a filter")
        return states

    def column(self, tree: Tree, states: Array) -> Column:
        """The value in each of `states`. What is no plain expression becomes a further variable."""
        build, extras = self.space.build, list[Column]()
        first_extra = 0 if build is None else len(build.program.variables)
        factory, tables = self.space.vocabulary.scope.factory, dict[int, Sequence[Value]]()

        def extra_variable(part: Tree) -> Expression:
            extras.append(column := self._own_column(part, states))
            number = first_extra + len(extras) - 1
            if column.table is None:
                return factory.variable(number, column.type, int(column.entries.min()), int(column.entries.max()))
            tables[number] = column.table
            return factory.variable(number, Type.REAL)

        def entries(variable: int, rows: Array) -> Array:
            if build is not None and variable < first_extra:
                return build.states.column(variable, states[rows])
            return extras[variable - first_extra].entries[rows].astype(np.int64)

        expression = self.space.vocabulary.scope_with(extra_variable).resolve(tree)
        evaluator = Evaluator(entries, lambda row: self.model.naming.describe(states[row]), tables, self.notes)
        return Column(
            expression.type, *evaluator.evaluate(expression, np.arange(len(states)), quoted(text_of(tree), 200))
        )

    def _own_column(self, tree: Tree, states: Array) -> Column:
        match tree:
            case Query(relation=None):
                values = self.oracle.values(self.game(tree), [None], lambda values: values[states].is_exact)
                return _as_column(values[states], 0)
            case Query():
                return Column(Type.BOOL, self._threshold(tree, states))
            case Filter():
                return self._nested_filter(tree, states)
            case Quoted(name) if name in self.space.vocabulary.properties and name not in self.model.labels:
                return self.column(self.space.vocabulary.expanded(tree), states)
            case Name() | Quoted():
                column = self.space.column(tree)
                return column._replace(entries=column.entries[states])
            case Refused(_, error):
                raise type(error)(*error.args)
            case _:
                raise not_asked("a formula of LTL")

    def _threshold(self, query: Query, states: Array) -> Array:
        assert query.relation is not None
        assert query.threshold is not None
        relation = query.relation
        threshold = self.space.vocabulary.constants.constant(query.threshold, Type.REAL, "a threshold")
        if query.operator in ("P", "LRA") and not 0 <= threshold <= 1:
            raise InputError("a threshold on a probability must lie between 0 and 1")

        def decides(values: Enclosure) -> bool:
            return np.array_equal(*compared(values[states], relation, threshold))

        game = self.game(query)
        is_relative = len(states) == 1 and threshold != 0
        values = self.oracle.values(game, narrowing(game, Fraction(0), is_relative, states), decides)
        return compared(values[states], relation, threshold)[0]

    def _nested_filter(self, tree: Filter, states: Array) -> Column:
        if tree.op in _PASSING:
            return self.column(tree.values, states)
        selected = self._selected(tree.states)
        column = self.column(tree.values, selected)
        if tree.op in _SELECTING:
            best = self._filtered(tree.op[3:], column, selected)
            is_best = np.isin(
                column.entries, [e for e in np.unique(column.entries).tolist() if column.value(e) == best]
            )
            return Column(Type.BOOL, np.isin(states, selected[is_best]))
        result = self._filtered(tree.op, column, selected)
        if isinstance(result, tuple):
            raise InputError("a range of values cannot stand inside a property")
        if isinstance(result, int) and abs(result) < 2**60:
            return Column(Type.BOOL if isinstance(result, bool) else Type.INT, np.full(len(states), int(result)))
        return Column(Type.REAL, np.zeros(len(states), dtype=np.int64), [result])

    def _filtered(self, op: str, column: Column, states: Array) -> Printed:
        if op == "state" and len(states) != 1:
            raise InputError(f"the filter needs exactly one state, but it has {len(states):,}")
        if op in ("state", "first"):
            return column.value(int(column.entries[self.space.first(states)]))
        values, counts = column.distinct()
        is_boolean = column.type is Type.BOOL
        match op, is_boolean:
            case "forall" | "values", True:
                return all(values)
            case "exists", True:
                return any(values)
            case "count", True:
                return int(np.count_nonzero(column.entries))
            case "min", False:
                return min(values)
            case "max", False:
                return max(values)
            case "values" | "range", False:
                return values[0] if op == "values" and min(values) == max(values) else (min(values), max(values))
            case "sum" | "avg", False:
                return _weighted_sum(values, counts, Fraction(1, len(states)) if op == "avg" else 1)
            case _:
                raise InputError(f"there is no filter {quoted(op)} for {'Booleans' if is_boolean else 'numbers'}")


def _weighted_sum(values: list[Value], counts: list[int], factor: Fraction | int) -> Value:
    if infinities := {value for value in values if isinstance(value, float)}:
        if len(infinities) > 1:
            raise InputError("the filter adds infinities of both signs")
        return infinities.pop()
    return sum(value * count for value, count in zip(values, counts, strict=True)) * factor


def _as_column(values: Enclosure, end: int) -> Column:
    """Of the lower bounds, or for `end` 1 of the upper ones."""
    numbers, slots = (values.low, values.high)[end], dict[tuple[int, int, int], int]()
    keys = zip(numbers.num.tolist(), numbers.dens.tolist(), values.infinite.tolist(), strict=True)
    entries = np.array([slots.setdefault(key, len(slots)) for key in keys], dtype=np.int64)
    return Column(Type.REAL, entries, [math.inf * sign if sign else Fraction(num, den) for num, den, sign in slots])
