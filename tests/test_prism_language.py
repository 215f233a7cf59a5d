import itertools
import json
import random
import subprocess
import sys
from fractions import Fraction

import pytest
from samples import LANGUAGE, PROP

import exactbwr
from exactbwr import InputError
from exactbwr.core import limits


def test_a_small_model_needs_neither_stormpy_nor_numba(write):
    script = "import sys, exactbwr; model = exactbwr.load_model(sys.argv[1], constants='p=0.5'); "
    script += "print(model.ask(sys.argv[2]), *sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, write("m.prism", LANGUAGE), PROP], capture_output=True, text=True
    )
    assert "4/3" in done.stdout
    assert not {"numba", "stormpy"} & set(done.stdout.split())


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
def test_questions(cli, write, prop, value):
    document = cli("solve", write("m.nm", LANGUAGE), "--const", "p=1/2", "--prop", prop, "--json").json
    assert (document["values"][document["start"]], len(document["values"])) == (value, 3)


def changed(old, new):
    assert old in LANGUAGE
    return LANGUAGE.replace(old, new, 1)


DOUBLING = "".join(f"formula f{i + 1} = f{i} * f{i} - x;" for i in range(40))
REFUSALS = [
    (LANGUAGE, "", "--const p=..."),
    (LANGUAGE, "p=0.5,q=1", "no open constant 'q'"),
    (LANGUAGE, "p=true", "line 2: the constant 'p' must be of the type double"),
    (LANGUAGE, "p=1.5", r"line 7, in the state \(x=0,done=false\): a probability or a rate is -1/2"),
    (changed("endmodule", ""), "p=0.5", "line 11, column 7: expected `:`"),
    (changed("(x'=1)", "(x'=x+2)"), "p=0.5", r"line 7, in the state \(x=0,done=false\): an update takes 'x' to 2"),
    (changed("1-p", "p"), "p=0.3", r"line 7, in the state \(x=0,done=false\): the probabilities sum to 3/5"),
    (changed("(x'=1)", "(x'=2/2)"), "p=0.5", "line 7: the update of 'x' must be of the type int"),
    (changed("(x'=1)", "(x'=1)&(x'=0)"), "p=0.5", "line 7: an update sets 'x' twice"),
    (changed("(x'=1)", "(y'=1)"), "p=0.5", "line 7: an update sets 'y', which is no variable"),
    (changed("[] done", "[] done+1>0"), "p=0.5", "line 9: a type is wrong"),
    (changed("[] done", "[] x"), "p=0.5", "line 9: a guard must be of the type bool"),
    (changed("[] done", "[] don"), "p=0.5", "line 9: 'don' is no variable"),
    (changed("[] done", "[] 1/x>0"), "p=0.5", r"line 9, in the state \(x=0,done=false\): a division by zero"),
    (changed("[] done", "[] pow(-x-2,0.5)>0"), "p=0.5", "line 9, .*power of a negative number"),
    (changed("[] done", "[] 2^(x-1)>0"), "p=0.5", "line 9, .*negative exponent"),
    (changed("init 0", "init 2"), "p=0.5", "line 4: 'x' starts at 2"),
    (changed("[0..1]", "[1..0]"), "p=0.5", "line 4: the range of 'x' is empty"),
    (LANGUAGE + "const x = 1;", "p=0.5", "'x' is defined twice"),
    (changed("[] done", "[] f") + "formula f = !g; formula g = f;", "p=0.5", "defined by itself"),
    (LANGUAGE + "module n y : bool; [] y -> (x'=0); endmodule", "p=0.5", "belongs to the module m"),
    (LANGUAGE + "module n = m [x=y] endmodule", "p=0.5", "'done' must be renamed"),
    (LANGUAGE + "init true endinit", "p=0.5", "also has init"),
    (LANGUAGE + "system m ||| m endsystem", "p=0.5", "exactly once"),
    (changed("[] done", "[] " + "!(" * 5000 + "done" + ")" * 5000), "p=0.5", "nested"),
    (changed("[] done", "[] f40>0") + "formula f0 = x;" + DOUBLING, "p=0.5", "parts"),
    ("", "", "no module"),
]


@pytest.mark.parametrize(("text", "constants", "cause"), REFUSALS, ids=[row[2][-30:] for row in REFUSALS])
def test_a_fault_is_named_with_its_place(write, text, constants, cause):
    with pytest.raises(InputError, match=f"m.prism: .*{cause}"):
        exactbwr.load(write("m.prism", text), prop=PROP, constants=constants)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("-x^2", 9),
        ("2^x^2", 512),
        ("7-x-2", 2),
        ("12/x/2", 2),
        ("1+x*2-4/2", 5),
        ("mod(-x, 5)", 2),
        ("round(-x/2) + round(x/2)", 1),
        ("floor(-x/2) + ceil(-x/2)", -3),
        ("func(max, x, 1, 4.5) + min(x)", Fraction(15, 2)),
        ("log(1/27, x)", -3),
        ("floor(log(x, 2)) + ceil(log(x*3, x)) + ceil(log(x, 2))", 5),
        ("pow(27/8, -2/x)", Fraction(4, 9)),
        ("x>5 ? 1 : x>2 ? 2 : 3", 2),
        ("(!(x=3) | x=3 & false) ? 1 : 0", 0),
        ("(false => (false => false)) & (x=3 <=> true) ? 1 : 0", 1),
        ("x*10^30 - 3*10^30 + x*2^61*2 / 2^62", 3),
        ("x*.1e1 + 1.", 4),
        ("2*x%4", 6),
        ("12/x%2", 12),
        ("x%2*4", 4),
        ("-x%5", 2),
        ("(x^2)%4 + (x%2)^2 + (7%x)%2", 3),
        ("pow(x, 5000) / pow(x, 4999)", 3),
        ("mod(x*pow(10, 5000), 7)", 3 * pow(10, 5000, 7) % 7),
        ("pow(x-4, pow(10, 5000)+1)", -1),
        ("x>5 ? pow(x, pow(x, 100)) : 1", 1),
        ("floor(log(1+x*1e-400, 1+1e-400))", 2),
    ],
)
def test_operators_mean_what_they_do_in_prism(write, expression, value):
    """Once on a variable, through the machine, and once on a constant."""
    for declaration in ("module m x : [0..9] init 3; endmodule", "const x = 3; module m endmodule"):
        assert exactbwr.load_model(write("m.prism", f"dtmc {declaration}")).ask(expression).result == value


def test_harmless_liberties(write):
    text = "// caf\xe9\nmdp module m E : [0..1]; init_ : bool; rate : int init -5; "
    text += "[min] E=0 -> (E'=1)&(rate'=rate*rate); endmodule"
    model = exactbwr.load_model(write("m.prism", text.encode("latin-1")))
    assert model.states() == ["(E=0,rate=-5,init_=false)", "(E=1,rate=25,init_=false)"]


def test_a_note_says_where_doubles_would_decide_otherwise(write):
    text = "dtmc module m n : [0..4]; [] n*{}<={} -> (n'=n+1); endmodule"
    doubtful, plain = (
        exactbwr.load_model(write("m.prism", text.format(*pair))).ask("P=? [F n=4]")
        for pair in [(0.1, 0.3), (0.5, 1.5)]
    )
    assert doubtful.result == plain.result == 1
    assert "line 1, in the state (n=3): doubles decide" in doubtful.notes[0]
    assert not any("doubles" in note for note in plain.notes)


PAIR = (
    "ctmc module m x : bool; [a] !x -> 2 : (x'=true); endmodule module n y : bool; [{}] !y -> 3 : (y'=true); endmodule"
)


@pytest.mark.parametrize(
    ("action", "system", "time"),
    [
        ("a", "m || n", "1/6"),
        ("a", "m ||| n", "19/30"),
        ("a", "m |[a]| n", "1/6"),
        ("a", "(m / {a}) || n", "19/30"),
        ("b", "m || n {b<-a}", "1/6"),
        ("b", "m |[a]| n", "inf"),
    ],
)
def test_systems(write, action, system, time):
    model = exactbwr.load_model(write("m.prism", f"{PAIR.format(action)} system {system} endsystem"))
    assert model.ask("T=? [F x & y]").to_json()["result"] == time


def test_several_initial_states(write):
    variables = "".join(f"b{i} : [0..1];" for i in range(60))
    text = f"dtmc module m x : int; {variables} [] true -> true; endmodule"
    model = exactbwr.load_model(
        write("m.prism", f"{text} init (x=2 | x=5) & {'+'.join(f'b{i}' for i in range(60))}=1 endinit")
    )
    assert (model.size, model.ask("x+b0").result, model.ask("x>2").result) == (120, (2, 6), False)


def test_exploration_reports_and_stops_at_its_limit(write, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", 10**6)
    messages, path = [], write("m.prism", "dtmc module m x : int; [] true -> (x'=x+1); endmodule")
    with exactbwr.on_progress(messages.append), pytest.raises(exactbwr.LimitError, match="--brief"):
        exactbwr.load_model(path)
    assert messages[0].startswith("exploring")
    assert exactbwr.load_model(path, build=False).ask("T=? [F x=100]", brief=True).result == 100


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
def test_games_with_a_deadlock(write, coalition, value):
    game = exactbwr.load(write("g.prism", GAME), prop=f"<<{coalition}>> Rmax=? [LRA]", deadlock_rewards=True)
    assert exactbwr.solve(game).values[game.start] == value


def test_what_a_deadlock_earns_is_asked_only_where_it_matters(cli, write):
    question = (write("g.prism", GAME), "--json", "--prop")
    assert "--no-deadlock-rewards" in cli("solve", *question, "<<ann>> Rmax=? [LRA]").err
    assert cli("solve", *question, "<<ann>> Rmax=? [LRA]", "--no-deadlock-rewards").json["values"]["(s=2)"] == "0"
    for prop in ("<<ann>> Rmin=? [F s=2]", "<<ann>> Rmin=? [Fc s=2]"):
        assert cli("solve", *question, prop).json["result"] == "6"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[c], [d]", "[c], [d], [a]", "two players"),
        ("[a], [b] endplayer\nplayer bob", "[a] endplayer\nplayer bob [b],", "another player"),
    ],
)
def test_each_state_has_one_player(write, old, new, cause):
    with pytest.raises(InputError, match=cause):
        exactbwr.load_model(write("g.prism", GAME.replace(old, new)))


def test_an_unnamed_structure_after_a_named_one_is_ambiguous(write):
    path = write("m.nm", LANGUAGE + "rewards true : 7; endrewards")
    with pytest.raises(InputError, match=r"R\{2\}max"):
        exactbwr.load(path, prop="Rmax=? [S]", constants="p=0.5")
    game = exactbwr.load(path, prop="R{2}max=? [S]", constants="p=0.5")
    assert (exactbwr.solve(game).values[game.start], game.question) == (7, "R{2}max=? [LRA]")


def test_a_variable_that_never_changes_may_be_given_or_left_out(write):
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


RELAY = [
    "module first a : [0..2]; [] a=0 & go=1 -> p:(a'=1) + 1-p:(a'=2); endmodule",
    "module second = first [a=b, go=a, p=q] endmodule",
    "module third = second [b=c, a=b, q=r] endmodule",
]
RELAY_START = "dtmc global go : [0..1] init 1; const double p=1/2; const double q=1/3; const double r=1/5;\n"


@pytest.mark.parametrize("modules", list(itertools.permutations(RELAY)))
def test_a_renamed_module_can_be_renamed(write, modules):
    model = exactbwr.load_model(write("m.prism", RELAY_START + "\n".join(modules)))
    assert model.ask("P=? [F c=1]").result == Fraction(1, 30)


def test_a_second_renaming_reaches_into_formulas_and_actions(write):
    text = "dtmc formula idle = a=0; module first a : [0..1]; [one] idle -> (a'=1); endmodule "
    text += "module second = first [a=b, one=two] endmodule module third = second [b=c, two=three] endmodule "
    text += "rewards [one] true : 1; [two] true : 10; [three] true : 100; endrewards"
    assert exactbwr.load_model(write("m.prism", text)).ask("R=? [F a+b+c=3]").result == 111


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("module x = x [a=d] endmodule", "'x' is a renaming of itself"),
        ("module x = y [a=d] endmodule module y = x [d=a] endmodule", "'x' is a renaming of itself"),
        ("module x = y [a=d] endmodule", "there is no module 'y'"),
        ("module x = second [a=d] endmodule", "the variable 'b' must be renamed"),
        ("formula f = 1; formula g = 2; module x = second [b=d, f=g] endmodule", "the formula 'f' cannot take part"),
    ],
)
def test_a_wrong_renaming_is_named(write, more, cause):
    with pytest.raises(InputError, match=f"line 5: .*{cause}"):
        exactbwr.load_model(write("m.prism", RELAY_START + "\n".join([*RELAY, more])))


def test_an_item_counts_once_where_several_of_its_alternatives_hold(write):
    rng = random.Random(0)

    def alternative():
        """Its text, and the states in which it holds."""
        low, high, digit = rng.randrange(60), rng.randrange(60), rng.randrange(7)
        interval = f"s>={low} & s<={high}", set(range(low, high + 1))
        return rng.choice([(f"s={low}", {low})] * 4 + [interval, (f"mod(s,7)={digit}", set(range(digit, 60, 7)))])

    items, expected = "", [0] * 60
    for value in range(1, 80):
        texts, sets = zip(*(alternative() for _ in range(rng.choice([2, 3, 5, 25]))), strict=True)
        items += f"s!={value} & ({' | '.join(texts)}) : {value};"
        for state in set().union(*sets) - {value}:
            expected[state] += value
    text = f"dtmc module m s : [0..59]; [] s<59 -> (s'=s+1); endmodule rewards {items} endrewards"
    rewards = exactbwr.load_model(write("m.prism", text))._builds.whole.model.rewards[0].read()
    assert list(rewards.states) == expected
