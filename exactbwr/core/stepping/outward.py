"""Integers that count multiples of 2^-places, always rounded to one side. They are slow, but have any precision."""

from dataclasses import dataclass

import numpy as np

from exactbwr.core import integers as ints, limits
from exactbwr.core.errors import BrokenProof
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping.rows import Rows, Step


@dataclass(frozen=True)
class Outward:
    places: int
    player: int  # White's bound is rounded down, and Black's up
    dtype: type = object  # int64 only if no value times a choice's total weight can overflow

    def vector(self, numbers: Rationals) -> Array:
        return self._divided(ints.widen(numbers.num) << self.places, ints.widen(numbers.den)).astype(self.dtype)

    def numbers(self, vector: Array) -> Rationals:
        return Rationals(ints.integers(vector), 1 << self.places)

    def step(self, rows: Rows) -> Step:
        rewards = self.vector(rows.rewards)
        weights: Array = rows.weights.astype(self.dtype)
        totals: Array = rows.totals.astype(self.dtype)
        move_rewards = None if rows.sets is None else self.vector(rows.sets.rewards)

        def step(after: Array, before: Array) -> Array:
            if move_rewards is None:
                weighted_sums = np.add.reduceat(weights * after[rows.targets], rows.move_starts[:-1])
            else:
                weighted_sums = rows.natures_sums(move_rewards + after[rows.targets])
            worth: Array = rewards + self._divided(weighted_sums, totals)
            before[rows.positions] = rows.best(worth)
            return worth

        return step

    def weighted(self, weight: int, cutoff: int, vector: Array) -> Array:
        """The vector times weight / 2^cutoff."""
        return self._divided(vector * weight, 1 << cutoff)

    def _divided(self, numerators: Array, denominators: Array | int) -> Array:
        quotients: Array = numerators // denominators if self.player > 0 else -(-numerators // denominators)
        return quotients


def require_places(places: int, name: str = "a number of places") -> None:
    if not 0 <= places <= limits.DIGITS:
        raise BrokenProof(f"{name} is from 0 to {limits.DIGITS:,}")
