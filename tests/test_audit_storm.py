"""`audit` on the logs of Storm and Tempest."""

import json
import shlex
from fractions import Fraction

import pytest
from audit_logs import MDP, MODEL, WON, column, storm, verdicts

import exactbwr

STARTS = MODEL + "init s<2 endinit"  # "won" has the probabilities 4/9 and 2/3 there
GAME = """smg
player a m endplayer
module m s : [0..1]; [] s=0 -> (s'=1); [] s=1 -> true; endmodule
"""


def run(*results, options="", **how):
    return storm(*results, arguments=f"--constants 'N=2' {options}", **how)


@pytest.mark.parametrize(
    ("value", "options", "holds"),
    [
        ("0.4444444444", "", True),
        ("0.4444448", "", True),
        ("0.4444454", "", False),
        ("0.4444454", "--precision 1e-5", True),
        ("0.4444454", "--precision 1e-6 --absolute", True),
        ("0.4444454", "'--lra:absolute'", False),
        ("0.4", "", False),  # the tool dropped zeros; it did not round to one digit
        ("0", "", False),
        ("inf", "", False),
        ("4/9 (approx. 0.4444444444)", "--exact", True),
        ("4000000001/9000000000 (approx. 0.4444444446)", "--exact", False),
        ("4000000001/9000000000 (approx. 0.4444444446)", "--exact --precision 1e-3", False),
        ("4000000001/9000000000 (approx. 0.4444444446)", "--engine automatic", False),
        ("0.4444444446", "--exact floats", True),
        ("{0.4444444444, 0.4444444444}", "", True),
        ("nan", "", None),
        ("-nan", "", None),
        ("0.4444444444", "--precision oops", None),
    ],
)
def test_the_standard_is_the_logs_own(audit, value, options, holds):
    result = audit(run((WON, value), options=options), "--json")
    assert (verdicts(result), result.status) == ([holds], {True: 0, False: 1, None: 3}[holds])


@pytest.mark.parametrize(
    ("version", "options", "slack"),
    [
        ("1.9.0", "", "5e-11"),
        ("1.4.1", "--precision 1e-12", "5e-11"),
        ("1.5.1", "--precision 1e-12", "5e-17"),
        ("1.14.0", "'--general:precision' 5e-9", "5e-14"),
        ("1.14.0", "'--native:precision' 1e-12", "5e-11"),
        ("1.14.0", "--precision 1e-2", "5e-11"),
    ],
)
def test_the_digits_are_those_that_the_version_prints(audit, version, options, slack):
    [found] = column(audit(run((WON, "0.4"), options=options, version=version), "--json"), "slack")
    assert Fraction(found) == Fraction(slack)


def test_an_integer_is_a_rounded_double_unless_the_run_is_exact(audit):
    model = MODEL.replace("2/3", "(1-1e-12)").replace("1/3", "1e-12")
    assert audit(run((WON, "1")), "--epsilon", "0", model=model).status == 0
    assert audit(run((WON, "1 (approx. 1)"), options="--exact"), model=model).status == 1


REACH, LONG_RUN, BOUNDED = 'Pmax=? [F "won"]', 'LRAmax=? ["won"]', 'Pmax=? [true U<=2 "won"]'


@pytest.mark.parametrize(
    ("model", "formula", "options", "epsilon"),
    [
        (MODEL, REACH, "'--general:precision' 1e-3", "1e-3"),
        (MODEL, REACH, "-eps 1e-3", "1e-3"),
        (MODEL, REACH, "'--gmm++:precision' 1e-3", "1e-3"),
        (MODEL, REACH, "'--native:precision' 1e-3 '--eigen:precision' 1e-4", "1e-3"),
        (MODEL, REACH, "--eqsolver eigen '--native:precision' 1e-3", "1e-6"),
        (MODEL, REACH, "'--timebounded:precision' 1e-3", "1e-6"),
        (MODEL, REACH, "'--lra:precision' 1e-3", "1e-6"),
        (MODEL, REACH, "'--minmax:precision' 1e-3", "1e-6"),
        (MODEL, REACH, "'--cudd:precision' 1e-20 '--multiobjective:precision' 1e-2", "1e-6"),
        (MODEL, REACH, "'--timebounded:precision' 1e-3 '--general:precision' 1e-12", "1e-12"),
        (MODEL, LONG_RUN, "'--lra:precision' 1e-3", "1e-3"),
        (MODEL, BOUNDED, "'--native:precision' 1e-3", "1e-6"),
        (MDP, REACH, "'--minmax:precision' 1e-3 '--general:precision' 1e-9", "1e-3"),
        (MDP, REACH, "'--native:precision' 1e-3", "1e-6"),
        (MDP, REACH, "'--minmax:method' pi '--native:precision' 1e-3", "1e-3"),
        (MDP, REACH, "--engine abs", "1e-3"),
        (MDP, LONG_RUN, "'--lra:precision' 1e-3 '--minmax:precision' 1e-9", "1e-3"),
    ],
    ids=lambda value: value.split("\n")[0],
)
def test_the_precision_is_that_for_the_kind_of_question(audit, model, formula, options, epsilon):
    [row] = audit(run((f'"1": {formula}', "0.4444444444"), options=options), "--json", model=model).json["results"]
    assert Fraction(row["epsilon"]) == Fraction(epsilon)


def test_a_game_has_its_own_precision_and_needs_named_players(audit):
    results = [(f'"{n}": <<{player}>> Pmax=? [F (s = 1)]', "0.9999") for n, player in enumerate("a1")]
    log = storm(*results, arguments="'--game:precision' 1e-3", states=2, version="1.6.3")
    assert verdicts(audit(log, "--json", model=GAME)) == [True, None]
    assert verdicts(audit(log.replace("game:", "minmax:"), "--json", model=GAME)) == [False, None]


@pytest.mark.parametrize("option", ["--state-limit 3", "--to-discrete", "'--transformation:eliminate-chains'", "-c f"])
def test_an_option_that_changes_the_question_leaves_no_verdict(audit, option):
    result = audit(run((WON, "0.5"), options=option), "--json")
    assert (verdicts(result), column(result, "reason")[0].startswith("the run's --")) == ([None], True)


def test_every_property_gets_a_row(audit):
    start = f"Model checking property {WON} ...\n"
    log = run((WON, "{nan, 0.5}")) + start + "Result till abort (for initial states): 0.25\n"
    log += start + "ERROR (x.h:1): Property is unsupported by selected engine/settings.\n"
    log += start + " failed, property is unsupported by selected engine/settings.\n"
    log += "Computing steady-state probabilities ...\nResult (for initial states): 0.5\n"
    log += start + "ERROR (numerical.cpp:1): underflow is possible.\nResult (for initial states): 0.4444444444\n"
    result = audit(log + start, "--json")
    assert verdicts(result) == [None, None, None, None, True, None]
    words = ["nan", "aborted", "unsupported", "unsupported", "", "no result"]
    for reason, word in zip(column(result, "reason"), words, strict=True):
        assert word in (reason or "")


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("P=? [F ((s / 1/2) = 2)]", "0.6666666667"),  # s/0.5
        ("P=? [F (((s / 1) / 2) = 1)]", "0.4444444444"),
        ("P=? [F ((1/2 ^ s) = 1/4)]", "0.4444444444"),
        ("P=? [F (((1 - s) % 3) = -(1))]", "0.4444444444"),
        ("T[exp]=? [F (s >= 1)]", "1"),
    ],
)
def test_a_reprint_means_what_it_does_to_storm(audit, formula, value):
    assert verdicts(audit(run((f'"1": {formula}', value)), "--json")) == [True]


@pytest.mark.parametrize(
    "written",
    [
        "P=? [F s/0.5=2]",
        "P=? [F s/N>=0.5 & s<N]",
        "P=? [F mod(s,N)=1]",
        "P=? [F round(s/3)=1]",
        "P=? [F min(s,N,5)=N]",
        "P=? [F<=N+1 s=N]",
        "P=? [F[1,N] s=1]",
        'P=? [!"won" U (s=3 | s=1)]',
        "P=? [G s<3]",
        "P=? [X s=1]",
        'P=? [F P>0.5 [X "won"]]',
        'R{"r"}=? [F s>=N]',
        'R{"r"}=? [C<=1]',
        'S=? ["won"]',
        "T=? [F s>=N]",
    ],
)
def test_storms_own_reprint_is_recognised_as_the_written_property(audit, write, stormpy, written):
    path = write("m.prism", MODEL)
    program = stormpy.parse_prism_program(str(path))
    _, [prop] = stormpy.instantiate_constants(program, "N=2", stormpy.parse_properties(written, program))
    truth = exactbwr.load_model(path, constants="N=2", deadlock_rewards=False).ask(written).result
    log = run((f'"a": {prop.get_raw_formula()}', truth), options="--exact")
    assert verdicts(audit(log, "--json")) == [True]
    assert verdicts(audit(log, "--json", "--props", write("p", f'"a": {written}'))) == [True]


@pytest.mark.parametrize(
    "written",
    [
        "Pmax=? [F s=1]",
        'Pmin=? [F "won"]',
        'Pmax=? [F<=9 "won"]',
        'Pmax=? [s<1 U "won"]',
        'Pmax=? [G "won"]',
        'Rmax=? [F "won"]',
        'P>0.5 [F "won"]',
        'filter(max, Pmax=? [F "won"], s=1)',
    ],
)
@pytest.mark.parametrize("name", ["a", "1"])
def test_a_result_of_another_formula_has_no_verdict_under_a_propertys_name(audit, write, name, written):
    log = run((f'"{name}": Pmax=? [F "won"]', "0.4444444444"))
    props = write("p", written if name == "1" else f'"a": {written}')
    result = audit(log, "--json", "--props", props, model=MDP)
    assert (verdicts(result), "the tool checked" in column(result, "reason")[0]) == ([None], True)


def test_a_property_that_cannot_be_read_is_not_replaced_by_its_reprint(audit, write):
    assert audit(run((WON, "0.4444444444")), "--props", write("p", "P=? [F s=1 || F s=2]")).status == 3
    log = run((WON, "0.4444444444"), options="--prop 'P=? [F s=1 || F s=2]; P=? [F s=2]'")
    assert verdicts(audit(log, "--json")) == [True, None]


def test_storms_number_for_a_property_is_not_its_place(audit, write):
    log = run(('"0": P=? [F "won"]', "0.6666666667"), ('"1": P=? [F (s = 1)]', "{0.6666666667, 1}"))
    props = write("p", 'P=? [F s=1]; filter(max, P=? [F "won"], "init")')
    assert verdicts(audit(log, "--json", "--props", props, model=STARTS)) == [True, True]


def test_a_filter_that_storm_does_not_print_is_not_guessed(audit, write):
    log = run(('"most": P=? [F "won"]', "0.6666666667"))
    assert verdicts(audit(log, "--json", model=STARTS)) == [None]
    assert audit(log, "--props", write("p", '"most": filter(max, P=? [F "won"], "init")'), model=STARTS).status == 0
    assert audit(log, "--props", write("p", '"most": filter(min, P=? [F "won"], "init")'), model=STARTS).status == 1
    both = write("p", 'filter(min, P=? [F "won"], "init"); filter(max, P=? [F "won"], "init")')
    assert audit(log.replace("most", "1"), "--props", both, model=STARTS).status == 3


def test_a_label_with_initial_in_its_name_is_not_the_start(audit, write):
    model, written = MODEL + 'label "initial_step" = s=1;', 'filter(max, P=? [F "won"], "initial_step")'
    result = (WON, "0.6666666667")
    where = "'\"initial_step\"'"
    assert audit(run(result, where=where), model=model).status == 3
    assert audit(run(result, where=where), "--props", write("p", written), model=model).status == 0
    assert audit(run(result, where=where, options=f"--prop {shlex.quote(written)}"), model=model).status == 0


@pytest.mark.parametrize("claim", ["{true}", "{false}", "{true, false}"])
@pytest.mark.parametrize(("threshold", "truth"), [("1/3", "{true}"), ("1/2", "{true, false}"), ("3/4", "{false}")])
def test_a_set_of_truth_values_is_judged_as_a_whole(audit, claim, threshold, truth):
    log = run((f'"1": P>{threshold} [F "won"]', claim))
    assert verdicts(audit(log, "--json", model=STARTS)) == [claim == truth]


def test_a_filter_may_print_its_truth_value_as_a_number(audit, write):
    log = run(('"a": P>0 [F "won"]', "1"), ('"a": P>0 [F "won"]', "0"))
    props = write("p", '"a": filter(forall, P>0 [F "won"], "init")')
    assert verdicts(audit(log, "--json", "--props", props)) == [True, False]


def jani(values):
    """Two steps until the array's element is 1; each step earns 3."""
    element = {"op": "aa", "exp": "a", "index": 0}
    goal = {"op": "=", "left": element, "right": 1}
    assignments = [{"ref": element, "value": 1}, {"ref": "cost", "value": 3}]
    half = {"location": "l", "probability": {"exp": 0.5}}
    edge = {
        "location": "l",
        "destinations": [half | {"assignments": assignments}, half | {"assignments": assignments[1:]}],
    }
    bit = {"kind": "bounded", "base": "int", "lower-bound": 0, "upper-bound": 1}
    asked = {"op": "filter", "fun": "values", "states": {"op": "initial"}, "values": values | {"reach": goal}}
    return json.dumps(
        {
            "jani-version": 1,
            "type": "dtmc",
            "features": ["arrays"],
            "variables": [
                {"name": "a", "type": {"kind": "array", "base": bit}, "initial-value": {"op": "av", "elements": [0]}},
                {"name": "cost", "type": "real", "transient": True, "initial-value": 0},
            ],
            "automata": [{"name": "m", "locations": [{"name": "l"}], "initial-locations": ["l"], "edges": [edge]}],
            "system": {"elements": [{"automaton": "m"}]},
            "properties": [{"name": "cost", "expression": asked}],
        }
    )


@pytest.mark.parametrize(
    ("reward", "formula", "value", "holds"),
    [
        ("cost", 'R[exp]{"cost"}min=? [F (a[0] = 1)]', "6", True),
        ("cost", 'R[exp]{"cost"}min=? [F [steps](a[0] = 1)]', "6", True),
        ("cost", 'R[exp]{"cost"}min=? [F [exit](a[0] = 1)]', "0", None),
        ("cost", "T[exp]min=? [F (a[0] = 1)]", "2", None),
        (1, "T[exp]min=? [F (a[0] = 1)]", "2", True),
        (1, "T[exp]min=? [F (a[0] = 0)]", "0", None),
    ],
)
def test_a_reprint_is_compared_with_janis_property(cli, write, reward, formula, value, holds):
    model = write("m.jani", jani({"op": "Emin", "exp": reward, "accumulate": ["steps"]}))
    log = write("log", storm((f'"cost": {formula}', value), arguments="", states=2))
    assert verdicts(cli("audit", model, log, "--json")) == [holds]


def test_a_property_on_the_command_line_that_the_run_never_reached_gets_a_row(audit):
    written = """--prop 'P=? [F "won"]; P=? [F s=1];'"""
    assert verdicts(audit(run((WON, "0.4444444444"), options=written), "--json")) == [True, None]
    assert verdicts(audit(run((WON, "0.4444444444"), options=f"{written} 1"), "--json")) == [True]


def test_each_run_has_the_state_count_of_its_own_targets(audit):
    fork = "dtmc module m s : [0..4]; [] s=0 -> 1/2 : (s'=1) + 1/2 : (s'=2); [] s=1 | s=2 -> (s'=s+2); endmodule"
    runs = [storm((f'"1": P=? [F (s = {s})]', "0.5"), arguments=f"--prop 'P=? [F s={s}]'") for s in (1, 2)]
    assert verdicts(audit("".join(runs), "--json", model=fork)) == [True, True]
