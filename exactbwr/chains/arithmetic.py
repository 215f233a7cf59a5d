"""A game's numbers in each of the three forms that a chain can be evaluated in."""

from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from exactbwr.model import integers as ints
from exactbwr.model.game import Game
from exactbwr.model.rationals import Rationals
from exactbwr.runtime.kernels import Vector, filled, kernel


@kernel
def expect(starts: Vector, weights: Vector, values: Vector, zero: Any) -> Any:
    """The weighted sum of each segment of `values`."""
    sums = filled(len(starts) - 1, zero)
    for i in range(len(sums)):
        total = zero
        for j in range(starts[i], starts[i + 1]):
            if values[j]:
                total += weights[j] * values[j]
        sums[i] = total
    return sums


@kernel
def _path_sums(links: Vector, successor: Vector, rewards: Vector, zero: Any) -> Any:
    sums = filled(len(successor), zero)
    for v in links:
        sums[v] = rewards[v] + sums[successor[v]]
    return sums


def expected_rewards(game: Game) -> Rationals:
    """Per choice, exactly."""
    if not game.has_chance:
        return game.rewards
    return ((game.rewards * game.weights).sums(game.move_starts) / game.totals).reduced().compact()


class Arithmetic:
    """What a chain needs. A *vector* has an entry per position; *scalars* are what kernels compute with."""

    zero: Any
    move_starts: Vector
    targets: Vector
    probabilities: Vector  # per move
    rewards: Vector  # expected, per choice

    def __init__(self, game: Game) -> None:
        self.game = game

    def take(self, vector: Vector, indices: Vector) -> Vector:
        return vector[indices]

    def scalars(self, vector: Vector) -> Vector:
        return vector

    def path_sums(self, chain: Any, rewards: Vector) -> Vector:
        """What each position collects on the way to its hub."""
        return _path_sums(chain.links, chain.successor, rewards, self.zero)

    def spread(self, scalars: Vector, hub_of: Vector) -> Vector:
        """Each position gets the entry of its hub."""
        return self.take(scalars, hub_of)

    def combine(self, a: Vector, b: Vector, factors: Vector, c: Vector) -> Vector:
        """a + b - factors * c."""
        return a + b - c * factors

    def subtract(self, a: Vector, b: Vector) -> Vector:
        return a - b


class Floats(Arithmetic):
    """Arrays of floats, with the rewards divided by the power of two `scale` so that they lie in [-1, 1]."""

    zero = 0.0

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.deciders, self.choice_starts = game.deciders, game.choice_starts
        self.move_starts, self.targets = game.move_starts, game.targets
        largest = game.largest_reward
        self.scale = Fraction(2) ** (largest.numerator.bit_length() - largest.denominator.bit_length() + 1)
        self.rewards = (game.rewards / self.scale).floats()
        self.probabilities = game.probabilities.floats() if game.has_chance else np.ones(game.move_count)
        if game.has_chance:
            self.rewards = expect(self.move_starts, self.probabilities, self.rewards, 0.0)
        self.noise = 1e-13

    def tolerance(self, vector: Vector) -> float:
        """Differences in `vector` below this may be rounding."""
        return self.noise * float(max(vector.max(initial=0.0), -vector.min(initial=0.0), 1e-2))


class Exact(Arithmetic):
    """Lists of FLINT rationals: for small games, and for improving strategies where floats gave out."""

    zero = fmpq()

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.deciders, self.choice_starts = game.deciders.tolist(), game.choice_starts.tolist()
        self.move_starts, self.targets = game.move_starts.tolist(), game.targets.tolist()
        self.probabilities = game.probabilities.scalars()
        self.rewards = expect(self.move_starts, self.probabilities, game.rewards.scalars(), self.zero)

    def tolerance(self, vector: Vector) -> fmpq:
        return self.zero

    def take(self, vector: Vector, indices: Vector) -> Vector:
        return [vector[index] for index in indices]

    def combine(self, a: Vector, b: Vector, factors: Vector, c: Vector) -> Vector:
        return [w + x - z * y if y else w + x for w, x, y, z in zip(a, b, factors, c, strict=True)]

    def subtract(self, a: Vector, b: Vector) -> Vector:
        return [x - y for x, y in zip(a, b, strict=True)]


class Packed(Arithmetic):
    """Exact integer arrays over shared denominators: one evaluation of a large game, with objects only for hubs."""

    zero = fmpq()

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.move_starts, self.targets, self.probabilities = game.move_starts, game.targets, game.probabilities

    @cached_property
    def rewards(self) -> Rationals:  # type: ignore[override]
        return expected_rewards(self.game)

    def scalars(self, vector: Vector) -> Vector:
        return vector.scalars() if isinstance(vector, Rationals) else vector.tolist()

    def path_sums(self, chain: Any, rewards: Vector) -> Vector:
        rewards = rewards.aligned(chain.hub_of, len(chain.hubs))
        fits = ints.magnitude(rewards.num) * ints.magnitude(chain.steps) < ints.INT64
        numerators = ints.integers(rewards.num) if fits else ints.widen(rewards.num)
        return Rationals(_path_sums(chain.links, chain.successor, numerators, 0), rewards.den)

    def spread(self, scalars: Vector, hub_of: Vector) -> Vector:
        return Rationals.of(scalars)[hub_of]
