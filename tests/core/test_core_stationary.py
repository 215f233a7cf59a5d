"""A stationary proof is accepted only if it gives the chain's true classes and shares."""

from dataclasses import replace

import brute_force
import numpy as np
import pytest
from small_games import HALF, THIRD, arena_of, chain_rows, drawn_rows, seeded, values_of, vector

from exactbwr.core.errors import BrokenProof
from exactbwr.core.problems.stationary import Stationary, StationaryProof


def genuine_proof(chain):
    """A share is the long-run average of the reward 1 at that position."""
    size, seen = len(chain), brute_force.reachable(chain, set())
    anchor_of = {v: min(seen[v]) for v in range(size) if all(v in seen[u] for u in seen[v])}
    anchors = sorted(set(anchor_of.values()))
    ranks = [0 if v in anchors else size for v in range(size)]
    for _ in chain:
        ranks = [min(ranks[v], *(ranks[t] + 1 for t, _, _ in chain[v])) for v in range(size)]

    def share(v):
        marked = [[(t, int(u == v), p) for t, _, p in chain[u]] for u in range(size)]
        return brute_force.time_average(marked, [1] * size)[v]

    classes = [anchors.index(anchor_of[v]) if v in anchor_of else -1 for v in range(size)]
    return StationaryProof(vector(map(share, range(size))), np.array(classes), np.array(ranks))


def forged(rng, proof):
    for key in rng.sample(["shares", "classes", "ranks"], rng.randint(1, 2)):
        entries = list(getattr(proof, key))
        entries[rng.randrange(len(entries))] = rng.choice((0, 1, HALF, -1) if key == "shares" else (-1, 0, 1, 2))
        proof = replace(proof, **{key: vector(entries) if key == "shares" else np.array(entries)})
    return proof


def test_only_the_true_distribution_is_proved():
    refused = 0
    for rng in seeded("stationary", 1 / 4):
        rows = drawn_rows(rng, owners=[0])
        proof, weights = genuine_proof([own[0] for _, own in rows]), [rng.choice((0, 0, 1, THIRD)) for _ in rows]
        classes = proof.classes.tolist()
        masses = [sum(w for w, c in zip(weights, classes, strict=True) if c == k) for k in range(max(classes) + 1)]
        masses = masses if any(masses) else [1] * len(masses)
        truth = [share * masses[c] / sum(masses) for share, c in zip(proof.shares, classes, strict=True)]
        problem = Stationary(arena_of(rows), vector(weights))
        assert values_of(problem.proved(proof)) == truth
        for _ in range(8):
            try:
                assert values_of(problem.proved(forged(rng, proof))) == truth
            except BrokenProof:
                refused += 1
    assert refused


TWO_LOOPS = [[(0, 0, 1)], [(1, 0, 1)]]
LEAK = [[(0, 0, 1)], [(0, 0, 1)]]
SWAP = [[(1, 0, 1)], [(0, 0, 1)]]


@pytest.mark.parametrize(
    ("chain", "shares", "classes", "ranks", "cause"),
    [
        (LEAK, [1, 0], [0, 0], [0, 1], "positive in the classes"),  # a transient position would bring its weight along
        (TWO_LOOPS, [HALF, HALF], [0, 0], [0, 0], "exactly one position of rank 0"),
        (TWO_LOOPS, [HALF, HALF], [0, 0], [0, 1], "no successor of smaller rank"),
        (TWO_LOOPS, [1, 0], [0, -1], [0, 0], "exactly one position of rank 0"),
        (LEAK, [1, 1], [0, 1], [0, 1], "exactly one position of rank 0"),
        (SWAP, [1, 1], [0, 1], [0, 0], "not closed"),
        (SWAP, [1, 0], [0, -1], [0, 1], "not closed"),
        (SWAP, [1, 1], [0, 0], [0, 1], "sum to 1"),
        (SWAP, [THIRD, 2 * THIRD], [0, 0], [0, 1], "not stationary"),
        (SWAP, [1], [0, 0], [0, 1], "one rational for each"),
        (LEAK, [1, 0], [0, -2], [0, 1], "one natural number for each"),
        (LEAK, [1, 0], [0, -1], [0, -1], "one natural number for each"),
    ],
)
def test_each_rule_refuses_a_forgery(chain, shares, classes, ranks, cause):
    problem = Stationary(arena_of(chain_rows(*chain)), vector([1, 1]))
    with pytest.raises(BrokenProof, match=cause):
        problem.proved(StationaryProof(vector(shares), np.array(classes), np.array(ranks)))


def test_a_proof_of_another_kind_is_refused():
    with pytest.raises(BrokenProof, match="of the shares is of the wrong kind"):
        Stationary(arena_of(chain_rows(*SWAP)), vector([1, 1])).proved(None)
