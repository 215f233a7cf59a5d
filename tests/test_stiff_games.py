"""Games in which a play takes ages to leave some region, and the vanishing discount that solves them."""

import os
import random
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given

import exactbwr
from exactbwr import Game
from exactbwr.chains.float_solvers import Singular
from exactbwr.chains.state_reduction import Discounting, Order, StateReduction, Tolerance
from exactbwr.core.objectives import Discounted, TimeAverage
from exactbwr.core.rationals import Rationals
from exactbwr.enumeration import enumerate_values
from exactbwr.graphs.end_components import end_components
from exactbwr.solver.averages import stages as averages
from exactbwr.solver.sums import stages as sums
from exactbwr.solver.tuning import TUNING
from exactbwr.testing import games
from exactbwr.testing.objectives import has_objective, with_objective
from exactbwr.testing.shapes import Seeded, Shape

COUNT = int(os.environ.get("EXACTBWR_EXAMPLES", 200))
GAP = Fraction(1, 10**6)
small_games = games(bwr=False, max_positions=6)


@contextmanager
def without_exact_stages():
    with (
        patch.multiple(averages, _evaluated=None, _exact_stage=None),
        patch.multiple(sums, lumped_sums=None, _exact_sums=None, _exact_stage=None),
    ):
        yield


@contextmanager
def only_the_vanishing_discount():
    def no_floats_for_an_average(problem, precision):
        yield None
        return problem.arena.first_choices.copy(), precision.gap, False

    def no_floats_for_a_sum(qualitative, precision):
        yield None
        return qualitative.progressive(qualitative.open_game.first_choices.copy())

    with (
        without_exact_stages(),
        patch.object(TUNING, "small_moves", 0),
        patch.object(averages, "_float_stages", no_floats_for_an_average),
        patch.object(sums, "_bounds_stage", no_floats_for_a_sum),
    ):
        yield


def assert_encloses(bounds, values, gap=GAP):
    assert not (bounds.lower.vector > values).any()
    assert not (values > bounds.upper.vector).any()
    assert (bounds.upper.vector - bounds.lower.vector).max() <= gap


def seeded_games():
    """The stage may fail on a rare game, which only costs time. So these tests keep to fixed seeds."""
    shape = Shape(bwr=False, max_positions=6)
    return ((shape.draw(Seeded(seed)), random.Random(seed)) for seed in range(COUNT))


def test_it_bounds_an_average_on_its_own():
    for game, rng in seeded_games():
        gap, durations = rng.choice([GAP, GAP**8]), rng.choice([None, (1, 3), (0, 1, Fraction(1, 1000))])
        if durations:
            game = replace(game, objective=TimeAverage(Rationals.of(rng.choices(durations, k=game.choice_count))))
        try:
            values = exactbwr.solve(game).values.vector
        except exactbwr.UnsupportedError:  # time need not pass
            continue
        if game.has_chance:
            with only_the_vanishing_discount():
                assert_encloses(exactbwr.solve(game, precision=gap), values, gap)


@pytest.mark.parametrize("objective", ["discounted", "reach", "total", "reward-until"])
def test_it_bounds_a_sum_on_its_own(objective):
    for drawn, _ in seeded_games():
        game = with_objective(drawn, objective, discount=1 - GAP**2, steps=0)
        if has_objective(game, objective):
            with only_the_vanishing_discount():
                bounds = exactbwr.solve(game, precision=GAP)
            assert_encloses(bounds, enumerate_values(game).low)


def with_ends(game):
    """White wins at the last three positions, and loses at the first three."""
    sources = game.move_sources
    is_end = (sources < 3) | (sources >= game.size - 3)
    rewards = Rationals((sources >= game.size - 3) * 1)
    return Game.on(replace(game.arena, targets=np.where(is_end, sources, game.targets), rewards=rewards))


def barely_discounted(game):
    return replace(game, objective=Discounted(Rationals.full(game.choice_count, 1 - GAP**2)))


@pytest.mark.parametrize("family", ["walk", "rare", "stiff"])
@pytest.mark.parametrize("changed", [Game.on, with_ends, barely_discounted])
def test_stiff_families_need_no_exact_arithmetic_and_few_rounds_in_long_floats(family, changed):
    game, reports = changed(exactbwr.generate(family, 1000, seed=11, players=2)), []
    with without_exact_stages(), exactbwr.on_progress(reports.append):
        bounds = exactbwr.solve(game, precision=GAP)
    assert (bounds.upper.vector - bounds.lower.vector).max() <= GAP
    assert sum("long floats" in report for report in reports) < 40


def reduction_of(game, leak):
    leaks = np.full(game.choice_count, leak)
    return StateReduction(game, Discounting(game.probabilities.floats(), game.expected_rewards.floats(), leaks))


def test_floats_see_a_small_gain_behind_values_of_1e200():
    """Both wells drain through one funnel, so their values agree to 180 digits."""
    rarely = Fraction(1, 10**20)
    game = Game.of(
        white={"choice": [("poor well", 0), ("rich well", 0)]},
        random={
            "funnel": [("won", 0, "1/3"), ("lost", 0, "2/3")],
            "poor well": [("poor well", "1/2", 1 - rarely), ("funnel", 0, rarely)],
            "rich well": [("rich well", "3/4", 1 - rarely), ("funnel", 0, rarely)],
            "won": [("won", 1, 1)],
            "lost": [("lost", 0, 1)],
        },
    )
    reduction, policy, tolerance = reduction_of(game, 1e-200), game.first_choices.copy(), Tolerance(1e-14, 0.0)
    assert reduction.best_choices(policy, tolerance, Order.BY_TIME)[0] == 0
    assert reduction.best_choices(policy, tolerance, Order.BY_LAST_VALUES)[0] == 1
    assert reduction.values[0] == pytest.approx(1e200 / 3)


def test_elimination_gives_up_where_it_fills_in():
    game = exactbwr.generate("fully-random", 3000)
    with pytest.raises(Singular):
        reduction_of(game, 1e-9).best_choices(game.first_choices.copy(), Tolerance(0.0, 0.0), Order.BY_TIME)


@given(small_games)
def test_end_components_are_those_of_the_definition(game):
    def successors(choice):
        return set(game.targets[game.moves_of(choice)].tolist())

    expected = set()
    for members in (set(some) for k in range(game.size) for some in combinations(range(game.size), k + 1)):
        inside = {v: [c for c in game.choices(v) if successors(c) <= members] for v in members}
        reached = {v: set().union(*map(successors, inside[v])) for v in members}
        for _ in members:
            reached = {v: reached[v].union(*(reached[u] for u in reached[v])) for v in members}
        if all(reached[v] == members for v in members):
            expected.update(*inside.values())
    found = end_components(game, np.ones(game.choice_count, dtype=bool))
    assert set(np.flatnonzero(found.is_inside)) == expected
    for choice in expected:
        assert {found.group[v] for v in successors(choice)} == {found.group[game.choice_sources[choice]]}
