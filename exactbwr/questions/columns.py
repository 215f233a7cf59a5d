"""A formula's values in some states: exactly, or between bounds."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from exactbwr.core.enclosure import Enclosure
from exactbwr.core.integers import Array
from exactbwr.core.outcome import Outcome
from exactbwr.language.expressions import Expression, Type
from exactbwr.language.intervals import TooWide, enclose
from exactbwr.language.operators import Value
from exactbwr.language.reals.rounding import around


class Column(NamedTuple):
    """A value for each of some states."""

    type: Type
    entries: Array  # integers: the values, or indices into `table`
    table: Sequence[Value] | None = None
    upper: Sequence[Value] | None = None  # if it is there, `table` has only lower bounds, and this has the upper ones

    def value(self, entry: int) -> Value:
        return bool(entry) if self.type is Type.BOOL else entry if self.table is None else self.table[entry]

    def bounds(self, entry: int) -> tuple[Value, Value]:
        return self.value(entry), self.value(entry) if self.upper is None else self.upper[entry]


def as_enclosure(column: Column, bits: int) -> Enclosure:
    """Irrational numbers are rounded outward, to so many `bits`."""
    distinct, which = np.unique(column.entries, return_inverse=True)
    bounds = list(map(column.bounds, distinct.tolist()))
    lows = Enclosure.of([around(low, bits)[0] for low, _ in bounds])
    highs = Enclosure.of([around(high, bits)[1] for _, high in bounds])
    return Enclosure.between(lows.low, highs.low, lows.infinite)[which]


def as_column(values: Enclosure) -> Column:
    firsts, which = _distinct_rows([values.low.distinct()[1], values.high.distinct()[1], values.infinite])
    bounds = list(map(values.ends, firsts.tolist()))
    upper = None if values.is_exact else [high for _, high in bounds]
    return Column(Type.REAL, which, [low for low, _ in bounds], upper)


def enclosed(
    expression: Expression, entries: Callable[[int, Array], Array], extras: Mapping[int, Column], count: int, bits: int
) -> Column:
    """An expression in `count` states, where some variables are `extras` that may be known only between bounds.

    `entries` gives a variable's entries in some rows. Raises TooWide if the bounds leave too much open.
    """
    if expression.op == "variable" and expression.value in extras:
        return extras[expression.value]
    columns = {variable: entries(variable, np.arange(count)) for variable in expression.variables}
    firsts, which = _distinct_rows([np.zeros(count, dtype=np.int64), *columns.values()])

    def bounds(variable: int, row: int) -> tuple[Value, Value]:
        entry = int(columns[variable][row])
        return extras[variable].bounds(entry) if variable in extras else (entry, entry)

    found = [
        enclose(expression, {variable: bounds(variable, row) for variable in columns}, bits) for row in firsts.tolist()
    ]
    lows, highs = [low for low, _ in found], [high for _, high in found]
    if expression.fits:
        return Column(expression.type, np.array(lows, dtype=np.int64)[which])
    return Column(expression.type, which, lows, None if lows == highs else highs)


def extreme_entries(op: str, column: Column, bits: int) -> Array:
    """Which entries are the "min" or the "max". Bounds can show that only if one entry alone comes into question."""
    values = as_enclosure(column, bits)
    extreme = Outcome.of_filter(op, values, column.type is Type.BOOL).ends
    certainly, possibly = values.minus(extreme[np.zeros(len(values), dtype=np.int64)]).compared("=")
    if np.count_nonzero(possibly) > 1 and not np.array_equal(certainly, possibly):
        raise TooWide
    return possibly


def _distinct_rows(columns: list[Array]) -> tuple[Array, Array]:
    """The first of each distinct row, and which of those each row is."""
    _, firsts, which = np.unique(np.column_stack(columns), axis=0, return_index=True, return_inverse=True)
    return firsts, which
