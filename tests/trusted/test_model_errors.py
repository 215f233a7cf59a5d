"""Places in messages, and users' values in them."""

import sys
from decimal import Decimal

import pytest

from exactbwr.core.errors import InputError
from exactbwr.model.messages import located, quoted, within_nesting


@pytest.mark.parametrize(
    ("outer", "inner", "message"),
    [
        ({}, {}, "file: line: cause"),
        ({}, {"innermost": True}, "file: line: cause"),
        ({"innermost": True}, {}, "file: line: cause"),
        ({"innermost": True}, {"innermost": True}, "line: cause"),
    ],
)
def test_places_go_in_front(outer, inner, message):
    with pytest.raises(InputError, match=f"^{message}$"), located("file", **outer), located("line", **inner):
        raise InputError("cause")


def test_too_deep_a_recursion_is_an_input_error():
    with pytest.raises(InputError, match="nested too deeply"), within_nesting():
        raise RecursionError


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("a\nb", r"'a\nb'"),
        (b"a\xff", "'a\ufffd'"),
        (Decimal("0.50"), "0.50"),
        (2**240 - 1, str(2**240 - 1)),
        (2**240, "a very long integer"),
        ("x" * 78, f"'{'x' * 78}'"),
        ("x" * 79, f"'{'x' * 76}..."),
    ],
    ids=type,
)
def test_a_quoted_value_is_short_and_plain(value, text):
    assert quoted(value) == text


def test_a_value_that_python_refuses_to_print_is_named_by_its_type():
    limit = sys.get_int_max_str_digits()  # some libraries lift it when they are imported
    sys.set_int_max_str_digits(4300)
    try:
        assert quoted([10**5000]) == "a list"
    finally:
        sys.set_int_max_str_digits(limit)
