"""A game's question in words."""

from dataclasses import replace

import numpy as np
import pytest
from small_games import HALF, vector

from exactbwr.core import objectives as o
from exactbwr.model.describing import question_of
from exactbwr.model.game import Game
from exactbwr.model.origin import Origin

GAME = Game.of(random={"a": ["a"], "b": ["b"]})
GOAL = np.array([True, False])


@pytest.mark.parametrize(
    ("objective", "words"),
    [
        (o.MeanPayoff(), "the mean payoff"),
        (o.Reach(GOAL, GOAL), "the probability of reaching the targets"),
        (o.Reach(GOAL, GOAL, 2, 5, True), "the probability of not reaching the targets from step 2 by step 5"),
        (o.Total(GOAL), "the total reward until the targets, if any is reached"),
        (o.Total(GOAL & False), "the total reward"),
        (o.Discounted(vector([HALF, HALF])), "the total reward, discounted by 1/2"),
        (o.Discounted(vector([HALF, 0])), "the total reward, discounted"),
        (o.Horizon(1000, vector([0, 0])), "the reward of 1,000 steps"),
    ],
)
def test_an_objective_in_words(objective, words):
    assert question_of(replace(GAME, objective=objective)) == words


def test_the_property_comes_first():
    assert question_of(replace(GAME, origin=Origin("P=? [F a]"))) == "P=? [F a]"


def test_an_unknown_objective_has_no_words():
    with pytest.raises(AssertionError):
        question_of(replace(GAME, objective="no objective"))
