"""The gain and bias of one policy, in any arithmetic."""

from typing import Any, Generic

import numpy as np

from exactbwr.chains import structure
from exactbwr.chains.arithmetic import Arithmetic, V, expect
from exactbwr.chains.blocks import BlockSystem
from exactbwr.core.integers import Array
from exactbwr.graphs.search import components
from exactbwr.runtime.kernels import Vector, filled, kernel


class Chain(Generic[V]):
    """The Markov chain P that `policy` leaves of a game."""

    def __init__(self, numbers: Arithmetic[V], policy: Any) -> None:
        self.numbers: Arithmetic[V] = numbers
        self.policy = policy
        graph = (policy, numbers.move_starts, numbers.targets)
        self.hubs, self.links, self.successor, self.hub_of, self.steps = structure.contract(*graph)
        starts, moves, columns = structure.connect(self.hubs, self.hub_of, *graph)
        order, block_starts, anchors = components(starts, columns)
        take, scalars = numbers.take, numbers.scalars
        self.exits = take(numbers.targets, moves)
        self.starts, self.columns, self.anchors = scalars(starts), scalars(columns), scalars(anchors)
        self.probabilities = scalars(take(numbers.probabilities, moves))
        del moves  # it is large
        self.times, own_times = self.steps, numbers.ones(len(self.hubs))
        if numbers.durations is not None:
            durations = take(numbers.durations, policy)
            self.times, own_times = numbers.path_sums(self, durations), scalars(take(durations, self.hubs))
        times = scalars(take(self.times, self.exits))
        shape = (self.starts, self.columns, self.probabilities, own_times, times, self.anchors)
        starts, indices, entries, self.durations, self.class_count = _assemble(*shape, numbers.leak, numbers.zero)
        self.system = BlockSystem(
            starts, indices, entries, scalars(order), scalars(block_starts), self.anchors, numbers.zero
        )

    @property
    def rewards(self) -> V:
        """Expected, per position."""
        rewards: V = self.numbers.take(self.numbers.rewards, self.policy)
        return rewards

    @property
    def recurrent(self) -> Array:
        """Which positions lie in closed classes, in a chain on arrays."""
        is_closed = np.repeat(np.asarray(self.anchors) >= 0, np.diff(self.starts))
        return np.asarray(structure.paths(self.exits[is_closed], self.successor))

    def gain(self, rewards: V) -> V:
        """The long-run average of `rewards` from each position."""
        return self.numbers.spread(self._recurrent(rewards)[2], self.hub_of)

    def poisson(self, rewards: V) -> tuple[V, V]:
        """The gain g, and the h with (I-P)h = rewards - g that is 0 at the first hub of each closed class."""
        numbers = self.numbers
        sums, collected, gain, bias = self._recurrent(rewards)
        excess = _excess(self.starts, self.columns, self.durations, collected, gain, self.anchors)
        bias = self.system.solve(excess, bias, closed=False)
        whole_gain = numbers.spread(gain, self.hub_of)
        return whole_gain, numbers.combine(numbers.spread(bias, self.hub_of), sums, self.times, whole_gain)

    def sums(self, rewards: V) -> V:
        """The total of `rewards` until a closed class, on which they must be 0."""
        numbers = self.numbers
        sums, collected = self._collected(rewards)
        at_hubs = self.system.solve(collected, self.system.zeros(len(self.hubs)), closed=False)
        return numbers.add(numbers.spread(at_hubs, self.hub_of), sums)

    def centred(self, h: V) -> V:
        """`h` shifted to mean 0 over time on each closed class, with the same (I-P)h."""
        return self.numbers.subtract(h, self.gain(self._timed(h)))

    def third_term(self, h: V) -> V:
        """The centred w with (I-P)w = -h per unit of time, which follows the bias in the discounted value."""
        zeros = self.numbers.subtract(h, h)
        negated = self.numbers.subtract(zeros, h)
        return self.centred(self.poisson(self._timed(negated))[1])

    def _timed(self, rates: V) -> V:
        """What each position earns at these rates while its choice lasts."""
        numbers = self.numbers
        if numbers.durations is None:
            return rates
        zeros = numbers.subtract(rates, rates)
        durations = numbers.take(numbers.durations, self.policy)
        return numbers.subtract(zeros, numbers.combine(zeros, zeros, durations, rates))

    def _collected(self, rewards: V) -> tuple[V, Vector]:
        """What each position collects until its hub, and each hub until the next."""
        numbers = self.numbers
        sums = numbers.path_sums(self, rewards)
        ahead = expect(self.starts, self.probabilities, numbers.scalars(numbers.take(sums, self.exits)), numbers.zero)
        return sums, _added(ahead, numbers.scalars(numbers.take(rewards, self.hubs)))

    def _recurrent(self, rewards: V) -> tuple[V, Vector, Vector, Vector]:
        """Path sums; and per hub the reward until the next hub, the gain, and the bias if it is recurrent."""
        numbers, count = self.numbers, len(self.hubs)
        sums, collected = self._collected(rewards)
        solution = self.system.solve(collected, self.system.zeros(count), closed=True)
        gain, bias, is_constant = _separate(solution, self.anchors, numbers.zero)
        if not is_constant:
            gain = self.system.solve(self.system.zeros(count), gain, closed=False)
        return sums, collected, gain, bias


@kernel
def _assemble(
    starts: Vector,
    columns: Vector,
    probabilities: Vector,
    own_times: Vector,
    times: Vector,
    anchors: Vector,
    leak: Any,
    zero: Any,
) -> Any:
    """I-P on the hubs, in sparse rows. In a closed class the anchor's bias is 0, so its column carries the gain.

    A diagonal entry is the sum of what leaves, never 1 minus what stays: floats would lose small leaks.
    """
    size, count, class_count = len(anchors), 0, 0
    row_starts, durations = filled(size + 1, 0), filled(len(columns), zero)
    indices, entries = filled(len(columns) + 2 * size, 0), filled(len(columns) + 2 * size, zero)
    for i in range(size):
        leaving, duration = zero + leak, zero
        for edge in range(starts[i], starts[i + 1]):
            j, p = columns[edge], probabilities[edge]
            durations[edge] = p * (own_times[i] + times[edge])
            if anchors[i] >= 0:
                duration += durations[edge]
            if j != i:
                leaving += p
                if j != anchors[i]:
                    indices[count], entries[count], count = j, -p, count + 1
        if anchors[i] == i:
            class_count += 1
        else:
            indices[count], entries[count], count = i, leaving, count + 1
        if anchors[i] >= 0:
            indices[count], entries[count], count = anchors[i], duration, count + 1
        row_starts[i + 1] = count
    return row_starts, indices[:count], entries[:count], durations, class_count


@kernel
def _added(a: Vector, b: Vector) -> Any:
    for i in range(len(a)):
        a[i] += b[i]
    return a


@kernel
def _separate(solution: Vector, anchors: Vector, zero: Any) -> Any:
    """Gain and bias of the recurrent hubs. If all gains agree, transient hubs get that gain too."""
    some = zero
    for i in range(len(anchors)):
        if anchors[i] == i:
            some = solution[i]
    gain, bias, is_constant = filled(len(anchors), some), solution.copy(), True
    for i in range(len(anchors)):
        if anchors[i] >= 0:
            gain[i] = solution[anchors[i]]
        if anchors[i] == i:
            bias[i], is_constant = zero, is_constant and gain[i] == some
    return gain, bias, is_constant


@kernel
def _excess(
    starts: Vector, columns: Vector, durations: Vector, collected: Vector, gain: Vector, anchors: Vector
) -> Any:
    """What a transient hub collects until the next hub, beyond the gain."""
    excess = collected.copy()
    for i in range(len(anchors)):
        if anchors[i] < 0:
            for edge in range(starts[i], starts[i + 1]):
                excess[i] -= durations[edge] * gain[columns[edge]]
    return excess
