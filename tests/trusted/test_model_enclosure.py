"""Interval arithmetic, against the least and the greatest result over the points of the intervals."""

import math
from itertools import product

import numpy as np
import pytest
from small_games import HALF, enclosing, is_frozen, pairs_of, sign, vector

from exactbwr.core.enclosure import Enclosure

POINTS = [-2, -HALF, 0, HALF, 1, 3]
INFINITE = [(math.inf, math.inf), (-math.inf, -math.inf)]
EXACT = [(x, x) for x in POINTS] + INFINITE
WIDE = [(low, high) for low, high in product(POINTS, repeat=2) if low <= high] + INFINITE
both_kinds = pytest.mark.parametrize("pairs", [EXACT, WIDE], ids=["exact", "wide"])


def within(pair):
    return [x for x in (*pair, 0) if pair[0] <= x <= pair[1]]


def spanned(results):
    results = list(results)
    return min(results), max(results)


@both_kinds
def test_entries(pairs):
    enclosure = enclosing(pairs)
    assert [enclosure.ends(index) for index in range(len(enclosure))] == pairs
    assert pairs_of(enclosure[::-1]) == pairs[::-1]
    assert pairs_of(enclosure[np.array([0])]) == pairs[:1]


@both_kinds
def test_negations_absolute_values_and_signs(pairs):
    enclosure = enclosing(pairs)
    assert pairs_of(-enclosure) == [(-high, -low) for low, high in pairs]
    assert pairs_of(enclosure.absolute()) == [spanned(map(abs, within(pair))) for pair in pairs]
    assert list(zip(*enclosure.signs(), strict=True)) == [(sign(low), sign(high)) for low, high in pairs]


@both_kinds
def test_adding_numbers(pairs):
    numbers = vector([0 if pair in INFINITE else HALF for pair in pairs])
    assert pairs_of(enclosing(pairs).plus(numbers)) == [(low + HALF, high + HALF) for low, high in pairs]


@pytest.mark.parametrize(("first", "second"), list(product([EXACT, WIDE], repeat=2)))
def test_differences(first, second):
    lefts, rights = zip(*product(first, second), strict=True)
    expected = [spanned(0 if x == y else x - y for x in left for y in right) for left, right in product(first, second)]
    assert pairs_of(enclosing(lefts).minus(enclosing(rights))) == expected


def test_entries_are_finite_unless_that_is_said():
    assert pairs_of(Enclosure.exactly(vector([1]))) == [(1, 1)]
    assert pairs_of(Enclosure.between(vector([1]), vector([2]))) == [(1, 2)]
    assert pairs_of(Enclosure.between(vector([1]), vector([1], shared=False))) == [(1, 1)]


def test_an_enclosure_cannot_be_changed():
    assert is_frozen(enclosing(EXACT))
