"""The transition matrix of a small chain over a long time, by squaring that of a short one.

All entries are rounded down to multiples of 2^-places. The true rows sum to 1, so what a row lacks bounds its error.
"""

from collections.abc import Iterator

import numpy as np
from flint import fmpz_mat

from exactbwr.core import integers as ints, limits
from exactbwr.core.arena import WHITE
from exactbwr.core.errors import LimitError
from exactbwr.core.integers import Array
from exactbwr.core.stepping.outward import Outward
from exactbwr.core.stepping.poisson import Poisson
from exactbwr.core.stepping.rows import Rows
from exactbwr.runtime.progress import report

_OVERHEAD = 20  # rows that a product costs, however small it is


class LowerMatrix:
    """It has a row and a column for each of some positions, and a last one for all others, which are never left."""

    def __init__(self, entries: fmpz_mat, places: int) -> None:
        self.entries, self.places = entries, places

    def __matmul__(self, other: "LowerMatrix") -> "LowerMatrix":
        product = self.entries * other.entries
        rounded = [entry >> self.places for entry in product.entries()]
        return LowerMatrix(fmpz_mat(product.nrows(), product.ncols(), rounded), self.places)

    def rows(self) -> Array:
        return np.array([[int(entry) for entry in row] for row in self.entries.tolist()], dtype=object)

    def expectations(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Bounds on E[x] from bounds on x, which is 0 at all other positions and nowhere negative."""
        one = 1 << self.places
        columns = fmpz_mat([*([a, b, 1] for a, b in zip(low, high, strict=True)), [0, 0, 1]])
        lower, upper, mass = LowerMatrix(self.entries * columns, self.places).rows()[:-1].T
        return lower // one, -(-(upper + (one - mass) * high.max()) // one)


def doublings(rows: Rows, poisson: Poisson) -> Iterator[LowerMatrix]:
    """The matrix for the time in which uniformised `rows` take `poisson` steps, for twice that time, and so on."""
    count, places = len(rows.positions), poisson.cutoff
    columns = np.where(np.isin(rows.targets, rows.positions), rows.positions.searchsorted(rows.targets), count)
    cells = np.zeros((count + 1, count + 1), dtype=object)
    np.add.at(cells, (ints.segment_of(rows.move_starts), columns), Outward(places, WHITE).vector(rows.probabilities))
    cells[count, count] = 1 << places
    one_step = LowerMatrix(fmpz_mat(cells.tolist()), places)

    matrix = LowerMatrix(fmpz_mat(count + 1, count + 1), places)
    for steps in reversed(range(poisson.end)):  # Horner's rule
        report(f"the matrix of a short time, {steps:,} terms left")
        matrix = one_step @ matrix
        for v in range(count + 1):
            matrix.entries[v, v] += poisson.weight(steps)
    while True:
        yield matrix
        matrix = matrix @ matrix


def require_affordable(size: int, products: int, bits: int) -> None:
    """Raises LimitError if so many products of matrices are too much work."""
    entries = (size + _OVERHEAD) ** 3
    if products * entries * max(bits, 64) * (1 + bits // limits.SHORT_BITS) > limits.SQUARING_WORK:
        raise LimitError(f"squaring a matrix of {size:,} state(s) to {bits:,} bits is too much work")
