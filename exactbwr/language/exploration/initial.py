"""The initial states: all valuations that satisfy a formula, without trying all."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NoReturn

import numpy as np

from exactbwr.core import limits
from exactbwr.core.errors import InputError, LimitError
from exactbwr.core.integers import Array
from exactbwr.language.exploration.boxes import Boxes
from exactbwr.language.expressions import Expression, Type, evaluate
from exactbwr.language.factory import Factory
from exactbwr.language.program import Program, Variable
from exactbwr.model.messages import located

_MOST_SUBSTITUTIONS = 1_500_000  # of a value or a range, into a formula
_MANY_RANGES = 1 << 15  # if halving leaves so many, it is not expected to spare any more values
_IN_TURN = 8  # so few values are simply tried one after the other


def initial_valuations(program: Program) -> Array:
    """A row for each. As in Storm, the first integer varies fastest, and the last Boolean slowest."""
    factory, variables = program.scope.factory, program.variables
    fixed = {i: _literal(factory, v.type, v.initial) for i, v in enumerate(variables) if v.initial is not None}
    row = np.array([[variable.initial or 0 for variable in variables]], dtype=np.int64)
    # Variable by variable: each formula that is left, with the valuations so far that leave it.
    left, search = {factory.substituted(program.initial, fixed): row}, _Search(factory, variables)
    for number in range(len(variables)):
        if number not in fixed:
            left = search.extended(left, number)
    with located("the initial states"):
        found = [rows for formula, rows in left.items() if evaluate(formula, ())]
    if not sum(map(len, found)):
        raise InputError("the model has no initial state")
    rows = np.concatenate(found)
    slowest_last = sorted(range(len(variables)), key=lambda number: variables[number].type is Type.BOOL)
    return rows[np.lexsort(rows.T[slowest_last])] if len(rows) > 1 else rows


def _literal(factory: Factory, kind: Type, value: int) -> Expression:
    return factory.literal(bool(value) if kind is Type.BOOL else value)


class _Search:
    def __init__(self, factory: Factory, variables: Sequence[Variable]) -> None:
        self.factory, self.variables = factory, variables
        self.substitutions = 0

    def extended(self, left: dict[Expression, Array], number: int) -> dict[Expression, Array]:
        """The formulas that are left, with their valuations, once this variable has a value too."""
        variable, most_rows = self.variables[number], limits.POSITIONS * 4 // len(self.variables)
        extended: dict[Expression, list[Array]] = {}
        row_count = 0
        for formula, rows in left.items():
            for values, rest in self._cases(formula, number, _possible(formula, number, variable)):
                if rest is not self.factory.false:
                    row_count += len(values) * len(rows)
                    if row_count > most_rows:
                        self._refuse(number, f"{most_rows:,} valuations")
                    extended.setdefault(rest, []).append(_extended(rows, number, values))
        return {formula: np.concatenate(parts) for formula, parts in extended.items()}

    def _cases(self, formula: Expression, number: int, values: range) -> Iterator[tuple[range, Expression]]:
        """Runs of a variable's values, each with what it leaves of the formula.

        In a narrower range, the factory drops the comparisons that the range decides. So halving shortens a formula.
        """
        factory, kind = self.factory, self.variables[number].type
        ranges, value_count = deque([(values, formula)]), len(values)  # what waits, with the widest first
        while ranges:
            self._require_room(number, value_count if len(ranges) > _MANY_RANGES else 0)
            values, formula = ranges.popleft()
            if not formula.reads >> number & 1:
                value_count -= len(values)
                yield values, formula
            elif len(values) <= _IN_TURN:
                value_count -= len(values)
                for value in values:
                    yield range(value, value + 1), self._substituted(formula, number, _literal(factory, kind, value))
            else:
                for half in (values[: len(values) // 2], values[len(values) // 2 :]):
                    narrower = factory.variable(number, kind, half[0], half[-1])
                    ranges.append((half, self._substituted(formula, number, narrower)))

    def _substituted(self, formula: Expression, number: int, value: Expression) -> Expression:
        self.substitutions += 1
        return self.factory.substituted(formula, {number: value})

    def _require_room(self, number: int, to_come: int) -> None:
        if self.substitutions + to_come > _MOST_SUBSTITUTIONS:
            self._refuse(number, f"{_MOST_SUBSTITUTIONS:,} substitutions into the formula")

    def _refuse(self, number: int, limit: str) -> NoReturn:
        name = self.variables[number].name
        raise LimitError(f"there are too many initial states to find, from {name} on: the limit is {limit}")


def _extended(rows: Array, number: int, values: range) -> Array:
    extended = rows.repeat(len(values), axis=0)
    extended[:, number] = np.tile(np.arange(values.start, values.stop), len(rows))
    return extended


def _possible(formula: Expression, number: int, variable: Variable) -> range:
    """The variable's values, narrowed by the formula's plain comparisons with constants."""
    for term, (low, high) in Boxes().around(formula).items():
        if term.op == "variable" and term.value == number:
            return range(max(low, variable.low), min(high, variable.high) + 1)
    return range(variable.low, variable.high + 1)
