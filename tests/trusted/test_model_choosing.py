"""Which choices an answer means."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from small_games import HALF, THIRD, array

from exactbwr.core.errors import InputError
from exactbwr.model.choosing import choices_to, is_row, named_choices, on_choices, read_mixture
from exactbwr.model.game import Game

# The choices are numbered 0 and 1 at a, and 2 to 4 at b, whose first choice has the name "1".
GAME = Game.of(
    white={"a": {"x": "a", "y": "b"}, "b": {"1": "a", "z": [("b", 0, HALF), ("c", 0, HALF)], "w": "b"}, "c": ["c"]}
)
NUMBERED = replace(GAME, naming=replace(GAME.naming, action_numbers=array([1, 0, 7, 8, 9, 0])))
A, B, BOTH = array([0]), array([1]), array([0, 1])


@pytest.mark.parametrize(
    ("game", "entries", "choices"),
    [
        (GAME, [1, 2], [1, 4]),
        (GAME, [0, 0], [0, 2]),
        (GAME, ["y", "z"], [1, 3]),
        (GAME, ["1", "1"], [1, 2]),  # a name comes before a number
        (GAME, [1.0, Decimal(2)], [1, 4]),
        (GAME, [np.int8(0), np.float32(1)], [0, 3]),
        (NUMBERED, [1, 8], [0, 3]),
    ],
)
def test_choices_by_name_or_number(game, entries, choices):
    assert named_choices(game, BOTH, entries).tolist() == choices


def test_a_models_own_numbers_come_before_indices():
    assert named_choices(NUMBERED, A, [1]).tolist() == [0]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (2, r"^state 'a' has no action 2; it has 0 \(x\), 1 \(y\)$"),
        (-1, "has no action -1"),
        ("z", "has no action named 'z'"),
        ("١", "has no action named"),
        (0.5, "neither an index nor a name"),
        (True, "neither an index nor a name"),
    ],
)
def test_an_entry_that_means_no_choice(entry, cause):
    with pytest.raises(InputError, match=cause):
        named_choices(GAME, BOTH, [entry, 0])


def test_a_message_lists_eight_choices_at_most():
    with pytest.raises(InputError, match=r"7 \(to a\)$"):
        named_choices(Game.of(white={"a": ["a"] * 9}), A, [9])


def test_choices_by_successor():
    assert choices_to(GAME, BOTH, ["b", "c"]).tolist() == [1, 3]
    assert choices_to(Game.of(white={"a": ["a", "a"]}), A, ["a"]).tolist() == [0]
    with pytest.raises(InputError, match="several actions that leads to 'b', which is ambiguous"):
        choices_to(GAME, B, ["b"])


def test_rows():
    assert all(map(is_row, [[1], (1,), {"x": 1}, np.array([1])]))
    assert not any(map(is_row, ["12", 1, None]))


def test_cells_by_name_or_place_and_absent_ones():
    choices, cells = on_choices(GAME, BOTH, [[5, 6, "NaN"], {"w": 7, "q": "nan"}], absent=("nan",))
    assert (choices.tolist(), cells) == ([0, 1, 4], [5, 6, 7])


@pytest.mark.parametrize(
    ("row", "cause"),
    [(5, "expected a number for each action"), ([1, 2, 3], "has no action 2"), ([1, 2, [10**5000]], "has no action 2")],
    ids=["no row", "a cell too many", "a row in a row"],
)
def test_a_row_that_does_not_fit(row, cause):
    with pytest.raises(InputError, match=cause):
        on_choices(GAME, A, [row], absent=("nan",))


@pytest.mark.parametrize(
    ("entries", "mixture", "is_scaled"),
    [
        (["y", ["1/3", 0, "2/3", 0]], [0, 1, THIRD, 0, 2 * THIRD, 0], False),
        ([[0.5, 0.5], [0.33333] * 3], [HALF, HALF, THIRD, THIRD, THIRD, 0], True),
    ],
)
def test_mixtures(entries, mixture, is_scaled):
    found, found_scaled = read_mixture(GAME, BOTH, entries)
    assert (list(found), found_scaled) == (mixture, is_scaled)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"z": HALF, 1: HALF}, " gives one action twice"),
        ([0.5, "0.49998999"], ": the probabilities sum to 99998999/100000000"),
        ([HALF, HALF - Fraction(1, 10**9)], ": the probabilities sum to 999999999/1000000000"),
        ([2, -1], ": a probability is negative"),
        (["half"], ": 'half' is not a finite number"),
    ],
)
def test_what_is_no_mixture(row, cause):
    with pytest.raises(InputError, match=f"^state 'b'{cause}"):
        read_mixture(GAME, BOTH, [{"y": 1.0}, row])


def test_a_negative_probability_is_found_before_a_larger_one():
    with pytest.raises(InputError, match=r"^state 'a': a probability is negative"):
        read_mixture(GAME, BOTH, [[-1, 2], [3, -1, -1]])
