"""From an answer to a claim: what it covers, and whose strategies it gives."""

from fractions import Fraction

import numpy as np

from exactbwr.certificates.claims import Claim, require_defined
from exactbwr.graphs.search import reach
from exactbwr.model.answer import Answer
from exactbwr.model.arena import BLACK, OWNER_NAMES, WHITE
from exactbwr.model.errors import InputError, quoted
from exactbwr.model.game import Game
from exactbwr.model.integers import Array, offsets
from exactbwr.model.objectives import decided_positions


def claim_of(answer: Answer, notion: str, epsilon: Fraction, start: int | None) -> Claim:
    game = answer.game
    scope = np.arange(game.size) if start is None else np.array([start])
    policy, players = strategies_of(answer, scope)
    claim = Claim(notion, epsilon, start, players, policy, answer.values, answer.lower, answer.upper, answer.winners)
    require_defined(game, claim)
    return claim


def strategies_of(answer: Answer, scope: Array, both: bool = False) -> tuple[Array, tuple[int, ...]]:
    """A policy, and the players whose strategies it holds.

    A player who makes any decision in the answer must make all that the opponent can force from the scope.
    A player who never has to decide has a strategy without saying so.
    """
    game = answer.game
    if answer.choices is None:
        return game.choice_starts[:-1], ()
    is_given = answer.choices >= 0
    policy = np.where(is_given, answer.choices, game.choice_starts[:-1])
    gaps = {player: _first_gap(answer, policy, player, scope) for player in (WHITE, BLACK)}
    deciding = [player for player in gaps if (is_given & (game.deciders == player)).any()]
    for player, gap in gaps.items():
        if gap is not None and (both or player in deciding or not deciding):
            raise InputError(
                f"strategies: {OWNER_NAMES[player]} has no choice at position {quoted(game.describe(gap))}"
            )
    return policy, tuple(player for player, gap in gaps.items() if gap is None)


def _first_gap(answer: Answer, policy: Array, player: int, scope: Array) -> int | None:
    game = answer.game
    is_open = (game.deciders == player) & (answer.choices < 0)  # type: ignore[operator]
    is_open &= ~decided_positions(game.objective, game.size)
    if answer.winners is not None:  # a winning strategy matters only from its own region
        scope = scope[answer.winners[scope] == player]
        if not game.has_chance:  # and has lost once play leaves that region
            is_open &= answer.winners != -player
    if is_open.any() and len(scope) < game.size:
        is_open &= reachable(game, policy, (player,), scope)[1] >= 0
    return next((v for v in is_open.nonzero()[0].tolist() if not game.are_alike(game.choices(v))), None)


def reachable(game: Game, policy: Array, bound: tuple[int, ...], sources: Array) -> tuple[Array, Array]:
    """The positions that play can reach while `bound` follow `policy`, nearest first; and each one's distance."""
    is_followed = game.are_left(policy, bound) & ~decided_positions(game.objective, game.size)[game.choice_sources]
    moves = is_followed[game.move_choices]
    return reach(sources, offsets(moves)[game.graph[0]], game.targets[moves])  # type: ignore[no-any-return]
