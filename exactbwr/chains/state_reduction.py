"""Discounted values of a chain in which a play may take ages to leave some region.

Such values are huge, while the differences that decide between choices are small. Two ideas keep those differences.

- State reduction, after Grassmann, Taksar and Heyman, eliminates a position without ever subtracting probabilities.
- Each value is kept as an offset from that of a *parent*: the likeliest successor at the time of its elimination.
  Two values are compared along that tree, where all that they share drops out.

No digits are lost if the positions with small offsets are eliminated first.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from exactbwr.chains.float_solvers import Singular
from exactbwr.core.arena import Arena
from exactbwr.core.integers import Array
from exactbwr.runtime.kernels import INTERPRETED_ENTRIES, Vector, helper, is_compiling, kernel_in_place

_NONE = -1
_SCALE = 100  # positions whose offsets differ by less than this factor may be eliminated in any order
_CLEAR_SHARE = 0.01  # of two values, from which their plain difference has digits enough
_ROOM_PER_POSITION, _ROOM = 12, 50_000  # for the edges that elimination adds; with more, sparse LU is far faster
_COST_PER_MOVE = 20  # of one interpreted evaluation, in the entries that other kernels count


class Order(IntEnum):
    """How the size of an offset is foreseen."""

    ANY = 0  # not at all, and all positions hang from the root: long floats have digits to spare
    BY_TIME = 1  # from the time until the position is left
    BY_LAST_VALUES = 2  # from that, and from how far apart its successors were under the last policy


class Discounting(NamedTuple):
    """A game's numbers: arrays of floats, or lists of long floats."""

    probabilities: Vector  # per move
    rewards: Vector  # per choice, at most 1 in size
    leaks: Vector  # per choice: the rate at which the play stops, beside the probabilities


class Tolerance(NamedTuple):
    """What an improvement has to exceed."""

    noise: Any  # as a share of the terms that it was summed from
    slack: Any  # absolutely


class _Edges(NamedTuple):
    """Each edge is in two linked lists: that of its source, and that of its target."""

    source: Vector
    target: Vector
    next_out: Vector
    next_in: Vector
    rate: Vector


class _Rows(NamedTuple):
    """The equation of each position: reward + the sum of rate * (value there - value here) = leak * value here."""

    first_out: Vector
    first_in: Vector
    out_degree: Vector
    in_degree: Vector
    edge_to: Vector  # where the row that is being changed has its edge to this position
    reward: Vector
    leak: Vector
    magnitude: Vector  # of the rewards that `reward` was summed from
    leaving: Vector  # the leak and all rates together
    foreseen: Vector  # the size of the offset, unless the row has changed since


class _Tree(NamedTuple):
    """The root is one more position, where the play has stopped."""

    sequence: Vector  # of elimination; the positions that remain come after the eliminated ones
    rank: Vector  # in that sequence, and that of the root until a position is eliminated
    parent: Vector
    offset: Vector  # from the parent's value
    magnitude: Vector  # of the terms that the offset was summed from
    value: Vector


class StateReduction:
    """Evaluates one policy after another, within the same memory."""

    def __init__(self, arena: Arena, numbers: Discounting) -> None:
        self.arena, self.numbers, self._work = arena, numbers, 0
        self._is_listed = type(numbers.rewards) is list
        size = arena.size + 1
        edges = arena.move_count + _ROOM_PER_POSITION * arena.size + _ROOM
        self._edges = _Edges(*self._indices(4, edges), *self._scalars(1, edges))
        self._rows = _Rows(*self._indices(5, size), *self._scalars(5, size))
        self._tree, self._last_tree = (_Tree(*self._indices(3, size), *self._scalars(3, size)) for _ in range(2))

    def _indices(self, count: int, length: int) -> list[Vector]:
        return [[0] * length if self._is_listed else np.zeros(length, dtype=np.int64) for _ in range(count)]

    def _scalars(self, count: int, length: int) -> list[Vector]:
        return [[0] * length if self._is_listed else np.zeros(length) for _ in range(count)]

    @property
    def values(self) -> Vector:
        """Under the last policy that was evaluated."""
        values: Vector = self._tree.value[:-1]
        return values

    def best_choices(self, policy: Array, tolerance: Tolerance, order: Order) -> Array:
        """Evaluate a policy. Per position, the choice that improves on it most, or else the policy's own.

        Raises:
            Singular: Elimination needs more room, or the rates are too small for floats.
        """
        arena = self.arena
        self._work += _COST_PER_MOVE * arena.move_count
        compiled = not self._is_listed and (is_compiling() or self._work > INTERPRETED_ENTRIES)
        chain = (policy, arena.move_starts, arena.targets, self.numbers)
        self._tree, self._last_tree = self._last_tree, self._tree
        if not _evaluate.run(*chain, self._edges, self._rows, self._tree, self._last_tree, order, compiled=compiled):
            raise Singular
        best = policy.copy()
        _improve.run(*chain, arena.deciders, arena.choice_starts, self._tree, tolerance, best, compiled=compiled)
        return best


@kernel_in_place
def _evaluate(
    policy: Vector,
    move_starts: Vector,
    targets: Vector,
    numbers: Discounting,
    edges: _Edges,
    rows: _Rows,
    tree: _Tree,
    last: _Tree,
    order: Order,
) -> bool:
    """Fill the tree. Says whether that worked."""
    size, edge_count = len(policy), 0
    for v in range(size + 1):
        rows.first_in[v], rows.in_degree[v], rows.edge_to[v], rows.foreseen[v] = _NONE, 0, _NONE, _NONE
        tree.sequence[v], tree.rank[v] = v, size
    for v in range(size):
        choice = policy[v]
        rows.first_out[v], rows.out_degree[v] = _NONE, 0
        rows.reward[v], rows.magnitude[v] = numbers.rewards[choice], abs(numbers.rewards[choice])
        rows.leak[v] = rows.leaving[v] = numbers.leaks[choice]
        for move in range(move_starts[choice], move_starts[choice + 1]):
            if targets[move] != v:
                edge_count = _add(v, targets[move], numbers.probabilities[move], edges, rows, edge_count)
    if not _eliminate_all(edges, rows, tree, last, order, edge_count):
        return False
    for place in range(size - 1, -1, -1):
        v = tree.sequence[place]
        _hang(v, size if order == Order.ANY else _likeliest(v, edges, rows), edges, rows, tree)
    return True


@helper
def _add(source: int, target: int, rate: Any, edges: _Edges, rows: _Rows, edge_count: int) -> int:
    """Add a rate to the row that is being changed. Returns the new number of edges."""
    rows.leaving[source] += rate
    edge = rows.edge_to[target]
    if edge != _NONE and edges.source[edge] == source:
        edges.rate[edge] += rate
        return edge_count
    edge = rows.edge_to[target] = edge_count
    edges.source[edge], edges.target[edge], edges.rate[edge] = source, target, rate
    edges.next_out[edge], rows.first_out[source] = rows.first_out[source], edge
    edges.next_in[edge], rows.first_in[target] = rows.first_in[target], edge
    rows.out_degree[source] += 1
    rows.in_degree[target] += 1
    return edge_count + 1


@helper
def _eliminate_all(edges: _Edges, rows: _Rows, tree: _Tree, last: _Tree, order: Order, edge_count: int) -> bool:
    """One scale of offsets after another, and within each the positions that add the fewest edges first."""
    size, done = len(tree.rank) - 1, 0
    largest, dearest = 0.0, 1  # the offset and the number of new edges that a pass accepts
    while done < size:
        smallest = np.inf
        for place in range(done, size):
            v = tree.sequence[place]
            if not rows.leaving[v] > 0:
                return False
            if rows.foreseen[v] == _NONE:
                rows.foreseen[v] = _foreseen_offset(v, edges, rows, last, order)
            offset, cost = rows.foreseen[v], rows.out_degree[v] * rows.in_degree[v]
            if offset > largest or cost > dearest:
                smallest = min(smallest, offset)
                continue
            if edge_count + cost > len(edges.rate):
                return False
            edge_count = _eliminate(v, edges, rows, tree, edge_count)
            tree.sequence[place], tree.sequence[done], tree.rank[v] = tree.sequence[done], v, done
            done += 1
        if smallest <= largest:
            dearest += dearest // 2 + 1
        else:
            largest, dearest = smallest * _SCALE, 1
    return True


@helper
def _foreseen_offset(v: int, edges: _Edges, rows: _Rows, last: _Tree, order: Order) -> Any:
    if order == Order.ANY:
        return 0.0
    total = rows.magnitude[v]
    if order == Order.BY_LAST_VALUES:
        parent, edge = _likeliest(v, edges, rows), rows.first_out[v]
        while edge != _NONE:
            total += edges.rate[edge] * abs(_difference(edges.target[edge], parent, last)[0])
            edge = edges.next_out[edge]
    return total / rows.leaving[v]


@helper
def _likeliest(v: int, edges: _Edges, rows: _Rows) -> int:
    """The successor with the highest rate, or the root if the leak is higher."""
    successor, highest = len(rows.leak) - 1, rows.leak[v]
    edge = rows.first_out[v]
    while edge != _NONE:
        if edges.rate[edge] > highest:
            successor, highest = edges.target[edge], edges.rate[edge]
        edge = edges.next_out[edge]
    return successor


@helper
def _eliminate(v: int, edges: _Edges, rows: _Rows, tree: _Tree, edge_count: int) -> int:
    """Put the equation of v into those of its remaining predecessors. Returns the new number of edges."""
    entering = rows.first_in[v]
    while entering != _NONE:
        u = edges.source[entering]
        if tree.rank[u] == len(tree.rank) - 1:  # u is not yet eliminated
            visits = edges.rate[entering] / rows.leaving[v]
            rows.reward[u] += visits * rows.reward[v]
            rows.leak[u] += visits * rows.leak[v]
            rows.magnitude[u] += visits * rows.magnitude[v]
            _open_row(u, entering, edges, rows)
            edge = rows.first_out[v]
            while edge != _NONE:
                if edges.target[edge] != u:
                    edge_count = _add(u, edges.target[edge], visits * edges.rate[edge], edges, rows, edge_count)
                edge = edges.next_out[edge]
        entering = edges.next_in[entering]
    edge = rows.first_out[v]
    while edge != _NONE:
        rows.in_degree[edges.target[edge]] -= 1
        edge = edges.next_out[edge]
    return edge_count


@helper
def _open_row(u: int, dropped: int, edges: _Edges, rows: _Rows) -> None:
    """Take one edge out of the row of u. Note where the others are, and sum them afresh."""
    edge, rows.first_out[u], rows.leaving[u] = rows.first_out[u], _NONE, rows.leak[u]
    rows.out_degree[u] -= 1
    rows.foreseen[u] = _NONE
    while edge != _NONE:
        following = edges.next_out[edge]
        if edge != dropped:
            edges.next_out[edge], rows.first_out[u] = rows.first_out[u], edge
            rows.edge_to[edges.target[edge]] = edge
            rows.leaving[u] += edges.rate[edge]
        edge = following


@helper
def _hang(v: int, parent: int, edges: _Edges, rows: _Rows, tree: _Tree) -> None:
    """Put v into the tree, which has all positions that were eliminated later."""
    leaked = rows.leak[v] * tree.value[parent]
    total, magnitude = rows.reward[v] - leaked, rows.magnitude[v] + abs(leaked)
    edge = rows.first_out[v]
    while edge != _NONE:
        difference, its_magnitude = _difference(edges.target[edge], parent, tree)
        total += edges.rate[edge] * difference
        magnitude += edges.rate[edge] * its_magnitude
        edge = edges.next_out[edge]
    tree.parent[v], tree.offset[v], tree.magnitude[v] = parent, total / rows.leaving[v], magnitude / rows.leaving[v]
    tree.value[v] = tree.value[parent] + tree.offset[v]


@helper
def _difference(u: int, v: int, tree: _Tree) -> Any:
    """The value of u minus that of v, and the magnitude of the terms behind it."""
    difference, magnitude = tree.value[u] - tree.value[v], abs(tree.value[u]) + abs(tree.value[v])
    if abs(difference) > _CLEAR_SHARE * magnitude:  # little cancels, so spare the walk
        return difference, magnitude
    difference = magnitude = 0
    while u != v:
        if tree.rank[u] < tree.rank[v]:
            difference, magnitude, u = difference + tree.offset[u], magnitude + tree.magnitude[u], tree.parent[u]
        else:
            difference, magnitude, v = difference - tree.offset[v], magnitude + tree.magnitude[v], tree.parent[v]
    return difference, magnitude


@kernel_in_place
def _improve(
    policy: Vector,
    move_starts: Vector,
    targets: Vector,
    numbers: Discounting,
    deciders: Vector,
    choice_starts: Vector,
    tree: _Tree,
    tolerance: Tolerance,
    best: Vector,
) -> None:
    for v in range(len(policy)):
        best_lead = tolerance.slack
        for choice in range(choice_starts[v], choice_starts[v + 1]):
            if choice == policy[v]:
                continue
            leaked = numbers.leaks[choice] * tree.value[v]
            lead, magnitude = numbers.rewards[choice] - leaked, abs(numbers.rewards[choice]) + abs(leaked)
            for move in range(move_starts[choice], move_starts[choice + 1]):
                difference, its_magnitude = _difference(targets[move], v, tree)
                lead += numbers.probabilities[move] * difference
                magnitude += numbers.probabilities[move] * its_magnitude
            if lead * deciders[v] > max(best_lead, tolerance.noise * magnitude):
                best[v], best_lead = choice, lead * deciders[v]
