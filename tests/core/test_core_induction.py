"""Backward induction against plain Fractions: exactly, and rounded as the specification says."""

from fractions import Fraction

import numpy as np
import pytest
from definitions import induced
from small_games import (
    DISTRIBUTIONS,
    HALF,
    MIXED,
    NEAR_OVERFLOW,
    THIRD,
    arena_of,
    array,
    drawn_mask,
    drawn_rows,
    enclosing,
    exact,
    pairs_of,
    rounding,
    rows_of,
    seeded,
    sign,
    values_of,
    worths,
)
from watching import rationed, reports_of

from exactbwr.core import limits
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.errors import BrokenProof, LimitError
from exactbwr.core.problems.induction import Induction, InductionProof
from exactbwr.runtime.progress import on_progress


def induce(problem, places, watch=None):
    with on_progress(rationed(len, 500)):  # no test here needs more steps
        return problem.proved(InductionProof(places), watch=watch)


def drawn_problem(rng, widths=(0,)):
    def options(small):
        size = rng.choice(NEAR_OVERFLOW)
        return rng.choice([small, small, small, (0, size), (0, -size)])

    distributions = rng.choice([DISTRIBUTIONS, DISTRIBUTIONS, [[HALF, HALF]], [[1]]])
    rows = drawn_rows(rng, rng.choice([(0,), options(MIXED)]), most=6, distributions=distributions)
    lows = rng.choices(options((0, 1, -1, THIRD, 2)), k=len(rows))
    last = enclosing([(low, low + rng.choice(widths)) for low in lows], rng.random() < 0.5)
    fixed = array(rng.choices(options((0, 1, -2)), k=len(rows)))
    return Induction(arena_of(rows), rng.randint(1, 4), last, drawn_mask(rng, len(rows), 0.2), fixed)


def free(rows, steps, last):
    return Induction(arena_of(rows), steps, exact(last), np.zeros(len(rows), dtype=bool), array([0] * len(rows)))


def test_an_exact_induction_gives_the_values():
    for rng in seeded("exact", 1 / 3):
        problem = drawn_problem(rng)
        assert values_of(induce(problem, None)) == induced(problem, problem.last.low)


def test_a_rounded_induction_rounds_outward():
    for rng in seeded("rounded", 1 / 2):
        problem, places = drawn_problem(rng, widths=(0, HALF)), rng.choice((0, 0, 1, 3, 60, 62, 70))
        lows = induced(problem, problem.last.low, rounding(places, -1))
        highs = induced(problem, problem.last.high, rounding(places, 1))
        assert pairs_of(induce(problem, places)) == list(zip(lows, highs, strict=True))


@pytest.mark.parametrize(("steps", "last", "reward"), [(4, 0, 2**61), (1, 2**62, 2**62), (5, 0, -(2**61))])
def test_a_sum_may_grow_past_int64(steps, last, reward):
    assert values_of(induce(free([(0, [[(0, reward, 1)]])], steps, [last]), 0)) == [last + steps * reward]


@pytest.mark.parametrize("steps", [1, 9])
def test_rounding_up_may_carry_a_sum_past_int64(steps):
    start = 2**63 - 1 - steps
    problem = free([(0, [[(0, Fraction(1, 100), 1)]])], steps, [start + THIRD])
    assert pairs_of(induce(problem, 0)) == [(start, 2**63)]


@pytest.mark.parametrize("places", [None, 1])
def test_no_step_leaves_the_last_payoffs(places):
    assert values_of(induce(free([(0, [[(0, 7, 1)]])], 0, [HALF]), places)) == [HALF]


def test_no_step_may_meet_a_long_reward():
    assert values_of(induce(free([(0, [[(0, 2**70, 1)]])], 0, [HALF]), 1)) == [HALF]


@pytest.mark.parametrize("rare", [Fraction(1, 2**63), Fraction(1, 2**70)])
def test_zeros_may_meet_long_weights(rare):
    assert values_of(induce(free([(0, [[(0, 0, rare), (0, 0, 1 - rare)]])], 1, [0]), 0)) == [0]


def order(numbers):
    return [[sign(a - b) for b in numbers] for a in numbers]


def test_the_watcher_sees_how_the_choices_compare():
    rows = [(WHITE, [[(0, 1, 1)], [(1, 0, HALF), (0, 0, HALF)]]), (BLACK, [[(1, 0, 1)], [(0, 3, 1)]])]
    problem = free(rows, 1, [0, 4])
    choices = [choice for _, own in rows_of(problem.arena) for choice in own]
    expected = order(worths(choices, [0, 4]))
    seen = []
    for places in (None, 3):
        induce(problem, places, lambda players, worth: seen.append((players, order(worth.tolist()))))
    assert seen == [((WHITE, BLACK), expected), ((WHITE,), expected), ((BLACK,), expected)]


def test_the_watcher_sees_each_bound_on_its_own():
    arena = arena_of([(WHITE, [[(0, 0, 1)], [(1, 0, 1)]]), (0, [[(1, 0, 1)]])])
    problem = Induction(arena, 1, enclosing([(0, 3), (1, 2)]), np.array([False, False]), array([0, 0]))
    best = {}
    induce(problem, 0, lambda players, worth: best.update({players: worth[:2].argmax()}))
    assert best == {(WHITE,): 1, (BLACK,): 0}


@pytest.mark.parametrize("places", [None, 4])
def test_values_that_have_settled_need_no_more_steps(places):
    rows = [(0, [[(0, 0, 1)]])] + [(0, [[(v, 1, 1)]]) for v in range(29)]
    assert values_of(induce(free(rows, 10**15, [0] * 30), places)) == list(range(30))


COUNTING = [(0, [[(0, 1, 1)]])]


def test_each_step_is_reported():
    reports = reports_of(lambda: free(COUNTING, 2, [0]).proved(InductionProof()))
    assert reports == ["backward induction, step 1 of 2", "backward induction, step 2 of 2"]


@pytest.mark.parametrize("places", [None, 0])
def test_the_limit_on_moves_is_judged_after_200_steps(monkeypatch, places):
    monkeypatch.setattr(limits, "INDUCTION_MOVES", 201 * 1001)  # each step counts as 1,000 moves more
    assert values_of(induce(free(COUNTING, 201, [0]), places)) == [201]
    monkeypatch.setattr(limits, "INDUCTION_MOVES", 201 * 1001 - 1)
    with pytest.raises(LimitError, match="201 steps on 1 moves are too many"):
        induce(free(COUNTING, 201, [0]), places)
    monkeypatch.setattr(limits, "INDUCTION_MOVES", 0)
    assert values_of(induce(free(COUNTING, 200, [0]), places)) == [200]


def test_the_limit_on_work_counts_the_bits_of_exact_numbers_only(monkeypatch):
    problem = free([(0, [[(0, 1, HALF), (0, 1, HALF)]])], 201, [0])
    work = 201 * 1002 * Fraction(201 * 201, 200)  # 2^200 has 201 bits
    monkeypatch.setattr(limits, "INDUCTION_WORK", work)
    assert values_of(induce(problem, None)) == [201]
    monkeypatch.setattr(limits, "INDUCTION_WORK", work - 1)
    with pytest.raises(LimitError, match="about 202 bits"):
        induce(problem, None)
    monkeypatch.setattr(limits, "INDUCTION_WORK", 0)
    assert values_of(induce(problem, 0)) == [201]


def test_a_proof_that_does_not_fit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "DIGITS", 9)
    problem = Induction(arena_of(COUNTING), 1, enclosing([(0, 1)]), np.array([False]), array([0]))
    assert pairs_of(induce(problem, 9)) == [(1, 2)]
    for places, cause in ((None, "needs exact values"), (-1, "number of places is from 0 to 9"), (10, "from 0 to 9")):
        with pytest.raises(BrokenProof, match=cause):
            induce(problem, places)
    with pytest.raises(BrokenProof, match="proof of value is of the wrong kind"):
        problem.proved(None)
