"""Interval arithmetic, against the least and the greatest result over the points of the intervals."""

import math
import operator
from itertools import product

import numpy as np
import pytest
from small_games import HALF, enclosing, pairs_of, sign, vector

from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InternalError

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


def test_bounds_are_never_given_as_exact_numbers():
    assert list(Enclosure.of([HALF, -math.inf]).exact) == [HALF, 0]
    with pytest.raises(InternalError):
        _ = enclosing([(0, 1)]).exact


def test_the_only_floats_are_the_infinities():
    assert pairs_of(Enclosure.of([x for x, _ in EXACT])) == EXACT
    for number in (0.5, math.nan):
        with pytest.raises(KeyError):
            Enclosure.of([number])


@pytest.mark.parametrize(
    ("relation", "name"), [("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge"), ("=", "eq"), ("!=", "ne")]
)
def test_a_comparison_is_certain_if_it_holds_everywhere_between_the_bounds(relation, name):
    holds = getattr(operator, name)
    for threshold, found in ((0, enclosing(WIDE).compared(relation)), (1, enclosing(WIDE).compared(relation, 1))):
        outcomes = [[holds(x, threshold) for x in (low, high, threshold) if low <= x <= high] for low, high in WIDE]
        assert [part.tolist() for part in found] == [list(map(all, outcomes)), list(map(any, outcomes))]
