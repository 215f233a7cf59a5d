import copy
import json
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import oracles
import pytest
from hypothesis import given, strategies as st

import exactbwr
from exactbwr import Certificate, Game
from exactbwr.core.problems.bounds import Sides
from exactbwr.enumeration import enumerate_values
from exactbwr.formats.certificates.writing import to_document
from exactbwr.testing import games


def both_sides(lower, upper):
    return [Sides(lower, upper)]


def certificate_of(game, kind, proofs):
    return Certificate(kind, digest=game.digest, objective=game.objective_json(), proofs=proofs)


def in_version_1(document):
    """Only where no held player has a choice other than the first."""
    proofs = {name: steps[0] for name, steps in document["proofs"].items()}
    return {key: part for key, part in document.items() if key != "objective"} | {"version": 1, "proofs": proofs}


small_games = games(bwr=False, max_positions=4)


@given(small_games)
def test_a_strangers_checker_accepts_our_certificates(game):
    document = to_document(exactbwr.solve(game).certificate)
    assert document["game"] == oracles.digest(game)
    assert oracles.obeys_the_rules(game, document["proofs"]["value"][0])
    assert exactbwr.check(game, json.loads(json.dumps(document))).claim["type"] == "values"


@given(small_games, st.data())
def test_altered_certificates_never_prove_a_false_bound(game, data):
    document = to_document(exactbwr.solve(game).certificate)
    both = document["proofs"]["value"][0]["both"]
    proof = data.draw(st.sampled_from([{"both": both}, {"lower": both, "upper": copy.deepcopy(both)}]))
    document["proofs"]["value"], document["claim"]["type"] = [proof], "bounds"
    for _ in range(data.draw(st.integers(1, 3))):
        bound, key = proof[data.draw(st.sampled_from(list(proof)))], data.draw(st.sampled_from(list(both)))
        where = data.draw(st.sampled_from([range(game.size), *([v] for v in range(game.size))]))
        change = data.draw(st.sampled_from([1, -1, Fraction(1, 3**200), Fraction(-1, 5**200), 2**63]))
        for v in where:
            is_choice = key == "strategy"
            bound[key][v] = (
                (bound[key][v] + 1) % len(game.choices(v)) if is_choice else str(Fraction(bound[key][v]) + change)
            )
    result = exactbwr.check(game, document)
    assert result.valid == oracles.obeys_the_rules(game, proof)
    if result.valid:
        for name, value in zip(game.names, enumerate_values(game).low, strict=True):
            assert result.lower[name] <= value <= result.upper[name]


GAME = Game.of(white={"a": [("a", 1), ("b", 0)]}, black={"b": [("b", 2), ("b", 3)]})


def altered(document, path, value):
    document = parent = copy.deepcopy(document)
    *keys, last = path.split(".")
    for key in keys:
        parent = parent[int(key) if key.isdigit() else key]
    parent[last] = value
    return document


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        ("proofs.value.0.both.gain", ["3", "2"], "position 'a', choice 1: the lower bound on value breaks rule (a)"),
        ("proofs.value.0.both.gain", ["1", "1"], "position 'a', choice 1: the upper bound on value breaks rule (b)"),
        ("proofs.value.0.both.strategy", [2, 0], "position 'a': a strategy names no choice"),
        ("proofs.value.0.both.strategy", [1, -1], "position 'b': a strategy names no choice"),
        ("proofs.value.0.both.bias", ["0"], "one rational for each"),
        ("proofs.value.0.both.bias", ["0", "1/-1"], "not a finite number"),
        ("proofs", {}, "'value' is missing"),
        ("game", "sha256:0", "another game"),
        ("claim.type", "anything", "must be values"),
    ],
)
def test_a_rejection_says_why(path, value, reason):
    assert reason in exactbwr.check(GAME, altered(to_document(exactbwr.solve(GAME).certificate), path, value)).reason


def test_bounds_that_differ_are_not_values():
    lower = exactbwr.solve(GAME).steps[0].proof.lower
    proofs = {"value": both_sides(lower, replace(lower, gain=lower.gain + 1))}
    assert exactbwr.check(GAME, certificate_of(GAME, "bounds", proofs)).upper["a"] == 3
    assert "bounds differ" in exactbwr.check(GAME, certificate_of(GAME, "values", proofs)).reason
    at_one = {"value": both_sides(lower, replace(lower, gain=lower.gain + np.array([1, 0])))}
    assert "'a': the bounds differ" in exactbwr.check(GAME, certificate_of(GAME, "values", at_one)).reason


def test_a_certificate_is_for_one_game():
    other = Game.of(white={"a": [("a", 0), ("b", 0)]}, black={"b": [("b", 2), ("b", 3)]})
    assert "another game" in exactbwr.check(other, exactbwr.solve(GAME).certificate).reason


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("claim.holds", True),
        ("claim.epsilon", "1"),
        ("claim.epsilon", "-1"),
        ("claim.start", 1),
        ("claim.start", 2),
        ("claim.notion", "other"),
        ("claim.answer.white", [1, 0]),
        ("claim.answer.white", [2, 0]),
        ("claim.answer", {}),
        ("claim.answer.values", [None, "2"]),
    ],
)
def test_the_outcome_of_a_verdict_is_derived_anew(path, value):
    document = to_document(exactbwr.verify(GAME, {"strategies": {"a": 0}}).certificate)
    assert exactbwr.check(GAME, document).claim["holds"] is False
    assert not exactbwr.check(GAME, altered(document, path, value))


def test_a_best_reply_must_face_the_claimed_strategy():
    document = in_version_1(to_document(exactbwr.verify(GAME, {"strategies": {"a": 0}}).certificate))
    forged = altered(altered(document, "proofs.lo", document["proofs"]["value"]), "claim.holds", True)
    assert "keeps the claimed choice" in exactbwr.check(GAME, forged).reason
    del forged["proofs"]["lo"]
    assert "needs exactly the proofs of value, lo" in exactbwr.check(GAME, forged).reason


def test_each_side_of_a_reply_must_keep_the_claimed_strategy():
    """White's claimed loop earns 1, but a lower bound of 2 on lo would follow from the better move."""
    document = in_version_1(to_document(exactbwr.verify(GAME, {"strategies": {"a": 0}}).certificate))
    best = document["proofs"]["value"]["both"]
    sides = {"lower": best, "upper": best | {"strategy": [0, 0]}}
    forged = altered(altered(document, "proofs.lo", sides), "claim.holds", True)
    assert "lower bound on lo breaks the rule that a held player" in exactbwr.check(GAME, forged).reason


@pytest.mark.parametrize("key", ["winners", "lower", "upper"])
def test_an_empty_part_cannot_stand_in_for_a_claim(key):
    document = to_document(exactbwr.verify(GAME, {"values": {"a": 2, "b": 2}}).certificate)
    assert "is missing" in exactbwr.check(GAME, altered(document, "claim.answer", {key: [None, None]})).reason


def test_check_shows_the_answer_that_was_judged():
    verdict = exactbwr.verify(GAME, {"strategies": {"a": 0}, "winners": {"a": 0, "b": 0}, "upper": {"a": 5, "b": 2.5}})
    claim = exactbwr.check(GAME, verdict.certificate).claim
    assert claim["judged"] == ["white's winning strategy", "black's winning strategy", "upper", "winners"]
    winners = {"a": "white", "b": "white"}
    assert claim["answer"] == {"strategies": {"a": 0, "b": 0}, "upper": {"a": "5", "b": "5/2"}, "winners": winners}


RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize(
    "path", sorted(RELEASED.glob("*/*.certificate.json")), ids=lambda p: f"{p.parent.name}/{p.name}"
)
def test_released_files_still_open(cli, path):
    """Never edit these files. A new format version gets a folder of its own."""
    name = path.name.removesuffix(".certificate.json")
    result = cli("check", path.with_name(f"{name.partition('-')[0]}.json"), path, "--json")
    expected = json.loads(path.with_name("expected.json").read_bytes())[name]
    assert result.status == 0
    assert {key: result.json[key] for key in expected} == expected


SAVED_FOR_MODELS = json.loads((RELEASED / "1/models/questions.json").read_bytes())


@pytest.mark.parametrize("name", SAVED_FOR_MODELS)
def test_certificates_that_were_saved_for_storms_build_still_check(cli, name):
    model, *question = SAVED_FOR_MODELS[name]
    if model.startswith("many_starts"):
        pytest.importorskip("stormpy")
    assert cli("check", RELEASED / "1/models" / model, RELEASED / "1/models" / name, *question).status == 0


def test_storms_order_of_initial_states_keeps_each_value_with_its_state():
    pytest.importorskip("stormpy")
    game = exactbwr.load(RELEASED / "1/models/many_starts.jani", prop="P=? [F x=5]")
    proved = exactbwr.check(game, RELEASED / "1/models/many-starts-reach.json").lower
    assert list(proved) != list(game.names)
    assert dict(proved) == dict(exactbwr.solve(game).values)


def test_no_order_of_initial_states_makes_a_certificate_fit_another_question():
    game = exactbwr.load(RELEASED / "1/models/few_starts.prism", constants="top=4", prop='R{"height"}min=? [LRA]')
    assert "digests differ" in exactbwr.check(game, RELEASED / "1/models/few-starts-values.json").reason


def test_without_storm_many_initial_states_are_no_refutation(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "stormpy", None)
    model, *question = SAVED_FOR_MODELS["many-starts-reach.json"]
    status, _, error = cli(
        "check", RELEASED / "1/models" / model, RELEASED / "1/models/many-starts-reach.json", *question
    )
    assert (status, 'the extra "storm"' in error) == (2, True)


def test_a_later_version_is_no_refutation(cli, write):
    document = to_document(exactbwr.solve(GAME).certificate) | {"version": 3}
    status, _, error = cli("check", write("g.json", exactbwr.to_json(GAME)), write("c.json", document))
    assert (status, "version 3" in error) == (2, True)
