"""Bounds where nature picks the distributions. They obey the ordinary rules in a few ordinary arenas.

In the bound of nature's own side, the proof says what nature picks. In the other bound, the rules must hold for every
distribution. A problem's *challenges* are the few that are worst for them: if those obey the rules, then all do.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol, Self, TypeAlias, TypeVar

from exactbwr.core.arena import Arena
from exactbwr.core.errors import BrokenProof
from exactbwr.core.integers import Array
from exactbwr.core.problems.bounds import Bound, Sides
from exactbwr.core.rationals import Rationals

Keys: TypeAlias = Sequence[Array | Rationals]  # per move, what nature makes greatest; the first counts most


class Challenged(Protocol):
    @property
    def arena(self) -> Arena: ...

    def challenges(self, bound: Any) -> list[Keys]:
        """The keys of the worst distributions for a bound of nature's opponent. Raises BrokenProof if it misfits."""

    def on(self, arena: Arena) -> Self:
        """The same problem, in an arena that has only moves of this one's."""


AnyProblem = TypeVar("AnyProblem", bound=Challenged)


def cases(problem: AnyProblem, proof: Sides[Bound]) -> Iterator[tuple[AnyProblem, Bound, tuple[int, ...]]]:
    """Problems with fixed probabilities. In each, a bound has to obey the rules as the guarantee of some players."""
    arena, preferences = problem.arena, proof.preferences
    if arena.uncertainty is None:
        if preferences is not None:
            raise BrokenProof("this game leaves nothing to nature")
        yield from ((problem, bound, players) for bound, players in proof.by_players())
        return
    if preferences is None or len(preferences) != arena.move_count or preferences.dtype.kind != "i":
        raise BrokenProof(f"nature needs an integer for each of the {arena.move_count:,} moves")
    nature = arena.uncertainty.nature
    for keys in problem.challenges(proof.of(-nature)):
        yield problem.on(arena.resolved(*keys)), proof.of(-nature), (-nature,)
    yield problem.on(arena.resolved(preferences)), proof.of(nature), (nature,)
