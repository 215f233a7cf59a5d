"""The reward of the plays that reach the goal. proofs_notes/reductions.md proves the steps.

This is the one objective here whose best strategies count: with k already collected, a position is worth more if the
goal is likely. From some k on, it is worth k * chance + rest, with two vectors that do not depend on k. Below that k,
the count becomes part of the position.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactbwr.certificates.problems import TotalReward
from exactbwr.certificates.prover import Prover, reaching
from exactbwr.core import integers as ints, limits
from exactbwr.core.arena import BLACK, RANDOM, Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import LimitError, UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals


def values_if_reached(arena: Arena, goal: Array, prove: Prover) -> Enclosure:
    """The values of `RewardIfReached(goal)`, always exactly."""
    gainer = TotalReward(arena, goal).gainer
    if gainer == BLACK:
        return -values_if_reached(replace(arena, owners=-arena.owners, rewards=-arena.rewards), goal, prove)
    if gainer == RANDOM:
        raise UnsupportedError("the reward of the plays that reach the target needs rewards of one sign")

    is_hopeless = reaching(arena, goal, goal, prove, exactly=True).low.num == 0
    infinite = prove(TotalReward(arena, goal | is_hopeless), exactly=True).infinite
    is_final = goal | is_hopeless | (infinite != 0)
    is_kept = is_final[arena.choice_sources] | ~arena.any_move(infinite[arena.targets] != 0)  # Black avoids the others
    arena = replace(arena, rewards=arena.rewards.masked(~is_final[arena.move_sources]))
    arena = arena.keep_choices(is_kept.nonzero()[0])

    chance = reaching(arena, goal, is_final, prove, exactly=True).low
    chance_drift = _drifts(arena, is_final, chance, Rationals.full(arena.move_count, 0))
    weighted = (arena.rewards * chance[arena.targets]).reduced().compact()
    likeliest = replace(arena, rewards=weighted).keep_choices((chance_drift.num == 0).nonzero()[0])
    rests = prove(TotalReward(likeliest, is_final), exactly=True)
    if rests.infinite.any():
        raise LimitError("the minimiser can make the target less likely only by letting the reward grow without bound")
    rest = rests.low

    deviating = chance_drift.num.nonzero()[0]  # from the count `enough` on, none of these is worth making
    break_even = _drifts(arena, is_final, rest, weighted)[deviating] * -chance_drift.signs()[deviating]
    enough = (break_even / abs(chance_drift[deviating])).max() if len(deviating) else Fraction(0)
    if enough <= 0:
        return Enclosure.exactly(rest, infinite)
    counting = _counting(arena, is_final, enough, chance, rest)
    return Enclosure.exactly(prove(counting, exactly=True).low[: arena.size], infinite)


def _drifts(arena: Arena, is_final: Array, x: Rationals, rewards: Rationals) -> Rationals:
    """Per choice, E[reward + x(next)] - x(here); 0 at final positions."""
    expected = ((rewards + x[arena.targets]) * arena.weights).sums(arena.move_starts) / arena.totals
    return (expected - x[arena.choice_sources]).masked(~is_final[arena.choice_sources])


def _counting(arena: Arena, is_final: Array, enough: Fraction, chance: Rationals, rest: Rationals) -> TotalReward:
    """A copy of the arena for each count below `enough`. A move that ends the counting pays all that is to come."""
    rewards = arena.rewards.reduced()
    unit = Fraction(math.gcd(*rewards.num.tolist()), math.lcm(*rewards.dens.tolist()))
    copies = math.ceil(enough / unit)
    if copies * arena.move_count > limits.COUNTER_MOVES:
        raise LimitError(f"the best strategies count the reward up to {copies:,} units, which makes too large a game")
    move = np.tile(np.arange(arena.move_count), copies)
    counts = ints.add(np.arange(copies).repeat(arena.move_count), (rewards / unit).floor()[move])
    targets = arena.targets[move]
    ends = is_final[targets] | (counts >= copies)
    payoffs = chance[targets] * (Rationals(counts) * unit) + rest[targets]
    targets = np.where(ends, is_final.argmax(), targets + arena.size * ints.integers(np.where(ends, 0, counts)))
    copied = Arena(
        np.tile(arena.owners, copies),
        ints.offsets(np.tile(ints.lengths(arena.choice_starts), copies)),
        ints.offsets(np.tile(ints.lengths(arena.move_starts), copies)),
        targets,
        arena.weights[move],
        payoffs.masked(ends).reduced().compact(),
    )
    return TotalReward(copied, np.tile(is_final, copies))
