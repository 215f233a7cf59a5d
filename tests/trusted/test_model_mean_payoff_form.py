"""A parity game and a probability as mean payoffs: the values are those of the definition."""

import brute_force
import numpy as np
import pytest
from oracles import zielonka
from small_games import HALF, arena_of, drawn_mask, drawn_rows, game_of, rows_of, seeded

from exactbwr.core import limits, objectives as o
from exactbwr.core.arena import BLACK, WHITE, Arena
from exactbwr.core.errors import LimitError
from exactbwr.model.game import Game
from exactbwr.model.mean_payoff_form import mean_payoff_arena, parity_weights

ROWS = [(WHITE, [[(1, 5, HALF), (0, 6, HALF)], [(1, 7, 1)]]), (BLACK, [[(0, 8, HALF), (1, 9, HALF)]])]
FIRST, BOTH = np.array([True, False]), np.array([True, True])


def mean_payoffs(game):
    return brute_force.values(Game.on(mean_payoff_arena(game, game.objective)))


def test_a_probability_keeps_its_values():
    for rng in seeded("probability", 1 / 10):
        rows = drawn_rows(rng, most=3)
        until = o.Reach(drawn_mask(rng, len(rows), 0.7), drawn_mask(rng, len(rows), 0.3), is_negated=rng.random() < 0.5)
        assert mean_payoffs(game_of(rows, until)) == brute_force.values(game_of(rows, until))


def test_the_sign_of_the_mean_payoff_gives_the_winner_of_a_parity_game():
    for rng in seeded("parity", 1 / 10):
        rows = drawn_rows(rng, owners=(WHITE, BLACK), distributions=[[1]])
        priorities = [rng.randrange(6) for _ in rows]
        vertices = {v: (priorities[v], o == BLACK, [t for ((t, _, _),) in own]) for v, (o, own) in enumerate(rows)}
        even, odd = zielonka(vertices)
        values = mean_payoffs(game_of(rows, o.Parity(np.array(priorities))))
        assert all(values[v] > 0 for v in even)
        assert all(values[v] < 0 for v in odd)


def test_each_choice_of_a_decided_position_becomes_one_loop():
    arena = mean_payoff_arena(arena_of(ROWS), o.Reach(BOTH, FIRST))
    assert rows_of(arena) == [(WHITE, [[(0, 1, 1)], [(0, 1, 1)]]), (BLACK, [[(0, 0, HALF), (1, 0, HALF)]])]


def test_a_mean_payoff_is_its_bare_arena():
    arena = mean_payoff_arena(game_of(ROWS), o.MeanPayoff())
    assert (type(arena), rows_of(arena)) == (Arena, ROWS)


@pytest.mark.parametrize("objective", [o.Reach(BOTH, FIRST, 1), o.Reach(BOTH, FIRST, 0, 4), o.Total(FIRST)])
def test_other_objectives_have_no_such_form(objective):
    assert mean_payoff_arena(arena_of(ROWS), objective) is None


@pytest.mark.parametrize(
    ("priorities", "weights"), [([0, 2, 7, 8], [1, 1, -4, 16]), ([6, 3, 1], [9, -3, -3]), ([4], [1])]
)
def test_parity_weights_are_as_specified(priorities, weights):
    assert list(parity_weights(np.array(priorities))) == weights


def test_the_limit_on_parity_weights(monkeypatch):
    priorities = np.arange(8) + 1  # 8 weights of up to 8 digits in base 8, each counted as 4 bits
    monkeypatch.setattr(limits, "EXACT_BYTES", 32)
    assert parity_weights(priorities).max() == 8**8
    monkeypatch.setattr(limits, "EXACT_BYTES", 31)
    with pytest.raises(LimitError, match="8 priorities on 8 vertices"):
        parity_weights(priorities)
