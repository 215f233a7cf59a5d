"""One large block exactly: lifted from floats where they are good enough, and else by elimination."""

from contextlib import suppress

from flint import fmpq, fmpq_mat

from exactbwr.chains.elimination import Solver, eliminating_solver
from exactbwr.chains.float_solvers import Singular, bandwidth
from exactbwr.chains.lifting import Lifter, too_large

_DENSE = 60  # unknowns that FLINT solves faster than lifting would
_FULL = 400  # likewise, in a matrix that is full of long entries
_NARROW = 16  # a band in which elimination fills in little
_LARGEST_DENSE = 5000


def exact_solver(size: int, rows: list[int], columns: list[int], entries: list[fmpq]) -> Solver:
    """A function from right-hand sides to solutions, for a non-singular matrix whose entries may repeat."""
    if size <= _DENSE:
        return _dense(size, rows, columns, entries)
    lifter = Lifter(size, rows, columns, entries)
    if lifter.kind is object:  # long entries make lifting slow
        if size <= _FULL and 4 * len(entries) > size**2:
            return _dense(size, rows, columns, entries)
        if bandwidth(size, lifter.rows, lifter.columns, _NARROW) <= _NARROW:
            return eliminating_solver(size, rows, columns, entries, _dense)
    eliminated: list[Solver] = []

    def solve(right: list[fmpq]) -> list[fmpq]:
        if not any(right):
            return right
        if not eliminated:
            with suppress(Singular):
                return lifter.solve(right)
            eliminated.append(eliminating_solver(size, rows, columns, entries, _dense))
        return eliminated[0](right)

    return solve


def _dense(size: int, rows: list[int], columns: list[int], entries: list[fmpq]) -> Solver:
    if size > _LARGEST_DENSE:
        raise too_large(size)
    matrix = fmpq_mat(size, size)
    for row, column, entry in zip(rows, columns, entries, strict=True):
        matrix[row, column] += entry
    return lambda right: matrix.solve(fmpq_mat(size, 1, right)).entries()
