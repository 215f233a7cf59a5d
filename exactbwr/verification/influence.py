"""An estimate in floats of how much each choice's probabilities matter. It only says which are worth solving for."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactbwr.chains.arithmetic import power_above
from exactbwr.core import integers as ints
from exactbwr.core.integers import Array
from exactbwr.core.objectives import Discounted
from exactbwr.core.problems.average import Average, GainBias
from exactbwr.core.problems.bounds import Sides
from exactbwr.core.rationals import Rationals
from exactbwr.results.solution import Solution

_MOST_STEPS, _MOST_WORK = 2000, 200_000_000  # for which a play is followed; steps times moves
_ENDED = 1e-9  # of the play's probability


def estimated_influence(unmoved: Solution, extremes: Sequence[Solution], start: int) -> Array:
    """Per choice: how often a play from `start` makes it, times how much nature can change what it is worth."""
    game, proof = unmoved.game, unmoved.steps[-1].proof
    visits, steps = _visits([unmoved, *extremes], start)
    rewards = game.rewards * int(game.objective.uses_rewards)
    bound: Any = proof.lower if isinstance(proof, Sides) else None
    values = unmoved.enclosure.low[game.targets]
    if isinstance(bound, GainBias):
        worth = values + (rewards + bound.bias[game.targets]) / steps
    elif isinstance(unmoved.steps[-1].problem, Average):  # it was proved as a sum, of where the play ends
        worth = values
    else:
        worth = rewards + values
    return np.asarray(visits * _spreads(extremes[0], worth))


def _spreads(moved: Solution, worth: Rationals) -> Array:
    """Per choice, the greatest expectation of `worth` over its set, less the least."""
    game, sets = moved.game, moved.game.uncertainty
    assert sets is not None
    changes = Rationals(sets.best(worth) - sets.best(-worth), sets.mass[sets.blocks]).floats()
    scaled = (worth / power_above(abs(worth).max())).floats()
    return np.asarray(np.add.reduceat(changes * scaled, game.move_starts[:-1]))


def _visits(solutions: Sequence[Solution], start: int) -> tuple[Array, int]:
    """How often each choice is made in some number of steps, by players who draw one of the solutions' choices."""
    from scipy.sparse import csr_array

    game = solutions[0].game
    shares = 1 / ints.lengths(game.choice_starts)[game.choice_sources]
    if not solutions[0].needs_memory:
        policies = np.concatenate([solution.policy for solution in solutions])
        shares = np.bincount(policies, minlength=game.choice_count) / len(solutions)
    shares = shares * ~game.decided_positions[game.choice_sources]
    going_on = shares * (game.objective.factors.floats() if isinstance(game.objective, Discounted) else 1)
    flows = going_on[game.move_choices] * game.probabilities.floats()
    forward = csr_array((flows, (game.targets, game.move_sources)), shape=(game.size, game.size))

    most_steps = min(game.objective.step_count or _MOST_STEPS, _MOST_STEPS, _MOST_WORK // game.move_count + 1)
    now, total, steps = np.zeros(game.size), np.zeros(game.size), 0
    now[start] = 1
    while steps < most_steps and now.sum() > _ENDED:
        total, now, steps = total + now, forward @ now, steps + 1
    return total[game.choice_sources] * shares, steps
