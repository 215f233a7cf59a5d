"""Textbook models that are hard for floats or for strategy iteration. Each is a mean-payoff game."""

import math

import numpy as np
from numpy.random import Generator

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.generators.families import family, game_of
from exactbwr.generators.random_games import grid
from exactbwr.model.game import Game


@family
def gambler(size: int, rng: Generator) -> Game:
    """Stakes of 1, 2 or 5 are won with probability 2/5. The first position is ruin, and the last pays 1 for ever."""
    fortune = np.arange(size)[:, None]
    stakes = np.minimum([1, 2, 5], np.minimum(fortune, size - 1 - fortune))
    targets = np.stack([fortune + stakes, fortune - stakes], axis=2)
    rewards = (fortune == size - 1).repeat(6) * 1
    return game_of(np.full(size, WHITE), 3, 2, targets, rewards, np.tile([2, 3], 3 * size), start=size // 2)


@family
def river_swim(size: int, rng: Generator) -> Game:
    """Left is sure and pays 1/200 at the bank. Right moves on with 7/20 and back with 1/20, and pays 1 at the end."""
    targets = (np.arange(size)[:, None] + np.array([-1, 1, 0, -1])).clip(0, size - 1)
    rewards = np.zeros((size, 4), dtype=np.int64)
    rewards[0, 0], rewards[-1, 1:] = 1, 200
    game = game_of(np.full(size, WHITE), 2, np.tile([1, 3], size), targets, rewards, np.tile([1, 7, 12, 1], size))
    return game.with_rewards(game.rewards / 200)


@family
def ring(size: int, rng: Generator) -> Game:
    """A lap pays twice its length, and each position has a loop that pays 1."""
    targets = (np.arange(size)[:, None] + np.array([0, 1])) % size
    rewards = np.tile([1, 0], (size, 1))
    rewards[-1, 1] = 2 * size
    return game_of(np.full(size, WHITE), 2, 1, targets, rewards)


@family
def lake(size: int, rng: Generator) -> Game:
    """A step goes as meant or to either side, each with probability 1/3. A tenth of the cells are holes, and the far
    corner pays 1 for ever."""
    walk = grid(size, rng)
    is_hole = rng.random(walk.size) < 0.1
    is_hole[0], is_hole[-1] = False, True
    targets = np.where(is_hole[walk.move_sources], walk.move_sources, walk.targets)
    return game_of(walk.owners, 4, 3, targets, (walk.move_sources == walk.size - 1) * 1, np.ones_like(targets))


@family
def offset_grid(size: int, rng: Generator) -> Game:
    """`grid`, with 2^62 added to each reward: in floats all rewards are the same."""
    walk = grid(size, rng)
    return walk.with_rewards(walk.rewards + 2**62)


@family
def line(size: int, rng: Generator) -> Game:
    """Each position may stay for a reward that grows along the line, or try to move on, which works half the time."""
    place = np.arange(size)[:, None]
    targets = np.minimum(place + np.array([0, 0, 1]), size - 1)
    rewards = (place + 1) * np.array([1, 0, 0])
    return game_of(np.full(size, WHITE), 2, np.tile([1, 2], size), targets, rewards, np.ones(3 * size, dtype=np.int64))


@family
def corridors(size: int, rng: Generator) -> Game:
    """Black picks one of two corridors, which White can walk both ways. At their ends White wins with probability 1/2
    and 2/5. All but the two last positions form one end component, as in QComp's BigMec."""
    length = max((size - 3) // 2, 1)
    won, lost = 2 * length + 1, 2 * length + 2
    targets, weights = [np.array([1, length + 1])], [np.array([1, 1])]
    for first, odds in ((1, (1, 1)), (length + 1, (2, 3))):
        steps = np.arange(first, first + length)[:, None] + np.array([-1, 1])
        steps[0, 0], steps[-1, 1] = 0, won
        targets += [steps.ravel(), np.array([lost])]
        weights += [np.ones(2 * length - 1, dtype=np.int64), np.array(odds)]
    all_targets, moves = np.concatenate([*targets, [won, lost]]), np.ones(4 * length + 4, dtype=np.int64)
    moves[[2 * length + 1, 4 * length + 1]] = 2
    owners = np.array([BLACK, WHITE, RANDOM]).repeat([1, 2 * length, 2])
    rewards = (np.arange(len(all_targets)) == len(all_targets) - 2) * 1
    return game_of(owners, 1 + (owners != RANDOM), moves, all_targets, rewards, np.concatenate([*weights, [1, 1]]))


@family
def dice(size: int, rng: Generator) -> Game:
    """White throws a die up to n times, and keeps the last. Black has as many throws as White took, and wins ties."""
    throws = max(math.isqrt(size // 21), 1)
    positions: dict[object, int] = {"won": 0, "lost": 1, (1,): 2}
    owners, choices = [RANDOM, RANDOM], [[[0]], [[1]]]

    def at(*key: int) -> int:
        if key not in positions:
            positions[key] = len(positions)
            keys.append(key)
        return positions[key]

    keys: list[tuple[int, ...]] = [(1,)]
    for key in keys:  # White's throw and its face; and then Black's
        taken, *faces = key
        if len(key) % 2:
            owners.append(RANDOM)
            choices.append([[at(*key, face) for face in range(6)]])
        elif len(key) == 2:
            owners.append(WHITE)
            choices.append([[at(*key, 1)], *([[at(taken + 1)]] if taken < throws else [])])
        else:
            mine, used, yours = faces
            owners.append(BLACK)
            choices.append([[int(mine <= yours)], *([[at(taken, mine, used + 1)]] if used < taken else [])])
    moves = [choice for own in choices for choice in own]
    targets = np.concatenate(moves)
    counts = (list(map(len, choices)), list(map(len, moves)))
    return game_of(
        np.array(owners), *counts, targets, (np.arange(len(targets)) == 0) * 1, np.ones_like(targets), start=2
    )
