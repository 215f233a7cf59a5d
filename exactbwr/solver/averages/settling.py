"""Lowering rounded integers until the rules of an average hold for them. This only proposes."""

from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.integers import Array
from exactbwr.core.problems.average import GainBias
from exactbwr.core.rationals import Rationals
from exactbwr.graphs.search import components
from exactbwr.runtime.kernels import Vector, kernel
from exactbwr.solver.tuning import TUNING


class Settler:
    """Moves integer vectors to a player's safe side until the rules hold for that player's bound."""

    def __init__(self, game: Arena, policy: Array, durations: Rationals | None = None) -> None:
        self.game, self.policy, self.durations = game, policy, durations

    @cached_property
    def components(self) -> tuple[Array, Array]:
        return components(*self.game.graph)[:2]  # type: ignore[no-any-return]

    def bound(
        self, player: int, gain: Rationals, bias: Array, grid: Fraction | int, is_level: Array | bool
    ) -> GainBias | None:
        """Rule (b) on the choices that keep the gain level, for a bias in multiples of 1 / grid."""
        game = self.game
        if self.durations is None:
            rewards, costs = (game.rewards * (player * grid)).floor(), (gain * (-player * grid)).floor()
        else:
            forgone = (gain[game.choice_sources] * self.durations * (-player * grid)).floor()
            rewards = ints.add((game.rewards * (player * grid)).floor(), forgone[game.move_choices])
            costs = np.zeros(game.size, dtype=np.int64)
        settled = self.settled(player, bias, is_level, rewards, costs)
        return (
            None
            if settled is None
            else GainBias(self.policy - self.game.first_choices, gain, Rationals(settled) / grid)
        )

    def settled(
        self, player: int, x: Array, applies: Any = True, rewards: Any = None, costs: Any = None
    ) -> Array | None:
        """With the defaults, rule (a)."""
        game = self.game
        active = game.are_left(self.policy, (player,))
        if rewards is None:
            rewards, costs = np.zeros(game.move_count, dtype=np.int64), np.zeros(game.size, dtype=np.int64)
        x = x * player
        if 4 * ints.magnitude(game.totals) * max(map(ints.magnitude, (x, rewards, costs))) >= ints.INT64:
            x = ints.widen(x)
        shape = (game.choice_starts, game.move_starts, game.targets, game.weights)
        visits = 5 * game.size + min(TUNING.visits, TUNING.visits_per_position * game.size) // (
            TUNING.interpreted_visit if ints.is_wide(x) else 1
        )
        rules = (*shape, active & applies, rewards, costs)
        x, is_settled = _lower(np.arange(game.size), np.array([0, game.size]), *rules, x, game.size)  # often enough
        if not is_settled:
            x, is_settled = _lower(*self.components, *rules, x, visits)
        return x * player if is_settled else None


@kernel
def _lower(
    order: Vector,
    block_starts: Vector,
    choice_starts: Vector,
    move_starts: Vector,
    targets: Vector,
    weights: Vector,
    active: Vector,
    rewards: Vector,
    costs: Vector,
    x: Vector,
    visits: int,
) -> Any:
    """Lower integers x until x(v) <= costs(v) + E[reward + x(next)] for all active choices. Says if that ended."""
    for block in range(len(block_starts) - 1):
        has_changed = True
        while has_changed:
            visits, has_changed = visits - (block_starts[block + 1] - block_starts[block]), False
            if visits < 0:
                return x, False
            for place in range(block_starts[block], block_starts[block + 1]):
                v = order[place]
                for choice in range(choice_starts[v], choice_starts[v + 1]):
                    if not active[choice]:
                        continue
                    slack = leaving = 0
                    for move in range(move_starts[choice], move_starts[choice + 1]):
                        slack += weights[move] * (costs[v] + rewards[move] + x[targets[move]] - x[v])
                        leaving += weights[move] if targets[move] != v else 0
                    if slack < 0:
                        if not leaving:
                            return x, False
                        x[v] += slack // leaving
                        has_changed = block_starts[block + 1] - block_starts[block] > 1
    return x, True
