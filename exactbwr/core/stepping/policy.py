"""The values of a randomised policy, between bounds that are proved in doubles.

A *step* of the policy maps x to reward + Q x, where Q holds the discounted probabilities of its moves. Each row's
rounding error is known in advance. With the rewards lowered by that much, a step in doubles is below the true step, and
with them raised it is above. proofs_notes/rounding.md has the proofs.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import BrokenProof
from exactbwr.core.game import BareGame
from exactbwr.core.integers import Array
from exactbwr.core.objectives import Horizon
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping.stepper import Matrix, Stepper

_BITS = 60  # no reward or value may exceed 2 to this power
_MOST_MOVES = 2**28  # steps times moves
_OTHER_ROUNDINGS = 8  # of a row, beside one for each move and two for each choice
_POLICIES = 100  # a caller is taken to evaluate so many, which decides whether compiling the kernel pays


@dataclass(frozen=True)
class Equations:
    """A game in doubles, whose choice is worth its reward plus the sum over its moves of chance times value."""

    arena: Arena
    rewards: Array  # per choice
    chances: Array  # per move: its probability times its discount
    steps: int = 1  # of a horizon
    final: Array | None = None  # per position, the payoff after these steps; None if there is no horizon

    @staticmethod
    def of(game: BareGame, values: Enclosure) -> Equations | None:
        """None if the game has no such equations, or doubles cannot hold them. `values` are the game's own."""
        objective = game.objective
        if game.uncertainty is not None:  # nature's reply is no linear equation
            return None
        if game.largest_reward > 2**_BITS or game.move_count * max(objective.step_count, 1) > _MOST_MOVES:
            return None
        if isinstance(objective, Horizon):
            if abs(objective.final).max() > 2**_BITS:
                return None
            rewards, chances = game.expected_rewards.floats(), game.probabilities.floats()
            return Equations(game.arena, rewards, chances, objective.steps, objective.final.floats())
        terms = objective.q_terms(game)
        if terms is None or not values[game.decided_positions].is_exact:
            return None
        ones = Rationals.full(game.choice_count, 1)
        earned, discounts = (ones * term for term in terms)  # a term may be one integer for all choices

        # A decided position earns its value, and then the play stops.
        is_open = ~game.decided_positions[game.choice_sources]
        earned = earned.where(is_open, values.low[game.choice_sources])
        discounts = discounts.masked(is_open)
        return Equations(game.arena, earned.floats(), (discounts[game.move_choices] * game.probabilities).floats())


class PolicyStep:
    """The step of the policy that makes each choice in proportion to its weight.

    A weight is a double that is at most one rounding from the true one.

    Raises:
        BrokenProof: A weight is not between 0 and 2, or those of a position sum to less than a half.
    """

    def __init__(self, equations: Equations, weights: Array) -> None:
        arena = equations.arena
        totals = np.add.reduceat(weights, arena.first_choices)
        if not (((weights >= 0) & (weights <= 2)).all() and (totals >= 0.5).all()):
            raise BrokenProof("these weights are no policy")
        shares = weights / totals[arena.choice_sources]
        self.equations = equations
        self.rewards = np.add.reduceat(shares * equations.rewards, arena.first_choices)  # per position
        self.chances = shares[arena.move_choices] * equations.chances  # per move
        self._largest_reward = _magnitude(equations.rewards)

    def errors(self, largest_value: float) -> Array:
        """Per position, about twice what rounding can change in a step from values of at most this size."""
        if not largest_value <= 2**_BITS:
            raise BrokenProof("the values are too large for a check in doubles")
        arena = self.equations.arena
        roundings = ints.lengths(arena.graph[0]) + 2 * ints.lengths(arena.choice_starts) + _OTHER_ROUNDINGS
        return np.asarray(roundings * (1 + self._largest_reward + largest_value) * 2.0**-52)

    def values_between(self, low: Array, high: Array) -> Enclosure:
        """Without a horizon. If a step moves both bounds strictly inward, the play ends and they enclose its values.

        Raises:
            BrokenProof: It does not.
        """
        errors = self.errors(_magnitude(np.append(low, high)))
        rises = self._stepped(low, -errors, 1) > low
        falls = self._stepped(high, errors, 1) < high
        if not (rises & falls & (low < high)).all():
            raise BrokenProof("a step does not move these bounds inward")
        return _rounded_outward(low, high)

    def values_within_horizon(self) -> Enclosure:
        """One pass that stays below the true values, and one that stays above."""
        steps, final = self.equations.steps, self.equations.final
        assert final is not None
        errors = self.errors(2 * (1 + _magnitude(final) + steps * self._largest_reward))
        low = self._stepped(final - errors, -errors, steps)
        high = self._stepped(final + errors, errors, steps)
        return _rounded_outward(low, high)

    def _stepped(self, vector: Array, bonus: Array, count: int) -> Array:
        """After `count` steps in which each position earns its `bonus` too."""
        arena = self.equations.arena
        matrix = Matrix(
            positions=np.arange(arena.size, dtype=np.uint32),
            signs=np.ones(arena.size, dtype=np.int8),
            choice_starts=np.arange(arena.size + 1, dtype=np.uint32),
            rewards=self.rewards + bonus,
            move_starts=arena.graph[0].astype(np.uint32),
            targets=arena.targets.astype(np.uint32),
            probabilities=self.chances,
        )
        return Stepper(matrix, steps=count * _POLICIES).repeated(vector, count)[0]


def _magnitude(vector: Array) -> float:
    """The largest absolute value; or NaN, if there is one."""
    return float(np.abs(vector).max())


def _rounded_outward(low: Array, high: Array) -> Enclosure:
    """To the finest grid on which they fit machine integers. Scaling up by a power of 2 is exact."""
    _, exponent = math.frexp(_magnitude(np.append(low, high)))
    places = _BITS + 1 - exponent
    lower = np.floor(np.ldexp(low, places)).astype(np.int64)
    upper = np.ceil(np.ldexp(high, places)).astype(np.int64)
    return Enclosure.between(Rationals(lower, 1 << places), Rationals(upper, 1 << places))
