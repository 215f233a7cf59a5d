"""Seeded small games as plain lists, and the ways between such lists and the package's arrays.

A game's *rows* hold, for each position, its owner and its choices. A choice is a list of (target, reward, probability).
"""

import math
import os
import random
from fractions import Fraction
from itertools import accumulate

import numpy as np

from exactbwr.core.arena import Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.game import BareGame
from exactbwr.core.objectives import MeanPayoff
from exactbwr.core.rationals import Rationals

EXAMPLES = int(os.environ.get("EXACTBWR_EXAMPLES", 200))
HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
GAINS, COSTS, MIXED = (0, 0, 0, 1, 2), (0, 0, 0, -1, -2), (0, 0, 1, -1, HALF)
DISTRIBUTIONS = ([1], [1], [1], [HALF, HALF], [HALF, HALF], [THIRD, 2 * THIRD], [HALF, THIRD, HALF * THIRD])
NEAR_OVERFLOW = (1, 3, 2**31, 2**32, 2**61, 2**62, 2**63 - 1, 2**63, 2**70)


def seeded(name, share=1):
    """One generator for each example. `share` scales their number."""
    return (random.Random(f"{name} {index}") for index in range(math.ceil(EXAMPLES * share)))


def drawn_rows(rng, rewards=MIXED, most=4, owners=(1, -1, 0), distributions=DISTRIBUTIONS):
    """So few positions and rewards make many ties, and many cycles of reward 0."""
    size = rng.randint(1, most)

    def choice():
        return [(rng.randrange(size), rng.choice(rewards), p) for p in rng.choice(distributions)]

    def row(owner):
        count = rng.choice((1, 2, 2, 2, 3)) if owner else 1
        return owner, [choice() for _ in range(count)]

    return [row(rng.choice(owners)) for _ in range(size)]


def drawn_mask(rng, size, share):
    return np.array([rng.random() < share for _ in range(size)])


def mask(size, members):
    return np.isin(np.arange(size), members)


def chain_rows(*choices):
    """The rows of a chain, from each position's one choice."""
    return [(0, [list(choice)]) for choice in choices]


def choices_of(rows):
    """Each choice, with its position."""
    return [(v, choice) for v, (_, choices) in enumerate(rows) for choice in choices]


def array(integers):
    fits = all(-(2**63) <= entry < 2**63 for entry in integers)
    return np.array(integers, dtype=np.int64 if fits else object)


def vector(entries, shared=True):
    """Rationals over one shared denominator, or else each over its own."""
    entries = [Fraction(entry) for entry in entries]
    if not shared:
        return Rationals(array([x.numerator for x in entries]), array([x.denominator for x in entries]))
    den = math.lcm(*(x.denominator for x in entries))
    return Rationals(array([int(x * den) for x in entries]), den)


def weights_of(choice):
    den = math.lcm(*(p.denominator for _, _, p in choice))
    return [int(p * den) for _, _, p in choice]


def arena_of(rows, shared=True):
    choices = [choice for _, choice in choices_of(rows)]
    moves = [move for choice in choices for move in choice]
    return Arena(
        owners=np.array([owner for owner, _ in rows], dtype=np.int8),
        choice_starts=array([0, *accumulate(len(own) for _, own in rows)]),
        move_starts=array([0, *accumulate(map(len, choices))]),
        targets=array([target for target, _, _ in moves]),
        weights=array([weight for choice in choices for weight in weights_of(choice)]),
        rewards=vector([reward for _, reward, _ in moves], shared),
    )


def game_of(rows, objective=None):
    return BareGame(*arena_of(rows).arrays, objective or MeanPayoff())


def rows_of(arena):
    """It also asserts that the arrays are those of a valid arena."""
    assert arena.choice_starts[0] == arena.move_starts[0] == 0
    assert len(arena.choice_starts) == len(arena.owners) + 1
    assert len(arena.move_starts) == arena.choice_starts[-1] + 1
    assert len(arena.targets) == len(arena.weights) == len(arena.rewards) == arena.move_starts[-1]
    assert 0 <= arena.targets.min() <= arena.targets.max() < len(arena.owners)

    def choice(c):
        moves = range(arena.move_starts[c], arena.move_starts[c + 1])
        weights = {m: int(arena.weights[m]) for m in moves}
        assert min(weights.values()) > 0
        assert math.gcd(*weights.values()) == 1
        total = sum(weights.values())
        return [(int(arena.targets[m]), arena.rewards.at(m), Fraction(weights[m], total)) for m in moves]

    starts = arena.choice_starts
    return [(int(owner), list(map(choice, range(starts[v], starts[v + 1])))) for v, owner in enumerate(arena.owners)]


def worths(choices, x, rounded=Fraction):
    return [rounded(sum(p * r for _, r, p in c)) + rounded(sum(p * x[t] for t, _, p in c)) for c in choices]


def rounding(places, direction):
    """To a multiple of 2^-places: down if `direction` is -1, and up if it is 1."""
    whole = math.ceil if direction > 0 else math.floor
    return lambda x: Fraction(whole(x * 2**places), 2**places)


def sign(x):
    return int(x > 0) - int(x < 0)


def is_infinite(x):
    return abs(x) == math.inf


def exact(values, shared=True):
    """The enclosure of some numbers, which may be infinite."""
    finite = vector([0 if is_infinite(x) else x for x in values], shared)
    infinite = np.array([sign(x) * is_infinite(x) for x in values], dtype=np.int8)
    return Enclosure(finite, finite, infinite, True)


def enclosing(pairs, shared=True):
    low, high = (exact([pair[end] for pair in pairs], shared) for end in (0, 1))
    return Enclosure(low.low, high.low, low.infinite, all(a == b for a, b in pairs))


def pairs_of(enclosure):
    """The two ends of each entry. It also asserts what an enclosure promises."""
    pairs = []
    for low, high, infinite in zip(enclosure.low, enclosure.high, enclosure.infinite.tolist(), strict=True):
        assert infinite == 0 or (abs(infinite), low, high) == (1, 0, 0)
        pairs.append((math.inf * infinite,) * 2 if infinite else (low, high))
    assert enclosure.is_exact == all(low == high for low, high in pairs)
    return pairs


def values_of(enclosure):
    assert enclosure.is_exact
    return [low for low, _ in pairs_of(enclosure)]


def absorbing_rows(rng, rewards):
    """Only the positions whose moves are all loops earn anything."""
    rows = drawn_rows(rng, (0,))
    for v in rng.sample(range(len(rows)), min(2, len(rows))):
        owner, choices = rows[v]
        reward = rng.choice([*rewards, rewards[-1]])
        rows[v] = owner, [[(v, reward, p) for _, _, p in choice] for choice in choices[:2]]
    return rows
