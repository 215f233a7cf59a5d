import json
from fractions import Fraction

import numpy as np
import pytest
from samples import DRN, LANGUAGE, MEAN_PAYOFF, PRISM, PROP

import exactbwr
from exactbwr import InputError, UnsupportedError, load_answer, verify

STATES = [{"done": False, "x": 0}, {"done": False, "x": 1}, {"done": True, "x": 0}]  # in Storm's order


def scheduler(rows=(0, 2, 4), labels=("work", "rest", None), states=STATES, **more):
    return [
        {"s": state, "c": [{"index": row, "prob": 1.0} | ({"labels": [label]} if label else {})], **more}
        for state, row, label in zip(states, rows, labels, strict=True)
    ]


@pytest.fixture
def models(write):
    """The one MDP, numbered by Storm and by PRISM."""
    paths = {name: write(name, text) for name, text in PRISM.items()} | {"m.drn": write("m.drn", DRN)}
    return {"storm": exactbwr.load(paths["m.drn"], prop=PROP), "prism": exactbwr.load(paths["m.tra"], prop=PROP)}


INDUCED = "# Transitions (DTMC)\n3 4\n0 0 0.5\n0 2 0.5\n1 1 1\n2 0 1\n"
VECTOR = "1.3333333333333333\n0.5\n1.3333333333333333\n"
STORM_VALUES = [{"s": state, "v": value, "l": []} for state, value in zip(STATES, (4 / 3, 4 / 3, 0.5), strict=True)]

# answer, the model that it is judged on, and --states: all are optimal, and would not be if misaligned
ALIGNED = [
    (scheduler(), "storm", None),
    (scheduler(), "prism", None),
    (scheduler()[::-1], "storm", None),
    (scheduler(labels=[None] * 3), "storm", None),
    (scheduler(labels=[None] * 3), "prism", "m.drn"),
    (scheduler(states=range(3)), "storm", None),
    (scheduler(states=range(3)), "prism", "m.drn"),
    (scheduler(rows=(7, 8, 9)), "storm", None),
    ([*scheduler()[:2], {"s": STATES[2], "c": "undefined"}], "storm", None),
    (STORM_VALUES, "prism", None),
    ("(0,false)=work\n(1,false)=rest\n(0,true)=\n", "prism", None),
    ("(0,false)=work\n(1,false)=rest\n", "storm", "m.sta"),
    ("0=work\n2=rest\n", "storm", "m.sta"),
    ("0=1\n1=0\n2=1\n", "prism", None),
    ("0=1\n1=0\n2=1\n", "storm", "m.tra"),
    (INDUCED, "prism", None),
    (INDUCED, "storm", "m.sta"),
    (VECTOR, "prism", None),
    (VECTOR, "storm", "m.sta"),
    ({"strategies": {"0": 1, "2": 1}, "values": [4 / 3, 0.5, 4 / 3]}, "storm", "m.tra"),
]


@pytest.mark.parametrize(("answer", "model", "states"), ALIGNED, ids=map(str, range(len(ALIGNED))))
def test_answers_are_aligned(models, write, tmp_path, answer, model, states):
    read = load_answer(write("answer", answer), models[model], states=states and tmp_path / states)
    assert verify(models[model], read, epsilon="1e-15").holds


REFUSED = [
    (scheduler(labels=[None] * 3), "prism", None, "rows are not certainly this model's"),
    (scheduler(states=[0, 2, 1]), "storm", None, "numbered differently"),
    (scheduler(states=[{"x": 0}, {"x": 1}, {"x": 2}]), "storm", None, "no state"),
    (scheduler(states=[STATES[0]] * 3, labels=["work"] * 3), "storm", None, "given twice"),
    ("0=1\n1=0\n2=1\n", "storm", None, "Storm numbered the model"),
    ("0=1\n1=0\n2=1\n", "storm", "m.sta", "another tool's order"),
    ("(0,false)=work\n", "storm", None, "which variables"),
    ("(0,false)=\n", "prism", None, "no action without a name"),
    (INDUCED, "storm", None, "Storm numbered the model"),
    (INDUCED.replace("0 2 0.5", "0 1 0.5"), "prism", None, "no action with the answer's distribution"),
    ("2 2\n0 0 1\n1 1 1\n", "prism", None, "2 of 3 states"),
    ("0.5\n0.5\n", "prism", None, "2 line"),
    ("0.5\nNaN\n1\n", "prism", None, "not a finite number"),
    ({"strategies": {"0": 1}}, "storm", "m.sta", "which choice is which"),
    (VECTOR, "storm", None, "Storm numbered the model"),
    ("", "storm", None, "empty"),
]


@pytest.mark.parametrize(("answer", "model", "states", "cause"), REFUSED, ids=[row[-1] for row in REFUSED])
def test_doubtful_pairings_are_refused(models, write, tmp_path, answer, model, states, cause):
    with pytest.raises(InputError, match=f"answer: .*{cause}"):
        load_answer(write("answer", answer), models[model], states=states and tmp_path / states)


@pytest.mark.parametrize(
    "answer",
    [
        scheduler(m=0),
        "(0,false),1=work\n",
    ],
)
def test_memory_is_refused_by_name(models, write, answer):
    with pytest.raises(UnsupportedError, match="memory"):
        load_answer(write("answer", answer), models["prism"])


def test_the_tools_randomised_strategies_are_read(models, write):
    entries = scheduler()
    entries[0]["c"] = [{"index": 0, "prob": 0.25, "labels": ["work"]}, {"index": 1, "prob": 0.75, "labels": ["quit"]}]
    for answer in (entries, "(0,false)=0.25:work+0.75:quit\n(1,false)=rest\n"):
        game = models["prism"]
        mixture = load_answer(write("answer", answer), game).mixture
        assert {game.label(choice): mixture.at(choice) for choice in game.choices(0)} == {"work": 0.25, "quit": 0.75}


def test_a_refutation_shows_valuations_and_actions(cli, write):
    answer = write("s.json", scheduler(rows=(0, 3, 4), labels=("work", "quit", None)))
    status, out, _ = cli("verify", write("m.drn", DRN), answer, "--prop", PROP)
    assert status == 1
    assert out.startswith("REFUTED at epsilon = 0 (absolute). The least epsilon is 5/6")
    assert "in the state 1 (x=1,done=false), change action 1 (quit) to 0 (rest)" in out
    assert "rounded file" in out


def test_targets_of_reachability_need_no_choice(write):
    game = exactbwr.load(write("m.drn", DRN), prop='Pmax=? [F "half way"]')
    assert verify(game, load_answer(write("s.json", scheduler()[:1]), game)).holds


@pytest.mark.parametrize(
    ("solution", "status"),
    [
        ("0 0 1;\n1 0;\n2 1 2;", 0),
        ("0 0;\n1 0;\n2 1;", 0),
        ("0 0 2;\n1 0;\n2 1 2;", 1),
        ("0 1;\n1 1 0;\n2 1 2;", 1),
        ("0 0 1;", 2),
    ],
)
def test_oink_solutions(cli, write, solution, status):
    assert (
        cli("verify", write("g.pg", MEAN_PAYOFF["g.pg"]), write("g.sol", f"paritysol 3;\n{solution}\n")).status
        == status
    )


@pytest.fixture
def language(write):
    return exactbwr.load(write("m.prism", LANGUAGE.replace("\n", "\r\n")), prop=PROP, constants={"p": 0.5})


def test_the_prism_language_names_states_by_valuation(language):
    values = exactbwr.solve(language).values
    assert values["(x=1,done=false)"] == values["!done & x = 1"] == Fraction(4, 3)
    assert verify(language, json.loads(json.dumps(exactbwr.solve(language).to_json()))).holds


@pytest.mark.parametrize(
    ("answer", "states"),
    [
        (scheduler(), None),
        (STORM_VALUES, None),
        ("(0,false)=work\n(1,false)=rest\n", None),
        (VECTOR, "m.sta"),
        ("0=1\n2=1\n", "m.tra"),
    ],
)
def test_answers_to_the_prism_language(models, language, write, tmp_path, answer, states):
    read = load_answer(write("answer", answer), language, states=states and tmp_path / states)
    assert verify(language, read, epsilon="1e-15").holds


@pytest.mark.parametrize("answer", [VECTOR, "0=1\n2=1\n", scheduler(states=range(3)), {"values": [1, 1, 1]}])
def test_indices_mean_nothing_in_the_prism_language(language, write, answer):
    with pytest.raises(InputError, match="--states"):
        load_answer(write("answer", answer), language)


def test_a_vector_goes_with_the_model_that_was_built(language, stormpy, tmp_path):
    program, _ = stormpy.instantiate_constants(stormpy.parse_prism_program(str(tmp_path / "m.prism")), "p=0.5", [])
    built = stormpy.build_model[float](program, options=stormpy.BuilderOptions(build_full=True))
    result = stormpy.model_checking(built, stormpy.parse_properties(PROP, program)[0])
    vector = np.array([result.get_value(state) for state in range(3)])
    assert verify(language, load_answer(vector, language, states=built), epsilon="1e-5").holds
    assert verify(exactbwr.from_stormpy(built, prop=PROP), vector, epsilon="1e-5").holds


def test_an_induced_chain_that_lists_several_choices_leaves_the_state_open(models, write):
    undecided = write("answer", INDUCED.replace("3 4", "3 5") + "2 1 1\n")
    with pytest.raises(InputError, match="the policy has no action in state '2"):
        verify(models["prism"], load_answer(undecided, models["prism"]))


def test_an_index_may_be_written_with_a_point(models, write):
    game = models["storm"]
    assert verify(game, load_answer(write("answer", '{"strategies": [0.0, 0.0, 0.0]}'), game)).holds
    assert not verify(game, {"strategies": np.array([1.0, 0.0, 0.0])}).holds
    with pytest.raises(InputError, match=r"0\.5 is neither"):
        load_answer(write("answer", '{"strategies": [0.5, 0, 0]}'), game)


def test_stray_text_before_an_answer_is_named(models, write):
    with pytest.raises(InputError, match="line 1: 'Solving now' begins no"):
        load_answer(write("answer", 'Solving now\n{"values": [1, 1, 1]}'), models["storm"])


@pytest.mark.parametrize("answer", [[{"s": 0, "v": 1}], scheduler(states=range(3))])
def test_storms_indices_need_a_word_that_it_read_prisms_file(models, write, answer):
    with pytest.raises(InputError, match="Storm's indices, but PRISM numbered"):
        load_answer(write("answer", answer), models["prism"])


def test_naming_the_model_itself_says_that_the_tool_read_it(write):
    model = write("bare.tra", "2 2\n0 1 1\n1 1 1\n")
    game = exactbwr.load(model, prop='LRA=? ["init"]')
    assert verify(game, load_answer(write("answer", [{"s": 0, "v": 0}, {"s": 1, "v": 0}]), game, states=model)).holds


ZERO = "digraph { b [player=0, weight=1]; a [player=1, weight=-1]; a -> b -> a }"


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ('{"winners": {"a": "black", "b": "black"}}', 0),
        ('{"winners": {"a": "white", "b": "white"}}', 1),
        ("Winning regions: {0:1,1:1}\nStrategy: {0:1}\n", 0),
        ("Winning regions: {0:0,1:0}\nStrategy: {1:0}\n", 1),
    ],
)
def test_game_graph_gym_gives_a_value_of_zero_to_player_one(cli, write, answer, status):
    game = write("g.dot", ZERO)
    assert cli("verify", game, write("answer", answer), "--certificate", "c.json").status == status
    assert cli("check", game, "c.json", "--json").json["claim"]["holds"] == (status == 0)


def test_game_graph_gym_counts_vertices_by_their_sorted_names(cli, write):
    game = write("g.dot", "digraph { v2 [player=0, weight=1]; v10 [player=0, weight=-1]; v2 -> v2; v10 -> v10 }")
    assert cli("verify", game, write("answer", "Winning regions: {0:1,1:0}")).status == 0


PARITY = "parity 3;\n0 0 0 1,2,3;\n1 2 0 1;\n2 4 0 2;\n3 3 0 3;\n"


@pytest.mark.parametrize(("successor", "status"), [(1, 0), (2, 0), (3, 1)])
def test_a_parity_strategy_is_judged_by_winning(cli, write, successor, status):
    assert cli("verify", write("g.pg", PARITY), write("a", {"successors": {"0": successor}})).status == status


def test_values_are_refused_on_a_game_that_was_only_assumed_to_be_parity(cli, write):
    game, answer = write("g.pg", PARITY), write("a", {"values": [4, 2, 4, 3]})
    assert "--format weighted" in cli("verify", game, answer).err
    assert cli("verify", game, answer, "--format", "weighted").status == 0
    assert cli("verify", game, write("own", cli("solve", game, "--json").out)).status == 0
