"""Snapping: which decimals become which fractions."""

import math
from fractions import Fraction
from itertools import accumulate, count

import numpy as np
import pytest
from exactbwr.model.mending import FLOAT32_DIGITS, Mending, current_mending, mending, snapped_rewards, snapped_rows
from small_games import HALF, THIRD, array, seeded, vector


def snapped(*rows, digits=FLOAT32_DIGITS):
    """The entries of all rows, and how many rows changed. An entry with a point is marked as rounded."""
    written = [entry for row in rows for entry in row]
    starts = array([0, *accumulate(map(len, rows))])
    numbers, changed = snapped_rows(vector(written), starts, np.array(["." in entry for entry in written]), digits)
    return list(numbers), changed


def test_mending_applies_only_inside_its_block():
    with mending(Mending(snap=True)):
        assert current_mending() == (True, False, 7)
    assert current_mending() == (False, False, 7)


@pytest.mark.parametrize(
    ("row", "meant"),
    [
        (["0.333", "0.333", "0.333"], ["1/3", "1/3", "1/3"]),
        (["0.5", "0.333", "0.166"], ["1/2", "1/3", "1/6"]),
        (["0.3", "0.366", "0.333", "0.0"], ["3/10", "11/30", "1/3", "0"]),
        (["0.3333333", "0.6666667"], ["1/3", "2/3"]),
        (["1/3", "0.666"], ["1/3", "2/3"]),
        (["1001/2000", "0.333", "997/6000"], ["1001/2000", "1/3", "997/6000"]),
        (["0.30000000000000004", "0.7"], ["3/10", "7/10"]),
    ],
)
def test_a_row_that_snaps(row, meant):
    assert snapped(["0.123", "0.877"], row) == (list(map(Fraction, ["0.123", "0.877", *meant])), 1)


@pytest.mark.parametrize(
    "row",
    [["0.333333", "0.666667"], ["0.333", "0.333"], ["1/3", "1/2"], ["3333333/10000000", "6666667/10000000"], ["1.0"]],
)
def test_a_row_that_stays_as_written(row):
    assert snapped(row) == (list(map(Fraction, row)), 0)


def test_each_row_has_its_own_places():
    assert snapped(["0.33", "0.66"], ["0.3749", "0.625"]) == ([THIRD, 2 * THIRD, Fraction(3, 8), Fraction(5, 8)], 2)


def simplest(low, high):
    """By trying each denominator."""
    return next(Fraction(math.ceil(low * den), den) for den in count(1) if math.ceil(low * den) <= high * den)


def test_a_decimal_becomes_the_simplest_fraction_within_a_unit_of_its_last_place():
    for rng in seeded("simplest", 1 / 2):
        unit = Fraction(1, 10 ** rng.randint(1, 3))
        x = unit * rng.choice([n for n in (1, 3, 9, *rng.sample(range(1, unit.denominator), 5)) if n % 10])
        meant = simplest(max(x - unit, x / 2), x + unit)
        numbers, _ = snapped_rows(vector([x, 1 - meant]), array([0, 2]), np.array([True, False]), 0)
        assert numbers.at(0) == meant


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("0.3333333", THIRD),
        ("-0.3333333", -THIRD),
        ("1.333333", 4 * THIRD),
        ("0.333333", None),  # six digits are meant as written
        ("0.03333333", THIRD / 10),
        ("0.0333333", None),
        ("3.141593", None),  # 355/113 is near, but 113^3 exceeds 10^6
        ("1.010001", Fraction(101, 100)),  # and 100^3 does not
        ("0.3333335", None),
        ("0.3333336", None),
        ("0", None),
        ("12345678", None),
        ("0.999999", None),
        (HALF + Fraction(1, 11 * 10**9), None),  # only a decimal can have been rounded
        (10**6 + THIRD / 10, None),
        (HALF + Fraction(1, 2**24), None),
        (HALF + Fraction(1, 5**24), HALF),
    ],
)
def test_rewards(written, meant):
    assert list(snapped_rewards(vector([written]), 7)) == [Fraction(written) if meant is None else meant]


@pytest.mark.parametrize(
    ("centre", "allowed"),
    [(HALF, Fraction(1, 2**51)), (Fraction(4), Fraction(4, 2**51)), (Fraction(1, 10**7), Fraction(1, 10**7 * 2**30))],
)
def test_a_double_may_be_off_by_a_few_units_of_its_precision(centre, allowed):
    """That is 2^-51 of itself or of 1, but at most 2^-30 of itself."""
    near, far = (
        centre + Fraction(int(allowed * share * 10**29), 10**29) for share in (Fraction(9, 10), Fraction(11, 10))
    )
    assert [x == centre for x in snapped_rewards(vector([near, far]), 7)] == [True, False]


def test_a_decimal_counts_as_a_double_from_15_digits_on():
    assert list(snapped_rewards(vector(["0.33333333333334"]), 7)) == [THIRD]
    assert list(snapped_rewards(vector(["0.333333333333334"]), 7)) == [Fraction("0.333333333333334")]


def test_the_zeros_that_a_row_adds_to_a_decimal_count_as_its_digits():
    """Beside 30 places, 1e-16 has 15 digits. So it may be off by 2^-30 of itself."""
    meant = Fraction(1, math.ceil(10**16 / (1 + Fraction(1, 2**30))))
    assert snapped(["1.0e-16", "0.5" + "0" * 28 + "1", str(HALF - meant)]) == ([meant, HALF, HALF - meant], 1)
