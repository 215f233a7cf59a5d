"""The interval arithmetic behind a verdict, on hand-made enclosures."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import exactbwr
from exactbwr import Game, InputError
from exactbwr.certificates.claims import Claim, judge
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.rationals import Rationals

GAME = Game.of(white={"a": [("a", -1), "b"]}, black={"b": ["b", "a"]})
CLAIM = Claim("absolute", Fraction(1), None, (WHITE, BLACK), np.array([0, 2]))


def between(low, high=None):
    lower = Rationals.full(2, low)
    return Enclosure.between(lower, lower if high is None else Rationals.full(2, high))


def ends(enclosure):
    return enclosure.low.at(0), enclosure.high.at(0)


def test_a_difference_is_exact_only_if_both_sides_are():
    assert ends(between(5).minus(between(1, 2))) == (3, 4)
    assert ends(between(1, 2).minus(between(5))) == (-4, -3)


@pytest.mark.parametrize(
    ("given", "size"), [((-3, 1), (0, 3)), ((-1, 3), (0, 3)), ((-3, -1), (1, 3)), ((1, 3), (1, 3)), ((-2,), (2, 2))]
)
def test_absolute_values(given, size):
    assert ends(between(*given).absolute()) == size


@pytest.mark.parametrize(
    ("hi", "lo", "least", "blamed"),
    [((3, 4), (-9, -2), (3, 9), "hi"), ((2, 9), (-4, -3), (3, 9), "value"), ((0, 9), (0,), (0, 9), None)],
)
def test_both_halves_count_and_the_surer_one_is_blamed(hi, lo, least, blamed):
    judgement = judge(GAME, CLAIM, {"value": between(0), "payoff": between(0), "hi": between(*hi), "lo": between(*lo)})
    assert judgement.least_epsilon["absolute"] == least
    assert [failure.left for failure in judgement.failures] == ([blamed] if blamed else [])


def test_a_wrong_sign_is_found_where_it_is():
    claim = replace(CLAIM, players=(), winners=np.array([WHITE, WHITE]))
    values = Rationals(np.array([1, -1]))
    assert judge(GAME, claim, {"value": Enclosure.between(values, values)}).failures[0].position == 1


def test_an_empty_claim_never_holds():
    with pytest.raises(InputError, match="claims nothing"):
        judge(GAME, replace(CLAIM, players=()), {"value": between(0)})


def test_winning_strategies_need_no_notion_and_no_payoff():
    verdict = exactbwr.verify(GAME, {"strategies": [1, 0], "winners": [0, 0]}, notion="relative")
    assert verdict.holds
    assert list(verdict.certificate.proofs) == ["value", "lo", "hi"]
