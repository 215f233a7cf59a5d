"""The sum of the rewards, each times the factors of all choices before it."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import RANDOM, Arena, coprime_weights
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError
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
        factors, end = self.factors, arena.size
        going_on = ints.multiply(arena.weights, factors.num[arena.move_choices])
        stopping = ints.multiply(arena.totals, ints.add(factors.dens, -factors.num))

        # List the old moves, the stops and the end's loop. Then put each stop last in its choice.
        stops = arena.move_count + np.arange(arena.choice_count)
        order = np.insert(np.arange(arena.move_count), arena.move_starts[1:], stops)
        order = np.append(order, len(order))
        weights = np.concatenate([going_on, stopping, [1]])[order]
        targets = np.concatenate([arena.targets, np.full(arena.choice_count + 1, end)])[order]
        rewards = Rationals.joined([arena.rewards, arena.expected_rewards, Rationals.full(1, 0)])[order]
        move_starts = np.append(arena.move_starts + np.arange(arena.choice_count + 1), len(order))

        is_possible = weights != 0
        move_starts = ints.offsets(is_possible)[move_starts]
        stopped = Arena(
            owners=np.append(arena.owners, np.int8(RANDOM)),
            choice_starts=np.append(arena.choice_starts, arena.choice_count + 1),
            move_starts=move_starts,
            targets=targets[is_possible],
            weights=coprime_weights(weights[is_possible], move_starts),
            rewards=rewards[is_possible],
        )
        return TotalReward(stopped, np.arange(stopped.size) == end)

    def on_choices(self, choices: Array) -> Self:
        return replace(self, factors=self.factors[choices])

    def mixed(self, arena: Arena, shares: Rationals, groups: Array) -> tuple[Self, Rationals, Rationals]:
        """A choice matters to the future in proportion to its factor, and only its expected reward counts."""
        group_of = ints.segment_of(groups)
        futures = shares * self.factors
        factors = futures.sums(groups)
        weights = futures.where(factors.num[group_of] != 0, shares)
        expected = (shares * arena.expected_rewards).sums(groups)
        return replace(self, factors=factors), weights, expected[group_of[arena.move_choices]]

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
