"""What whole certificates prove, and why others prove nothing. All are written out here, without the solver."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from small_games import HALF, THIRD, exact, is_frozen, vector

from exactbwr.certificates.certificate import Certificate, ResultCertificate, check_certificate
from exactbwr.certificates.claims import Claim
from exactbwr.certificates.problems import InductionProof, Potential, Sides
from exactbwr.core import objectives as o
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.model.answer import Entries
from exactbwr.model.game import Game

# In one step, a is worth 1/3 by its choice 1, and b is worth 2 by its choice 0.
ARENA = Game.of(white={"a": ["c", ("c", THIRD)]}, black={"b": [("c", 2), ("c", 5)]}, random={"c": ["c"]})
GAME = replace(ARENA, objective=o.Horizon(1, vector([0, 0, 0])))
TOTAL = replace(ARENA, objective=o.Total(np.array([False, False, True])))
VALUES = {"a": "1/3", "b": "2", "c": "0"}
EXACT = [InductionProof()]
OPTIMAL = Claim("absolute", Fraction(0), None, (WHITE, BLACK), np.array([1, 2, 4]))
ALL_FOUR = dict.fromkeys(["value", "lo", "hi", "payoff"], EXACT)


def potential(values, strategy=(1, 0, 0)):
    zeros = np.zeros(len(values), dtype=int)
    return Potential(np.array(strategy), vector(values), zeros, zeros)


def entries(numbers):
    return Entries(np.arange(len(numbers)), exact(numbers))


def verdict(claim, holds=True, proofs=ALL_FOUR, game=GAME):
    return Certificate(game, "verdict", proofs, claim, holds)


def checked(certificate):
    return check_certificate(certificate.game, certificate)


def test_values():
    check = checked(Certificate(GAME, "values", {"value": EXACT}))
    claim = {"type": "values", "question": None}
    assert check
    assert check.to_json() == {"valid": True, "reason": None, "claim": claim, "lower": VALUES, "upper": VALUES}


def test_bounds():
    check = checked(Certificate(GAME, "bounds", {"value": [InductionProof(1)]}))
    assert (dict(check.lower), dict(check.upper)) == ({"a": 0, "b": 2, "c": 0}, {"a": HALF, "b": 2, "c": 0})


def test_a_certificate_is_about_one_arena_and_one_objective():
    certificate = Certificate(GAME, "values", {"value": EXACT})
    assert check_certificate(replace(GAME), certificate)
    assert "another game" in check_certificate(GAME.with_rewards(GAME.rewards * 2), certificate).reason
    assert "another objective" in check_certificate(TOTAL, certificate).reason


IF_REACHED = replace(ARENA, objective=o.RewardIfReached(TOTAL.objective.goal))
LOOSE = Sides(potential([0, 0, 0]), potential([1, 1, 0]))
LOOSE_AT_B = Sides(potential([THIRD, 1, 0]), potential([THIRD, 2, 0]))
DISCOUNTED = replace(ARENA, objective=o.Discounted(vector([HALF] * 5)))
WRONG_END = Sides(potential([THIRD, 2, 0, 1], (1, 0, 0, 0)))


@pytest.mark.parametrize(
    ("certificate", "reason"),
    [
        (Certificate(GAME, "guess", {"value": EXACT}), "the claim must be"),
        (Certificate(GAME, "verdict", {"value": EXACT}), "the claim must be"),
        (Certificate(GAME, "values", ALL_FOUR, OPTIMAL, True), "the claim must be"),
        (Certificate(GAME, "values", ALL_FOUR), "this claim needs exactly the proofs of value"),
        (verdict(OPTIMAL, proofs={"value": EXACT}), "this claim needs exactly the proofs of value, lo, hi, payoff"),
        (Certificate(GAME, "values", {"value": []}), "value needs more than 0 proof(s)"),
        (Certificate(GAME, "values", {"value": EXACT * 2}), "value has 1 proof(s) too many"),
        (Certificate(GAME, "values", {"value": [InductionProof(1)]}), "position 'a': the bounds differ"),
        (Certificate(TOTAL, "values", {"value": [LOOSE_AT_B]}), "position 'b': the bounds differ"),
        (Certificate(IF_REACHED, "bounds", {"value": [LOOSE]}), "this objective needs exact proofs of value"),
        (Certificate(TOTAL, "values", {"value": EXACT}), "the proof of value is of the wrong kind"),
        (Certificate(TOTAL, "values", {"value": [Sides(potential([THIRD, 3, 0]))]}), "position 'b', choice 0: the low"),
        (Certificate(TOTAL, "values", {"value": [Sides(potential([0] * 3, (0, 2, 0)))]}), "position 'b': a strategy"),
        (Certificate(DISCOUNTED, "values", {"value": [WRONG_END]}), "position 3 of the reduction, choice 0: "),
        (verdict(replace(OPTIMAL, policy=np.array([2, 2, 4]))), "a strategy names no choice"),
        (verdict(OPTIMAL, False), "the proofs do not give the stated outcome"),
        (verdict(replace(OPTIMAL, policy=np.array([0, 2, 4]))), "the proofs do not give the stated outcome"),
        (
            verdict(OPTIMAL, None, ALL_FOUR | {"value": [InductionProof(1)]}),
            "the proofs do not give the stated outcome",
        ),
    ],
)
def test_why_a_certificate_proves_nothing(certificate, reason):
    check = checked(certificate)
    assert not check
    assert check.reason.startswith(reason)


def test_the_proofs_are_read_in_order():
    game = replace(ARENA, objective=o.Reach(np.ones(3, dtype=bool), TOTAL.objective.goal, first=1))
    reaching = Sides(potential([1, 1, 0]))
    assert list(checked(Certificate(game, "values", {"value": [reaching, InductionProof()]})).lower.values()) == [
        1,
        1,
        1,
    ]
    assert not checked(Certificate(game, "values", {"value": [InductionProof(), reaching]}))


def test_exact_proofs_serve_where_they_are_needed():
    chance, reward = Sides(potential([1, 1, 0])), Sides(potential([THIRD, 2, 0]))
    check = checked(Certificate(IF_REACHED, "values", {"value": [chance, reward, chance, reward]}))
    assert check.lower.to_json() == VALUES


def test_a_verdict_repeats_what_was_judged():
    check = checked(verdict(replace(OPTIMAL, epsilon=HALF)))
    assert check.lower.to_json() == VALUES
    assert check.claim == {
        "type": "verdict",
        "question": None,
        "judged": ["white's strategy", "black's strategy"],
        "answer": {"strategies": {"a": 1, "b": 0}},
        "notion": "absolute",
        "epsilon": "1/2",
        "start": None,
        "holds": True,
    }


def test_a_refutation_is_a_valid_certificate():
    claim = replace(OPTIMAL, players=(BLACK,), policy=np.array([0, 3, 4]))
    stated = checked(verdict(claim, False, {"value": EXACT, "hi": EXACT})).claim
    assert (stated["holds"], stated["answer"]) == (False, {"strategies": {"b": 1}})


def test_a_player_without_a_decision_is_not_judged():
    game = GAME.keep_choices(np.array([0, 1, 2, 4]))
    claim = replace(OPTIMAL, policy=np.array([1, 2, 3]))
    stated = checked(verdict(claim, True, {"value": EXACT, "lo": EXACT}, game)).claim
    assert (stated["judged"], stated["answer"]) == (["white's strategy"], {"strategies": {"a": 1}})


def test_a_mixture_is_repeated_by_its_likely_choices():
    claim = replace(OPTIMAL, epsilon=Fraction(1), mixture=vector([0, 1, 2 * THIRD, THIRD, 1]))
    assert checked(verdict(claim)).claim["answer"] == {"strategies": {"a": {"1": "1"}, "b": {"0": "2/3", "1": "1/3"}}}


def test_numbers_and_winners_are_repeated_within_the_scope():
    parts = {"values": entries([9, 2, 9]), "q_values": entries([9, 9, 2, 5]), "winners": np.array([BLACK, WHITE, 0])}
    claim = replace(OPTIMAL, players=(), start=1, **parts)
    stated = checked(verdict(claim, True, {"value": [Sides(potential([THIRD, 2, 0]))]}, TOTAL)).claim
    assert (stated["start"], stated["judged"]) == ("b", ["q_values", "values", "winners"])
    assert stated["answer"] == {
        "q_values": {"b": {"0": "2", "1": "5"}},
        "values": {"b": "2"},
        "winners": {"b": "white"},
    }


def test_certificates_and_checks_cannot_be_changed():
    certificate = verdict(OPTIMAL)
    assert all(map(is_frozen, [certificate, checked(certificate), ResultCertificate("P=? [F a]", {}, (), False, ())]))
