"""A game's numbers in each of the forms that a chain can be evaluated in."""

from fractions import Fraction
from functools import cached_property
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from flint import fmpq

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.graphs.search import components
from exactbwr.runtime.kernels import Vector, filled, kernel

Listed: TypeAlias = list[Any]
V = TypeVar("V", Array, Listed, Rationals)  # how an arithmetic holds its vectors

_CACHED = 1 << 16  # floats that fit the processor's cache
_NEARBY = 0.1  # as a share of all positions
_TINY = 1e-290  # below this, floats lose their digits
_NOISE = 1e-13  # the relative error of an evaluation in floats
_WORST_NOISE = 1e-11  # the most that an ill-conditioned one is allowed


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


@kernel
def _shares(move_starts: Vector, weights: Vector, totals: Vector) -> Any:
    shares = filled(len(weights), 1.0)
    for choice in range(len(totals)):
        for move in range(move_starts[choice], move_starts[choice + 1]):
            shares[move] = float(weights[move]) / float(totals[choice])
    return shares


@kernel
def _gathered(vector: Vector, indices: Vector) -> Any:
    values = filled(len(indices), 0.0)
    for i in range(len(indices)):
        values[i] = vector[indices[i]]
    return values


@kernel
def _grouped(block_of: Vector, block_starts: Vector) -> Any:
    """The positions by block, and descending within each."""
    order, places = filled(len(block_of), 0), block_starts.copy()
    for v in range(len(block_of) - 1, -1, -1):
        order[places[block_of[v]]] = v
        places[block_of[v]] += 1
    return order


class Arithmetic(Generic[V]):
    """What a chain needs. A *vector* has an entry per position; *scalars* are what kernels compute with."""

    zero: Any
    slack: Any = 0  # improvements of the bias that are not worth making
    leak: Any = 0  # a faint discount at each hub, which keeps the bias below the rewards divided by it
    move_starts: Array | list[int]
    targets: Array | list[int]
    probabilities: V  # per move
    rewards: V  # expected, per choice
    durations: V | None = None  # per choice; without them each takes one unit of time
    relative_noise: Any = 0  # a difference below this share of a choice's worth may be rounding

    def __init__(self, game: Arena, durations: Rationals | None = None) -> None:
        self.game, self.exact_durations = game, durations

    def take(self, entries: Any, indices: Any) -> Any:
        """Of a vector, of scalars or of indices."""
        return entries[indices]

    def scalars(self, entries: Any) -> Any:
        return entries

    def path_sums(self, chain: Any, rewards: V) -> V:
        """What each position collects on the way to its hub."""
        sums: V = _path_sums(chain.links, chain.successor, rewards, self.zero)
        return sums

    def spread(self, scalars: Vector, hub_of: Vector) -> V:
        """Each position gets the entry of its hub."""
        vector: V = self.take(scalars, hub_of)
        return vector

    def combine(self, a: Any, b: Any, factors: Any, c: Any) -> V:
        """a + b - factors * c."""
        combined: V = a + b - c * factors
        return combined

    def add(self, a: V, b: V) -> V:
        return a + b

    def subtract(self, a: Any, b: V) -> V:
        difference: V = a - b
        return difference

    def ones(self, count: int) -> Vector:
        """As scalars."""
        return [1] * count

    def tolerance(self, vector: V) -> Any:
        """Differences in `vector` up to this may be rounding."""
        return self.zero

    def has_repeats(self, scalars: Any) -> bool:
        return len(set(scalars)) < len(scalars)


class Floats(Arithmetic[Array]):
    """Arrays of floats, with the rewards divided by the power of two `scale` so that they lie in [-1, 1]."""

    zero = slack = leak = 0.0
    relative_noise: Any = 0.0
    move_starts: Array
    targets: Array

    def __init__(self, game: Arena, durations: Rationals | None = None) -> None:
        super().__init__(game, durations)
        self.deciders, self.choice_starts = game.deciders, game.choice_starts
        self.move_starts, self.targets = game.move_starts, game.targets
        self.scale = power_above(game.largest_reward)
        self.rewards = (game.rewards / self.scale).floats()  # not `move_rewards`, which would stay in memory
        self.gain_scale, self.shortest_duration = self.scale, 1.0
        if durations is not None:  # likewise, the longest is about 1
            time_scale = power_above(durations.max())
            self.durations, self.gain_scale = (durations / time_scale).floats(), self.scale / time_scale
            self.shortest_duration = float(self.durations[durations.num > 0].min())
        self.probabilities = np.broadcast_to(1.0, game.move_count)
        if game.has_chance:
            if ints.is_wide(game.totals):
                self.probabilities = game.probabilities.floats()
            else:
                self.probabilities = _shares(self.move_starts, game.weights, game.totals)
            self.rewards = expect(self.move_starts, self.probabilities, self.rewards, 0.0)
        self.reset_noise()

    def reset_noise(self) -> None:
        self.noise = _NOISE  # it grows if iteration goes in circles

    @cached_property
    def move_rewards(self) -> Array:
        return (self.game.rewards / self.scale).floats()

    @cached_property
    def components(self) -> tuple[Array, Array]:
        """The positions, each component after all that it reaches; and where each component starts among them.

        Where neighbours have nearby numbers, a component keeps their order, which is far kinder to the cache.
        """
        order, block_starts, _ = components(*self.game.graph)
        sample = np.arange(0, len(self.targets), len(self.targets) // 1000 + 1)
        sources = self.game.graph[0].searchsorted(sample, "right") - 1
        if np.median(np.abs(self.targets[sample] - sources)) < len(order) * _NEARBY:
            block_of = np.empty_like(order)
            block_of[order] = ints.segment_of(block_starts)
            order = _grouped(block_of, block_starts)
        return order, block_starts

    def at_targets(self, vector: Array) -> tuple[Array, Array]:
        """Arrays such that `values[indices[move]]` is the entry of the move's target.

        A vector too large for the processor's cache is read a stretch at a time, which is several times faster.
        """
        if len(vector) <= 4 * _CACHED or self._is_local:
            return vector, self._short_targets
        by_stretch, indices = self._stretches
        return _gathered(vector, by_stretch), indices

    @cached_property
    def _is_local(self) -> bool:
        """Whether neighbouring moves mostly have neighbouring targets, as in a model that was built by a search."""
        middle = len(self.targets) // 2
        return bool(np.median(np.abs(np.diff(self.targets[middle : middle + 1000]))) < _CACHED)

    @cached_property
    def _short_targets(self) -> Array:
        return self.targets.astype(np.uint32)

    def ones(self, count: int) -> Array:
        return np.ones(count, dtype=np.int64)

    def has_repeats(self, scalars: Array) -> bool:
        return bool((np.diff(np.sort(scalars)) <= self.tolerance(scalars)).any())

    def is_flat(self, vector: Array) -> bool:
        return bool(vector.min() == vector.max())

    @cached_property
    def _stretches(self) -> tuple[Array, Array]:
        order = (self.targets // _CACHED).astype(np.uint16).argsort(kind="stable")
        indices = np.empty(len(order), dtype=np.uint32)
        indices[order] = np.arange(len(order), dtype=np.uint32)
        return self.targets[order].astype(np.uint32), indices

    def tolerance(self, vector: Array) -> float:
        return self.noise * float(max(vector.max(initial=0.0), -vector.min(initial=0.0), 1e-2))


class RelativeFloats(Floats):
    """For sums of one sign, which floats know to many digits however small they are."""

    _largest_loss = 0.0

    @property
    def relative_noise(self) -> float:
        return max(self.noise, 4 * self._largest_loss)

    def learn_noise(self, before: Array, after: Array) -> None:
        """From the sums of two policies in a row. A lone player never loses by a switch, so any loss is rounding."""
        if len(self.game.players) == 1 and not self._has_both_signs:
            losses = (before - after) * self.game.players[0] / (np.abs(before) + _TINY)
            self._largest_loss = max(self._largest_loss, min(float(losses.max()), _WORST_NOISE))

    def tolerance(self, vector: Array) -> float:
        return super().tolerance(vector) * self._absolute_share + _TINY

    @cached_property
    def _has_both_signs(self) -> bool:
        return bool(self.rewards.min() < 0 < self.rewards.max())

    @property
    def _absolute_share(self) -> float:
        return (
            1.0 if self._has_both_signs or self.noise > _NOISE else 0.0
        )  # once iteration has circled, floats are noisier


def power_above(number: Fraction) -> Fraction:
    return Fraction(2) ** (number.numerator.bit_length() - number.denominator.bit_length() + 1)


class Exact(Arithmetic[Listed]):
    """Lists of FLINT rationals: for small games, and for improving strategies where floats gave out."""

    zero: Any = fmpq()
    targets: list[int]

    def __init__(self, game: Arena, durations: Rationals | None = None) -> None:
        super().__init__(game, durations)
        self.deciders, self.choice_starts = game.deciders.tolist(), game.choice_starts.tolist()
        self.move_starts, self.targets = game.move_starts.tolist(), game.targets.tolist()
        self.probabilities = self.listed(game.probabilities)
        self.rewards = expect(self.move_starts, self.probabilities, self.listed(game.rewards), self.zero)
        self.durations = None if durations is None else self.listed(durations)

    def listed(self, numbers: Rationals) -> Listed:
        return numbers.scalars()

    def at_targets(self, vector: Listed) -> tuple[Listed, Listed]:
        return vector, self.targets

    def is_flat(self, vector: Listed) -> bool:
        return bool(vector.count(vector[0]) == len(vector))

    def take(self, entries: Listed, indices: Vector) -> Listed:
        return [entries[index] for index in indices]

    def combine(self, a: Vector, b: Vector, factors: Vector, c: Vector) -> Listed:
        return [w + x - z * y if y else w + x for w, x, y, z in zip(a, b, factors, c, strict=True)]

    def add(self, a: Listed, b: Listed) -> Listed:
        return [x + y for x, y in zip(a, b, strict=True)]

    def subtract(self, a: Listed, b: Listed) -> Listed:
        return [x - y for x, y in zip(a, b, strict=True)]


class Packed(Arithmetic[Rationals]):
    """Exact integer arrays over shared denominators: one evaluation of a large game, with objects only for hubs."""

    zero = fmpq()

    def __init__(self, game: Arena, durations: Rationals | None = None) -> None:
        super().__init__(game, durations)
        self.move_starts, self.targets, self.probabilities = game.move_starts, game.targets, game.probabilities
        self.rewards, self.durations = game.expected_rewards, durations

    def scalars(self, entries: Rationals | Array) -> Any:
        return entries.scalars() if isinstance(entries, Rationals) else entries.tolist()

    def path_sums(self, chain: Any, rewards: Rationals) -> Rationals:
        rewards = rewards.aligned(chain.hub_of, len(chain.hubs))
        fits = ints.magnitude(rewards.num) * ints.magnitude(chain.steps) < ints.INT64
        numerators = ints.integers(rewards.num) if fits else ints.widen(rewards.num)
        return Rationals(_path_sums(chain.links, chain.successor, numerators, 0), rewards.den)

    def spread(self, scalars: Vector, hub_of: Any) -> Rationals:
        return Rationals.of(scalars)[hub_of]
