"""The probability of reaching a target within some time."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from exactbwr.core.arena import Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.objectives.objective import JsonFields, Lister
from exactbwr.core.objectives.reach import Reach
from exactbwr.core.objectives.timed import TimeBounded, require_time
from exactbwr.core.problems import Prover
from exactbwr.core.problems.termination import Termination
from exactbwr.core.problems.transient import Transient
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True, eq=False)
class TimedReach(TimeBounded):
    """1 if the play is in `goal` at some time from `first` to `last`, and in `stay` all the while before; else 0.

    Negated, it pays 1 minus that.
    """

    stay: Array
    goal: Array
    first: Fraction = Fraction(0)
    last: Fraction | None = None
    is_negated: bool = False

    json_type = "timed-reach"
    uses_rewards = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_time(self.first)
        if self.last is None and not self.first:
            raise InputError('without a bound on the time, the objective is "reach"')
        if self.last is not None and self.last < self.first:
            raise InputError("the last time must not come before the first")

    def premise(self, arena: Arena) -> Termination | None:
        self.require_automaton(arena)
        has_ended = ~self.stay | self.decided_positions(arena.size)
        return self.time_passes(arena, has_ended, lacking="a bound on the time has no meaning")

    def values(self, arena: Arena, prove: Prover) -> Enclosure:
        """A negated objective has its own payoffs. Taking 1 minus a probability would lose a small one's digits."""
        arena = replace(arena.arena, rewards=Rationals.full(arena.move_count, 0))
        if self.last is None:
            from_first = Reach(self.stay, self.goal, is_negated=self.is_negated).values(arena, prove)
        else:
            payoffs = Enclosure.exactly(Rationals((self.goal != self.is_negated).astype(np.int64)))
            is_decided, time = self.goal | ~self.stay, self.last - self.first
            from_first = prove(Transient(arena, self.durations, time, payoffs, is_decided, is_outermost=not self.first))
        if not self.first:
            return from_first
        lost = Rationals.full(arena.size, int(self.is_negated))
        low, high = (end.where(self.stay, lost) for end in (from_first.low, from_first.high))
        at_first = Enclosure.between(low.masked(low.num > 0), high)  # a lower bound may have strayed below 0
        return prove(Transient(arena, self.durations, self.first, at_first, is_fixed=~self.stay))

    def decided_positions(self, size: int) -> Array:
        return np.asarray((self.goal | ~self.stay) & (self.first == 0))

    def describe(self) -> str:
        words = ["the probability of", "not reaching" if self.is_negated else "reaching", "the targets"]
        if self.first:
            words.append(f"from time {self.first}")
        if self.last is not None:
            words.append(f"by time {self.last}")
        if not self.stay.all():
            words.append("before any position to avoid")
        return " ".join(words)

    def to_json(self, listed: Lister) -> dict[str, Any]:
        sets = {"durations": self.durations.texts(), "targets": listed(self.goal), "avoid": listed(~self.stay)}
        last = None if self.last is None else str(self.last)
        return sets | {"from": str(self.first), "until": last, "negated": self.is_negated}

    @classmethod
    def from_json(cls, keys: JsonFields, arena: Arena) -> Self:
        return cls(
            durations=keys.numbers("durations", arena.choice_count),
            goal=keys.positions("targets"),
            stay=~keys.positions("avoid", required=False),
            first=keys.numbers("from", 1, required=False).at(0),
            last=keys.numbers("until", 1).at(0) if keys.has("until") else None,
            is_negated=keys.one_of("negated", False, True),
        )
