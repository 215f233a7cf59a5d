"""Games without chance that have a number on each vertex: a weight, or a priority."""

from typing import Any

import numpy as np

from exactbwr.model import integers as ints
from exactbwr.model import limits
from exactbwr.model.building import build_game
from exactbwr.model.errors import InputError, LimitError
from exactbwr.model.game import Game
from exactbwr.model.integers import Array
from exactbwr.model.rationals import Rationals


def vertex_game(
    owners: Array, starts: Array, targets: Array, numbers: Rationals, is_parity: bool, **details: Any
) -> Game:
    """Each move earns the weight of the vertex that it leaves."""
    weights = _parity_weights(numbers) if is_parity else numbers
    rewards = weights[ints.segment_of(starts)]
    return build_game(owners, starts, np.arange(len(targets) + 1), targets, rewards, is_parity=is_parity, **details)


def _parity_weights(priorities: Rationals) -> Rationals:
    """(-n)^d for the compressed priority d, so that the highest priority of a simple cycle decides its sign."""
    if not priorities.is_integral or (priorities.num < 0).any():
        raise InputError("a priority must be an integer >= 0")
    distinct, which = np.unique(priorities.floor(), return_inverse=True)
    compressed = np.cumsum(np.diff(distinct % 2, prepend=0) != 0).tolist()
    size = len(priorities)
    if size * compressed[-1] * size.bit_length() > 8 * limits.EXACT_BYTES:
        raise LimitError(f"{compressed[-1]:,} priorities on {size:,} vertices: the weights would not fit in memory")
    return Rationals(ints.integers([(-size) ** degree for degree in compressed])[which])
