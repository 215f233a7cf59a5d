"""Results by position name, over flat arrays."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from exactbwr.core.arena import RANDOM
from exactbwr.core.enclosure import Enclosure, Extended
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.model.game import Game
from exactbwr.model.numbers import exact_text, readable
from exactbwr.results.tables import ROWS, html_table

T = TypeVar("T")

_SUCCESSORS = 6  # of a long distribution


class ByPosition(Mapping[str, T]):
    """A read-only mapping from names to entries that are made on demand. `present` marks the positions it has."""

    def __init__(self, game: Game, entry: Callable[[int], T], present: Array | None = None) -> None:
        self.game, self.entry = game, entry
        self.present = np.ones(game.size, dtype=bool) if present is None else present

    def __getitem__(self, name: Any) -> T:
        position = self.game.find(name)
        if position is None or not self.present[position]:
            raise KeyError(name)
        return self.entry(position)

    def __iter__(self) -> Iterator[str]:
        return self.game.names.at(self.present.nonzero()[0])

    def __len__(self) -> int:
        return int(np.count_nonzero(self.present))

    def to_numpy(self) -> Array:
        """The entries in the order of the states. A state without one has -1."""
        states = range(self.game.naming.state_count or self.game.size)
        return np.array([self.entry(state) if self.present[state] else -1 for state in states])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.to_numpy(), dtype=dtype)

    def cell(self, position: int) -> str:
        """An entry, for people."""
        entry = self.entry(position) if self.present[position] else ""
        return readable(entry) if isinstance(entry, Fraction | float) else str(entry)

    def _repr_html_(self) -> str:
        return views_table(self.game, {"": self})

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


class Values(ByPosition[Extended]):
    """An exact number for each position: a Fraction, or `math.inf` with the sign that `infinite` gives."""

    def __init__(self, game: Game, vector: Rationals, present: Array | None = None, infinite: Array | None = None):
        self.vector, self.numbers = vector, Enclosure.exactly(vector, infinite)
        super().__init__(game, lambda position: self.numbers.ends(position)[0], present)

    def _plain(self, positions: Array) -> Iterable[Any]:
        return extended_texts(self.numbers[positions])

    def to_numpy(self, exact: bool = False) -> Array:
        """Floats in the order of the states; or, if `exact`, Fractions."""
        numbers = self.numbers[: self.game.naming.state_count]
        if exact:
            return np.array([numbers.ends(state)[0] for state in range(len(numbers))], dtype=object)
        return np.where(numbers.infinite == 0, numbers.low.floats(), np.copysign(np.inf, numbers.infinite))


class Distributions(ByPosition[list[dict[str, Fraction]]]):
    """For each choice of a position, the probability of each successor."""

    def __init__(self, game: Game) -> None:
        super().__init__(game, lambda position: list(map(self.of_choice, game.choices(position))))

    def describe(self, choice: int) -> str:
        """One choice's distribution, for people."""
        entries = [f"{name}: {readable(p)}" for name, p in self.of_choice(choice).items()]
        return ", ".join(entries[:_SUCCESSORS] + ["..."] * (len(entries) > _SUCCESSORS))

    def of_choice(self, choice: int) -> dict[str, Fraction]:
        game, probabilities = self.game, dict[str, Fraction]()
        for move in game.moves_of(choice):
            name = game.names[game.targets[move]]
            probability = Fraction(game.weights.item(move), game.totals.item(choice))
            probabilities[name] = probabilities.get(name, 0) + probability
        return probabilities

    def _plain(self, positions: Array) -> Iterable[Any]:
        for position in positions.tolist():
            yield [{name: exact_text(p) for name, p in choice.items()} for choice in self.entry(position)]


def views_table(game: Game, columns: Mapping[str, ByPosition[Any]], caption: str = "") -> str:
    """For a notebook."""
    shown = range(min(game.size, ROWS))
    rows = ([game.describe(v), *(view.cell(v) for view in columns.values())] for v in shown)
    return html_table([game.words.position, *columns], rows, caption, game.size)


def extended_texts(numbers: Enclosure) -> list[str]:
    """Of exact numbers."""
    texts = numbers.low.texts()
    for index in numbers.infinite.nonzero()[0].tolist():
        texts[index] = exact_text(numbers.ends(index)[0])
    return texts


def plain_data(document: Mapping[str, Any]) -> dict[str, Any]:
    """`document`, with each of its views as a dict."""
    return {key: part.to_json() if isinstance(part, ByPosition) else part for key, part in document.items()}


def strategies(game: Game, policy: Array, present: Array | None = None) -> ByPosition[int]:
    """The choice of `policy` at each position of a player, as an answer gives it."""
    own = game.naming.action_numbers
    numbers = policy - game.first_choices if own is None else own[policy]
    return ByPosition(game, numbers.item, game.owners != RANDOM if present is None else present)
