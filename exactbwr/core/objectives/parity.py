"""White wins if the highest priority that recurs is even. The sign of the value gives the winner."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from exactbwr.core import integers as ints, limits
from exactbwr.core.arena import Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError, LimitError
from exactbwr.core.integers import Array
from exactbwr.core.objectives.objective import JsonFields, Lister, Objective
from exactbwr.core.problems import Prover
from exactbwr.core.problems.average import Average
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True, eq=False)
class Parity(Objective):
    priorities: Array  # per position

    json_type = "parity"
    uses_rewards = False
    allows_chance = False

    @classmethod
    def of(cls, priorities: Rationals) -> Self:
        if not priorities.is_integral or (priorities.num < 0).any():
            raise InputError("a priority must be an integer >= 0")
        return cls(priorities.floor())

    def values(self, arena: Arena, prove: Prover) -> Enclosure:
        return prove(Average(self.as_mean_payoff(arena)))

    def as_mean_payoff(self, arena: Arena) -> Arena:
        """A move earns (-n)^d for the compressed priority d, so the highest priority of a cycle decides its sign."""
        distinct, which = np.unique(self.priorities, return_inverse=True)
        changes_parity = np.diff(distinct % 2, prepend=0) != 0
        degrees = changes_parity.cumsum().tolist()
        if arena.size * degrees[-1] * arena.size.bit_length() > 8 * limits.EXACT_BYTES:
            raise LimitError(f"{degrees[-1]:,} priorities on {arena.size:,} vertices: the weights would be too long")
        weights = ints.integers([(-arena.size) ** degree for degree in degrees])
        return replace(arena.arena, rewards=Rationals(weights[which][arena.move_sources]))

    def may_be_negative(self, arena: Arena) -> bool:
        return True

    def describe(self) -> str:
        return "parity"

    def to_json(self, listed: Lister) -> dict[str, Any]:
        return {"priorities": self.priorities.tolist()}

    @classmethod
    def from_json(cls, keys: JsonFields, arena: Arena) -> Self:
        return cls.of(keys.numbers("priorities", arena.size))
