"""The equations of a policy's step, and the errors and limits that proofs_notes/rounding.md gives it."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from small_games import HALF, THIRD, array, chain_rows, enclosing, exact, game_of, mask, pairs_of, vector
from watching import interpreted  # noqa: F401

from exactbwr.core import objectives as o
from exactbwr.core.errors import BrokenProof
from exactbwr.core.stepping import policy
from exactbwr.core.stepping.policy import Equations, PolicyStep
from exactbwr.core.uncertainty import Uncertainty

UNIT = 2.0**-52
LOOP = chain_rows([(0, 1, 1)])


def equations_of(rows, objective):
    return Equations.of(game_of(rows, objective), exact([0] * len(rows)))


def step_of(rows, objective, weights=None):
    return PolicyStep(equations_of(rows, objective), np.array(weights or [1.0] * len(rows)))


def test_a_position_with_a_known_payoff_earns_it_and_has_no_future():
    rows = chain_rows([(0, 4, HALF), (1, 2, HALF)], [(0, 9, 1)])
    game = game_of(rows, o.Total(mask(2, [1])))
    equations = Equations.of(game, enclosing([(0, 9), (5, 5)]))
    assert (equations.rewards.tolist(), equations.chances.tolist()) == ([3, 5], [0.5, 0.5, 0])
    assert (equations.steps, equations.final) == (1, None)
    assert Equations.of(game, enclosing([(9, 9), (5, 6)])) is None


def test_sets_of_distributions_have_no_equations():
    sets = Uncertainty(1, array([0, 1]), *map(array, ([1], [0], [1], [1])))
    game = replace(game_of(LOOP, o.Horizon(1, vector([0]))), weights=array([0]), uncertainty=sets)
    assert Equations.of(game, exact([0])) is None


@pytest.mark.parametrize("beyond", [0, 1])
def test_the_limits_on_rewards_payoffs_and_steps_times_moves(beyond):
    two_moves = chain_rows([(0, 0, HALF)] * 2)
    cases = [
        (chain_rows([(0, -(2**60) - beyond, 1)]), o.Horizon(1, vector([0]))),
        (LOOP * 2, o.Horizon(1, vector([0, -(2**60) - beyond]))),
        (two_moves, o.Horizon(2**27 + beyond, vector([0]))),
    ]
    assert [equations_of(*case) is None for case in cases] == [beyond] * 3


@pytest.mark.parametrize("most", [1, 2])
def test_without_a_horizon_the_moves_count_once(monkeypatch, most):
    monkeypatch.setattr(policy, "_MOST_MOVES", most)
    assert (equations_of(chain_rows([(0, 0, HALF)] * 2), o.Discounted(vector([HALF]))) is None) == (most < 2)


DECISION = [(1, [[(0, -5, THIRD)] * 3, [(1, 2, 1)]]), (0, [[(1, 0, 1)]])]
DISCOUNTED = o.Discounted(vector([HALF] * 3))


def test_weights_run_from_0_to_2_and_sum_to_at_least_a_half():
    assert step_of(DECISION, DISCOUNTED, [0, 2, 0.5]).rewards.tolist() == [2, 0]
    for weights in ([0, 2.1, 1], [0, 2, 0.49]):
        with pytest.raises(BrokenProof, match="no policy"):
            step_of(DECISION, DISCOUNTED, weights)


def test_the_error_of_a_step_counts_its_moves_and_choices():
    step = step_of(DECISION, DISCOUNTED, [1, 1, 1])
    assert step.errors(7).tolist() == [depth * (1 + 5 + 7) * UNIT for depth in (4 + 2 * 2 + 8, 1 + 2 + 8)]
    assert step.errors(2.0**60)[1] == 11 * 2**8
    with pytest.raises(BrokenProof, match="too large"):
        step.errors(math.nextafter(2.0**60, math.inf))


@pytest.mark.parametrize("side", [-1, 1])
def test_a_bound_must_be_more_than_the_error_from_its_step(side):
    """Each step gives 1, and the other bound is the largest number."""
    step, edge = step_of(LOOP, o.Discounted(vector([0]))), 1 + side * 11 * (1 + 1 + 4) * UNIT

    def between(bound):
        return step.values_between(*(np.array([end]) for end in sorted((bound, -4.0 * side))))

    assert edge + side * UNIT in pairs_of(between(edge + side * UNIT))[0]
    with pytest.raises(BrokenProof, match="inward"):
        between(edge)


@pytest.mark.parametrize(("low", "high"), [([0.9, -1], [3, 1]), ([-3, -1], [1.1, 1])])
def test_one_step_must_move_the_bounds_inward_even_if_two_would(low, high):
    step = step_of(chain_rows([(1, 1, 1)], [(1, 0, 1)]), o.Discounted(vector([HALF, 0])))
    with pytest.raises(BrokenProof, match="inward"):
        step.values_between(np.array(low, dtype=float), np.array(high, dtype=float))


def test_a_horizon_pays_the_error_once_for_its_payoffs_and_once_for_each_step():
    """These numbers need no rounding."""
    step = step_of(chain_rows([(0, 2, 1)]), o.Horizon(3, vector([-9])))
    error = Fraction(11 * (1 + 2 + 2 * (1 + 9 + 3 * 2)) * UNIT)
    low, high = step.values_within_horizon().ends(0)
    assert abs(low - (-3 - 4 * error)) <= 8 * UNIT
    assert abs(high - (-3 + 4 * error)) <= 8 * UNIT


@pytest.mark.parametrize("largest", [3.0, 5.0, 2.0**60])
@pytest.mark.parametrize("side", [-1, 1])
def test_the_bounds_are_rounded_outward_to_61_bits(largest, side):
    step = step_of(chain_rows([(0, 0, 1)], [(1, 0, 1)]), o.Discounted(vector([0, 0])))
    unit = 2.0 ** (math.frexp(largest)[1] - 61)
    small, outer = (2**20 + 0.25) * unit, (2**20 + 1) * unit
    low, high = sorted((side * largest, -side * small))
    found = step.values_between(np.array([low, -small]), np.array([high, small]))
    assert pairs_of(found) == [tuple(sorted((side * largest, -side * outer))), (-outer, outer)]
