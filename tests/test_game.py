import json
import math
import pickle
from dataclasses import FrozenInstanceError
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

import exactbwr
from exactbwr import Game, InputError
from exactbwr.model.listing import as_call
from exactbwr.testing import games

CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads((CASES / "expected.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_cases_have_their_values(cli, name):
    assert cli("solve", CASES / f"{name}.json", "--json").json["values"] == EXPECTED[name]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("no_move", "'end' has no move"), ("rounded_thirds", "999999/1000000"), ("sum_above_one", "5/4")],
)
def test_invalid_cases_are_refused(cli, name, cause):
    status, out, err = cli("solve", CASES / "invalid" / f"{name}.json")
    assert (status, out) == (2, "")
    assert f"{name}.json: position" in err
    assert cause in err


def chain(*probabilities):
    return Game.of(random={"a": [("a", index, p) for index, p in enumerate(probabilities)]})


@pytest.mark.parametrize(
    "probabilities", [(0.3333333333,) * 3, ("0.333333",) * 3, ("0.5", "0.500000001"), ("1e-20", "0.999999999")]
)
def test_rounded_distributions_are_rescaled_and_reported(probabilities):
    game = chain(*probabilities)
    exact = [Fraction(str(p)) for p in probabilities]
    assert [move.probability for move in game.moves()] == [p / sum(exact) for p in exact]
    assert "1 distribution(s)" in exactbwr.solve(game).to_json()["notes"][0]


@pytest.mark.parametrize(
    "probabilities",
    [("0.3333",) * 3, ("0.0001", "0.999899"), ("-0.5", "1.5"), (0, 0), ("1/2", "499999999999/1000000000000")],
)
def test_other_sums_are_refused(probabilities):
    with pytest.raises(InputError, match="position 'a'"):
        chain(*probabilities)


MOVE = '{"from": "a", "to": "a"%s}'


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        (MOVE % ', "rewrad": 1', "move 0: unknown key 'rewrad'"),
        (MOVE % ', "reward": 1, "reward": 2', "'reward' is repeated"),
        (MOVE % ', "reward": NaN', "move 0 .* not a finite number"),
        (MOVE % ', "reward": null', "not a number"),
        (MOVE % ', "reward": 1e99999999999999999999', "exponent"),
        (MOVE % ', "probability": 0.5', "sum to 1/2"),
        ('{"from": "a", "to": "b"}', "'b' is not the name"),
        ('{"from": "a"}', "'to' is missing"),
        (",".join([MOVE % ', "choice": "x"'] * 2), "give its probability"),
        ("[" * 100_000, "nested too deeply"),
        (MOVE % "" + ",", "line 1, column"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_json_games_name_the_cause(write, moves, cause):
    with pytest.raises(InputError, match=f"game.json: .*{cause}"):
        exactbwr.load(write("game.json", f'{{"positions": {{"a": "white"}}, "moves": [{moves}]}}'))


def test_moves_may_come_in_any_order():
    moves = [
        {"from": "a", "to": "b", "choice": "x", "probability": "1/4"},
        {"from": "b", "to": "b", "reward": 1},
        {"from": "a", "to": "a", "reward": 7},
        {"from": "a", "to": "a", "choice": "x", "probability": "3/4"},
    ]
    game = exactbwr.from_json({"positions": {"a": "Black", "b": "random"}, "moves": moves})
    assert game == Game.of(black={"a": [[("b", 0, "1/4"), ("a", 0, "3/4")], ("a", 7)]}, random={"b": [("b", 1)]})


def test_a_game_is_immutable_also_after_pickling():
    game = chain("1/3", "2/3")
    copy = pickle.loads(pickle.dumps(game))
    assert (copy, hash(copy)) == (game, hash(game))
    with pytest.raises(ValueError, match="read-only"):
        copy.targets[0] = 1
    with pytest.raises(FrozenInstanceError):
        copy.notes = ()


@given(games(bwr=False))
def test_the_bwr_form_keeps_values_names_and_choices(game):
    bwr = game.to_bwr()
    assert bwr.is_bwr
    assert bwr.to_bwr() is bwr
    solution = exactbwr.solve(bwr)
    kept = {
        part: {v: x for v, x in getattr(solution, part).items() if game.find(v) is not None}
        for part in ("values", "strategies")
    }
    assert exactbwr.verify(game, kept).holds


@given(games(bwr=False))
def test_a_game_prints_as_the_call_that_makes_it(game):
    assert dict(exactbwr.solve(eval(as_call(game, game.names, game.start))).values) == dict(exactbwr.solve(game).values)


def test_each_way_to_write_a_move():
    split = [("a", 3, "1/3"), ((1, 2), 4, "2/3")]
    game = Game.of(white={"a": ["a", ("a",), ("a", 2), split]}, black={(1, 2): {"only": (1, 2)}})
    assert list(game.moves()) == [
        ("a", 0, "a", 0, 1),
        ("a", 1, "a", 0, 1),
        ("a", 2, "a", 2, 1),
        ("a", 3, "a", 3, Fraction(1, 3)),
        ("a", 3, "(1, 2)", 4, Fraction(2, 3)),
        ("(1, 2)", 0, "(1, 2)", 0, 1),
    ]


@pytest.mark.parametrize(
    ("owners", "cause"),
    [
        ({}, "0 positions"),
        ({"white": {1: [1]}, "black": {"1": [1]}}, "position '1' must have one owner"),
        ({"white": {"a": "a"}}, "needs a list of moves"),
        ({"random": {"a": {"x": "a"}}}, "needs a list of moves"),
        ({"white": {"a": ["a", []]}}, "position 'a', choice 1 has no move"),
        ({"white": {"a": [("a", 0, 1, 1)]}}, "is not .target, reward, probability"),
    ],
)
def test_a_wrong_mapping_is_refused(owners, cause):
    with pytest.raises(InputError, match=cause):
        Game.of(**owners)


def test_games_are_equal_only_with_the_same_moves_names_and_objective():
    game = Game.of(white={"a": [("a", 1)]})
    others = [Game.of(white={"a": [("a", 2)]}), Game.of(white={"b": [("b", 1)]}), game.hitting_time([])]
    assert game == Game.of(white={"a": [("a", "2/2")]})
    assert game not in others


@pytest.mark.parametrize(
    ("targets", "hit"), [("ab", ["ab"]), (1, ["1"]), ((1, 2), ["(1, 2)"]), ((2, 1), ["1", "2"]), ([], [])]
)
def test_targets_are_one_position_or_several(targets, hit):
    game = Game.of(random={name: [(name, 0)] for name in ("ab", 1, 2, (1, 2))})
    assert [name for name, chance in exactbwr.solve(game.hitting_probability(targets)).values.items() if chance] == hit


def test_a_strategy_that_is_not_claimed_is_not_blamed():
    """Black's two choices have the same moves, but not the same factor."""
    game = Game.of(white={"a": [("b", 1), ("b", 0)]}, black={"b": [("b", -1), ("b", -1)]})
    objective = {"type": "discounted", "discount": ["1/2", "1/2", 0, "1/2"]}
    assert exactbwr.verify(
        exactbwr.from_json(exactbwr.to_json(game) | {"objective": objective}), {"strategies": {"a": 0}}
    )


def test_values_as_a_mapping_as_json_and_as_arrays():
    game = Game.of(white={"a": [("c", 0, 1)]}, random={"b": ["b"], "c": ["c"]})
    solution = exactbwr.solve(game.hitting_time("c"))
    assert dict(solution.values) == {"a": 1, "b": math.inf, "c": 0}
    assert solution.values.to_json() == {"a": "1", "b": "inf", "c": "0"}
    assert (np.asarray(solution.values).dtype, solution.values.to_numpy(exact=True).dtype) == (float, object)
    assert (dict(solution.strategies), solution.strategies.to_numpy().tolist()) == ({"a": 0}, [0, -1, -1])
