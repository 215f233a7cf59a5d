"""Another solver's answer, in each of its forms, aligned with a game."""

import math
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from small_games import HALF, THIRD, array, is_frozen, values_of

from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.errors import InputError
from exactbwr.model.answer import Answer
from exactbwr.model.game import Game
from exactbwr.model.names import Columns

GAME = Game.of(white={"a": {"x": "a", "y": "b"}}, black={"b": {"x": "a", "y": "b"}})
CHAIN = Game.of(random={"a": ["a"]})


def numbers(entries):
    return dict(zip(entries.positions.tolist(), values_of(entries.numbers), strict=True))


@pytest.mark.parametrize(
    "answer",
    [
        {"values": ["1/2", 2], "name": "a remark", "lower": None},
        {"values": {"b": 2, "a": HALF}},
        np.array([0.5, 2.0]),
        pd.Series({"b": 2.0, "a": 0.5}),
        pd.Series({"b": 2, "a": HALF}),
        pd.Series({"a": "1/2", "b": "2"}, name="values"),
        pd.DataFrame({"values": [2, 0.5]}, index=["b", "a"]),
        SimpleNamespace(to_json=lambda: {"values": [0.5, 2]}),
    ],
)
def test_values(answer):
    read = Answer.of(GAME, answer)
    assert list(numbers(read.values).items()) == [(0, HALF), (1, 2)]
    assert values_of(read.values.on(array([1]))) == [2]
    assert (read.choices, read.lower, read.notes) == (None, None, ())


@pytest.mark.parametrize(
    "answer",
    [
        {"strategies": [1, 0]},
        {"policy": np.array([1, 0])},
        {"strategies": np.array([1.0, 0.0])},
        {"strategies": {"b": "x", "a": "y"}},
        {"strategies": np.array([[0, 1], [1, 0]])},
        {"successors": ["b", "a"]},
        {"strategies": {"a": 1}, "successors": {"b": "a"}},
        {"strategies": [1, 0], "successors": {"a": "b"}},
        pd.Series({"a": "y", "b": "x"}),
        pd.Series({"a": 1, "b": 0}, name="policy"),
    ],
)
def test_strategies(answer):
    read = Answer.of(GAME, answer)
    assert (read.choices.tolist(), read.mixture, read.values, read.notes) == ([1, 2], None, None, ())


def test_a_position_that_is_left_open_has_no_choice_and_no_winner():
    read = Answer.of(GAME, {"strategies": {"b": 0}, "winners": {"b": "Odd"}})
    assert (read.choices.tolist(), read.winners.tolist()) == ([-1, 2], [0, BLACK])


@pytest.mark.parametrize(
    "strategies",
    [
        [["1/3", "2/3"], "y"],
        pd.Series({"a": [THIRD, 2 * THIRD], "b": 1}),
        pd.DataFrame({"y": [2 * THIRD, 1], "x": [THIRD, 0]}, index=["a", "b"]),
    ],
)
def test_mixtures(strategies):
    read = Answer.of(GAME, {"strategies": strategies})
    assert (list(read.mixture), read.choices.tolist(), read.notes) == ([THIRD, 2 * THIRD, 0, 1], [0, 3], ())


def test_scaled_probabilities_are_noted():
    read = Answer.of_parts(GAME, {"strategies": (array([0]), [[0.499999, 0.499999]])}, notes=("earlier",))
    assert list(read.mixture) == [HALF, HALF, 0, 0]
    assert read.notes == ("earlier", "the policy's probabilities missed 1 by rounding, and were divided by their sums")


def test_q_values_are_by_choice():
    read = Answer.of(GAME, {"Q": {"b": {"y": "inf", "x": 3}, "a": [1, 2, "-inf"]}})
    assert numbers(read.q_values) == {0: 1, 1: 2, 2: 3, 3: math.inf}
    assert numbers(Answer.of(GAME, {"q": np.array([[1, 2], [3, 4]])}).q_values) == {0: 1, 1: 2, 2: 3, 3: 4}


@pytest.mark.parametrize("words", [["White", "black"], ["even", "odd"], [0, 1], ["0", "1"]])
def test_winners(words):
    assert Answer.of(GAME, {"winners": words}).winners.tolist() == [WHITE, BLACK]


@pytest.mark.parametrize(
    ("answer", "is_rounded"),
    [
        ({"values": [1, "1/2"], "q_values": {"a": [1, 2]}}, False),
        ({"values": [1, "0.5"], "lower": [0, 0]}, True),
        ({"values": [1, "0.5"], "q_values": {"a": [1, 2]}}, True),
        ({"q_values": {"a": [1, 2.0]}}, True),
    ],
)
def test_one_decimal_makes_an_answer_rounded(answer, is_rounded):
    assert Answer.of(GAME, answer).is_rounded == is_rounded


def test_an_answer_belongs_to_its_game():
    answer = Answer.of(GAME, {"values": [1, 2]})
    assert is_frozen(answer)
    assert Answer.of(replace(GAME), answer) is answer
    with pytest.raises(InputError, match="read for another game"):
        Answer.of(CHAIN, answer)


@pytest.mark.parametrize("key", ["strategies", "successors"])
def test_an_empty_strategy_serves_only_where_there_is_nothing_to_decide(key):
    assert Answer.of(CHAIN, {key: {}}).choices.tolist() == [-1]
    assert Answer.of(CHAIN, {key: {}, "values": [0]}).choices is None
    for game, answer in ((GAME, {key: {}}), (CHAIN, {"values": {}})):
        with pytest.raises(InputError, match="claims nothing"):
            Answer.of(game, answer)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"valeus": [1, 2]}, "unknown key 'valeus'"),
        ({"policy": [0, 0], "strategies": [0, 0]}, "unknown key 'strategies'"),
        ([1.0, 2.0], "an answer is a mapping"),
        (np.array([1, 0]), "an answer is a mapping"),
        (np.array([[1.0, 0.0]]), "an answer is a mapping"),
        (pd.Series({"a": 1, "b": 0}), "an answer is a mapping"),
        (pd.Series({"a": "x", "b": "1"}), "an answer is a mapping"),
        ({"values": 3}, "values: expected one entry per position"),
        ({"values": np.ones((2, 2))}, "values: expected one entry per position"),
        ({"strategies": np.ones((2, 2, 2))}, "strategies: expected one entry per position"),
        ({"values": [1, 2, 3]}, "values: it lists 3 entries for 2 positions"),
        ({"values": pd.Series([1, 2, 3], index=["a", "b", "b"])}, "values: position 'b' is given twice"),
        ({"upper": ["inf", "many"]}, "upper: position 'b': 'many' is not a finite number"),
        ({"q_values": {"b": [1, "many"]}}, "q_values: position 'b': 'many' is not a finite number"),
        ({"winners": ["white", "grey"]}, "winners: 'grey' is not a winner"),
        ({"winners": [0, b"1"]}, "winners: '1' is not a winner"),
        ({"successors": [["a"], ["a"]]}, "successors: the game has no position"),
        ({"strategies": [0, 0], "successors": ["b", "a"]}, "successors: position 'a' has another choice elsewhere"),
        ({"strategies": [0, 0], "successors": ["a", "b"]}, "successors: position 'b' has another choice elsewhere"),
    ],
)
def test_a_wrong_answer_is_refused_with_its_cause(answer, cause):
    with pytest.raises(InputError, match=f"^{cause}"):
        Answer.of(GAME, answer)


def test_states_with_valuations_cannot_be_given_by_index():
    game = GAME.renamed(Columns(2, {"x": array([0, 1])}, True))
    with pytest.raises(InputError, match="gives states by index"):
        Answer.of(game, {"values": [1, 2]})


# A converter added an end, and a draw of the start.
ADDED = Game.of(random={0: [0], 1: [1], "end": ["end"], "draw": [(0, 0, THIRD), (1, 0, 2 * THIRD)]})
ADDED = replace(ADDED, naming=replace(ADDED.naming, state_count=2))


@pytest.mark.parametrize(
    ("claimed", "extended"),
    [
        ([3, HALF], [3, HALF, 0, Fraction(4, 3)]),
        ([3, "-inf"], [3, -math.inf, 0, -math.inf]),
        ([1, 2, 3, 4], [1, 2, 3, 4]),
        ({0: 3}, [3]),
    ],
)
def test_a_claim_on_all_of_the_users_states_extends_to_added_positions(claimed, extended):
    assert numbers(Answer.of(ADDED, {"values": claimed}).values) == dict(enumerate(extended))


def test_a_stationary_distribution_is_not_extended():
    assert numbers(Answer.of(ADDED, {"stationary": [1, 0]}).stationary) == {0: 1, 1: 0}
