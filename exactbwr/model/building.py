"""The one path from a reader's arrays to a valid game."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from exactbwr.model import integers as ints
from exactbwr.model import limits
from exactbwr.model.errors import InputError, quoted
from exactbwr.model.game import RANDOM, Game
from exactbwr.model.integers import Array
from exactbwr.model.names import Indices, Names
from exactbwr.model.numbers import decimal_text, readable
from exactbwr.model.rationals import Rationals


def build_game(
    owners: Array,
    choice_starts: Array,
    move_starts: Array,
    targets: Array,
    rewards: Rationals,
    probabilities: Rationals | None = None,
    *,
    rounded: Array | bool = False,
    names: Names | None = None,
    notes: tuple[str, ...] = (),
    **details: Any,
) -> Game:
    """Validate a game. Without `probabilities` every choice is one move.

    `rounded` marks the probabilities that were written as decimals, and whose sums may therefore be a little off.
    `details` are further fields of `Game`.
    """
    size, names = len(owners), Indices(len(owners)) if names is None else names
    if not 0 < size <= limits.POSITIONS:
        raise InputError(f"the game has {size:,} positions; it needs from 1 to {limits.POSITIONS:,}")

    def choice_place(choice: int) -> str:
        position = int(choice_starts.searchsorted(choice, "right")) - 1
        index = "" if owners[position] == RANDOM else f", choice {choice - choice_starts[position]}"
        return f"position {quoted(names[position])}{index}"

    def refuse_moves(wrong: Array, cause: str) -> None:
        if wrong.any():
            raise InputError(f"{choice_place(int(move_starts.searchsorted(wrong.argmax(), 'right')) - 1)}: {cause}")

    choice_counts, move_counts = ints.lengths(choice_starts), ints.lengths(move_starts)
    if not choice_counts.all():
        raise InputError(f"position {quoted(names[int(choice_counts.argmin())])} has no move (a dead end)")
    if (crowded := (choice_counts > 1) & (owners == RANDOM)).any():
        raise InputError(f"position {quoted(names[int(crowded.argmax())])} has several choices but no player")
    if not move_counts.all():
        raise InputError(f"{choice_place(int(move_counts.argmin()))} has no move")
    refuse_moves((targets < 0) | (targets >= size), f"a move leads to none of the {size:,} positions")

    if probabilities is None:
        weights: Array = np.broadcast_to(np.int64(1), len(targets))
    else:
        refuse_moves(probabilities.num < 0, "a probability is negative")
        probabilities = probabilities.aligned(ints.segment_of(move_starts), len(move_counts))
        notes += _check_sums(probabilities, move_starts, rounded, choice_place)
        details["is_rounded"] = isinstance(rounded, np.ndarray) and bool(rounded.any())
        weights = coprime_weights(probabilities.num, move_starts)
        if not (possible := weights != 0).all():
            move_starts = ints.offsets(np.add.reduceat(possible, move_starts[:-1], dtype=np.int64))
            targets, weights, rewards = targets[possible], weights[possible], rewards[possible]
    structure = (np.asarray(array, dtype=np.int64) for array in (choice_starts, move_starts, targets))
    choice_starts, move_starts, targets = structure
    return Game(
        owners.astype(np.int8), choice_starts, move_starts, targets, weights, rewards, names, notes=notes, **details
    )


def coprime_weights(weights: Array, move_starts: Array) -> Array:
    common = np.gcd.reduceat(weights, move_starts[:-1])
    return ints.integers(weights // common.repeat(ints.lengths(move_starts)))


def _check_sums(
    probabilities: Rationals, move_starts: Array, rounded: Array | bool, place: Callable[[int], str]
) -> tuple[str, ...]:
    """Refuse sums that rounding cannot explain, and describe the others. Weights are rescaled by their nature."""
    misses = abs(probabilities.sums(move_starts) - 1)
    rows = misses.num.nonzero()[0]
    if not len(rows):
        return ()
    misses = misses[rows]
    moves, starts = ints.segment_entries(move_starts, rows)
    entries = probabilities[moves]
    is_rounded = np.logical_or.reduceat(np.broadcast_to(rounded, len(probabilities))[moves], starts[:-1])
    is_small = (entries.num > 0) & ~(entries > misses[ints.segment_of(starts)] * 100)
    is_loose = (misses > Fraction(1, 10**5)) | np.logical_or.reduceat(is_small, starts[:-1])
    wrong = ~is_rounded | (is_loose & (misses > Fraction(1, 10**9)))
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"{place(rows[row])}: the probabilities sum to {readable(entries.sums(starts).at(row))}, not 1"
        )
    return (
        f"{len(rows):,} distribution(s) missed 1 by rounding and were divided by their sum; "
        f"the largest correction was {decimal_text(misses.max(), 3)}",
    )
