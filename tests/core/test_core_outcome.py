"""Filters and ranges, against Python's min, max and sum on each end of the bounds."""

import math
from fractions import Fraction
from itertools import product

import pytest
from small_games import HALF, enclosing, exact, pairs_of, seeded

from exactbwr.core.errors import InputError
from exactbwr.core.outcome import Outcome

INTERVALS = [(0, 0), (1, 1), (-HALF, -HALF), (0, 2), (-1, HALF), (math.inf, math.inf), (-math.inf, -math.inf)]


def spanned(function, pairs):
    return tuple(map(function, zip(*pairs, strict=True)))


def test_filters_of_numbers():
    for rng in seeded("filters", 1 / 2):
        pairs = rng.choices(INTERVALS, k=rng.randint(1, 4))
        least, greatest, sums = (spanned(function, pairs) for function in (min, max, sum))
        expected = {"min": [least], "max": [greatest], "range": [least, greatest]}
        expected["values"] = [least] if least == greatest else [least, greatest]
        if not math.isnan(sums[0]):
            expected |= {"sum": [sums], "avg": [tuple(x / Fraction(len(pairs)) for x in sums)]}
        for name, ends in expected.items():
            outcome = Outcome.of_filter(name, enclosing(pairs))
            assert (pairs_of(outcome.ends), outcome.is_boolean) == (ends, False)
            assert pairs_of(outcome.as_range) == [ends[0], ends[-1]]
            assert outcome.bounds == (ends[0][0], ends[-1][1])
            assert (outcome.is_range, outcome.is_exact) == (len(ends) == 2, all(low == high for low, high in ends))


@pytest.mark.parametrize(("name", "function"), [("forall", all), ("values", all), ("exists", any), ("count", sum)])
def test_filters_of_truth_values(name, function):
    for truths in product((0, 1), repeat=2):
        outcome = Outcome.of_filter(name, exact(truths), are_boolean=True)
        assert (outcome.bounds, outcome.is_boolean) == ((function(truths),) * 2, name != "count")


@pytest.mark.parametrize(
    ("name", "are_boolean"),
    [(name, False) for name in ("forall", "exists", "count", "median")]
    + [(name, True) for name in ("sum", "avg", "min")],
)
def test_a_filter_of_the_other_type_is_refused(name, are_boolean):
    with pytest.raises(InputError, match=f"for {'Booleans' if are_boolean else 'numbers'}"):
        Outcome.of_filter(name, exact([1]), are_boolean)


def test_infinities_of_both_signs_have_no_sum():
    with pytest.raises(InputError, match="both signs"):
        Outcome.of_filter("sum", exact([math.inf, -math.inf]))


def test_an_outcome_can_be_a_key():
    outcome = Outcome.of_truth(True)
    assert len({outcome, outcome}) == 1
