"""Which mean payoffs are sums, and that the sum has the same values."""

import brute_force
import pytest
from definitions import enumerated
from small_games import COSTS, GAINS, MIXED, absorbing_rows, game_of, seeded, values_of, vector

from exactbwr.certificates.problems import Average
from exactbwr.certificates.terminal import as_sum
from exactbwr.model.game import Game


def test_the_sum_has_the_values_of_the_mean_payoff():
    for rng in seeded("terminal", 1 / 5):
        game = game_of(absorbing_rows(rng, rng.choice((GAINS, COSTS))))
        entering, own_rewards = as_sum(Average(game.arena))
        assert values_of(enumerated(entering).plus(own_rewards)) == brute_force.values(game)


def test_a_sum_with_both_signs_is_never_given():
    for rng in seeded("both signs", 1 / 5):
        found = as_sum(Average(game_of(absorbing_rows(rng, MIXED)).arena))
        assert found is None or found[0].gainer != 0


@pytest.mark.parametrize(
    "white",
    [{0: [(1, 1)], 1: [1]}, {0: [(0, 1), (0, 2)]}, {0: [(0, 1), 1], 1: [1]}, {0: [1, 2], 1: [(1, 1)], 2: [(2, -1)]}],
)
def test_a_mean_payoff_that_is_no_sum(white):
    assert as_sum(Average(Game.of(white=white).arena)) is None


def test_an_average_over_time_is_no_sum():
    arena = Game.of(random={0: [(0, 1)]}).arena
    assert as_sum(Average(arena, vector([2]))) is None
    assert list(as_sum(Average(arena))[1]) == [1]
