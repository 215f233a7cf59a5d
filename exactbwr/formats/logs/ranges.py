"""The range of a constant, as PRISM writes it."""

from dataclasses import dataclass
from fractions import Fraction

from exactbwr.core.errors import InputError
from exactbwr.model.numbers import fraction


@dataclass(frozen=True)
class Range:
    """Evenly spaced values. Their places count from 0."""

    first: Fraction
    step: Fraction
    count: int

    def at(self, place: int) -> Fraction:
        return self.first + place * self.step

    def nearest_place(self, value: Fraction) -> int:
        place = round((value - self.first) / self.step)
        return min(max(place, 0), self.count - 1)


def parse_range(text: str) -> Range:
    """`2:2:10` goes from 2 to 10 in steps of 2, and `2:10` in steps of 1.

    Raises:
        InputError: It has another form, or no value.
    """
    first, *steps, last = map(fraction, text.split(":"))
    step = steps[0] if steps else Fraction(1)
    if len(steps) > 1 or not step or (last - first) / step < 0:
        raise InputError("a range is written first:last or first:step:last, and must have a value")
    return Range(first, step, (last - first) // step + 1)
