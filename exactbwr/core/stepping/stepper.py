"""Making steps in doubles, on several cores. `doubles.py` accounts for their roundings.

The rows are cut into one block for each thread. Any thread may take any block of the current step, and the next step
begins when all blocks are done. Each row is summed by one thread, in one order, so the result is the same on any
machine.
"""

import math
import os
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from exactbwr.core.integers import Array
from exactbwr.runtime.kernels import INTERPRETED_ENTRIES, fetch_max, helper, is_compiling, kernel_in_place

TINY = 2.0**-800  # a positive number is never let fall below this, so it cannot underflow to 0

_MOVES_PER_BLOCK = 5_000  # with fewer, the threads would mostly wait for each other
_MOVES_PER_THREAD = 200_000  # in one call; fewer are done before a sleeping thread wakes
_MOVES_PER_STRETCH = 50_000_000  # a twentieth of a second
_LONGEST_STRETCH = 100_000  # steps
_MOST_THREADS = 4  # more would only wait for memory
_PATIENCE = 10_000  # looks for a free block, after which a thread lends its core for a nap
_NAP = 1e-4  # seconds
_NOWHERE = np.zeros(0, dtype=np.int64)


class Matrix(NamedTuple):
    """`Rows` in doubles. Unsigned indices need no test for negative ones."""

    positions: Array
    signs: Array
    choice_starts: Array
    rewards: Array
    move_starts: Array
    targets: Array
    probabilities: Array


class _Job(NamedTuple):
    """Some steps, which go from `even` to `odd` and back by turns."""

    even: Array
    odd: Array
    worth: Array
    watched: Array
    recorded: Array  # a row for each step
    block_starts: Array
    begun: Array  # per block, a number of steps
    done: Array  # likewise


class Stepper:
    """It is a `Step`, and can also make many steps at once. `steps` is about how many it will make in all."""

    def __init__(self, matrix: Matrix, steps: int) -> None:
        self._matrix, self._moves = matrix, len(matrix.targets)
        self._worth = np.zeros(len(matrix.rewards))
        self._is_compiled = is_compiling() or self._moves * steps > INTERPRETED_ENTRIES
        cores = min(os.cpu_count() or 1, _MOST_THREADS) if self._is_compiled else 1
        self._blocks = max(min(self._moves // _MOVES_PER_BLOCK, cores), 1)
        first_moves = matrix.move_starts[matrix.choice_starts]
        self._block_starts = first_moves.searchsorted(np.linspace(0, self._moves, self._blocks + 1)).astype(np.uint32)
        self._block_starts[-1] = len(matrix.positions)  # the last rows may have no moves
        self._pool = ThreadPoolExecutor(self._blocks)

    @property
    def stretch(self) -> int:
        """So many steps are over soon enough for the user to see progress, and to interrupt."""
        return min(_MOVES_PER_STRETCH // (self._moves + 1) + 1, _LONGEST_STRETCH)

    def __call__(self, after: Array, before: Array) -> Array:
        """If no row has a decision, what it returns means nothing."""
        self._run(after, before, 1, _NOWHERE)
        return self._worth

    def repeated(self, vector: Array, count: int, watched: Array = _NOWHERE) -> tuple[Array, Array]:
        """The vector after `count` steps; and its `watched` entries after 0, 1, ..., `count` - 1 of them."""
        even, odd = vector.copy(), vector.copy()
        recorded = self._run(even, odd, count, watched)
        return odd if count % 2 else even, recorded

    def _run(self, even: Array, odd: Array, count: int, watched: Array) -> Array:
        job = _Job(
            even,
            odd,
            self._worth,
            watched,
            recorded=np.zeros((count, len(watched))),
            block_starts=self._block_starts,
            begun=np.zeros(self._blocks, dtype=np.int64),
            done=np.zeros(self._blocks, dtype=np.int64),
        )
        for block in range(1, min(self._blocks, count * self._moves // _MOVES_PER_THREAD)):
            self._pool.submit(self._work, job, block)  # nobody waits for it: a late thread finds all blocks done
        self._work(job, 0)
        return job.recorded

    def _work(self, job: _Job, own_block: int) -> None:
        while not _take_blocks.run(self._matrix, job, own_block, compiled=self._is_compiled):
            time.sleep(_NAP)


@kernel_in_place
def _take_blocks(matrix: Matrix, job: _Job, own_block: int) -> bool:
    """Returns whether the job is done. If not, this thread has waited long for another, and holds no block."""
    blocks, looks = len(job.done), 0
    while looks < _PATIENCE:
        looks += 1
        step = len(job.recorded)
        for block in range(blocks):
            step = min(step, fetch_max(job.done, block, 0))
        if step == len(job.recorded):
            return True
        after, before = (job.odd, job.even) if step % 2 else (job.even, job.odd)
        for offset in range(blocks):
            block = (own_block + offset) % blocks
            if fetch_max(job.begun, block, step + 1) == step:  # this thread is the first to ask for it
                if block == 0:
                    for place in range(len(job.watched)):
                        job.recorded[step, place] = after[job.watched[place]]
                _step(matrix, job.block_starts[block], job.block_starts[block + 1], after, before, job.worth)
                fetch_max(job.done, block, step + 1)
                looks = 0
    return False


@helper
def _step(matrix: Matrix, first_row: int, end_row: int, after: Array, before: Array, worth: Array) -> None:
    if len(matrix.rewards) == len(matrix.positions):  # each row is one choice
        for row in range(first_row, end_row):
            before[matrix.positions[row]] = _worth(matrix, row, after)
        return
    for row in range(first_row, end_row):
        best = -math.inf
        for choice in range(matrix.choice_starts[row], matrix.choice_starts[row + 1]):
            worth[choice] = _worth(matrix, choice, after)
            best = max(best, matrix.signs[row] * worth[choice])
        before[matrix.positions[row]] = matrix.signs[row] * best


@helper
def _worth(matrix: Matrix, choice: int, after: Array) -> float:
    total: float = matrix.rewards[choice]
    for move in range(matrix.move_starts[choice], matrix.move_starts[choice + 1]):
        total += matrix.probabilities[move] * after[matrix.targets[move]]
    return TINY if 0 < total < TINY else total
