"""Finding the commands whose boxes hold a state, without looking at the others.

The index is a packed R-tree. A node has a bit for each of its children. For each term that their boxes confine, it has
a table from the term's value to the mask of the children that allow it. A small model's index has few nodes.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from exactbwr.core.integers import Array
from exactbwr.language.exploration.boxes import Box, clustered, hull
from exactbwr.language.expressions import Expression
from exactbwr.runtime.kernels import helper

FAN_OUT = 62
_IN_ORDER = 16 * FAN_OUT  # so few boxes stay in the commands' order, which spares sorting those that are found
_DENSE = 128  # a term with no more values in a node has a row for each

# The columns of `Index.nodes`. A leaf of the tree is a box, and has only its command, in the first column.
CHILDREN, ALL, FIRST_TEST, END_TEST = range(4)
# The columns of `Index.tests`
REGISTER, FIRST_ROW, LAST_ROW, LEAST, IS_DENSE = range(5)  # LEAST is the first row's value
# The columns of `Index.masks`. A row serves from its value up to that of the next, and a test's first row for all less.
FROM, ALLOWED = range(2)

_BIT_NUMBERS = np.zeros(67, dtype=np.int64)  # of a power of two, by its remainder modulo 67
_BIT_NUMBERS[[2**bit % 67 for bit in range(FAN_OUT)]] = range(FAN_OUT)


class Index(NamedTuple):
    nodes: Array  # the leaves first, and the root last; a node's children are consecutive
    tests: Array
    masks: Array
    leaves: int


def index_of(entries: Sequence[tuple[Box, int]], registers: Mapping[Expression, int]) -> Index:
    """From boxes with their commands, and the register that has each term's value."""
    if len(entries) > _IN_ORDER:
        entries = [entries[place] for place in clustered([box for box, _ in entries])]
    nodes = [(command, 0, 0, 0) for _, command in entries]
    level = [box for box, _ in entries]
    tests: list[tuple[int, ...]] = []
    masks, row_count = [np.zeros((0, 2), dtype=np.int64)], 0
    while len(level) > 1 or len(nodes) == len(entries):  # even one leaf, or none, gets a root
        first_child = len(nodes) - len(level)
        families = [level[first : first + FAN_OUT] for first in range(0, len(level) or 1, FAN_OUT)]
        for number, children in enumerate(families):
            first_test = len(tests)
            for term in dict.fromkeys(term for box in children for term in box):
                rows = _masks(term, children)
                masks.append(rows)
                is_dense = rows[-1, FROM] - rows[0, FROM] < len(rows)
                tests.append((registers[term], row_count, row_count + len(rows) - 1, rows[0, FROM], is_dense))
                row_count += len(rows)
            nodes.append((first_child + number * FAN_OUT, 2 ** len(children) - 1, first_test, len(tests)))
        level = list(map(hull, families))
    test_rows = np.array(tests, dtype=np.int64).reshape(-1, 5)
    return Index(np.array(nodes, dtype=np.int64), test_rows, np.concatenate(masks), len(entries))


def _masks(term: Expression, boxes: Sequence[Box]) -> Array:
    """The rows of one test."""
    anywhere = (term.low, term.high)
    lows, highs = np.array([box.get(term, anywhere) for box in boxes], dtype=np.int64).T
    edges = {edge for box in boxes if term in box for edge in (box[term][0], box[term][1] + 1)}
    first, last = min(edges) - 1, max(edges)
    values = np.arange(first, last + 1) if last - first <= _DENSE else np.array([first, *sorted(edges)])
    is_allowed = (lows <= values[:, None]) & (values[:, None] <= highs)
    return np.array([values, is_allowed @ (1 << np.arange(len(boxes)))]).T.copy()


@helper
def search(index: Index, registers: Array, found: Array) -> int:
    """List the command of each box that holds the registers' values, and count them. `found` has room for all nodes."""
    last = len(found) - 1
    visited, queued, count = 0, 1, 0  # the inner nodes queue up from the far end of `found`
    found[last] = len(index.nodes) - 1
    while visited < queued:
        node = found[last - visited]
        visited += 1
        bits, children = _allowed(index, node, registers), index.nodes[node, CHILDREN]
        while bits:
            lowest_bit = bits & -bits
            bits ^= lowest_bit
            child = children + int(_BIT_NUMBERS[lowest_bit % 67])
            if child < index.leaves:
                found[count] = index.nodes[child, CHILDREN]
                count += 1
            else:
                found[last - queued] = child
                queued += 1
    return count


@helper
def _allowed(index: Index, node: int, registers: Array) -> int:
    """The mask of the node's children."""
    bits = index.nodes[node, ALL]
    for test in range(index.nodes[node, FIRST_TEST], index.nodes[node, END_TEST]):
        value, first = registers[index.tests[test, REGISTER]], index.tests[test, FIRST_ROW]
        row = min(first + max(value - index.tests[test, LEAST], 0), index.tests[test, LAST_ROW])
        while not index.tests[test, IS_DENSE] and first < row:  # bisect
            middle = (first + row + 1) >> 1
            if index.masks[middle, FROM] <= value:
                first = middle
            else:
                row = middle - 1
        bits &= index.masks[row, ALLOWED]
    return bits  # type: ignore[no-any-return]
