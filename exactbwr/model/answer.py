"""Another solver's answer, aligned with the positions and choices of a game."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from exactbwr.model import integers as ints
from exactbwr.model.arena import BLACK, WHITE
from exactbwr.model.enclosure import Enclosure
from exactbwr.model.errors import InputError, located, quoted
from exactbwr.model.game import Game
from exactbwr.model.integers import Array
from exactbwr.model.names import Valuations
from exactbwr.model.numbers import fraction, infinity_sign
from exactbwr.model.rationals import read_column

NUMBERED = ("values", "lower", "upper")
CLAIMS = (*NUMBERED, "strategies", "successors", "winners")
_REMARKS = ("start", "notes", "name", "prop", "result", "bounds")  # what `solve` prints beside its claims
_WINNERS = {"white": WHITE, "even": WHITE, "0": WHITE, "black": BLACK, "odd": BLACK, "1": BLACK}


class Entries(NamedTuple):
    """Numbers claimed for some positions, which ascend."""

    positions: Array
    numbers: Enclosure  # exact, and perhaps infinite

    def on(self, scope: Array) -> Enclosure:
        """The numbers at `scope`, which they must cover."""
        return self.numbers[self.positions.searchsorted(scope)]


@dataclass(frozen=True)
class Answer:
    """Each part is None where nothing is claimed."""

    game: Game
    choices: Array | None = None  # per position: a choice, or -1
    values: Entries | None = None
    lower: Entries | None = None
    upper: Entries | None = None
    winners: Array | None = None  # per position: a player, or 0
    is_rounded: bool = False  # some of its numbers are decimals
    notes: tuple[str, ...] = ()

    @staticmethod
    def of(game: Game, answer: Any) -> Answer:
        """From a mapping like the JSON answer, a solution, or a vector of floats. A part may be a list by index."""
        if isinstance(answer, Answer):
            if answer.game is not game and answer.game != game:
                raise InputError("the answer was read for another game")
            return answer
        if hasattr(answer, "to_json"):
            answer = answer.to_json()
        if isinstance(answer, np.ndarray) and answer.dtype.kind == "f":
            answer = {"values": answer}
        if not isinstance(answer, Mapping):
            raise InputError(
                'an answer is a mapping that says what it holds, such as {"values": ...} or {"strategies": ...}; '
                "load_answer reads one from a file"
            )
        if unknown := [key for key in answer if key not in (*CLAIMS, *_REMARKS)]:
            raise InputError(f"unknown key {quoted(unknown[0])}; an answer holds any of {', '.join(CLAIMS)}")
        parts = {}
        for key in CLAIMS:
            if answer.get(key) is not None:
                with located(key):
                    parts[key] = _by_position(game, answer[key])
        return Answer.of_parts(game, parts)

    @staticmethod
    def of_parts(game: Game, parts: Mapping[str, tuple[Array, Any]], notes: tuple[str, ...] = ()) -> Answer:
        """From the positions and the entries of each part."""
        found: dict[str, Any] = {}
        for key, (positions, entries) in parts.items():
            if not len(positions):
                continue
            with located(key):
                if (repeats := np.bincount(positions)).max() > 1:
                    raise InputError(f"position {quoted(game.names[int(repeats.argmax())])} is given twice")
                if key == "winners":
                    found[key] = np.zeros(game.size, dtype=np.int8)
                    found[key][positions] = [_winner(entry) for entry in entries]
                elif key in ("strategies", "successors"):
                    found["choices"] = _merged(
                        game, found.get("choices"), positions, _choices(game, key, positions, entries)
                    )
                else:
                    found[key], is_rounded = _numbers(game, positions, entries)
                    found["is_rounded"] = found.get("is_rounded") or is_rounded
        if not found:
            raise InputError(f"the answer claims nothing; it needs one of {', '.join(CLAIMS)}")
        return Answer(game, notes=notes, **found)


def _by_position(game: Game, part: Any) -> tuple[Array, Any]:
    if isinstance(part, Mapping):
        return ints.integers([game.position(name) for name in part]), list(part.values())
    if isinstance(part, str) or not isinstance(part, Sequence | np.ndarray) or np.ndim(part[:0]) != 1:
        raise InputError("expected one entry per position, by name or as a flat list")
    require_indexed(game)
    if len(part) != game.size:
        raise InputError(f"it lists {len(part):,} entries for {game.size:,} positions")
    return np.arange(game.size), part


def require_indexed(game: Game) -> None:
    if isinstance(game.names, Valuations):
        raise InputError(
            "the answer gives states by index, but tools number this model's states differently; "
            "give the tool's .sta file or exported model with --states (states= in Python)"
        )


def _numbers(game: Game, positions: Array, entries: Any) -> tuple[Entries, bool]:
    numbers, is_decimal = read_extended(entries, lambda i: f"position {quoted(game.names[positions[i]])}")
    order = positions.argsort(kind="stable")
    return Entries(positions[order], numbers[order]), bool(is_decimal.any())


def read_extended(entries: Any, place: Callable[[int], str]) -> tuple[Enclosure, Array]:
    """As `read_column`, but an entry may be an infinity."""
    try:
        numbers, is_decimal = read_column(entries, place)
        return Enclosure.exactly(numbers), is_decimal
    except InputError:
        infinite = np.array([infinity_sign(entry) for entry in entries], dtype=np.int8)
    numbers, is_decimal = read_column([0 if sign else x for x, sign in zip(entries, infinite, strict=True)], place)
    return Enclosure.exactly(numbers, infinite), is_decimal


def _winner(entry: Any) -> int:
    if not isinstance(entry, str | Integral) or (winner := _WINNERS.get(quoted(entry).strip("'").lower())) is None:
        raise InputError(f'{quoted(entry)} is not a winner; write "white" or "black"')
    return winner


def _choices(game: Game, key: str, positions: Array, entries: Any) -> Array:
    entries = entries.tolist() if isinstance(entries, np.ndarray) else entries
    if key == "strategies" and game.naming.action_numbers is None and set(map(type, entries)) == {int}:
        indices = ints.integers(entries)
        if ((indices >= 0) & (indices < ints.lengths(game.choice_starts)[positions])).all():
            return np.asarray(game.choice_starts[positions] + indices)
    find = _named_choice if key == "strategies" else _choice_to
    return ints.integers([find(game, v, entry) for v, entry in zip(positions.tolist(), entries, strict=True)])


def _named_choice(game: Game, position: int, entry: Any) -> int:
    choices = game.choices(position)
    if isinstance(entry, str):
        return only_choice(game, position, (c for c in choices if game.label(c) == entry), f"named {quoted(entry)}")
    if isinstance(entry, float | Decimal) and (number := fraction(entry)).denominator == 1:  # as MATLAB and R write it
        entry = number.numerator
    if isinstance(entry, Integral) and not isinstance(entry, bool):
        return only_choice(game, position, (c for c in choices if game.choice_number(c) == entry), quoted(int(entry)))
    raise InputError(
        f"position {quoted(game.names[position])}: {quoted(entry)} is neither an index nor a choice's name"
    )


def _choice_to(game: Game, position: int, entry: Any) -> int:
    target = game.position(entry)
    leading = (c for c in game.choices(position) if any(game.targets[m] == target for m in game.moves_of(c)))
    return only_choice(game, position, leading, f"that leads to {quoted(entry)}")


def only_choice(game: Game, position: int, candidates: Iterable[int], description: str) -> int:
    """The one candidate, where choices with the same moves count as one."""
    if not (found := list(candidates)):
        known = ", ".join(map(game.describe_choice, game.choices(position)[:8]))
        raise InputError(f"position {quoted(game.describe(position))} has no choice {description}; it has {known}")
    if not game.are_alike(found):
        raise InputError(
            f"position {quoted(game.describe(position))} has several choices {description}, which is ambiguous"
        )
    return found[0]


def _merged(game: Game, earlier: Array | None, positions: Array, choices: Array) -> Array:
    merged = np.full(game.size, -1) if earlier is None else earlier
    if (clash := (merged[positions] >= 0) & (merged[positions] != choices)).any():
        raise InputError(
            f"position {quoted(game.names[positions[clash.argmax()]])} has another choice under strategies"
        )
    merged[positions] = choices
    return merged
