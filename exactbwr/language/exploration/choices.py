"""From a row of moves with fractions to a choice with integer weights, as kernel code."""

from exactbwr.core.integers import Array
from exactbwr.language.exploration.arithmetic import gcd, lowest_terms, product_fits
from exactbwr.language.exploration.machine import CHOICE, DENOMINATOR, FULL, STATUS, Machine, ask, copy
from exactbwr.language.exploration.space import CHOICES, MOVE_SIZE, MOVES, ROW, TARGET, Space
from exactbwr.language.expressions import MACHINE_INTEGER
from exactbwr.runtime.kernels import helper


@helper
def record(numbers: Array, row: int, numerator: int, denominator: int) -> None:
    if numerator != denominator:
        numbers[row, 0], numbers[row, DENOMINATOR] = numerator, denominator


@helper
def close_choice(m: Machine, s: Space) -> None:
    """The row becomes a choice, with ascending targets that do not repeat, as in Storm."""
    choice, first, size = s.counts[CHOICES], s.counts[MOVES], s.counts[ROW] * MOVE_SIZE
    if choice == len(s.totals) or first + s.counts[ROW] > len(s.targets):
        m.control[STATUS] = FULL
        return
    sort(s.row, size, MOVE_SIZE)
    count = 0
    for move in range(0, size, MOVE_SIZE):
        if not count or s.row[move + TARGET] != s.targets[first + count - 1]:
            s.targets[first + count] = s.row[move + TARGET]
            count += 1
        s.row[move + TARGET] = count - 1  # so that rows with the same weights are the same question
    is_reduced = False
    while True:
        numerator, denominator = _integer_weights(s, count)
        if denominator or is_reduced:
            break
        for move in range(0, size, MOVE_SIZE):
            s.row[move], s.row[move + DENOMINATOR] = lowest_terms(s.row[move], s.row[move + DENOMINATOR])
        is_reduced = True
    if not denominator:
        answer = ask(m, CHOICE, s.row, 0, size)
        if not answer:
            return
        numerator, denominator = m.memo[answer], m.memo[answer + DENOMINATOR]
        copy(m.memo, answer + 2, count, s.weights, first)
    record(s.totals, choice, numerator, denominator)
    s.counts[MOVES], s.counts[CHOICES], s.counts[ROW] = first + count, choice + 1, 0
    s.move_starts[choice + 1] = first + count


@helper
def _integer_weights(s: Space, count: int) -> tuple[int, int]:
    """Give the choice's `count` moves coprime weights. Returns the row's sum, with the denominator 0 on overflow."""
    first, size, common = s.counts[MOVES], s.counts[ROW] * MOVE_SIZE, s.row[DENOMINATOR]
    for move in range(MOVE_SIZE, size, MOVE_SIZE):
        denominator = s.row[move + DENOMINATOR]
        if denominator != common:
            factor = denominator // gcd(common, denominator)
            common = common * factor if product_fits(common, factor) else 0
    if not common:
        return 0, 0
    for i in range(first, first + count):
        s.weights[i] = 0
    total = 0
    for move in range(0, size, MOVE_SIZE):
        factor = 1 if s.row[move + DENOMINATOR] == common else common // s.row[move + DENOMINATOR]
        if not product_fits(s.row[move], factor) or total > MACHINE_INTEGER:
            return 0, 0
        s.weights[first + s.row[move + TARGET]] += s.row[move] * factor
        total += s.row[move] * factor
    divisor = s.weights[first]
    for i in range(first + 1, first + count):
        if divisor > 1:
            divisor = gcd(s.weights[i], divisor)
    for i in range(first, first + count if divisor > 1 else first):
        s.weights[i] //= divisor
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
