"""The list of families, and how each makes its game."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.model.building import build_arena
from exactbwr.model.game import Game

FAMILIES: dict[str, Callable[..., Game]] = {}


def family(make: Callable[..., Game]) -> Callable[..., Game]:
    FAMILIES[make.__name__.replace("_", "-")] = make
    return make


def game_of(
    owners: Array, choices: Any, moves: Any, targets: Array, rewards: Array, weights: Any = None, start: int = 0
) -> Game:
    """`choices` counts per position and `moves` per choice; one number stands for all."""
    choice_starts = ints.offsets(np.broadcast_to(choices, len(owners)))
    counts = np.broadcast_to(moves, choice_starts[-1])
    move_starts, chances = ints.offsets(counts), None
    if weights is not None:
        weights = weights.ravel()
        chances = Rationals(weights, ints.segment_sums(weights, move_starts).repeat(counts))
    arena, _ = build_arena(owners, choice_starts, move_starts, targets.ravel(), Rationals(rewards.ravel()), chances)
    return Game.on(arena, start=start)
