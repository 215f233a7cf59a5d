"""`audit`, on logs in the tools' forms and on published ones."""

import csv
import json
import time
from fractions import Fraction
from unittest.mock import patch

import pytest

import exactbwr
from exactbwr.questions.model import Model

MODEL = """dtmc
const int N;
module m s : [0..N+1];
  [] s<N -> 2/3 : (s'=s+1) + 1/3 : (s'=N+1);
endmodule
label "won" = s=N;
rewards "r" true : 1; endrewards
"""


def storm(*results, arguments="--constants N=2", states=4):
    rows = (f"Model checking property {prop} ...\nResult (for initial states): {value}\n" for prop, value in results)
    return f"Storm 1.9\n\nCommand line arguments: --prism m.prism {arguments}\nStates: \t{states}\n\n" + "\n".join(rows)


def prism(*results, arguments=""):
    rows = (
        f"Model checking: {prop}\nModel constants: N={n}\n\nBuilding model...\nModel constants: N={n}\n"
        f"States:      {n + 2} (1 initial)\n\nResult{value}\n\n---------\n"
        for prop, n, value in results
    )
    return f"PRISM\n=====\n\nCommand line: prism m.prism -const N=1:9 {arguments}\n\n" + "".join(rows)


WON = '"1": P=? [F "won"]'


@pytest.fixture
def audit(cli, write):
    def run(log, *options, name="log.txt", model=MODEL):
        return cli("audit", write("m.prism", model), write(name, log), *options)

    return run


def verdicts(result):
    return [row["holds"] for row in result.json["results"]]


@pytest.mark.parametrize(
    ("value", "arguments", "holds"),
    [
        ("0.4444444444", "", True),
        ("0.4444448", "", True),
        ("0.4444454", "", False),
        ("0.4444454", "--precision 1e-5", True),
        ("0.4444454", "--precision 1e-6 --absolute", True),
        ("0.4444444444", "--general:precision 1e-15", True),
        ("0.4444444445", "--general:precision 1e-15", False),
        ("0.4", "", False),  # the tool dropped zeros; it did not round to one digit
        ("0", "", False),
        ("inf", "", False),
        ("4/9 (approx. 0.4444444444)", "--exact", True),
        ("4000000001/9000000000 (approx. 0.4444444446)", "--exact", False),
        ("{0.4444444444, 0.4444444444}", "", True),
        ("nan", "", None),
    ],
)
def test_the_standard_is_the_logs_own(audit, value, arguments, holds):
    result = audit(storm((WON, value), arguments=f"--constants 'N=2' {arguments}"), "--json")
    assert (verdicts(result), result.status) == ([holds], {True: 0, False: 1, None: 3}[holds])


def test_a_row_has_the_truth_and_the_error(audit):
    [row] = audit(storm((WON, "0.44")), "--json").json["results"]
    assert (row["name"], row["prop"], row["claimed"]) == ("1", 'P=? [F "won"]', "0.44")
    assert (row["result"], Fraction(row["error"]), row["constants"]) == ("4/9", Fraction(1, 100), "N=2")
    assert audit(storm((WON, "0.44")), "--epsilon", "0.01").status == 0
    assert "0.44444444444444  " not in (shown := audit(storm((WON, "0.444444444444443"))).out)
    assert "0.4444444444444444" in shown


def test_prism_has_constants_for_each_result_and_remarks_on_either_side(audit):
    log = prism(
        ('"w": P=? [ F "won" ]', 1, ": 0.6666666666666666 (exact floating point)"),
        ('P=? [ F "won" ]', 2, " (probability): 0.4444"),
        ('P>0.2 [ F "won" ]', 3, ": true (property satisfied in the initial state)"),
        ('R=? [ F "won" ]', 3, ": Infinity (+/- 1.2E-6 estimated; rel err 3.0E-7)"),
    )
    assert verdicts(audit(log, "--json")) == [True, False, True, True]
    assert verdicts(audit(log, "--json", "--jobs", "2")) == [True, False, True, True]
    assert verdicts(audit("\ufeff" + log.replace("\n", "\r\n"), "--json", "--const", "N=1:2:3")) == [True] * 3
    assert audit(log, "--const", "N=7").status == 2


def test_a_property_constant_needs_no_property_file(audit):
    log = prism(('P=? [ F<=k "won" ]', 2, ": 0.0")).replace("\n\nBuilding", "\nProperty constants: k=1\n\nBuilding")
    assert audit(log).status == 0


def test_deadlocks_mean_what_they_do_to_the_tool(audit):
    assert audit(storm(('"1": R[exp]{"r"}=? [LRA]', "0"))).status == 0
    assert audit(prism(("R=? [ S ]", 2, ": 1.0"))).status == 0
    assert "--deadlock-rewards" in audit("R=? [S],1", "--const", "N=2", name="r.csv").out


def test_a_log_of_another_model_is_refused(audit, cli, write):
    for log in (storm((WON, "0.4"), states=5), storm((WON, "0.4"), states=3)):
        assert "another model" in (result := audit(log)).err
        assert result.status == 2
    assert audit(prism(("P=? [ F s=1 ]", 2, ": 0.6")).replace("4 (1", "3 (1")).status == 2
    assert audit(storm(('"1": P=? [F s=1]', "0.6666666667"), states=3)).status == 0  # Storm stops at the target
    logs = write("a.txt", storm((WON, "0.4444444444"))), write("b.txt", storm((WON, "0.4"), states=5))
    assert verdicts(cli("audit", "m.prism", *logs, "--json")) == [True, None]


def test_a_filter_that_storm_does_not_print_is_not_guessed(audit, write):
    model, log = MODEL + "init s<2 endinit", storm(('"most": P=? [F "won"]', "0.6666666667"))
    assert verdicts(audit(log, "--json", model=model)) == [None]
    assert audit(log, "--props", write("p", '"most": filter(max, P=? [F "won"], "init")'), model=model).status == 0


def test_a_refused_or_slow_row_loses_no_other(audit):
    log = storm(('"1": P=? [F F "won"]', "1"), ('"2": P=? [F s=1]', "1"), (WON, "0.4444444444"))
    verify = Model.verify

    def slowly(model, prop, *rest, **how):
        time.sleep(30 * ("s=1" in prop))
        return verify(model, prop, *rest, **how)

    with patch.object(Model, "verify", slowly):
        result = audit(log, "--json", "--timeout", "1")
    assert (verdicts(result), result.status) == ([None, None, True], 3)
    assert [
        "LTL" in (reasons := [row.get("reason") for row in result.json["results"]])[0],
        "time-out" in reasons[1],
    ] == [True] * 2


def test_an_interrupt_keeps_the_finished_rows(write):
    verify, log = Model.verify, write("log", storm((WON, "0.4444444444"), ('"2": P=? [F s=1]', "1")))

    def stopping(model, prop, *rest, **how):
        if "s=1" in prop:
            raise KeyboardInterrupt
        return verify(model, prop, *rest, **how)

    with patch.object(Model, "verify", stopping):
        found = exactbwr.audit(write("m.prism", MODEL), log)
    assert ([row.holds for row in found.rows], found.is_interrupted) == ([True, None], True)


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        ('property,value\nP=? [F "won"],0.44\n\nP=? [F "won"],0.45\n', ["--const", "N=2"], [True, False]),
        ('\ufeff Value ; Property \r\n0.44;P=? [F "won"]\r\n;\r\n', ["--const", "N=2"], [True]),
        ('P>0.3 [F "won"],TRUE', ["--const", "N=1:3"], [True, True, False]),
        ('N,property,result\n1,P=? [F "won"],2/3\n2,P=? [F "won"],2/3', [], [True, False]),
        ('P=? [F "won"],1', ["--const", "N=1"], [False]),
    ],
)
def test_a_table_of_results(audit, table, options, expected):
    assert verdicts(audit(table, "--json", *options, name="results.csv")) == expected


@pytest.mark.parametrize("log", ["", "Storm 1.9\nStates: 4\n", "property,value\nP=? [F s=1],0,5"])
def test_a_file_without_results_is_bad_input(audit, log):
    assert audit(log, "--const", "N=2").status == 2


def test_each_certificate_checks(audit, cli, tmp_path):
    props = ['P=? [F "won"]', "P=? [F s=1]"]
    for count in (1, 2):
        log = storm(*((f'"{n}": {prop}', "0.4444444444") for n, prop in enumerate(props[:count])))
        audit(log, "--certificates", f"proofs{count}")
        for path, prop, holds in zip(
            sorted(tmp_path.glob(f"proofs{count}/*")), props[:count], (True, False), strict=False
        ):
            assert (
                cli("check", "m.prism", path, "--prop", prop, "--const", "N=2", "--json").json["claim"]["holds"]
                is holds
            )
        assert len(list(tmp_path.glob(f"proofs{count}/*"))) == count


def test_users_text_stays_text_in_the_reports(audit, tmp_path):
    log = storm(('"=1+<script>": P=? [F "won"]', "0.5"), ('"2": <img src=x>', "@A1"))
    assert audit(log, "--csv", "out.csv", "--html", "out.html").status == 1
    page = (tmp_path / "out.html").read_text()
    assert ("&lt;script&gt;" in page, "<script" in page, page.count("<img"), "http" in page.split("base64")[0]) == (
        True,
        False,
        1,
        False,
    )
    first, second = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (first["property"], first["verdict"], second["claimed"]) == ("'=1+<script>", "REFUTED", "'@A1")
    assert audit(log, "--csv", "log.txt").status == 2


@pytest.mark.parametrize("ending", ["jani", "prism"])
@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("brp/brp", [True] * 3),
        ("consensus/consensus.2", [True] + [False] * 4),
        ("csma/csma.2-2", [True] * 5),
        ("embedded/embedded", [True] * 6),
    ],
)
def test_published_logs(data, model, ending, expected):
    [log] = data.glob(f"qvbs/logs/{model.partition('/')[0]}.*")
    found = json.loads(json.dumps(exactbwr.audit(data / f"qvbs/{model}.{ending}", log).to_json()))
    assert [row["holds"] for row in found["results"]] == expected


def test_a_name_that_has_come_to_mean_another_formula_refutes_nothing(audit, write):
    log = storm(('"a": P=? [F "won"]', "0.4444444444"), ('"b": P>0 [F "won"]', "1"))
    assert audit(log, "--props", write("p", '"a": P=? [F s=1]; "b": P>0 [F "won"]')).status == 0
