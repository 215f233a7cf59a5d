"""What each operator means on exact numbers. Nothing else knows."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any, TypeAlias

from flint import fmpz

from exactbwr.language.reals import functions
from exactbwr.language.reals.irrational import Irrational
from exactbwr.language.undefined import MOST_BITS, TooLarge, Undefined
from exactbwr.model import numbers

# A float is an infinite result, or else what another tool would get.
Value: TypeAlias = bool | int | Fraction | Irrational | float

_LOST_IN_ONE = Fraction(1, 2**60)  # a double cannot add this to 1


def readable(number: Any) -> str:
    return repr(number) if isinstance(number, Irrational) else numbers.readable(number)


def within_limit(number: Any) -> Any:
    """The number itself. Raises TooLarge, so that no later operation is slow."""
    if type(number) in (float, Irrational):  # the latter keeps to the limit by itself
        return number
    if max(number.numerator.bit_length(), number.denominator.bit_length()) > MOST_BITS:
        raise TooLarge
    return number


def nearest_double(value: Value) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _sum(total: Any, *terms: Any) -> Any:
    for term in terms:
        total = within_limit(total + term)
    return total


def _product(product: Any, *factors: Any) -> Any:
    for factor in factors:
        product = within_limit(product * factor)
    return product


def _divide(a: Any, b: Any) -> Value:
    if not b:
        raise Undefined("a division by zero")
    return Fraction(a, b) if type(a) is type(b) is int else within_limit(a / b)


def _modulo(a: Any, b: Any) -> Value:
    if b <= 0:
        raise Undefined(f"a remainder modulo {readable(b)}")
    return within_limit(a % b)  # type: ignore[no-any-return]


def _whole_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise Undefined(f"a power of integers with the negative exponent {readable(exponent)}")
    return int(_power(base, exponent))


def _power(base: Any, exponent: Any) -> Value:
    if isinstance(base, float) or isinstance(exponent, float):
        return math.pow(base, exponent)
    if not base and exponent < 0:
        raise Undefined("a division by zero")
    root = None if _has_irrational(base, exponent) else _root(Fraction(base), exponent.denominator)
    if root is None:
        return functions.power(base, exponent)
    if (max(abs(root.numerator), root.denominator).bit_length() - 1) * abs(exponent.numerator) > MOST_BITS:
        raise TooLarge
    return within_limit(root**exponent.numerator)  # type: ignore[no-any-return]


def _has_irrational(*operands: Any) -> bool:
    return Irrational in map(type, operands)


def _root(number: Fraction, degree: int) -> Fraction | None:
    if degree == 1 or number in (0, 1):
        return number
    if number < 0 or degree > max(number.numerator, number.denominator).bit_length():
        return None
    root = Fraction(int(fmpz(number.numerator).root(degree)), int(fmpz(number.denominator).root(degree)))
    return root if root**degree == number else None


def _logarithm(number: Any, base: Any) -> Value:
    if number <= 0 or base <= 0 or base == 1:
        raise Undefined(f"log({readable(number)}, {readable(base)})")
    if isinstance(number, float) or isinstance(base, float):
        return math.log(number) / math.log(base)
    if not _has_irrational(number, base):
        guess = (_ln(number) / _ln(base)).limit_denominator(1000)
        with suppress(TooLarge):
            if (root := _root(Fraction(base), guess.denominator)) and _power(root, guess.numerator) == number:
                return guess
    return _divide(functions.ln(number), functions.ln(base))


def _floor_of_logarithm(number: Any, base: Any) -> int:
    """Exact, even where the logarithm itself is irrational."""
    if {type(number), type(base)} & {float, Irrational} or number <= 0 or base <= 0 or base == 1:
        return math.floor(_logarithm(number, base))
    if base < 1:
        number, base = 1 / Fraction(number), 1 / Fraction(base)
    whole = math.floor(_ln(number) / _ln(base)) - 1
    while _power(base, whole) > number:
        whole -= 1
    while _power(base, whole + 1) <= number:
        whole += 1
    return whole


def _ln(number: Any) -> Fraction:
    """An estimate, which is 0 only for 1."""
    if abs(number - 1) < _LOST_IN_ONE:
        return Fraction(number - 1)
    if Fraction(1, 2) < number < 2:
        return Fraction(math.log1p(number - 1))
    return Fraction(math.log(number.numerator) - math.log(number.denominator))


def _whole(number: Any) -> int:
    if number != math.floor(number):
        raise Undefined(f"{readable(number)} where an integer is needed")
    return math.floor(number)  # type: ignore[no-any-return]


def _fail(cause: str) -> Callable[[], Value]:
    def fail() -> Value:
        raise Undefined(cause)

    return fail


def _too_large() -> Value:
    raise TooLarge


# `&`, `|`, `=>` and `?` evaluate only the operands that they need, so the evaluator has them itself.
MEANINGS: dict[str, Callable[..., Any]] = {
    "!": operator.not_,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "neg": operator.neg,
    "+": _sum,
    "*": _product,
    "/": _divide,
    "mod": _modulo,
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "abs": abs,
    "sgn": lambda x: (x > 0) - (x < 0),
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda x: math.floor(x + Fraction(1, 2)),  # halves go up, as in PRISM
    "trunc": math.trunc,
    "pow": _power,
    "whole_pow": _whole_power,
    "log": _logarithm,
    "floor_log": _floor_of_logarithm,
    "whole": _whole,
    "real": lambda x: x,
    "outside": _fail("an index outside its array"),
    "too_large": _too_large,
    **functions.FUNCTIONS,
}
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
ROUNDINGS = ("floor", "ceil", "round", "trunc", "sgn", "floor_log", "whole")
ARITY = dict.fromkeys(("outside", "too_large"), 0)  # any other operator takes one operand or more
ARITY |= dict.fromkeys(("!", "neg", "abs", "sgn", "floor", "ceil", "round", "trunc", "whole", "real"), 1)
ARITY |= dict.fromkeys(functions.FUNCTIONS, 1)
ARITY |= dict.fromkeys((*COMPARISONS, "/", "mod", "pow", "whole_pow", "log", "floor_log", "=>", "<=>"), 2)
