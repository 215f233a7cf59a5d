import json
from fractions import Fraction

import pytest
from conftest import ROOT

import exactbwr
from exactbwr.paper import constants
from exactbwr.paper.constants import Size
from exactbwr.paper.lemmas import run_statements
from exactbwr.paper.lemmas.catalogue import STATEMENTS, select


@pytest.mark.parametrize("statement", STATEMENTS, ids=lambda statement: statement.name)
def test_each_statement_comes_out_as_expected(statement):
    examples = 300 if statement.name == "C7" else 150  # few of its instances are informative
    (outcome,) = run_statements([statement], examples=examples, seed=1)
    expected = "refuted, as expected" if statement.is_erratum else "proved" if statement.proof else "tested"
    assert outcome.status == expected


def test_the_paper_is_covered():
    names = {statement.name for statement in STATEMENTS}
    counts = {"L": 10, "C": 7, "T": 3, "S": 3, "X": 12}
    assert names >= {f"{letter}{number + 1}" for letter, count in counts.items() for number in range(count)}


def scaled(function, factor):
    return lambda *arguments: function(*arguments) * factor


@pytest.mark.parametrize(
    ("name", "owner", "constant", "weakened"),
    [
        ("L2", Size, "delta", scaled(Size.delta, Fraction(1, 50))),
        ("L10", Size, "delta", scaled(Size.delta, Fraction(1, 100))),
        ("S1", Size, "linear_bound", scaled(Size.linear_bound, Fraction(9, 10))),
        ("L3", Size, "least_frequency", property(lambda size: Fraction(1))),
        ("L5-constant", Size, "absolute_step", scaled(Size.absolute_step, 2)),
        ("L6-rounds", Size, "relative_scale", lambda size, epsilon: 3 / epsilon),
        ("L6", constants, "cap", lambda largest: 1),
        ("S3", constants, "uniform_scale", lambda n, step: 1 / step),
    ],
)
def test_weakened_constants_are_refuted(monkeypatch, name, owner, constant, weakened):
    monkeypatch.setattr(owner, constant, weakened)
    (outcome,) = run_statements([statement for statement in select([name]) if statement.name == name])
    assert (outcome.status, outcome.is_proved) == ("REFUTED", False)
    assert outcome.counterexample.game is None or outcome.counterexample.game.size <= 3


def test_a_conjecture_is_refuted_shrunk_and_saved(cli):
    result = cli("lemmas", ROOT / "examples/conjecture.py", "--json", "--jobs", 2)
    (statement,) = result.json["statements"]
    assert (result.status, statement["status"]) == (1, "REFUTED")
    with open(statement["file"]) as file:
        assert json.load(file)["counterexample"] == statement["counterexample"]
    game = exactbwr.load("exactbwr-findings/smallest_value.game.json")
    assert game.size <= 3
    assert (
        cli("lemmas", ROOT / "examples/conjecture.py", "--game", "exactbwr-findings/smallest_value.game.json").status
        == 1
    )


CONJECTURE = "from exactbwr.paper.lemmas import *\n@statement('<i>x</i>')\ndef mine(game, draw):\n    %s\n"


@pytest.mark.parametrize(
    ("body", "status"), [("return []", 3), ("yield at_most(0.5, 1)", 2), ("yield 1 / 0", 2), ("yield below(1, 2)", 0)]
)
def test_only_an_exercised_statement_passes(cli, write, body, status):
    assert cli("lemmas", write("mine.py", CONJECTURE % body), "--examples", 5, "--jobs", 1).status == status


@pytest.mark.parametrize("name", ["chance-between", "repair", "mean-not-sum"])
def test_on_a_users_game(cli, name):
    result = cli("lemmas", "--game", ROOT / f"certificates/games/{name}.json", "--examples", 2, "--jobs", 1, "--json")
    met = {statement["name"]: statement["met_hypotheses"] for statement in result.json["statements"]}
    assert result.status == 0
    assert (met["L2"] > 0, met["L7"] > 0) == (name != "mean-not-sum", name == "mean-not-sum")


def test_the_report_is_self_contained_and_escaped(cli, write, tmp_path):
    mine = write("mine.py", CONJECTURE % "yield at_most(1, 2)")
    assert cli("lemmas", "Lemma 4", "X6", mine, "--examples", 5, "--jobs", 1, "--html", "report.html").status == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/png') == page.count("src=") == 2
    assert "&lt;i&gt;x" in page
    assert "<i>" not in page


def conjecture(cli, write, shape, claim, *options, declared=""):
    source = f"""
from fractions import Fraction
from exactbwr.paper.constants import Size
from exactbwr.paper.lemmas import Shape, at_most, statement, values

@statement(games=Shape({shape}){declared})
def mine(game, draw):
    size = Size.of(game)
    yield from ({claim})
"""
    return cli("lemmas", write("mine.py", source), "--json", "--jobs", "1", *options).json["statements"][0]


@pytest.mark.parametrize(
    ("shape", "claim"),
    [
        (
            "rewards=(0, 0, 1), weights=(1, 9)",
            "at_most(size.p ** min(size.k, 3) / size.n, x) for x in values(game) if x",
        ),
        ("'mean-payoff', max_positions=9, rewards=(0, 1, 2)", "at_most(x.denominator, 7) for x in values(game)"),
    ],
)
def test_a_default_run_refutes_rare_conjectures(cli, write, shape, claim):
    assert conjecture(cli, write, shape, claim)["status"] == "REFUTED"


def test_weakened_variants_are_refuted():
    found = {o.statement.name: o.variants for o in run_statements(select(["L2", "L7", "T3"]), examples=50)}
    assert [found[name]["no factor of p"] for name in ("L2", "L2-strategies")] == [True, True]
    assert [found[name]["ε in place of ε'"] for name in ("L7", "T3")] == [True, True]


def test_a_counterexample_stays_in_its_shape(cli, write):
    found = conjecture(cli, write, "rewards=(1, 2, 3)", "at_most(1 / x, Fraction(1, 2)) for x in values(game)")
    assert [move["reward"] for move in found["counterexample"]["game"]["moves"]] == ["1"]


def test_a_given_game_must_meet_the_shape(cli, write):
    fork = ROOT / "certificates/games/fork.json"
    assert conjecture(cli, write, "max_random=1", "[at_most(size.k, 1)]", "--game", fork)["status"] == "NOT EXERCISED"
    assert conjecture(cli, write, "", "[at_most(size.k, 1)]", "--game", fork)["status"] == "REFUTED"


def test_neither_a_word_nor_an_idle_inequality_counts(cli, write):
    few = ("--examples", "20")
    assert (
        conjecture(cli, write, "", "[at_most(1, size.n)]", *few, declared=", proof=lambda: True")["status"] == "tested"
    )
    assert conjecture(cli, write, "", "[at_most(0, size.n)]", *few)["status"] == "NOT EXERCISED"
