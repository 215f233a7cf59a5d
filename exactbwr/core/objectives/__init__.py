"""What a play pays. White maximises the expected payoff, and Black minimises it.

A set of positions is a Boolean array. `certificates.reductions` says how the value of each objective is proved.
"""

from dataclasses import dataclass, fields
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from exactbwr.core.arena import WHITE, Arena
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True, eq=False)
class _Compared:
    """Equal if the fields are, entry by entry."""

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return False
        pairs = ((getattr(self, field.name), getattr(other, field.name)) for field in fields(self))
        return all(a.equals(b) if isinstance(a, Rationals) else np.array_equal(a, b) for a, b in pairs)

    def __hash__(self) -> int:
        return hash(type(self))


@dataclass(frozen=True, eq=False)
class MeanPayoff(_Compared):
    """The long-run average reward per move."""

    zero_wins: int = WHITE  # who is the winner where the value is exactly 0


@dataclass(frozen=True, eq=False)
class TimeAverage(_Compared):
    """The long-run average reward per unit of time. No play may stay for ever in choices that take none."""

    durations: Rationals  # per choice: its expected time, at least 0


@dataclass(frozen=True, eq=False)
class Parity(_Compared):
    """White wins if the highest priority that recurs is even. There is no chance, and rewards play no part."""

    priorities: Array  # per position


@dataclass(frozen=True, eq=False)
class Reach(_Compared):
    """1 if the play is in `goal` at some step from `first` to `last`, and in `stay` at all steps before; else 0.

    Negated, it pays 1 minus that. Rewards play no part.
    """

    stay: Array
    goal: Array
    first: int = 0
    last: int | None = None
    is_negated: bool = False


@dataclass(frozen=True, eq=False)
class Total(_Compared):
    """The sum of the rewards until `goal`, or for ever if the play misses it."""

    goal: Array


@dataclass(frozen=True, eq=False)
class RewardUntil(_Compared):
    """The sum of the rewards until `goal`. A play that misses it pays infinity, with the sign `missed`."""

    goal: Array
    missed: int = 1

    @staticmethod
    def like_rewards(arena: Arena, goal: Array) -> "RewardUntil":
        """Missing the goal has the sign of the rewards: it is negative if some reward is, and none is positive."""
        signs = arena.rewards.signs()[arena.at_sources(~goal)]
        return RewardUntil(goal, -1 if signs.max(initial=0) == 0 > signs.min(initial=0) else 1)


@dataclass(frozen=True, eq=False)
class RewardIfReached(_Compared):
    """The sum of the rewards until `goal`. A play that misses it pays 0."""

    goal: Array


@dataclass(frozen=True, eq=False)
class Discounted(_Compared):
    """The sum of the rewards, each times the factors of all choices before it."""

    factors: Rationals  # per choice, from 0 to 1


@dataclass(frozen=True, eq=False)
class Horizon(_Compared):
    """The rewards of the first `steps` moves, plus the `final` payoff of the position then."""

    steps: int
    final: Rationals  # per position


Objective: TypeAlias = (
    MeanPayoff | TimeAverage | Parity | Reach | Total | RewardUntil | RewardIfReached | Discounted | Horizon
)


def on_choices(objective: Objective, choices: Array) -> Objective:
    """The same objective in the arena that keeps only `choices`."""
    match objective:
        case TimeAverage(durations):
            return TimeAverage(durations[choices])
        case Discounted(factors):
            return Discounted(factors[choices])
        case _:
            return objective


def decided_positions(objective: Objective, size: int) -> Array:
    """The positions at which the payoff is settled, so that their choices do not matter."""
    match objective:
        case Reach(stay, goal, first=0):
            return np.asarray(goal | ~stay)
        case Total(goal) | RewardUntil(goal) | RewardIfReached(goal):
            return goal
        case _:
            return np.zeros(size, dtype=bool)


def checked_discount(discount: Fraction) -> Fraction:
    if not 0 <= discount < 1:
        raise InputError("a discount must be at least 0 and below 1; for the plain total, ask R=? [C]")
    return discount
