"""The one result of a property, as a model checker prints it, and how it follows from the values of some states."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactbwr.core.enclosure import Enclosure, Extended
from exactbwr.core.errors import InputError
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True, eq=False)
class Outcome:
    """A truth value, a number, or the range of the numbers of several states."""

    ends: Enclosure  # one number, or a range's least and greatest. True is 1, and false is 0.
    is_boolean: bool = False

    @staticmethod
    def of_truth(holds: bool) -> Outcome:
        return Outcome(Enclosure.of([Fraction(holds)]), is_boolean=True)

    @staticmethod
    def over(values: Enclosure) -> Outcome:
        """The value that all entries have, or else their range."""
        least, greatest = _least(values), _greatest(values)
        return _outcome([least] if least == greatest else [least, greatest])

    @staticmethod
    def of_filter(name: str, values: Enclosure, are_boolean: bool = False) -> Outcome:
        """PRISM's filter of this name. The filter "values" is what it applies to the initial states by default."""
        match name, are_boolean:
            case "forall" | "values", True:
                return Outcome.of_truth(bool(values.exact.num.all()))
            case "exists", True:
                return Outcome.of_truth(bool(values.exact.num.any()))
            case ("count", True) | ("sum", False):
                return _outcome([_sum(values, 1)])
            case "avg", False:
                return _outcome([_sum(values, len(values))])
            case "min", False:
                return _outcome([_least(values)])
            case "max", False:
                return _outcome([_greatest(values)])
            case "range", False:
                return _outcome([_least(values), _greatest(values)])
            case "values", False:
                return Outcome.over(values)
        raise InputError(f"there is no filter {name!r} for {'Booleans' if are_boolean else 'numbers'}")

    @property
    def is_exact(self) -> bool:
        return self.ends.is_exact

    @property
    def is_range(self) -> bool:
        return len(self.ends) == 2

    @property
    def as_range(self) -> Enclosure:
        """A single number is both ends."""
        return self.ends[np.array([0, -1])]

    @property
    def bounds(self) -> Interval:
        """They hold the number, or the whole range."""
        return self.ends.ends(0)[0], self.ends.ends(-1)[1]


Interval = tuple[Extended, Extended]


def _outcome(ends: Sequence[Interval]) -> Outcome:
    lows, highs = Enclosure.of([low for low, _ in ends]), Enclosure.of([high for _, high in ends])
    return Outcome(Enclosure.between(lows.exact, highs.exact, lows.infinite))


def _greatest(values: Enclosure) -> Interval:
    if (values.infinite > 0).any():
        return math.inf, math.inf
    finite = values[values.infinite == 0]
    if not len(finite):
        return -math.inf, -math.inf
    low = finite.low.max()
    return low, low if finite.is_exact else finite.high.max()


def _least(values: Enclosure) -> Interval:
    low, high = _greatest(-values)
    return -high, -low


def _sum(values: Enclosure, divisor: int) -> Interval:
    signs = set(values.infinite.tolist()) - {0}
    if len(signs) > 1:
        raise InputError("the filter adds infinities of both signs")
    if signs:
        infinity = math.inf * signs.pop()
        return infinity, infinity

    def total(numbers: Rationals) -> Fraction:
        distinct, which = numbers.distinct()
        return sum(distinct * np.bincount(which), Fraction(0)) / divisor

    return total(values.low), total(values.high)
