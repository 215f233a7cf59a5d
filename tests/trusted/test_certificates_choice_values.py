"""Q-values: against their formula on any bounds, and against the value of a position that has only that choice."""

import math

import brute_force
import numpy as np
import pytest
from definitions import q_values
from small_games import (
    COSTS,
    GAINS,
    HALF,
    MIXED,
    THIRD,
    choices_of,
    drawn_mask,
    drawn_rows,
    enclosing,
    exact,
    game_of,
    pairs_of,
    seeded,
    values_of,
    vector,
)

from exactbwr.certificates.choice_values import choice_values
from exactbwr.core import objectives as o
from exactbwr.core.errors import UnsupportedError

KINDS = ["until", "total", "reward until", "discounted"]


def drawn_objective(rng, kind, rows, missed=1):
    """With the positions at which the payoff is settled."""
    goal, stay = drawn_mask(rng, len(rows), 0.3), drawn_mask(rng, len(rows), 0.8)
    factors = vector([rng.choice((0, HALF, THIRD)) for _ in choices_of(rows)])
    return {
        "until": (o.Reach(stay, goal, is_negated=rng.random() < 0.5), goal | ~stay),
        "total": (o.Total(goal), goal),
        "reward until": (o.RewardUntil(goal, missed), goal),
        "discounted": (o.Discounted(factors), goal & False),
    }[kind]


@pytest.mark.parametrize("kind", KINDS)
def test_both_ends_follow_the_formula(kind):
    for rng in seeded(f"formula {kind}", 1 / 5):
        rows = drawn_rows(rng)
        objective, is_settled = drawn_objective(rng, kind, rows)
        infinity = rng.choice((math.inf, -math.inf)) if kind in ("total", "reward until") else 1
        lows = [rng.choice(MIXED if settled else (*MIXED, infinity)) for settled in is_settled]
        width = rng.choice((0, 1))
        bounds = [(low, low + width) for low in lows]
        expected = []
        for c, (v, choice) in enumerate(choices_of(rows)):
            factor = objective.factors.at(c) if kind == "discounted" else 1
            earned = 0 if kind == "until" else sum(p * r for _, r, p in choice)
            ends = tuple(earned + factor * sum(p * bounds[t][end] for t, _, p in choice) for end in (0, 1))
            expected.append(bounds[v] if is_settled[v] else ends)
        assert pairs_of(choice_values(game_of(rows, objective), enclosing(bounds))) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_a_choice_is_worth_what_a_position_with_only_that_choice_is(kind):
    for rng in seeded(f"forced {kind}", 1 / 20):
        gainer = rng.choice((1, -1))
        rows = drawn_rows(rng, GAINS if gainer > 0 else COSTS, most=3)
        objective, _ = drawn_objective(rng, kind, rows, gainer)
        game = game_of(rows, objective)
        assert values_of(choice_values(game, exact(brute_force.values(game)))) == q_values(game)


ALL = np.array([True])


@pytest.mark.parametrize(
    "objective",
    [o.MeanPayoff(), o.RewardIfReached(ALL), o.Horizon(1, vector([0])), o.Reach(ALL, ALL, 1), o.Reach(ALL, ALL, 0, 3)],
)
def test_other_objectives_have_no_q_values(objective):
    with pytest.raises(UnsupportedError, match="Q-values are defined for"):
        choice_values(game_of([(0, [[(0, 0, 1)]])], objective), exact([0]))
