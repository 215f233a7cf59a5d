"""The mathematics of a game. A position has choices, a choice is a distribution over moves, and a move has a target
and a reward.

Positions, choices and moves are numbered from 0 across the arena. A *policy* is an array that gives each position one
of its choices by that number; a *strategy* counts the choices within each position.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals

WHITE, BLACK, RANDOM = 1, -1, 0  # a player's code is the sign of what they want
OWNER_NAMES = {WHITE: "white", BLACK: "black", RANDOM: "random"}
OWNER_CODES = {name: code for code, name in OWNER_NAMES.items()}


@dataclass(frozen=True, eq=False, repr=False)
class Arena:
    """Immutable arrays, with no names and no objective."""

    owners: Array  # per position
    choice_starts: Array  # position v has the choices choice_starts[v]:choice_starts[v + 1]
    move_starts: Array  # likewise, from choices to moves
    targets: Array  # per move
    weights: Array  # per move: positive integers, coprime within a choice and proportional to the probabilities
    rewards: Rationals  # per move

    def __post_init__(self) -> None:
        for array in (*self.arrays[:-1], self.rewards.num, self.rewards.den):
            if isinstance(array, np.ndarray):
                array.setflags(write=False)

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array, Array, Rationals]:
        return self.owners, self.choice_starts, self.move_starts, self.targets, self.weights, self.rewards

    @property
    def size(self) -> int:
        """The number of positions."""
        return len(self.owners)

    @property
    def choice_count(self) -> int:
        return len(self.move_starts) - 1

    @property
    def move_count(self) -> int:
        return len(self.targets)

    @property
    def first_choices(self) -> Array:
        """The policy of the strategy that is 0 everywhere."""
        return self.choice_starts[:-1]

    @cached_property
    def choice_sources(self) -> Array:
        """The position of each choice."""
        return ints.segment_of(self.choice_starts)

    @cached_property
    def move_sources(self) -> Array:
        """The position of each move."""
        return ints.segment_of(self.graph[0])

    @cached_property
    def move_choices(self) -> Array:
        """The choice of each move."""
        return ints.segment_of(self.move_starts)

    @property
    def random_choices(self) -> list[int]:
        """The choices that have several moves."""
        return (ints.lengths(self.move_starts) > 1).nonzero()[0].tolist()

    @property
    def graph(self) -> tuple[Array, Array]:
        """Where each position's moves start, and their targets."""
        return self.move_starts[self.choice_starts], self.targets

    @cached_property
    def totals(self) -> Array:
        """The sum of each choice's weights."""
        return ints.segment_sums(self.weights, self.move_starts)

    @property
    def probabilities(self) -> Rationals:
        """Per move."""
        return Rationals(self.weights, self.totals.repeat(ints.lengths(self.move_starts)))

    @property
    def expected_rewards(self) -> Rationals:
        """Per choice."""
        if not self.has_chance:
            return self.rewards
        return ((self.rewards * self.weights).sums(self.move_starts) / self.totals).reduced().compact()

    @property
    def has_chance(self) -> bool:
        return self.move_count > self.choice_count

    @cached_property
    def deciders(self) -> Array:
        """The owner of each position that has several choices, and RANDOM elsewhere."""
        return np.asarray(self.owners * (ints.lengths(self.choice_starts) > 1))

    @cached_property
    def players(self) -> tuple[int, ...]:
        """The players who have a decision to make."""
        return tuple(player for player in (WHITE, BLACK) if player in self.deciders)

    @cached_property
    def largest_reward(self) -> Fraction:
        """The largest absolute reward."""
        if isinstance(self.rewards.den, int):
            return Fraction(ints.magnitude(self.rewards.num), self.rewards.den)
        return abs(self.rewards).max()

    @property
    def is_bwr(self) -> bool:
        """Whether each choice of a player is a single move."""
        return not (self.owners[self.choice_sources[ints.lengths(self.move_starts) > 1]] != RANDOM).any()

    @cached_property
    def digest(self) -> str:
        """Identifies the arrays. docs/certificates.md specifies it."""
        rewards, digest = self.rewards.reduced(), hashlib.sha256()
        for array in map(ints.integers, (*self.arrays[:-1], rewards.num, rewards.dens)):
            if ints.is_wide(array):
                digest.update(f"x{len(array)}:{''.join(f'{entry:x},' for entry in array)}".encode())
            else:
                digest.update(f"i{len(array)}:".encode() + array.astype("<i8").tobytes())
        return "sha256:" + digest.hexdigest()

    def choices(self, position: int) -> range:
        return range(self.choice_starts[position], self.choice_starts[position + 1])

    def moves_of(self, choice: int) -> range:
        return range(self.move_starts[choice], self.move_starts[choice + 1])

    def any_move(self, marked: Array) -> Array:
        """Per choice, whether one of its moves is `marked`."""
        return np.logical_or.reduceat(marked, self.move_starts[:-1]) if self.has_chance else marked

    def at_sources(self, entries: Array) -> Array:
        """Per move, the entry of its position."""
        return entries.repeat(ints.lengths(self.graph[0]))

    def are_alike(self, choices: Sequence[int]) -> bool:
        """Whether these choices all have the same moves."""

        def moves(choice: int) -> list[tuple[int, int, Fraction]]:
            return [(self.targets[m], self.weights[m], self.rewards.at(m)) for m in self.moves_of(choice)]

        return all(moves(choice) == moves(choices[0]) for choice in choices[1:])

    def keep_choices(self, choices: Array) -> Self:
        """With only these choices, given in ascending order and at least one per position."""
        moves, move_starts = ints.segment_entries(self.move_starts, choices)
        return replace(
            self,
            choice_starts=choices.searchsorted(self.choice_starts),
            move_starts=move_starts,
            targets=self.targets[moves],
            weights=self.weights[moves],
            rewards=self.rewards[moves],
        )

    def renumbered(self, order: Array) -> Arena:
        """Position i is the former `order[i]`. Each choice lists its moves by ascending targets."""
        choices, choice_starts = ints.segment_entries(self.choice_starts, order)
        moves, move_starts = ints.segment_entries(self.move_starts, choices)
        targets = order.argsort()[self.targets]
        moves = moves[np.lexsort((targets[moves], ints.segment_of(move_starts)))]
        shape = (choice_starts, move_starts, targets[moves])
        return Arena(self.owners[order], *shape, self.weights[moves], self.rewards[moves])

    def are_left(self, policy: Array, held: tuple[int, ...]) -> Array:
        """Per choice, whether it remains when the `held` players follow `policy`."""
        is_free = np.ones(self.size, dtype=bool)
        for player in held:
            is_free &= self.owners != player
        left: Array = is_free[self.choice_sources]
        left[policy] = True
        return left

    def choices_left(self, policy: Array, held: tuple[int, ...]) -> Array:
        """The choices that remain, in ascending order."""
        return self.are_left(policy, held).nonzero()[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))


def loop_arena(owners: Array, rewards: Rationals) -> Arena:
    """Each position has one move, to itself."""
    starts = np.arange(len(owners) + 1)
    return Arena(owners, starts, starts, starts[:-1], np.ones(len(owners), dtype=np.int64), rewards)
