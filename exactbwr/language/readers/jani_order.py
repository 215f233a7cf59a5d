"""The order in which Storm lists the edges of a location. Certificates and Storm's schedulers number choices by it.

Storm appends each edge and then sorts by action with an introsort, which shuffles equal keys beyond 16 entries.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactbwr.runtime.kernels import Vector, filled, helper, kernel

_STABLE = 16  # entries that are sorted by insertion alone
_MOST_SHUFFLED = 10_000  # the cost is quadratic, for Storm too; a longer list keeps the file's order


def storm_order(actions: Sequence[int]) -> list[int]:
    """The edges' places in the file, given the number of each one's action."""
    if not _STABLE < len(actions) <= _MOST_SHUFFLED:
        return sorted(range(len(actions)), key=actions.__getitem__)
    shuffle = _shuffled.run_compiled if len(actions) > 400 else _shuffled
    return list(map(int, shuffle(np.array(actions, dtype=np.int64))))


@kernel
def _shuffled(keys: Vector) -> Any:
    order = filled(len(keys), 0)
    for count in range(1, len(keys) + 1):
        order[count - 1] = count - 1
        spans = [(0, count)]
        while spans:
            first, end = spans.pop()
            if end - first <= _STABLE:
                continue
            median = _median(keys, order, first + 1, first + (end - first) // 2, end - 1)
            order[first], order[median] = order[median], order[first]
            pivot, left, right = keys[order[first]], first + 1, end
            while True:
                while keys[order[left]] < pivot:
                    left += 1
                right -= 1
                while pivot < keys[order[right]]:
                    right -= 1
                if left >= right:
                    break
                order[left], order[right] = order[right], order[left]
                left += 1
            spans += [(first, left), (left, end)]
        for place in range(1, count):
            while place and keys[order[place]] < keys[order[place - 1]]:
                order[place], order[place - 1] = order[place - 1], order[place]
                place -= 1
    return order


@helper
def _median(keys: Vector, order: Vector, a: int, b: int, c: int) -> int:
    x, y, z = keys[order[a]], keys[order[b]], keys[order[c]]
    if x < y:
        return b if y < z else c if x < z else a
    return a if x < z else c if y < z else b
