"""The sum of the rewards, each times the factors of all choices before it."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import RANDOM, Arena, coprime_weights
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.core.objectives.objective import JsonFields, Lister, Objective
from exactbwr.core.problems import Prover
from exactbwr.core.problems.termination import Termination
from exactbwr.core.problems.total_reward import TotalReward
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True, eq=False)
class Discounted(Objective):
    factors: Rationals  # per choice

    json_type = "discounted"

    def __post_init__(self) -> None:
        if ((self.factors.num < 0) | (self.factors > 1)).any():
            raise InputError("a discount must lie between 0 and 1")

    def premise(self, arena: Arena) -> Termination | None:
        if (self.factors < 1).all():
            return None
        problem = self.as_total_reward(arena)
        return problem.termination() if problem.gainer == RANDOM else None

    def values(self, arena: Arena, prove: Prover) -> Enclosure:
        return prove(self.as_total_reward(arena))[: arena.size]

    def as_total_reward(self, arena: Arena) -> TotalReward:
        """A choice goes on with its factor's probability.

        Otherwise it *stops*: it earns its expected reward, and moves to a new final position.
        """
        if arena.uncertainty is not None:
            return self._with_nature(arena)
        factors, end = self.factors, arena.size
        going_on = ints.multiply(arena.weights, factors.num[arena.move_choices])
        stopping = ints.multiply(arena.totals, ints.add(factors.dens, -factors.num))

        order, move_starts = _with_stops(arena)
        weights = np.concatenate([going_on, stopping, [1]])[order]
        targets = np.concatenate([arena.targets, np.full(arena.choice_count + 1, end)])[order]
        rewards = Rationals.joined([arena.rewards, arena.expected_rewards, Rationals.full(1, 0)])[order]

        is_possible = weights != 0
        move_starts = ints.offsets(is_possible)[move_starts]
        return _stopped(
            arena,
            move_starts=move_starts,
            targets=targets[is_possible],
            weights=coprime_weights(weights[is_possible], move_starts),
            rewards=rewards[is_possible],
        )

    def _with_nature(self, arena: Arena) -> TotalReward:
        """An expected reward is not known in advance. So a stop earns 0, and each reward is divided by its factor.

        With the factor 0, a choice's own moves lead to the final position.
        """
        assert arena.uncertainty is not None
        end, ends_at_once = arena.size, self.factors.num == 0
        factors = Rationals.full(arena.choice_count, 1).where(ends_at_once, self.factors)
        stopping = ints.multiply(arena.uncertainty.totals(arena.move_starts), ints.add(factors.dens, -factors.num))
        sets = arena.uncertainty.scaled(factors.num[arena.move_choices]).with_certain_moves(np.append(stopping, 1))
        targets = np.where(ends_at_once[arena.move_choices], end, arena.targets)
        rewards = (arena.rewards / factors[arena.move_choices]).reduced()

        order, move_starts = _with_stops(arena)
        is_possible = sets.mass[sets.blocks[order]] != 0
        moves = order[is_possible]
        return _stopped(
            arena,
            move_starts=ints.offsets(is_possible)[move_starts],
            targets=np.append(targets, np.full(arena.choice_count + 1, end))[moves],
            weights=np.zeros(len(moves), dtype=np.int64),
            rewards=Rationals.joined([rewards, Rationals.full(arena.choice_count + 1, 0)])[moves],
            uncertainty=sets.on_moves(moves),
        )

    def on_choices(self, choices: Array) -> Self:
        return replace(self, factors=self.factors[choices])

    def mixed(self, arena: Arena, shares: Rationals, groups: Array) -> tuple[Self, Rationals, Rationals]:
        """A choice matters to the future in proportion to its factor, and only its expected reward counts."""
        group_of = ints.segment_of(groups)
        futures = shares * self.factors
        factors = futures.sums(groups)
        weights = futures.where(factors.num[group_of] != 0, shares)
        if arena.uncertainty is not None:
            return replace(self, factors=factors), weights, self._rescaled_rewards(arena, factors[group_of])
        expected = (shares * arena.expected_rewards).sums(groups)
        return replace(self, factors=factors), weights, expected[group_of[arena.move_choices]]

    def _rescaled_rewards(self, arena: Arena, merged: Rationals) -> Rationals:
        """A choice's weight is its share, times its factor over the `merged` one. Its rewards make up for that."""
        has_factor = self.factors.num != 0
        if (~has_factor & (merged.num != 0)).any():
            raise UnsupportedError("with sets of distributions, a strategy cannot mix the discount 0 with another")
        ones = Rationals.full(arena.choice_count, 1)
        ratios = merged.where(has_factor, ones) / self.factors.where(has_factor, ones)
        return arena.rewards * ratios[arena.move_choices]

    def q_terms(self, arena: Arena) -> tuple[Rationals, Rationals]:
        return arena.expected_rewards, self.factors

    def describe(self) -> str:
        discount = self._texts()
        return f"the total reward, discounted by {discount if isinstance(discount, str) else 'a factor per choice'}"

    def to_json(self, listed: Lister) -> dict[str, Any]:
        return {"discount": self._texts()}

    def _texts(self) -> str | list[str]:
        """One factor stands for all, if they are equal."""
        texts = self.factors.texts()
        return texts[0] if len(set(texts)) == 1 else texts

    @classmethod
    def from_json(cls, keys: JsonFields, arena: Arena) -> Self:
        return cls(keys.numbers("discount", arena.choice_count))


def _with_stops(arena: Arena) -> tuple[Array, Array]:
    """List the old moves, a stop for each choice, and the end's loop.

    Returns the order that puts each stop last in its choice, and where the choices start in that order.
    """
    stops = arena.move_count + np.arange(arena.choice_count)
    order = np.insert(np.arange(arena.move_count), arena.move_starts[1:], stops)
    order = np.append(order, len(order))
    return order, np.append(arena.move_starts + np.arange(arena.choice_count + 1), len(order))


def _stopped(arena: Arena, **moves: Any) -> TotalReward:
    """The arena's positions and choices with other `moves`, and one more position, which is final."""
    owners = np.append(arena.owners, np.int8(RANDOM))
    stopped = Arena(owners, np.append(arena.choice_starts, arena.choice_count + 1), **moves)
    return TotalReward(stopped, np.arange(stopped.size) == arena.size)
