"""Refusing an objective that gives some play no payoff."""

from dataclasses import replace

import numpy as np

from exactbwr.certificates.problems import TotalReward
from exactbwr.certificates.reductions import discounted
from exactbwr.core.arena import RANDOM, WHITE, Arena
from exactbwr.core.errors import UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import Discounted, RewardUntil, TimeAverage, Total
from exactbwr.graphs.attractors import Graph
from exactbwr.model.game import Game
from exactbwr.model.messages import quoted

_MIXED = "the rewards have both signs and a play from {} need not end, so their sum is undefined"
_INSTANT = "a play from {} can go on for ever without time passing, so there is no long-run average"


def require_well_posed(game: Game) -> None:
    """Raises UnsupportedError, naming a position that shows why."""
    match game.objective:
        case Total(goal):
            _require_ending(game, TotalReward(game, goal))
        case RewardUntil(goal, missed):
            # A property's target that is missed counts as +inf, which is meant only for rewards that are all >= 0.
            has_costs = missed > 0 and ((game.rewards.num < 0) & game.at_sources(~goal)).any()
            _require_ending(game, TotalReward(game, goal, missed), is_mixed=bool(has_costs))
        case Discounted(factors) if not (factors < 1).all():
            _require_ending(game, discounted(game, factors))
        case TimeAverage(durations) if not durations.num.all():
            _refuse(game, _can_avoid(game, durations.num != 0, np.ones(game.size, dtype=bool)), _INSTANT)


def _require_ending(game: Game, problem: TotalReward, is_mixed: bool = False) -> None:
    if is_mixed or problem.gainer == RANDOM:
        is_playing = ~problem.is_final if problem.must_end else may_earn(problem)
        ends = Graph(problem.arena).leading_to(~is_playing)
        _refuse(game, _can_avoid(problem.arena, ends, is_playing), _MIXED)


def may_earn(problem: TotalReward) -> Array:
    """The positions from which some play earns a reward."""
    arena = Arena(*problem.arena.arrays)
    cooperating = Graph(replace(arena, owners=np.full(arena.size, WHITE, dtype=np.int8)))
    return cooperating.attractor(WHITE, problem.earns, ~problem.is_final[arena.choice_sources]).region


def _can_avoid(arena: Arena, choices: Array, among: Array) -> Array:
    """From which positions, `among` some, the players together can make sure never to take one of `choices`."""
    return np.asarray(among & ~Graph(arena).attractor(None, choices, among[arena.choice_sources]).region)


def _refuse(game: Game, positions: Array, cause: str) -> None:
    if positions.any():
        raise UnsupportedError(cause.format(quoted(game.describe(int(positions.argmax())), 200)))
