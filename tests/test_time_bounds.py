"""Bounds on the time: the values, both checkers, and forged proofs."""

import copy
import os
import random
from fractions import Fraction

import pytest
from second import checker as second
from timed_games import automaton_values, chain_values, drawn_game

import exactbwr
from exactbwr.formats.certificates.writing import to_document

COUNT = int(os.environ.get("EXACTBWR_EXAMPLES", 200))
GAP = Fraction(1, 10**6)


def bounds_of(found):
    return list(zip(found.lower.values(), found.upper.values(), strict=True))


def assert_overlap(bounds, truth, document):
    assert all(low <= above and below <= high for (low, high), (below, above) in zip(bounds, truth, strict=True)), (
        document
    )


def test_a_chains_bounds_hold_the_matrix_exponential():
    ways = set()
    for seed in range(COUNT):
        document = drawn_game(seed)
        game, truth = exactbwr.from_json(document), chain_values(document)
        by_default, finely = exactbwr.solve(game), exactbwr.solve(game, precision=GAP**5)
        for solution in by_default, finely:
            assert_overlap(bounds_of(solution), truth, document)
            ways.add((solution.proofs[-1].places == "doubles", solution.proofs[-1].squarings > 0))
        low, high = bounds_of(by_default)[0]
        assert high - low <= GAP * min(abs(low), abs(high)) + GAP**330, document
        assert all(high - low <= GAP**5 for low, high in bounds_of(finely))
    assert ways == {(True, False), (False, False), (False, True)}


def near(values):
    return [(Fraction(value) - GAP / 10, Fraction(value) + GAP / 10) for value in values]


def test_an_automatons_bounds_hold_the_solution_of_its_equation():
    for seed in range(COUNT // 2):
        document = drawn_game(seed, has_instants=True)
        solution = exactbwr.solve(exactbwr.from_json(document), precision="1e-4")
        assert_overlap(bounds_of(solution), near(automaton_values(document)), document)
        assert all(high - low <= 100 * GAP for low, high in bounds_of(solution))


def forged(certificate, rng):
    """With a few settings of a pass changed, mostly to coarse ones, which show any flaw in the error bounds."""
    certificate = copy.deepcopy(certificate)
    for proof in (proof for proof in certificate["proofs"]["value"] if "rate" in proof):
        size = len(proof["steady"])
        changes = {
            "steady": [mark or (rng.random() < 0.3) * rng.randint(1, size + 1) for mark in proof["steady"]],
            "levels": rng.choices(range(3), k=size),
            "rate": str(Fraction(proof["rate"]) * rng.choice([0, Fraction(1, 2), Fraction(9, 10), 2])),
            "pieces": rng.randrange(4),
            "sweeps": rng.randrange(3),
            "squarings": proof["squarings"] + rng.randrange(3),
        }
        cutoff = rng.choice([0, 2, 5, 12, 40])
        proof |= {"cutoff": cutoff, "places": rng.choice([cutoff, cutoff, 3, "doubles"])}
        proof |= {"sweeps": min(proof["sweeps"], 3), "pieces": min(proof["pieces"], 64 if proof["squarings"] else 3)}
        proof |= {key: changes[key] for key in rng.sample(sorted(changes), rng.randrange(3))}
        if not proof["squarings"] and Fraction(proof["rate"]) > 200:  # so that a stiff chain stays quick
            proof |= {"squarings": 30, "places": cutoff}
    return certificate


@pytest.mark.parametrize("has_instants", [False, True])
def test_both_checkers_agree_and_no_forgery_proves_a_false_bound(has_instants):
    outcomes = []
    for seed in range(COUNT // 2):
        document, rng = drawn_game(seed, has_instants=has_instants), random.Random(seed)
        game = exactbwr.from_json(document)
        truth = near(automaton_values(document)) if has_instants else chain_values(document)
        genuine = to_document(exactbwr.solve(game, precision="1e-2").certificate)
        for certificate in [genuine] * (seed % 4 == 0) + [forged(genuine, rng) for _ in range(2)]:
            first = exactbwr.check(game, certificate)
            outcomes.append(bool(first))
            assert first or certificate is not genuine
            if not first:
                if "doubles" not in str(certificate):  # there the second checker's narrower bounds may prove more
                    with pytest.raises(second.Invalid):
                        second.check(exactbwr.to_json(game), certificate)
                continue
            again = second.check(exactbwr.to_json(game), certificate).bounds
            assert_overlap(again, truth, (document, certificate))
            for (low, high), (second_low, second_high) in zip(bounds_of(first), again, strict=True):
                assert low <= second_low <= second_high <= high, (document, certificate)
    assert len(outcomes) / 10 < sum(outcomes) < len(outcomes)
