"""Values by trying every pair of positional strategies, with dense exact algebra.

A second opinion on purpose: it imports only the model and shares no method with the solver.
"""

import math
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from exactbwr.model import limits
from exactbwr.model.errors import LimitError
from exactbwr.model.game import BLACK, WHITE, Game
from exactbwr.model.integers import Array, lengths
from exactbwr.model.rationals import Rationals


class Enumerated(NamedTuple):
    values: Rationals
    policy: Array  # uniformly optimal for both players


def require_enumerable(game: Game) -> None:
    """Refuse at once a game that would take too long."""
    if game.size <= limits.ENUMERATED_POSITIONS:
        pairs = math.prod(lengths(game.choice_starts).tolist())
        if pairs * max(game.size**2 // 100, 1) <= limits.ENUMERATED_PAIRS:
            return
    power = np.log10(lengths(game.choice_starts)).sum()
    raise LimitError(
        f"too many to enumerate: about 10^{power:.1f} strategy pairs on {game.size:,} positions; "
        "the default method gives the same numbers by strategy iteration"
    )


def enumerate_values(game: Game) -> Enumerated:
    """max over White of min over Black of the payoff, position by position."""
    require_enumerable(game)
    rows = _rows(game)
    white, black = (
        list(product(*(game.choices(v) if game.owners[v] == player else [0] for v in range(game.size))))
        for player in (WHITE, BLACK)
    )
    fixed = game.choice_starts[:-1] * (game.owners == 0)
    payoffs = np.array([[_gain([rows[c] for c in fixed + w + b]) for b in black] for w in white], dtype=object)
    guarantees, concessions = payoffs.min(axis=1), payoffs.max(axis=0)
    values = guarantees.max(axis=0)
    best_white = next(w for w, row in zip(white, guarantees, strict=True) if (row == values).all())
    best_black = next(b for b, row in zip(black, concessions, strict=True) if (row == values).all())
    return Enumerated(Rationals.of(values), fixed + best_white + best_black)


def _rows(game: Game) -> list[tuple[list[fmpq], fmpq]]:
    """Each choice's dense row of probabilities, and its expected reward."""
    probabilities, rewards = game.probabilities.scalars(), game.rewards.scalars()
    rows = []
    for choice in range(game.choice_count):
        row, reward = [fmpq()] * game.size, fmpq()
        for move in game.moves_of(choice):
            row[game.targets[move]] += probabilities[move]
            reward += probabilities[move] * rewards[move]
        rows.append((row, reward))
    return rows


def _gain(rows: list[tuple[list[fmpq], fmpq]]) -> list[Fraction]:
    """The gain of a chain: r - (I-P)h for any h with (I-P)^2 h = (I-P)r."""
    n = len(rows)
    laplacian = fmpq_mat([[(u == v) - p for v, p in enumerate(row)] for u, (row, _) in enumerate(rows)])
    rewards = fmpq_mat([[reward] for _, reward in rows])
    square, right = (laplacian * laplacian).tolist(), (laplacian * rewards).tolist()
    echelon, rank = fmpq_mat([a + b for a, b in zip(square, right, strict=True)]).rref()
    bias = fmpq_mat(n, 1)
    for row in echelon.tolist()[:rank]:
        bias[next(column for column, entry in enumerate(row) if entry), 0] = row[n]
    return [Fraction(int(x.p), int(x.q)) for x in (rewards - laplacian * bias).entries()]
