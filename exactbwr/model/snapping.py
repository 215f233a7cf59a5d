"""Snapping: reading a rounded decimal as the simplest fraction within its rounding."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals

FLOAT32_DIGITS, FLOAT64_DIGITS = 7, 15


def snapped_rows(probabilities: Rationals, starts: Array, rounded: Array | bool, digits: int) -> tuple[Rationals, int]:
    """Each row whose decimals, as simple fractions, sum to 1. And how many rows that changed."""
    rows = ints.segment_of(starts)
    misses = (probabilities.sums(starts) - 1).num != 0
    places = _each(probabilities, _places).num * rounded
    row_places = np.maximum.reduceat(places, starts[:-1])[rows]
    snapped = _each(probabilities, lambda x: _simplest_near(x, _places(x), digits))
    for count in np.unique(row_places[misses[rows]]).tolist():  # 0.5 in a row with 0.333 has three places too
        loosely = _each(probabilities, partial(_simplest_near, places=count, digits=0))
        snapped = loosely.where(misses[rows] & (row_places == count), snapped)
    snapped = snapped.where(places > 0, probabilities)
    is_changed = np.logical_or.reduceat((snapped - probabilities).num != 0, starts[:-1])
    is_changed &= (snapped.sums(starts) - 1).num == 0
    return snapped.where(is_changed[rows], probabilities).reduced(), int(is_changed.sum())


def snapped_rewards(rewards: Rationals, digits: int) -> Rationals:
    """No sum vouches for a reward, so its fraction has to be far too short for a coincidence."""

    def snapped(reward: Fraction) -> Fraction:
        simple = _simplest_near(abs(reward), _places(reward), digits)
        is_short = simple.denominator**3 <= 10 ** _places(reward)
        return (simple if reward > 0 else -simple) if is_short else reward

    return _each(rewards, snapped)


def _each(numbers: Rationals, change: Callable[[Fraction], Fraction | int]) -> Rationals:
    distinct, which = numbers.distinct()
    return Rationals.of(map(change, distinct))[which]


def _places(x: Fraction) -> int:
    """After the decimal point; 0 if `x` is no decimal."""
    twos = (x.denominator & -x.denominator).bit_length() - 1
    fives = round(math.log(x.denominator >> twos, 5))
    return max(twos, fives) if x.denominator == 5**fives << twos else 0


def _simplest_near(x: Fraction, places: int, digits: int) -> Fraction:
    """Within a unit of the last place, if x has at least `digits` digits. A double may be off by a few of those."""
    written = x * 10**places
    if not places or 10 * written < 10**digits:
        return x
    error = Fraction(1, 10**places)
    if written >= 10 ** (FLOAT64_DIGITS - 1):
        error = min(max(x, Fraction(1)) / 2**51, x / 2**30)
    return _simplest_between(max(x - error, x / 2), x + error)


def _simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """By the continued fraction that the two share. Both are positive."""
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / _simplest_between(1 / (high - whole), 1 / (low - whole))
