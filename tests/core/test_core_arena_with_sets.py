"""What an arena with sets of distributions says of itself, against the lists that it was made from."""

import hashlib

import pytest
from small_games import arena_of, array, chain_rows, rows_of, seeded
from small_sets import any_of, arena_with_sets, best_rows, drawn_set_rows, set_rows_of

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import UnsupportedError


def examples(name):
    for rng in seeded(name, 1 / 10):
        rows, nature = drawn_set_rows(rng), rng.choice((WHITE, BLACK))
        yield rows, nature, arena_with_sets(rows, nature), rng


def test_resolving_keeps_the_moves_of_each_best_vertex():
    for rows, _, arena, rng in examples("resolved"):
        key = [rng.randint(-1, 1) for _ in range(arena.move_count)]
        resolved = arena.resolved(array(key))
        assert (rows_of(resolved), resolved.nature) == (best_rows(rows, key), RANDOM)
        assert resolved.resolved(array(key)) is resolved


def test_nature_changes_sides_with_the_players():
    for rows, nature, arena, _ in examples("swapped"):
        swapped = arena.swapped()
        assert (set_rows_of(swapped), swapped.nature) == ([(-owner, own) for owner, own in rows], -nature)
    assert arena_of(chain_rows([(0, 0, 1)])).swapped().uncertainty is None


def test_the_choices_that_are_kept_keep_their_sets():
    for rows, nature, arena, rng in examples("kept"):
        strategy = [rng.randrange(len(own)) for _, own in rows]
        kept = arena.keep_choices(arena.first_choices + strategy).arena
        assert set_rows_of(kept) == [(owner, [own[i]]) for (owner, own), i in zip(rows, strategy, strict=True)]
        assert kept.nature == nature


def test_there_are_no_probabilities():
    arena = arena_with_sets([(RANDOM, [any_of((0, 0), (0, 1))])], WHITE)
    with pytest.raises(UnsupportedError, match=r"^this needs fixed probabilities"):
        list(arena.probabilities)


@pytest.mark.parametrize("nature", [WHITE, BLACK])
def test_the_digest_has_six_more_sequences(nature):
    arena = arena_with_sets([(BLACK, [[(7, 2, [(0, 8, 1, 3), (0, 9, 0, 4)])]])], nature)
    ordinary = [[BLACK], [0, 1], [0, 2], [0, 0], [0, 0], [8, 9], [1, 1]]
    sequences = [*ordinary, [nature], [0, 2], [7], [2], [1, 0], [3, 4]]
    parts = [b"i%d:" % len(own) + b"".join(x.to_bytes(8, "little", signed=True) for x in own) for own in sequences]
    assert arena.digest == "sha256:" + hashlib.sha256(b"".join(parts)).hexdigest()
