"""The rewards until a given time, plus a final payoff for the position then."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from exactbwr.core.arena import Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import UndefinedObjective
from exactbwr.core.objectives.objective import JsonFields, Lister
from exactbwr.core.objectives.timed import TimeBounded, require_time
from exactbwr.core.problems import Prover
from exactbwr.core.problems.termination import Termination
from exactbwr.core.problems.transient import Transient
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True, eq=False)
class TimedHorizon(TimeBounded):
    time: Fraction
    final: Rationals  # per position

    json_type = "timed-horizon"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_time(self.time)

    def premise(self, arena: Arena) -> Termination | None:
        self.require_automaton(arena)
        if arena.rewards.num.any() and not self.durations.num.all():
            raise UndefinedObjective("exactbwr sums rewards until a time only where no choice is instant")
        nowhere = np.zeros(arena.size, dtype=bool)
        return self.time_passes(arena, has_ended=nowhere, lacking="a bound on the time has no meaning")

    def values(self, arena: Arena, prove: Prover) -> Enclosure:
        """Constants are added to the rates of reward and to the final payoffs, so that none is negative."""
        arena, least_rate = arena.arena, Fraction(0)
        if (arena.rewards.num < 0).any():
            durations = self.durations[arena.move_choices]
            least_rate = (arena.rewards / durations).min()
            arena = replace(arena, rewards=arena.rewards - durations * least_rate)
        least_payoff = min(self.final.min(), Fraction(0))
        last, nowhere = Enclosure.exactly(self.final - least_payoff), np.zeros(arena.size, dtype=bool)
        values = prove(Transient(arena, self.durations, self.time, last, is_fixed=nowhere))
        added = least_payoff + least_rate * self.time
        return values.plus(Rationals.full(arena.size, added)) if added else values

    def may_be_negative(self, arena: Arena) -> bool:
        return super().may_be_negative(arena) or bool((self.final.num < 0).any())

    def describe(self) -> str:
        return f"the reward until time {self.time}"

    def to_json(self, listed: Lister) -> dict[str, Any]:
        return {"durations": self.durations.texts(), "time": str(self.time), "final": self.final.texts()}

    @classmethod
    def from_json(cls, keys: JsonFields, arena: Arena) -> Self:
        return cls(
            durations=keys.numbers("durations", arena.choice_count),
            time=keys.numbers("time", 1).at(0),
            final=keys.numbers("final", arena.size, required=False),
        )
