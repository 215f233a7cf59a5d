"""An induction in doubles holds the values in plain Fractions, and is widened as proofs_notes/rounding.md says."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from definitions import induced
from small_games import (
    EXAMPLES,
    GAINS,
    HALF,
    MIXED,
    THIRD,
    arena_of,
    array,
    chain_rows,
    drawn_mask,
    drawn_rows,
    enclosing,
    exact,
    mask,
    pairs_of,
    seeded,
)
from watching import interpreted, rationed, reports_of  # noqa: F401

from exactbwr.core import limits
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.errors import LimitError
from exactbwr.core.problems import induction
from exactbwr.core.problems.induction import Induction, InductionProof
from exactbwr.core.stepping import stepper
from exactbwr.core.stepping.doubles import Doubles

IN_DOUBLES = InductionProof("doubles")
COUNTING = chain_rows([(0, 1, 1)])


@pytest.fixture(autouse=True)
def _every_loop_ends(monkeypatch):
    monkeypatch.setattr(induction, "report", rationed(induction.report, 10 * EXAMPLES + 100))


def problem_of(rows, steps, last, fixed=None):
    """`fixed` maps positions to their payoffs."""
    fixed, size = fixed or {}, len(rows)
    payoffs = array([fixed.get(v, 0) for v in range(size)])
    return Induction(arena_of(rows), steps, exact(last), mask(size, list(fixed)), payoffs)


@pytest.mark.parametrize("numbers", [GAINS, MIXED])
def test_the_bounds_are_just_outside_the_values(numbers):
    for rng in seeded("in doubles", 1 / 8):
        rows, width = drawn_rows(rng, numbers), rng.choice((0, HALF))
        lows = [rng.choice(numbers) * THIRD for _ in rows]
        last, fixed = enclosing([(low, low + width) for low in lows]), array(rng.choices(numbers[:-1], k=len(rows)))
        problem = Induction(arena_of(rows), rng.randint(1, 8), last, drawn_mask(rng, len(rows), 0.2), fixed)
        found = problem.proved(IN_DOUBLES)
        for v, (low, high) in enumerate(zip(induced(problem, last.low), induced(problem, last.high), strict=True)):
            slack = 0 if problem.is_fixed[v] else Fraction(1, 2**35)
            assert low - slack <= found.low.at(v) <= low
            assert high <= found.high.at(v) <= high + slack


@pytest.mark.parametrize(
    ("reward", "last", "fixed", "bound", "is_signed"),
    [
        (2, (0, 7), 1, 13, False),
        (0, (0, 1), 8, 8, False),
        (-2, (0, 7), 1, 13, True),
        (2, (-9, 7), 1, 15, True),
        (2, (-1, 7), 1, 13, True),
        (2, (0, 7), -8, 14, True),
    ],
)
def test_one_negative_number_makes_the_error_a_share_of_the_largest_value(reward, last, fixed, bound, is_signed):
    """These numbers need no rounding. Three steps on a row of two moves count as 4 · 10 roundings."""
    problem = problem_of(chain_rows([(0, reward, HALF), (1, reward, HALF)], [(1, 0, 1)]), 3, [0, 0], {1: fixed})
    problem = replace(problem, last=enclosing([last, (1, 1)]))
    low, high = (np.array(induced(problem, end), dtype=float) for end in (problem.last.low, problem.last.high))
    doubles = Doubles(Fraction(bound), 40)
    expected = doubles.signed_enclosure(low, high) if is_signed else doubles.enclosure(low, high)
    assert pairs_of(problem.proved(IN_DOUBLES)) == [expected.ends(0), (fixed, fixed)]


def test_no_step_leaves_the_last_payoffs_exact():
    assert pairs_of(problem_of(COUNTING, 0, [THIRD]).proved(IN_DOUBLES)) == [(THIRD, THIRD)]


def test_the_watcher_sees_every_step_of_one_pass_or_of_two():
    problem = problem_of([(0, [[(0, 0, 1)]]), (WHITE, [[(1, 1, 1)], [(0, 0, 1)]])], 3, [5, 0], {0: 5})

    def seen(problem):
        steps = []
        problem.proved(IN_DOUBLES, watch=lambda players, worth: steps.append((players, worth.tolist())))
        return steps

    assert seen(problem) == [((WHITE, BLACK), [0, stays, 5]) for stays in (1, 6, 7)]
    vague = replace(problem, steps=1, last=enclosing([(5, 5), (0, 2)]))
    assert seen(vague) == [((WHITE,), [0, 1, 5]), ((BLACK,), [0, 3, 5])]


def test_values_that_have_settled_need_no_more_steps():
    problem = problem_of(chain_rows([(1, 1, 1)], [(1, 0, 1)]), 1000, [0, 0])
    low, high = problem.proved(IN_DOUBLES).ends(0)
    assert 0.999 < low < 1 < high < 1.001
    assert len(reports_of(lambda: problem.proved(IN_DOUBLES))) == 1


def test_the_stretches_between_reports_grow_up_to_the_longest(monkeypatch):
    monkeypatch.setattr(stepper, "_LONGEST_STRETCH", 5)
    reports = reports_of(lambda: problem_of(COUNTING, 20, [0]).proved(IN_DOUBLES))
    assert reports == [f"backward induction, step {step} of 20" for step in (1, 3, 7, 13, 19)]


def test_doubles_have_their_own_limit_on_moves(monkeypatch):
    problem = problem_of(COUNTING, 300, [0])
    monkeypatch.setattr(limits, "INDUCTION_MOVES", 0)
    monkeypatch.setattr(limits, "DOUBLE_MOVES", 300 * 1001)
    assert problem.proved(IN_DOUBLES).high.at(0) == 300
    monkeypatch.setattr(limits, "DOUBLE_MOVES", 300 * 1001 - 1)
    with pytest.raises(LimitError, match="300 steps on 1 moves are too many"):
        problem.proved(IN_DOUBLES)
