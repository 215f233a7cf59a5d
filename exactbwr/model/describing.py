"""A game's question in words."""

from typing import assert_never

from exactbwr.core.objectives import (
    Discounted,
    Horizon,
    MeanPayoff,
    Objective,
    Parity,
    Reach,
    RewardIfReached,
    RewardUntil,
    TimeAverage,
    Total,
)
from exactbwr.model.game import Game
from exactbwr.model.numbers import exact_text


def question_of(game: Game) -> str:
    """The property that the game was made for, or else what its objective is."""
    return game.question or _in_words(game.objective)


def _in_words(objective: Objective) -> str:
    match objective:
        case MeanPayoff():
            return "the mean payoff"
        case TimeAverage():
            return "the average reward per unit of time"
        case Parity():
            return "parity"
        case Reach(_, _, first, last, is_negated):
            steps = f" from step {first}" * bool(first) + ("" if last is None else f" by step {last}")
            return f"the probability of {'not ' * is_negated}reaching the targets{steps}"
        case Total(goal):
            return "the total reward" + " until the targets, if any is reached" * bool(goal.any())
        case RewardUntil():
            return "the reward until the targets"
        case RewardIfReached():
            return "the reward of the plays that reach the targets"
        case Discounted(factors):
            uniform = f" by {exact_text(factors.at(0))}" if factors.min() == factors.max() else ""
            return f"the total reward, discounted{uniform}"
        case Horizon(steps, _):
            return f"the reward of {steps:,} steps"
        case _:
            assert_never(objective)
