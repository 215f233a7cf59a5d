import sys

import pytest
from samples import LANGUAGE, PROP

import exactbwr
from exactbwr import InputError


def test_without_stormpy_the_error_gives_the_install_command(cli, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "stormpy", None)
    status, _, err = cli("solve", write("m.prism", LANGUAGE), "--prop", PROP)
    assert status == 2
    assert "pip install" in err


@pytest.mark.parametrize(
    ("prop", "value"),
    [
        (PROP, "4/3"),
        ("R{1}min=? [S]", "1/2"),
        ("LRAmax=? [x=1]", "1/3"),
        ('LRAmax=? [x=0 & !"end"]', "2/3"),
        ('Pmin=? [F "end"]', "0"),
        ("Pmax=? [F x>0]", "1"),
    ],
)
def test_questions(stormpy, cli, write, prop, value):
    document = cli("solve", write("m.nm", LANGUAGE), "--const", "p=1/2", "--prop", prop, "--json").json
    assert (document["values"][document["start"]], len(document["values"])) == (value, 3)


@pytest.mark.parametrize(
    ("text", "constants", "cause"),
    [
        (LANGUAGE, "", "--const p=..."),
        (LANGUAGE, "q=1", "Storm cannot build"),
        (LANGUAGE.replace("endmodule", ""), "p=0.5", "Storm cannot build"),
        (LANGUAGE.replace("(x'=1)", "(x'=x+2)"), "p=0.5", "range|bounds"),
        (LANGUAGE.replace("1-p", "p"), "p=0.3", "sum"),
    ],
    ids=range(5),
)
def test_faults_are_input_errors_and_storm_stays_quiet(stormpy, write, capfd, text, constants, cause):
    with pytest.raises(InputError, match=cause):
        exactbwr.load(write("m.prism", text), prop=PROP, constants=constants)
    assert capfd.readouterr().out == ""


GAME = """smg
player ann [a], [b] endplayer
player bob [c], [d] endplayer
module m
  s : [0..2];
  [a] s=0 -> (s'=1);
  [b] s=0 -> (s'=2);
  [c] s=1 -> (s'=0);
  [d] s=1 -> true;
endmodule
rewards s=0 : 6; s=2 : 1; endrewards
"""


@pytest.mark.parametrize(("coalition", "value"), [("ann", 1), ("ann,bob", 3), ("2", 1), ("", 0)])
def test_games_with_a_deadlock(stormpy, write, coalition, value):
    game = exactbwr.load(write("g.prism", GAME), prop=f"<<{coalition}>> Rmax=? [LRA]", deadlock_rewards=True)
    assert exactbwr.solve(game).values[game.start] == value
    assert "as in PRISM" in game.notes[0]


def test_a_deadlock_earns_nothing_unless_asked(stormpy, cli, write):
    question = (write("g.prism", GAME), "--prop", "<<ann>> Rmax=? [LRA]", "--json")
    as_storm, as_prism = cli("solve", *question).json, cli("solve", *question, "--deadlock-rewards").json
    assert (as_storm["values"]["(s=2)"], as_prism["values"]["(s=2)"]) == ("0", "1")
    assert "--deadlock-rewards" in as_storm["notes"][0]


def test_jani(stormpy, write):
    def edge(x, *ends):
        destinations = [
            {"location": "l", "probability": {"exp": p}, "assignments": [{"ref": "x", "value": to}]} for to, p in ends
        ]
        return {"location": "l", "guard": {"exp": {"op": "=", "left": "x", "right": x}}, "destinations": destinations}

    kind = {"kind": "bounded", "base": "int", "lower-bound": 0, "upper-bound": 1}
    edges = [edge(0, (0, 0.9), (1, 0.1)), edge(1, (0, 1))]
    model = {
        "jani-version": 1,
        "name": "m",
        "type": "dtmc",
        "variables": [{"name": "x", "type": kind, "initial-value": 0}],
    }
    model["automata"] = [{"name": "a", "locations": [{"name": "l"}], "initial-locations": ["l"], "edges": edges}]
    model["system"] = {"elements": [{"automaton": "a"}]}
    game = exactbwr.load(write("m.jani", model), prop="LRA=? [x=1]")
    assert exactbwr.solve(game).values.vector.texts() == ["1/11", "1/11"]
