"""One large block in floats: dense, sparse LU, or a Krylov method where the factors would fill in."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from exactbwr.model.integers import Array

_DENSE = 200  # unknowns
_WIDEST_FACTORED = 1200  # LU costs about the cube of the graph's width


class Singular(ArithmeticError):
    """Floats cannot solve this system."""


def float_solver(
    size: int, rows: Array, columns: Array, entries: Array, *, reused: bool = False
) -> Callable[[Array], Array]:
    """A function from right-hand sides to solutions. `reused` says that there will be hundreds of them."""
    if size <= _DENSE:
        return _dense_solver(size, rows * size + columns, entries, reused)
    from scipy.sparse import csc_array

    matrix = csc_array((entries, (rows, columns)), shape=(size, size))
    width = bandwidth(size, rows, columns)
    if width <= _WIDEST_FACTORED * (3 if reused else 0.4):
        return _factored(matrix)
    factors, by_rows = cache(lambda: _factored(matrix)), matrix.tocsr()

    def solve(right: Array) -> Array:
        if not factors.cache_info().currsize:
            with suppress(Singular):
                return _iterated(by_rows, right, 150 if width <= _WIDEST_FACTORED else 3000)
        if width > 4 * _WIDEST_FACTORED:
            raise Singular
        return factors()(right)

    return solve


def _dense_solver(size: int, cells: Array, entries: Array, reused: bool) -> Callable[[Array], Array]:
    """A model may have thousands of these, so the matrix is kept only where it is reused."""

    def solve(right: Array) -> Array:
        try:
            return np.linalg.solve(np.bincount(cells, entries, size * size).reshape(size, size), right)
        except np.linalg.LinAlgError:
            raise Singular from None

    return solve(np.eye(size)).__matmul__ if reused else solve


def bandwidth(size: int, rows: Array, columns: Array) -> int:
    """After a breadth-first reordering, leaving out the fullest column, which carries the gain."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    fullest = np.bincount(columns).argmax()
    is_kept = (rows != fullest) & (columns != fullest)
    rows, columns = rows[is_kept], columns[is_kept]
    pattern = csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=(size, size))
    rank = reverse_cuthill_mckee(pattern).argsort()
    return int(np.abs(rank[rows] - rank[columns]).max(initial=0))


def _factored(matrix: Any) -> Callable[[Array], Array]:
    from scipy.sparse.linalg import splu

    try:
        return splu(matrix, diag_pivot_thresh=0.01, relax=1, panel_size=1).solve  # type: ignore[no-any-return]
    except RuntimeError:
        raise Singular from None


def _iterated(matrix: Any, right: Array, steps: int) -> Array:
    from scipy.sparse.linalg import bicgstab

    if not (scale := np.abs(right).max()):
        return right
    start = (
        np.random.default_rng(0).random(len(right)) * 1e-3
    )  # from 0, a sparse right side makes the method break down
    solution, failed = bicgstab(matrix, right / scale, start, rtol=1e-13, maxiter=steps)
    if failed or not np.abs(matrix @ solution - right / scale).max() <= 1e-10 * max(1, np.abs(solution).max()):
        raise Singular
    return np.asarray(solution * scale)
