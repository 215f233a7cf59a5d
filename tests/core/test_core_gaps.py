"""The gap of some strategies, against its definition on each end of the bounds."""

import math

import pytest
from small_games import HALF, enclosing, is_infinite, pairs_of, seeded

from exactbwr.core.gaps import gaps

FINITE = [(0, 0), (1, 1), (-2, -2), (0, HALF), (-1, 3), (HALF, 2)]
INTERVALS = [*FINITE, (math.inf, math.inf), (-math.inf, -math.inf)]


def difference(a, b):
    return 0 if is_infinite(a) and a == b else a - b


@pytest.mark.parametrize("names", [(), ("lo",), ("hi",), ("lo", "hi")])
def test_the_gap_is_the_largest_loss(names):
    for rng in seeded(f"gaps {names}"):
        lows = [rng.choice(INTERVALS) for _ in range(4)]
        triples = [sorted([low, rng.choice(INTERVALS), rng.choice(INTERVALS)]) for low in lows]
        pairs = dict(zip(("lo", "value", "hi"), zip(*triples, strict=True), strict=True))
        expected = []
        for lo, value, hi in triples:
            losses = [(value, lo)] * ("lo" in names) + [(hi, value)] * ("hi" in names)
            least = max([0, *(difference(more[0], less[1]) for more, less in losses)])
            most = max([0, *(difference(more[1], less[0]) for more, less in losses)])
            expected.append((least, most))
        assert pairs_of(gaps({name: enclosing(pairs[name]) for name in ("value", *names)})) == expected
