"""Vectors that are known exactly or between bounds, and whose entries may be infinite."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from exactbwr.core.errors import InternalError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals

Extended: TypeAlias = Fraction | float  # the only floats are the two infinities

_INFINITIES = {math.inf: 1, -math.inf: -1}
_RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


@dataclass(frozen=True)
class Enclosure:
    """low <= x <= high. Which entries are infinite is always known, and both bounds hold 0 there."""

    low: Rationals
    high: Rationals
    infinite: Array  # per entry: 1 for infinity, -1 for its negative, else 0
    is_exact: bool

    @staticmethod
    def exactly(values: Rationals, infinite: Array | None = None) -> Enclosure:
        if infinite is None:
            infinite = np.zeros(len(values), dtype=np.int8)
        return Enclosure(values, values, infinite, is_exact=True)

    @staticmethod
    def between(low: Rationals, high: Rationals, infinite: Array | None = None) -> Enclosure:
        return replace(Enclosure.exactly(low, infinite), high=high, is_exact=low.equals(high))

    @staticmethod
    def of(numbers: Sequence[Extended]) -> Enclosure:
        """Exactly these numbers. A float that is no infinity is an error."""
        infinite = [_INFINITIES[number] if isinstance(number, float) else 0 for number in numbers]
        finite = [0 if isinstance(number, float) else number for number in numbers]
        return Enclosure.exactly(Rationals.of(finite), np.array(infinite, dtype=np.int8))

    @property
    def exact(self) -> Rationals:
        """The numbers themselves, with 0 for an infinite one. Unlike `low`, this never gives a mere bound."""
        if not self.is_exact:
            raise InternalError("bounds were taken for exact numbers")
        return self.low

    def __len__(self) -> int:
        return len(self.infinite)

    def __getitem__(self, index: Array | slice) -> Enclosure:
        if self.is_exact:
            return Enclosure.exactly(self.exact[index], self.infinite[index])
        return Enclosure.between(self.low[index], self.high[index], self.infinite[index])

    def ends(self, index: int) -> tuple[Extended, Extended]:
        if self.infinite[index]:
            infinity = math.inf * int(self.infinite[index])
            return infinity, infinity
        return self.low.at(index), self.high.at(index)

    def __neg__(self) -> Enclosure:
        if self.is_exact:
            return Enclosure.exactly(-self.exact, -self.infinite)
        return Enclosure(-self.high, -self.low, -self.infinite, is_exact=False)

    def plus(self, numbers: Rationals | Array) -> Enclosure:
        """The numbers must be 0 at the infinite entries."""
        if self.is_exact:
            return Enclosure.exactly(self.exact + numbers, self.infinite)
        return Enclosure(self.low + numbers, self.high + numbers, self.infinite, is_exact=False)

    def minus(self, other: Enclosure) -> Enclosure:
        """Equal infinities differ by 0."""
        infinite = np.sign(self.infinite - other.infinite)

        def difference(left: Rationals, right: Rationals) -> Rationals:
            return (left - right).masked(infinite == 0)

        if self.is_exact and other.is_exact:
            return Enclosure.exactly(difference(self.exact, other.exact), infinite)
        return Enclosure.between(difference(self.low, other.high), difference(self.high, other.low), infinite)

    def absolute(self) -> Enclosure:
        if self.is_exact:
            return Enclosure.exactly(abs(self.exact), abs(self.infinite))
        near = self.low.where(self.low > 0, (-self.high).masked(self.high < 0))
        far = self.high.where(self.high > -self.low, -self.low)
        return Enclosure.between(near, far, abs(self.infinite))

    def signs(self) -> tuple[Array, Array]:
        """The least and the greatest sign that each entry may have."""
        return self.low.signs() + self.infinite, self.high.signs() + self.infinite

    def compared(self, relation: str, threshold: Fraction | int = 0) -> tuple[Array, Array]:
        """Where `x relation threshold` certainly holds, and where it may."""
        least, most = self.minus(Enclosure.exactly(Rationals.full(len(self), threshold))).signs()
        certainly, possibly = np.ones(len(self), dtype=bool), np.zeros(len(self), dtype=bool)
        for sign in (-1, 0, 1):
            may_have_sign = (least <= sign) & (sign <= most)
            if _RELATIONS[relation](sign, 0):
                possibly |= may_have_sign
            else:
                certainly &= ~may_have_sign
        return certainly, possibly
