"""Comparing and rounding long fractions in doubles, where their proved error leaves no doubt.

A *ball* is a double with a radius, within which the exact number lies. The double is what another tool would get,
except that a power is a repeated product. So where balls decide, that tool decides alike. An infinite or NaN radius
means that the number is unknown.
"""

import math
from fractions import Fraction

from exactbwr.language.exploration.arithmetic import FLOOR, IS_LESS, PRODUCT, QUOTIENT, in_doubles
from exactbwr.language.expressions import MACHINE_INTEGER, Expression, Type
from exactbwr.language.operators import COMPARISONS, Value, nearest_double
from exactbwr.runtime.kernels import helper

ROUNDING = 2.0**-52  # relative, and twice what one operation can lose
_GROWTH = 1 + 2.0**-48  # covers the roundings of working out a radius
_UNDERFLOW = 2.0**-1000  # covers whatever underflows meanwhile

_DECISIONS = (*COMPARISONS, "floor", "ceil", "round")
_OPERATIONS = ("+", "*", "/", "neg", "min", "max", "real")
_MOST_PARTS = 200  # a larger expression is not estimated, since a shared part is worked out once for each use
_LARGEST_EXPONENT = 16


@helper
def estimated(operator: int, x: float, x_radius: float, y: float, y_radius: float) -> tuple[float, float]:
    """The operator on two balls. The result of a comparison or a floor is exact, or else unknown."""
    z = in_doubles(operator, x, y)
    if operator == FLOOR:
        reach = (x_radius + ROUNDING * abs(x)) * 2
        is_certain = z <= x - reach and x + reach < z + 1
        return z, (0.0 if is_certain else math.inf)
    if operator >= IS_LESS:
        reach = (x_radius + y_radius) * _GROWTH
        is_certain = abs(x - y) > reach or reach == 0
        return z, (0.0 if is_certain else math.inf)
    if operator == PRODUCT:
        radius = abs(x) * y_radius + abs(y) * x_radius + x_radius * y_radius
    elif operator != QUOTIENT:
        radius = x_radius + y_radius
    elif abs(y) > 2 * y_radius:
        radius = (x_radius + abs(z) * y_radius + _UNDERFLOW) / (abs(y) - y_radius)
    else:
        radius = math.inf
    return z, (radius + ROUNDING * abs(z)) * _GROWTH + _UNDERFLOW


def ball_around(value: Value, double: Value) -> tuple[float, float]:
    """A ball around `double` that holds the finite `value`."""
    midpoint = nearest_double(double)
    if not math.isfinite(midpoint):
        return midpoint, math.inf
    distance = abs(Fraction(value) - Fraction(midpoint))
    return midpoint, nearest_double(distance) * _GROWTH + _UNDERFLOW if distance else 0.0


def is_worth_estimating(expression: Expression) -> bool:
    """Whether it is a comparison or a rounding that balls can try, and whose fractions may pass machine integers."""
    if expression.op not in _DECISIONS or expression.size > _MOST_PARTS or not all(map(_has_ball, expression.args)):
        return False
    return sum(map(_bits, expression.args)) > MACHINE_INTEGER.bit_length()


def factors_of(power: Expression) -> tuple[Expression, ...]:
    """(x, x, x) for pow(x, 3). Empty unless it is a power whose exponent is a small positive constant."""
    if power.op != "pow":
        return ()
    base, exponent = power.args
    is_small = exponent.is_literal and exponent.value in range(1, _LARGEST_EXPONENT + 1)
    return (base,) * int(exponent.value) if is_small else ()


def _has_ball(expression: Expression) -> bool:
    if expression.is_literal:
        return not isinstance(expression.value, float)  # which would be infinite
    if expression.fits:
        return expression.type is Type.INT and expression.is_pure
    if factors := factors_of(expression):
        return _has_ball(factors[0])
    return expression.op in _OPERATIONS and all(map(_has_ball, expression.args))


def _bits(expression: Expression) -> int:
    """An estimate of the length of its numerator or its denominator."""
    if expression.is_literal:
        return max(map(int.bit_length, expression.value.as_integer_ratio()))
    if expression.fits:
        return max(-expression.low, expression.high).bit_length()
    if factors := factors_of(expression):
        return len(factors) * _bits(factors[0])
    return sum(map(_bits, expression.args))
