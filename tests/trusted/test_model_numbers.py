"""Single numbers: what a spelling means, and how a number is printed."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq, fmpz

from exactbwr.core import limits
from exactbwr.core.errors import InputError
from exactbwr.model.numbers import decimal_text, exact_text, extended, fraction, infinity_sign, integer, read, readable


@pytest.mark.parametrize(
    ("written", "meant", "is_decimal"),
    [
        ("12", 12, False),
        (" -3 / 60 ", Fraction(-1, 20), False),
        (b"1/3", Fraction(1, 3), False),
        ("+.5", Fraction(1, 2), True),
        ("5.", 5, True),
        ("-2e3", -2000, True),
        ("5.6E-6", Fraction(56, 10**7), True),
        ("1.25e+1", Fraction(25, 2), True),
        ("1e-10000", Fraction(1, 10**10000), True),
        (0.1, Fraction(1, 10), True),
        (1e23, 10**23, True),
        (np.float32(0.1), Fraction(1, 10), True),
        (np.float32(2**40), 2**40, True),
        (np.float16(65504), 65504, True),
        (Decimal("0.30"), Fraction(3, 10), True),
        (np.uint64(2**64 - 1), 2**64 - 1, False),
        (Fraction(2, 3), Fraction(2, 3), False),
        (fmpq(2, 3), Fraction(2, 3), False),
        (fmpz(7), 7, False),
    ],
    ids=lambda part: type(part).__name__,
)
def test_a_number_means_what_is_written(written, meant, is_decimal):
    num, den, found_decimal = read(written)
    assert (type(num), type(den), found_decimal) == (int, int, is_decimal)
    assert Fraction(num, den) == fraction(written) == extended(written) == meant


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        *((text, "not a finite number") for text in ("", ".", "1,5", "1_0", "٣", "1.5/2", math.nan, math.inf, b"\xff")),
        ("1/00", "divides by zero"),
        ("1e10001", "past the limit"),
        ("1e-10001", "past the limit"),
        (True, "not a number"),
        (None, "not a number"),
    ],
)
def test_anything_else_is_refused(written, cause):
    with pytest.raises(InputError, match=cause):
        fraction(written)


def test_long_numbers_pass_both_ways(monkeypatch):
    monkeypatch.setattr(limits, "DIGITS", 5001)
    assert integer("+" + "9" * 5000) == 10**5000 - 1
    assert exact_text(Fraction(1 - 10**5000, 2)) == "-" + "9" * 5000 + "/2"
    with pytest.raises(InputError, match="5,002 digits; the limit is 5,001"):
        integer("1" * 5002)


@pytest.mark.parametrize(
    ("written", "sign"),
    [(" Infinity ", 1), ("+inf", 1), ("-∞", -1), (-math.inf, -1), (np.float32("inf"), 1), (Decimal("-Infinity"), -1)],
)
def test_infinities(written, sign):
    assert (infinity_sign(written), extended(written)) == (sign, sign * math.inf)


@pytest.mark.parametrize("written", ["info", 1.0, 10**5000, None], ids=type)
def test_what_is_no_infinity(written):
    assert infinity_sign(written) == 0


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (Fraction(0), 20, "0"),
        (-math.inf, 3, "-inf"),
        (Fraction(2, 3), 3, "0.667"),
        (Fraction(1, 10**7), 15, "1e-07"),
        (Fraction(9, 10) + Fraction(1, 3 * 10**15), 16, "0.9000000000000003"),
        (Fraction(10**16 - 7, 10**16), 16, "0.9999999999999993"),
        (Fraction(10**16 - 5, 10**16), 16, "0.9999999999999995"),
        (Fraction(2, 3), 20, "0.66666666666666666667"),
        (Fraction(2 * 10**400, 3), 4, "6.667e+399"),
        (Fraction(-1, 10**400), 4, "-1e-400"),
        (Fraction(1, 3 * 10**320), 10, "3.333333333e-321"),
        (Fraction(99999 * 10**400), 2, "1e+405"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_decimals_for_people(value, digits, text):
    assert decimal_text(value, digits) == text


def test_readable_numbers():
    assert [readable(x) for x in (Fraction(5), Fraction(1, 3), math.inf)] == ["5", "1/3 (0.3333333333)", "inf"]
    assert readable(Fraction(10**43)) == "1" + "0" * 43
    assert readable(Fraction(10**44)) == "1000000000...0000000000 (1e+44)"
