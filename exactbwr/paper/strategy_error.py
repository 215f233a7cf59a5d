"""A lower bound on the second part of Lemma 2: how wrong a pair can be that is optimal after a perturbation.

Such a pair may be optimal only inside the set of perturbations, so a search of corners can miss the worst.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

import numpy as np

from exactbwr.core.integers import Array
from exactbwr.model.game import Game
from exactbwr.results.solution import Solution
from exactbwr.results.views import strategies
from exactbwr.solver.solving import solve
from exactbwr.verification.extremes import Extremes
from exactbwr.verification.verifying import verify

_SEARCHED_MOVES = 1000  # summed over the corners that are tried, and likewise over the tied strategies in each


def strategy_error(extremes: Extremes) -> tuple[Fraction, int]:
    """The largest error found of a pair that is optimal after a perturbation, and how many perturbations were tried."""
    game, uncertain = extremes.unmoved.game, extremes.least.game
    budget, rng = _SEARCHED_MOVES // game.move_count, np.random.default_rng(0)
    corners = [extremes.least.under_nature, extremes.greatest.under_nature]
    if not game.players:
        return Fraction(0), len(corners)
    corners += [uncertain.resolved(rng.permutation(game.move_count)) for _ in range(budget)]
    corners = list(dict.fromkeys(corners))
    errors: dict[bytes, Fraction] = {}
    largest = Fraction(0)
    for corner in corners:
        for policy in islice(_with_ties(solve(corner)), budget + 1):
            if policy.tobytes() not in errors:
                errors[policy.tobytes()] = _absolute_error(game, policy)
            if errors[policy.tobytes()] > largest and not _absolute_error(corner, policy):
                largest = errors[policy.tobytes()]
    return largest, len(corners)


def _with_ties(solution: Solution) -> Iterator[Array]:
    """The optimal policy, and then each with one other choice that keeps the value. That may be optimal too."""
    game, values = solution.game, solution.values.vector
    yield solution.policy
    is_tied = (game.expectations(values[game.targets]) - values[game.choice_sources]).num == 0
    is_tied[solution.policy] = False
    for choice in np.flatnonzero(is_tied).tolist():
        policy = solution.policy.copy()
        policy[game.choice_sources[choice]] = choice
        yield policy


def _absolute_error(game: Game, policy: Array) -> Fraction:
    least = verify(game, {"strategies": strategies(game, policy).to_json()}, exact=True).least_epsilon
    assert least is not None
    return Fraction(least["absolute"] or 0)
