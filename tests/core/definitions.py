"""The values of the three problems and of choices, by enumeration and by recursion, in plain Fractions."""

from dataclasses import replace
from fractions import Fraction

import brute_force
import numpy as np
from small_games import choices_of, enclosing, exact, game_of, pairs_of, rows_of, vector, worths

from exactbwr import Game
from exactbwr.core import objectives as o
from exactbwr.core.problems.average import Average
from exactbwr.core.problems.induction import Induction


def named(game):
    """The oracles of tests/ take a game with names."""
    return Game.on(game.arena, objective=game.objective)


def true_values(game):
    return brute_force.values(named(game))


def induced(problem, last, rounded=Fraction):
    """As docs/certificates.md specifies an induction."""
    rows = rows_of(problem.arena)
    x = list(map(rounded, last))
    for _ in range(problem.steps):
        best = [(max if owner > 0 else min)(worths(choices, x, rounded)) for owner, choices in rows]
        x = [int(problem.fixed[v]) if problem.is_fixed[v] else best[v] for v in range(len(rows))]
    return x


def enumerated(problem, *, exactly=False):
    """A prover that tries every pair of positional strategies."""
    if isinstance(problem, Induction):
        lows, highs = zip(*pairs_of(problem.last), strict=True)
        return enclosing(list(zip(induced(problem, lows), induced(problem, highs), strict=True)))
    rows_of(problem.arena)  # asserts that the arena is valid
    if isinstance(problem, Average):
        objective = o.MeanPayoff() if problem.durations is None else o.TimeAverage(problem.durations)
    elif problem.missed:
        objective = o.RewardUntil(problem.is_final, problem.missed)
    else:
        objective = o.Total(problem.is_final)
    return exact(brute_force.positional_values(Game.on(problem.arena, objective=objective)))


def true_q_values(game):
    """The values of new positions, one for each choice, which have only that choice. No move leads to them."""
    rows, objective = rows_of(game), game.objective
    sources = [v for v, _ in choices_of(rows)]
    rows += [(0, [choice]) for _, choice in choices_of(rows)]
    if isinstance(objective, o.Discounted):
        objective = o.Discounted(vector(list(objective.factors) * 2))
    sets = {key: np.append(part, part[sources]) for key, part in vars(objective).items() if key in ("goal", "stay")}
    return true_values(game_of(rows, replace(objective, **sets)))[game.size :]
