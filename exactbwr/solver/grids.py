"""From floats to integers on a grid."""

from typing import Any

import numpy as np

from exactbwr.core.integers import Array


def power_of_two(least: Any) -> int:
    """The first one that is greater than `least`."""
    return 1 << int(least).bit_length()


def on_grid(values: Array, grid: int) -> Array:
    """About values * grid, as integers."""
    points = np.rint(values * float(grid))
    return points.astype(np.int64) if np.abs(points).max() < 2**62 else np.array(list(map(int, points)), dtype=object)
