"""Damped value iteration in floats: a cheap first guess at the strategies, and at the bias of a well-mixing game."""

from typing import Any

import numpy as np

from exactbwr.chains.arithmetic import Floats
from exactbwr.runtime.kernels import Vector, filled, kernel


class Sweeps:
    """After each sweep, one step from `bias` under the greedy `policy` earns between `low` and `high` everywhere."""

    def __init__(self, numbers: Floats) -> None:
        self.numbers = numbers
        self.policy = numbers.choice_starts[:-1].copy()
        self.bias = self._next = np.zeros(numbers.game.size)
        self.low, self.high, self.switches, self.count = -np.inf, np.inf, numbers.game.size, 0

    def sweep(self) -> None:
        n = self.numbers
        game = (n.deciders, n.choice_starts, n.move_starts, n.targets, n.probabilities, n.rewards)
        self.bias, self.count = self._next, self.count + 1
        self._next, self.policy, self.switches, self.low, self.high = _sweep(*game, self.bias, self.policy)


@kernel
def _sweep(
    deciders: Vector,
    choice_starts: Vector,
    move_starts: Vector,
    targets: Vector,
    probabilities: Vector,
    rewards: Vector,
    bias: Vector,
    policy: Vector,
) -> Any:
    result, switches, low, high = filled(len(bias), 0.0), 0, np.inf, -np.inf
    is_certain = len(targets) == len(rewards)
    for v in range(len(bias)):
        sign = -1.0 if deciders[v] < 0 else 1.0
        best, chosen = -np.inf, 0
        for choice in range(choice_starts[v], choice_starts[v + 1]):
            total = rewards[choice]
            if is_certain:
                total += bias[targets[choice]]
            else:
                for move in range(move_starts[choice], move_starts[choice + 1]):
                    total += probabilities[move] * bias[targets[move]]
            chosen = choice if sign * total > best else chosen
            best = max(best, sign * total)
        earned = sign * best - bias[v]
        low, high, switches = min(low, earned), max(high, earned), switches + (chosen != policy[v])
        result[v], policy[v] = bias[v] + 0.75 * earned, chosen  # the damping breaks periods
    return result, policy, switches, low, high
