"""Small files that other tools, or earlier releases, got wrong. Each `expected.json` says what they must give."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("cases") / "models"
CASES = json.loads((FOLDER / "expected.json").read_bytes())


@pytest.mark.parametrize("case", CASES, ids=[f"{case['file']} {case.get('prop', '')}" for case in CASES])
def test_case(cli, case):
    question = [FOLDER / case["file"], *(["--prop", case["prop"]] if "prop" in case else []), *case.get("options", [])]
    if "refused_naming" in case:
        status, _, error = cli(case.get("command", "solve"), *question)
        assert status == 2
        assert all(words in error for words in case["refused_naming"])
        return
    assert cli("solve", *question, "--json", "--certificate", "proof.json").json["result"] == case["result"]
    assert cli("check", *question, "proof.json").status == 0
    assert cli("solve", *question, "--json", "--brief").json["result"] == case["result"]
    if case["file"] != "weights.mpg":  # which marks no start
        claimed = str(case["result"]).lower()
        wrong = {"true": "false", "false": "true"}.get(claimed, "1/777")
        for method in ("iteration", "enumerate"):
            assert cli("verify", *question, "--value", claimed, "--method", method).status == 0
            assert cli("verify", *question, "--value", wrong, "--method", method).status == 1


COMMANDS = Path(__file__).with_name("cases") / "commands"
RUNS = json.loads((COMMANDS / "expected.json").read_bytes())


@pytest.mark.parametrize("case", RUNS, ids=[" ".join(case["run"]) for case in RUNS])
def test_command(cli, monkeypatch, case):
    """Commands that once gave a wrong verdict. One key of each case says what must come out."""
    monkeypatch.chdir(COMMANDS)
    run = cli(*case["run"], "--json")
    match case:
        case {"may_refuse": True} if run.status == 2:
            assert "priorit" in run.err
        case {"result": result}:
            assert run.json["result"] == result
        case {"about": number}:
            low, high = map(Fraction, run.json["bounds"])
            assert low * (1 - Fraction(1, 10**16)) <= Fraction(number) <= high * (1 + Fraction(1, 10**16))
            assert high - low <= low / 10**6
        case {"status": statuses}:
            assert run.status in statuses
        case {"holds": verdicts}:
            assert [row["holds"] for row in run.json["results"]] == verdicts
        case {"never": verdict}:
            assert [row for row in run.json["results"] if row["holds"] is verdict] == []
        case {"same_with_brief": True}:
            brief = cli(*case["run"], "--json", "--brief")
            assert (brief.status, brief.json["result"]) == (run.status, run.json["result"])
        case _:
            pytest.fail("the case expects nothing")
