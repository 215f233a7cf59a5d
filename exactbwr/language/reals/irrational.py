"""Exact arithmetic on irrational numbers.

Such a number is a quotient of two polynomials in *atoms*, such as a prime's root, π or a logarithm. The rules of
algebra show that two numbers are equal, as with `p + (1 - p)` and 1. Arb's balls show that they differ. If neither
does, the comparison is refused.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from flint import arb, ctx, fmpq

from exactbwr.core import limits
from exactbwr.language.undefined import MOST_BITS, TooLarge, Undecided, Undefined

_MOST_TERMS = 24  # an operand with more is taken as one atom, so that no polynomial grows without bound
_FIRST_BITS = 64


class Atom(NamedTuple):
    """A function of an argument. A "base" or a "whole" is its argument itself.

    A "base" is a positive integer or polynomial under a root: the integer part of its exponent is multiplied out.
    A "whole" is a number with too many terms, which algebra treats as a single symbol.
    """

    kind: Literal["base", "whole", "exp", "log", "sin", "atan", "pi"]
    argument: Real = 0

    @property
    def is_positive(self) -> bool:
        """Whether every atom of its kind is positive. Only such an atom may have an exponent that is no integer."""
        return self.kind in ("base", "exp", "pi")


Monomial: TypeAlias = frozenset[tuple[Atom, Fraction]]  # each atom with its exponent
Polynomial: TypeAlias = dict[Monomial, Fraction]  # each monomial with its coefficient, which is not 0

_CONSTANT: Monomial = frozenset()
_ONE: Polynomial = {_CONSTANT: Fraction(1)}


class Irrational:
    """A number that algebra did not show to be rational. It mixes with integers, Fractions and the infinities.

    Any comparison may raise Undecided. Equal numbers of different forms may have different hashes.
    """

    def __init__(self, above: Polynomial, below: Polynomial) -> None:
        self.above, self.below = above, below

    def ball(self, bits: int) -> arb:
        """A ball that holds the number, worked out with this precision."""
        with ctx.workprec(bits):
            return _ball_of_polynomial(self.above, bits) / _ball_of_polynomial(self.below, bits)

    def balls(self, bits: int = 0) -> Iterator[arb]:
        """Ever narrower balls, with more than `bits` of precision. After the last, it raises Undecided."""
        extra = _FIRST_BITS
        while extra <= limits.DECIDING_BITS:
            if (ball := self.ball(bits + extra)).is_finite():
                yield ball
            extra *= 4
        raise Undecided

    @cached_property
    def sign(self) -> int:
        return next(1 if ball.mid() > 0 else -1 for ball in self.balls() if not ball.contains(0))

    def __float__(self) -> float:
        return next(float(ball) for ball in self.balls() if ball.rel_accuracy_bits() >= 56)

    def __floor__(self) -> int:
        floors = (_floor_of_ball(ball) for ball in self.balls())
        return next(floor for floor in floors if floor is not None)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __trunc__(self) -> int:
        return self.sign * math.floor(abs(self))

    def __bool__(self) -> bool:
        return self.sign != 0

    def __neg__(self) -> Irrational:
        return Irrational(_scaled(self.above, Fraction(-1)), self.below)

    def __abs__(self) -> Irrational:
        return self if self.sign > 0 else -self

    def __add__(self, other: Any) -> Any:
        return other if isinstance(other, float) else _sum(self, other)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -(self - other)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, float):
            return self.sign * other
        (a, b), (c, d) = _parts(self), _parts(other)
        return _quotient(_times(a, c), _times(b, d))

    def __truediv__(self, other: Any) -> Any:
        return Fraction(0) if isinstance(other, float) else _divided(self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return self.sign * other if isinstance(other, float) else _divided(other, self)

    def __mod__(self, other: Any) -> Any:
        return self - other * math.floor(self / other)

    def __rmod__(self, other: Any) -> Any:
        return other - self * math.floor(other / self)

    __radd__, __rmul__ = __add__, __mul__

    def _compared(self, relation: Callable[[Any, int], bool], other: Any) -> bool:
        difference = self if type(other) is int and other == 0 else self - other
        return relation(difference.sign if isinstance(difference, Irrational) else difference, 0)

    def __lt__(self, other: Any) -> bool:
        return self._compared(operator.lt, other)

    def __le__(self, other: Any) -> bool:
        return self._compared(operator.le, other)

    def __gt__(self, other: Any) -> bool:
        return self._compared(operator.gt, other)

    def __ge__(self, other: Any) -> bool:
        return self._compared(operator.ge, other)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Irrational) and (self.above, self.below) == (other.above, other.below):
            return True
        return isinstance(other, Irrational | int | Fraction) and self._compared(operator.eq, other)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((frozenset(self.above.items()), frozenset(self.below.items())))

    def __repr__(self) -> str:
        return f"about {self.ball(4 * _FIRST_BITS).str(10, radius=False)}"

    @property
    def is_polynomial(self) -> bool:
        return self.below == _ONE


Real: TypeAlias = int | Fraction | Irrational


def term(coefficient: Fraction | int, exponents: Mapping[Atom, Fraction | int]) -> Real:
    """The coefficient times a power of each atom."""
    powers = {atom: Fraction(exponent) for atom, exponent in exponents.items()}
    return _quotient(_term(Fraction(coefficient), powers), _ONE)


def polynomial(terms: Polynomial) -> Real:
    return _quotient(terms, _ONE)


def _parts(number: Real) -> tuple[Polynomial, Polynomial]:
    """Its numerator and its denominator."""
    if not isinstance(number, Irrational):
        return {_CONSTANT: Fraction(number)} if number else {}, _ONE
    if len(number.above) + len(number.below) <= _MOST_TERMS:
        return number.above, number.below
    return {frozenset({(Atom("whole", abs(number)), Fraction(1))}): Fraction(number.sign)}, _ONE


def _sum(left: Real, right: Real) -> Real:
    (a, b), (c, d) = _parts(left), _parts(right)
    if (ratio := _ratio(b, d)) is not None:
        return _quotient(_plus(a, _scaled(c, ratio)), b)
    return _quotient(_plus(_times(a, d), _times(c, b)), _times(b, d))


def _divided(left: Real, right: Real) -> Real:
    if not right:
        raise Undefined("a division by zero")
    (a, b), (c, d) = _parts(left), _parts(right)
    return _quotient(_times(a, d), _times(b, c))


def _quotient(above: Polynomial, below: Polynomial) -> Real:
    """A Fraction if the two are proportional. A denominator of one term is divided out, where that is possible."""
    if not above:
        return Fraction(0)
    for coefficient in (*above.values(), *below.values()):
        if max(coefficient.numerator.bit_length(), coefficient.denominator.bit_length()) > MOST_BITS:
            raise TooLarge
    if len(below) == 1 and below != _ONE:
        ((monomial, coefficient),) = below.items()
        if not any(_is_polynomial_base(atom) for atom, _ in monomial):
            inverse = _term(1 / coefficient, {atom: -exponent for atom, exponent in monomial})
            above, below = _times(above, inverse), _ONE
    ratio = _ratio(above, below)
    return Irrational(above, below) if ratio is None else ratio


def _is_polynomial_base(atom: Atom) -> bool:
    return atom.kind == "base" and isinstance(atom.argument, Irrational)


def _ratio(left: Polynomial, right: Polynomial) -> Fraction | None:
    """The number by which `right` must be multiplied to give `left`, if there is one."""
    if left is right:
        return Fraction(1)
    if left.keys() != right.keys():
        return None
    first, *others = (coefficient / right[monomial] for monomial, coefficient in left.items())
    return first if all(other == first for other in others) else None


def _scaled(terms: Polynomial, factor: Fraction) -> Polynomial:
    return terms if factor == 1 else {monomial: coefficient * factor for monomial, coefficient in terms.items()}


def _plus(*polynomials: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for terms in polynomials:
        for monomial, coefficient in terms.items():
            total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    for constant, other in ((left, right), (right, left)):
        if len(constant) == 1 and _CONSTANT in constant:
            return _scaled(other, constant[_CONSTANT])
    pairs = ((x, y, a * b) for x, a in left.items() for y, b in right.items())
    return _plus(*(_scaled(_product_of_monomials(x, y), coefficient) for x, y, coefficient in pairs))


@lru_cache(maxsize=1 << 12)
def _product_of_monomials(left: Monomial, right: Monomial) -> Polynomial:
    exponents = dict(left)
    for atom, exponent in right:
        exponents[atom] = exponents.get(atom, 0) + exponent
    return _term(Fraction(1), exponents)


def _term(coefficient: Fraction, exponents: Mapping[Atom, Fraction]) -> Polynomial:
    """With the whole powers of each base multiplied out. A polynomial base must have no negative exponent."""
    kept, wholes = set(), []
    for atom, exponent in exponents.items():
        if atom.kind == "base":
            whole, exponent = divmod(exponent, 1)
            wholes.append(_whole_power_of_base(atom.argument, whole))
        if exponent:
            kept.add((atom, exponent))
    terms = {frozenset(kept): coefficient}
    for factor in wholes:
        terms = _times(terms, factor)
    return terms


def _whole_power_of_base(base: Real, exponent: int) -> Polynomial:
    if isinstance(base, Irrational):
        assert exponent in (0, 1), "each of two factors has an exponent below 1"
        return base.above if exponent else _ONE
    if (base.numerator.bit_length() - 1) * abs(exponent) > MOST_BITS:
        raise TooLarge
    return {_CONSTANT: Fraction(base) ** exponent}


def _ball_of_polynomial(terms: Polynomial, bits: int) -> arb:
    total = arb(0)
    for monomial, coefficient in terms.items():
        total += _ball_of_monomial(monomial, bits) * _ball_of(coefficient, bits)
    return total


@lru_cache(maxsize=1 << 12)
def _ball_of_monomial(monomial: Monomial, bits: int) -> arb:
    product = arb(1)
    for (kind, argument), exponent in monomial:
        ball = arb.pi() if kind == "pi" else _ball_of(argument, bits)
        if kind in ("exp", "log", "sin", "atan"):
            ball = getattr(ball, kind)()
        product *= ball ** _ball_of(exponent, bits)
    return product


def _ball_of(number: Real, bits: int) -> arb:
    return number.ball(bits) if isinstance(number, Irrational) else arb(fmpq(number.numerator, number.denominator))


def _floor_of_ball(ball: arb) -> int | None:
    """None unless all numbers in the ball have the same floor."""
    with ctx.workprec(limits.DECIDING_BITS):
        if not abs(ball) < arb(2) ** limits.DECIDING_BITS:
            return None
        floor = ball.floor().unique_fmpz()
    return None if floor is None else int(floor)
