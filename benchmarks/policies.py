"""The gap of a learned policy, as a training loop asks for it: the game is solved already."""

from collections.abc import Iterator
from functools import partial

import gymnasium
import numpy as np

import exactbwr
from benchmarks.races import Row, Setting
from benchmarks.timing import median

_DISCOUNT, _PRECISION, _EXPLORATION = 0.99, 1e-6, 0.1


def _dense_values(chances: np.ndarray, rewards: np.ndarray, policy: np.ndarray) -> np.ndarray:
    chain = np.einsum("sa,sat->st", policy, chances)
    return np.linalg.solve(np.eye(len(chain)) - _DISCOUNT * chain, (policy * rewards).sum(axis=1))


def policies(setting: Setting) -> Iterator[Row]:
    """NumPy gets the states without the added positions, which pay nothing."""
    env = gymnasium.make(next(name for name in gymnasium.registry if name.startswith("Taxi")))
    game = exactbwr.from_gymnasium(env, discount=_DISCOUNT)
    states, actions = env.observation_space.n, env.action_space.n
    by_action, rewards = exactbwr.to_arrays(game)
    chances = np.ascontiguousarray(by_action[:, :states, :states].swapaxes(0, 1))
    table = np.random.default_rng(setting.seed).normal(size=(states, actions))
    greedy = np.eye(actions)[table.argmax(axis=1)]
    matrices = {
        "an ε-greedy policy": (1 - _EXPLORATION) * greedy + _EXPLORATION / actions,
        "a softmax policy": np.exp(table) / np.exp(table).sum(axis=1, keepdims=True),
    }
    for work, policy in matrices.items():
        ours = median(partial(exactbwr.evaluate, game, policy, _PRECISION))
        theirs = median(partial(_dense_values, chances, rewards[:states], policy))
        agree = bool(np.abs(ours.result.to_numpy() - theirs.result).max() <= _PRECISION)
        yield Row("policy", work, ours.seconds, theirs.seconds, agree)
