"""Small model files that other tools, or earlier releases, misread. `expected.json` says what each must give."""

import json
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
