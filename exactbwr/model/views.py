"""Results by position name, over flat arrays."""

from collections.abc import Callable, Iterable, Iterator, Mapping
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
        return self.game.names.at(self.present.nonzero()[0])

    def __len__(self) -> int:
        return int(np.count_nonzero(self.present))

    def to_json(self) -> dict[str, Any]:
        return self.json_of(self.present.nonzero()[0])

    def json_of(self, positions: Array) -> dict[str, Any]:
        return dict(zip(self.game.names.at(positions), self._plain(positions), strict=True))

    def _plain(self, positions: Array) -> Iterable[Any]:
        return map(self.entry, positions.tolist())

    def __repr__(self) -> str:
        shown = ((name, self[name]) for name in islice(self, 20))
        entries = [f"{name!r}: {exact_text(x) if isinstance(x, Fraction) else repr(x)}" for name, x in shown]
        return "{" + ", ".join(entries + ["..."] * (len(self) > 20)) + "}"


class Values(ByPosition[Fraction]):
    """An exact number for each position."""

    def __init__(self, game: Game, vector: Rationals, present: Array | None = None) -> None:
        super().__init__(game, vector.at, present)
        self.vector = vector

    def _plain(self, positions: Array) -> Iterable[Any]:
        return self.vector[positions].texts()


def plain_data(document: Mapping[str, Any]) -> dict[str, Any]:
    """`document`, with each of its views as a dict."""
    return {key: part.to_json() if isinstance(part, ByPosition) else part for key, part in document.items()}


def strategies(game: Game, policy: Array, present: Array | None = None) -> ByPosition[int]:
    """The choice of `policy` at each position of a player, as an answer gives it."""
    numbers = policy - game.choice_starts[:-1] if game.action_numbers is None else game.action_numbers[policy]
    return ByPosition(game, numbers.item, game.owners != RANDOM if present is None else present)
