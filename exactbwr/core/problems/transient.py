"""What a process in continuous time earns until a given time. The checker makes the pass, as the proof sets it."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from exactbwr.core.arena import WHITE, Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import BrokenProof
from exactbwr.core.integers import Array
from exactbwr.core.problems.bounds import require_naturals, wrong_kind
from exactbwr.core.problems.induction import Places
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping.uniformisation import Uniformised


@dataclass(frozen=True)
class TransientProof:
    """How to make the pass. Apart from `steady` and `rate`, a bad setting can only widen the bounds."""

    steady: Array  # per position: 0; or, if its value never changes, 1 plus a position with that value as its payoff
    rate: Fraction  # of the uniformised steps
    cutoff: int  # Poisson's weights are rounded down to multiples of 2^-cutoff
    places: Places
    pieces: int  # of equal length, into which the time is cut
    squarings: int  # if positive, a piece is done by squaring the matrix of a shorter time so often
    levels: Array  # per position; those with instant choices are updated level by level,
    sweeps: int  # and that so many times after each step


@dataclass(frozen=True)
class Transient:
    """The rewards until `time`, plus the payoff `last` of the position then. A fixed position is never left.

    No reward or payoff is negative. A position has one choice that takes time, or else only instant ones. Those earn
    nothing and are all one player's, and a play cannot go on for ever among them.
    """

    arena: Arena
    durations: Rationals  # per choice, the mean of an exponential delay, or 0
    time: Fraction
    last: Enclosure
    is_fixed: Array
    is_outermost: bool = True  # no other problem is built on its values

    @cached_property
    def is_instant(self) -> Array:
        return np.asarray(self.durations.num[self.arena.first_choices] == 0)

    def proved(self, proof: object, quantity: str = "value") -> Enclosure:
        """Bounds on the values. Raises BrokenProof if `proof` does not fit, and LimitError if the work is too much."""
        if not isinstance(proof, TransientProof):
            raise wrong_kind(quantity)
        require_naturals(self.arena, proof.levels)
        return Uniformised(self, proof).values()

    def with_payoffs_of(self, steady: Array) -> "Transient":
        """The same problem, since no play ends at an instant position. A steady one gets the payoff that it names."""
        require_naturals(self.arena, steady)
        if (steady > self.arena.size).any():
            raise BrokenProof("a steady position names no position")
        is_renamed = (steady > 0) & self.is_instant & ~self.is_fixed
        if not is_renamed.any():
            return self
        return replace(self, last=self.last[np.where(is_renamed, steady - 1, np.arange(self.arena.size))])

    def require_steady(self, is_steady: Array) -> None:
        """A position keeps its last payoff if all its choices do; or one does, and its owner can hope for no better."""
        arena = self.arena
        keeps = ~self.may_change & ~arena.any_move(~(is_steady | self.is_fixed)[arena.targets])
        is_justified = np.logical_and.reduceat(keeps, arena.first_choices)
        if arena.players:
            is_justified |= self.is_unbeatable & np.logical_or.reduceat(keeps, arena.first_choices)
        is_wrong = is_steady & ~self.is_fixed & ~is_justified
        if is_wrong.any():
            raise BrokenProof("a position that is called steady may change its value", int(is_wrong.argmax()))

    @cached_property
    def may_change(self) -> Array:
        """Per choice: it earns, or one of its successors is not known to have exactly the last payoff of its source."""
        arena, last = self.arena, self.last
        payoffs = last.low.reduced().distinct()[1]
        differs = payoffs[arena.targets] != arena.at_sources(payoffs)
        if not last.is_exact:
            is_vague = last.high > last.low
            differs |= is_vague[arena.targets] | arena.at_sources(is_vague)
        return arena.any_move(differs | (arena.rewards.num != 0))

    @cached_property
    def is_unbeatable(self) -> Array:
        """Per position, whether its owner can hope for nothing better than its last payoff."""
        can_end = self.is_fixed | ~self.is_instant
        is_most = ~(self.last.low < self.last.high[can_end].max()) & (not self.arena.rewards.num.any())
        return np.where(self.arena.owners == WHITE, is_most, self.last.high.num == 0)
