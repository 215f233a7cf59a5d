"""The three problems to which every objective reduces, and the evidence that proves a value in each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeAlias, TypeVar

import numpy as np

from exactbwr.core.arena import BLACK, RANDOM, WHITE, Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True)
class Average:
    """The long-run average reward: per move, or per unit of time if the choices have durations."""

    arena: Arena
    durations: Rationals | None = None


@dataclass(frozen=True)
class TotalReward:
    """The sum of the rewards until a final position.

    A play that never gets there pays its sum; or, if `missed` is 1 or -1, infinity with that sign.
    """

    arena: Arena
    is_final: Array
    missed: int = 0

    @property
    def must_end(self) -> bool:
        return self.missed != 0

    @cached_property
    def gainer(self) -> int:
        """The player whom every reward favours, and missing the end too. White if both are, and RANDOM if neither.

        If a play must end, its last reward is paid once at most, and may have any sign.
        """
        counts = self.arena.at_sources(~self.is_final)
        if self.must_end:
            counts &= ~self.is_final[self.arena.targets]
        signs = np.append(self.arena.rewards.signs()[counts], self.missed)
        if not (signs < 0).any():
            return WHITE
        return RANDOM if (signs > 0).any() else BLACK

    @cached_property
    def earns(self) -> Array:
        """Per choice, whether one of its moves has a reward."""
        return self.arena.any_move(np.asarray(self.arena.rewards.num != 0))


@dataclass(frozen=True)
class Induction:
    """The rewards of `steps` moves, and then the payoff `last`.

    A play that is at a fixed position before a move ends there instead, with the payoff `fixed`.
    """

    arena: Arena
    steps: int
    last: Enclosure
    is_fixed: Array
    fixed: Array  # per position, an integer


Problem: TypeAlias = Average | TotalReward | Induction


@dataclass(frozen=True)
class GainBias:
    """Evidence for a bound on an average. Of `strategy`, only the entries of the bound's player count."""

    strategy: Array
    gain: Rationals
    bias: Rationals


@dataclass(frozen=True)
class Potential:
    """Evidence for a bound on a sum. Where the level is positive the bound is infinite, and `values` holds 0."""

    strategy: Array
    values: Rationals
    ranks: Array
    levels: Array


Bound = TypeVar("Bound", GainBias, Potential)


@dataclass(frozen=True)
class Sides(Generic[Bound]):
    """A lower and an upper bound. Without an `upper` one, `lower` serves as both."""

    lower: Bound
    upper: Bound | None = None

    def by_players(self) -> list[tuple[Bound, tuple[int, ...]]]:
        """Each bound, with those whose guarantee it is: White's from below, and Black's from above."""
        if self.upper is None:
            return [(self.lower, (WHITE, BLACK))]
        return [(self.lower, (WHITE,)), (self.upper, (BLACK,))]

    def of(self, player: int) -> Bound:
        return self.lower if player == WHITE or self.upper is None else self.upper


@dataclass(frozen=True)
class InductionProof:
    """An induction needs no evidence: the checker redoes it, exactly or rounded outward to multiples of 2^-places."""

    places: int | None = None


Proof: TypeAlias = Sides[GainBias] | Sides[Potential] | InductionProof
