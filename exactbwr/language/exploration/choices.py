"""From rows of waiting moves with fractions to choices with integer weights, as kernel code."""

from exactbwr.core.integers import Array
from exactbwr.language.exploration.arithmetic import gcd, lowest_terms, product_fits
from exactbwr.language.exploration.machine import CHOICE, DENOMINATOR, FULL, STATUS, Machine, entered
from exactbwr.language.exploration.space import (
    CLOSED,
    DONE_CHOICES,
    DONE_WAITING,
    IN_MEMO,
    MOVE_SIZE,
    MOVES,
    NUMBERED,
    PLACED,
    TARGET,
    Space,
)
from exactbwr.language.expressions import MACHINE_INTEGER
from exactbwr.runtime.kernels import helper


@helper
def record(numbers: Array, row: int, numerator: int, denominator: int) -> None:
    if numerator != denominator:
        numbers[row, 0], numbers[row, DENOMINATOR] = numerator, denominator


@helper
def close_choices(m: Machine, s: Space) -> None:
    """Those of the batch, which is then empty."""
    while s.counts[CLOSED] < s.counts[DONE_CHOICES]:
        choice, end = s.counts[CLOSED], s.move_starts[s.counts[CLOSED] + 1]
        if s.counts[MOVES] + end - s.counts[PLACED] > len(s.targets):
            m.control[STATUS] = FULL
            return
        row, targets = s.waiting[s.counts[PLACED] * MOVE_SIZE : end * MOVE_SIZE], s.targets[s.counts[MOVES] :]
        weights = s.weights[s.counts[MOVES] : s.counts[MOVES] + _merge_targets(row, targets)]
        numerator, denominator = _integer_weights(row, weights)
        if not denominator:
            numerator, denominator = entered(m, CHOICE, row, 0, len(row)), IN_MEMO
        if m.control[STATUS]:
            for move in range(0, len(row), MOVE_SIZE):  # as they were, for the next try
                row[move + TARGET] = targets[row[move + TARGET]]
            return
        record(s.totals, choice, numerator, denominator)
        s.counts[MOVES] += len(weights)
        s.move_starts[choice + 1], s.counts[PLACED], s.counts[CLOSED] = s.counts[MOVES], end, choice + 1
    s.counts[DONE_WAITING] = s.counts[NUMBERED] = s.counts[PLACED] = 0


@helper
def _merge_targets(row: Array, targets: Array) -> int:
    """List the row's targets in ascending order without repeats, as in Storm, and count them.

    In the row, each gives way to its place in that list. So rows with the same weights are the same question.
    """
    sort(row, len(row), MOVE_SIZE)
    count = 0
    for move in range(0, len(row), MOVE_SIZE):
        if not count or row[move + TARGET] != targets[count - 1]:
            targets[count] = row[move + TARGET]
            count += 1
        row[move + TARGET] = count - 1
    return count


@helper
def _integer_weights(row: Array, weights: Array) -> tuple[int, int]:
    """Set coprime weights, and return the row's sum. If that overflows even in lowest terms, its denominator is 0."""
    total, common = _over_common_denominator(row, weights)
    if not common:
        for move in range(0, len(row), MOVE_SIZE):
            row[move], row[move + DENOMINATOR] = lowest_terms(row[move], row[move + DENOMINATOR])
        total, common = _over_common_denominator(row, weights)
    divisor = weights[0] if common else 1
    for place in range(1, len(weights)):
        if divisor > 1:
            divisor = gcd(weights[place], divisor)
    if divisor > 1:
        for place in range(len(weights)):
            weights[place] //= divisor
    return total, common


@helper
def _over_common_denominator(row: Array, weights: Array) -> tuple[int, int]:
    """Set the numerators, and return their sum and the denominator; or two zeros."""
    common = row[DENOMINATOR]
    for move in range(MOVE_SIZE, len(row), MOVE_SIZE):
        denominator = row[move + DENOMINATOR]
        if denominator != common:
            factor = denominator // gcd(common, denominator)
            common = common * factor if product_fits(common, factor) else 0
    if not common:
        return 0, 0
    for place in range(len(weights)):
        weights[place] = 0
    total = 0
    for move in range(0, len(row), MOVE_SIZE):
        factor = 1 if row[move + DENOMINATOR] == common else common // row[move + DENOMINATOR]
        if not product_fits(row[move], factor) or total > MACHINE_INTEGER:
            return 0, 0
        weights[row[move + TARGET]] += row[move] * factor
        total += row[move] * factor
    return total, common


@helper
def sort(words: Array, size: int, width: int) -> None:
    """Shell's sort of the first `size` words, in records of `width` words whose last is the key."""
    gap = size // width
    while gap > 1:
        gap = gap // 3 + 1 if gap > 8 else 1
        step = gap * width
        for record in range(gap, size // width):
            key = record * width + width - 1
            while key >= step and words[key - step] > words[key]:
                for i in range(width):
                    words[key - i], words[key - i - step] = words[key - i - step], words[key - i]
                key -= step
