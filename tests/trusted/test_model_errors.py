"""Places in messages, and users' values in them."""

from decimal import Decimal

import pytest

from exactbwr.model.errors import InputError, located, quoted, within_nesting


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
        ([10**5000], "a list"),
        ("x" * 78, f"'{'x' * 78}'"),
        ("x" * 79, f"'{'x' * 76}..."),
    ],
    ids=type,
)
def test_a_quoted_value_is_short_and_plain(value, text):
    assert quoted(value) == text
