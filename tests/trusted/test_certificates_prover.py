"""What a proof of one problem shows, and which proofs show nothing."""

import math
from dataclasses import replace

import brute_force
import numpy as np
import pytest
from definitions import enumerated
from small_games import HALF, THIRD, drawn_mask, drawn_rows, exact, game_of, pairs_of, seeded, values_of, vector

from exactbwr.certificates.problems import Average, GainBias, Induction, InductionProof, Potential, Sides, TotalReward
from exactbwr.certificates.prover import BrokenProof, proved, reaching, require_strategy
from exactbwr.core import limits
from exactbwr.core.objectives import Reach
from exactbwr.core.rationals import Rationals
from exactbwr.model.game import Game


def potential(values, ranks=None, levels=None):
    zeros = [0] * len(values)
    return Potential(np.array(zeros), vector(values), np.array(ranks or zeros), np.array(levels or zeros))


def gain_bias(gain):
    return GainBias(np.array([0]), vector([gain]), vector([0]))


def stopping(moves, final=()):
    return TotalReward(Game.of(random=dict(enumerate(moves))).arena, np.isin(np.arange(len(moves)), final))


LOOP, EARNING_LOOP, PAYING_LOOP = stopping([[0]]), stopping([[(0, 1)]]), stopping([[(0, -1)]])
ONE_MOVE = stopping([[(1, 2)], [1]], final=[1])
EARNING_ONE = Average(EARNING_LOOP.arena)
INDUCTION = Induction(LOOP.arena, 1, exact([THIRD]), np.array([False]), np.array([0]))
ZERO = potential([0])


@pytest.mark.parametrize(
    ("problem", "proof", "bounds"),
    [
        (EARNING_ONE, Sides(gain_bias(1)), [(1, 1)]),
        (EARNING_ONE, Sides(gain_bias(HALF), gain_bias(3)), [(HALF, 3)]),
        (ONE_MOVE, Sides(potential([2, 0])), [(2, 2), (0, 0)]),
        (ONE_MOVE, Sides(potential([1, 0]), potential([5, 0])), [(1, 5), (0, 0)]),
        (EARNING_LOOP, Sides(potential([0], levels=[1])), [(math.inf, math.inf)]),
        (PAYING_LOOP, Sides(potential([0], levels=[2]), potential([0], levels=[1])), [(-math.inf, -math.inf)]),
        (Average(stopping([[1], [(1, 3)]]).arena), Sides(potential([3, 0])), [(3, 3), (3, 3)]),
        (INDUCTION, InductionProof(), [(THIRD, THIRD)]),
        (INDUCTION, InductionProof(0), [(0, 1)]),
        (INDUCTION, InductionProof(2), [(HALF / 2, HALF)]),
    ],
)
def test_what_a_proof_shows(problem, proof, bounds):
    assert pairs_of(proved(problem, proof)) == bounds


@pytest.mark.parametrize(
    ("problem", "proof", "cause"),
    [
        (EARNING_LOOP, Sides(ZERO, potential([0], levels=[1])), "same positions"),
        (LOOP, Sides(gain_bias(0)), "wrong kind"),
        (LOOP, Sides(ZERO, gain_bias(0)), "wrong kind"),
        (LOOP, InductionProof(), "wrong kind"),
        (Average(ONE_MOVE.arena), Sides(potential([2, 0])), "wrong kind"),
        (LOOP, Sides(potential([0, 0])), "one entry"),
        (LOOP, Sides(ZERO, potential([0, 0])), "one entry"),
        (LOOP, Sides(replace(ZERO, values=Rationals.full(2, 0))), "one rational"),
        (LOOP, Sides(replace(ZERO, values=Rationals(np.zeros(1)))), "one rational"),
        (LOOP, Sides(replace(ZERO, values=Rationals(np.zeros(1, dtype=int), 0))), "one rational"),
        (ONE_MOVE, Sides(replace(potential([2, 0]), values=Rationals(np.array([2, 0]), np.array([1, -1])))), "one rat"),
        (EARNING_ONE, Sides(replace(gain_bias(1), bias=vector([0, 0]))), "one rational"),
        (LOOP, Sides(potential([0], ranks=[-1])), "natural"),
        (ONE_MOVE, Sides(potential([2, 0], levels=[0, -1])), "natural"),
        (LOOP, Sides(potential([0], ranks=[0.5])), "natural"),
        (LOOP, Sides(potential([0], ranks=[0, 0])), "natural"),
        (LOOP, Sides(replace(ZERO, strategy=np.array([-1]))), "no choice"),
        (LOOP, Sides(replace(ZERO, strategy=np.array([1]))), "no choice"),
        (LOOP, Sides(replace(ZERO, strategy=np.array([0.0]))), "one entry"),
        (INDUCTION, InductionProof(-1), "places"),
        (INDUCTION, InductionProof(limits.DIGITS + 1), "places"),
        (EARNING_ONE, Sides(gain_bias(0)), r"upper bound on value .* \(b\), .* <="),
        (EARNING_ONE, Sides(gain_bias(2)), r"lower bound on value .* \(b\), .* >="),
        (ONE_MOVE, Sides(potential([3, 0])), r"lower bound on value .* \(d\)"),
    ],
)
def test_a_proof_that_shows_nothing(problem, proof, cause):
    with pytest.raises(BrokenProof, match=cause):
        proved(problem, proof)


def test_an_induction_may_have_as_many_places_as_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "DIGITS", 1)
    assert pairs_of(proved(INDUCTION, InductionProof(1))) == [(0, HALF)]


def test_a_broken_rule_names_its_choice():
    game = Game.of(white={0: [0], 1: [0, (1, 1)]})
    with pytest.raises(BrokenProof) as caught:
        proved(TotalReward(game.arena, np.zeros(2, dtype=bool)), Sides(potential([0, 0])))
    assert (caught.value.position, caught.value.choice) == (1, 1)


def test_a_wrong_strategy_names_its_position():
    with pytest.raises(BrokenProof, match=r"^a strategy names no choice of it$") as caught:
        require_strategy(ONE_MOVE.arena, np.array([0, 1]))
    assert (caught.value.position, caught.value.choice) == (1, None)


def test_reaching_gives_the_probability_of_the_goal():
    for rng in seeded("reaching", 1 / 10):
        rows = drawn_rows(rng)
        goal = drawn_mask(rng, len(rows), 0.3)
        is_final = goal | drawn_mask(rng, len(rows), 0.3)
        game = game_of(rows, Reach(~is_final, goal))
        assert values_of(reaching(game.arena, goal, is_final, enumerated)) == brute_force.values(game)


def test_reaching_asks_for_exact_values_only_if_told_to():
    asked = []

    def prove(problem, *, exactly):
        asked.append(exactly)
        return enumerated(problem)

    reaching(ONE_MOVE.arena, ONE_MOVE.is_final, ONE_MOVE.is_final, prove)
    reaching(ONE_MOVE.arena, ONE_MOVE.is_final, ONE_MOVE.is_final, prove, exactly=True)
    assert asked == [False, True]
