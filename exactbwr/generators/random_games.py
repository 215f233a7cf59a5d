"""Families with random moves or rewards."""

import math

import numpy as np
from numpy.random import Generator

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.integers import Array
from exactbwr.generators.families import family, game_of
from exactbwr.model.game import Game


def _owners(size: int, rng: Generator, players: int) -> Array:
    return rng.choice([WHITE, BLACK][:players], size)


@family
def mean_payoff(size: int, rng: Generator, reward: int = 1000) -> Game:
    """No chance: 2 to 4 moves each, with a weight on each position."""
    degrees = rng.integers(2, 5, size)
    weights = rng.integers(-reward, reward + 1, size).repeat(degrees)
    return game_of(_owners(size, rng, 2), degrees, 1, rng.integers(size, size=len(weights)), weights)


@family
def few_random(size: int, rng: Generator, random: int = 10, reward: int = 1000, players: int = 2) -> Game:
    """The paper's setting: a BWR-game with 2 to 4 moves each, and few random positions."""
    owners, degrees = _owners(size, rng, players), rng.integers(2, 5, size)
    owners[rng.choice(size, min(random, size), replace=False)] = RANDOM
    choices, count = np.where(owners == RANDOM, 1, degrees), degrees.sum()
    drawn = (rng.integers(size, size=count), rng.integers(-reward, reward + 1, count), rng.integers(1, 10, count))
    return game_of(owners, choices, (degrees // choices).repeat(choices), *drawn)


@family
def fully_random(size: int, rng: Generator, reward: int = 100, players: int = 1) -> Game:
    """An MDP with 3 actions per state, each to 3 random states: one large component that mixes fast."""
    return _spread(_owners(size, rng, players), rng.integers(size, size=(size, 3, 3)), rng, reward)


def _spread(owners: Array, targets: Array, rng: Generator, reward: int) -> Game:
    size, choices, moves = targets.shape
    rewards = rng.integers(0, reward + 1, size * choices).repeat(moves)
    return game_of(owners, choices, moves, targets, rewards, rng.integers(1, 10, targets.size))


@family
def multichain(size: int, rng: Generator, reward: int = 100, players: int = 2) -> Game:
    """A random game that leaks into many small closed regions, so that values differ by position."""
    targets = rng.integers(size, size=(size, 2, 3))
    closed = np.arange(size - size // 4, size)
    region = closed - (closed - size + len(closed)) % 8
    targets[closed] = np.minimum(region[:, None, None] + rng.integers(8, size=(len(closed), 2, 3)), size - 1)
    return _spread(_owners(size, rng, players), targets, rng, reward)


@family
def grid(size: int, rng: Generator, reward: int = 100, players: int = 1) -> Game:
    """A walk on a square: a step goes as meant with probability 4/5, and else to either side."""
    side = max(math.isqrt(size), 1)
    rows, columns = np.divmod(np.arange(side * side), side)
    steps = [
        ((rows + r).clip(0, side - 1) * side + (columns + c).clip(0, side - 1))
        for r, c in ((1, 0), (0, 1), (-1, 0), (0, -1))
    ]
    targets = np.array([[steps[d], steps[d - 1], steps[d - 3]] for d in range(4)]).transpose(2, 0, 1)
    rewards = rng.integers(0, reward + 1, side * side).repeat(12)
    return game_of(_owners(side * side, rng, players), 4, 3, targets, rewards, np.tile([8, 1, 1], 4 * side * side))


@family
def queue(size: int, rng: Generator) -> Game:
    """Black picks one of three speeds of service, and pays for the speed and for the queue's length."""
    length, speeds = np.arange(size)[:, None, None], np.array([2, 4, 6])
    targets = np.broadcast_to((length + np.array([-1, 0, 1])).clip(0, size - 1), (size, 3, 3))
    weights = np.tile(np.stack([speeds, 7 - speeds, np.full(3, 3)], axis=1), (size, 1, 1))
    costs = np.broadcast_to(length + (speeds**2 * rng.integers(1, 10))[:, None], (size, 3, 3))
    return game_of(np.full(size, BLACK), 3, 3, targets, costs, weights)


@family
def stiff(size: int, rng: Generator, reward: int = 100, players: int = 1) -> Game:
    """A ring of small clusters that are left with probabilities down to 1e-18: floats lose them."""
    cluster = np.arange(size)[:, None, None] // 4 * 4
    targets = (cluster + np.array([0, 0, 4]) + rng.integers(4, size=(size, 2, 3))) % size
    weights = 10 ** rng.integers(9, 19, (size, 2, 1)) // np.array([2, 2, 1])
    weights[:, :, 2] = 1
    return game_of(_owners(size, rng, players), 2, 3, targets, rng.integers(0, reward + 1, size * 2).repeat(3), weights)


@family
def walk(size: int, rng: Generator, players: int = 2) -> Game:
    """Each owner biases a walk on a line. The wells that the players dig take exponentially long to leave."""
    neighbours = (np.arange(size)[:, None, None] + np.array([-1, 1])).clip(0, size - 1)
    weights = np.tile([[1, 2], [1, 1], [2, 1]], (size, 1, 1))
    rewards = (rng.integers(3, size=size * 3) == 0).repeat(2) * 1
    return game_of(_owners(size, rng, players), 3, 2, np.broadcast_to(neighbours, (size, 3, 2)), rewards, weights)


@family
def rare(size: int, rng: Generator, players: int = 2) -> Game:
    """Short steps on a line, and a longer jump with a probability from 1e-6 to 1e-12."""
    steps = np.stack([rng.integers(-3, 4, (size, 2)), rng.integers(-20, 21, (size, 2))], axis=2)
    targets = (np.arange(size)[:, None, None] + steps).clip(0, size - 1)
    weights = np.stack([10 ** rng.choice([6, 9, 12], (size, 1)).repeat(2, axis=1) - 1, np.ones((size, 2), int)], axis=2)
    rewards = (rng.integers(3, size=size * 2) == 0).repeat(2) * 1
    return game_of(_owners(size, rng, players), 2, 2, targets, rewards, weights)


@family
def richman(size: int, rng: Generator) -> Game:
    """A fair coin says who moves the token. White wants to reach the last position, and Black the one before."""
    count = max((size - 2) // 3, 1)
    edges = rng.integers(count + 2, size=(count, 2))
    edges = np.where(edges < count, edges, edges + 2 * count)
    tosses = np.arange(count)[:, None] + np.array([count, 2 * count])
    targets = np.concatenate([tosses, edges, edges, [[3 * count, 3 * count + 1]]]).ravel()
    owners = np.array([RANDOM, WHITE, BLACK, RANDOM]).repeat([count, count, count, 2])
    choices, moves = 1 + (owners != RANDOM), np.array([2, 1]).repeat([count, 4 * count + 2])
    rewards = (np.arange(len(targets)) == len(targets) - 1) * 1
    return game_of(owners, choices, moves, targets, rewards, np.ones(len(targets), dtype=np.int64))


@family
def ladder(size: int, rng: Generator) -> Game:
    """Hard for strategy iteration, which needs a round per position: a rung pays to climb only once the next does."""
    rungs = np.append(0, 1 + rng.permutation(size - 1))
    targets, rewards = np.zeros((2, size, 2), dtype=np.int64)
    targets[rungs, 1] = np.append(rungs[1:], 0)
    rewards[:, 1] = -1
    rewards[rungs[-1], 1] = 2 * size
    return game_of(np.full(size, WHITE), 2, 1, targets, rewards)
