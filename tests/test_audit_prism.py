"""`audit` on the logs of PRISM and PRISM-games. Those in `logs/` are the program's own output."""

from fractions import Fraction
from pathlib import Path

import pytest
from audit_logs import MDP, MODEL, column, prism, verdicts

LOGS = Path(__file__).parent / "logs"
WON = 'Pmax=? [ F "won" ]'


@pytest.fixture
def real(cli):
    def run(log, props=LOGS / "retry.props"):
        return cli("audit", LOGS / "retry.prism", LOGS / f"{log}.log", "--json", *(["--props", props] if props else []))

    return run


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("iteration", [True] * 4),
        ("exact", [True, None, True, True]),
        ("simulation", [True] * 5),
        ("apmc", [True, True, True, None]),
        ("odd", [None, None, True, True, True]),
        ("long_constant", [True]),
    ],
)
def test_every_property_of_a_real_log_gets_its_row(real, log, expected):
    assert verdicts(real(log)) == expected


def test_an_experiment_that_is_simulated_at_once_has_a_row_for_each_constant(real):
    rows = real("simulation").json["results"][1:3]
    assert [(row["constants"], row["claimed"]) for row in rows] == [
        ("loss=0.25,k=1", "0.353"),
        ("loss=0.25,k=2", "0.53"),
    ]


def test_the_command_line_has_the_digits_that_a_listed_constant_lacks(real):
    assert column(real("long_constant"), "constants")[0].startswith("loss=0.3333333333333333,")


def test_a_rounded_constant_decides_no_verdict(real):
    assert verdicts(real("iteration", props=None)) == [True, True, True, None]


@pytest.mark.parametrize("value", ["0.3", "0.33333333333", "1/3+1e-11"])
def test_a_listed_constant_must_be_that_of_the_property_file(real, write, value):
    result = real("iteration", write("p", (LOGS / "retry.props").read_text().replace("1/3", value)))
    assert (result.status, "'third'" in result.err) == (2, True)


def test_prism_has_constants_for_each_result_and_remarks_on_either_side(audit):
    log = prism(
        ('"w": P=? [ F "won" ]', 1, ": 0.6666666666666666 (exact floating point)"),
        ('P=? [ F "won" ]', 2, " (probability): 0.4444"),
        ('P>0.2 [ F "won" ]', 3, ": true (property satisfied in the initial state)"),
        ('R=? [ F "won" ]', 3, ": Infinity (+/- NaN estimated; rel err 3.0E-7)"),
    )
    assert verdicts(audit(log, "--json")) == [True, False, True, True]
    assert verdicts(audit(log, "--json", "--jobs", "2")) == [True, False, True, True]
    assert verdicts(audit("\ufeff" + log.replace("\n", "\r\n"), "--json", "--const", "N=1:2:3")) == [True] * 3
    assert audit(log, "--const", "N=7").status == 2


def test_a_property_constant_needs_no_property_file(audit):
    log = prism(('P=? [ F<=k "won" ]', 2, ": 0.0")).replace("\n\nBuilding", "\nProperty constants: k=1\n\nBuilding")
    assert audit(log).status == 0


@pytest.mark.parametrize(
    ("result", "arguments", "holds"),
    [
        ("0.4444444", "", True),
        ("0.44444", "", False),  # a whole double, and not one rounded to five digits
        ("0.44444 (exact floating point)", "", False),
        ("0.44444", "-epsilon 1e-4", True),
        ("0.44444", "--e 5e-6 -absolute", True),
        ("0.44444", "-e 5e-6 -absolute -relative", False),
        ("0.44444", "-paretoepsilon 1e-2 -cuddepsilon 1e-2 -pf 'P=? [F x -e 1]'", False),
        ("0.44444 (+/- 5.0E-6 estimated; rel err 1.1E-5)", "", True),
        ("0.44444 (+/- 4.0E-6; rel err 9.0E-6)", "-epsilon 1e-2", False),
        ("0.44444 (+/- Infinity; rel err Infinity)", "", None),
        ("4/9 (exact) (~0.4444444444444444)", "-exact", True),
        ("4000000001/9000000000 (exact) (~0.4444444445555)", "-exact -e 1e-3", False),
    ],
)
def test_a_number_is_held_to_the_error_beside_it_or_else_to_the_precision(audit, result, arguments, holds):
    assert verdicts(audit(prism((WON, 2, f": {result}"), arguments=arguments), "--json")) == [holds]


def test_epsilon_replaces_the_printed_error(audit):
    [row] = audit(prism((WON, 2, ": 0.44 (+/- 0.1; rel err 0.23)")), "--json", "--epsilon", "1e-3").json["results"]
    assert (row["holds"], row["notion"], Fraction(row["epsilon"])) == (False, "relative", Fraction(1, 1000))


@pytest.mark.parametrize(
    ("arguments", "holds"),
    [
        ("-fair", None),
        ("--fair", None),
        ("-fair -nofair", True),
        ("-symm 1 0", None),
        ("-noreach", None),
        ("-settings file", None),
        ("-param p", None),
        ("-dtmc", None),
        ("-mdp", True),
    ],
)
def test_a_switch_that_changes_the_question_leaves_no_verdict(audit, arguments, holds):
    assert verdicts(audit(prism((WON, 2, ": 0.4444444"), arguments=arguments), "--json", model=MDP)) == [holds]


def test_fairness_means_nothing_in_a_chain(audit):
    log = prism((WON, 2, ": 0.4444444"), arguments="-fair").replace("States:", "Type:        DTMC\nStates:")
    assert audit(log).status == 0


def simulation(ending, header='Simulating: P=? [ F "won" ]'):
    return f"Command line: prism m.prism p.props -sim\n\n{header}\nModel constants: N=2\n\n{ending}\n"


@pytest.mark.parametrize(
    ("ending", "holds"),
    [
        ("Result: 0.46 (+/- 0.04 with probability 0.99; rel err 0.087)", True),
        ("Result: 0.49 (+/- 0.04 with probability 0.99; rel err 0.082)", False),
        ("Simulation result details: confidence interval is 0.46 +/- 0.04, based on 99.0% ...\n\nResult: 0.46", True),
        ("Simulation result details: Pr(|ans - 0.46| < 0.05) > 0.99\n\nResult: 0.46", True),
        ("Result: 0.46", None),
        ("Error: One or more of the properties being sampled could not be checked on a sample.", None),
    ],
)
def test_a_simulation_is_held_to_its_interval(audit, ending, holds):
    assert verdicts(audit(simulation(ending), "--json")) == [holds]


@pytest.mark.parametrize("model", [MDP, MODEL + "init s<2 endinit"], ids=["choices", "several starts"])
def test_a_simulation_that_chooses_at_random_has_no_verdict(audit, model):
    log = simulation("Result: 0.1 (+/- 0.04 with probability 0.99; rel err 0.4)", f"Simulating: {WON}")
    assert verdicts(audit(log, "--json", model=model)) == [None]


def test_several_properties_may_be_simulated_at_once(audit):
    header = "Simulating 2 properties:\n P=? [ F s=1 ]\n P=? [ F s=2 ]"
    ending = "Results:\n" + "".join(f"P=? [ F s={s} ] : 0.65 (+/- 0.04 with probability 0.99)\n" for s in (1, 2))
    assert verdicts(audit(simulation(ending, header), "--json")) == [True, False]
    assert verdicts(audit(simulation("Error: Deadlock.", header), "--json")) == [None, None]


def test_a_property_that_the_run_never_reached_gets_a_row(audit):
    listed = f'3 properties:\n(1) {WON}\n(2) "b": P=? [ F s=1 ]\n(3) P=? [ F s=3 ]\n\nModel checking:'
    for arguments, expected in (("", [True, None, None]), ("-prop 1,b", [True, None]), ("-property 1", [True])):
        log = prism((WON, 2, ": 0.4444444"), arguments=arguments).replace("Model checking:", listed)
        assert verdicts(audit(log, "--json")) == expected


def test_a_result_of_another_formula_has_no_verdict_under_a_propertys_name(audit, write):
    log = prism(('"a": P=? [ F "won" ]', 2, ": 0.4444444"), ('"b": P=? [ F "won" ]', 2, ": 0.4444444"))
    assert verdicts(audit(log, "--json", "--props", write("p", '"a": P=? [F s=1]; "b": P=? [F s=N]'))) == [None, True]


def test_a_number_as_the_formula_is_not_the_place_of_a_property(audit, write):
    assert audit(prism(("1", 2, ": 1")), "--props", write("p", "P=? [F s=1]")).status == 0


def experiment(constants, formula, *sections):
    """A run with one listed property. Each section is its constants, and the lines after them."""
    checks = "".join(f"Model checking: {formula}\nModel constants: {own}\n\n{rest}\n\n" for own, rest in sections)
    return f"Command line: prism m.prism p.props -const {constants}\n\n1 property:\n(1) {formula}\n\n{checks}"


def test_the_constants_that_a_run_never_reached_get_rows(audit):
    result = audit(experiment("N=1:3,k=1:5", WON, ("N=2", "Result: 0.4444444")), "--json")
    assert (verdicts(result), result.status) == ([True, None, None], 3)
    assert column(result, "constants") == ["N=2", "N=1", "N=3"]


def test_a_range_that_doubles_miss_by_a_little_is_complete(audit):
    sections = [(f"N=2,x={x}", "Result: 0.4444444") for x in ("-0.1", "2.77555756156e-17", "0.1")]
    assert audit(experiment("N=2,x=-0.1:0.1:0.1", WON, *sections)).status == 0


def test_two_names_for_one_formula_are_two_properties(audit):
    log = experiment("N=2", f'"a": {WON}', ("N=2", "Result: 0.4444444"))
    log = log.replace("\n\nModel checking", f'\n(2) "b": {WON}\n\nModel checking')
    assert verdicts(audit(log, "--json")) == [True, None]


def test_a_range_on_the_command_line_has_the_digits_that_the_list_lacks(audit, write):
    formula, section = "1-x", ("N=1,x=0.999999999999", "Result: 1.4E-12")
    assert verdicts(audit(experiment("N=1,x=0.9999999999986:1", formula, section), "--json")) == [True]
    alike = experiment("N=1,x=0.9999999999986:1e-13:0.9999999999987", formula, section)
    assert set(verdicts(audit(alike, "--json", "--props", write("p", "const double x;")))) == {None}


def test_a_rounded_constant_may_be_printed_with_fewer_digits(audit, write):
    log = experiment("N=3", "P>c [ F s=N ]", ("N=3\nProperty constants: c=0.037037037037", "Result: false"))
    model = MODEL.replace("2/3 :", "1/3:").replace("1/3 :", "2/3:")
    assert verdicts(audit(log, "--json", model=model)) == [None]
    assert verdicts(audit(log, "--json", "--props", write("p", "const double c = 1/27;"), model=model)) == [True]


@pytest.mark.parametrize(("outcome", "holds"), [("Result: 0.6666667", True), ("Error: No.", None)])
def test_a_build_after_a_result_belongs_to_the_next_constants(audit, outcome, holds):
    steady = "Computing steady-state probabilities...\nBuilding model...\nModel constants: N=2\nStates: 4 (1 initial)"
    first = f"Building model...\nStates: 3 (1 initial)\n{outcome}\n{steady}"
    result = audit(experiment("N=1:2", WON, ("N=1", first), ("N=2", "Result: 0.4444444")), "--json")
    assert (verdicts(result), column(result, "constants")) == ([holds, True], ["N=1", "N=2"])


@pytest.mark.parametrize(("kind", "holds"), [("DTMC", True), ("CTMC", None), ("Stochastic (CTMC)", None)])
def test_a_log_of_another_type_of_model_has_no_verdict(audit, kind, holds):
    log = prism((WON, 2, ": 0.4444444")).replace("States:", f"Type:        {kind}\nStates:")
    assert verdicts(audit(log, "--json")) == [holds]


@pytest.mark.parametrize(("target", "holds"), [("s=N", True), ("s=1", None)])
def test_a_property_that_a_formula_uses_must_be_the_printed_one_too(audit, write, target, holds):
    listed = '3 properties:\n(1) "a": P=? [ F s=N ]\n(2) "b": 1*"a"\n(3) "c": 2*"b"\n\nModel checking:'
    log = prism(('"c": 2*"b"', 2, ": 0.8888889"), arguments="-prop c").replace("Model checking:", listed)
    props = write("p", f'"a": P=? [F {target}]; "b": 1*"a"; "c": 2*"b"')
    assert verdicts(audit(log, "--json", "--props", props)) == [holds]
