import json
import random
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
        ("LRAmin=? [!x=1]", "2/3"),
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


def test_a_nested_property_is_refused(stormpy, write):
    with pytest.raises(InputError, match="nested"):
        exactbwr.load(write("m.nm", LANGUAGE), prop="Pmax=? [F P>0.5 [F x=1]]", constants="p=0.5")


def test_an_unnamed_structure_after_a_named_one_is_ambiguous(stormpy, write):
    path = write("m.nm", LANGUAGE + "rewards true : 7; endrewards")
    with pytest.raises(InputError, match=r"R\{2\}max"):
        exactbwr.load(path, prop="Rmax=? [S]", constants="p=0.5")
    game = exactbwr.load(path, prop="R{2}max=? [S]", constants="p=0.5")
    assert (exactbwr.solve(game).values[game.start], game.question) == (7, "R{2}max=? [LRA]")


def test_a_variable_that_never_changes_may_be_given_or_left_out(stormpy, write):
    game = exactbwr.load(
        write("m.nm", LANGUAGE.replace("module m", "module m k : [0..3] init 2;")), prop=PROP, constants="p=0.5"
    )
    assert game.position("(k=2,x=1,done=false)") == game.position("(x=1,done=false)")
    assert game.find("(k=1,x=1,done=false)") is None


def random_model(rng):
    """Its commands have no labels, so only their rows tell them apart."""
    commands = [
        f"[] x={x} -> 1/3 : (x'={rng.randrange(5)}) + 2/3 : (x'={rng.randrange(5)});"
        for x in range(5)
        for _ in range(rng.randint(1, 3))
    ]
    return "mdp\nmodule m\nk : bool;\nx : [0..4];\n" + "\n".join(commands) + '\nendmodule\nlabel "goal" = x=2;\n'


@pytest.mark.parametrize("stops_at_targets", [True, False])
def test_a_reachability_scheduler_is_read_rightly_or_refused(stormpy, write, stops_at_targets):
    rng, prop, read = random.Random(0), 'Pmax=? [F "goal"]', 0
    for _ in range(60):
        path = write("m.prism", random_model(rng))
        program = stormpy.parse_prism_program(str(path))
        questions = stormpy.parse_properties(prop, program)
        partial = (questions, stormpy.io.SymbolicModelDescription(program))
        options = stormpy.BuilderOptions(*partial) if stops_at_targets else stormpy.BuilderOptions(build_full=True)
        options.set_build_state_valuations(True)
        built = stormpy.build_model[float](program, options=options)
        scheduler = stormpy.model_checking(built, questions[0], extract_scheduler=True).get_scheduler()
        game, entries = exactbwr.load(path, prop=prop), json.loads(scheduler.to_json_str(built))
        try:
            choices = exactbwr.load_answer(write("s.json", entries), game).choices
        except InputError:
            continue
        read += 1
        for state, entry in enumerate(entries):
            if (x := entry["s"]["x"]) != 2:
                chosen = game.choice_number(choices[game.position(f"(x={x})")])
                assert chosen == scheduler.get_choice(state).get_deterministic_choice()
    assert read >= 30
