"""One large block in floats: dense, sparse LU, or a Krylov method where the factors would fill in."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from exactbwr.chains.krylov import Krylov
from exactbwr.core.integers import Array
from exactbwr.graphs.search import reach
from exactbwr.runtime.kernels import LONG

_DENSE = 200  # unknowns
_WIDEST_FACTORED = 1200  # LU costs about the cube of the graph's width
_MOST_STEPS = 3000  # of iteration, where factoring would be very dear
_STABLE = 1e-10  # the residual that factors may leave, as a share of the solution


class Singular(ArithmeticError):
    """Floats cannot solve this system."""


def float_solver(
    size: int, rows: Array, columns: Array, entries: Array, *, reused: bool = False
) -> Callable[[Array], Array]:
    """A function from right-hand sides to solutions. `reused` says that there will be hundreds of them."""
    if size <= _DENSE:
        return _dense_solver(size, rows * size + columns, entries, reused)
    from scipy.sparse import csr_array

    matrix = csr_array((entries, (rows.astype(np.int32), columns.astype(np.int32))), shape=(size, size))
    widest_at_once = _WIDEST_FACTORED * (3 if reused else 0.4)
    width = cache(lambda: bandwidth(size, rows, columns, widest_at_once))
    is_plainly_wide = size >= LONG and _least_width(matrix) > max(widest_at_once, _WIDEST_FACTORED)
    if not is_plainly_wide and width() <= widest_at_once:
        return _factored(matrix)
    factors, krylov = cache(lambda: _factored(matrix)), Krylov(matrix)
    steps = _MOST_STEPS if is_plainly_wide or width() > _WIDEST_FACTORED else width()

    def solve(right: Array) -> Array:
        if not factors.cache_info().currsize and (solution := krylov.solve(right, steps)) is not None:
            return solution
        if width() > 4 * _WIDEST_FACTORED:
            raise Singular
        return factors()(right)

    return solve


def _least_width(matrix: Any) -> float:
    """In a band of width w, at most 2 w d other vertices lie within the distance d. That is far cheaper to see."""
    distances = reach(np.zeros(1, dtype=np.int64), matrix.indptr, matrix.indices)[1]
    within = np.bincount(distances[distances > 0])[1:].cumsum()
    return float((within / (2 * np.arange(1, len(within) + 1))).max(initial=0))


def _dense_solver(size: int, cells: Array, entries: Array, reused: bool) -> Callable[[Array], Array]:
    """A model may have thousands of these, so the matrix is kept only where it is reused."""

    def solve(right: Array) -> Array:
        try:
            return np.linalg.solve(np.bincount(cells, entries, size * size).reshape(size, size), right)
        except np.linalg.LinAlgError:
            raise Singular from None

    return solve(np.eye(size)).__matmul__ if reused else solve


def bandwidth(size: int, rows: Array, columns: Array, enough: float) -> int:
    """Without the fullest column, which carries the gain. If it is more than `enough`, a better order is sought."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    fullest = np.bincount(columns).argmax()
    is_kept = (rows != fullest) & (columns != fullest)
    rows, columns = rows[is_kept], columns[is_kept]
    if (width := int(np.abs(rows - columns).max(initial=0))) <= enough:
        return width
    pattern = csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=(size, size))
    rank = reverse_cuthill_mckee(pattern).argsort()
    return int(np.abs(rank[rows] - rank[columns]).max(initial=0))


def _factored(matrix: Any) -> Callable[[Array], Array]:
    """Pivots on the diagonal keep the factors sparse. A trial shows whether they also let errors grow."""
    from scipy.sparse.linalg import splu

    factor = partial(splu, matrix.tocsc(), relax=1, panel_size=1)
    trial = np.random.default_rng(0).random(matrix.shape[0])
    try:
        solve: Callable[[Array], Array] = factor(diag_pivot_thresh=0.01).solve
        solution = solve(trial)
        if not np.abs(matrix @ solution - trial).max() <= _STABLE * np.abs(solution).max():
            solve = factor(diag_pivot_thresh=1).solve
    except RuntimeError:
        raise Singular from None
    return solve
