"""The choices whose weights the kernel could not bring to machine integers. Their rows wait in the memo."""

from typing import NamedTuple

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import coprime_weights
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.exploration.long_numbers import LongNumbers
from exactbwr.language.exploration.machine import DENOMINATOR, LENGTH, OPERANDS
from exactbwr.language.exploration.space import MOVE_SIZE, TARGET


class LongChoices(NamedTuple):
    weights: Array  # of their moves, one choice after the other
    totals: Rationals


def long_choices(entries: Array, memo: Array, long_numbers: LongNumbers) -> LongChoices:
    """From each choice's entry in the memo. A row is worked out once, however many choices have it."""
    entries, which = np.unique(entries, return_inverse=True)
    lengths = memo[entries + LENGTH] // MOVE_SIZE
    starts = ints.offsets(lengths)
    words = (entries + OPERANDS - MOVE_SIZE * starts[:-1]).repeat(lengths) + MOVE_SIZE * np.arange(starts[-1])
    shares = long_numbers.rationals(memo[words], memo[words + DENOMINATOR])
    shares = shares.aligned(ints.segment_of(starts), len(entries))
    places = memo[words + TARGET]  # among the choice's moves, after equal targets are merged
    move_starts = ints.offsets(places[starts[1:] - 1] + 1)
    moves = move_starts[:-1].repeat(lengths) + places
    weights = coprime_weights(ints.segment_sums(shares.num, ints.offsets(np.bincount(moves))), move_starts)
    return LongChoices(weights[ints.segment_entries(move_starts, which)[0]], shares.sums(starts)[which])
