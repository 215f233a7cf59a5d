"""Exact numbers as the machine holds them: a numerator and a denominator, or else a place in a table."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from exactbwr.core import integers as ints
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.expressions import MACHINE_INTEGER
from exactbwr.language.operators import Value
from exactbwr.language.reals.irrational import Irrational
from exactbwr.language.reals.rounding import rounded


class LongNumbers:
    """The table. It holds absolute values, infinity and irrational numbers among them, and counts from 1."""

    def __init__(self) -> None:
        self.magnitudes: list[Any] = [fmpq(0)]  # FLINT's rationals are several times faster than Python's
        self._places: dict[Value, int] = {}
        self.irrational_places: list[int] = []

    @property
    def has_infinity(self) -> bool:
        return math.inf in self._places

    def pair(self, value: Value) -> tuple[int, int]:
        if isinstance(value, int | Fraction):
            numerator, denominator = value.numerator, value.denominator
            if abs(numerator) <= MACHINE_INTEGER and denominator <= MACHINE_INTEGER:
                return numerator, denominator
        magnitude = value if value > 0 else -value
        place = self._places.setdefault(magnitude, len(self.magnitudes))
        if place == len(self.magnitudes):
            self.magnitudes.append(
                fmpq(magnitude.numerator, magnitude.denominator) if isinstance(magnitude, int | Fraction) else magnitude
            )
            if isinstance(magnitude, Irrational):
                self.irrational_places.append(place)
        return place if value > 0 else -place, 0

    def scalar(self, numerator: int, denominator: int) -> Any:
        """As a FLINT rational, unless it is infinite or irrational."""
        if denominator:
            return fmpq(numerator, denominator)
        return self.magnitudes[numerator] if numerator > 0 else -self.magnitudes[-numerator]

    def value(self, numerator: int, denominator: int) -> Value:
        """An integer comes as one."""
        scalar = self.scalar(numerator, denominator)
        if isinstance(scalar, float | Irrational):
            return scalar
        return int(scalar.p) if scalar.q == 1 else Fraction(int(scalar.p), int(scalar.q))

    def are_irrational(self, numerators: Array, denominators: Array) -> Array:
        if not self.irrational_places:
            return np.zeros(len(numerators), dtype=bool)
        return np.asarray((denominators == 0) & np.isin(abs(numerators), self.irrational_places))

    def rationals(self, numerators: Array, denominators: Array, bits: int) -> Rationals:
        """From pairs, none of which is infinite. Long numbers come in lowest terms, and irrational ones `rounded`."""
        if len(denominators) and denominators.min() == denominators.max() > 0:
            return Rationals(numerators.copy(), denominators.item(0))
        is_long = denominators == 0
        if not is_long.any():
            return Rationals(numerators, denominators)
        which = ints.numbered(numerators[is_long])
        scalars = [self.scalar(numerator, 0) for numerator in numerators[is_long][ints.representatives(which)].tolist()]
        scalars = [rounded(scalar, bits) for scalar in scalars] if self.irrational_places else scalars
        return Rationals(
            replaced(numerators, is_long, ints.integers([int(scalar.numerator) for scalar in scalars])[which]),
            replaced(denominators, is_long, ints.integers([int(scalar.denominator) for scalar in scalars])[which]),
        )


def replaced(integers: Array, places: Array, others: Array) -> Array:
    """A copy with `others` at `places`, which is wide if either is."""
    result = integers.astype(np.result_type(integers, others))
    result[places] = others
    return result
