"""How much work the solver does, counted in rounds and stages, where a clock would be unsteady."""

import random
from dataclasses import replace
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest

import exactbwr
from exactbwr import Game
from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.objectives import Discounted, TimeAverage
from exactbwr.core.rationals import Rationals
from exactbwr.solver.averages import stages as averages
from exactbwr.solver.sums import stages as sums


def with_unreachable_opponent(game):
    return Game.on(
        Arena(
            np.append(game.owners, np.int8(-game.players[0])),
            np.append(game.choice_starts, game.choice_count + 2),
            np.append(game.move_starts, [game.move_count + 1, game.move_count + 2]),
            np.append(game.targets, [0, game.size - 1]),
            np.append(game.weights, [1, 1]),
            Rationals.joined([game.rewards, game.rewards[:2]]),
        )
    )


def with_durations(game):
    return replace(game, objective=TimeAverage(Rationals.full(game.choice_count, 3)))


def with_offset(game):
    return game.with_rewards(game.rewards + 10**12)


def shuffled(game):
    order = np.random.default_rng(0).permutation(game.size)
    choices, choice_starts = ints.segment_entries(game.choice_starts, order)
    moves, move_starts = ints.segment_entries(game.move_starts, choices)
    targets = order.argsort()[game.targets[moves]]
    return Game.on(
        Arena(game.owners[order], choice_starts, move_starts, targets, game.weights[moves], game.rewards[moves])
    )


@pytest.mark.parametrize("family", ["ring", "ladder", "corridors", "river-swim", "lake"])
@pytest.mark.parametrize("changed", [with_unreachable_opponent, with_durations, with_offset, shuffled])
def test_news_travels_whole_paths_however_the_game_is_written(family, changed):
    reports = []
    with exactbwr.on_progress(reports.append):
        exactbwr.solve(changed(exactbwr.generate(family, 3000)), precision="1e-6")
    assert 0 < sum("round" in report for report in reports) < 40


@pytest.mark.parametrize("family", ["fully-random", "grid", "queue"])
@pytest.mark.parametrize("is_discounted", [False, True])
@pytest.mark.parametrize("digits", [15, 25])
def test_floats_are_refined_beyond_their_own_digits(family, is_discounted, digits):
    game, gap = exactbwr.generate(family, 200), Fraction(1, 10**digits)
    if is_discounted:
        game = replace(game, objective=Discounted(Rationals.full(game.choice_count, Fraction(99, 100))))
    exact = exactbwr.solve(game).values.vector
    with patch.multiple(averages, stiff=None, _evaluated=None), patch.object(sums, "stiff", None):
        bounds = exactbwr.solve(game, precision=gap)
    assert not (bounds.lower.vector > exact).any()
    assert not (exact > bounds.upper.vector).any()
    assert (bounds.upper.vector - bounds.lower.vector).max() <= gap


def test_exact_iteration_sweeps_along_the_paths_whose_ties_floats_cannot_break():
    rng, size, sides = random.Random(1), 1500, {"white": {}, "black": {}}
    for v in set(range(size - 1)) - {size // 3}:
        choices = [[(min(size - 1, v + rng.randint(1, 9)), 0, "1/2") for _ in range(2)] for _ in range(2)]
        sides[rng.choice(list(sides))][v] = choices
    game, reports = Game.of(**sides, random={v: [(v, 0, 1)] for v in (size // 3, size - 1)}), []
    with exactbwr.on_progress(reports.append):
        exactbwr.solve(game.hitting_probability({size - 1}))
    assert 0 < sum("exact strategy iteration" in report for report in reports) < 6
    assert not any("discounted" in report for report in reports)
