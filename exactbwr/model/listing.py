"""Games listed move by move, as people write them."""

import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import repeat
from typing import Any

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import OWNER_NAMES, RANDOM, Arena
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.model.building import Spread, build_arena
from exactbwr.model.messages import quoted
from exactbwr.model.names import Listed, Names, Naming, name_of
from exactbwr.model.number_options import AS_WRITTEN, NumberOptions
from exactbwr.model.numbers import exact_text, read_column
from exactbwr.model.origin import Origin


class Listing:
    """Collects named positions and their moves, in any order."""

    def __init__(self, owners: Mapping[str, int], places: Sequence[str] = ()) -> None:
        self.places = places  # what messages call the moves, if not their numbers
        self.names, self.owners = list(owners), list(owners.values())
        self.positions = {name: position for position, name in enumerate(owners)}
        self.columns: tuple[list[Any], ...] = ([], [], [], [], [])  # as the arguments of `add`
        self.radii: list[Any] = []  # per move, that of the L1 ball around its choice; or none at all
        self.nature = RANDOM  # the player whose side it takes, if that is said

    def position(self, name: Any) -> int:
        position = self.positions.get(name) if isinstance(name, str) else None
        if position is None:
            raise InputError(f"{quoted(name)} is not the name of a position")
        return position

    def add(self, source: str, target: str, reward: Any = 0, probability: Any = None, group: Hashable = None) -> None:
        """Add a move. A player's moves of one `group` form one choice, which a string also names.

        A probability is a number, or the two ends of an interval.
        """
        for column, entry in zip(self.columns, (source, target, reward, probability, group), strict=True):
            column.append(entry)

    def built(self, options: NumberOptions = AS_WRITTEN) -> tuple[Arena, Naming, Origin]:
        """Raises InputError, naming the move or the position, if the moves make no arena."""
        source_names, target_names, rewards, probabilities, groups = self.columns
        sources, targets = self._numbers(source_names), self._numbers(target_names)
        owners = np.array(self.owners, dtype=np.int8)

        def place(move: int) -> str:
            return f"{self._place(move)} ({quoted(source_names[move])} to {quoted(target_names[move])})"

        keys = list(dict.fromkeys([None, *groups]))
        slots = {key: slot for slot, key in enumerate(keys)}
        group_of = np.fromiter(map(slots.__getitem__, groups), dtype=np.int64, count=len(groups))
        texts = tuple(key for key in keys if isinstance(key, str))
        is_text = np.array([isinstance(key, str) for key in keys])
        labels = np.where(is_text, is_text.cumsum() - 1, -1)[group_of]

        is_random = owners[sources] == RANDOM
        leaders, grouped = np.arange(len(sources)), np.flatnonzero(is_random | (group_of > 0))
        choice_keys = (sources * len(keys) + group_of * ~is_random)[grouped]
        _, firsts, which = np.unique(choice_keys, return_index=True, return_inverse=True)
        leaders[grouped] = grouped[firsts[which]]  # the first move of each move's choice
        if (is_split := labels != labels[leaders]).any():
            raise InputError(f"{place(int(is_split.argmax()))}: a random position has several choices")
        is_given = np.fromiter(map(operator.is_not, probabilities, repeat(None)), dtype=bool, count=len(sources))
        if (lacking := ~is_given & (np.bincount(leaders)[leaders] > 1)).any():
            move = int(lacking.argmax())
            raise InputError(f"{place(move)} is one of several in a distribution: give its probability")
        chances, upper, rounded = _read_ends([1 if p is None else p for p in probabilities], place)

        order = (sources * len(sources) + leaders).argsort(kind="stable")
        move_starts = np.flatnonzero(np.diff(leaders[order], prepend=-1))
        leading = order[move_starts]
        naming = Naming(Listed(self.names), None, texts, labels[leading] if texts else None)
        spread = None
        if self.radii or upper is not chances:
            radii = _read_radii(self.radii, leaders, upper, place)[leading] if self.radii else None
            spread = Spread(upper[order], radii, self.nature)
        arena, origin = build_arena(
            owners,
            ints.offsets(np.bincount(sources[leading], minlength=len(self.names))),
            np.append(move_starts, len(order)),
            targets[order],
            read_column(rewards, place)[0][order],
            chances[order],
            spread=spread,
            rounded=rounded[order],
            names=naming.positions,
            options=options,
        )
        return arena, naming, origin

    def _place(self, move: int) -> str:
        return self.places[move] if self.places else f"move {move}"

    def _numbers(self, names: list[Any]) -> Array:
        with suppress(KeyError, TypeError):
            return np.fromiter(map(self.positions.__getitem__, names), dtype=np.int64, count=len(names))
        move = next(move for move, name in enumerate(names) if not isinstance(name, str) or name not in self.positions)
        raise InputError(f"{self._place(move)}: {quoted(names[move])} is not the name of a position")


def _read_ends(probabilities: list[Any], place: Callable[[int], str]) -> tuple[Rationals, Rationals, Array]:
    """The lower ends, the upper ends, and which moves have a decimal. Without intervals, the two are one object."""
    if set(map(type, probabilities)).isdisjoint((list, tuple)):
        chances, rounded = read_column(probabilities, place)
        return chances, chances, rounded
    pairs = [entry if isinstance(entry, list | tuple) else (entry, entry) for entry in probabilities]
    for move, pair in enumerate(pairs):
        if len(pair) != 2:
            raise InputError(f"{place(move)}: an interval has two ends, not {len(pair):,}")
    lower, is_lower_rounded = read_column([low for low, _ in pairs], place)
    upper, is_upper_rounded = read_column([high for _, high in pairs], place)
    return lower, upper, is_lower_rounded | is_upper_rounded


def _read_radii(written: list[Any], leaders: Array, centres: Rationals, place: Callable[[int], str]) -> Rationals:
    """Per move. `leaders` has the first move of each move's choice."""
    radii, _ = read_column(written, place)
    if (differs := (radii - radii[leaders]).num != 0).any():
        raise InputError(f"{place(int(differs.argmax()))}: all moves of a choice must have the same radius")
    if (is_impossible := (radii > 0) & (centres.num == 0)).any():
        cause = "a ball lies around positive probabilities; give intervals for a move that may have none"
        raise InputError(f"{place(int(is_impossible.argmax()))}: {cause}")
    return radii


def from_mappings(positions: Mapping[int, Mapping[str, Any]]) -> Listing:
    """See `Game.of`."""
    owners: dict[str, int] = {}
    for owner, members in positions.items():
        for name in members:
            if name_of(name) in owners:
                raise InputError(f"position {quoted(name)} must have one owner")
            owners[name_of(name)] = owner
    listing = Listing(owners)
    for owner, members in positions.items():
        for name, choices in members.items():
            if not isinstance(choices, list if owner == RANDOM else list | dict):
                raise InputError(f"position {quoted(name)} needs a list of moves, not {quoted(choices)}")
            for group, choice in choices.items() if isinstance(choices, dict) else enumerate(choices):
                if choice == []:
                    raise InputError(f"position {quoted(name)}, choice {quoted(group)} has no move")
                for move in choice if isinstance(choice, list) else [choice]:
                    parts = move if _has_parts(move, owners) else (move,)
                    if not 1 <= len(parts) <= 3:
                        raise InputError(f"{quoted(move)} is not (target, reward, probability) or a start of that")
                    listing.add(name_of(name), name_of(parts[0]), *parts[1:], group=group)  # type: ignore[misc]
    return listing


def _has_parts(move: Any, names: Mapping[str, int]) -> bool:
    """A tuple is a target with its reward, unless it is a position's name."""
    if not isinstance(move, tuple):
        return False
    if move and name_of(move) in names and name_of(move[0]) in names:
        raise InputError(f"{quoted(move)} is a position, and also a target with a reward; write ({quoted(move)}, 0)")
    return name_of(move) not in names


def as_call(arena: Arena, names: Names, start: str | None) -> str:
    """Python source for an equal game, but for the order of its positions."""

    def number(value: Fraction) -> int | str:
        return value.numerator if value.denominator == 1 and abs(value) < 10**18 else exact_text(value)

    arguments: dict[str, Any] = {owner: {} for owner in OWNER_NAMES.values()}
    chances = arena.probabilities
    for v, name in enumerate(names):
        owner = OWNER_NAMES[int(arena.owners[v])]
        choices = [
            [(names[arena.targets[m]], number(arena.rewards.at(m)), number(chances.at(m))) for m in arena.moves_of(c)]
            for c in arena.choices(v)
        ]
        arguments[owner][name] = choices[0] if owner == "random" else [c if len(c) > 1 else c[0][:2] for c in choices]
    arguments["start"] = start
    return f"Game.of({', '.join(f'{key}={value!r}' for key, value in arguments.items() if value)})"
