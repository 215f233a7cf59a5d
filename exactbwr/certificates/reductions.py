"""From each objective to the problems that give its values. proofs_notes/reductions.md proves each step.

`reduce` asks a *prover* for the values of each problem in turn. The solver's prover solves the problem, and the
checker's reads the next proof of the certificate. So both go through the very same reduction.
"""

from dataclasses import replace
from typing import assert_never

import numpy as np

from exactbwr.certificates.if_reached import values_if_reached
from exactbwr.certificates.problems import Average, Induction, TotalReward
from exactbwr.certificates.prover import Prover, reaching
from exactbwr.core import integers as ints
from exactbwr.core.arena import RANDOM, Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.objectives import (
    Discounted,
    Horizon,
    MeanPayoff,
    Parity,
    Reach,
    RewardIfReached,
    RewardUntil,
    TimeAverage,
    Total,
)
from exactbwr.core.rationals import Rationals
from exactbwr.model.building import coprime_weights
from exactbwr.model.game import Game, as_mean_payoff


def reduce(game: Game, prove: Prover) -> Enclosure:
    """The values of `game`, from those that `prove` gives."""
    match game.objective:
        case MeanPayoff() | Parity():
            return prove(Average(as_mean_payoff(game)))
        case TimeAverage(durations):
            return prove(Average(game, durations))
        case Total(goal):
            return prove(TotalReward(game, goal))
        case RewardUntil(goal, missed):
            return prove(TotalReward(game, goal, missed))
        case RewardIfReached(goal):
            return values_if_reached(game.arena, goal, prove)
        case Discounted(factors):
            return prove(discounted(game, factors))[: game.size]
        case Reach() as until:
            return _until(game.arena, until, prove)
        case Horizon(steps, final):
            nowhere = np.zeros(game.size, dtype=bool)
            return prove(Induction(game, steps, Enclosure.exactly(final), nowhere, 0 * nowhere))
        case _:
            assert_never(game.objective)


def _until(arena: Arena, until: Reach, prove: Prover) -> Enclosure:
    if until.is_negated:  # whoever wants 1 - p to be large wants p to be small
        swapped = replace(arena, owners=-arena.owners)
        return (-_until(swapped, replace(until, is_negated=False), prove)).plus(np.ones(arena.size, dtype=np.int64))
    arena = replace(arena, rewards=Rationals.full(arena.move_count, 0))
    is_decided, payoffs = until.goal | ~until.stay, until.goal * 1
    if until.last is None:
        values = reaching(arena, until.goal, is_decided, prove)
    else:
        values = prove(
            Induction(arena, until.last - until.first, Enclosure.exactly(Rationals(payoffs)), is_decided, payoffs)
        )
    if until.first == 0:
        return values
    return prove(Induction(arena, until.first, values, ~until.stay, 0 * payoffs))


def discounted(arena: Arena, factors: Rationals) -> TotalReward:
    """A choice goes on with its factor's probability. Otherwise it earns its expected reward, and moves to a new final
    position. That move comes last in the choice."""
    ends = arena.move_starts[1:]
    going_on = ints.multiply(arena.weights, factors.num[arena.move_choices])
    stopping = ints.multiply(arena.totals, ints.add(factors.dens, -factors.num))
    order = np.insert(np.arange(arena.move_count), ends, arena.move_count + np.arange(arena.choice_count))
    order = np.append(order, len(order))  # the final position's loop

    weights = np.concatenate([going_on, stopping, [1]])[order]
    targets = np.concatenate([arena.targets, np.full(arena.choice_count + 1, arena.size)])[order]
    rewards = Rationals.joined([arena.rewards, arena.expected_rewards, Rationals.full(1, 0)])[order]
    starts = np.append(arena.move_starts + np.arange(arena.choice_count + 1), len(order))
    is_possible = weights != 0
    starts = ints.offsets(is_possible)[starts]
    stopped = Arena(
        np.append(arena.owners, np.int8(RANDOM)),
        np.append(arena.choice_starts, arena.choice_count + 1),
        starts,
        targets[is_possible],
        coprime_weights(weights[is_possible], starts),
        rewards[is_possible],
    )
    return TotalReward(stopped, np.arange(stopped.size) == arena.size)
