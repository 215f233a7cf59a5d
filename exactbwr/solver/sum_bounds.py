"""Sums in floats, one component after another: a first guess, and bounds around a good one. Both only propose."""

import math
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from exactbwr.chains.arithmetic import RelativeFloats
from exactbwr.chains.float_solvers import Singular
from exactbwr.model.arena import BLACK, WHITE
from exactbwr.model.integers import Array
from exactbwr.model.rationals import Rationals
from exactbwr.runtime.kernels import Vector, filled, kernel
from exactbwr.solver.iteration import Evaluation
from exactbwr.solver.rounding import on_grid
from exactbwr.solver.tuning import TUNING

_ROUNDING = 2.0**-50  # bounds the relative error of a few float operations


def sweep_backward(floats: RelativeFloats) -> tuple[Array, Array]:
    """A policy from value iteration, and which choices are about as good. Without cycles it is optimal."""
    shape = (floats.deciders, floats.choice_starts, floats.move_starts, floats.targets)
    numbers = (floats.probabilities, floats.rewards)
    policy, worth = _sweep(*floats.components, *shape, *numbers, TUNING.component_sweeps)
    best = worth[policy][floats.game.choice_sources]
    with np.errstate(invalid="ignore"):
        return policy, np.abs(worth - best) <= TUNING.same_value * np.abs(best)


def bounds_on_sums(floats: RelativeFloats, guess: Evaluation[Array], gap: float) -> tuple[Rationals, Rationals] | None:
    """Bounds about `gap / 2` apart, in the units of `floats`.

    Each bound is the guess, less a margin for every step that the play is expected to last, on a grid as coarse as
    that margin. Where the opponent has a slower choice of the same worth, the bound is then moved until it holds.
    """
    game, policy = floats.game, guess.chain.policy
    times = np.full(game.size, np.inf)
    with suppress(Singular):
        times = guess.chain.sums(np.append(np.ones(game.size - 1), 0.0))
    margin = gap / 16 / max(times.max(), 1.0)
    if not 1e-280 < margin < np.inf:
        return None
    places = 2 - math.floor(math.log2(margin))
    grid, bounds = 2.0**places, []
    rewards = floats.move_rewards * grid
    for player in (WHITE, BLACK):
        start = np.floor(player * guess.bias * grid - 2 * times)
        shape = (game.choice_starts, game.move_starts, game.targets, game.are_left(policy, (player,)))
        visits = 5 * game.size + min(TUNING.visits, TUNING.visits_per_position * game.size)
        x, holds = _lower(*floats.components, *shape, floats.probabilities, player * rewards, start, visits)
        if not holds or not np.isfinite(x).all():
            return None
        if floats.game.rewards.num.min() >= 0 or floats.game.rewards.num.max() <= 0:  # no sum has the other sign
            x = np.maximum(x, 0) if (player * rewards).min() >= 0 else np.minimum(x, 0)
        bounds.append(Rationals(on_grid(player * x, 1)) * (floats.scale / Fraction(2) ** places))
    return bounds[0], bounds[1]


@kernel
def _sweep(
    order: Vector,
    block_starts: Vector,
    deciders: Vector,
    choice_starts: Vector,
    move_starts: Vector,
    targets: Vector,
    probabilities: Vector,
    rewards: Vector,
    sweeps: int,
) -> Any:
    """Gauss-Seidel from 0, with loops solved. Returns the greedy policy, and what each choice is worth."""
    x, policy, worth = filled(len(order), 0.0), filled(len(order), 0), filled(len(rewards), 0.0)
    for block in range(len(block_starts) - 1):
        first, end = block_starts[block], block_starts[block + 1]
        for _ in range(sweeps if end - first > 1 else 1):
            has_changed = False
            for place in range(first, end):
                v = order[place]
                best = choice_starts[v]
                for choice in range(choice_starts[v], choice_starts[v + 1]):
                    total, leaving = rewards[choice], 0.0
                    for move in range(move_starts[choice], move_starts[choice + 1]):
                        if targets[move] != v:
                            total += probabilities[move] * x[targets[move]]
                            leaving += probabilities[move]
                    worth[choice] = total / leaving if leaving else -deciders[v] * 1e300  # a mere loop never helps
                    if (worth[choice] - worth[best]) * deciders[v] > 0:
                        best = choice
                has_changed |= worth[best] != x[v]
                x[v], policy[v] = worth[best], best
            if not has_changed:
                break
    return policy, worth


@kernel
def _lower(
    order: Vector,
    block_starts: Vector,
    choice_starts: Vector,
    move_starts: Vector,
    targets: Vector,
    live: Vector,
    probabilities: Vector,
    rewards: Vector,
    x: Vector,
    visits: int,
) -> Any:
    """Lower whole floats x until x(v) <= E[reward + x(next)] for all live choices, whatever the rounding.

    The error is reckoned on differences, so it is 0 among positions that are level. Says whether that ended.
    """
    for block in range(len(block_starts) - 1):
        first, end = block_starts[block], block_starts[block + 1]
        has_changed = True
        while has_changed:
            visits, has_changed = visits - (end - first), False
            if visits < 0:
                return x, False
            for place in range(first, end):
                v = order[place]
                for choice in range(choice_starts[v], choice_starts[v + 1]):
                    if not live[choice]:
                        continue
                    slack, size, leaving, least = 0.0, 0.0, 0.0, np.inf
                    for move in range(move_starts[choice], move_starts[choice + 1]):
                        difference = x[targets[move]] - x[v]
                        slack += probabilities[move] * (rewards[move] + difference)
                        size += probabilities[move] * (abs(rewards[move]) + abs(difference))
                        leaving += probabilities[move] if targets[move] != v else 0.0
                        least = min(least, x[targets[move]] + 2 * min(rewards[move], 0.0))
                    error = size * _ROUNDING * (move_starts[choice + 1] - move_starts[choice])
                    if slack < error:
                        if not leaving:
                            return x, False
                        lowered = x[v] + (slack - 2 * error) / leaving
                        lowered = min(lowered - abs(lowered) * _ROUNDING, x[v] - 1.0) // 1.0
                        x[v] = max(lowered, least // 1.0) if least < x[v] else lowered
                        has_changed = True
    return x, True
