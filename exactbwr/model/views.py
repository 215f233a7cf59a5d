"""Results by position name, over flat arrays."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from exactbwr.model.game import RANDOM, Game
from exactbwr.model.integers import Array
from exactbwr.model.numbers import exact_text
from exactbwr.model.rationals import Rationals

T = TypeVar("T")


class ByPosition(Mapping[str, T]):
    """A read-only mapping from names to entries that are made on demand. `present` marks the positions it has."""

    def __init__(self, game: Game, entry: Callable[[int], T], present: Array | None = None) -> None:
        self.game, self.entry = game, entry
        self.present = np.ones(game.size, dtype=bool) if present is None else present

    def __getitem__(self, name: str) -> T:
        position = self.game.find(name)
        if position is None or not self.present[position]:
            raise KeyError(name)
        return self.entry(position)

    def __iter__(self) -> Iterator[str]:
        return map(self.game.names.__getitem__, self.present.nonzero()[0].tolist())

    def __len__(self) -> int:
        return int(np.count_nonzero(self.present))

    def to_json(self) -> dict[str, Any]:
        return dict(zip(self, map(self.entry, self.present.nonzero()[0].tolist()), strict=True))

    def __repr__(self) -> str:
        shown = ((name, self[name]) for name in islice(self, 20))
        entries = [f"{name!r}: {exact_text(x) if isinstance(x, Fraction) else repr(x)}" for name, x in shown]
        return "{" + ", ".join(entries + ["..."] * (len(self) > 20)) + "}"


class Values(ByPosition[Fraction]):
    """An exact number for each position."""

    def __init__(self, game: Game, vector: Rationals, present: Array | None = None) -> None:
        super().__init__(game, vector.at, present)
        self.vector = vector

    def to_json(self) -> dict[str, Any]:
        return dict(zip(self, self.vector[self.present].texts(), strict=True))


def strategies(game: Game, policy: Array, present: Array | None = None) -> ByPosition[int]:
    """The choice of `policy` at each position of a player, as an answer gives it."""
    numbers = policy - game.choice_starts[:-1] if game.action_numbers is None else game.action_numbers[policy]
    return ByPosition(game, numbers.item, game.owners != RANDOM if present is None else present)
