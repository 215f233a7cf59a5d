"""Reading, writing and showing games with sets of distributions."""

import json
import random
from fractions import Fraction

import pandas as pd
import pytest
import uncertain_games as oracle
from conftest import ROOT
from second import checker as second

import exactbwr
from exactbwr import Game, InputError

CROSSING = ROOT / "examples/crossing.json"


def coin(heads, tails, **top):
    moves = [{"from": "coin", "to": "coin", "reward": 1} | heads, {"from": "coin", "to": "coin"} | tails]
    return {"positions": {"coin": "random"}, "moves": moves} | top


LOOSE = coin({"probability": ["3/10", "3/5"]}, {"probability": [0, 1]})


def test_a_round_trip_keeps_the_digest_in_both_checkers():
    rng = random.Random(0)
    for _ in range(100):
        game, _ = oracle.drawn(rng, oracle.MIXED)
        document = exactbwr.to_json(game)
        assert exactbwr.from_json(document) == game
        assert second.digest(second.read_game(document)[0]) == game.digest


@pytest.mark.parametrize(
    ("heads", "tails", "least"),
    [
        ({"probability": [0.3, 0.6]}, {"probability": [0, 7]}, "3/10"),
        ({"probability": [0, 1]}, {"probability": "1/4"}, "3/4"),
        ({"probability": [0, 0]}, {"probability": [0, 1]}, "0"),
        ({"probability": "1/2", "radius": "1/5"}, {"probability": ["1/2", "1/2"], "radius": 0.2}, "2/5"),
        ({"probability": "1/2", "radius": 9}, {"probability": "1/2", "radius": 9}, "0"),
        ({"probability": "1/2", "radius": 0}, {"probability": "1/2"}, "1/2"),
        ({"probability": [0.5000000001, 1]}, {"probability": [0.5000000001, 1]}, "1/2"),
        ({"probability": 0.4999999, "radius": 0.5}, {"probability": 0.4999999, "radius": 0.5}, "1/4"),
    ],
)
def test_both_checkers_read_a_set_as_it_is_written(heads, tails, least):
    document = coin(heads, tails, nature="black")
    game = exactbwr.from_json(document)
    assert exactbwr.solve(game).values["coin"] == Fraction(least)
    assert second.digest(second.read_game(document)[0]) == game.digest


@pytest.mark.parametrize(
    ("heads", "tails", "cause"),
    [
        ({"probability": ["3/5", "3/10"]}, {"probability": [0, 1]}, "is reversed"),
        ({"probability": ["-1/5", 1]}, {"probability": [0, 1]}, "below 0"),
        ({"probability": ["3/5", 1]}, {"probability": ["3/5", 1]}, "is empty"),
        ({"probability": [0, "1/5"]}, {"probability": [0, "1/5"]}, "is empty"),
        ({"probability": [0, 1, 1]}, {"probability": [0, 1]}, "two ends"),
        ({"probability": [0, None]}, {"probability": [0, 1]}, "not a number"),
        ({"probability": [0, [1]]}, {"probability": [0, 1]}, "not a number"),
        ({"probability": "1/2", "radius": "1/5"}, {"probability": "1/2", "radius": "1/4"}, "same radius"),
        ({"probability": "1/2", "radius": "1/5"}, {"probability": "1/2"}, "same radius"),
        ({"probability": "1/2", "radius": -1}, {"probability": "1/2", "radius": -1}, "radius is negative"),
        ({"probability": [0, 1], "radius": 1}, {"probability": "1/2", "radius": 1}, "both a radius and intervals"),
        ({"probability": 0, "radius": 1}, {"probability": 1, "radius": 1}, "positive probabilities"),
        ({"probability": "1/3", "radius": 1}, {"probability": "1/3", "radius": 1}, "sum to 2/3"),
    ],
)
def test_a_bad_set_is_refused_by_the_name_of_its_state(heads, tails, cause):
    document = coin(heads, tails, nature="white")
    with pytest.raises(InputError, match=f"'coin'.*{cause}"):
        exactbwr.from_json(document)
    with pytest.raises((second.Invalid, ValueError)):
        second.read_game(document)


@pytest.mark.parametrize("side", ["random", "against", 1, ["white"]])
def test_nature_sides_with_a_player(side):
    with pytest.raises(InputError, match="nature takes the side of"):
        exactbwr.from_json(LOOSE | {"nature": side})


def test_sets_without_a_side_load_and_convert_but_have_no_values(cli, write):
    path = write("loose.json", LOOSE)
    assert "nature" not in cli("convert", path).json
    refused = cli("solve", path)
    assert refused.status == 2
    assert "'coin' has a set of distributions" in refused.err


def test_a_long_file_keeps_its_sets_and_its_side(write):
    """It goes through the quick parser."""
    document = json.loads(CROSSING.read_bytes())
    document["moves"] += [{"from": "shore", "to": "lost"}] * 40_000
    assert exactbwr.load(write("long.json", document)).digest == exactbwr.from_json(document).digest


def test_tables_and_python_take_intervals(write):
    game = exactbwr.from_json(LOOSE | {"nature": "white"})
    assert Game.of(random={"coin": [("coin", 1, (0.3, 0.6)), ("coin", 0, [0, 1])]}, nature="white") == game
    path = write("coin.csv", 'state,next_state,probability,reward\ncoin,coin,"[0.3, 3/5]",1\ncoin,coin,"[0,1]",0\n')
    assert exactbwr.load(path) == exactbwr.from_json(LOOSE)
    frame = pd.read_csv(path)
    for table in (frame, frame.assign(probability=[(0.3, 0.6), [0, 1]])):
        assert exactbwr.from_pandas(table, nature="white") == game


def test_a_move_lists_its_least_and_greatest_probability():
    listed = [move.probability for move in exactbwr.load(CROSSING).moves()]
    ends = [("3/10", "3/5"), ("1/5", "1/2"), ("1/10", "1/5"), ("11/20", "3/4"), ("1/4", "9/20")]
    assert listed == [*(tuple(map(Fraction, pair)) for pair in ends), 1, 1]


def test_a_mixture_of_two_sets_is_not_written_as_one():
    verdict = exactbwr.verify(exactbwr.load(CROSSING), {"strategies": {"shore": ["1/2", "1/2"]}})
    with pytest.raises(exactbwr.UnsupportedError, match="mixes several sets"):
        exactbwr.to_json(verdict.solutions["lo"].game)


def test_a_bundle_checks(cli, tmp_path):
    assert cli("bundle", CROSSING, "paper").status == 0
    assert second.main(tmp_path / "paper/1.1.game.json", tmp_path / "paper/1.1.certificate.json") == 0


def test_solve_and_draw_show_the_side_and_what_nature_picks(cli):
    question, _, shore, across, _ = cli("solve", CROSSING).out.splitlines()
    assert question.endswith("where nature minimises")
    assert shore.endswith("across: 3/10 (0.3), shore: 1/2 (0.5), lost: 1/5 (0.2)")
    assert across.split() == ["across", "1"]
    drawing = cli("draw", CROSSING).out
    assert r"p in [1/5, 1/2]\nnature picks 1/2" in drawing
    assert r"p = 13/20, L1 radius 1/5\nnature picks 11/20" in drawing


def test_nothing_is_shown_as_natures_pick_if_that_depends_on_the_step(cli, write):
    path = write("steps.json", LOOSE | {"nature": "white", "objective": {"type": "horizon", "steps": 2}})
    for command in ("solve", "draw"):
        shown = cli(command, path).out
        assert "where nature maximises" in shown
        assert "nature picks" not in shown


def test_a_verdict_names_the_side_and_says_that_distributions_are_not_judged(cli, write):
    answer = cli("solve", CROSSING, "--json").json
    answer["distributions"]["shore"][0] = {"lost": "1"}
    verdict = cli("verify", CROSSING, write("answer.json", answer))
    assert verdict.status == 0
    assert "where nature minimises" in verdict.out
    assert "distributions for nature were not judged" in verdict.out + verdict.err


def test_a_property_is_printed_with_natures_side(cli, write):
    document = json.loads(CROSSING.read_bytes())
    del document["objective"]
    lines = cli("solve", write("game.json", document), "--prop", 'Pmaxmin=? [F "across"]').out.splitlines()
    assert lines[:2] == ['Pmaxmin=? [F "across"], where nature minimises', "Result: 3/5 (0.6)"]
