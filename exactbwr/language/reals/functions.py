"""Powers, logarithms and JANI's real functions, on exact numbers. Each raises Undefined outside its domain.

A result is spelt with as few kinds of atom as possible, so that algebra shows the common identities.
"""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import fmpz

from exactbwr.language.reals.irrational import Atom, Irrational, Real, polynomial, term
from exactbwr.language.undefined import Undefined

_FACTORED_BITS = 64  # of a longer integer only the small primes are found, since the others could take long
_SMALL_PRIMES = 100  # how many count as small
_HALF = Fraction(1, 2)

PI = term(1, {Atom("pi"): 1})


def power(base: Real, exponent: Real) -> Real:
    if not isinstance(exponent, Irrational) and exponent.denominator == 1:
        return _whole_power(base, int(exponent))
    if base < 0:
        raise Undefined("a power of a negative number whose exponent is no integer")
    if exponent < 0:
        return _over(1, power(base, -exponent))
    if not base:
        return Fraction(0)
    if isinstance(exponent, Irrational):
        return exp(exponent * ln(base))
    whole, rest = divmod(Fraction(exponent), 1)
    return _whole_power(base, whole) * _root(base, rest)


def _whole_power(base: Real, exponent: int) -> Real:
    """By repeated squaring."""
    if exponent < 0:
        return _over(1, _whole_power(base, -exponent))
    result: Real = Fraction(1)
    for digit in f"{exponent:b}":
        result = _short(result * result)
        if digit == "1":
            result = _short(result * base)
    return result


def _short(number: Real) -> Real:
    """The number itself. Raises TooLarge if it is a long rational one."""
    return number if isinstance(number, Irrational) else term(number, {})


def _root(base: Real, exponent: Fraction) -> Real:
    """A positive number to a power between 0 and 1."""
    if isinstance(base, Irrational) and not base.is_polynomial:
        return _over(_root(_abs(polynomial(base.above)), exponent), _root(_abs(polynomial(base.below)), exponent))
    factors = _factors(base)
    if isinstance(base, Irrational) and not factors:
        return term(1, {Atom("base", base): exponent})
    return term(1, {atom: own * exponent for atom, own in factors.items()})


def _factors(number: Real) -> dict[Atom, Fraction]:
    """A positive number as a product of powers of positive atoms. It is empty for 1, and if there is none such."""
    if not isinstance(number, Irrational):
        above = {Atom("base", prime): Fraction(count) for prime, count in _primes(number.numerator)}
        return above | {Atom("base", prime): Fraction(-count) for prime, count in _primes(number.denominator)}
    if not number.is_polynomial or len(number.above) > 1:
        return {}
    ((monomial, coefficient),) = number.above.items()
    if not all(atom.is_positive for atom, _ in monomial):
        return {}
    factors = _factors(coefficient)
    for atom, exponent in monomial:
        factors[atom] = factors.get(atom, 0) + exponent
    return factors


def _primes(integer: int) -> list[tuple[int, int]]:
    """Each prime with its exponent. A long factor without small primes counts as one, even if it is composite."""
    exponents: Counter[int] = Counter()
    for factor, exponent in fmpz(integer).factor(trial_limit=_SMALL_PRIMES):
        primes = factor.factor() if factor.bit_length() <= _FACTORED_BITS else [(factor, 1)]
        for prime, count in primes:
            exponents[int(prime)] += count * exponent
    return list(exponents.items())


def _abs(x: Real) -> Real:
    return -x if x < 0 else x


def _over(numerator: Real, denominator: Real) -> Real:
    if not denominator:
        raise Undefined("a division by zero")
    return Fraction(1) * numerator / denominator


def exp(x: Real) -> Real:
    if not isinstance(x, Irrational):
        return term(1, {Atom("exp", 1): x})
    if not x.is_polynomial:
        return term(1, {Atom("exp", _abs(x)): x.sign})
    product: Real = Fraction(1)
    for monomial, coefficient in x.above.items():
        match list(monomial):
            case [(Atom("log", argument), 1)]:  # exp(c * log(a)) is a^c
                product *= power(argument, coefficient)
            case _:
                product *= term(1, {Atom("exp", polynomial({monomial: Fraction(1)})): coefficient})
    return product


def ln(x: Real) -> Real:
    if x <= 0:
        raise Undefined("a logarithm of a number that is not positive")
    factors = _factors(x)
    if isinstance(x, Irrational) and not factors:
        return term(1, {Atom("log", x): 1})
    total: Real = Fraction(0)
    for atom, exponent in factors.items():
        if atom.kind == "exp":
            total += atom.argument * exponent
        else:
            base = PI if atom.kind == "pi" else atom.argument
            total += term(exponent, {Atom("log", base): 1})
    return total


def _sqrt(x: Real) -> Real:
    return power(x, _HALF)


# The square of sin(tπ) for each t from 0 to 1/2 at which that square is rational
_SQUARED_SINES = {Fraction(k, 12): Fraction(square, 4) for k, square in ((0, 0), (2, 1), (3, 2), (4, 3), (6, 4))}


def _sin(x: Real) -> Real:
    """A rational multiple of π is first brought into the first quadrant."""
    turns = _over(x, PI)
    if isinstance(turns, Irrational):
        return term(1 if x > 0 else -1, {Atom("sin", _abs(x)): 1})
    half_turns, rest = divmod(Fraction(turns), 1)
    sign = -1 if half_turns % 2 else 1
    rest = min(rest, 1 - rest)  # the sine is symmetric about π/2
    if rest in _SQUARED_SINES:
        return sign * _sqrt(_SQUARED_SINES[rest])
    return term(sign, {Atom("sin", rest * PI): 1})


def _cos(x: Real) -> Real:
    return _sin(PI * _HALF - _abs(x))


def _asin(x: Real) -> Real:
    if _abs(x) > 1:
        raise Undefined("an inverse sine or cosine of a number outside [-1, 1]")
    sign = 1 if x > 0 else -1
    square = x * x
    for turns, known in _SQUARED_SINES.items():
        if square == known:
            return sign * turns * PI
    return term(sign, {Atom("atan", _over(_abs(x), _sqrt(1 - square))): 1})


def _acos(x: Real) -> Real:
    return PI * _HALF - _asin(x)


def _atan(x: Real) -> Real:
    return _asin(_over(x, _sqrt(1 + x * x)))


def _acot(x: Real) -> Real:
    if x < 0:
        raise Undefined("acot of a negative number, for which there are two conventions")
    return PI * _HALF - _atan(x)


def _sinh(x: Real) -> Real:
    return (exp(x) - exp(-x)) * _HALF


def _cosh(x: Real) -> Real:
    return (exp(x) + exp(-x)) * _HALF


def _asinh(x: Real) -> Real:
    return ln(x + _sqrt(x * x + 1))


def _acosh(x: Real) -> Real:
    if x < 1:
        raise Undefined("an inverse hyperbolic cosine of a number below 1")
    return ln(x + _sqrt(x * x - 1))


def _atanh(x: Real) -> Real:
    return ln(_over(1 + x, 1 - x)) * _HALF


def _also_on_doubles(function: Callable[[Real], Real]) -> Callable[[Any], Any]:
    return lambda x: float(function(Fraction(x))) if isinstance(x, float) else function(x)


_EXACT: dict[str, Callable[[Real], Real]] = {
    "exp": exp,
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x: _over(_sin(x), _cos(x)),
    "cot": lambda x: _over(_cos(x), _sin(x)),
    "sec": lambda x: _over(1, _cos(x)),
    "csc": lambda x: _over(1, _sin(x)),
    "asin": _asin,
    "acos": _acos,
    "atan": _atan,
    "acot": _acot,
    "asec": lambda x: _acos(_over(1, x)),
    "acsc": lambda x: _asin(_over(1, x)),
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": lambda x: _over(_sinh(x), _cosh(x)),
    "coth": lambda x: _over(_cosh(x), _sinh(x)),
    "sech": lambda x: _over(1, _cosh(x)),
    "csch": lambda x: _over(1, _sinh(x)),
    "asinh": _asinh,
    "acosh": _acosh,
    "atanh": _atanh,
    "acoth": lambda x: _atanh(_over(1, x)),
    "asech": lambda x: _acosh(_over(1, x)),
    "acsch": lambda x: _asinh(_over(1, x)),
}
FUNCTIONS = {name: _also_on_doubles(function) for name, function in _EXACT.items()}  # by their names in JANI
