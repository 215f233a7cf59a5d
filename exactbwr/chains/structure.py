"""The shape of a chain, apart from its numbers.

A *hub* is a position whose choice has several moves, or the first position of a cycle without chance. Every other
position is a *link*: it leads to one hub in a fixed number of steps. Only hubs enter linear systems.
"""

from typing import Any

from exactbwr.runtime.kernels import Vector, filled, kernel


@kernel
def contract(policy: Vector, move_starts: Vector, targets: Vector) -> Any:
    """The hubs, and the links with each after its successor. Per position: successor, hub and steps to it."""
    size = len(policy)
    successor, hub_of, steps = filled(size, -1), filled(size, -1), filled(size, 0)
    hubs, queue, entering = filled(size, 0), filled(size + 1, 0), filled(size, 0)
    hub_count = count = head = 0
    for v in range(size):
        move = move_starts[policy[v]]
        if move_starts[policy[v] + 1] - move == 1:
            successor[v] = targets[move]
        else:
            hub_of[v], hubs[hub_count], entering[v] = hub_count, v, 1
            hub_count += 1
    for v in successor:
        if v >= 0:
            entering[v] += 1
    for v in range(size):
        queue[count] = v
        count += entering[v] == 0
    while head < count:  # peel off the links that nothing enters any more
        v, head = successor[queue[head]], head + 1
        entering[v] -= 1
        queue[count] = v
        count += entering[v] == 0
    for v in range(size):  # the links that remain lie on cycles
        if entering[v] and successor[v] >= 0:
            hub_of[v], hubs[hub_count], u = hub_count, v, successor[v]
            hub_count += 1
            while u != v:
                queue[count], entering[u], count = u, 0, count + 1
                u = successor[u]
    links = queue[:count][::-1].copy()
    for v in links:
        hub_of[v], steps[v] = hub_of[successor[v]], steps[successor[v]] + 1
    return hubs[:hub_count], links, successor, hub_of, steps


@kernel
def connect(hubs: Vector, hub_of: Vector, policy: Vector, move_starts: Vector, targets: Vector) -> Any:
    """The graph on the hubs: where each hub's edges start, and per edge its move and the hub that it leads to."""
    starts = filled(len(hubs) + 1, 0)
    for i in range(len(hubs)):
        starts[i + 1] = starts[i] + move_starts[policy[hubs[i]] + 1] - move_starts[policy[hubs[i]]]
    moves, columns = filled(starts[len(hubs)], 0), filled(starts[len(hubs)], 0)
    for i in range(len(hubs)):
        shift = move_starts[policy[hubs[i]]] - starts[i]
        for edge in range(starts[i], starts[i + 1]):
            moves[edge], columns[edge] = edge + shift, hub_of[targets[edge + shift]]
    return starts, moves, columns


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
            while edge[v] < starts[v + 1] and entered[columns[edge[v]]]:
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


@kernel
def paths(sources: Vector, successor: Vector) -> Any:
    """Which positions lie on the way from `sources` along sure moves."""
    is_passed = filled(len(successor), False)
    for v in sources:
        while v >= 0 and not is_passed[v]:
            is_passed[v], v = True, successor[v]
    return is_passed
