"""The sign of each choice's drift, against Fractions: at ties, and where int64 would overflow."""

from fractions import Fraction

import numpy as np
import pytest
from small_games import (
    DISTRIBUTIONS,
    HALF,
    MIXED,
    NEAR_OVERFLOW,
    THIRD,
    arena_of,
    choices_of,
    drawn_mask,
    drawn_rows,
    seeded,
    sign,
    vector,
)

from exactbwr.core.arena import Arena
from exactbwr.core.problems.drifts import drift_signs
from exactbwr.core.rationals import Rationals

LOPSIDED = [[Fraction(1, total), Fraction(total - 1, total)] for total in (2**31, 2**62, 2**63, 2**70)]


def some_numbers(rng):
    """A few of one size, so that each of the checker's sums and products gets its turn to overflow."""
    size = rng.choice(NEAR_OVERFLOW)
    dens = rng.choice([(1,), (1,), (1, 2, 3), (rng.choice(NEAR_OVERFLOW), 5)])
    nums = rng.choice([(size, size - 1), (-size, 1 - size), (size, -size, 0, 1), (-size, 1), (size, -1)])
    return [Fraction(num, den) for num in nums for den in dens]


def test_drifts_have_the_signs_that_fractions_give():
    for rng in seeded("drifts", 4):
        rewards = rng.choice([MIXED, some_numbers(rng)])
        rows = drawn_rows(rng, rewards, distributions=rng.choice([DISTRIBUTIONS, DISTRIBUTIONS, LOPSIDED, [[1]]]))
        options = some_numbers(rng)
        x = [rng.choice(options) for _ in rows]
        earns = rng.random() < 0.6
        true = [sum(p * (r * earns + x[t]) for t, r, p in choice) - x[v] for v, choice in choices_of(rows)]
        cost = None
        if rng.random() < 0.5:
            costs = [rng.choice([drift, drift + 1, drift - THIRD, *options[:2]]) for drift in true]
            true = [drift - paid for drift, paid in zip(true, costs, strict=True)]
            cost = vector(costs, rng.random() < 0.6)
        asked = drawn_mask(rng, len(true), 0.8)
        arena, x = arena_of(rows, shared=rng.random() < 0.6), vector(x, shared=rng.random() < 0.6)
        found = drift_signs(arena, asked, x, with_rewards=earns, cost=cost)
        assert found.tolist() == [sign(drift) * is_asked for drift, is_asked in zip(true, asked, strict=True)]


@pytest.mark.parametrize("size", [2**61, 2**62 - 1, 2**62, 2**63 - 1, -(2**62), -(2**62) - 1, -(2**63)])
@pytest.mark.parametrize("chances", [[1], [HALF, HALF], [THIRD] * 3, [THIRD, 2 * THIRD]])
def test_a_sum_at_the_edge_of_int64_keeps_its_sign(size, chances):
    arena = arena_of([(0, [[(1, size, p) for p in chances]]), (0, [[(1, 0, 1)]])])
    for earns in (True, False):
        assert drift_signs(arena, np.array([True, True]), vector([0, size]), with_rewards=earns).tolist() == [
            sign(size),
            0,
        ]


def test_zeros_may_meet_a_long_denominator():
    arena = arena_of([(0, [[(0, Fraction(1, 2**70), 1)]])])
    assert drift_signs(arena, np.array([True]), vector([0]), with_rewards=True).tolist() == [1]


def test_the_longest_choice_decides_whether_a_sum_fits():
    arena = arena_of([(0, [[(1, 0, HALF)] * 2, [(1, 0, Fraction(1, 8))] * 8]), (0, [[(1, 0, 1)]])])
    assert drift_signs(arena, np.array([True, True, False]), vector([0, 2**60]), with_rewards=False).tolist() == [
        1,
        1,
        0,
    ]


def test_a_product_that_would_wrap_to_zero_keeps_its_sign():
    arena = arena_of([(0, [[(0, -(2**62), Fraction(4, 5)), (0, 0, Fraction(1, 5))]])])
    assert drift_signs(arena, np.array([True]), vector([0]), with_rewards=True).tolist() == [-1]


def test_no_choice_of_a_large_arena_is_skipped():
    positions, starts = np.arange(100_000), np.arange(100_001)
    rewards = np.where(positions % 3, 1, -1)
    loops = Arena(0 * positions, starts, starts, positions, np.ones_like(positions), Rationals(rewards))
    assert np.array_equal(drift_signs(loops, positions >= 0, Rationals(0 * positions), with_rewards=True), rewards)
