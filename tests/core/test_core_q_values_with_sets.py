"""A choice with a set of distributions is worth what its best vertex for nature is."""

import math

import numpy as np
import pytest
from small_games import HALF, MIXED, THIRD, choices_of, drawn_mask, enclosing, pairs_of, seeded, vector
from small_sets import best_for, drawn_set_rows, game_with_sets, vertices

from exactbwr.core import objectives as o
from exactbwr.core.arena import BLACK, WHITE


def drawn_objective(rng, kind, rows):
    """With the positions that it decides, and each choice's factor."""
    count = len(choices_of(rows))
    if kind == "discounted":
        factors = rng.choices((0, THIRD, HALF, 1), k=count)
        return o.Discounted(vector(factors)), [False] * len(rows), factors
    goal = drawn_mask(rng, len(rows), 0.2)
    return o.Total(goal) if kind == "total" else o.Reach(np.ones_like(goal), goal), goal, [1] * count


def worth(vertex, x, factor, uses_rewards):
    return sum(p * (r * uses_rewards + (factor and factor * x[t])) for t, r, p in vertex)


@pytest.mark.parametrize("kind", ["total", "discounted", "reach"])
def test_each_end_of_a_q_value_is_that_of_its_own_best_vertex(kind):
    for rng in seeded(f"q-values with sets {kind}", 1 / 10):
        rows, nature = drawn_set_rows(rng, size=4), rng.choice((WHITE, BLACK))
        objective, is_decided, factors = drawn_objective(rng, kind, rows)
        numbers = (*MIXED, 3, rng.choice((math.inf, -math.inf)))
        lows = [0 if decided else rng.choice(numbers) for decided in is_decided]
        highs = [low + rng.choice((0, 1, 4)) for low in lows]
        expected = [
            tuple(
                x[v]
                if is_decided[v]
                else best_for(nature)(worth(vertex, x, factor, kind != "reach") for vertex in vertices(choice))
                for x in (lows, highs)
            )
            for (v, choice), factor in zip(choices_of(rows), factors, strict=True)
        ]
        game = game_with_sets(rows, nature, objective)
        assert game.has_q_values
        assert pairs_of(game.q_values(enclosing(list(zip(lows, highs, strict=True))))) == expected
