"""How a statement is declared.

It is a generator function of a BWR-game and a `Draw`. It yields one comparison for each claim that it makes about that
instance, and none if the instance does not meet its hypotheses. Its docstring says it in words.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from exactbwr.model.errors import InputError, quoted
from exactbwr.model.game import Game
from exactbwr.testing.shapes import Seeded, Shape

SMALL_GAMES = Shape(max_positions=5, extreme=False)


class Comparison(NamedTuple):
    left: Fraction
    right: Fraction
    relation: str  # "<=", "<" or "="
    where: str

    @property
    def holds(self) -> bool:
        return (self.left < self.right and self.relation != "=") or (self.left == self.right and self.relation != "<")

    @property
    def ratio(self) -> Fraction | None:
        """How much of its allowance the left side uses."""
        return self.left / self.right if self.right > 0 and self.left >= 0 and self.relation != "=" else None


def _compare(relation: str) -> Callable[..., Comparison]:
    def compare(left: Fraction | int, right: Fraction | int, where: object = "") -> Comparison:
        if isinstance(left, float) or isinstance(right, float):
            raise InputError(
                f"the sides of a statement must be exact, but got {quoted(left)} {relation} {quoted(right)}"
            )
        return Comparison(Fraction(left), Fraction(right), relation, str(where))

    return compare


at_most, below, equal = _compare("<="), _compare("<"), _compare("=")


class Draw:
    """The parameters of one instance. Those picked by name are reported with it."""

    def __init__(self, seed: tuple[object, ...], fixed: Mapping[str, Any]) -> None:
        self.source, self.fixed = Seeded(*seed), fixed
        self.parameters: dict[str, Any] = {}

    def __call__(self, name: str, options: Sequence[Any]) -> Any:
        self.parameters[name] = self.fixed[name] if name in self.fixed else self.source.pick(options)
        return self.parameters[name]


@dataclass(frozen=True)
class Statement:
    name: str
    text: str
    claims: Callable[[Game, Draw], Iterable[Comparison]]
    games: Shape | None  # None for a statement about numbers alone
    known: tuple[tuple[Game | None, Mapping[str, Any]], ...]  # instances to try first, with their parameters
    is_erratum: bool  # it is expected to be refuted
    proof: Callable[[], bool] | None  # for all parameter values
    effort: float  # its share of the usual number of instances

    @property
    def section(self) -> str:
        return self.claims.__module__.rpartition(".")[2]


def statement(
    name: str | None = None,
    games: Shape | None = SMALL_GAMES,
    *,
    known: Iterable[tuple[Game | None, Mapping[str, Any]]] = (),
    erratum: bool = False,
    proof: Callable[[], bool] | None = None,
    effort: float = 1,
) -> Callable[[Callable[..., Iterable[Comparison]]], Statement]:
    """Declare a statement, to be tried on `games`."""

    def declare(claims: Callable[..., Iterable[Comparison]]) -> Statement:
        text = " ".join((claims.__doc__ or "").split())
        return Statement(name or claims.__name__, text, claims, games, tuple(known), erratum, proof, effort)

    return declare
