"""One large block exactly: lifted from floats where they are good enough, and else by elimination."""

import heapq
from collections.abc import Callable
from contextlib import suppress

from flint import fmpq, fmpq_mat

from exactbwr.chains.float_solvers import Singular
from exactbwr.chains.lifting import Lifter, too_large
from exactbwr.runtime.progress import report

Solver = Callable[[list[fmpq]], list[fmpq]]

_DENSE = 60  # unknowns that FLINT solves faster than lifting would
_LARGEST_DENSE = 5000
_CHEAP_PIVOT = 40  # products


def exact_solver(size: int, rows: list[int], columns: list[int], entries: list[fmpq]) -> Solver:
    """A function from right-hand sides to solutions, for a non-singular matrix whose entries may repeat."""
    if size <= _DENSE:
        return _dense(size, rows, columns, entries)
    lifter = Lifter(size, rows, columns, entries)
    eliminated: list[Solver] = []

    def solve(right: list[fmpq]) -> list[fmpq]:
        if not any(right):
            return right
        if not eliminated:
            with suppress(Singular):
                return lifter.solve(right)
            eliminated.append(_eliminated(size, rows, columns, entries))
        return eliminated[0](right)

    return solve


def _dense(size: int, rows: list[int], columns: list[int], entries: list[fmpq]) -> Solver:
    matrix = fmpq_mat(size, size)
    for row, column, entry in zip(rows, columns, entries, strict=True):
        matrix[row, column] += entry
    return lambda right: matrix.solve(fmpq_mat(size, 1, right)).entries()


def _eliminated(size: int, rows: list[int], columns: list[int], entries: list[fmpq]) -> Solver:
    """Eliminate on the diagonal while that causes little fill, and leave the rest to FLINT."""
    matrix: dict[int, dict[int, fmpq]] = {i: {} for i in range(size)}
    users: list[set[int]] = [set() for _ in range(size)]
    for row, column, entry in zip(rows, columns, entries, strict=True):
        matrix[row][column] = matrix[row].get(column, 0) + entry
        users[column].add(row)

    def cost(i: int) -> int:
        return (len(matrix[i]) - 1) * (len(users[i]) - 1)

    queue, steps = sorted((cost(i), i) for i in range(size)), []
    while queue and queue[0][0] <= max(_CHEAP_PIVOT, len(matrix)):
        listed, i = heapq.heappop(queue)
        if i not in matrix or listed != cost(i) or not matrix[i].get(i):
            continue
        report(f"eliminating exactly, {len(matrix):,} unknowns left")
        pivot_row = matrix.pop(i)
        pivot = pivot_row.pop(i)
        factors = {row: matrix[row].pop(i) / pivot for row in users[i] - {i}}
        for column, entry in pivot_row.items():
            users[column] |= factors.keys()
            users[column].remove(i)
            for row, factor in factors.items():
                matrix[row][column] = matrix[row].get(column, 0) - factor * entry
        for changed in factors.keys() | pivot_row.keys():
            heapq.heappush(queue, (cost(changed), changed))
        steps.append((i, pivot, pivot_row, factors))
    if len(matrix) > _LARGEST_DENSE:
        raise too_large(size)
    place = {i: place for place, i in enumerate(matrix)}
    cells = [(place[i], place[j], entry) for i, row in matrix.items() for j, entry in row.items()]
    core = _dense(len(place), *map(list, zip(*cells, strict=True))) if cells else list

    def solve(right: list[fmpq]) -> list[fmpq]:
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
