"""The two checkers agree: on the corpus, on the released files, and on forged certificates."""

import copy
import json
import runpy
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace
from unittest.mock import patch

import brute_force
import pytest
from conftest import ROOT
from test_objectives import COUNT, GAINS, MIXED, arena, every_objective, forged, seeded, some

import exactbwr
from exactbwr.core import objectives as o
from exactbwr.core.claims import NOTIONS
from exactbwr.core.rationals import Rationals
from exactbwr.formats.certificates.writing import to_document
from exactbwr.solver.tuning import TUNING

SCRIPT = ROOT / "certificates/check.py"
second = SimpleNamespace(**runpy.run_path(str(SCRIPT)))
SAVED = [(path.parents[1] / "games" / path.name, path) for path in sorted(ROOT.glob("certificates/proofs/*"))]
SAVED += [
    (path.with_name(f"{path.name.partition('-')[0]}.json"), path)
    for path in sorted(ROOT.glob("tests/released/*/*-*.certificate.json"))
]


def agreed(game, document):
    """The first checker's result, if the second has the same."""
    first = exactbwr.check(game, document)
    try:
        bounds = second.check(exactbwr.to_json(game), document).bounds
    except (second.Invalid, LookupError, ValueError, TypeError, StopIteration):
        assert not first, document
        return first
    assert first, (first.reason, document)
    assert first.lower is None or bounds == list(zip(first.lower.values(), first.upper.values(), strict=True))
    return first


@pytest.mark.parametrize(("game", "proof"), SAVED, ids=lambda path: path.name)
def test_saved_certificates(game, proof, capsys):
    assert exactbwr.check(exactbwr.load(game), proof)
    assert (second.main(game, proof), capsys.readouterr().out[:6]) == (0, "VALID:")


@every_objective
def test_true_and_forged_values(kind):
    for game, rng in seeded(kind):
        truth, solution = brute_force.values(game), exactbwr.solve(game)
        assert list(solution.values.values()) == truth
        if proved := agreed(game, forged(to_document(solution.certificate), game, rng)):
            assert all(a <= x <= b for a, x, b in zip(proved.lower.values(), truth, proved.upper.values(), strict=True))


def other_games(count):
    """Those whose reductions the others do not pass through."""
    for _, rng in seeded("until", count):
        game = arena(rng, GAINS)
        yield replace(game, objective=o.RewardIfReached(some(rng, game, 0.35))), rng
        yield replace(arena(rng, MIXED), objective=o.MeanPayoff(rng.choice((1, -1)))), rng
        sure = exactbwr.generate("mean-payoff", 4, seed=rng.randrange(99))
        yield replace(sure, objective=o.Parity(abs(sure.rewards.num[:4]) % 5)), rng
        ended = exactbwr.generate("richman", 11, seed=rng.randrange(99))
        yield ended.with_rewards(ended.rewards * rng.choice((1, -3))), rng


def test_the_other_reductions():
    for game, rng in other_games(COUNT // 4):
        with patch.object(TUNING, "terminal_moves", rng.choice((0, 1000))):
            try:
                solution = exactbwr.solve(game)
            except exactbwr.LimitError:
                continue
        document = to_document(solution.certificate)
        assert agreed(game, document)
        if document["version"] == 2 and (proved := agreed(game, forged(document, game, rng))):
            assert all(proved.lower[name] <= x <= proved.upper[name] for name, x in solution.values.items())


def any_answer(game, rng):
    values = [x + rng.choice((0, 0, 0, Fraction(1, 4))) for x in exactbwr.solve(game).values.values()]
    rows = [[Fraction(1, len(game.choices(v)))] * len(game.choices(v)) for v in range(game.size)]
    parts = {
        "strategies": rng.choice([[rng.randrange(len(row)) for row in rows], rows]),
        "values": values,
        "lower": values,
        "upper": values,
        "winners": [rng.choice(["white", "white", "black"]) for _ in values],
        "q_values": [[value] * len(row) for value, row in zip(values, rows, strict=True)],
    }
    return {key: parts[key] for key in rng.sample(list(parts), rng.choice((1, 1, 2)))}


@pytest.mark.parametrize("kind", ["until", "gains until", "total of costs", "discounted", "time average", "mean"])
def test_true_and_forged_verdicts(kind):
    outcomes = set()
    for game, rng in seeded(kind.replace("mean", "horizon")):
        game = replace(game, objective=o.MeanPayoff(rng.choice((1, 1, -1)))) if kind == "mean" else game
        how = {"notion": rng.choice(NOTIONS), "epsilon": rng.choice((0, "1/4", 1)), "start": rng.choice((None, "0"))}
        try:
            document = to_document(exactbwr.verify(game, any_answer(game, rng), **how).certificate)
        except exactbwr.InputError:
            continue
        if document["claim"]["type"] != "verdict":
            continue
        outcomes.add(agreed(game, document).claim["holds"])
        for key, options in (("holds", (True, False)), ("epsilon", ("0", "1/8", "3")), ("notion", NOTIONS)):
            changed = copy.deepcopy(document)
            changed["claim"][key] = rng.choice(options)
            agreed(game, changed)
    assert outcomes == {True, False}


def test_stationary_verdicts():
    for game, rng in seeded("until", COUNT // 2):
        chain = replace(game.keep_choices(game.first_choices), objective=o.MeanPayoff())
        claimed = list(
            exactbwr.analyze(chain).stationary.vector + Rationals.of(rng.choice((0, 0, 1)) for _ in game.names)
        )
        how = {"epsilon": rng.choice((0, "1/2")), "notion": rng.choice(("absolute", "relative"))}
        document = to_document(exactbwr.verify(chain, {"stationary": claimed}, **how).certificate)
        assert agreed(chain, document)
        document["stationary"][rng.choice(["classes", "ranks"])][0] = rng.choice((0, 1, 2))
        agreed(chain, document)


def test_a_bundle_checks_with_the_standard_library_alone(cli, tmp_path):
    model = (ROOT / "examples/server.prism", "--props", ROOT / "examples/server.props", "--const", "levels=4,days=5")
    assert cli("bundle", *model, "paper").status == 0
    folder = tmp_path / "paper"
    commands = [line.split()[1:] for line in (folder / "README.md").read_text().splitlines() if "python3 check" in line]
    assert (len(commands), (folder / "model/server.props").is_file()) == (4, True)
    for words in commands:
        assert subprocess.run([sys.executable, "-I", "-S", *words], cwd=folder, capture_output=True).returncode == 0
    proof = json.loads((path := folder / commands[0][2]).read_text())
    proof["proofs"]["value"][0]["both"]["gain"] = ["3"] * 5
    path.write_text(json.dumps(proof))
    assert subprocess.run([sys.executable, *commands[0]], cwd=folder, capture_output=True).returncode == 1
    assert cli("bundle", *model, "paper").status == 2


def test_the_released_certificate_of_a_result():
    folder = ROOT / "tests/released/2"
    model = exactbwr.load_model(folder / "threshold.prism", constants="levels=3")
    assert model.check(folder / "threshold.result.json", 'P<1 [F<=5 "broken"]').claim["result"] is True
