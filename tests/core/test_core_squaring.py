"""The matrices of long times, against the specification and Arb's matrix exponential."""

import math
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from flint import fmpz_mat
from small_games import HALF, THIRD, arena_of, chain_rows, drawn_mask, drawn_rows, rounding, seeded
from small_transients import after_poisson_steps, drawn_chain, poisson_weights, product, short_time_matrix
from watching import reports_of

from exactbwr.core import limits
from exactbwr.core.errors import LimitError
from exactbwr.core.stepping.poisson import Poisson
from exactbwr.core.stepping.rows import Rows
from exactbwr.core.stepping.squaring import LowerMatrix, doublings, require_affordable


def fractions_of(matrix):
    return [[Fraction(entry, 2**matrix.places) for entry in row] for row in matrix.rows()]


def test_the_matrices_are_the_specified_ones():
    for rng in seeded("doublings", 1 / 10):
        plain = drawn_rows(rng, (0,), owners=(0,))
        positions = np.flatnonzero(drawn_mask(rng, len(plain), 0.7))
        mean, cutoff = rng.choice((THIRD, 5 * HALF)), rng.choice((4, 9))
        down, steps = rounding(cutoff, -1), {v: plain[v][1][0] for v in positions}
        expected = short_time_matrix(steps, poisson_weights(mean, cutoff), down)
        for matrix in islice(doublings(Rows.of(arena_of(plain), positions), Poisson.of(mean, cutoff)), 3):
            assert fractions_of(matrix) == expected
            expected = product(expected, expected, down)


def test_each_entry_is_a_little_below_the_true_one():
    for rng in seeded("below", 1 / 40):
        rows, one_step = drawn_chain(rng)
        matrix = next(islice(doublings(rows, Poisson.of(THIRD, 80)), 5, None))
        for row, truths in zip(fractions_of(matrix)[:-1], after_poisson_steps(one_step, 32 * THIRD), strict=True):
            assert all(0 <= truth - entry < 2**-65 for entry, truth in zip(row[:-1], truths, strict=True))


def test_the_mass_that_a_row_lacks_may_lie_at_the_largest_value():
    matrix = LowerMatrix(fmpz_mat([[2, 3, 1], [1, 6, 0], [0, 0, 7]]), places=3)
    lower, upper = matrix.expectations(np.array([10, 17], dtype=object), np.array([11, 26], dtype=object))
    assert lower.tolist() == [(2 * 10 + 3 * 17) // 8, (10 + 6 * 17) // 8]
    assert upper.tolist() == [math.ceil((2 * 11 + (3 + 2) * 26) / 8), math.ceil((11 + (6 + 1) * 26) / 8)]


def test_each_term_is_reported():
    rows = Rows.of(arena_of(chain_rows([(0, 0, 1)])), np.arange(1))
    reports = reports_of(lambda: next(doublings(rows, Poisson(HALF, 2, 0, [2, 1]))))
    assert reports == ["the matrix of a short time, 1 terms left", "the matrix of a short time, 0 terms left"]


@pytest.mark.parametrize(("bits", "counted"), [(10, 64), (100, 100), (4_000, 12_000)])
def test_the_limit_on_products_times_entries_times_bits(monkeypatch, bits, counted):
    work = 7 * (5 + 20) ** 3 * counted  # a matrix counts as 20 rows larger
    monkeypatch.setattr(limits, "SQUARING_WORK", work)
    require_affordable(5, 7, bits)
    monkeypatch.setattr(limits, "SQUARING_WORK", work - 1)
    with pytest.raises(LimitError, match=rf"5 state\(s\) to {bits:,} bits"):
        require_affordable(5, 7, bits)
