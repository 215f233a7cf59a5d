"""Saying how far a game may be from the true one, whose irrational numbers were rounded."""

import math
from dataclasses import replace

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.errors import TooCoarse
from exactbwr.core.integers import Array
from exactbwr.core.neighbourhood import Neighbourhood
from exactbwr.core.objectives import MeanPayoff, TimeAverage
from exactbwr.core.rationals import Rationals
from exactbwr.model.game import Game
from exactbwr.model.labelled import LabelledModel, Rewards
from exactbwr.model.rounded import ROUNDED_NOTE


def with_neighbourhood(game: Game, model: LabelledModel, rewards: Rewards, bits: int, is_all_rounded: bool) -> Game:
    """The game, marked as a neighbour if it has a rounded number.

    Args:
        game: What was made of `model` and `rewards`.
        model: It says which probabilities and rates were rounded.
        rewards: They say which rewards were rounded.
        bits: How many bits the rounded numbers have.
        is_all_rounded: The objective's discount or time was rounded, which bears on every position.

    Raises:
        TooCoarse: Rounded rewards cancel each other, so that their sum is not known well enough.
    """
    if not (is_all_rounded or model.rounded or rewards.is_rounded):
        return game
    is_rounded = np.full(game.size, is_all_rounded)
    if rewards.rounded_states is not None:
        is_rounded |= rewards.rounded_states.num != 0
    rounded_terms = _rounded_terms(model, rewards)
    is_choice_rounded = _has_rounded_moves(game, model) | (rounded_terms.num != 0)
    is_rounded[game.choice_sources[is_choice_rounded]] = True
    if not is_rounded.any():
        return game
    if model.rounded is not None:
        bits = min(bits, model.rounded.bits)
    if rewards.choices is not None:  # else each reward is a single term
        bits -= _cancelled_bits(game, rounded_terms, bits // 2)
    neighbourhood = Neighbourhood(bits, is_rounded, _is_share(game, rewards))
    origin = game.origin if ROUNDED_NOTE in game.notes else game.origin.noting(ROUNDED_NOTE)
    return replace(game, neighbourhood=neighbourhood, origin=origin)


def _has_rounded_moves(game: Game, model: LabelledModel) -> Array:
    """Per choice, whether it has rounded probabilities, or a rounded duration that the objective heeds."""
    if model.rounded is None:
        return np.zeros(game.choice_count, dtype=bool)
    if game.objective.is_timed or model.rounded.is_final:
        return model.rounded.choices
    has_several_moves = ints.lengths(game.move_starts) > 1  # a single move has the probability 1, whatever its rate
    return np.asarray(model.rounded.choices & has_several_moves)


def _rounded_terms(model: LabelledModel, rewards: Rewards) -> Rationals:
    """Per choice, the sum of the absolute values of the rounded terms of its reward."""
    terms = rewards.rounded_choices or Rationals.full(model.arena.choice_count, 0)
    if rewards.states is None:
        return terms
    sources = ints.segment_of(model.arena.choice_starts)
    earned, is_rounded = abs(rewards.states)[sources], np.zeros(len(sources), dtype=bool)
    if rewards.rounded_states is not None:
        is_rounded |= rewards.rounded_states.num[sources] != 0
    if model.durations is not None:
        earned = earned * model.durations
        if model.rounded is not None:
            is_rounded |= model.rounded.choices
    return terms + earned.masked(is_rounded)


def _cancelled_bits(game: Game, terms: Rationals, limit: int) -> int:
    """How many leading bits of the rounded terms of a reward cancel, at most. All moves of a choice earn the same."""
    sums = abs(game.rewards[game.move_starts[:-1]])
    cancelling = np.flatnonzero(terms > sums)
    if not len(cancelling):
        return 0
    terms, sums = terms[cancelling], sums[cancelling]
    if (is_lost := terms > sums * 2 ** (limit - 1)).any():
        place = game.place(int(game.choice_sources[cancelling[is_lost.argmax()]]))
        raise TooCoarse(f"{place}: irrational rewards of both signs cancel, so that their sum may be 0")
    return (math.ceil((terms / sums).max()) - 1).bit_length()


def _is_share(game: Game, rewards: Rewards) -> bool:
    """Whether the payoff is the share of the time that a play spends in some states."""
    if not isinstance(game.objective, MeanPayoff | TimeAverage) or rewards.states is None:
        return False
    if rewards.is_rounded or rewards.choices is not None or rewards.moves is not None:
        return False
    return bool(((rewards.states.num == 0) | ((rewards.states - 1).num == 0)).all())
