"""From a reader's arrays to an arena: what is kept, what is mended, and what is refused."""

from fractions import Fraction

import numpy as np
import pytest
from exactbwr.model.mending import Mending, mending
from small_games import HALF, THIRD, arena_of, array, choices_of, drawn_rows, rows_of, seeded, vector

from exactbwr.core import limits
from exactbwr.core.errors import InputError
from exactbwr.model.building import build_arena, rounding_misses
from exactbwr.model.names import Listed
from exactbwr.model.origin import Origin

SURE = (0, [[(0, 0, 1)]])


def built(rows, **how):
    """A probability may be a string, and is then marked as rounded if it has a point."""
    written = [p for _, choice in choices_of(rows) for _, _, p in choice]
    shape = arena_of([(owner, [[(t, r, 1) for t, r, _ in choice] for choice in own]) for owner, own in rows])
    arrays = shape.owners.astype(int), shape.choice_starts, shape.move_starts, shape.targets, shape.rewards
    how.setdefault("rounded", np.array(["." in str(p) for p in written], dtype=bool))
    return build_arena(*arrays, vector(written, shared=False), **how)


def chain(*probabilities):
    """The distribution is that of position 1."""
    return [SURE, (0, [[(0, 0, p) for p in probabilities]])]


def chances(arena):
    return [p for _, _, p in rows_of(arena)[1][1][0]]


def test_the_arena_has_the_moves_of_positive_probability():
    for rng in seeded("built", 1 / 5):
        rows = drawn_rows(rng, distributions=[[1], [0, 1], [HALF, HALF], [THIRD, 0, 2 * THIRD], [HALF, THIRD, "1/6"]])
        arena, origin = built(rows)
        possible = [(o, [[(t, r, Fraction(p)) for t, r, p in choice if p] for choice in own]) for o, own in rows]
        assert (rows_of(arena), origin) == (possible, Origin())


def test_without_probabilities_each_choice_is_one_move():
    starts = np.array([0, 1, 2], dtype=np.int32)
    arena, _ = build_arena(array([1, 0]), starts, starts, np.array([1, 0], dtype=np.uint8), vector([3, 4]))
    assert rows_of(arena) == [(1, [[(1, 3, 1)]]), (0, [[(0, 4, 1)]])]
    assert {part.dtype for part in (arena.choice_starts, arena.move_starts, arena.targets)} == {np.dtype(np.int64)}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "the game has 0 positions"),
        ([SURE, (1, [])], r"position '1' has no move \(a dead end\)"),
        ([SURE, (0, [[(0, 0, 1)], [(0, 0, 1)]])], "position '1' has several choices but no player"),
        ([SURE, (1, [[(0, 0, 1)], []])], "position '1', choice 1 has no move"),
        ([SURE, (1, [[(0, 0, 1)], [(2, 0, 1)]])], "position '1', choice 1: a move leads to none of the 2 positions"),
        ([SURE, (0, [[(-1, 0, 1)]])], "position '1': a move leads to none"),
        (chain(2, -1), "position '1': a probability is negative"),
        (chain(HALF, THIRD), "position '1': the probabilities sum to 5/6 .* --normalize"),
    ],
)
def test_an_invalid_arena_is_refused_at_its_place(rows, cause):
    with pytest.raises(InputError, match=f"^{cause}"):
        built(rows)


def test_messages_use_the_names_that_are_given():
    with pytest.raises(InputError, match="position 'b' has no move"):
        built([SURE, (1, [])], names=Listed(["a", "b"]))


def test_the_limit_on_positions(monkeypatch):
    monkeypatch.setattr(limits, "POSITIONS", 1)
    assert built([SURE]).arena.size == 1
    with pytest.raises(InputError, match="has 2 positions; it needs from 1 to 1"):
        built([SURE, SURE])


@pytest.mark.parametrize(
    ("written", "correction"),
    [
        (["0.333333"] * 3, "1e-06"),
        (["1/2", "0.50001"], "1e-05"),  # the most that is allowed
        (["0.0001001", "0.9998989", "0"], "1e-06"),  # each entry is over 100 times the miss
        (["1.0e-20", "0.99999999899999999999"], "1e-09"),  # so small a miss is allowed beside any entry
    ],
)
def test_a_miss_that_rounding_explains_is_divided_away(written, correction):
    arena, origin = built(chain(*written))
    exact = list(map(Fraction, written))
    assert chances(arena) == [p / sum(exact) for p in exact if p]
    note = (
        f"1 distribution(s) missed 1 by rounding and were divided by their sum; the largest correction was {correction}"
    )
    assert origin == Origin(notes=(note,), is_rounded=True)


@pytest.mark.parametrize(
    "written",
    [
        ["0.5", "0.5000100001"],
        ["0.0001", "0.999899"],
        ["1.0e-20", "0.9999999989"],
        ["1/2", "499999999999/1000000000000"],
        ["0.9999999999999", "0"],
    ],
)
def test_any_other_miss_is_refused(written):
    with pytest.raises(InputError, match=r"^position '2': the probabilities sum to"):
        built([chain("0.5", "0.5000001")[1], *chain(*written)])


def test_the_note_has_the_largest_correction_in_three_digits():
    _, origin = built([chain("0.5", "0.5000001")[1], chain("0.5", "0.500001234")[1]])
    assert origin.notes[0].startswith("2 distribution(s)")
    assert origin.notes[0].endswith("was 1.23e-06")


def test_nothing_counts_as_rounded_unless_that_is_said():
    shape = array([0]), array([0, 1]), array([0, 2]), array([0, 0]), vector([0, 0])
    with pytest.raises(InputError, match="sum to"):
        build_arena(*shape, vector(["0.5", "0.5000001"]))
    assert not build_arena(*shape, vector([HALF, HALF]), rounded=True).origin.is_rounded


def test_a_miss_without_a_place():
    with pytest.raises(InputError, match=r"^the probabilities sum to 2, not 1$"):
        rounding_misses(vector([1, 1]), array([0, 2]), False, None)


def test_normalizing_divides_any_row_by_its_sum():
    with mending(Mending(normalize=True)):
        arena, origin = built(chain("1/8", "3/8"))
        with pytest.raises(InputError, match=r"^position '1': the probabilities are all 0"):
            built(chain(0, 0))
    assert chances(arena) == [Fraction(1, 4), Fraction(3, 4)]
    assert origin.notes[0].startswith("1 distribution(s)")
    assert origin.notes[0].endswith("was 0.5")


def test_snapping_reads_decimals_as_simple_fractions():
    with mending(Mending(snap=True)):
        snapped, unchanged = (
            built(chain("0.333", "0.667")[:1] + chain("0.333", "0.666")[1:]),
            built(chain("0.5", "0.5")),
        )
    assert chances(snapped.arena) == [THIRD, 2 * THIRD]
    assert snapped.origin == Origin(notes=("1 distribution(s) were read as the simplest fractions that they round",))
    assert unchanged.origin == Origin(is_rounded=True)


def test_rewards_are_snapped_only_on_request():
    rows = [(0, [[(0, "0.33333333", 1)]])]
    assert list(built(rows).arena.rewards) == [Fraction("0.33333333")]
    with mending(Mending(snap=True)):
        arena, origin = built(rows)
    assert list(arena.rewards) == [THIRD]
    assert origin.notes == ("some rewards were read as the simple fractions that they round",)
