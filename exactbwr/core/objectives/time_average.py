"""The long-run average reward per unit of time."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from exactbwr.core.arena import Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.objectives.objective import JsonFields, Lister, Objective
from exactbwr.core.problems import Prover
from exactbwr.core.problems.average import Average
from exactbwr.core.problems.termination import Termination
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True, eq=False)
class TimeAverage(Objective):
    durations: Rationals  # per choice: its expected time

    json_type = "time-average"
    is_timed = True

    def __post_init__(self) -> None:
        if (self.durations.num < 0).any():
            raise InputError("durations must be at least 0")

    def premise(self, arena: Arena) -> Termination | None:
        """Time must pass."""
        takes_time = self.durations.num != 0
        if takes_time.all():
            return None
        cause = "a play from {} can go on for ever without time passing, so there is no long-run average"
        return Termination(arena, exits=takes_time, idle=np.zeros_like(takes_time), cause=cause)

    def values(self, arena: Arena, prove: Prover) -> Enclosure:
        return prove(Average(arena, self.durations))

    def on_choices(self, choices: Array) -> Self:
        return replace(self, durations=self.durations[choices])

    def mixed(self, arena: Arena, shares: Rationals, groups: Array) -> tuple[Self, Rationals, Rationals]:
        return replace(self, durations=(shares * self.durations).sums(groups)), shares, arena.rewards

    def describe(self) -> str:
        return "the average reward per unit of time"

    def to_json(self, listed: Lister) -> dict[str, Any]:
        return {"durations": self.durations.texts()}

    @classmethod
    def from_json(cls, keys: JsonFields, arena: Arena) -> Self:
        return cls(keys.numbers("durations", arena.choice_count))
