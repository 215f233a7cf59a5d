"""What `evaluate` needs of a game whatever the policy. It is found once, and kept for as long as the game lives."""

import weakref
from dataclasses import dataclass

import numpy as np

from exactbwr.core.enclosure import Enclosure
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping.policy import Equations
from exactbwr.model.game import Game
from exactbwr.solver.precision import Precision
from exactbwr.solver.solving import solve_precisely, solve_to


@dataclass
class _Kept:
    """Nothing here may refer to the game, or that would never be freed."""

    exact: Enclosure | None = None
    bounds: Enclosure | None = None  # the narrowest so far
    precision: Precision | None = None  # what `bounds` are known to meet
    equations: Equations | None = None


_KEPT: dict[int, _Kept] = {}  # by the identity of the game, since comparing two games is slow


def _kept(game: Game) -> _Kept:
    if id(game) not in _KEPT:
        _KEPT[id(game)] = _Kept()
        weakref.finalize(game, _KEPT.pop, id(game), None)
    return _KEPT[id(game)]


def solved_values(game: Game, precision: Precision | None) -> Enclosure:
    """Solve a game anew. A parity game is worth 1 where White wins, and 0 elsewhere."""
    if not game.is_parity:
        return solve_precisely(game, precision).enclosure
    white_wins, _ = game.white_wins(solve_to(game, None).enclosure)
    return Enclosure.exactly(Rationals(white_wins.astype(np.int64)))


def optimal_values(game: Game, precision: Precision | None) -> Enclosure:
    """As `solved_values`, but the game is solved again only if the precision is finer than any before."""
    kept = _kept(game)
    if precision is None:
        if kept.exact is None:
            kept.exact = solved_values(game, None)
        return kept.exact
    if kept.bounds is None or kept.precision is None or kept.precision.gap > precision.gap:
        kept.bounds, kept.precision = solved_values(game, precision), precision
    return kept.bounds


def equations_of(game: Game, precision: Precision) -> Equations | None:
    """The game in doubles, if it has such a form."""
    kept = _kept(game)
    if kept.equations is None:
        kept.equations = Equations.of(game, optimal_values(game, precision))
    return kept.equations
