"""`audit`: its tables, files and reports, and what a number in a CSV claims."""

import csv
import html
import json
from fractions import Fraction

import pytest
from audit_logs import WON, column, prism, storm, verdicts

import exactbwr


def test_a_row_has_the_truth_and_the_error(audit):
    [row] = audit(storm((WON, "0.44")), "--json").json["results"]
    assert (row["name"], row["prop"], row["claimed"]) == ("1", 'P=? [F "won"]', "0.44")
    assert (row["result"], Fraction(row["error"]), row["constants"]) == ("4/9", Fraction(1, 100), "N=2")
    assert audit(storm((WON, "0.44")), "--epsilon", "0.01").status == 0
    assert "0.44444444444444  " not in (shown := audit(storm((WON, "0.444444444444443"))).out)
    assert "0.4444444444444444" in shown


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


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        ('property,value\nP=? [F "won"],0.4444444\n\nP=? [F "won"],0.44\n', ["--const", "N=2"], [True, False]),
        ('\ufeff Value ; Property \r\n0.4444444;P=? [F "won"]\r\n;\r\n', ["--const", "N=2"], [True]),
        ('P>0.3 [F "won"],TRUE', ["--const", "N=1:3"], [True, True, False]),
        ('N,property,result\n1,P=? [F "won"],2/3\n2,P=? [F "won"],2/3', [], [True, False]),
        ('P=? [F "won"],1', ["--const", "N=1"], [False]),
        ('P=? [F "won"],nan\nP=? [F "won"],\nP=? [F "won"],2/3', ["--const", "N=1"], [None, None, True]),
    ],
)
def test_a_table_of_results(audit, table, options, expected):
    assert verdicts(audit(table, "--json", *options, name="results.csv")) == expected


@pytest.mark.parametrize(
    "log", ["", "Storm 1.9\nStates: 4\n", "no property\nwas checked", "property,value\nP=? [F s=1],0,5"]
)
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


def constant(value, *claims):
    """A CSV of claims about a property whose result is `value`."""
    return "property,value\n" + "".join(f'{value},"{claim}"\n' for claim in claims)


@pytest.mark.parametrize(
    ("truth", "claim", "digits", "holds"),
    [
        ("0.04", "0.0", None, False),
        ("0.04", "0.0", 1, False),
        ("0.0", "0", 3, True),
        ("0.444", "0.44", None, False),
        ("0.444", "0.44", 2, True),
        ("0.444", "0.44", 3, False),
        ("0.446", "0.44", 2, False),
        ("-0.444", "-0.44", 2, True),
        ("0.000014", "1e-05", 1, True),
        ("1234.0", "1200", None, False),
        ("1234.0", "1200", 2, True),
        ("0.34", "1/3", 1, False),
        # Below a power of ten the last digit is worth a tenth as much.
        ("1.04", "1.0", 2, True),
        ("1.06", "1.0", 2, False),
        ("0.996", "1.0", 2, True),
        ("0.96", "1.0", 2, False),
        ("-0.96", "-1.0", 2, False),
        ("-1.04", "-1.0", 2, True),
    ],
)
def test_a_number_in_a_table_is_what_is_written_unless_digits_are_given(audit, truth, claim, digits, holds):
    options = ["--digits", digits] if digits else []
    assert verdicts(audit(constant(truth, claim), "--json", "--const", "N=1", *options, name="r.csv")) == [holds]


@pytest.mark.parametrize(("claim", "holds"), [("[0.0014,140]", True), ("[0.0015,140]", False), ("[0.0014,150]", False)])
def test_each_end_of_a_range_has_its_own_rounding(audit, claim, holds):
    table = constant('"filter(range, s=0 ? 0.00141 : 141)"', claim)
    assert verdicts(audit(table, "--json", "--const", "N=1", "--digits", "2", name="r.csv")) == [holds]


def test_the_table_shows_an_allowance_for_rounding(audit):
    table = constant("0.444", "0.44")
    headings, row = audit(table, "--const", "N=1", "--digits", "2", name="r.csv").out.splitlines()[:2]
    assert (headings.split()[-2], row.split()[-2]) == ("rounding", "0.005")
    assert "rounding" not in audit(table, "--const", "N=1", name="r.csv").out


def test_a_hint_names_digits_only_where_they_would_help(audit):
    table = constant("0.444", "0.44", "0.45", "0.440", "0", "0.444")
    hints = column(audit(table, "--json", "--const", "N=1", name="r.csv"), "hint")
    assert hints[0].endswith("--digits 2")
    assert hints[1:] == [None] * 4
    assert "--digits 2" in audit(table, "--const", "N=1", name="r.csv").out
    assert "--digits" not in audit(table, "--const", "N=1", "--digits", "5", name="r.csv").out


def test_digits_do_not_loosen_a_console_log(audit):
    result = audit(storm((WON, "0.44")), "--digits", "2")
    assert (result.status, "about CSV" in result.out) == (1, True)


@pytest.mark.parametrize("digits", [0, -1, 2.5, True, 10**9])
def test_digits_are_a_small_positive_number(digits):
    with pytest.raises(exactbwr.InputError, match="digits"):
        exactbwr.audit("m.prism", "r.csv", digits=digits)


def test_a_verdict_does_not_depend_on_other_rows(audit):
    short, long = (WON, "0.4444444"), (WON, "0.44444444444444444444")
    alone, together = (audit(log, "--json").json["results"][0] for log in (storm(short), storm(short, long)))
    assert alone == together


def test_each_run_in_a_file_has_its_own_settings(audit):
    loose = storm((WON, "0.4444"), arguments="--constants N=2 --precision 1e-3")
    log = loose + storm((WON, "0.4444")) + prism(('P=? [ F "won" ]', 2, ": 0.4444"), arguments="-e 1e-3")
    assert verdicts(audit(log, "--json")) == [True, False, True]


def test_a_log_may_be_shown_in_a_web_page(audit):
    log = storm((WON, "0.4444"), arguments="--constants N=2 '--general:precision' 1e-3")
    assert audit(f"<!DOCTYPE html><h1>Storm</h1><pre>{html.escape(log.strip())}</pre>").status == 0


@pytest.mark.parametrize("failed", [storm(), "PRISM\nCommand line: prism m.prism p.props\nError: Syntax error.\n"])
def test_a_run_without_any_result_gets_a_row(audit, failed):
    result = audit(storm((WON, "0.4444444444")) + failed, "--json")
    assert (verdicts(result), result.status) == ([True, None], 3)
    assert audit(failed).status == 2


@pytest.mark.parametrize(
    "log",
    [
        storm((WON, "0.4444444444")),
        prism(('P=? [ F "won" ]', 2, ": 0.4444444444")),
        prism(('P=? [ F "won" ]', 2, ": 0.5 (+/- 1.0E-6 estimated; rel err 2.0E-6)")),
    ],
    ids=["storm", "prism", "error bound"],
)
def test_a_log_that_is_cut_short_gets_no_other_verdict(audit, log):
    whole = verdicts(audit(log, "--json"))
    start = log.index("Result")
    for end in range(start, log.index("\n", start), 3):
        assert verdicts(audit(log[:end], "--json")) in (whole, [None])


def test_a_cell_without_a_heading_is_not_dropped(audit):
    assert audit('property,value,\nP=? [F "won"],0,5', "--const", "N=2", name="r.csv").status == 2
    assert audit(',property,value\n0,P=? [F "won"],4/9', "--const", "N=2", name="r.csv").status == 0


def test_a_repeated_column_is_refused(audit):
    assert audit('N,property,value,N\n1,P=? [F "won"],2/3,2', name="r.csv").status == 2


def test_joined_tables_have_their_own_headings(audit):
    table = "N,k,property,value\n1,2,P=? [F<=k s=N],2/3\nk,N,property,value\n1,2,P=? [F<=k s=N],0\n"
    assert verdicts(audit(table, "--json", name="r.csv")) == [True, True]


def test_a_constant_in_the_wrong_letter_case_is_not_ignored(audit):
    table = 'n,tool,property,value\n1,,P=? [F "won"],2/3\n,mine,P=? [F "won"],4/9\n1,,P=? [F<=n "won"],0\n'
    assert verdicts(audit(table, "--json", "--const", "N=2", name="r.csv")) == [None, True, True]


@pytest.mark.parametrize("other", ["P=? [F 1/s=1]", "S=? [s=1]"], ids=["in a target", "past a target"])
def test_a_fault_that_only_one_row_meets_loses_no_other(audit, other):
    overflowing = "dtmc module m s : [0..2]; [] true -> (s'=s+1); endmodule"
    assert verdicts(audit(f"{other},0\nP=? [F s=1],1", "--json", name="r.csv", model=overflowing)) == [None, True]


@pytest.mark.parametrize(("name", "value"), [("jobs", -1), ("jobs", "2"), ("timeout", -1), ("timeout", float("nan"))])
def test_jobs_and_the_timeout_are_positive(name, value):
    with pytest.raises(exactbwr.InputError, match=name):
        exactbwr.audit("m.prism", "r.csv", **{name: value})


def test_a_log_is_needed():
    with pytest.raises(exactbwr.InputError, match="at least one log"):
        exactbwr.audit("m.prism")
