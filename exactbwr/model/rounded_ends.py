"""Intervals that a tool has worked out in doubles. Rounding can reverse one, or leave a set just empty."""

from fractions import Fraction

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.model.number_options import ALWAYS_ROUNDING

_REVERSAL = Fraction(1, 10**12)  # PRISM's exports can have a lower end this far above the upper one


def unreversed(lower: Rationals, upper: Rationals, rounded: Array | bool) -> tuple[Rationals, Rationals, int]:
    """With the ends exchanged where they are in the wrong order by a rounding error; and how often that was."""
    is_reversed = (lower > upper) & rounded
    if not is_reversed.any():
        return lower, upper, 0
    excess = lower - upper
    is_reversed &= ~(excess > _REVERSAL) & (excess * 1000 < upper)
    return upper.where(is_reversed, lower), lower.where(is_reversed, upper), int(is_reversed.sum())


def closed(lower: Rationals, upper: Rationals, starts: Array, rounded: Array | bool) -> tuple[Rationals, Rationals]:
    """Where rounding alone has left a set empty, the ends that nearly sum to 1 are taken as its one distribution."""
    too_much, too_little = lower.sums(starts) - 1, -upper.sums(starts) + 1
    if not ((too_much > 0) | (too_little > 0)).any():
        return lower, upper
    has_decimal = np.logical_or.reduceat(np.broadcast_to(rounded, len(lower)), starts[:-1])
    is_malformed = np.logical_or.reduceat((lower < 0) | (lower > upper), starts[:-1])

    def is_rounding(miss: Rationals) -> Array:
        per_choice = has_decimal & ~is_malformed & (miss > 0) & ~(miss > ALWAYS_ROUNDING)
        return np.asarray(per_choice.repeat(ints.lengths(starts)))

    return upper.where(is_rounding(too_little), lower), lower.where(is_rounding(too_much), upper)
