"""Fractions in machine integers, as kernel code.

A fraction need not be in lowest terms. Its denominator is positive; a denominator of 0 says that machine integers
cannot do the job. Every product is checked before it is formed, so nothing overflows.
"""

import math

from exactbwr.language.expressions import MACHINE_INTEGER
from exactbwr.language.operators import MEANINGS
from exactbwr.runtime.kernels import helper

# The operators by number. Those that a kernel can work out come first, and of those the ones that decide come last.
_OWN = ("+", "*", "/", "min", "max", "pow", "<", "<=", "=", "floor")
OPERATORS = (*_OWN, *(op for op in MEANINGS if op not in _OWN))
SUM, PRODUCT, QUOTIENT, LEAST, GREATEST, POWER, IS_LESS, IS_AT_MOST, IS_EQUAL, FLOOR = range(len(_OWN))

UNCLEAR = MACHINE_INTEGER  # in the place of a guess
_LARGEST_LOGARITHM = 709  # of a double, rounded down
_CLEAR_GAP = 1e-9  # relative, and far wider than the rounding errors of most expressions


@helper
def lowest_terms(numerator: int, denominator: int) -> tuple[int, int]:
    common = math.gcd(numerator, denominator) if denominator > 1 else 1
    return numerator // common, denominator // common


@helper
def product_fits(a: int, b: int) -> bool:
    """Rounding may let a product slightly over the limit pass. The sum of two such is still far from overflow."""
    return abs(float(a) * float(b)) < MACHINE_INTEGER


@helper
def exactly(operator: int, a: int, b: int, c: int, d: int) -> tuple[int, int]:
    """The operator on a/b and c/d. A truth value is 0 or 1."""
    if operator > FLOOR or b == 0 or d == 0:
        return 0, 0
    if operator == FLOOR:
        return a // b, 1
    if operator == POWER:
        return (0, 0) if c % d else _power(a, b, c // d)
    if operator == QUOTIENT:  # the reciprocal, whose denominator is 0 if c is
        c, d = (d, c) if c > 0 else (-d, -c)
    if operator in (PRODUCT, QUOTIENT):
        return (a * c, b * d) if product_fits(a, c) and product_fits(b, d) else (0, 0)
    if b != d:
        for_a, for_c = lowest_terms(d, b) if operator == SUM else (d, b)
        if not (product_fits(a, for_a) and product_fits(b, for_a) and product_fits(c, for_c)):
            return 0, 0
        a, b, c = a * for_a, b * for_a, c * for_c
    if operator == SUM:
        return (a + c, b) if abs(a + c) <= MACHINE_INTEGER else (0, 0)
    if operator == LEAST:
        return min(a, c), b
    if operator == GREATEST:
        return max(a, c), b
    return int(_holds(operator, a, c)), 1


@helper
def _power(a: int, b: int, exponent: int) -> tuple[int, int]:
    """Of a/b, by repeated squaring."""
    if exponent < 0:
        a, b = (b, a) if a > 0 else (-b, -a)
        exponent = -exponent
    numerator, denominator = 1, 1
    while exponent:
        if exponent % 2:
            if not (product_fits(numerator, a) and product_fits(denominator, b)):
                return 0, 0
            numerator, denominator = numerator * a, denominator * b
        exponent //= 2
        if exponent:
            if not (product_fits(a, a) and product_fits(b, b)):
                return 0, 0
            a, b = a * a, b * b
    return numerator, denominator


@helper
def _holds(comparison: int, x: float, y: float) -> bool:
    if comparison == IS_LESS:
        return x < y
    if comparison == IS_AT_MOST:
        return x <= y
    return x == y


@helper
def in_doubles(operator: int, x: float, y: float) -> float:
    """What a tool that uses doubles would get, or NaN if that has no value."""
    if operator == SUM:
        return x + y
    if operator == PRODUCT:
        return x * y
    if math.isnan(x) or math.isnan(y):
        return math.nan
    if operator == QUOTIENT:
        return x / y if y else math.nan
    if operator == FLOOR:
        return x // 1.0
    if operator == POWER:
        has_value = y >= 0 if x == 0 else (x > 0 or y == y // 1.0) and y * math.log(abs(x)) < _LARGEST_LOGARITHM
        return math.pow(x, y) if has_value else math.nan
    if operator == LEAST:
        return min(x, y)
    if operator == GREATEST:
        return max(x, y)
    return 1.0 if _holds(operator, x, y) else 0.0


@helper
def _sign(number: int) -> int:
    return max(-1, min(number, 1))


@helper
def guessed(operator: int, a: int, c: int, d: int, x: float, y: float) -> int:
    """The likely result of a comparison or a floor, or the likely sign of any other result; or else UNCLEAR.

    The operands have the numerators `a` and `c`, and the doubles `x` and `y`. The second has the denominator `d`.
    """
    if operator == FLOOR:
        gap = _CLEAR_GAP * abs(x)  # no floor is clear unless this is below 1/2, so it fits a machine integer
        return int(x // 1.0) if gap < x - x // 1.0 < 1 - gap else UNCLEAR
    if operator == POWER:
        if a == 0 or d != 1:
            return UNCLEAR
        return _sign(a) if c % 2 else 1
    a, c = _sign(a), _sign(c)
    if operator in (PRODUCT, QUOTIENT):
        return a * c
    if operator == LEAST:
        return min(a, c)
    if operator == GREATEST:
        return max(a, c)
    if operator == SUM and a * c >= 0:
        return _sign(a + c)
    if operator > FLOOR or not abs(abs(x) - abs(y)) > _CLEAR_GAP * abs(x):
        return UNCLEAR
    if operator == SUM:
        return a if abs(x) > abs(y) else c
    return int(_holds(operator, x, y))
