"""Why an expression has no value."""

import math

from exactbwr.core import limits
from exactbwr.core.errors import InputError

MOST_BITS = math.ceil(limits.EXPRESSION_DIGITS * math.log2(10))


class Undefined(InputError):
    """An operation has no exact value."""


class TooLarge(Undefined):
    """A number has too many digits."""

    def __init__(self, message: str = f"a number of more than {limits.EXPRESSION_DIGITS:,} digits") -> None:
        super().__init__(message)


class Undecided(Undefined):
    """Irrational numbers are so close that they may well be equal, but no known identity shows it."""

    def __init__(self) -> None:
        super().__init__(
            f"a sign, a comparison or a rounding of irrational numbers that the limit of {limits.DECIDING_BITS:,} bits "
            "leaves open; if they are equal, write the simpler form"
        )
