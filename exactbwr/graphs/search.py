"""Searches in a directed graph, in which vertex v has the edges `starts[v]:starts[v + 1]` into `columns`."""

from typing import Any

import numpy as np

from exactbwr.core.integers import Array, segment_of
from exactbwr.runtime.kernels import Vector, filled, kernel


@kernel
def components(starts: Vector, columns: Vector) -> Any:
    """Tarjan's strongly connected components, each after all that it reaches.

    Returns the vertices in that order, where each component starts among them, and per vertex the first vertex of
    its component if that is closed, or else -1.
    """
    size = len(starts) - 1
    order, block_starts, anchor = filled(size, 0), filled(size + 1, 0), filled(size, -1)
    entered, low, edge = filled(size, 0), filled(size, 0), starts[:size].copy()
    calls, stack, leaks = filled(size, 0), filled(size, 0), filled(size, False)
    clock = height = placed = blocks = 0
    for root in range(size):
        depth = 0 if entered[root] else 1
        calls[0] = root
        while depth:
            v = calls[depth - 1]
            if not entered[v]:
                clock += 1
                entered[v], low[v], stack[height] = clock, clock, v
                height += 1
            while edge[v] < starts[v + 1] and low[columns[edge[v]]]:  # it is 0 until the vertex is entered
                reached = low[columns[edge[v]]]
                low[v], leaks[v] = min(low[v], reached), leaks[v] or reached > size
                edge[v] += 1
            if edge[v] < starts[v + 1]:
                calls[depth] = columns[edge[v]]
                depth += 1
                continue
            depth -= 1
            if low[v] == entered[v]:
                first, is_open, u = v, False, -1
                while u != v:
                    height -= 1
                    u = stack[height]
                    order[placed], low[u] = u, size + 1
                    first, is_open, placed = min(first, u), is_open or leaks[u], placed + 1
                if not is_open:
                    for i in range(block_starts[blocks], placed):
                        anchor[order[i]] = first
                blocks += 1
                block_starts[blocks] = placed
    return order, block_starts[: blocks + 1], anchor


def component_numbers(starts: Array, columns: Array) -> Array:
    """Per vertex, the number of its strongly connected component. No edge leads to a higher one."""
    order, block_starts, _ = components(starts, columns)
    numbers = np.empty(len(order), dtype=np.int64)
    numbers[order] = segment_of(block_starts)
    return numbers


@kernel
def reach(sources: Vector, starts: Vector, columns: Vector) -> Any:
    """Breadth-first search: the vertices in the order found, and each vertex's distance, or -1."""
    distance, queue, count = filled(len(starts) - 1, -1), filled(len(starts) - 1, 0), 0
    for v in sources:
        distance[v], queue[count], count = 0, v, count + 1
    head = 0
    while head < count:
        v, head = queue[head], head + 1
        for edge in range(starts[v], starts[v + 1]):
            if distance[columns[edge]] < 0:
                distance[columns[edge]], queue[count], count = distance[v] + 1, columns[edge], count + 1
    return queue[:count], distance
