"""The rewards of a fixed number of moves, plus a final payoff for the position then."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from exactbwr.core.arena import Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.objectives.objective import JsonFields, Lister, Objective, require_steps
from exactbwr.core.problems import Prover
from exactbwr.core.problems.induction import Induction
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True, eq=False)
class Horizon(Objective):
    steps: int
    final: Rationals  # per position

    json_type = "horizon"

    def __post_init__(self) -> None:
        require_steps(self.steps)

    @property
    def step_count(self) -> int:
        return self.steps

    def values(self, arena: Arena, prove: Prover) -> Enclosure:
        nowhere = np.zeros(arena.size, dtype=bool)
        last = Enclosure.exactly(self.final)
        return prove(Induction(arena, self.steps, last, is_fixed=nowhere, fixed=nowhere.astype(np.int64)))

    def may_be_negative(self, arena: Arena) -> bool:
        return super().may_be_negative(arena) or bool((self.final.num < 0).any())

    def describe(self) -> str:
        return f"the reward of {self.steps:,} steps"

    def to_json(self, listed: Lister) -> dict[str, Any]:
        return {"steps": self.steps, "final": self.final.texts()}

    @classmethod
    def from_json(cls, keys: JsonFields, arena: Arena) -> Self:
        return cls(keys.natural("steps"), keys.numbers("final", arena.size, required=False))
