"""Rounding a model's irrational numbers to ever more bits, until a question is settled."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TypeVar

from exactbwr.core import limits
from exactbwr.core.certificate import Certificate
from exactbwr.core.errors import LimitError, TooCoarse
from exactbwr.model.rounded import FIRST_BITS

T = TypeVar("T")


def refining(work: Callable[[int], T], bits: int, finest: Fraction = Fraction(1)) -> T:
    """What `work` gives with the first number of bits at which it does not raise TooCoarse.

    Args:
        work: It is told the number of bits.
        bits: The first to try. Each further attempt has twice as many.
        finest: The least difference that the question names. The more digits it has, the more bits are tried.

    Raises:
        LimitError: The last attempt failed too.
    """
    named_bits = int(1 / finest).bit_length() if finest else 1
    enough = min(limits.COMPARED_BITS + named_bits, limits.ROUNDED_BITS)
    while True:
        try:
            return work(bits)
        except TooCoarse as error:
            if bits >= enough:
                raise LimitError(f"{error}, even with {bits:,} bits for each irrational number") from None
            bits *= 2


def stated_bits(certificate: object) -> int:
    """How many bits a certificate, or its JSON, gives irrational numbers. It need not be valid.

    A game states fewer than it was built with where rewards cancel, but always more than half as many.
    """
    match certificate:
        case Certificate(bits=int(stated)) | {"bits": int(stated)}:
            return min(stated, limits.ROUNDED_BITS)
        case Certificate(objective=Mapping() as objective) | {"objective": objective}:
            match objective:
                case {"irrational": {"bits": int(stated)}}:
                    return min(stated, limits.ROUNDED_BITS)
    return FIRST_BITS
