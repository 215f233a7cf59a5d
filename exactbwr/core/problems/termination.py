"""The one premise that needs a search of the graph: that some choices cannot go on for ever.

The search is made outside the core, and is not trusted. It has to show ranks that fall.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from exactbwr.core.arena import Arena
from exactbwr.core.integers import Array


@dataclass(frozen=True)
class Termination:
    """Whatever anybody picks, a play almost surely makes an `exit`, or comes to rest among `idle` choices."""

    arena: Arena
    exits: Array  # per choice
    idle: Array  # per choice
    cause: str  # what is wrong otherwise, with {} for a position

    def violations(self, ranks: Array) -> Array:
        """Per choice, whether `ranks` fail to show the premise there.

        A choice must be an exit, have a successor of smaller rank, or be idle and lead from rank 0 only to rank 0.
        """
        arena = self.arena
        is_at_rest = ranks == 0
        rests = self.idle & is_at_rest[arena.choice_sources] & ~arena.any_move(~is_at_rest[arena.targets])
        stalling = arena.resolved(ranks[arena.targets] >= arena.at_sources(ranks)) if arena.uncertainty else arena
        return np.asarray(~(self.exits | stalling.descends(ranks) | rests))


RankSearch: TypeAlias = Callable[[Termination], Array]  # proposes a rank for each position
