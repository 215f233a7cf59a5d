"""All vertices of each set of distributions, for enumeration. Nothing here sorts the moves, as the solver does."""

import math
from collections.abc import Iterator
from itertools import chain, product
from typing import NamedTuple, TypeAlias

from flint import fmpq

from exactbwr.core import limits
from exactbwr.core.arena import Arena
from exactbwr.core.errors import LimitError

Vertex: TypeAlias = dict[int, fmpq]  # the probability of each of a choice's moves
Weights: TypeAlias = tuple[int, ...]


class _Block(NamedTuple):
    """As in `Uncertainty`."""

    mass: int
    slack: int
    ends: list[tuple[int, int]]

    @property
    def candidate_count(self) -> int:
        """How many points `vertices` tries, at most."""
        loose = sum(low < high for low, high in self.ends)
        return len(self.ends) ** (2 if self.slack else 1) << loose

    def vertices(self) -> list[Weights]:
        """With slack, one move gets all that it can beyond its high, and the others stay within their ends."""
        if not self.slack:
            return sorted(set(_corners(self.mass, self.ends)))
        spare, found = self.mass - sum(low for low, _ in self.ends), set[Weights]()
        for move, (low, high) in enumerate(self.ends):
            most = min(high + self.slack, low + spare)
            found.update(_corners(self.mass, [*self.ends[:move], (most, most), *self.ends[move + 1 :]]))
        return sorted(found)


def _corners(mass: int, ends: list[tuple[int, int]]) -> Iterator[Weights]:
    """All weights but one are at an end, and that one gets the rest."""
    for free, (low, high) in enumerate(ends):
        for others in product(*map(set, ends[:free] + ends[free + 1 :])):
            if low <= (rest := mass - sum(others)) <= high:
                yield (*others[:free], rest, *others[free:])


def vertices_of(arena: Arena) -> list[list[Vertex]]:
    """Per choice. One with fixed probabilities has one vertex. Raises LimitError at once if there are too many."""
    choices = range(arena.choice_count)
    if arena.uncertainty is None:
        probabilities = arena.probabilities.scalars()
        return [[{move: probabilities[move] for move in arena.moves_of(choice)}] for choice in choices]
    _require_few(arena.move_count)
    blocks = _blocks(arena)
    _require_few(sum(block.candidate_count for own in blocks for block in own))
    listed = [[block.vertices() for block in own] for own in blocks]
    _require_few(sum(math.prod(map(len, own)) for own in listed))

    def vertex(choice: int, parts: tuple[Weights, ...]) -> Vertex:
        weights = list(chain.from_iterable(parts))
        total = sum(weights)
        return {move: fmpq(weight, total) for move, weight in zip(arena.moves_of(choice), weights, strict=True)}

    return [[vertex(choice, parts) for parts in product(*listed[choice])] for choice in choices]


def _blocks(arena: Arena) -> list[list[_Block]]:
    """Per choice."""
    sets = arena.uncertainty
    assert sets is not None
    ends = list(zip(sets.low.tolist(), sets.high.tolist(), strict=True))
    blocks: list[list[_Block]] = [[] for _ in range(arena.choice_count)]
    for block, (mass, slack) in enumerate(zip(sets.mass.tolist(), sets.slack.tolist(), strict=True)):
        first, end = sets.starts[block : block + 2]
        blocks[arena.move_choices[first]].append(_Block(mass, slack, ends[first:end]))
    return blocks


def _require_few(count: int) -> None:
    if count > limits.ENUMERATED_PAIRS:
        raise LimitError(
            f"too many to enumerate: about 10^{math.log10(count):.1f} points that may be vertices of the sets of "
            "distributions; the default method gives the same numbers without listing them"
        )
