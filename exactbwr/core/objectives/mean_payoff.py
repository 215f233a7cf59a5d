"""The long-run average reward per move."""

from dataclasses import dataclass
from typing import Any, Self

from exactbwr.core.arena import OWNER_CODES, OWNER_NAMES, WHITE, Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.objectives.objective import JsonFields, Lister, Objective
from exactbwr.core.problems import Prover
from exactbwr.core.problems.average import Average


@dataclass(frozen=True, eq=False)
class MeanPayoff(Objective):
    zero_wins: int = WHITE  # who is the winner where the value is exactly 0

    json_type = "mean-payoff"

    def values(self, arena: Arena, prove: Prover) -> Enclosure:
        return prove(Average(arena))

    def as_mean_payoff(self, arena: Arena) -> Arena:
        return arena.arena

    @property
    def winner_at_zero(self) -> int:
        return self.zero_wins

    def describe(self) -> str:
        return "the mean payoff"

    def to_json(self, listed: Lister) -> dict[str, Any]:
        return {"zero_wins": OWNER_NAMES[self.zero_wins]}

    @classmethod
    def from_json(cls, keys: JsonFields, arena: Arena) -> Self:
        return cls(OWNER_CODES[keys.one_of("zero_wins", "white", "black")])
