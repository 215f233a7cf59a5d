"""How long exact numbers can get, so that a user hears of it before the wait."""

import math
from typing import Any

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.integers import Array
from exactbwr.core.problems.induction import Induction
from exactbwr.graphs.search import components
from exactbwr.runtime.kernels import Vector, filled, kernel
from exactbwr.runtime.progress import report_long_numbers
from exactbwr.solver.tuning import TUNING


def announce_chain(arena: Arena, policy: Array) -> None:
    """Report it, if the exact values of a policy may be dear. Each random step on a play can add to a denominator."""
    totals = arena.totals[policy]
    own_digits = np.array(list(map(math.log10, totals))) if ints.is_wide(totals) else np.log10(totals)
    if not _is_dear(own_digits.sum(), count=arena.size):
        return
    moves, starts = ints.segment_entries(arena.move_starts, policy)
    targets = arena.targets[moves]
    order, block_starts, _ = components(starts, targets)
    digits = _heaviest_path(order, block_starts, starts, targets, own_digits)
    _announce(digits, count=arena.size)


def announce_induction(problem: Induction) -> None:
    """Likewise. Each step multiplies the denominator by that of all the probabilities."""
    digits_per_step = math.log10(math.lcm(*np.unique(problem.rows.totals).tolist()))
    _announce(digits_per_step * problem.steps, count=problem.arena.size * problem.steps / TUNING.steps_per_solve)


def _announce(digits: float, count: float) -> None:
    if _is_dear(digits, count):
        report_long_numbers(math.ceil(digits))


def _is_dear(digits: float, count: float) -> bool:
    return digits > TUNING.long_digits and digits * count > TUNING.dear_digits


@kernel
def _heaviest_path(order: Vector, block_starts: Vector, starts: Vector, targets: Vector, weights: Vector) -> Any:
    """The largest sum of the weights of all components along one path. Each component comes after all it reaches."""
    onward, heaviest = filled(len(order), 0.0), 0.0
    for block in range(len(block_starts) - 1):
        own, ahead = 0.0, 0.0
        for v in order[block_starts[block] : block_starts[block + 1]]:
            own += weights[v]
            for edge in range(starts[v], starts[v + 1]):
                ahead = max(ahead, onward[targets[edge]])
        for v in order[block_starts[block] : block_starts[block + 1]]:
            onward[v] = own + ahead
        heaviest = max(heaviest, own + ahead)
    return heaviest
