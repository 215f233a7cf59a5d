"""Objectives that are mean payoffs on the same positions and choices."""

from dataclasses import replace

import numpy as np

from exactbwr.core import integers as ints, limits
from exactbwr.core.arena import Arena
from exactbwr.core.errors import LimitError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import MeanPayoff, Objective, Parity, Reach
from exactbwr.core.rationals import Rationals


def mean_payoff_arena(arena: Arena, objective: Objective) -> Arena | None:
    """The arena whose mean payoff is the value of `objective`, if there is one."""
    arena = Arena(*arena.arrays)
    match objective:
        case MeanPayoff():
            return arena
        case Parity(priorities):
            return replace(arena, rewards=parity_weights(priorities)[arena.move_sources])
        case Reach(stay, goal, first=0, last=None):
            pays = goal != objective.is_negated
            return absorbing(replace(arena, rewards=Rationals(pays[arena.move_sources] * 1)), goal | ~stay)
        case _:
            return None


def parity_weights(priorities: Array) -> Rationals:
    """(-n)^d for the compressed priority d, so that the highest priority of a simple cycle decides its sign."""
    distinct, which = np.unique(priorities, return_inverse=True)
    compressed = np.cumsum(np.diff(distinct % 2, prepend=0) != 0).tolist()
    size = len(priorities)
    if size * compressed[-1] * size.bit_length() > 8 * limits.EXACT_BYTES:
        raise LimitError(f"{compressed[-1]:,} priorities on {size:,} vertices: the weights would not fit in memory")
    return Rationals(ints.integers([(-size) ** degree for degree in compressed])[which])


def absorbing(arena: Arena, is_decided: Array) -> Arena:
    """Each choice of a decided position becomes a loop, with the reward of its first move."""
    sources = arena.move_sources
    kept = ~is_decided[sources]
    kept[arena.move_starts[:-1]] = True
    return replace(
        arena,
        move_starts=ints.offsets(kept)[arena.move_starts],
        targets=np.where(is_decided[sources], sources, arena.targets)[kept],
        weights=np.where(is_decided[sources], 1, arena.weights)[kept],
        rewards=arena.rewards[kept],
    )
