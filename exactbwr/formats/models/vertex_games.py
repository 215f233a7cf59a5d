"""Games without chance that have a number on each vertex: a weight, or a priority."""

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.integers import Array
from exactbwr.core.objectives import Parity
from exactbwr.core.rationals import Rationals
from exactbwr.model.building import build_arena
from exactbwr.model.game import Game
from exactbwr.model.names import Names, Naming
from exactbwr.model.number_options import NumberOptions


def vertex_game(
    owners: Array,
    starts: Array,
    targets: Array,
    numbers: Rationals,
    is_parity: bool,
    names: Names,
    options: NumberOptions,
) -> Game:
    """Each move earns the weight of the vertex that it leaves."""
    rewards = Rationals.full(len(targets), 0) if is_parity else numbers[ints.segment_of(starts)]
    arena, _ = build_arena(owners, starts, np.arange(len(targets) + 1), targets, rewards, names=names, options=options)
    return Game.on(arena, Naming(names), objective=Parity.of(numbers) if is_parity else None)
