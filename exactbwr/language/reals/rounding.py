"""From irrational numbers to rational ones nearby."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeVar

from exactbwr.language.reals.irrational import Irrational
from exactbwr.language.undefined import MOST_BITS, TooLarge, Undecided
from exactbwr.model.rounded import GUARD_BITS

Other = TypeVar("Other")

_SHOWN_BITS = 48  # of a number that only decides about a message


def rounded(number: Irrational | Other, bits: int) -> Fraction | Other:
    """The nearest number with `bits + GUARD_BITS` significant bits. Only an irrational number is changed.

    The result goes into a digest, so it must not depend on how wide Arb's balls happen to be.

    Raises:
        Undefined: It is too large or too small to be written out, or cannot be told from 0.
    """
    if not isinstance(number, Irrational):
        return number
    digits = bits + GUARD_BITS
    for ball in number.balls(digits):
        if ball.rel_accuracy_bits() <= digits:
            continue
        (middle, middle_exponent), (radius, radius_exponent) = (map(int, x.man_exp()) for x in (ball.mid(), ball.rad()))
        if abs(middle_exponent + middle.bit_length()) > MOST_BITS:
            raise TooLarge
        exponent = middle_exponent + middle.bit_length() - 2 * max(middle.bit_length(), digits)
        centre = middle << (middle_exponent - exponent)
        reach = _shifted(radius, radius_exponent - exponent) + 1
        low, high = _nearest(centre - reach, digits), _nearest(centre + reach, digits)
        if low == high:
            return low * Fraction(2) ** exponent
    raise AssertionError("the balls end with an error")


def _shifted(integer: int, places: int) -> int:
    """Times 2^places, rounded down."""
    return integer << places if places >= 0 else integer >> -places


def _nearest(integer: int, digits: int) -> int:
    """With this many significant bits, which must be fewer than it has."""
    dropped = integer.bit_length() - digits
    return (integer + (1 << (dropped - 1))) >> dropped << dropped


def stand_ins(probabilities: Sequence[Any], total: Any) -> list[Any]:
    """Rational numbers near these, whose sum misses 1 by about as much as their `total` does.

    A miss that cannot be told from 0 counts as none. Either way the true probabilities are divided by their total.
    """
    try:
        miss = rounded(total - 1, _SHOWN_BITS)
    except Undecided:
        miss = 0
    near = [rounded(probability, _SHOWN_BITS) for probability in probabilities]
    factor = Fraction(1 + miss) / sum(near)
    return [probability * factor for probability in near]


def around(number: Irrational | Other, bits: int) -> tuple[Fraction | Other, Fraction | Other]:
    """A lower and an upper bound, which are the number itself unless it is irrational. Raises as `rounded` does."""
    if not isinstance(number, Irrational):
        return number, number
    middle: Fraction = rounded(number, bits)
    radius = abs(middle) / 2 ** (bits + GUARD_BITS)
    return middle - radius, middle + radius
