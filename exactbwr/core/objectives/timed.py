"""What the objectives in continuous time share."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.errors import InputError, UndefinedObjective
from exactbwr.core.integers import Array
from exactbwr.core.objectives.objective import Objective
from exactbwr.core.problems.termination import Termination
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True, eq=False)
class Timed(Objective):
    durations: Rationals  # per choice: its expected time

    is_timed = True

    def __post_init__(self) -> None:
        if (self.durations.num < 0).any():
            raise InputError("durations must be at least 0")

    def time_passes(self, arena: Arena, has_ended: Array, lacking: str) -> Termination | None:
        """That no play goes on for ever in no time, unless it `has_ended` at some position."""
        exits = (self.durations.num != 0) | has_ended[arena.choice_sources]
        if exits.all():
            return None
        cause = "a play from {} can go on for ever without time passing, so " + lacking
        return Termination(arena, exits=exits, idle=np.zeros_like(exits), cause=cause)

    def on_choices(self, choices: Array) -> Self:
        return replace(self, durations=self.durations[choices])

    def mixed(self, arena: Arena, shares: Rationals, groups: Array) -> tuple[Self, Rationals, Rationals]:
        return replace(self, durations=(shares * self.durations).sums(groups)), shares, arena.rewards


@dataclass(frozen=True, eq=False)
class TimeBounded(Timed):
    """The arena is a Markov automaton: each duration is the mean of an exponential delay."""

    is_irrational = True

    def require_automaton(self, arena: Arena) -> None:
        arena.require_certain("a bound on the time")
        is_decision = ints.lengths(arena.choice_starts) > 1
        if len(arena.players) > 1 or self.durations.num[is_decision[arena.choice_sources]].any():
            raise UndefinedObjective("a bound on the time allows only one player, who decides among instant choices")


def require_time(time: Fraction) -> None:
    if time < 0:
        raise InputError("a bound on the time must not be negative")
