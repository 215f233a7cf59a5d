"""What a player can force with positive probability, and what with probability 1."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.integers import Array
from exactbwr.graphs.search import component_numbers, reach
from exactbwr.runtime.kernels import Vector, filled, kernel


class Attractor(NamedTuple):
    """Where a player can force progress, with positive probability. Ranks fall on the way."""

    ranks: Array  # per position: from 1 in the order found, and 0 outside
    policy: Array  # inside, a choice that makes progress; outside, one that makes none, if there is one

    @property
    def region(self) -> Array:
        return np.asarray(self.ranks > 0)


class AlmostSure(NamedTuple):
    """Where a player can make good choices recur with probability 1, and how the opponent prevents it elsewhere.

    Outside the region, each choice that the opponent's policy leaves has a successor of smaller positive level; or it
    is not good, and has only successors of positive level no greater.
    """

    ranks: Array  # in the region: positive, and each choice left is good or has a successor of smaller rank
    levels: Array  # positive outside the region
    policy: Array  # the player's in the region, and the opponent's outside

    @property
    def region(self) -> Array:
        return np.asarray(self.ranks > 0)


class Graph:
    """An arena's moves, followed backward."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena

    @cached_property
    def entering(self) -> tuple[Array, Array]:
        """Where each position's entering moves start, and the choice of each."""
        arena = self.arena
        starts = ints.offsets(np.bincount(arena.targets, minlength=arena.size))
        choices = _by_target(starts, arena.move_starts, arena.targets, np.zeros(arena.move_count, dtype=np.uint32))
        return starts, choices.astype(np.uint32, copy=False)

    def leading_to(self, positions: Array) -> Array:
        """Per choice, whether it has a successor among the marked `positions`."""
        return self.arena.any_move(positions[self.arena.targets])

    def attractor(self, player: int | None, progress: Array, allowed: Array) -> Attractor:
        """A choice makes progress if it is marked so, or has a successor in the attractor. A position is attracted if
        `player` has such a choice there, or if all its choices are such. Only `allowed` choices count."""
        arena = self.arena
        chooses = np.zeros(arena.size, dtype=bool) if player is None else arena.owners == player
        found = _attract(chooses, arena.choice_sources, allowed, progress, arena.first_choices.copy(), *self.entering)
        return Attractor(*found)

    def heading_for_best(self, worth: Array) -> Array:
        """A policy that makes each component's choices of most `worth`, and elsewhere comes closest to them."""
        arena, (starts, entering) = self.arena, self.entering
        component = component_numbers(*arena.graph)[arena.choice_sources]
        best = np.full(arena.size, -np.inf)
        np.maximum.at(best, component, worth)
        choices = worth == best[component]
        goals = np.unique(arena.choice_sources[choices])
        distances = reach(goals, starts, arena.choice_sources[entering])[1]
        expected = np.add.reduceat(arena.probabilities.floats() * distances[arena.targets], arena.move_starts[:-1])
        return np.lexsort((np.where(choices, -1, expected), arena.choice_sources))[arena.first_choices]

    def almost_sure(self, player: int, good: Array, allowed: Array) -> AlmostSure:
        """In the arena of the `allowed` choices.

        A position that has none is left out, and only a good choice may lead to it.
        """
        arena, sources = self.arena, self.arena.choice_sources
        levels, policy = np.zeros(arena.size, dtype=np.int64), arena.first_choices.copy()
        is_left = np.zeros(arena.size, dtype=bool)
        is_left[sources[allowed]] = True
        while True:
            hopeful = self.attractor(player, good, allowed)
            policy[is_left] = hopeful.policy[is_left]
            if not (hopeless := is_left & ~hopeful.region).any():
                return AlmostSure(hopeful.ranks, levels, policy)
            levels[hopeless] = levels.max() + 1
            allowed = allowed & ~hopeless[sources]
            risky = self.attractor(-player, self.leading_to(hopeless), allowed)
            levels[risky.region] = levels.max() + risky.ranks[risky.region]
            policy[risky.region] = risky.policy[risky.region]
            is_left &= levels == 0
            allowed = allowed & is_left[sources] & ~self.leading_to(levels > 0)


@kernel
def _by_target(starts: Vector, move_starts: Vector, targets: Vector, choices: Vector) -> Any:
    """Fill `choices` with the choice of each move, with the moves sorted by their targets."""
    places = starts.copy()
    for choice in range(len(move_starts) - 1):
        for move in range(move_starts[choice], move_starts[choice + 1]):
            choices[places[targets[move]]] = choice
            places[targets[move]] += 1
    return choices


@kernel
def _attract(
    chooses: Vector,
    sources: Vector,
    allowed: Vector,
    progress: Vector,
    policy: Vector,
    starts: Vector,
    entering: Vector,
) -> Any:
    size = len(chooses)
    missing, ranks, queue = filled(size, 0), filled(size, 0), filled(size, 0)  # missing: choices yet to make progress
    is_idle = allowed.copy()
    for choice in range(len(sources)):
        if allowed[choice]:
            missing[sources[choice]] = 1 if chooses[sources[choice]] else missing[sources[choice]] + 1
    count = 0
    for head in range(-1, size):  # first the marked choices, and then those that enter each position found
        if head >= count:
            break
        first, end = (0, len(sources)) if head < 0 else (starts[queue[head]], starts[queue[head] + 1])
        for place in range(first, end):
            choice = place if head < 0 else entering[place]
            if is_idle[choice] and (head >= 0 or progress[choice]):
                v, is_idle[choice] = sources[choice], False
                missing[v] -= 1
                if missing[v] == 0:
                    queue[count], ranks[v], policy[v] = v, count + 1, choice
                    count += 1
    for choice in range(len(sources) - 1, -1, -1):
        if is_idle[choice] and ranks[sources[choice]] == 0:
            policy[sources[choice]] = choice
    return ranks, policy
