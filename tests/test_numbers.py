import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import exactbwr
from exactbwr import InputError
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
        (1e23, 10**23),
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


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (Fraction(2, 3), 20, "0.66666666666666666667"),
        (Fraction(10**16 - 7, 10**16), 16, "0.9999999999999993"),
        (Fraction(2 * 10**400, 3), 4, "6.667e+399"),
        (Fraction(1, 3 * 10**320), 10, "3.333333333e-321"),
        (Fraction(99999 * 10**400), 2, "1e+405"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_decimals_are_right_beyond_the_digits_and_the_range_of_floats(value, digits, text):
    assert decimal_text(value, digits) == text


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("-0.3333333", "-1/3"),
        ("1.333333", "4/3"),
        ("0.33333333333334", "1/3"),
        ("0.333333", "0.333333"),  # six digits are meant as written
        ("3.141593", "3.141593"),  # 355/113 is near, but not simple enough
        ("0.3333336", "0.3333336"),
        ("0.333333333333334", "0.333333333333334"),  # a double is not off by that much
    ],
)
def test_a_reward_is_snapped_only_on_request_and_to_a_fraction_that_it_rounds(write, written, meant):
    path = write("game.json", {"positions": {"a": "random"}, "moves": [{"from": "a", "to": "a", "reward": written}]})
    rewards = [next(iter(exactbwr.load(path, snap=snap).moves())).reward for snap in (False, True)]
    assert rewards == [Fraction(written), Fraction(meant)]
