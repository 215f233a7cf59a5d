"""The widening, step by step as docs/certificates.md specifies it."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from small_games import HALF, arena_of, mask

from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import TooCoarse, UnsupportedError
from exactbwr.core.game import BareGame
from exactbwr.core.neighbourhood import Neighbourhood
from exactbwr.core.objectives import (
    Horizon,
    MeanPayoff,
    Reach,
    RewardIfReached,
    RewardUntil,
    TimeAverage,
    TimedHorizon,
    TimedReach,
    Total,
)
from exactbwr.core.rationals import Rationals

BITS = 20
UNIT = Fraction(2, 2**BITS)  # δ, for each factor
TAIL = Fraction(4, 2 ** (8 * BITS))
ALL, NOWHERE, END = np.ones(4, dtype=bool), mask(4, []), mask(4, [3])
DURATIONS = Rationals.of([2, HALF, 1, 1])
ZEROS = Rationals.full(4, 0)


def line(objective, rewards=(0, 0, 0, 0), rounded=(2,), is_share=False, bits=BITS):
    """0 -> 1 -> 2 -> 3, which loops."""
    arena = arena_of([(0, [[(min(v + 1, 3), reward, 1)]]) for v, reward in enumerate(rewards)])
    return BareGame(*arena.arrays, objective, neighbourhood=Neighbourhood(bits, mask(4, rounded), is_share))


def widened(game, value, prove=None):
    """At the position 0."""
    return game.true_values(Enclosure.of([value] * 4), prove).ends(0)


@pytest.mark.parametrize(
    ("objective", "affected"),
    [
        (MeanPayoff(), [0, 1, 2]),
        (Total(mask(4, [1])), [2]),
        (Total(mask(4, [2])), []),
        (Reach(ALL, END), [0, 1, 2]),
        (Reach(ALL, END, last=0), []),
        (Reach(ALL, END, last=2), [1, 2]),
        (Reach(ALL, mask(4, [1]), first=1), [0, 1, 2]),
        (Horizon(0, ZEROS), [2]),
        (Horizon(1, ZEROS), [1, 2]),
    ],
)
def test_only_affected_positions_are_widened(objective, affected):
    game = line(objective, rewards=(1, 1, 1, 1))
    values = game.true_values(Enclosure.of([HALF] * 4), None)
    assert np.flatnonzero(game.depends_on_rounding).tolist() == affected
    assert np.flatnonzero(values.high > values.low).tolist() == affected


def test_a_search_ends_in_a_cycle():
    assert line(MeanPayoff(), rounded=[3]).depends_on_rounding.all()


@pytest.mark.parametrize(
    ("game", "value", "error"),
    [
        (line(Total(END), (0, 1, 0, -1)), 3, 6 * UNIT * 3),
        (line(Total(END), (0, -1, 0, 1), rounded=(1, 2)), -3, 10 * UNIT * 3),
        (line(Total(END), (0, 1, 0, 0)), 0, 0),
        (line(Total(END), (0, 1, 0, 0), is_share=True), 1, 6 * UNIT),
        (line(RewardIfReached(END), (0, 1, 0, 0)), 1, 6 * UNIT),
        (line(Horizon(7, Rationals.full(4, 1))), 3, 13 * UNIT * 3),
        (line(Reach(ALL, END)), Fraction(2, 5), 6 * UNIT * Fraction(2, 5)),
        (line(Reach(ALL, END, first=5)), Fraction(3, 5), 11 * UNIT * Fraction(2, 5)),
        (line(Reach(ALL, END)), 1, 0),
        (line(MeanPayoff(), (0, 0, 0, 1)), 1, 6 * UNIT),
        (line(MeanPayoff(), (0, 0, 0, 1), is_share=True), 1, 0),
        (line(MeanPayoff(), (0, 2, 0, 1), is_share=True), 1, 6 * UNIT),
        (line(TimeAverage(DURATIONS), (2, 0, 0, 1), is_share=True), 1, 0),
        (line(TimeAverage(DURATIONS), (1, 0, 0, 1), is_share=True), 1, 6 * UNIT),
        (line(TimedReach(DURATIONS, ALL, END, HALF, Fraction(5))), HALF, 5 * 192 * UNIT / 2 + TAIL),
        (line(TimedReach(DURATIONS, ALL, END, Fraction(1, 4))), HALF, 5 * 164 * UNIT / 2 + TAIL),
        (line(TimedReach(ZEROS, ALL, END, HALF)), HALF, 5 * 162 * UNIT / 2 + TAIL),
        (line(TimedReach(Rationals.of([0, 1, 0, 0]), ALL, END, Fraction(1))), HALF, 5 * 165 * UNIT / 2 + TAIL),
        (line(TimedReach(DURATIONS, ALL, END, HALF)), 0, 0),
        (
            line(TimedHorizon(DURATIONS, Fraction(5), Rationals.of([0, -3, 0, 0])), (0, -2, 0, 0)),
            -1,
            960 * UNIT + 23 * TAIL,
        ),
    ],
)
def test_a_value_moves_by_the_specified_error(game, value, error):
    assert widened(game, Fraction(value)) == (value - error, value + error)


def test_bounds_are_clamped_to_the_range_and_infinities_stay():
    strayed = Enclosure.between(Rationals.full(4, -1), Rationals.full(4, 2))
    assert line(Reach(ALL, END)).true_values(strayed, None).ends(0) == (0, 1)
    assert line(Total(END)).true_values(strayed, None).ends(0) == (0, 0)
    assert widened(line(TimedReach(DURATIONS, ALL, END, HALF)), TAIL / 2)[0] == 0
    assert widened(line(Total(END), (1, 1, 1, 1)), math.inf) == (math.inf, math.inf)


@pytest.mark.parametrize(
    ("objective", "factors"), [(RewardUntil(END), 6), (Horizon(4, Rationals.of([-1, 0, 1, 0])), 10)]
)
def test_both_signs_need_a_bound_on_the_gains(objective, factors):
    def prove(problem):
        assert list(problem.arena.rewards) == [1, 0, 0, 0]
        assert problem.arena.owners.tolist() == [1] * 4
        assert list(problem.last.exact) == [0, 0, 1, 0] if isinstance(objective, Horizon) else not problem.must_end
        return Enclosure.between(ZEROS, Rationals.full(4, 5))

    error = factors * UNIT * (3 + 2 * 5)
    assert widened(line(objective, (1, -4, 0, 0)), Fraction(-3), prove) == (-3 - error, -3 + error)


def test_the_final_payoffs_at_a_time_count_for_the_signs():
    def prove(problem):
        assert list(problem.last.exact) == [0, 0, 1, 0]
        return Enclosure.exactly(Rationals.full(4, 1))

    error = 5 * 162 * UNIT * 2 + TAIL
    game = line(TimedHorizon(DURATIONS, Fraction(0), Rationals.of([-1, 0, 1, 0])))
    assert widened(game, Fraction(0), prove) == (-error, error)


def test_infinite_gains_are_refused_where_they_matter():
    game = line(Total(NOWHERE), (1, -1, 0, 0))

    def infinite_at(position):
        return lambda problem: Enclosure.of([math.inf if v == position else Fraction(0) for v in range(4)])

    assert widened(game, Fraction(0), infinite_at(3)) == (0, 0)
    assert widened(game, math.inf, infinite_at(0)) == (math.inf, math.inf)
    with pytest.raises(UnsupportedError, match="the gains must be finite"):
        widened(game, Fraction(0), infinite_at(0))


def test_too_few_bits_give_no_bounds():
    assert widened(line(Horizon(2, Rationals.full(4, 1)), bits=4), Fraction(1)) == (0, 2)
    with pytest.raises(TooCoarse, match="of 4 bits give no bounds"):
        widened(line(Horizon(3, Rationals.full(4, 1)), bits=4), Fraction(1))


def test_the_reward_if_reached_needs_a_chain():
    arena = arena_of([(1, [[(1, 1, 1)], [(1, 2, 1)]]), (0, [[(1, 0, 1)]])])
    game = BareGame(*arena.arrays, RewardIfReached(mask(2, [1])), neighbourhood=Neighbourhood(BITS, mask(2, [0])))
    values = Enclosure.of([Fraction(2), Fraction(0)])
    with pytest.raises(UnsupportedError, match="needs a chain"):
        game.true_values(values, None)
    assert not replace(game, objective=Total(mask(2, [1]))).true_values(values, None).is_exact
    assert replace(game, neighbourhood=Neighbourhood(BITS, mask(2, [1]))).true_values(values, None) is values


def test_the_neighbourhood_is_part_of_the_objective():
    game = line(Total(END))
    assert game.objective_json()["irrational"] == {"bits": BITS, "positions": [2], "share": False}
    assert not Neighbourhood(BITS, END).is_share
    assert Neighbourhood(BITS, END) != Neighbourhood(BITS, ALL)
    with pytest.raises(UnsupportedError, match="judging Q-values needs rational numbers"):
        game.q_values(Enclosure.exactly(ZEROS))
    assert not replace(game, neighbourhood=None).depends_on_rounding.any()
