"""From irrational numbers to rational ones nearby."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeVar

from flint import arb

from exactbwr.language.reals.irrational import Irrational
from exactbwr.language.undefined import MOST_BITS, TooLarge, Undecided
from exactbwr.model.rounded import GUARD_BITS

Other = TypeVar("Other")

_SHOWN_BITS = 48  # enough to say whether rounded decimals explain why probabilities miss 1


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
        low, high, exponent = _ends(ball, digits)
        nearest = _nearest(low, digits)
        if nearest == _nearest(high, digits):
            return nearest * Fraction(2) ** exponent
    raise AssertionError("the balls end with an error")


def _ends(ball: arb, digits: int) -> tuple[int, int, int]:
    """Two integers of more than `digits` bits, and an exponent. Times 2 to that power, they enclose the ball."""
    middle, middle_exponent = map(int, ball.mid().man_exp())
    radius, radius_exponent = map(int, ball.rad().man_exp())
    leading_place = middle_exponent + middle.bit_length()
    if abs(leading_place) > MOST_BITS:
        raise TooLarge
    exponent = leading_place - 2 * max(middle.bit_length(), digits)
    centre = middle << (middle_exponent - exponent)
    reach = _shifted(radius, radius_exponent - exponent) + 1
    return centre - reach, centre + reach, exponent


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
