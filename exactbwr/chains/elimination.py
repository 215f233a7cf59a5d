"""Sparse Gaussian elimination on any kind of number, for blocks that floats cannot solve."""

import heapq
from collections.abc import Callable
from typing import Any

from exactbwr.chains.float_solvers import Singular
from exactbwr.runtime.progress import report

Solver = Callable[[list[Any]], list[Any]]

_PRODUCTS_PER_UNKNOWN, _PRODUCTS = 200, 3_000_000  # what may be spent where there is no dense solver


def eliminating_solver(
    size: int, rows: list[int], columns: list[int], entries: list[Any], dense: Callable[..., Solver] | None = None
) -> Solver:
    """Pivot on the diagonal, cheapest first. Once the fill grows, `dense` gets the rest."""
    matrix: dict[int, dict[int, Any]] = {i: {} for i in range(size)}
    users: list[set[int]] = [set() for _ in range(size)]
    for row, column, entry in zip(rows, columns, entries, strict=True):
        matrix[row][column] = matrix[row].get(column, 0) + entry
        users[column].add(row)

    def cost(i: int) -> int:
        return (len(matrix[i]) - 1) * (len(users[i]) - 1)

    queue, steps = sorted((cost(i), i) for i in range(size)), []
    budget = _PRODUCTS + _PRODUCTS_PER_UNKNOWN * size
    while queue and queue[0][0] <= (max(len(matrix), 40) if dense else budget // max(len(matrix) // 8, 1)):
        listed, i = heapq.heappop(queue)
        if i not in matrix or listed != cost(i) or not matrix[i].get(i):
            continue
        report(f"eliminating, {len(matrix):,} unknowns left")
        pivot_row, budget = matrix.pop(i), budget - listed
        pivot = pivot_row.pop(i)
        factors = {row: matrix[row].pop(i) / pivot for row in users[i] - {i}}
        for column, entry in pivot_row.items():
            users[column].update(factors)
            users[column].remove(i)
            for row, factor in factors.items():
                matrix[row][column] = matrix[row].get(column, 0) - factor * entry
        for changed in factors.keys() | pivot_row.keys():
            heapq.heappush(queue, (cost(changed), changed))
        steps.append((i, pivot, pivot_row, factors))
    place = {i: place for place, i in enumerate(matrix)}
    core: Solver = list
    if place:
        if dense is None:
            raise Singular
        cells = [(place[i], place[j], entry) for i, row in matrix.items() for j, entry in row.items()]
        core = dense(len(place), *zip(*cells, strict=True))

    def solve(right: list[Any]) -> list[Any]:
        x = list(right)
        for i, _, _, factors in steps:
            for row, factor in factors.items():
                x[row] -= factor * x[i]
        for i, value in zip(place, core([x[i] for i in place]), strict=True):
            x[i] = value
        for i, pivot, pivot_row, _ in reversed(steps):
            x[i] = (x[i] - sum(entry * x[column] for column, entry in pivot_row.items())) / pivot
        return x

    return solve
