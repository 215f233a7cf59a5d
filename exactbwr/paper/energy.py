"""A pseudo-polynomial 𝔸 for games without chance, through energy games. A second opinion: it shares nothing with the
solver.

White secures a mean of at least a/b exactly where she can keep the running sum of b·reward - a bounded below. The
least credit that this takes is a fixed point, found by raising credits from 0. Values are fractions with denominators
up to n, so bisection finds them all with O(log nR) such games per level: O(m n^2 R log nR) steps in all.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.claims import Entries
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError, LimitError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.model.answer import Answer
from exactbwr.model.game import Game
from exactbwr.paper.schemes import integral, subgame
from exactbwr.runtime.kernels import Vector, filled, kernel

_MOST_STEPS = 10**12  # of the worst case


def solve_by_energy(game: Game) -> Answer:
    """Exact values and uniformly optimal strategies of a game with integer rewards and no chance."""
    if game.has_chance or not game.rewards.is_integral:
        raise InputError("the energy algorithm needs integer rewards and no chance")
    if game.move_count * game.size**2 * game.largest_reward > _MOST_STEPS:
        raise LimitError(f"the energy algorithm is pseudo-polynomial, and could take over {_MOST_STEPS:.0e} steps here")
    values, policy = [Fraction(0)] * game.size, game.first_choices.copy()
    parts = [(integral(game), np.arange(game.choice_count), game.rewards.min() - 1, game.rewards.max() + 1)]
    while parts:  # the values of a part lie strictly between its two ends
        part, choices, low, high = parts.pop()
        guess = ((low + high) / 2).limit_denominator(part.size)
        (at_least, white), (at_most, black) = (_secures(part, player, guess) for player in (WHITE, BLACK))
        for choice in choices[np.where(part.owners == BLACK, black, white)[at_least & at_most]].tolist():
            values[game.choice_sources[choice]], policy[game.choice_sources[choice]] = guess, choice
        for rest, ends in ((~at_least, (low, guess)), (~at_most, (guess, high))):
            if rest.any():
                smaller, kept = subgame(part, rest)
                parts.append((smaller, choices[kept], *ends))
    return Answer(game, policy, Entries(np.arange(game.size), Enclosure.exactly(Rationals.of(values)), game.size))


def _secures(game: Game, player: int, mean: Fraction) -> tuple[Array, Array]:
    """Where `player` can do at least as well as `mean`, and by which moves."""
    gains = player * (game.rewards.floor() * mean.denominator - mean.numerator)
    enough = int(np.maximum(-np.minimum.reduceat(gains, game.first_choices), 0).sum())
    sources = game.choice_sources[game.targets.argsort(kind="stable")]
    backwards = (ints.offsets(np.bincount(game.targets, minlength=game.size)), sources)
    raise_credits = _credits.run_compiled if enough * game.move_count > 100_000 else _credits
    credits, chosen = raise_credits(game.owners == player, game.choice_starts, game.targets, gains, *backwards, enough)
    return credits <= enough, chosen


@kernel
def _credits(
    is_own: Vector, starts: Vector, targets: Vector, gains: Vector, entering: Vector, sources: Vector, enough: int
) -> Any:
    """The least credit of each position, or `enough + 1` if none will do; and the moves that need no more."""
    size = len(is_own)
    credits, chosen, stack, is_stacked = filled(size, 0), filled(size, 0), filled(size, 0), filled(size, True)
    for v in range(size):
        stack[v] = v
    height = size
    while height:
        height -= 1
        v, best = stack[height], -1
        is_stacked[v] = False
        for move in range(starts[v], starts[v + 1]):
            need = credits[targets[move]]
            need = need if need > enough else min(max(need - gains[move], 0), enough + 1)
            if best < 0 or (need < best if is_own[v] else need > best):
                best, chosen[v] = need, move
        if best > credits[v]:
            credits[v] = best
            for edge in range(entering[v], entering[v + 1]):
                if not is_stacked[sources[edge]]:
                    stack[height], is_stacked[sources[edge]], height = sources[edge], True, height + 1
    return credits, chosen
