"""A policy in a NumPy array, read without an exact number for each entry.

This is a short cut for arrays that are plainly right. Anything else gives None, and is left to `Answer.of`, which says
what every policy means and what is wrong with a bad one.
"""

from typing import Any

import numpy as np

from exactbwr.core.integers import Array
from exactbwr.model.choosing import ROUNDING
from exactbwr.model.game import Game
from exactbwr.model.names import Valuations

_FLOATS = (np.float16, np.float32, np.float64)
_PLAIN_ROUNDING = 0.99 * float(ROUNDING)  # nearer to the limit, exact numbers say whether a row sums to 1


def choice_weights(game: Game, entries: Any, *, are_q_values: bool) -> Array | None:
    """Per choice, a double within one rounding of a weight. The policy picks in proportion to those weights."""
    if type(entries) is not np.ndarray or entries.ndim not in (1, 2) or not _has_a_row_per_state(game, entries):
        return None
    states = _States(game, len(entries))
    if are_q_values:
        weights = states.greedy(entries)
    elif entries.ndim == 1:
        weights = states.sure(entries)
    else:
        weights = states.randomised(entries)
    if weights is None:
        return None
    return np.append(weights, np.ones(game.choice_count - len(weights)))


def _has_a_row_per_state(game: Game, entries: Array) -> bool:
    """The positions that a converter added need none, since they have no decision."""
    if isinstance(game.names, Valuations) or len(entries) not in (game.size, game.naming.state_count):
        return False
    return not game.deciders[len(entries) :].any()


class _States:
    """The first `count` positions of a game. Each reader returns a weight for each of their choices, or None."""

    def __init__(self, game: Game, count: int) -> None:
        choices = np.arange(game.choice_starts[count])
        numbers = game.naming.action_numbers
        self.firsts = game.first_choices[:count]
        self.sources = game.choice_sources[choices]
        self.owners = game.owners[self.sources]
        self.actions = choices - self.firsts[self.sources] if numbers is None else numbers[choices]

    def sure(self, actions: Array) -> Array | None:
        if actions.dtype.kind not in "iu":
            return None
        weights = (actions[self.sources] == self.actions).astype(float)
        return weights if (np.add.reduceat(weights, self.firsts) == 1).all() else None

    def randomised(self, matrix: Array) -> Array | None:
        cells = self._cells(matrix, absent=(0,))
        if cells is None or not (cells >= 0).all():
            return None
        if cells.dtype in (np.float16, np.float32):  # a float means its shortest decimal, which a cast would miss
            cells = cells.astype(str)
        weights = cells.astype(float)
        misses = np.abs(np.add.reduceat(weights, self.firsts) - 1)
        return weights if (misses <= _PLAIN_ROUNDING).all() else None

    def greedy(self, table: Array) -> Array | None:
        """Floats of one type are in the same order as their shortest decimals."""
        cells = self._cells(table, absent=(0, np.inf, -np.inf))
        if cells is None:
            return None
        worth = np.where(self.owners < 0, -cells, cells)
        if not (worth < np.inf).all():
            return None
        best = np.maximum.reduceat(worth, self.firsts)
        return np.asarray(worth == best[self.sources], dtype=float)

    def _cells(self, matrix: Array, absent: tuple[float, ...]) -> Array | None:
        """The cell of each choice. All others must be NaN or `absent`."""
        if matrix.ndim != 2 or matrix.dtype not in _FLOATS:
            return None
        if self.actions.min() < 0 or self.actions.max() >= matrix.shape[1]:
            return None
        is_spare = np.ones(matrix.shape, dtype=bool)
        is_spare[self.sources, self.actions] = False
        spare = matrix[is_spare]
        if len(spare) + len(self.actions) != matrix.size:  # two choices of a state have one number
            return None
        if not (np.isnan(spare) | np.isin(spare, absent)).all():
            return None
        return np.asarray(matrix[self.sources, self.actions])
