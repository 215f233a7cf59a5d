"""A large sparse system in floats by iteration, where the factors of its matrix would fill in."""

from typing import Any

import numpy as np

from exactbwr.core.integers import Array
from exactbwr.runtime.kernels import LONG, Vector, filled, kernel

_ACCURACY = 1e-13  # of the residual, as a share of the right-hand side
_ROUGH = 1e-13  # a row's residual, as a share of its own unknown, that is worth refining
_SPARSE_ROW = 32  # entries on average, up to which an incomplete factorisation costs little
_REFINEMENTS = 3


class Krylov:
    """BiCGSTAB, on a matrix in sorted sparse rows. A long one is preconditioned by its LU factors, less all fill."""

    def __init__(self, matrix: Any) -> None:
        from scipy.sparse.linalg import LinearOperator

        self.matrix, self.preconditioner = matrix, None
        size = matrix.shape[0]
        if size >= LONG and matrix.nnz <= _SPARSE_ROW * size and matrix.diagonal().all():
            pattern = (matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32))
            factors = _incomplete_factors(*pattern, matrix.data.copy())
            self.preconditioner = LinearOperator(matrix.shape, lambda x: _divided(*pattern, *factors, x), dtype=float)

    def solve(self, right: Array, steps: int) -> Array | None:
        """None if that many steps are not enough.

        Iteration leaves an error that is small beside the largest entry. A solution of one sign, such as a vector of
        probabilities, is refined until even its tiny entries have their digits.
        """
        solution = self._iterated(right, steps, _ACCURACY)
        for _ in range(_REFINEMENTS):
            if solution is None or _has_both_signs(solution):
                break
            residual = right - self.matrix @ solution
            is_rough = np.abs(residual) > _ROUGH * np.abs(solution)
            if not is_rough.any():
                break
            wanted = _ROUGH / 100 * np.abs(solution[is_rough]).min() / np.abs(residual[is_rough]).max()
            if (correction := self._iterated(residual * is_rough, steps, max(wanted, _ACCURACY))) is None:
                break
            solution = solution + correction
        return solution

    def _iterated(self, right: Array, steps: int, accuracy: float) -> Array | None:
        from scipy.sparse.linalg import bicgstab

        if not (scale := np.abs(right).max()):
            return right
        right = right / scale
        start = np.random.default_rng(0).random(len(right)) * 1e-3  # from 0, a sparse right side breaks the method
        solution, failed = bicgstab(self.matrix, right, start, rtol=accuracy, maxiter=steps, M=self.preconditioner)
        allowed = 1000 * accuracy * max(1, np.abs(solution).max())
        if failed or not np.abs(self.matrix @ solution - right).max() <= allowed:
            return None
        return np.asarray(solution * scale)


def _has_both_signs(solution: Array) -> bool:
    return bool(min(solution.max(), -solution.min()) > 1e-9 * np.abs(solution).max())


@kernel
def _incomplete_factors(starts: Vector, columns: Vector, entries: Vector) -> Any:
    """Gaussian elimination that keeps to the matrix's own places. Returns both factors, and each pivot's place."""
    size = len(starts) - 1
    pivots, place_of = starts[:size].copy(), filled(size, -1)
    for i in range(size):
        for place in range(starts[i], starts[i + 1]):
            place_of[columns[place]] = place
        while columns[pivots[i]] < i:
            j = columns[pivots[i]]
            entries[pivots[i]] /= entries[pivots[j]]
            for above in range(pivots[j] + 1, starts[j + 1]):
                if place_of[columns[above]] >= 0:
                    entries[place_of[columns[above]]] -= entries[pivots[i]] * entries[above]
            pivots[i] += 1
        if not entries[pivots[i]]:
            entries[pivots[i]] = 1.0
        for place in range(starts[i], starts[i + 1]):
            place_of[columns[place]] = -1
    return entries, pivots


@kernel
def _divided(starts: Vector, columns: Vector, entries: Vector, pivots: Vector, right: Vector) -> Any:
    """`right`, divided by the lower factor and then by the upper."""
    x = right.copy()
    for i in range(len(x)):
        total = x[i]
        for place in range(starts[i], pivots[i]):
            total -= entries[place] * x[columns[place]]
        x[i] = total
    for i in range(len(x) - 1, -1, -1):
        total = x[i]
        for place in range(pivots[i] + 1, starts[i + 1]):
            total -= entries[place] * x[columns[place]]
        x[i] = total / entries[pivots[i]]
    return x
