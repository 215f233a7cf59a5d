"""Bounds on an expression's value, where some of its variables are known only between bounds."""

from collections.abc import Mapping
from functools import reduce
from itertools import product

from exactbwr.language.expressions import Expression, Type, applied
from exactbwr.language.operators import Undefined, Value

Bounds = tuple[Value, Value]

_FOLDED = ("+", "*", "min", "max")  # they take any number of operands, two at a time

# While no operand changes its sign, each of these is monotone in each operand.
_MONOTONE = {*_FOLDED, "neg", "abs", "/", "pow", "real", "<", "<=", ">", ">="}
_MONOTONE |= {"sgn", "floor", "ceil", "round", "trunc", "floor_log"}


class TooWide(Exception):
    """Narrower bounds are needed, and perhaps exact numbers."""


def enclose(expression: Expression, valuation: Mapping[int, Bounds]) -> Bounds:
    """Bounds on the value. Those on a Boolean or an integer are always equal.

    Raises:
        TooWide: The bounds do not decide such a part, or do not show that each operation has a value.
        Undefined: An operation on exact numbers has no value.
    """
    known: dict[Expression, Bounds] = {}  # a part may be shared exponentially often

    def bounds(part: Expression) -> Bounds:
        if part not in known:
            known[part] = low, high = work_out(part)
            if low != high and part.type is not Type.REAL:
                raise TooWide
        return known[part]

    def holds(part: Expression) -> bool:
        return bool(bounds(part)[0])

    def work_out(part: Expression) -> Bounds:
        op, args = part.op, part.args
        if op == "literal":
            return part.value, part.value
        if op == "variable":
            return valuation[part.value]
        if op in ("&", "|"):
            truth = all(map(holds, args)) if op == "&" else any(map(holds, args))
            return truth, truth
        if op == "?":
            cases = zip(args[:-1:2], args[1::2], strict=True)
            return bounds(next((value for condition, value in cases if holds(condition)), args[-1]))
        operands = list(map(bounds, args))
        if op in _FOLDED:
            return reduce(lambda left, right: _operation(op, [left, right]), operands)
        return _operation(op, operands)

    return bounds(expression)


def _operation(op: str, operands: list[Bounds]) -> Bounds:
    if all(low == high for low, high in operands):
        value = applied(op, [low for low, _ in operands])
        return value, value
    if op in ("=", "!="):
        (low, high), (other_low, other_high) = operands
        if high < other_low or other_high < low:
            return op == "!=", op == "!="
    if op not in _MONOTONE or (op in ("pow", "floor_log") and operands[1][0] != operands[1][1]):
        raise TooWide
    turning_points = [[low, 0, high] if low < 0 < high else [low, high] for low, high in operands]
    try:
        values = [applied(op, list(corner)) for corner in product(*turning_points)]
    except Undefined:
        raise TooWide from None
    return min(values), max(values)
