"""Randomised positional strategies. A *mixture* gives each choice a probability; those of a position sum to 1."""

from dataclasses import replace

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import Discounted, TimeAverage
from exactbwr.core.rationals import Rationals
from exactbwr.model.building import coprime_weights
from exactbwr.model.game import Game
from exactbwr.model.messages import quoted


def mixed(game: Game, mixture: Rationals, is_held: Array) -> Game:
    """The game in which each held position has one choice: the moves of all its likely ones, in order.

    Raises:
        InputError: It is no mixture, or the game is a parity game.
    """
    if game.is_parity:
        raise UnsupportedError("a parity game has no chance, so its strategies cannot be randomised")
    wrong = ((mixture.sums(game.choice_starts) - 1).num != 0)[game.choice_sources] | (mixture.num < 0)
    if wrong.any():
        name = quoted(game.names[int(game.choice_sources[wrong.argmax()])])
        raise InputError(f"the probabilities of the choices at {name} are no distribution")
    shares = mixture.where(is_held[game.choice_sources], Rationals.full(game.choice_count, 1))
    likely = np.flatnonzero(shares.num)
    game, shares = game.keep_choices(likely), shares[likely]

    is_first = ~is_held[game.choice_sources]
    is_first[game.first_choices] = True
    groups = np.append(np.flatnonzero(is_first), game.choice_count)  # the choices that become one
    group_of, objective, rewards = ints.segment_of(groups), game.objective, game.rewards
    match objective:
        case TimeAverage(durations):
            objective = TimeAverage((shares * durations).sums(groups))
        case Discounted(factors):  # a choice matters to the future in proportion to its factor
            objective = Discounted((shares * factors).sums(groups))
            expected = (shares * game.expected_rewards).sums(groups)[group_of[game.move_choices]]
            rewards = expected.where(is_held[game.move_sources], rewards).reduced().compact()
            shares = (shares * factors).where(objective.factors.num[group_of] != 0, shares)

    chances = (shares[game.move_choices] * game.probabilities).aligned(group_of[game.move_choices], len(groups) - 1)
    is_possible = chances.num != 0
    move_starts = ints.offsets(is_possible)[game.move_starts[groups]]
    arena = Arena(
        game.owners,
        groups.searchsorted(game.choice_starts),
        move_starts,
        game.targets[is_possible],
        coprime_weights(chances.num[is_possible], move_starts),
        rewards[is_possible],
    )
    naming = game.naming.on_choices(groups[:-1])
    return replace(Game.on(arena, naming, objective=objective), start_position=game.start_position, origin=game.origin)
