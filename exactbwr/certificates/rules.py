"""The rules that prove a bound. docs/certificates.md specifies them, and proofs_notes/certificates.md proves them.

A lower bound is White's guarantee, and an upper bound is Black's. In a player's bound the *live* choices are that
player's chosen ones, and all choices at other positions. The rules below are written for a lower bound; multiplying a
drift by the player's sign turns them into those of an upper one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exactbwr.certificates.problems import Average, GainBias, Potential, Sides, TotalReward
from exactbwr.certificates.signs import drifts
from exactbwr.core.arena import RANDOM, Arena
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals


class Violation(NamedTuple):
    player: int  # WHITE for the lower bound, BLACK for the upper
    rule: str
    choices: Array  # per choice: whether it breaks the rule


def violations(problem: Average | TotalReward, proof: Sides[GainBias] | Sides[Potential]) -> Iterator[Violation]:
    """Each rule that `proof` breaks. If there is none, its bounds are true."""
    for bound, players in proof.by_players():
        live = {player: live_choices(problem.arena, bound.strategy, player) for player in players}
        if isinstance(problem, Average) and isinstance(bound, GainBias):
            found = _average_rules(problem, bound, live)
        elif isinstance(problem, TotalReward) and isinstance(bound, Potential):
            found = _stopping_rules(problem, bound, live)
        else:
            raise TypeError("the evidence is for another kind of problem")
        yield from (violation for violation in found if violation.choices.any())


def live_choices(arena: Arena, strategy: Array, player: int) -> Array:
    return arena.are_left(arena.first_choices + strategy, (player,))


def _average_rules(problem: Average, bound: GainBias, live: dict[int, Array]) -> Iterator[Violation]:
    """(a) E[g(next)] >= g(here).
    (b) Where (a) is an equality, E[reward + h(next)] >= duration * g(here) + h(here).
    """
    gain_drift, bias_drift = average_drifts(problem, bound, np.logical_or.reduce(list(live.values())))
    for player, is_live in live.items():
        yield Violation(player, "a", is_live & (player * gain_drift < 0))
        yield Violation(player, "b", is_live & (gain_drift == 0) & (player * bias_drift < 0))


def average_drifts(problem: Average, bound: GainBias, asked: Array) -> tuple[Array, Array]:
    """The sign of left minus right in (a), and in (b) where that applies."""
    arena = problem.arena
    gain_drift = drifts(arena, asked & (not _is_constant(bound.gain)), bound.gain, earns=False)
    cost = bound.gain[arena.choice_sources]
    if problem.durations is not None:
        cost = cost * problem.durations
    return gain_drift, drifts(arena, asked & (gain_drift == 0), bound.bias, earns=True, cost=cost)


def _is_constant(vector: Rationals) -> bool:
    return isinstance(vector.den, int) and bool((vector.num == vector.num[0]).all())


def _stopping_rules(problem: TotalReward, bound: Potential, live: dict[int, Array]) -> Iterator[Violation]:
    """(c) x is 0 where the play is over or the bound is infinite, and no final position is infinite.
    (d) At a finite position, E[reward + x(next)] >= x(here). A choice that may lead to an infinite position obeys this
        in the gainer's bound, and breaks it in the other.
    (e) At a finite position, a choice without an infinite successor makes progress, where progress is needed.
    (f) At an infinite position, in the gainer's bound, a choice keeps the payoff infinite.
    """
    arena, sources = problem.arena, problem.arena.choice_sources
    is_infinite = bound.levels > 0
    is_open = ~problem.is_final & ~is_infinite
    is_misplaced = (~is_open & (bound.values.num != 0)) | (is_infinite & problem.is_final)
    if problem.gainer == RANDOM:  # with mixed signs no bound is infinite
        is_misplaced |= is_infinite
    escapes = arena.any_move(is_infinite[arena.targets])
    is_finite = is_open[sources] & ~escapes
    drift = drifts(arena, is_finite & np.logical_or.reduce(list(live.values())), bound.values, earns=True)
    for player, is_live in live.items():
        yield Violation(player, "c", is_misplaced[sources])
        yield Violation(player, "d", is_live & (player * drift < 0))
        yield Violation(player, "e", is_live & is_finite & ~_makes_progress(problem, bound, player))
        if not is_infinite.any():
            continue
        if player == problem.gainer:
            yield Violation(player, "f", is_live & is_infinite[sources] & ~_stays_infinite(problem, bound))
        else:
            yield Violation(player, "d", is_live & is_open[sources] & escapes)


def _makes_progress(problem: TotalReward, bound: Potential, player: int) -> Array:
    """Per choice: whether going round in circles with it cannot leave `player` with less than the bound says."""
    arena, sources = problem.arena, problem.arena.choice_sources
    promises = (player * bound.values.signs())[sources]  # the sign of what the bound still promises the player
    if problem.must_end and player == problem.gainer:  # an endless play is the best that can happen
        return np.ones(arena.choice_count, dtype=bool)
    if not problem.must_end and player == -problem.gainer:  # the bound must leave room for rewards that never come
        return np.asarray(promises <= 0)
    descends = _descends(arena, bound.ranks)
    if problem.must_end:
        return descends
    if player == problem.gainer:
        return np.asarray((promises <= 0) | problem.earns | descends)
    is_at_rest = (bound.ranks == 0) & (bound.values.num == 0)  # with mixed signs, a play has to come to rest
    return np.asarray(descends | (is_at_rest[sources] & ~problem.earns & ~arena.any_move(~is_at_rest[arena.targets])))


def _stays_infinite(problem: TotalReward, bound: Potential) -> Array:
    """Per choice: it has an infinite successor of smaller level, or only infinite successors of no greater level.

    In the second case, unless missing the end is enough, it must also earn or have a successor of smaller rank.
    """
    arena = problem.arena
    here, ahead = arena.at_sources(bound.levels), bound.levels[arena.targets]
    drops = arena.any_move((ahead > 0) & (ahead < here))
    stays = ~arena.any_move((ahead <= 0) | (ahead > here))
    if not problem.must_end:
        stays &= problem.earns | _descends(arena, bound.ranks)
    return np.asarray(drops | stays)


def _descends(arena: Arena, ranks: Array) -> Array:
    """Per choice, whether it has a successor of smaller rank."""
    least_ahead = np.minimum.reduceat(ranks[arena.targets], arena.move_starts[:-1])
    return np.asarray(least_ahead < ranks[arena.choice_sources])
