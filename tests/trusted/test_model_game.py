"""A game: its names, the games that are made from it, and the paper's form."""

import math
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import brute_force
import numpy as np
import pytest
from small_games import HALF, THIRD, array, drawn_rows, game_of, is_frozen, rows_of, seeded, vector

from exactbwr.core import objectives as o
from exactbwr.core.arena import BLACK, RANDOM, WHITE, Arena
from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.model.game import Game, as_mean_payoff, require_game
from exactbwr.model.names import Listed
from exactbwr.model.origin import Origin

SPLIT = [("a", 0, THIRD), ("c", 6, 2 * THIRD)]
GAME = Game.of(white={"a": {"stay": ("a", 1), "go": "b"}}, black={"b": ["c", SPLIT]}, random={"c": ["c"]}, start="b")
ASKED = replace(GAME, origin=Origin("P=? [F c]", ("a note",)))
NUMBERED = replace(GAME, naming=replace(GAME.naming, action_numbers=array([4, 5, 6, 7, 0])))


def test_a_game_lists_what_it_was_made_of():
    assert GAME.positions == {"a": "white", "b": "black", "c": "random"}
    assert list(GAME.moves()) == [
        ("a", 0, "a", 1, 1),
        ("a", 1, "b", 0, 1),
        ("b", 0, "c", 0, 1),
        ("b", 1, "a", 0, THIRD),
        ("b", 1, "c", 6, 2 * THIRD),
        ("c", 0, "c", 0, 1),
    ]
    assert (GAME.start, GAME.objective, GAME.valuations) == ("b", o.MeanPayoff(), None)
    assert (ASKED.question, ASKED.notes) == ("P=? [F c]", ("a note",))
    assert (type(GAME.arena), rows_of(GAME.arena)) == (Arena, rows_of(GAME))
    assert repr(GAME) == "<Game: 3 positions (1 white, 1 black, 1 random), 5 choices, 6 moves>"
    assert is_frozen(GAME)


def test_defaults_on_a_bare_arena():
    game = Game.on(GAME.arena)
    assert (list(game.names), game.objective, game.start, game.origin) == (
        ["0", "1", "2"],
        o.MeanPayoff(),
        None,
        Origin(),
    )
    assert Game.on(GAME.arena, origin=ASKED.origin).origin == ASKED.origin
    assert Game.on(GAME.arena, objective=o.MeanPayoff(BLACK)).objective == o.MeanPayoff(BLACK)
    assert Game.of(white={0: [0]}).start is None


def test_a_game_speaks_of_positions_and_a_model_of_states():
    one_player = [Game.of(**{owner: {"a": ["a"]}}) for owner in ("white", "black")]
    assert GAME.words == replace(one_player[0], objective=o.Parity(array([0]))).words == (True, "position", "choice")
    assert [game.words for game in one_player] == [(False, "state", "action")] * 2
    for game, cause in ((GAME, "the game has no position"), (one_player[0], "the model has no state")):
        with pytest.raises(InputError, match=f"{cause} 'z'; its first is 'a'"):
            game.position("z")


def test_names_of_positions_and_choices():
    assert (GAME.position("c"), GAME.find("z"), GAME.describe(1)) == (2, None, "b")
    assert list(map(GAME.describe_choice, range(4))) == ["0 (stay)", "1 (go)", "0 (to c)", "1"]
    assert list(map(NUMBERED.choice_number, range(5))) == [4, 5, 6, 7, 0]


def test_kept_choices_keep_their_names_and_durations():
    kept = replace(GAME, objective=o.TimeAverage(vector([1, 2, 3, 4, 5]))).keep_choices(array([1, 2, 4]))
    assert (kept.label(0), kept.objective) == ("go", o.TimeAverage(vector([2, 3, 5])))


def test_games_are_equal_if_their_arrays_objectives_and_names_are():
    assert (ASKED, hash(ASKED)) == (GAME, hash(GAME))
    others = [
        GAME.with_rewards(-GAME.rewards),
        replace(GAME, objective=o.MeanPayoff(BLACK)),
        GAME.renamed(Listed("xyz")),
    ]
    assert not any(other == GAME for other in [*others, GAME.arena, None])


def test_hitting_probabilities_and_times():
    chain = Game.of(random={"a": [("a", 9, HALF), ("b", 9, HALF)], "b": [("b", 9, HALF), ("c", 9, HALF)], "c": ["c"]})
    assert brute_force.values(chain.hitting_probability(["b"])) == [1, 1, 0]
    assert brute_force.values(chain.hitting_time(["c"])) == [4, 2, 0]
    assert brute_force.values(chain.hitting_time(["b"])) == [2, 0, math.inf]
    assert brute_force.values(replace(chain, objective=o.TimeAverage(vector([5, 1, 1]))).hitting_time(["c"])) == [
        12,
        2,
        0,
    ]
    assert ASKED.hitting_time(["c"]).question is None


@pytest.mark.parametrize(
    ("targets", "marked"), [("ab", [0]), (1, [1]), ((1, 2), [3]), ((2, 1), [1, 2]), ([1, 2], [1, 2]), ([], [])]
)
def test_targets_are_one_position_or_several(targets, marked):
    game = Game.of(random={name: [1] for name in ("ab", 1, 2, (1, 2), "[1, 2]")})
    assert np.flatnonzero(game.hitting_time(targets).objective.goal).tolist() == marked


def test_the_papers_form_keeps_the_values():
    for rng in seeded("bwr", 1 / 20):
        game = game_of(drawn_rows(rng, most=2))
        assert game.to_bwr().is_bwr
        assert brute_force.values(game.to_bwr())[: game.size] == brute_force.values(game)


def test_the_papers_form_has_a_new_position_for_each_choice():
    bwr = NUMBERED.renamed(Listed(["a", "b#", "c"])).to_bwr()
    own = [(WHITE, [[(3, 0, 1)], [(4, 0, 1)]]), (BLACK, [[(5, 0, 1)], [(6, 0, 1)]]), (RANDOM, [[(7, 0, 1)]])]
    new = [[(0, 2, 1)], [(1, 0, 1)], [(2, 0, 1)], [(0, 0, THIRD), (2, 12, 2 * THIRD)], [(2, 0, 1)]]
    assert rows_of(bwr) == own + [(RANDOM, [moves]) for moves in new]
    assert list(bwr.names) == ["a", "b#", "c", "a##0", "a##1", "b###0", "b###1", "c##0"]
    assert list(map(bwr.label, range(10))) == ["stay", "go"] + [None] * 8
    assert list(map(bwr.choice_number, range(10))) == [4, 5, 6, 7] + [0] * 6
    assert bwr.to_bwr() is bwr


def test_the_mean_payoff_form_keeps_the_names_and_the_start():
    plain = as_mean_payoff(GAME.hitting_probability("c"))
    assert (plain.objective, list(plain.names), plain.start) == (o.MeanPayoff(), ["a", "b", "c"], "b")
    with pytest.raises(UnsupportedError, match="needs a mean payoff"):
        GAME.hitting_time("c").to_bwr()


def pretty(game):
    texts = []
    game._repr_pretty_(SimpleNamespace(text=texts.append), False)
    return "".join(texts)


def test_only_a_small_mean_payoff_game_prints_as_a_call():
    assert pretty(Game.of(white={"a": ["a"] * 100})).startswith("Game.of(white=")
    for game in (Game.of(white={"a": ["a"] * 101}), GAME.hitting_time("c")):
        assert pretty(game) == repr(game)


@pytest.mark.parametrize(
    ("given", "hint"),
    [
        (GAME.arena, r"model\.game"),
        (type("Graph", (dict,), {"__module__": "networkx.classes"})(), "exactbwr.from_networkx"),
        ([[1]], "exactbwr.from_arrays"),
        (Path("game.json"), "exactbwr.load"),
        (5, r"Game\.of"),
    ],
)
def test_what_is_no_game_is_refused_with_its_converter(given, hint):
    require_game(GAME)
    with pytest.raises(InputError, match=f"make one with {hint}"):
        require_game(given)


@pytest.mark.parametrize("objective", [o.Discounted, o.TimeAverage])
def test_choices_with_the_same_moves_may_differ_in_the_objective(objective):
    game = game_of([(WHITE, [[(0, 1, 1)]] * 3 + [[(0, 2, 1)]])], objective(vector([HALF, HALF, THIRD, HALF])))
    assert [game.are_alike([0, choice]) for choice in range(4)] == [True, True, False, False]
