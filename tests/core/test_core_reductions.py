"""Each reduction keeps the values, and Q-values follow from them.

The problems are solved by enumeration, so the solver plays no part.
"""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from definitions import enumerated, true_q_values, true_values
from small_games import (
    COSTS,
    GAINS,
    HALF,
    MIXED,
    THIRD,
    arena_of,
    choices_of,
    drawn_mask,
    drawn_rows,
    enclosing,
    exact,
    game_of,
    pairs_of,
    rows_of,
    seeded,
    sign,
    values_of,
    vector,
)

from exactbwr.core import objectives as o
from exactbwr.core.errors import UnsupportedError
from exactbwr.core.problems.average import Average


def until(rng, rows, first=0, last=None):
    return o.Reach(drawn_mask(rng, len(rows), 0.8), drawn_mask(rng, len(rows), 0.35), first, last, rng.random() < 0.5)


def per_choice(rng, rows, options):
    return vector([rng.choice(options) for _ in choices_of(rows)], rng.random() < 0.5)


OBJECTIVES = {
    "mean payoff": (MIXED, lambda rng, rows: o.MeanPayoff()),
    "time average": (MIXED, lambda rng, rows: o.TimeAverage(per_choice(rng, rows, (1, THIRD, 5)))),
    "total": (COSTS, lambda rng, rows: o.Total(drawn_mask(rng, len(rows), 0.3))),
    "gains until": (GAINS, lambda rng, rows: o.RewardUntil(drawn_mask(rng, len(rows), 0.4), 1)),
    "costs until": (COSTS, lambda rng, rows: o.RewardUntil(drawn_mask(rng, len(rows), 0.4), -1)),
    "discounted": (MIXED, lambda rng, rows: o.Discounted(per_choice(rng, rows, (0, HALF, Fraction(9, 10))))),
    "horizon": (MIXED, lambda rng, rows: o.Horizon(rng.randrange(4), vector([rng.choice(MIXED) for _ in rows]))),
    "until": (MIXED, until),
    "until from a step": (MIXED, lambda rng, rows: until(rng, rows, rng.randint(1, 2))),
    "until by a step": (MIXED, lambda rng, rows: until(rng, rows, 0, rng.randrange(3))),
    "until in an interval": (MIXED, lambda rng, rows: until(rng, rows, rng.randint(1, 2), rng.randint(2, 3))),
}


def drawn_games(kind, most=3):
    rewards, objective = OBJECTIVES[kind]
    for rng in seeded(kind, 1 / 8 if kind.startswith("until") else 1 / 20):
        rows = drawn_rows(rng, rewards, most)
        yield game_of(rows, objective(rng, rows))


@pytest.mark.parametrize("kind", OBJECTIVES)
def test_the_problems_give_the_values_of_the_definition(kind):
    for game in drawn_games(kind):
        assert values_of(game.objective.values(game, enumerated)) == true_values(game)


@pytest.mark.parametrize(
    ("first", "last", "steps"), [(0, None, [None]), (0, 5, [5]), (1, None, [None, 1]), (2, 5, [3, 2])]
)
def test_reaching_has_the_problems_that_the_specification_lists(first, last, steps):
    """A sum has no steps."""
    asked = []

    def prove(problem, *, exactly=False):
        assert not exactly  # bounds are enough
        asked.append(getattr(problem, "steps", None))
        return enumerated(problem)

    objective = o.Reach(np.array([True]), np.array([False]), first, last)
    objective.values(arena_of([(0, [[(0, 0, 1)]])]), prove)
    assert objective.step_count == sum(filter(None, steps))
    assert asked == steps


def test_a_discount_is_the_sum_that_the_specification_describes():
    for rng in seeded("stopped", 1 / 5):
        rows = drawn_rows(rng)
        factors = per_choice(rng, rows, (0, HALF, 2 * THIRD, 1))
        end = len(rows)
        expected = [(owner, []) for owner, _ in rows] + [(0, [[(end, 0, 1)]])]
        for (v, choice), factor in zip(choices_of(rows), factors, strict=True):
            moves = [(t, r, p * factor) for t, r, p in choice]
            moves.append((end, sum(p * r for _, r, p in choice), 1 - factor))
            expected[v][1].append([move for move in moves if move[2]])
        problem = o.Discounted(factors).as_total_reward(arena_of(rows))
        assert rows_of(problem.arena) == expected
        assert (problem.is_final.tolist(), problem.missed) == ([False] * end + [True], 0)


@pytest.mark.parametrize("kind", OBJECTIVES)
def test_a_mean_payoff_form_has_the_same_values(kind):
    for game in drawn_games(kind, most=2):
        form = game.objective.as_mean_payoff(game)
        assert (form is not None) == (kind in ("mean payoff", "until"))
        if form is not None:
            assert values_of(enumerated(Average(form))) == true_values(game)


def parity_winners(rows, priorities):
    """By following each pair of positional strategies into its cycle. White is 1, and Black is -1."""

    def winner(strategy, v):
        path = []
        while v not in path:
            path.append(v)
            v = rows[v][1][strategy[v]][0][0]
        return (-1) ** max(priorities[u] for u in path[path.index(v) :])

    replies = {}
    for strategy in product(*(range(len(own)) for _, own in rows)):
        whites = tuple(index for index, (owner, _) in zip(strategy, rows, strict=True) if owner == 1)
        replies.setdefault(whites, []).append(strategy)
    return [max(min(winner(s, v) for s in pairs) for pairs in replies.values()) for v in range(len(rows))]


def test_the_sign_of_a_parity_games_value_gives_the_winner():
    for rng in seeded("parity", 1 / 10):
        rows = drawn_rows(rng, most=3, owners=(1, -1), distributions=[[1]])
        priorities = [rng.randrange(5) for _ in rows]
        values = values_of(o.Parity(np.array(priorities)).values(arena_of(rows), enumerated))
        assert list(map(sign, values)) == parity_winners(rows, priorities)


def test_priorities_are_compressed_as_specified():
    loops = arena_of([(0, [[(v, 0, 1)]]) for v in range(5)])
    assert list(o.Parity(np.array([8, 3, 1, 4, 11])).as_mean_payoff(loops).rewards) == [25, -5, -5, 25, -125]
    assert list(o.Parity(np.array([2, 2, 4, 6, 7])).as_mean_payoff(loops).rewards) == [1, 1, 1, 1, -5]


@pytest.mark.parametrize("kind", OBJECTIVES)
def test_q_values_are_the_values_of_making_each_choice_once(kind):
    for game in drawn_games(kind, most=2):
        values = exact(true_values(game))
        if kind in ("total", "gains until", "costs until", "discounted", "until"):
            assert values_of(game.q_values(values)) == true_q_values(game)
        else:
            with pytest.raises(UnsupportedError):
                game.q_values(values)


@pytest.mark.parametrize("infinity", [math.inf, -math.inf])
def test_only_a_factor_of_0_hides_an_infinite_successor(infinity):
    rows = [(1, [[(1, 5, 1)], [(1, 5, 1)], [(0, 5, 1)]]), (0, [[(1, 0, 1)]])]
    game = game_of(rows, o.Discounted(vector([0, HALF, HALF, 1])))
    q_values = game.q_values(enclosing([(2, 4), (infinity, infinity)]))
    assert pairs_of(q_values) == [(5, 5), (infinity, infinity), (6, 7), (infinity, infinity)]


@pytest.mark.parametrize("objective", [o.Total, o.RewardUntil])
def test_a_q_value_of_a_sum_adds_the_reward_to_the_value_ahead(objective):
    rows = [(1, [[(1, 1, 1)], [(2, 2, 1)]]), (0, [[(2, 5, 1)]]), (0, [[(2, 9, 1)]])]
    game = game_of(rows, objective(np.array([False, False, True])))
    assert values_of(game.q_values(exact([6, 5, 0]))) == [6, 2, 5, 0]
