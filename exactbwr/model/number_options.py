"""What a user may ask a reader to do about numbers that were rounded."""

from fractions import Fraction
from typing import NamedTuple

from exactbwr.model.snapping import FLOAT32_DIGITS

ALWAYS_ROUNDING = Fraction(1, 10**9)  # a miss of 1 that needs no option, since float exports have ten digits


class NumberOptions(NamedTuple):
    snap: bool = False  # read a decimal as the simplest fraction within its rounding
    normalize: bool = False  # divide any row of probabilities by its sum
    digits: int = FLOAT32_DIGITS  # a shorter decimal is not snapped, unless its row misses 1


AS_WRITTEN = NumberOptions()
