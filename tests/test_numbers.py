import math
import operator
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, strategies as st

from exactbwr import InputError
from exactbwr.core import integers as ints
from exactbwr.core.rationals import Rationals
from exactbwr.model.numbers import decimal_text, exact_text, fraction, read_column


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (" -3 / 6 ", Fraction(-1, 2)),
        ("+.5", Fraction(1, 2)),
        ("5.", 5),
        ("5.6E-6", Fraction(56, 10**7)),
        ("-1.5e+3", -1500),
        (0.1, Fraction(1, 10)),
        (np.float32(0.1), Fraction(1, 10)),
        (np.uint64(2**64 - 1), 2**64 - 1),
        (Decimal("0.30"), Fraction(3, 10)),
    ],
)
def test_numbers_mean_what_is_written(written, meant):
    assert fraction(written) == meant


@pytest.mark.parametrize(
    "written", ["", ".", "1/0", "1,5", "1_0", "٣", "1e10001", math.nan, math.inf, True, None, "1.5/2"]
)
def test_other_things_are_refused(written):
    with pytest.raises(InputError):
        fraction(written)


def test_long_numbers_pass_both_ways():
    text = "-" + "7" * 50_000 + "/2"
    assert exact_text(fraction(text)) == text
    assert decimal_text(fraction(text)) == "-3.888888889e+49999"
    with pytest.raises(InputError, match="limit"):
        fraction("1" * 1_000_001)


def test_equal_values_of_other_types_stay_apart():
    column, is_decimal = read_column([1, 1.0, 0.1, Fraction(0.1)], str)
    assert list(column) == [1, 1, Fraction(1, 10), Fraction(0.1)]
    assert is_decimal.tolist() == [False, True, True, False]
    with pytest.raises(InputError, match=r"^1: True"):
        read_column([1, True], str)


near_the_edge = st.builds(operator.add, st.sampled_from([0, 2**31, 2**62, 2**63, -(2**63), 2**300]), st.integers(-2, 2))
fractions = st.builds(Fraction, near_the_edge, near_the_edge.map(lambda n: abs(n) or 1))


def vector(entries, shared):
    own = Rationals(*(ints.integers([getattr(x, part) for x in entries]) for part in ("numerator", "denominator")))
    return own.compact() if shared else own


@given(
    st.lists(st.tuples(fractions, fractions), min_size=1, max_size=5),
    st.booleans(),
    st.booleans(),
    st.sampled_from([1, 40]),
)
def test_vectors_agree_with_fractions(pairs, first_shared, second_shared, copies):
    xs, ys = zip(*pairs * copies, strict=True)
    a, b = vector(xs, first_shared), vector(ys, second_shared)
    for operation in (operator.add, operator.sub, operator.mul, operator.gt, operator.lt):
        assert list(operation(a, b)) == list(map(operation, xs, ys))
        assert list(operation(a, ys[0])) == [operation(x, ys[0]) for x in xs]
    assert list(abs(a) / (abs(b) + 1)) == [abs(x) / (abs(y) + 1) for x, y in zip(xs, ys, strict=True)]
    assert a.floor().tolist() == list(map(math.floor, xs))
    assert (a.argmax(), a.min()) == (xs.index(max(xs)), min(xs))
    assert list(a.sums(np.array([0, len(xs)]))) == [sum(xs)]
    assert a.reduced().dens.tolist() == [x.denominator for x in xs]
