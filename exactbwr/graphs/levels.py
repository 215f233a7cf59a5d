"""An order in which some positions can be worked out from their successors."""

from typing import Any

import numpy as np

from exactbwr.core.arena import Arena
from exactbwr.core.integers import Array
from exactbwr.graphs.search import component_numbers
from exactbwr.runtime.kernels import Vector, filled, kernel


def levels_within(arena: Arena, is_member: Array) -> tuple[Array, bool]:
    """A level for each position, such that a move between members descends unless it lies on a cycle of members.

    Also whether there is such a cycle.
    """
    if not is_member.any():
        return np.zeros(arena.size, dtype=np.int64), False
    moves = np.flatnonzero(arena.at_sources(is_member) & is_member[arena.targets])
    starts = moves.searchsorted(arena.graph[0])
    component = component_numbers(starts, arena.targets[moves])
    sources, targets = component.repeat(np.diff(starts)), component[arena.targets[moves]]
    by_source = sources.argsort()
    heights = _heights(component, sources[by_source], targets[by_source])
    return heights[component], bool((sources == targets).any())


@kernel
def _heights(component: Vector, sources: Vector, targets: Vector) -> Any:
    """The longest path from each component. The edges are sorted by source, and none leads to a higher number."""
    heights = filled(len(component), 0)
    for edge in range(len(sources)):
        if sources[edge] != targets[edge]:
            heights[sources[edge]] = max(heights[sources[edge]], heights[targets[edge]] + 1)
    return heights
