"""Finding the commands whose boxes hold a state, without looking at the others.

The index is a packed R-tree. A node has a bit for each of its children. For each term that their boxes confine, it has
a table from the term's value to the mask of the children that allow it. A small model's index has few nodes.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.integers import Array
from exactbwr.language.exploration.boxes import Box, Intervals, as_intervals, clustered_intervals
from exactbwr.language.expressions import Expression
from exactbwr.runtime.kernels import helper

FAN_OUT = 62
_IN_ORDER = 16 * FAN_OUT  # so few boxes stay in the commands' order, which spares sorting those that are found
_DENSE = 128  # a term with no more values in a node has a row for each

# The columns of `Index.nodes`. ALL is the mask of all children, and FIRST_CHILD the place of the first.
FIRST_CHILD, ALL, FIRST_TEST, END_TEST = range(4)
COMMAND = 0  # the only column of a leaf, which stands for a box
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
    intervals, terms = as_intervals([box for box, _ in entries])
    level = np.zeros((len(entries), 4), dtype=np.int64)
    level[:, COMMAND] = [command for _, command in entries]
    if len(entries) > _IN_ORDER:
        order = np.array(clustered_intervals(intervals, terms, len(entries)))
        level = level[order]
        intervals = intervals._replace(boxes=order.argsort()[intervals.boxes])
    term_registers = np.array([registers[term] for term in terms], dtype=np.int64)
    index = Index(level, np.zeros((0, 5), dtype=np.int64), np.zeros((0, 2), dtype=np.int64), len(entries))
    count = len(entries)
    while True:  # even one leaf, or none, gets a root
        index, intervals = _with_parents(index, count, intervals, term_registers)
        count = -(-count // FAN_OUT)
        if count <= 1:
            return index


def _with_parents(index: Index, count: int, intervals: Intervals, registers: Array) -> tuple[Index, Intervals]:
    """Add a level above the last `count` nodes, whose boxes are the `intervals`. Returns the new nodes' boxes too."""
    firsts = np.arange(0, count or 1, FAN_OUT)
    all_children = (1 << np.minimum(count - firsts, FAN_OUT)) - 1

    # A parent has a test for each term that one of its children confines.
    keys = intervals.boxes // FAN_OUT * len(registers) + intervals.terms
    order = keys.argsort()
    children, terms, lows, highs = (column[order] for column in intervals)
    is_first = np.diff(keys[order], prepend=-1) != 0
    starts, tests = is_first.nonzero()[0], is_first.cumsum() - 1
    parents, terms = children[starts] // FAN_OUT, terms[starts]
    bits = 1 << children % FAN_OUT
    unconfined = all_children[parents] ^ np.bitwise_or.reduceat(bits, starts)
    masks, row_starts = _masks(tests, lows, highs, bits, unconfined)

    first_rows, last_rows = row_starts[:-1], row_starts[1:] - 1
    least = masks[first_rows, FROM]
    is_dense = masks[last_rows, FROM] - least == last_rows - first_rows
    old_rows = len(index.masks)
    new_tests = np.column_stack([registers[terms], old_rows + first_rows, old_rows + last_rows, least, is_dense])
    test_starts = len(index.tests) + parents.searchsorted(np.arange(len(firsts) + 1))
    nodes = np.column_stack([len(index.nodes) - count + firsts, all_children, test_starts[:-1], test_starts[1:]])
    index = index._replace(
        nodes=np.concatenate([index.nodes, nodes]),
        tests=np.concatenate([index.tests, new_tests]),
        masks=np.concatenate([index.masks, masks]),
    )
    hulls = Intervals(parents, terms, np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts))
    return index, Intervals(*(column[unconfined == 0] for column in hulls))


def _masks(tests: Array, lows: Array, highs: Array, bits: Array, unconfined: Array) -> tuple[Array, Array]:
    """The rows of all tests, and where those of each begin. An interval comes with its test and its child's bit."""
    # A bit turns on at the low end and off past the high end, which is the same place if the interval is empty.
    # One more endpoint, which turns nothing, gives each test its first row.
    starts = tests.searchsorted(np.arange(len(unconfined)))
    values = np.concatenate([lows, np.maximum(highs + 1, lows), np.minimum.reduceat(lows, starts) - 1])
    turned = np.concatenate([bits, bits, np.zeros_like(starts)])
    tests = np.concatenate([tests, tests, tests[starts]])
    order = np.lexsort((values, tests))
    values, tests = values[order], tests[order]
    allowed = np.bitwise_xor.accumulate(turned[order]) | unconfined[tests]

    # Of the endpoints at one value only the last makes a row. In a dense test, it is repeated up to the next value.
    endpoint_starts = tests.searchsorted(np.arange(len(unconfined) + 1))
    firsts, lasts = endpoint_starts[:-1], endpoint_starts[1:] - 1
    is_dense = values[lasts] - values[firsts] <= _DENSE
    gaps = np.diff(values, append=0)
    repeats = np.where(is_dense[tests], gaps, gaps > 0)
    repeats[lasts] = 1
    row_starts = ints.offsets(repeats)
    row_values = (values - row_starts[:-1]).repeat(repeats) + np.arange(row_starts[-1])
    return np.column_stack([row_values, allowed.repeat(repeats)]), row_starts[endpoint_starts]


@helper
def search(index: Index, registers: Array, found: Array) -> int:
    """List the command of each box that holds the registers' values, and count them. `found` has room for all nodes."""
    last = len(found) - 1
    visited, queued, count = 0, 1, 0  # the inner nodes queue up from the far end of `found`
    found[last] = len(index.nodes) - 1
    while visited < queued:
        node = found[last - visited]
        visited += 1
        bits, children = _allowed(index, node, registers), index.nodes[node, FIRST_CHILD]
        while bits:
            lowest_bit = bits & -bits
            bits ^= lowest_bit
            child = children + int(_BIT_NUMBERS[lowest_bit % 67])
            if child < index.leaves:
                found[count] = index.nodes[child, COMMAND]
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
