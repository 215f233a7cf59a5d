"""Each form in which `verify` takes an answer from Python means the same as its plainest form."""

from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import exactbwr
from exactbwr import Game, InputError, verify

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
GAME = Game.of(white={"a": {"x": ("a", HALF), "y": "b"}}, black={"b": {"x": ("a", 4), "y": ("b", 2)}})


def judged(answer, game=GAME):
    """The answer as the certificate of its verdict records it."""
    return exactbwr.check(game, verify(game, answer).certificate).claim["answer"]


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
    assert judged(answer) == {"values": {"a": "1/2", "b": "2"}}


@pytest.mark.parametrize(
    "answer",
    [
        {"strategies": [1, 0]},
        {"policy": np.array([1.0, 0.0])},
        {"strategies": [Decimal(1), np.int8(0)]},
        {"strategies": {"b": "x", "a": "y"}},
        {"strategies": np.array([[0, 1], [1, 0]])},
        {"successors": ["b", "a"]},
        {"strategies": {"a": 1}, "successors": {"b": "a"}},
        pd.Series({"a": "y", "b": "x"}),
        pd.Series({"a": 1, "b": 0}, name="policy"),
    ],
)
def test_strategies(answer):
    assert judged(answer) == {"strategies": {"a": 1, "b": 0}}


@pytest.mark.parametrize(
    "strategies",
    [
        [["1/3", "2/3"], "y"],
        [[0.333333, 0.666666], "y"],
        pd.Series({"a": [THIRD, 2 * THIRD], "b": 1}),
        pd.DataFrame({"y": [2 * THIRD, 1], "x": [THIRD, 0]}, index=["a", "b"]),
    ],
)
def test_mixtures(strategies):
    assert judged({"strategies": strategies})["strategies"]["a"] == {"0": "1/3", "1": "2/3"}


@pytest.mark.parametrize("words", [["White", "black"], ["even", "odd"], [0, 1], ["0", "1"]])
def test_winners(words):
    assert judged({"winners": words}) == {"winners": {"a": "white", "b": "black"}}


def test_the_name_of_a_choice_comes_before_its_index():
    game = Game.of(white={"a": {"1": ("a", 5), "0": ("a", 0)}})
    assert [verify(game, {"strategies": [entry]}).holds for entry in ("1", 1)] == [True, False]


def test_q_values_by_name_or_place_and_absent_ones():
    game = Game.of(white={"a": {"x": ("end", 1), "y": ("end", 2)}}, random={"end": ["end"]})
    game = exactbwr.from_json(exactbwr.to_json(game) | {"objective": "total"})
    assert all(verify(game, {"Q": {"a": row}}).holds for row in ({"y": 2, "x": 1}, [1, 2, "-inf"], [1, 2, "NaN"]))
    assert not verify(game, {"Q": {"a": {"y": 1, "x": 2}}}).holds


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"policy": [0, 0], "strategies": [0, 0]}, "unknown key 'strategies'"),
        ([1.0, 2.0], "an answer is a mapping"),
        ({"values": np.ones((2, 2))}, "values: expected one entry per position"),
        ({"values": [1, 2, 3]}, "it lists 3 entries for 2 positions"),
        ({"values": pd.Series([1, 2, 3], index=["a", "b", "b"])}, "position 'b' is given twice"),
        ({"upper": ["inf", "many"]}, "upper: position 'b': 'many' is not a finite number"),
        ({"winners": ["white", "grey"]}, "'grey' is not a winner"),
        ({"strategies": [-1, 0]}, "has no choice -1"),
        ({"strategies": [0.5, 0]}, "neither an index nor a name"),
        ({"strategies": [{"y": HALF, 1: HALF}, 0]}, "gives one choice twice"),
        ({"strategies": [[HALF, HALF - Fraction(1, 10**9)], 0]}, "sum to 999999999/1000000000"),
    ],
)
def test_a_wrong_answer_is_refused_with_its_cause(answer, cause):
    with pytest.raises(InputError, match=cause):
        verify(GAME, answer)


MODEL = """dtmc
module m
  x : [1..2] init 1;  done : bool;  n : [5..5] init 5;
  [] x=1 -> 0.5:(x'=2) + 0.5:(x'=2)&(done'=true);
  [] x=2 -> true;
endmodule
"""


@pytest.mark.parametrize(
    ("name", "value"),
    [("(x=2,done=false,n=5)", 0), ("[n=5 & done & x=2]", 1), ("!done & x=1", HALF), ("x=2, done=TRUE,", 1)],
)
def test_a_valuation_is_found_in_any_spelling_and_without_what_never_changes(write, name, value):
    game = exactbwr.load(write("m.prism", MODEL), prop="P=? [F done]")
    assert verify(game, {"values": {name: value}}, start=name).holds


@pytest.mark.parametrize("name", ["x=1", "x=1,done=false,n=6"])
def test_a_valuation_that_is_partial_or_wrong_is_refused(write, name):
    game = exactbwr.load(write("m.prism", MODEL), prop="P=? [F done]")
    with pytest.raises(InputError, match="has no state"):
        verify(game, {"values": {name: 0}})
