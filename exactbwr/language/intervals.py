"""Bounds on an expression's value, where some of its variables are known only between bounds."""

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from itertools import product

from flint import arb, ctx, fmpq

from exactbwr.language.expressions import Expression, Type, applied
from exactbwr.language.operators import Value
from exactbwr.language.reals.irrational import Irrational
from exactbwr.language.reals.rounding import around
from exactbwr.language.undefined import Undefined
from exactbwr.model.rounded import FIRST_BITS

Bounds = tuple[Value, Value]

_FOLDED = ("+", "*", "min", "max")  # they take any number of operands, two at a time

# While no operand changes its sign, each of these is monotone in each operand.
_MONOTONE = {*_FOLDED, "neg", "abs", "/", "pow", "real", "<", "<=", ">", ">="}
_MONOTONE |= {"sgn", "floor", "ceil", "round", "trunc", "floor_log"}
_MONOTONE |= {"exp", "sinh", "cosh", "tanh", "sech", "asin", "acos", "atan", "asinh", "acosh", "atanh", "asech"}

_GUARD_BITS = 64
_LARGEST_EXPONENT = 100_000  # of 2, in a power that is worth writing out


class TooWide(Exception):
    """Narrower bounds are needed, and perhaps exact numbers."""


def enclose(expression: Expression, valuation: Mapping[int, Bounds], bits: int = FIRST_BITS) -> Bounds:
    """Bounds on the value. Those on a Boolean or an integer are always equal.

    Where irrational operands have to be rounded, they keep so many `bits`.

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
            return reduce(lambda left, right: _operation(op, [left, right], bits), operands)
        return _operation(op, operands, bits)

    return bounds(expression)


def _operation(op: str, operands: list[Bounds], bits: int = FIRST_BITS) -> Bounds:
    if all(low == high for low, high in operands):
        value = applied(op, [low for low, _ in operands])
        return value, value
    if op in ("=", "!="):
        (low, high), (other_low, other_high) = operands
        if high < other_low or other_high < low:
            return op == "!=", op == "!="
    if op == "log" or (op == "pow" and not _is_one_integer(operands[1])):
        return _irrational(op, [(around(low, bits)[0], around(high, bits)[1]) for low, high in operands])
    if op not in _MONOTONE or (op == "floor_log" and operands[1][0] != operands[1][1]):
        raise TooWide
    turning_points = [[low, 0, high] if low < 0 < high else [low, high] for low, high in operands]
    try:
        values = [applied(op, list(corner)) for corner in product(*turning_points)]
    except Undefined:
        raise TooWide from None
    return min(values), max(values)


def _is_one_integer(bounds: Bounds) -> bool:
    low, high = bounds
    return not isinstance(low, Irrational) and low == high and Fraction(low).denominator == 1


def _irrational(op: str, operands: list[tuple[Fraction | float, Fraction | float]]) -> Bounds:
    """A logarithm or a power, by Arb. On positive numbers, both are largest and least at corners of the bounds."""
    (low, _), (base_low, base_high) = operands
    if low <= 0 or (op == "log" and (base_low <= 0 or base_low <= 1 <= base_high)):
        raise TooWide
    ends: list[Fraction] = []
    for corner in product(*operands):
        x, y = (fmpq(Fraction(end).numerator, Fraction(end).denominator) for end in corner)
        with ctx.workprec(x.height_bits() + y.height_bits() + _GUARD_BITS):
            ball = arb(x).log() / arb(y).log() if op == "log" else arb(x) ** arb(y)
            if not ball.is_finite():
                raise TooWide
            ends += [_exactly(ball.lower()), _exactly(ball.upper())]
    return min(ends), max(ends)


def _exactly(point: arb) -> Fraction:
    mantissa, exponent = map(int, point.man_exp())
    if abs(exponent) > _LARGEST_EXPONENT:
        raise TooWide
    return mantissa * Fraction(2) ** exponent
