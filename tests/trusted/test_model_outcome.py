"""The one result of a question: its range, its bounds, and its spellings."""

import math
from fractions import Fraction

import numpy as np
import pytest
from small_games import HALF, enclosing, exact

from exactbwr.core.errors import InputError
from exactbwr.model.outcome import Outcome, parse_printed, printed_json, printed_text

INF = math.inf


@pytest.mark.parametrize(
    ("values", "result"),
    [
        ([2, 2], 2),
        ([3, -1, HALF], (-1, 3)),
        ([INF, INF], INF),
        ([INF, 5, 7], (5, INF)),
        ([-INF, -5], (-INF, -5)),
        ([INF, 1, -INF], (-INF, INF)),
    ],
)
def test_exact_values_give_their_one_value_or_their_range(values, result):
    assert Outcome.over(exact(values)) == (result, result)


def test_bounds_span_the_least_lower_and_the_greatest_upper_end():
    outcome = Outcome.over(enclosing([(0, 2), (1, 5)]))
    assert (outcome, outcome.bounds) == (((0, 1), (2, 5)), (0, 5))
    assert Outcome.over(enclosing([(1, 2)])).bounds == (1, 2)


def test_json():
    assert Outcome(HALF, Fraction(1)).to_json(as_bounds=True) == {"bounds": ["1/2", "1"]}
    assert Outcome(HALF, HALF).to_json(as_bounds=False) == {"result": "1/2"}
    assert Outcome(False, False).to_json(as_bounds=True) == {"result": False}
    assert printed_json((-INF, 3)) == ["-inf", "3"]


def test_text():
    assert [printed_text(x) for x in (True, HALF, (0, INF))] == ["true", "1/2 (0.5)", "from 0 to inf"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (" TRUE ", True),
        (False, False),
        (np.True_, True),
        ("1/2", HALF),
        ("-inf", -INF),
        (10**5000, Fraction(10**5000)),
        ("[0.5, Infinity]", (HALF, INF)),
        ("[12,34]", (12, 34)),
        ("12", Fraction(12)),
        ([1, "2"], (1, 2)),
        ((1, 2), (1, 2)),
    ],
    ids=type,
)
def test_printed_results_are_read(written, meant):
    found = parse_printed(written)
    assert (found, type(found)) == (meant, type(meant))


@pytest.mark.parametrize("written", ["[1,22", "11,2]", "[1,2,3]", [1], "yes"])
def test_anything_else_is_refused(written):
    with pytest.raises(InputError, match="number"):
        parse_printed(written)
