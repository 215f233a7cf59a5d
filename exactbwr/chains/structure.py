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
def paths(sources: Vector, successor: Vector) -> Any:
    """Which positions lie on the way from `sources` along sure moves."""
    is_passed = filled(len(successor), False)
    for v in sources:
        while v >= 0 and not is_passed[v]:
            is_passed[v], v = True, successor[v]
    return is_passed
