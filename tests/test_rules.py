"""Each part of the rules for a sum, on a smallest game where it alone stands between a false bound and acceptance."""

from dataclasses import replace

import numpy as np
import pytest

from exactbwr import Game
from exactbwr.certificates.problems import Average, GainBias, Induction, Potential, Rounding, Sides, Stopping
from exactbwr.certificates.prover import BrokenProof, proved
from exactbwr.certificates.rules import violations
from exactbwr.certificates.terminal import as_sum
from exactbwr.model import limits
from exactbwr.model.arena import BLACK, WHITE
from exactbwr.model.enclosure import Enclosure
from exactbwr.model.rationals import Rationals

HALF = "1/2"


def potential(values, ranks=None, levels=None):
    zeros = [0] * len(values)
    return Potential(np.array(zeros), Rationals.of(values), np.array(ranks or zeros), np.array(levels or zeros))


def stopping(moves, final=(), missed=0):
    return Stopping(Game.of(random=dict(enumerate(moves))).arena, np.isin(np.arange(len(moves)), final), missed)


LOOP, EARNING_LOOP = stopping([[0]]), stopping([[(0, 1)]])
BOTH_SIGNS = stopping([[(1, 1)], [(2, -1)], [2]])

# problem, bound, whose it is, and the rules that it breaks
CASES = [
    (stopping([[0]], final=[0]), potential([1]), WHITE, "c"),
    (stopping([[0]], final=[0], missed=1), potential([0], levels=[1]), WHITE, "c"),
    (EARNING_LOOP, potential([1], levels=[1]), WHITE, "c"),
    (BOTH_SIGNS, potential([0, 0, 0], levels=[1, 1, 1]), BLACK, "c"),
    (EARNING_LOOP, potential([5]), BLACK, "d"),
    (stopping([[1], [(1, 1)]]), potential([0, 0], levels=[0, 1]), BLACK, "d"),
    (stopping([[1], [(1, 1)]]), potential([7, 0], levels=[0, 1]), WHITE, ""),
    (LOOP, potential([1]), WHITE, "e"),
    (LOOP, potential([-1]), BLACK, "e"),
    (stopping([[0]], missed=1), potential([0]), BLACK, "e"),
    (stopping([[0]], missed=1), potential([1]), WHITE, ""),
    (BOTH_SIGNS, potential([1, 0, 1], ranks=[2, 1, 0]), WHITE, "e"),
    (BOTH_SIGNS, potential([0, -1, 0], ranks=[2, 1, 0]), WHITE, ""),
    (BOTH_SIGNS, potential([0, -1, 0], ranks=[3, 2, 1]), WHITE, "e"),
    (stopping([[(0, 1, HALF), (0, -1, HALF)]]), potential([0]), WHITE, "e"),
    (stopping([[1], [0], [(2, 1, HALF), (0, -1, HALF)]]), potential([0, 0, 0], ranks=[0, 1, 2]), WHITE, "e"),
    (LOOP, potential([0], levels=[1]), WHITE, "f"),
    (stopping([[(1, 1)], [1]]), potential([0, 0], levels=[1, 0]), WHITE, "f"),
    (stopping([[(1, 1)], [(0, 1)]]), potential([0, 0], levels=[1, 2]), WHITE, "f"),
    (stopping([[(0, 0, HALF), (1, 0, HALF)], [1]]), potential([0, 0], levels=[1, 0]), WHITE, "f"),
    (stopping([[1], [(0, 1)]]), potential([0, 0], ranks=[1, 0], levels=[1, 1]), WHITE, ""),
]


@pytest.mark.parametrize(("problem", "bound", "player", "rules"), CASES)
def test_which_rules_a_bound_breaks(problem, bound, player, rules):
    assert "".join(sorted({v.rule for v in violations(problem, Sides(bound)) if v.player == player})) == rules


ZERO, NOWHERE = Rationals.full(1, 0), np.zeros(1, dtype=bool)
GAIN_BIAS = GainBias(np.zeros(1, dtype=int), ZERO, ZERO)
INDUCTION = Induction(LOOP.arena, 1, Enclosure.exactly(ZERO), NOWHERE, 0 * NOWHERE)


@pytest.mark.parametrize(
    ("problem", "proof", "cause"),
    [
        (EARNING_LOOP, Sides(potential([0]), potential([0], levels=[1])), "same positions"),
        (LOOP, Sides(GAIN_BIAS), "wrong kind"),
        (LOOP, Sides(potential([0, 0])), "one entry"),
        (LOOP, Sides(replace(potential([0]), values=Rationals.full(2, 0))), "one rational"),
        (LOOP, Sides(replace(potential([0]), values=Rationals(np.zeros(1)))), "one rational"),
        (LOOP, Sides(replace(potential([0]), values=Rationals(np.zeros(1, dtype=int), 0))), "one rational"),
        (LOOP, Sides(potential([0], ranks=[-1])), "natural"),
        (LOOP, Sides(potential([0], ranks=[0.5])), "natural"),
        (LOOP, Sides(potential([0], ranks=[0, 0])), "natural"),
        (LOOP, Sides(replace(potential([0]), strategy=np.array([-1]))), "no choice"),
        (LOOP, Sides(replace(potential([0]), strategy=np.array([1]))), "no choice"),
        (LOOP, Sides(replace(potential([0]), strategy=np.array([0.0]))), "one entry"),
        (INDUCTION, Rounding(-1), "places"),
        (INDUCTION, Rounding(limits.DIGITS + 1), "places"),
        (Average(EARNING_LOOP.arena), Sides(GAIN_BIAS), r"upper bound .* \(b\), .* <="),
    ],
)
def test_a_proof_of_the_wrong_form_is_broken(problem, proof, cause):
    with pytest.raises(BrokenProof, match=cause):
        proved(problem, proof)


def test_a_broken_rule_names_its_choice():
    game = Game.of(white={0: [0], 1: [0, (1, 1)]})
    with pytest.raises(BrokenProof) as caught:
        proved(Stopping(game.arena, np.zeros(2, dtype=bool)), Sides(potential([0, 0])))
    assert (caught.value.position, caught.value.choice) == (1, 1)


@pytest.mark.parametrize(
    "white",
    [{0: [(1, 1)], 1: [1]}, {0: [(0, 1), (0, 2)]}, {0: [(0, 1), 1], 1: [1]}, {0: [1, 2], 1: [(1, 1)], 2: [(2, -1)]}],
)
def test_a_mean_payoff_that_is_no_sum(white):
    assert as_sum(Average(Game.of(white=white).arena)) is None


def test_an_average_over_time_is_no_sum():
    assert as_sum(Average(EARNING_LOOP.arena, Rationals.full(1, 2))) is None
    assert list(as_sum(Average(EARNING_LOOP.arena))[1]) == [1]
