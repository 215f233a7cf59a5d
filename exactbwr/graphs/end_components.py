"""Maximal end components: the largest sets of positions among which some choices can keep a play moving for ever."""

from typing import NamedTuple

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.integers import Array
from exactbwr.graphs.attractors import Graph
from exactbwr.graphs.search import component_numbers


class EndComponents(NamedTuple):
    group: Array  # per position, from 0. One that is in no end component is a group of its own.
    is_inside: Array  # per choice, whether it belongs to an end component


def end_components(arena: Arena, allowed: Array) -> EndComponents:
    """In the arena of the `allowed` choices, whoever owns them."""
    arena.require_certain("the search for end components")  # nature may be able to leave out a move
    graph, is_inside = Graph(arena), allowed
    while True:
        moves = np.flatnonzero(is_inside[arena.move_choices])
        starts_among_moves = moves.searchsorted(arena.graph[0])
        group = component_numbers(starts_among_moves, arena.targets[moves])
        leaves = is_inside & arena.any_move(group[arena.targets] != arena.at_sources(group))
        if not leaves.any():
            return EndComponents(group, is_inside)
        must_leave = graph.attractor(None, leaves, is_inside).region
        is_inside = is_inside & ~leaves & ~graph.leading_to(must_leave)


def collapsed(arena: Arena, group: Array, is_kept: Array, owner: int) -> tuple[Arena, Array]:
    """The arena in which each group is one position of `owner`; and for each of its choices the original one.

    Every group must keep a choice.
    """
    arena.require_certain("collapsing end components")
    kept = np.flatnonzero(is_kept)
    sources = group[arena.choice_sources[kept]]
    choices = kept[sources.argsort(kind="stable")]
    moves, move_starts = ints.segment_entries(arena.move_starts, choices)
    choice_starts = ints.offsets(np.bincount(sources))
    owners = np.full(len(choice_starts) - 1, owner, dtype=np.int8)
    targets = group[arena.targets[moves]]
    return Arena(owners, choice_starts, move_starts, targets, arena.weights[moves], arena.rewards[moves]), choices
