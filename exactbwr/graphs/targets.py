"""What a play can meet before its payoff is decided. A result may depend on nothing else."""

from dataclasses import replace
from typing import TypeVar

from exactbwr.core import integers as ints
from exactbwr.core.game import BareGame
from exactbwr.core.integers import Array
from exactbwr.core.objectives import RewardUntil, TimedReach
from exactbwr.core.objectives.total import UntilGoal
from exactbwr.core.problems.total_reward import TotalReward
from exactbwr.graphs.premises import find_ranks
from exactbwr.graphs.search import reach

AnyGame = TypeVar("AnyGame", bound=BareGame)


def distances_from(game: BareGame, sources: Array, allowed: Array | bool = True) -> Array:
    """Per position, the fewest moves from `sources` by `allowed` choices, or -1. A play stops where it is decided."""
    is_followed = allowed & ~game.decided_positions[game.choice_sources]
    moves = is_followed[game.move_choices]
    distances: Array = reach(sources, ints.offsets(moves)[game.graph[0]], game.targets[moves])[1]
    return distances


def ended_out_of_reach(game: AnyGame, sources: Array) -> AnyGame:
    """A copy in which the play ends wherever no play from `sources` goes. The values at `sources` are the same."""
    objective = game.objective
    if isinstance(objective, TimedReach):
        is_met = distances_from(game, sources, allowed=objective.stay[game.choice_sources]) >= 0
        return replace(game, objective=replace(objective, stay=objective.stay & is_met))
    assert isinstance(objective, UntilGoal)
    return replace(game, objective=replace(objective, goal=objective.goal | (distances_from(game, sources) < 0)))


def reward_until(game: BareGame, goal: Array, starts: Array) -> RewardUntil:
    """What `R [F goal]` asks. Missing the goal has the sign of the rewards that a play from `starts` can earn.

    If no such play misses the goal, or if there is no start, the rewards of all positions give that sign.
    """
    by_all = RewardUntil.with_sign_of_rewards(game, goal)
    if not len(starts) or not (game.rewards.num < 0).any():
        return by_all
    is_met = _is_met(game, goal, starts)
    by_met = RewardUntil.with_sign_of_rewards(game, goal, among=is_met)
    if by_met == by_all:
        return by_all
    ending = TotalReward(game, goal | ~is_met, by_met.missed).termination()
    may_miss = ending.violations(find_ranks(ending)).any()
    return by_met if may_miss else by_all


def assumes_no_miss(game: BareGame, objective: RewardUntil, starts: Array) -> bool:
    """Whether `reward_until` would have given the other sign, if a play from `starts` could miss the goal."""
    if not len(starts) or not (game.rewards.num < 0).any():
        return False
    return objective != RewardUntil.with_sign_of_rewards(game, objective.goal, _is_met(game, objective.goal, starts))


def _is_met(game: BareGame, goal: Array, starts: Array) -> Array:
    return distances_from(replace(game, objective=RewardUntil(goal)), starts) >= 0
