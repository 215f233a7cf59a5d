"""Properties of models with intervals, and other tools' answers to them."""

import subprocess
import sys
from fractions import Fraction

import pytest
from audit_logs import column, storm, verdicts
from interval_models import CHAIN, PROGRAM, STA, TRA, WINNING

import exactbwr
from exactbwr import Game, InputError
from exactbwr.questions.model import Model

GAME = """smg
player p [a], [b] endplayer player q [c], [d], [e] endplayer
module m s : [0..3];
  [a] s=0 -> [0.5,0.75]:(s'=1) + [0,1]:(s'=3);
  [b] s=0 -> (s'=3);
  [c] s=1 -> [0.25,0.5]:(s'=2) + [0,1]:(s'=3);
  [d] s=1 -> (s'=2);
  [e] s>1 -> true;
endmodule
"""


@pytest.fixture
def model(write):
    return exactbwr.load_model(write("m.prism", PROGRAM))


@pytest.mark.parametrize("directions", WINNING)
def test_each_operator_takes_two_directions(model, directions):
    chance = Fraction(WINNING[directions])
    first, second = directions[:3], directions[3:]
    for prop in ('P{}=? [F "won"]', 'P{}=? [X "won"]', 'S{}=? ["won"]', 'LRA{}=? ["won"]', 'P{}=? [!(G !"won")]'):
        assert model.ask(prop.format(directions)).result == chance
    for prop in ('R{{"r"}}{}=? [S]', "R{}=? [I=3]", "R{}=? [C<=2]", "R{}=? [Cdiscount=1/2]"):
        assert model.ask(prop.format(directions)).result == 10 * chance
    assert model.ask(f"T{directions}=? [F s>0]").result == 1
    assert model.ask(f'P {first} {second} =? [F "won"]').prop == f'P{directions}=? [F "won"]'


@pytest.mark.parametrize(
    ("prop", "result"),
    [
        ('P>=0.1 [F "won"]', True),
        ('P>0.1 [F "won"]', False),
        ('P<=0.6 [F "won"]', True),
        ('P<0.6 [F "won"]', False),
        ('Pmax>=0.3 [F "won"]', True),
        ('Pmax>0.3 [F "won"]', False),
        ('<<1>> P>0.3 [F "won"]', False),
        ('Pmaxmax>0.3 [F "won"]', True),
        ('Pmaxmax=? [F "won"] >= 0.6', True),
        ('Pmaxmax=? [F "won"] - Pmaxmin=? [F "won"]', Fraction(3, 10)),
        ('Pminmax=? [X P>0.1 [F "won"]]', Fraction(1, 5)),
        ('filter(sum, Pmaxmin=? [F "won"], true)', Fraction(13, 10)),
        ('filter(count, P<0.6 [F "won"], true)', 1),
    ],
)
def test_thresholds_nesting_and_filters(model, prop, result):
    answer = model.ask(prop)
    assert answer.result == result
    assert model.check(answer.certificate, prop).valid


@pytest.mark.parametrize(
    ("prop", "result"),
    [
        ("<<p>> Pmaxmin=? [F s=2]", Fraction(1, 8)),
        ("<<p>> Pmaxmax=? [F s=2]", Fraction(3, 8)),
        ("<<p,q>> Pmaxmin=? [F s=2]", Fraction(1, 2)),
        ("<<q>> Pminmax=? [F s=2]", Fraction(3, 8)),
        ("<<p>> P>0.125 [F s=2]", False),
        ("<<q>> P<0.375 [F s=2]", False),
    ],
)
def test_coalitions(write, prop, result):
    assert exactbwr.load_model(write("m.prism", GAME)).ask(prop).result == result


def test_in_a_chain_the_one_direction_is_natures(write):
    chain = exactbwr.load_model(write("m.prism", CHAIN))
    props = ['Pmin=? [F "won"]', 'Pmax=? [F "won"]', 'Pmaxmin=? [F "won"]', 'P>0.3 [F "won"]', 'Pmax>0.3 [F "won"]']
    assert [str(chain.ask(prop).result) for prop in props] == ["3/10", "3/5", "3/10", "False", "True"]
    assert chain.game('P<0.5 [F "won"]').question == 'Pmax=? [F "won"]'


@pytest.mark.parametrize(
    ("text", "prop", "fitting"),
    [
        (PROGRAM, 'Pmax=? [F "won"]', ['Pmaxmin=? [F "won"]', 'Pmaxmax=? [F "won"]']),
        (PROGRAM, 'Pmin=? [F "won"] > 0', ['Pminmin=? [F "won"]', 'Pminmax=? [F "won"]']),
        (PROGRAM, 'S=? ["won"]', [f'LRA{both}=? ["won"]' for both in ("maxmin", "maxmax", "minmin", "minmax")]),
        (CHAIN, None, ['R{"r"}max=? [LRA]', 'R{"r"}min=? [LRA]']),
    ],
)
def test_a_property_must_say_what_nature_wants(write, text, prop, fitting):
    with pytest.raises(InputError, match=r"the state \(s=0\) has uncertain") as error:
        exactbwr.load_model(write("m.prism", text)).ask(prop)
    assert [line.strip() for line in str(error.value).splitlines()[1:]] == fitting


def test_without_intervals_natures_direction_changes_nothing(write):
    model = exactbwr.load_model(write("m.prism", PROGRAM.replace("[0.3,0.6]", "[0.1,0.1]").replace("0.2]", "0.1]")))
    assert model.game('Pmaxmin=? [F "won"]') == model.game('Pmax=? [F "won"]')


def test_the_property_overrides_a_games_own_nature():
    game = Game.of(white={"a": [[("b", 0, "1/2"), ("c", 0, "1/2")], "c"], "b": ["b"], "c": ["c"]}, start="a")
    model = Model.of(game.uncertain("1/2", norm="l1"))
    assert [str(model.ask(f'Pmax{nature}=? [F "b"]').result) for nature in ("min", "max")] == ["1/4", "3/4"]
    with pytest.raises(InputError, match="must say whether nature"):
        model.ask('Pmin=? [F "c"]')


def test_a_certificate_is_about_one_side_of_nature(cli, write):
    path, worst, best = write("m.prism", PROGRAM), 'Pmaxmin=? [F "won"]', 'Pmaxmax=? [F "won"]'
    assert cli("solve", path, "--prop", worst, "--certificate", "proof.json").status == 0
    checked = cli("check", path, "proof.json", "--prop", worst)
    assert (checked.status, worst in checked.out) == (0, True)
    assert cli("check", path, "proof.json", "--prop", best).status == 1


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("# Transitions (IDTMC)\n3 4\n0 1 [0.3,0.6]\n0 2 [0.4,0.7000000000000001]\n1 1 [1,1]\n2 2 [1,1]\n", 0),
        ("# Transitions (IDTMC)\n3 4\n0 1 [0.1,0.2]\n0 2 [0.8,0.9]\n1 1 [1,1]\n2 2 [1,1]\n", 1),
        ("# Transitions (IDTMC)\n3 4\n0 1 [0.3,0.5]\n0 2 [0.5,0.7]\n1 1 [1,1]\n2 2 [1,1]\n", 2),
        ("# Transitions (IDTMC)\n3 4\n0 1 [0.4,0.8]\n0 2 [1.2,1.6]\n1 1 [1,1]\n2 2 [1,1]\n", 2),
        ("0=0\n1=0\n2=0\n", 0),
        ("0=1\n1=0\n2=0\n", 1),
        ('[{"s": {"s": 0}, "c": [{"index": 0}]}]', 0),
        ('[{"s": {"s": 0}, "c": [{"index": 1}]}]', 1),
    ],
)
def test_exported_strategies_are_matched_by_their_intervals(cli, write, answer, status):
    write("export.sta", STA)
    question = ["--prop", 'Pmaxmin=? [F "won"]', "--states", write("export.tra", TRA)]
    assert cli("verify", write("m.prism", PROGRAM), write("answer.txt", answer), *question).status == status


def prisms_log(kind, results):
    rows = "".join(f"Model checking: {prop}\n\nResult: {value}\n\n-------\n" for prop, value in results)
    return f"PRISM\n=====\n\nCommand line: prism m.prism\n\nType:        {kind}\n\n{rows}"


def test_prisms_logs(audit):
    results = [
        ('Pmaxmin=? [ F "won" ]', "0.3"),
        ('Pmaxmin=? [ F "won" ]', "0.6"),
        ('Pmax=? [ F "won" ]', "0.6"),
        ('1-Pmin=? [ F "won" ]', "0.9"),
        ('P>0.15 [ F "won" ]', "false"),
    ]
    assert verdicts(audit(prisms_log("IMDP", results), "--json", model=PROGRAM)) == [True, False, True, True, True]
    assert verdicts(audit(prisms_log("MDP", results), "--json", model=PROGRAM)) == [None] * 5


@pytest.mark.parametrize(("text", "kind", "other"), [(PROGRAM, "IMDP", "Pmaxmax"), (CHAIN, "IDTMC", "Pmax")])
def test_a_named_property_must_give_nature_the_same_side(audit, write, text, kind, other):
    log = prisms_log(kind, [(f'"p": {other[:-3]}min=? [ F "won" ]', "0.3")])
    result = audit(log, "--props", write("m.props", f'"p": {other}=? [F "won"]'), "--json", model=text)
    assert "but the property is" in column(result, "reason")[0]


@pytest.mark.parametrize(
    ("text", "mode", "prop", "value", "holds"),
    [
        (PROGRAM, "robust", 'Pmax=? [F "won"]', "0.3", True),
        (PROGRAM, "robust", 'Pmin=? [F "won"]', "0.2", True),
        (PROGRAM, "robust", 'P>0.15 [F "won"]', "true", True),
        (PROGRAM, "cooperative", 'Pmax=? [F "won"]', "0.3", False),
        (PROGRAM, "min", 'Pmin=? [F "won"]', "0.1", True),
        (PROGRAM, "maximize", 'Pmin=? [F "won"]', "0.2", True),
        (PROGRAM, None, 'Pmax=? [F "won"]', "0.3", None),
        (PROGRAM, None, 'P>0.15 [F "won"]', "true", None),
        (PROGRAM, "robust", 'Pmax=? [F P>0.5 [F "won"]]', "0.3", None),
        (CHAIN, "max", 'P=? [F "won"]', "0.6", True),
        (CHAIN, "min", 'Pmax=? [F "won"]', "0.6", None),
        (CHAIN, "robust", 'Pmax=? [F "won"]', "0.3", None),
    ],
    ids=lambda value: str(value)[:11],
)
def test_storms_logs(audit, text, mode, prop, value, holds):
    log = storm((f'"1": {prop}', value), arguments=f"--uncertainty-resolution {mode}" if mode else "", states=3)
    result = audit(log, "--json", model=text)
    assert verdicts(result) == [holds]
    assert holds is not None or "nature" in column(result, "reason")[0]


def test_a_bundle_passes_its_own_checker(cli, write, tmp_path):
    assert cli("bundle", write("m.prism", PROGRAM), "out", "--prop", 'Pmaxmin=? [F "won"]').status == 0
    game, proof = (next((tmp_path / "out").rglob(f"*{part}*.json")) for part in ("game", "certificate"))
    checked = subprocess.run([sys.executable, "out/check.py", game, proof], capture_output=True, check=False)
    assert checked.returncode == 0, checked


def test_a_json_game_is_asked_a_property(cli, write):
    moves = [{"from": "a", "to": target, "probability": ["1/4", "3/4"]} for target in "bc"]
    moves += [{"from": position, "to": position} for position in "bc"]
    game = {"positions": dict.fromkeys("abc", "random"), "moves": moves, "start": "a", "nature": "black"}
    assert cli("solve", write("g.json", game), "--prop", 'Pmax=? [F "b"]', "--json").json["result"] == "3/4"
