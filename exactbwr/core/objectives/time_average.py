"""The long-run average reward per unit of time."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from exactbwr.core.arena import Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.objectives.objective import JsonFields, Lister
from exactbwr.core.objectives.timed import Timed
from exactbwr.core.problems import Prover
from exactbwr.core.problems.average import Average
from exactbwr.core.problems.termination import Termination


@dataclass(frozen=True, eq=False)
class TimeAverage(Timed):
    json_type = "time-average"

    def premise(self, arena: Arena) -> Termination | None:
        nowhere = np.zeros(arena.size, dtype=bool)
        return self.time_passes(arena, has_ended=nowhere, lacking="there is no long-run average")

    def values(self, arena: Arena, prove: Prover) -> Enclosure:
        return prove(Average(arena, self.durations))

    def describe(self) -> str:
        return "the average reward per unit of time"

    def to_json(self, listed: Lister) -> dict[str, Any]:
        return {"durations": self.durations.texts()}

    @classmethod
    def from_json(cls, keys: JsonFields, arena: Arena) -> Self:
        return cls(keys.numbers("durations", arena.choice_count))
