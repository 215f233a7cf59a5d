import copy
import json
import sys
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
import oracles
import pytest
from hypothesis import given, strategies as st

import exactbwr
from exactbwr import Certificate, Game
from exactbwr.core import integers as ints
from exactbwr.core.problems import drifts as arithmetic
from exactbwr.core.problems.average import GainBias
from exactbwr.core.problems.bounds import Sides
from exactbwr.core.rationals import Rationals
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


edges = st.sampled_from([0, 1, -1, 2**31, 2**61, 2**62 - 1, 2**62, -(2**62), 2**63 - 1, -(2**63), 2**63, 3037000500])


@given(st.data())
def test_signs_are_exact_at_the_edge_of_int64(data):
    counts = data.draw(st.lists(st.integers(1, 3), min_size=1, max_size=3))
    starts, positive = ints.offsets(counts), edges.map(lambda n: abs(n) or 1) | st.integers(1, 3)

    def column(values, size):
        return ints.integers(data.draw(st.lists(values, min_size=size, max_size=size)))

    def vector(size):
        return Rationals(
            column(edges, size), data.draw(st.sampled_from([1, 1, 3, 2**62, None])) or column(positive, size)
        )

    weights, ahead, here = (
        column(positive, sum(counts)),
        [vector(sum(counts)) for _ in "rh"],
        [vector(len(counts)) for _ in "gh"],
    )
    expected = [
        sum(int(weights[m]) * (sum(x.at(m) for x in ahead) - sum(x.at(c) for x in here)) for m in range(a, b))
        for c, (a, b) in enumerate(pairwise(starts))
    ]
    signs = arithmetic._signs(weights, starts[:-1], ints.segment_sums(weights, starts), ahead, here)
    assert signs.tolist() == [(x > 0) - (x < 0) for x in expected]


@pytest.mark.parametrize(("bound", "kind"), [(2**63 - 1, np.int64), (2**63, object)])
def test_int64_is_used_exactly_where_it_is_safe(bound, kind):
    total = arithmetic._added(np.array([bound - 5]), np.array([5]))
    assert (total.dtype, total[0]) == (kind, bound)


@pytest.mark.parametrize(
    ("values", "starts"),
    [([2**62] * 2, [0]), ([1, 2**62, 2**62], [0, 1]), ([2**62 - 1] * 6, [0, 2, 4]), ([-(2**62)] * 3, [0])],
)
def test_sums_do_not_wrap(values, starts):
    expected = [sum(values[a:b]) for a, b in zip(starts, [*starts[1:], None], strict=True)]
    assert arithmetic._sums(np.array(values), np.array(starts)).tolist() == expected


def test_a_product_that_would_wrap_to_zero_is_caught():
    game = Game.of(random={"a": [("a", -(2**62), "4/5"), ("a", 0, "1/5")]})
    bound = GainBias(np.array([0]), Rationals.full(1, 0), Rationals.full(1, 0))
    assert not exactbwr.check(game, certificate_of(game, "values", {"value": both_sides(bound, bound)}))


def test_every_batch_is_checked(monkeypatch):
    monkeypatch.setattr(arithmetic, "_BATCH", 2)
    game = Game.of(random={str(v): [(str(v), 0)] for v in range(5)})
    for wrong in range(5):
        bound = GainBias(np.zeros(5, int), Rationals((np.arange(5) == wrong) * 1), Rationals.full(5, 0))
        assert (
            f"state '{wrong}'"
            in exactbwr.check(game, certificate_of(game, "values", {"value": both_sides(bound, bound)})).reason
        )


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


@pytest.mark.parametrize(
    "change",
    [
        {"gain": Rationals(np.array([-2, -2]), -1)},
        {"gain": Rationals(np.array([2, 0]), np.array([1, 0]))},
        {"bias": Rationals(np.array([-2.0, 0.0]))},
        {"gain": Rationals(np.array([2, 2, 2]))},
        {"strategy": np.array([1])},
    ],
)
def test_malformed_objects_are_rejected_on_either_side(change):
    bound = exactbwr.solve(GAME).steps[0].proof.lower
    for proof in (both_sides(bound, replace(bound, **change)), both_sides(replace(bound, **change), bound)):
        assert "does not have one" in exactbwr.check(GAME, certificate_of(GAME, "bounds", {"value": proof})).reason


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


@pytest.mark.parametrize(
    "gain", [Rationals(np.array([2, 2]), np.array([1, 2])), Rationals(np.array([2, 1])), Rationals(np.array([2, 1]), 3)]
)
def test_only_a_constant_gain_is_spared_rule_a(gain):
    game = Game.of(random={"a": ["b"], "b": [("b", 1)]})
    lower = GainBias(np.zeros(2, int), gain, Rationals(np.array([-9, 0])))
    proof = both_sides(lower, exactbwr.solve(game).steps[0].proof.lower)
    assert "rule (a)" in exactbwr.check(game, certificate_of(game, "bounds", {"value": proof})).reason


def test_each_side_is_held_to_rule_a_with_its_own_gain():
    game = Game.of(random={"a": ["b"], "b": [("b", 1)]})
    upper = GainBias(np.zeros(2, int), Rationals(np.array([0, 1])), Rationals(np.array([9, 0])))
    proofs = {"value": both_sides(exactbwr.solve(game).steps[0].proof.lower, upper)}
    assert "upper bound on value breaks rule (a)" in exactbwr.check(game, certificate_of(game, "bounds", proofs)).reason


def test_a_bound_for_both_sides_faces_the_choices_that_white_passed_over():
    game = Game.of(white={"a": [("a", 0), ("a", 1)]})
    bound = GainBias(np.array([0]), Rationals.full(1, 0), Rationals.full(1, 0))
    reason = exactbwr.check(game, certificate_of(game, "values", {"value": both_sides(bound, bound)})).reason
    assert "choice 1: the upper bound on value breaks rule (b)" in reason


def test_a_verdict_needs_its_claim_and_a_denominator_must_be_positive():
    certificate = exactbwr.solve(GAME).certificate
    assert not exactbwr.check(GAME, replace(certificate, kind="verdict", holds=True))
    bound = replace(certificate.proofs["value"][0].lower, gain=Rationals(np.array([2, 2]), 0))
    assert (
        "does not have" in exactbwr.check(GAME, replace(certificate, proofs={"value": both_sides(bound, bound)})).reason
    )
    assert exactbwr.check(replace(GAME), certificate)


def test_bounds_too_wide_for_a_verdict_prove_neither_outcome():
    verdict = exactbwr.verify(GAME, {"values": {"a": 2, "b": 2}}).certificate
    bound = verdict.proofs["value"][0].lower
    wide = {"value": both_sides(bound, replace(bound, gain=bound.gain + 1))}
    assert not any(exactbwr.check(GAME, replace(verdict, proofs=wide, holds=holds)) for holds in (True, False, None))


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
