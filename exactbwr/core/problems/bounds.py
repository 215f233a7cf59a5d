"""What the proofs of averages and of total rewards share.

A lower bound is White's guarantee, and an upper bound is Black's. Each comes with a strategy of its player. In a
player's bound the *live* choices are that player's chosen ones, and all choices at other positions.
"""

from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from exactbwr.core.arena import BLACK, WHITE, Arena
from exactbwr.core.errors import BrokenProof
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals

Bound = TypeVar("Bound")


@dataclass(frozen=True)
class Sides(Generic[Bound]):
    """A lower and an upper bound. Without an `upper` one, `lower` serves as both."""

    lower: Bound
    upper: Bound | None = None
    # Per move, where nature picks the distributions. In the bound of its side, it favours the greatest.
    preferences: Array | None = field(default=None, kw_only=True)

    def by_players(self) -> list[tuple[Bound, tuple[int, ...]]]:
        """Each bound, with the players whose guarantee it is."""
        if self.upper is None:
            return [(self.lower, (WHITE, BLACK))]
        return [(self.lower, (WHITE,)), (self.upper, (BLACK,))]

    def of(self, player: int) -> Bound:
        return self.lower if player == WHITE or self.upper is None else self.upper


class Guarantee(NamedTuple):
    """One player's bound, while it is being checked."""

    arena: Arena
    player: int
    is_live: Array  # per choice
    quantity: str  # what messages call the values

    @staticmethod
    def of(arena: Arena, player: int, strategy: Array, quantity: str) -> "Guarantee":
        require_strategy(arena, strategy)
        return Guarantee(arena, player, arena.are_left(arena.first_choices + strategy, (player,)), quantity)

    def forbid(self, breaks: Array, rule: str) -> None:
        """No live choice may be one that `breaks` the rule. The rule's text is that for a lower bound."""
        broken = np.flatnonzero(self.is_live & breaks)
        if len(broken):
            position = int(self.arena.choice_sources[broken[0]])
            choice = int(broken[0] - self.arena.choice_starts[position])
            side = "lower"
            if self.player == BLACK:
                side, rule = "upper", rule.replace(">=", "<=")
            raise BrokenProof(f"the {side} bound on {self.quantity} breaks rule {rule}", position, choice)


def live_in_any(guarantees: list[Guarantee]) -> Array:
    return np.asarray(np.logical_or.reduce([guarantee.is_live for guarantee in guarantees]))


def require_strategy(arena: Arena, strategy: Array) -> None:
    if len(strategy) != arena.size or strategy.dtype.kind != "i":
        raise BrokenProof(f"a strategy does not have one entry for each of the {arena.size:,} positions")
    is_wrong = (strategy < 0) | (strategy >= np.diff(arena.choice_starts))
    if is_wrong.any():
        raise BrokenProof("a strategy names no choice of its position", int(is_wrong.argmax()))


def require_rationals(arena: Arena, *vectors: Rationals) -> None:
    for vector in vectors:
        if len(vector) != arena.size or vector.num.dtype.kind not in "iO" or not np.all(vector.den > 0):
            raise BrokenProof(f"a list does not have one rational for each of the {arena.size:,} positions")


def require_naturals(arena: Arena, *vectors: Array) -> None:
    for vector in vectors:
        if len(vector) != arena.size or vector.dtype.kind != "i" or (vector < 0).any():
            raise BrokenProof(f"a list does not have one natural number for each of the {arena.size:,} positions")


def wrong_kind(quantity: str) -> BrokenProof:
    return BrokenProof(f"the proof of {quantity} is of the wrong kind for this objective")
