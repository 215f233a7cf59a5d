"""Games whose values are past the range of floats are solved rightly, and without a warning."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import exactbwr
from exactbwr.core.objectives import Total

LENGTH = 50


def slow_ladder(chance):
    """Each rung is left with this chance, or with twice that. Each step earns 1."""
    rungs = {v: [[(v, 1, 1 - p), (v + 1, 1, p)] for p in (2 * chance, chance)] for v in range(LENGTH)}
    game = exactbwr.Game.of(white=rungs, random={LENGTH: [LENGTH]}, start=0)
    return replace(game, objective=Total(np.arange(game.size) == LENGTH))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("exponent", [305, 308, 310, 320, 400])
@pytest.mark.parametrize("options", [{}, {"precision": 1e-6}, {"precision": 1e-6, "relative": True}])
def test_a_sum_that_overflows(exponent, options):
    solution = exactbwr.solve(slow_ladder(Fraction(1, 10**exponent)), **options)
    assert solution.lower[0] <= LENGTH * 10**exponent <= solution.upper[0]
