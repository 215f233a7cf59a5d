"""The initial states: all valuations that satisfy a formula, without trying all."""

from collections.abc import Iterator

import numpy as np

from exactbwr.core import limits
from exactbwr.core.errors import InputError, LimitError
from exactbwr.core.integers import Array
from exactbwr.language.expressions import Expression, Type, evaluate
from exactbwr.language.factory import Factory
from exactbwr.language.program import Program
from exactbwr.model.messages import located

_MOST_TRIED = 1_000_000  # values, each put into a formula
_IN_TURN = 8  # so few values are simply tried one after the other


def initial_valuations(program: Program) -> Array:
    """A row for each. As in Storm, the first integer varies fastest, and the last Boolean slowest."""
    factory, variables = program.scope.factory, program.variables
    fixed = {i: _literal(factory, v.type, v.initial) for i, v in enumerate(variables) if v.initial is not None}
    row = np.array([[variable.initial or 0 for variable in variables]], dtype=np.int64)
    # Variable by variable: each formula that is left, with the valuations so far that leave it.
    left, tried = {factory.substituted(program.initial, fixed): row}, 0
    for number in (number for number in range(len(variables)) if number not in fixed):
        extended: dict[Expression, list[Array]] = {}
        count = 0
        for formula, rows in left.items():
            values = _possible(formula, number, variables[number].low, variables[number].high)
            is_read = bool(formula.reads >> number & 1)
            tried, count = tried + len(values) * is_read, count + len(values) * len(rows)
            if tried > _MOST_TRIED or count * len(variables) > limits.POSITIONS * 4:
                raise LimitError(f"there are too many initial states to find, from {variables[number].name} on")
            for part, rest in _cases(factory, formula, number, variables[number].type, values):
                if rest is not factory.false:
                    extended.setdefault(rest, []).append(_extended(rows, number, part))
        left = {formula: np.concatenate(parts) for formula, parts in extended.items()}
    with located("the initial states"):
        found = [rows for formula, rows in left.items() if evaluate(formula, ())]
    if not sum(map(len, found)):
        raise InputError("the model has no initial state")
    rows = np.concatenate(found)
    slowest_last = sorted(range(len(variables)), key=lambda number: variables[number].type is Type.BOOL)
    return rows[np.lexsort(rows.T[slowest_last])] if len(rows) > 1 else rows


def _literal(factory: Factory, kind: Type, value: int) -> Expression:
    return factory.literal(bool(value) if kind is Type.BOOL else value)


def _cases(
    factory: Factory, formula: Expression, number: int, kind: Type, values: range
) -> Iterator[tuple[range, Expression]]:
    """Runs of a variable's values, each with what it leaves of the formula.

    In a narrower range, the factory drops the comparisons that the range decides. So halving shortens a long formula.
    """
    if not formula.reads >> number & 1:
        yield values, formula
    elif len(values) <= _IN_TURN:
        for value in values:
            yield range(value, value + 1), factory.substituted(formula, {number: _literal(factory, kind, value)})
    else:
        for half in (values[: len(values) // 2], values[len(values) // 2 :]):
            narrowed = factory.substituted(formula, {number: factory.variable(number, kind, half[0], half[-1])})
            yield from _cases(factory, narrowed, number, kind, half)


def _extended(rows: Array, number: int, values: range) -> Array:
    extended = rows.repeat(len(values), axis=0)
    extended[:, number] = np.tile(np.arange(values.start, values.stop), len(rows))
    return extended


def _possible(formula: Expression, number: int, low: int, high: int) -> range:
    """The variable's values, narrowed by the formula's plain comparisons with constants."""
    if formula.op == "|":
        ranges = [values for arg in formula.args if (values := _possible(arg, number, low, high))]
        return range(min(r.start for r in ranges), max(r.stop for r in ranges)) if ranges else range(0)
    if formula.op == "&":
        for part in formula.args:
            values = _possible(part, number, low, high)
            low, high = values.start, values.stop - 1
    elif len(formula.args) == 2 and formula.args[0].op == "variable" and formula.args[0].value == number:
        bound = formula.args[1]
        if bound.type is Type.INT and bound.is_pure and formula.op in ("=", ">=", ">"):
            low = max(low, bound.low + (formula.op == ">"))
        if bound.type is Type.INT and bound.is_pure and formula.op in ("=", "<=", "<"):
            high = min(high, bound.high - (formula.op == "<"))
    return range(low, high + 1)
