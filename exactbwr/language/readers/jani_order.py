"""The order in which Storm lists the edges of a location. Certificates and Storm's schedulers number choices by it.

Storm appends each edge and then sorts by action with a quicksort, which shuffles equal keys beyond 16 entries. To
retrace that takes quadratic time, so it is done only where a state can show the result. Where the quicksort goes too
deep, Storm turns to a heapsort, which is not retraced.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from exactbwr.language.exploration.boxes import Boxes, separated
from exactbwr.language.expressions import Expression
from exactbwr.runtime.kernels import Vector, filled, helper, kernel

_STABLE = 16  # entries that are sorted by insertion alone
_MOST_INTERPRETED = 400
_MOST_SHUFFLED = 10_000  # a longer list keeps the file's order


class Order(NamedTuple):
    places: list[int]  # of the edges, in the file
    is_storms: bool  # whether each state is sure to have its edges in the same order as in Storm


def storm_order(actions: Sequence[int], guards: Sequence[Expression]) -> Order:
    """From the number of each edge's action. Edges that are never enabled together may come in any order."""
    by_action = sorted(range(len(actions)), key=actions.__getitem__)
    if len(actions) <= _STABLE or _exclude_each_other(actions, guards):
        return Order(by_action, is_storms=True)
    if len(actions) > _MOST_SHUFFLED:
        return Order(by_action, is_storms=False)
    shuffle = _shuffled.run_compiled if len(actions) > _MOST_INTERPRETED else _shuffled
    places, went_too_deep = shuffle(np.array(actions, dtype=np.int32))
    return Order(places.tolist(), is_storms=not went_too_deep)


def _exclude_each_other(actions: Sequence[int], guards: Sequence[Expression]) -> bool:
    """Whether the guards' intervals show that no state enables two edges with the same action."""
    by_action: dict[int, list[Expression]] = {}
    for action, guard in zip(actions, guards, strict=True):
        by_action.setdefault(action, []).append(guard)
    around = Boxes().around
    return all(len(own) == 1 or len(separated(list(map(around, own)))) == len(own) for own in by_action.values())


@kernel
def _shuffled(actions: Vector) -> Any:
    keys, order = actions.copy(), actions.copy()  # an edge's action and its place in the file move together
    goal = actions.copy()  # the keys so far, sorted
    ends = filled(len(actions) + 1, 0)  # of the spans that are yet to be sorted; the leftmost is on top
    depths = filled(len(actions) + 1, 0)  # how many cuts led to each of them
    went_too_deep = False
    for count in range(1, len(actions) + 1):
        order[count - 1] = place = count - 1
        while place and goal[place] < goal[place - 1]:
            _swap(goal, place, place - 1)
            place -= 1
        depth_limit = 2 * int(math.log2(count))  # that of GCC's `std::sort`
        first, top, ends[0], depths[0] = 0, 0, count, 0
        while top >= 0:
            end = ends[top]
            is_level = goal[first] == goal[end - 1]
            if end - first > _STABLE:
                went_too_deep |= depths[top] >= depth_limit
                depths[top] = depths[top + 1] = depths[top] + 1
                top += 1
                ends[top] = _cut_level(order, first, end) if is_level else _cut(keys, order, goal, first, end)
            else:
                if not is_level:
                    _sort_by_insertion(keys, order, first, end)
                first, top = end, top - 1
    return order, went_too_deep


@helper
def _cut(keys: Vector, order: Vector, goal: Vector, first: int, end: int) -> int:
    """Partition a span around the median of three keys. Returns where its second part begins."""
    median = _median(keys, first + 1, first + (end - first) // 2, end - 1)
    _swap(keys, first, median)
    _swap(order, first, median)
    pivot, left, right = keys[first], first + 1, end
    greater_from = _greater_from(keys, goal, first, end) if median == first + 1 else end
    while True:
        while keys[left] < pivot:
            left += 1
        right -= 1
        if greater_from <= right < end - 1:
            right = greater_from - 1
        while pivot < keys[right]:
            right -= 1
        if left >= right:
            return left
        _swap(keys, left, right)
        _swap(order, left, right)
        left += 1


@helper
def _greater_from(keys: Vector, goal: Vector, first: int, end: int) -> int:
    """A place from which all keys but the last are greater than the first, or else `end`.

    A small key at the end makes the pivot small, cut after cut. Looking at all keys each time would take cubic time.

    `goal` has the span's keys in sorted order. So the loop ends after as many places as there are keys up to the pivot,
    and `missing` counts those of them that lie further on. If that is only the last key, the rest are all greater.
    """
    place, missing = first, 0
    while place < end and goal[place] <= keys[first]:
        missing += keys[place] > keys[first]
        place += 1
    return place if missing == 1 and keys[end - 1] <= keys[first] else end


@helper
def _cut_level(order: Vector, first: int, end: int) -> int:
    """What `_cut` does where all keys are equal."""
    _swap(order, first, first + (end - first) // 2)
    for step in range((end - first - 1) // 2):
        _swap(order, first + 1 + step, end - 1 - step)
    return first + 1 + (end - first - 1) // 2


@helper
def _sort_by_insertion(keys: Vector, order: Vector, first: int, end: int) -> None:
    for place in range(first + 1, end):
        while place > first and keys[place] < keys[place - 1]:
            _swap(keys, place, place - 1)
            _swap(order, place, place - 1)
            place -= 1


@helper
def _swap(values: Vector, a: int, b: int) -> None:
    values[a], values[b] = values[b], values[a]


@helper
def _median(keys: Vector, a: int, b: int, c: int) -> int:
    x, y, z = keys[a], keys[b], keys[c]
    if x < y:
        return b if y < z else c if x < z else a
    return a if x < z else c if y < z else b
