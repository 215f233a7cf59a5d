"""The pseudo-polynomial algorithm for games with chance."""

from fractions import Fraction

import pytest
from hypothesis import settings

import exactbwr
from exactbwr import Game, InputError
from exactbwr.paper.discounting import greedy_policy, last_phase, solve_by_discounting
from exactbwr.testing.shapes import Seeded, Shape

SHAPE = Shape(max_positions=7, max_random=3, rewards=range(-9, 10), weights=(1, 2, 3, 9))


def test_it_equals_the_solver():
    for number in range(settings().max_examples):
        game = SHAPE.draw(Seeded("discounting", number))
        assert exactbwr.verify(game, solve_by_discounting(game)).holds


def test_value_iteration_alone_is_optimal_from_the_last_phase_on():
    tiny = Shape(max_positions=2, max_random=1, max_moves=2, rewards=(0, 1), weights=(1,))
    games = {tiny.draw(Seeded("tiny", number)) for number in range(40)}
    checked = [game for game in games if game.players and last_phase(game) <= 8]
    assert len(checked) > 5
    for game in checked:
        strategies = greedy_policy(game, last_phase(game)) - game.first_choices
        assert exactbwr.verify(game, {"strategies": strategies}).holds


@pytest.mark.parametrize("scheme", ["absolute", "relative"])
def test_the_schemes_meet_their_guarantees_with_it(scheme):
    game = exactbwr.generate("few-random", min(settings().max_examples // 2, 1000), random=3)
    game = game.with_rewards((game.rewards + 1000) / 2000)
    result = exactbwr.approximate(game, scheme, Fraction(1, 10), oracle=solve_by_discounting)
    assert exactbwr.verify(game, result, epsilon="1/10", notion=scheme, start="0").holds


def test_no_guarantee_is_claimed_for_a_wrong_algorithm():
    def wrong(game):
        return {"values": [10**9], "strategies": [0]}

    with pytest.raises(InputError, match="answers were wrong"):
        exactbwr.approximate(Game.of(white={"a": [("a", 0), ("a", 1)]}), "absolute", "1/10", oracle=wrong)
