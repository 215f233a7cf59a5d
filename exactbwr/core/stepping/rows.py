"""The equations of one step."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import BLACK, WHITE, Arena
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.core.uncertainty import Uncertainty

# Reads what each position is worth after the step, and writes into a second vector what the rows' positions are worth
# before it. Returns what each of the rows' choices is worth.
Step: TypeAlias = Callable[[Array, Array], Array]


class Sets(NamedTuple):
    """Where nature picks the distributions, a choice's expected reward is not known in advance."""

    uncertainty: Uncertainty
    rewards: Rationals  # per move


@dataclass(frozen=True)
class Rows:
    """Each of `positions` gets the best for its owner of reward + E[x(next)], over its choices."""

    positions: Array
    signs: Array  # per position: WHITE to maximise, and BLACK to minimise
    choice_starts: Array
    choices: Array  # their numbers in the arena
    rewards: Rationals  # per choice
    move_starts: Array
    targets: Array
    weights: Array  # per move; a probability is its weight's share of the choice's total
    sets: Sets | None = None  # if they are there, `rewards` and `weights` are 0

    @classmethod
    def of(cls, arena: Arena, positions: Array) -> Self:
        choices, choice_starts = ints.segment_entries(arena.choice_starts, positions)
        moves, move_starts = ints.segment_entries(arena.move_starts, choices)
        has_rewards = arena.rewards.num.any() and arena.uncertainty is None
        return cls(
            positions=positions,
            signs=np.where(arena.owners[positions] == WHITE, WHITE, BLACK),
            choice_starts=choice_starts,
            choices=choices,
            rewards=arena.expected_rewards[choices] if has_rewards else Rationals.full(len(choices), 0),
            move_starts=move_starts,
            targets=arena.targets[moves],
            weights=arena.weights[moves],
            sets=None if arena.uncertainty is None else Sets(arena.uncertainty.on_moves(moves), arena.rewards[moves]),
        )

    @cached_property
    def totals(self) -> Array:
        if self.sets is not None:
            return self.sets.uncertainty.totals(self.move_starts)
        return ints.segment_sums(self.weights, self.move_starts)

    def natures_sums(self, worth: Array) -> Array:
        """Per choice, the sum of weight times `worth` over its moves, with the weights that nature likes best."""
        assert self.sets is not None
        uncertainty = self.sets.uncertainty
        weights = uncertainty.best(worth * uncertainty.nature).astype(worth.dtype)
        return np.asarray(np.add.reduceat(weights * worth, self.move_starts[:-1]))

    @property
    def probabilities(self) -> Rationals:
        return Rationals(self.weights, self._per_move(self.totals))

    @property
    def longest(self) -> int:
        """The most moves that a choice has."""
        return ints.magnitude(ints.lengths(self.move_starts))

    def leaving_rates(self, durations: Rationals) -> Rationals:
        """For rows of one choice each, which lasts for its duration on average. A loop does not count as leaving."""
        return Rationals(ints.segment_sums(self._leaving_weights, self.move_starts), self.totals) / durations

    def uniformised(self, durations: Rationals, rate: Fraction) -> Self:
        """The same process with its steps at one `rate`, which no leaving rate exceeds. The extra steps are loops."""
        jumps = (Rationals.full(len(durations), 1 / rate) / durations).reduced()  # of the original, in each step
        unit = (jumps / self.totals).reduced()  # the new probability of a weight of 1
        leaving = ints.multiply(self._leaving_weights, self._per_move(unit.num))
        staying = ints.add(unit.dens, ints.multiply(ints.segment_sums(leaving, self.move_starts), -1))
        weights = np.insert(leaving.astype(staying.dtype), self.move_starts[:-1], staying)
        targets = np.insert(self.targets, self.move_starts[:-1], self.positions)
        is_kept = weights != 0
        return replace(
            self,
            rewards=self.rewards * jumps if self.rewards.num.any() else self.rewards,
            move_starts=ints.offsets(is_kept)[self.move_starts + np.arange(len(self.move_starts))],
            targets=targets[is_kept],
            weights=weights[is_kept],
        )

    @cached_property
    def _leaving_weights(self) -> Array:
        return np.where(self.targets == self._per_move(self.positions), 0, self.weights)

    def _per_move(self, per_choice: Array) -> Array:
        return per_choice.repeat(ints.lengths(self.move_starts))

    def best(self, worth: Array) -> Array:
        """Per position, the best for its owner of what its choices are worth."""
        if len(worth) == len(self.positions):
            return worth
        signed = worth * self.signs.repeat(ints.lengths(self.choice_starts))
        return np.asarray(np.maximum.reduceat(signed, self.choice_starts[:-1]) * self.signs)
