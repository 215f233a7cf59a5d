"""A model checker's model: its kinds, its owners, its rewards, and the games that it gives."""

from dataclasses import replace

import numpy as np
import pytest
from small_games import HALF, array, is_frozen, rows_of, vector

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import UnsupportedError
from exactbwr.core.objectives import Total
from exactbwr.model.game import Game
from exactbwr.model.labelled import Kind, LabelledModel, Players, Rewards

GAME = Game.of(
    white={"a": [("a", 1), ("b", 2)]},
    black={"b": [("a", 3), ("c", 4)]},
    random={"c": [("a", 5, HALF), ("c", 6, HALF)]},
    start="b",
)
MODEL = LabelledModel.of(GAME)
TOTAL = Total(np.array([False, False, True]))


@pytest.mark.parametrize(
    ("name", "kind", "is_chain", "is_timed"),
    [
        ("dtmc", Kind.DTMC, True, False),
        ("CTMC", Kind.CTMC, True, True),
        ("lts", Kind.MDP, False, False),
        ("smg", Kind.SMG, False, False),
        ("Markov automaton", Kind.MA, False, True),
    ],
)
def test_kinds(name, kind, is_chain, is_timed):
    assert (Kind.named(name), kind.is_chain, kind.is_timed) == (kind, is_chain, is_timed)


@pytest.mark.parametrize(("name", "what"), [("pta", r"a model with clocks \(PTA\)"), ("odd", "a model of type 'odd'")])
def test_other_kinds_are_refused(name, what):
    with pytest.raises(UnsupportedError, match=f"this is {what}, which"):
        Kind.named(name)


def test_a_game_as_a_model():
    assert (MODEL.kind, MODEL.size, MODEL.initial.tolist(), MODEL.rewards_are_numbered) == (Kind.SMG, 3, [1], False)
    assert (MODEL.players.names, MODEL.players.of_states.tolist()) == (("white", "black"), [0, 1, -1])
    assert MODEL.game(MODEL.owners(WHITE, [0]), MODEL.rewards[0].read(), GAME.objective) == GAME
    assert is_frozen(MODEL)
    assert is_frozen(MODEL.players)


@pytest.mark.parametrize(("choices", "kind"), [(["a", "a"], Kind.MDP), (["a"], Kind.DTMC)])
def test_a_game_with_fewer_players(choices, kind):
    model = LabelledModel.of(Game.of(black={"a": choices}))
    assert (model.kind, model.players, model.initial.tolist()) == (kind, None, [])
    assert model.owners(BLACK, [0]).tolist() == [BLACK]


def test_the_coalition_plays_against_all_other_players():
    model = replace(MODEL, players=Players(("p", "q"), array([1, 0, -1])))
    assert model.owners(BLACK, [0]).tolist() == [WHITE, BLACK, RANDOM]
    assert model.owners(WHITE, []).tolist() == [BLACK, BLACK, RANDOM]
    assert model.owners(BLACK).tolist() == [BLACK] * 3


def test_marking():
    assert MODEL.marking(array([2, 0])).tolist() == [True, False, True]


def test_a_move_earns_its_own_reward_and_those_of_its_choice_and_state():
    rewards = Rewards(vector([100, 200, 300]), vector([10, 20, 30, 40, 50]), GAME.rewards)
    assert list(MODEL.per_move(rewards)) == [111, 122, 233, 244, 355, 356]
    assert list(MODEL.per_move(Rewards(choices=rewards.choices))) == [10, 20, 30, 40, 50, 50]
    assert list(MODEL.per_move(Rewards())) == [0] * 6
    timed = replace(MODEL, durations=vector([0, HALF, 1, 2, 3]))
    assert list(timed.per_move(rewards)) == [11, 72, 233, 444, 955, 956]


def test_a_game_has_the_question_and_the_one_initial_state():
    game = MODEL.game(GAME.owners, Rewards(), TOTAL, "R=? [C]")
    assert (game.objective, game.question, game.start, game.notes) == (TOTAL, "R=? [C]", "b", ())


def test_several_initial_states_and_deadlocks_are_noted():
    game = replace(MODEL, initial=array([0, 1]), deadlocks=array([2])).game(GAME.owners, Rewards(), TOTAL)
    assert game.start is None
    assert game.notes == (
        "the model has 2 initial states, so none is the start",
        "1 state(s) without a move loop forever, as they do in PRISM and Storm",
    )


def test_white_owns_all_of_the_bare_game():
    assert rows_of(MODEL.bare_game()) == [(WHITE, choices) for _, choices in rows_of(GAME)]
