"""Where a property gets the values of its games: from the solver, or from a certificate."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

from exactbwr.certificates.certificate import proved_claim
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError, InternalError
from exactbwr.formats.certificate_file import from_document
from exactbwr.model.game import Game
from exactbwr.model.messages import located
from exactbwr.solver.posedness import require_well_posed
from exactbwr.solver.precision import Precision
from exactbwr.solver.solution import Solution
from exactbwr.solver.solving import solve_to


class Oracle(Protocol):
    def values(
        self, game: Game, precisions: Iterable[Precision | None], suffices: Callable[[Enclosure], bool]
    ) -> Enclosure:
        """Proven values that `suffices` accepts. The precisions are worth trying, in this order."""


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
        raise InternalError("exact values left a question open; please report this model")


class InvalidPart(InputError):
    """A certificate does not prove what a property needs."""


class Replaying:
    """Takes the parts of a certificate in turn, and solves nothing."""

    def __init__(self, parts: list[Any]) -> None:
        self.unused, self.count = list(parts), 0

    def values(
        self, game: Game, precisions: Iterable[Precision | None], suffices: Callable[[Enclosure], bool]
    ) -> Enclosure:
        require_well_posed(game)
        self.count += 1
        try:
            with located(f"part {self.count}"):
                if not self.unused:
                    raise InputError(f"it is missing; the property needs one for {game.question}")
                document = self.unused.pop(0)
                if not isinstance(document, dict) or document.get("version") != 2:
                    raise InputError("it must be a certificate of version 2")
                values = proved_claim(game, from_document(game, document))[1]
                if not suffices(values):
                    raise InputError("its bounds are too wide to decide the property")
        except InputError as error:
            raise InvalidPart(str(error)) from None
        return values
