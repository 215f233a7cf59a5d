"""The error of a claimed stationary distribution, and the rules of its proof."""

import math
from dataclasses import replace
from fractions import Fraction

import brute_force
import numpy as np
import pytest
from small_games import HALF, THIRD, drawn_rows, game_of, is_frozen, seeded, vector

from exactbwr.certificates.stationary import StationaryCertificate, stationary_error
from exactbwr.core.errors import InputError
from exactbwr.core.objectives import TimeAverage


def chain_of(rows):
    return [choices[0] for _, choices in rows]


def true_proof(rows):
    """Shares, classes and ranks. A share is the mean payoff of earning 1 at that position."""
    chain, size = chain_of(rows), len(rows)
    seen = brute_force.reachable(chain, set())
    closed = [v for v in range(size) if all(v in seen[u] for u in seen[v])]
    anchors = sorted({min(seen[v]) for v in closed})
    classes = [anchors.index(min(seen[v])) if v in closed else -1 for v in range(size)]
    shares = [0] * size
    for v in closed:
        visiting = [[(t, int(u == v), p) for t, _, p in moves] for u, moves in enumerate(chain)]
        shares[v] = brute_force.time_average(visiting, [1] * size)[v]
    ranks = dict.fromkeys(anchors, 0)
    for rank in range(1, size):
        ranks = {v: rank for v in range(size) if any(t in ranks for t, _, _ in chain[v])} | ranks
    return shares, classes, [ranks[v] for v in range(size)]


def certificate(rows, shares, classes, ranks, claimed=None, is_relative=False):
    claimed = vector(shares if claimed is None else claimed)
    proof = vector(shares), np.array(classes), np.array(ranks)
    return StationaryCertificate(game_of(rows), claimed, Fraction(0), is_relative, *proof)


def error_of(certificate):
    return stationary_error(certificate.game, certificate)


def true_errors(claimed, shares, classes, is_relative):
    """Per position, the error and the true share."""
    masses = [0] * (max(classes) + 1)
    for x, number in zip(claimed, classes, strict=True):
        if number >= 0 and x > 0:
            masses[number] += x
    if not any(masses):
        masses = [1] * len(masses)
    for x, share, number in zip(claimed, shares, classes, strict=True):
        truth = share * Fraction(masses[number]) / sum(masses)
        error = abs(x - truth)
        if is_relative and error:
            error = error / truth if truth else math.inf
        yield error, truth


def test_the_error_is_as_specified():
    for rng in seeded("stationary", 1 / 2):
        rows = drawn_rows(rng, most=5, owners=(0,), distributions=([1], [1], [THIRD, 2 * THIRD]))
        shares, classes, ranks = true_proof(rows)
        claimed = [rng.choice((share, share, share, 0, HALF, -THIRD)) for share in shares]
        is_relative = rng.random() < 0.5
        errors, truths = zip(*true_errors(claimed, shares, classes, is_relative), strict=True)
        worst = errors.index(max(errors))
        found = error_of(certificate(rows, shares, classes, ranks, claimed, is_relative))
        assert found == (errors[worst], worst, truths[worst])


# 0 leads to the class of 1 and 2, and to that of 3
ROWS = [(0, [[(1, 0, HALF), (3, 0, HALF)]]), (0, [[(2, 0, 1)]]), (0, [[(1, 0, 1)]]), (0, [[(3, 0, 1)]])]
PROOF = {"shares": [0, HALF, HALF, 1], "classes": [-1, 0, 0, 1], "ranks": [1, 0, 1, 0]}


def test_classes_count_as_equal_if_the_claim_gives_them_nothing():
    assert error_of(certificate(ROWS, **PROOF, claimed=[0, 0, 0, 0])) == (HALF, 3, HALF)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"claimed": [1]}, "one entry for each"),
        ({"ranks": [1, 0, 1]}, "one entry for each"),
        ({"ranks": [1, 0, 0, 0]}, "exactly one position of rank 0"),
        ({"ranks": [0, 0, 1, 0]}, "exactly one position of rank 0"),
        ({"ranks": [1, 0, -1, 0]}, "exactly one position of rank 0"),
        ({"classes": [2, 0, 0, 1]}, "exactly one position of rank 0"),
        ({"classes": [-2, 0, 0, 1]}, "exactly one position of rank 0"),
        ({"classes": [-1, 0, 0, -1], "ranks": [1, 0, 1, 1], "shares": [0, HALF, HALF, 0]}, "no successor of smaller"),
        ({"classes": [0, 0, 0, 1]}, "not closed"),
        ({"classes": [1, 0, 0, 1]}, "not closed"),
        ({"shares": [1, HALF, HALF, 1]}, "be 0 elsewhere"),
        ({"classes": [-1, 0, -1, 1]}, "not closed"),
        ({"shares": [0, 1, 1, 1]}, "sum to 1"),
        ({"shares": [0, THIRD, 2 * THIRD, 1]}, "not stationary"),
    ],
)
def test_a_broken_rule_is_named(change, cause):
    with pytest.raises(InputError, match=cause):
        error_of(certificate(ROWS, **(PROOF | change)))


def test_no_share_may_lie_outside_the_classes_beside_one_that_is_0():
    rows = [(0, [[(1, 0, 1)]]), (0, [[(2, 0, 1)]]), (0, [[(2, 0, 1)]])]
    with pytest.raises(InputError, match="be 0 elsewhere"):
        error_of(certificate(rows, [0, 1, 1], [-1, -1, 0], [2, 1, 0]))


def test_only_a_chain_in_discrete_time_has_a_stationary_distribution():
    loop = certificate([(0, [[(0, 0, 1)]])], [1], [0], [0])
    deciding = game_of([(1, [[(0, 0, 1)], [(0, 1, 1)]])])
    for game in (deciding, replace(loop.game, objective=TimeAverage(vector([1])))):
        with pytest.raises(InputError, match="chain in discrete time"):
            stationary_error(game, loop)


def test_a_certificate_cannot_be_changed():
    assert is_frozen(certificate(ROWS, **PROOF))
