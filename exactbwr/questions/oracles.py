"""Where a property gets the values of its games: from the solver, or from a certificate."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from exactbwr.core.certificate import InvalidCertificate
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import TooCoarse
from exactbwr.language.intervals import TooWide
from exactbwr.model.game import Game
from exactbwr.results.solution import Solution
from exactbwr.solver.precision import Precision
from exactbwr.solver.solving import solve_to

T = TypeVar("T")

_MOST_ATTEMPTS = 16  # more than any list of precisions has, so only irrational numbers can use them up


class Oracle(Protocol):
    def values(
        self, game: Game, precisions: Iterable[Precision | None], suffices: Callable[[Enclosure], bool]
    ) -> Enclosure:
        """Proven values that `suffices` accepts. The precisions are worth trying, in this order."""

    def narrowing(self, work: Callable[[int], T]) -> T:
        """What `work` gives at its first attempt that does not raise TooWide. It is told the attempt's number."""


class Solving:
    def __init__(self) -> None:
        self.solutions: list[Solution] = []

    def values(
        self, game: Game, precisions: Iterable[Precision | None], suffices: Callable[[Enclosure], bool]
    ) -> Enclosure:
        for precision in precisions:
            solution = solve_to(game, precision)
            if suffices(solution.enclosure):
                self.solutions.append(solution)
                return solution.enclosure
            if solution.is_coarse:
                break
        raise TooCoarse(f"the bounds on {game.question_text} leave the question open")

    def narrowing(self, work: Callable[[int], T]) -> T:
        kept = len(self.solutions)
        for attempt in range(_MOST_ATTEMPTS):
            try:
                return work(attempt)
            except TooWide:
                can_narrow = not all(solution.is_exact or solution.is_coarse for solution in self.solutions[kept:])
                del self.solutions[kept:]
                if not can_narrow:
                    break
        raise TooCoarse("the bounds leave the property open")


class Replaying:
    """Takes what the parts of a certificate prove, and solves nothing."""

    def __init__(self, proved_values: Callable[[Game], Enclosure]) -> None:
        self.proved_values = proved_values

    def values(
        self, game: Game, precisions: Iterable[Precision | None], suffices: Callable[[Enclosure], bool]
    ) -> Enclosure:
        values = self.proved_values(game)
        if not suffices(values):
            raise InvalidCertificate(f"the bounds on {game.question_text} are too wide to decide the property")
        return values

    def narrowing(self, work: Callable[[int], T]) -> T:
        try:
            return work(0)
        except TooWide:
            raise InvalidCertificate("the parts' bounds are too wide to decide the property") from None
