"""Exact numbers as the machine holds them: a numerator and a denominator, or else a place in a table."""

from fractions import Fraction

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.expressions import MACHINE_INTEGER
from exactbwr.language.operators import Value


class LongNumbers:
    """The table. It holds absolute values, infinity among them, and counts from 1."""

    def __init__(self) -> None:
        self._values: list[Value] = [0]
        self._places: dict[Value, int] = {}

    def pair(self, value: Value) -> tuple[int, int]:
        if not isinstance(value, float):
            numerator, denominator = value.numerator, value.denominator
            if abs(numerator) <= MACHINE_INTEGER and denominator <= MACHINE_INTEGER:
                return numerator, denominator
        size = value if value > 0 else -value
        place = self._places.setdefault(size, len(self._values))
        if place == len(self._values):
            self._values.append(size)
        return place if value > 0 else -place, 0

    def value(self, numerator: int, denominator: int) -> Value:
        """An integer comes as one."""
        if denominator:
            value: Value = Fraction(numerator, denominator)
        else:
            value = self._values[numerator] if numerator > 0 else -self._values[-numerator]
        return value.numerator if isinstance(value, Fraction) and value.denominator == 1 else value

    def rationals(self, numerators: Array, denominators: Array) -> Rationals:
        """From pairs, none of which is infinite."""
        if len(denominators) and denominators.min() == denominators.max() > 0:
            return Rationals(numerators.copy(), denominators.item(0))
        is_long = denominators == 0
        if not is_long.any():
            return Rationals(numerators, denominators)
        listed = self._listed()[np.abs(numerators) * is_long] * np.sign(numerators)
        return listed.where(is_long, Rationals(numerators, denominators))

    def _listed(self) -> Rationals:
        """Each in lowest terms."""
        fractions = [Fraction(value) for value in self._values]
        numerators = ints.integers([fraction.numerator for fraction in fractions])
        return Rationals(numerators, ints.integers([fraction.denominator for fraction in fractions]))
