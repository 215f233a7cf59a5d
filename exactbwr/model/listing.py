"""Games listed move by move, as people write them."""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exactbwr.model import integers as ints
from exactbwr.model.arena import OWNER_NAMES, RANDOM, Arena
from exactbwr.model.building import build_arena
from exactbwr.model.errors import InputError, quoted
from exactbwr.model.names import Listed, Names, Naming, name_of
from exactbwr.model.numbers import exact_text
from exactbwr.model.origin import Origin
from exactbwr.model.rationals import read_column


class Listing:
    """Collects named positions and their moves, in any order."""

    def __init__(self, owners: Mapping[str, int], places: Sequence[str] = ()) -> None:
        self.places = places  # what messages call the moves, if not their numbers
        self.names, self.owners = list(owners), list(owners.values())
        self.positions = {name: position for position, name in enumerate(owners)}
        self.groups: dict[tuple[int, Hashable], int] = {}
        self.choice_sources: list[int] = []
        self.choice_labels: list[str | None] = []
        self.moves: list[tuple[int, int, Any, Any]] = []

    def position(self, name: Any) -> int:
        position = self.positions.get(name) if isinstance(name, str) else None
        if position is None:
            raise InputError(f"{quoted(name)} is not the name of a position")
        return position

    def add(self, source: str, target: str, reward: Any = 0, probability: Any = None, group: Hashable = None) -> None:
        """Add a move. A player's moves of one `group` form one choice, which a string also names."""
        position = self.position(source)
        is_random = self.owners[position] == RANDOM
        choice = len(self.choice_sources)
        if is_random or group is not None:
            choice = self.groups.setdefault((position, None if is_random else group), choice)
        label = group if isinstance(group, str) else None
        if choice == len(self.choice_sources):
            self.choice_sources.append(position)
            self.choice_labels.append(label)
        elif self.choice_labels[choice] != label:
            raise InputError(f"the random position {quoted(source)} has several choices")
        self.moves.append((choice, self.position(target), reward, probability))

    def built(self) -> tuple[Arena, Naming, Origin]:
        choices, targets, rewards, probabilities = zip(*self.moves, strict=True) if self.moves else ((), (), (), ())
        sources, choice_of = ints.integers(self.choice_sources), ints.integers(choices)
        counts = np.bincount(choice_of, minlength=len(sources))

        def place(move: int) -> str:
            source, target = self.names[sources[choices[move]]], self.names[targets[move]]
            return f"{self.places[move] if self.places else f'move {move}'} ({quoted(source)} to {quoted(target)})"

        if (lacking := np.array([p is None for p in probabilities], dtype=bool) & (counts[choice_of] > 1)).any():
            raise InputError(
                f"{place(int(lacking.argmax()))} is one of several in a distribution: give its probability"
            )
        chances, rounded = read_column([1 if p is None else p for p in probabilities], place)
        choice_order, order = sources.argsort(kind="stable"), np.lexsort((choice_of, sources[choice_of]))
        naming = Naming(Listed(self.names))
        if texts := tuple(dict.fromkeys(label for label in self.choice_labels if label is not None)):
            slots = {label: slot for slot, label in enumerate(texts)} | {None: -1}
            labels = ints.integers([slots[label] for label in self.choice_labels])
            naming = Naming(naming.positions, None, texts, labels[choice_order])
        arena, origin = build_arena(
            np.array(self.owners, dtype=np.int8),
            ints.offsets(np.bincount(sources, minlength=len(self.names))),
            ints.offsets(counts[choice_order]),
            ints.integers(targets)[order],
            read_column(rewards, place)[0][order],
            chances[order],
            rounded=rounded[order],
            names=naming.positions,
        )
        return arena, naming, origin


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
