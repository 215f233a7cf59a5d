"""The sum of the rewards until a final position, and the rules (c) to (f) that bound it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from exactbwr.core.arena import BLACK, RANDOM, WHITE, Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import BrokenProof
from exactbwr.core.integers import Array
from exactbwr.core.problems import bounds
from exactbwr.core.problems.bounds import Guarantee, Sides
from exactbwr.core.problems.drifts import drift_signs
from exactbwr.core.problems.nature import Keys, cases
from exactbwr.core.problems.termination import Termination
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True)
class Potential:
    """Evidence for a bound on a total. Where the level is positive the bound is infinite, and `values` holds 0."""

    strategy: Array
    values: Rationals
    ranks: Array
    levels: Array

    def require_fit(self, arena: Arena) -> None:
        bounds.require_rationals(arena, self.values)
        bounds.require_naturals(arena, self.ranks, self.levels)


@dataclass(frozen=True)
class TotalReward:
    """A play that never reaches a final position pays its sum; or, if `missed` is 1 or -1, infinity with that sign."""

    arena: Arena
    is_final: Array
    missed: int = 0
    inherited_gainer: int | None = None  # that of a problem with more moves, whose rules still apply

    @property
    def must_end(self) -> bool:
        return self.missed != 0

    @cached_property
    def gainer(self) -> int:
        """The player whom every reward favours, and missing the end too. White if both are, and RANDOM if neither.

        If a play must end, its last reward is paid once at most, and may have any sign.
        """
        if self.inherited_gainer is not None:
            return self.inherited_gainer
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
        return self.arena.any_move(self.arena.rewards.num != 0)

    def termination(self) -> Termination:
        """That every play ends, or at least stops earning. A sum of rewards with both signs needs this."""
        idle = ~self.earns & (not self.must_end)
        cause = "the rewards have both signs and a play from {} need not end, so their sum is undefined"
        return Termination(self.arena, self.is_final[self.arena.choice_sources], idle, cause)

    def proved(self, proof: object, quantity: str = "value") -> Enclosure:
        """What `proof` shows about the values, which messages call `quantity`. Raises BrokenProof if nothing."""
        match proof:
            case Sides(Potential() as lower, Potential() | None as upper):
                for case, bound, players in cases(self, proof):
                    case._require_rules(bound, players, quantity)
                infinite = (self.gainer * (lower.levels > 0)).astype(np.int8)
                if upper is None:
                    return Enclosure.exactly(lower.values, infinite)
                if not np.array_equal(lower.levels > 0, upper.levels > 0):
                    raise BrokenProof(f"the two bounds on {quantity} are not infinite at the same positions")
                return Enclosure.between(lower.values, upper.values, infinite)
        raise bounds.wrong_kind(quantity)

    def on(self, arena: Arena) -> "TotalReward":
        return replace(self, arena=arena, inherited_gainer=self.gainer)

    def challenges(self, bound: Potential) -> list[Keys]:
        """The worst distribution for the values and the levels; and the worst for progress.

        Both first seek or shun the moves that are infinitely good for the gainer, whichever nature wants.
        """
        arena, nature = self.arena, self.arena.nature
        assert arena.uncertainty is not None
        bound.require_fit(arena)
        here, ahead = arena.at_sources(bound.levels), bound.levels[arena.targets]
        towards_infinity = ((ahead > 0) & ((here == 0) | (ahead < here))) * (nature * self.gainer)
        strays = (here > 0) & ((ahead == 0) | (ahead > here))
        for_values = [towards_infinity, strays, (arena.rewards + bound.values[arena.targets]) * nature]
        if arena.uncertainty.low.all():  # then all distributions make the same moves
            return [for_values]
        earns = arena.rewards.num != 0
        makes_progress = bound.ranks[arena.targets] < arena.at_sources(bound.ranks)
        if nature == -self.gainer:
            makes_progress |= earns
        is_restless = earns | ((bound.ranks > 0) | (bound.values.num != 0))[arena.targets]
        return [for_values, [towards_infinity, ~makes_progress, is_restless]]

    def _require_rules(self, bound: Potential, players: tuple[int, ...], quantity: str) -> None:
        arena, sources = self.arena, self.arena.choice_sources
        guarantees = [Guarantee.of(arena, player, bound.strategy, quantity) for player in players]
        bound.require_fit(arena)

        is_infinite = bound.levels > 0
        is_open = ~self.is_final & ~is_infinite
        must_be_finite = self.is_final | (self.gainer == RANDOM)
        is_misplaced = (~is_open & (bound.values.num != 0)) | (is_infinite & must_be_finite)
        escapes = arena.any_move(is_infinite[arena.targets])
        stays_finite = is_open[sources] & ~escapes
        drift = drift_signs(arena, stays_finite & bounds.live_in_any(guarantees), bound.values, with_rewards=True)

        for guarantee in guarantees:
            player = guarantee.player
            guarantee.forbid(is_misplaced[sources], "(c), on where x must be 0 and where it may be infinite")
            guarantee.forbid(player * drift < 0, "(d), E[reward + x(next)] >= x(here)")
            guarantee.forbid(stays_finite & ~self._makes_progress(bound, player), "(e), that the play makes progress")
            if player != self.gainer:
                guarantee.forbid(is_open[sources] & escapes, "(d), that a finite position has finite successors")
            elif is_infinite.any():
                guarantee.forbid(is_infinite[sources] & ~self._stays_infinite(bound), "(f), that it stays infinite")

    def _makes_progress(self, bound: Potential, player: int) -> Array:
        """Per choice: whether going round in circles with it cannot leave `player` with less than the bound says."""
        arena, sources = self.arena, self.arena.choice_sources
        if self.must_end:
            if player == self.gainer:  # an endless play is the best that can happen
                return np.ones(arena.choice_count, dtype=bool)
            return arena.descends(bound.ranks)
        promises_nothing = (player * bound.values.signs() <= 0)[sources]
        if player == -self.gainer:  # the bound must leave room for rewards that never come
            return np.asarray(promises_nothing)
        if player == self.gainer:
            return np.asarray(promises_nothing | self.earns | arena.descends(bound.ranks))
        is_at_rest = (bound.ranks == 0) & (bound.values.num == 0)  # with mixed signs, a play has to come to rest
        rests = is_at_rest[sources] & ~self.earns & ~arena.any_move(~is_at_rest[arena.targets])
        return np.asarray(rests | arena.descends(bound.ranks))

    def _stays_infinite(self, bound: Potential) -> Array:
        """Per choice: it has an infinite successor of smaller level, or only infinite successors of no greater level.

        In the second case, unless missing the end is enough, it must also earn or have a successor of smaller rank.
        """
        arena = self.arena
        here, ahead = arena.at_sources(bound.levels), bound.levels[arena.targets]
        drops = arena.any_move((ahead > 0) & (ahead < here))
        stays = ~arena.any_move((ahead == 0) | (ahead > here))
        if not self.must_end:
            stays &= self.earns | arena.descends(bound.ranks)
        return np.asarray(drops | stays)
