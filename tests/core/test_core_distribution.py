"""Where a chain is at some times, against Arb's matrix exponential."""

from fractions import Fraction

import numpy as np
import pytest
from small_games import HALF, THIRD, arena_of, chain_rows, pairs_of, seeded
from small_transients import after_poisson_steps, drawn_chain, encloses
from watching import interpreted, reports_of  # noqa: F401

from exactbwr.core.stepping.distribution import (
    common_unit,
    distributions_by_squaring,
    distributions_in_doubles,
    forward_roundings,
)
from exactbwr.core.stepping.doubles import Doubles
from exactbwr.core.stepping.poisson import Poisson
from exactbwr.core.stepping.rows import Rows

# Three moves enter position 1, and none enters the last.
FUNNEL = Rows.of(arena_of(chain_rows([(0, 0, HALF), (1, 0, HALF)], [(1, 0, 1)], [(1, 0, 1)])), np.arange(3))


@pytest.mark.parametrize(("cutoff", "width"), [(5, 1), (45, 2**-35)])
def test_a_pass_in_doubles_holds_each_distribution(cutoff, width):
    for rng in seeded("forward", 1 / 25):
        rows, matrix = drawn_chain(rng)
        start, means = rng.randrange(len(matrix)), [THIRD, Fraction(9), Fraction(0), Fraction(2)]
        found = distributions_in_doubles(rows, start, [Poisson.of(mean, cutoff) for mean in means])
        for enclosure, mean in zip(found, means, strict=True):
            assert encloses(enclosure, after_poisson_steps(matrix, mean)[start], width)


def test_the_depth_of_a_forward_pass_goes_by_the_moves_that_enter():
    assert forward_roundings(FUNNEL, steps=4) == 5 * (11 + 9)


@pytest.mark.parametrize("lacking", [1, 2**797])
def test_the_error_counts_the_lacking_mass_and_the_underflow_of_all_positions(lacking):
    """With these weights the pass itself rounds nothing that matters."""
    poisson = Poisson(Fraction(3), 800, 1, [2**799, 2**799 - lacking])
    first, second = 0.5, 0.5 - lacking / 2**800
    sums = np.array([first / 2 + second / 4, first / 2 + second * 3 / 4, 0])
    doubles = Doubles(Fraction(1), forward_roundings(FUNNEL, 3), spread=3)
    expected = doubles.enclosure(sums, sums, missing=Fraction(lacking, 2**800))
    assert pairs_of(*distributions_in_doubles(FUNNEL, 0, [poisson])) == pairs_of(expected)


def test_no_probability_exceeds_1():
    (found,) = distributions_in_doubles(FUNNEL, 1, [Poisson.of(HALF, 20)])
    assert found.high.at(1) == 1


@pytest.mark.parametrize(("cutoff", "width"), [(9, 1), (70, 2**-55)])
def test_squaring_holds_each_distribution(cutoff, width):
    for rng in seeded("squared", 1 / 25):
        rows, matrix = drawn_chain(rng)
        start, multiples = rng.randrange(len(matrix)), [1, 10, 0, 3]
        found = distributions_by_squaring(rows, start, Poisson.of(THIRD, cutoff), multiples)
        for enclosure, multiple in zip(found, multiples, strict=True):
            assert encloses(enclosure, after_poisson_steps(matrix, multiple * THIRD)[start], width)
            assert set(enclosure.high - enclosure.low) == {1 - sum(enclosure.low)}


def test_both_ways_report_their_progress():
    reports = reports_of(lambda: distributions_in_doubles(FUNNEL, 0, [Poisson(Fraction(20), 1, 19, [1])]))
    assert reports == ["uniformisation, step 1 of 20", "uniformisation, step 17 of 20"]
    reports = reports_of(lambda: distributions_by_squaring(FUNNEL, 0, Poisson.of(HALF, 4), [2]))
    assert reports[-2:] == ["squaring the matrix, 1 of 2 times", "squaring the matrix, 2 of 2 times"]


@pytest.mark.parametrize(("times", "unit"), [([4, 6], 2), ([HALF, 2 * THIRD, 0], HALF * THIRD), ([0], 0)])
def test_the_common_unit_of_some_times(times, unit):
    assert common_unit(list(map(Fraction, times))) == unit
