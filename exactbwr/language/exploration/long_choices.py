"""The choices whose weights the kernel could not bring to machine integers. Their rows wait in the memo."""

from typing import NamedTuple

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.exploration.long_numbers import replaced
from exactbwr.language.exploration.machine import DENOMINATOR, LENGTH, OPERANDS
from exactbwr.language.exploration.runner import Runner
from exactbwr.language.exploration.space import MOVE_SIZE, TARGET


class LongChoices(NamedTuple):
    choices: Array
    divisors: Array  # what the kernel divided each one's weights by
    rows: Array  # which of the distinct rows each has
    units: Rationals  # per distinct row: the probability or the rate that a weight of 1 stands for

    def totals(self, arena: Arena) -> Rationals:
        """The sum of each one's probabilities or rates."""
        moves, starts = ints.segment_entries(arena.move_starts, self.choices)
        sums = ints.multiply(ints.segment_sums(arena.weights[moves], starts), self.divisors)
        return self.units[self.rows] * Rationals(sums)


def with_long_choices(
    weights: Array, move_starts: Array, totals: Array, runner: Runner
) -> tuple[Array, LongChoices | None]:
    """All weights, from those that the kernel has left. The totals of the long choices are cleared."""
    # A long choice has no total, but its row's entry of the memo as the numerator, and -divisor as the denominator.
    choices = (totals[:, DENOMINATOR] < 0).nonzero()[0]
    if not len(choices):
        return weights, None
    entries, divisors = totals[choices, 0], -totals[choices, DENOMINATOR]
    totals[choices] = 0
    rows = ints.numbered(entries)
    row_weights, row_starts, units = _worked_out(entries[ints.representatives(rows)], runner)
    moves = ints.segment_entries(move_starts, choices)[0]
    long_weights, numerators = row_weights[ints.segment_entries(row_starts, rows)[0]], weights[moves]
    if numerators.max() > 1:
        long_weights = ints.integers(ints.multiply(long_weights, numerators))
    weights[moves] = 0  # which takes no object of its own
    return replaced(weights, moves, long_weights), LongChoices(choices, divisors, rows, units)


def _worked_out(entries: Array, runner: Runner) -> tuple[Array, Array, Rationals]:
    """The coprime weights of the rows at these entries of the memo, where each row's weights start, and their units."""
    memo = runner.machine.memo
    lengths = memo[entries + LENGTH] // MOVE_SIZE
    starts = ints.offsets(lengths)
    places_in_rows = np.arange(starts[-1]) - starts[:-1].repeat(lengths)
    words = (entries + OPERANDS).repeat(lengths) + MOVE_SIZE * places_in_rows  # where each move is in the memo
    shares = runner.long_numbers.rationals(memo[words], memo[words + DENOMINATOR])
    firsts = starts[:-1]
    common = np.lcm.reduceat(ints.widen(shares.dens), firsts)
    # The shares are in lowest terms. So the weights have the same gcd as the numerators, which are far shorter.
    divisors = np.gcd.reduceat(shares.num, firsts)
    weights = common.repeat(lengths) // shares.dens
    if shares.num.max() > 1:
        weights *= shares.num // divisors.repeat(lengths)

    places = memo[words + TARGET]  # among the choice's moves, after equal targets are merged
    move_starts = ints.offsets(places[starts[1:] - 1] + 1)
    weights = ints.segment_sums(weights, ints.offsets(np.bincount(move_starts[:-1].repeat(lengths) + places)))
    merged = np.flatnonzero(ints.lengths(move_starts) < lengths)  # the rows in which some moves were merged
    if len(merged):  # their sums may have a further common divisor
        moves, merged_starts = ints.segment_entries(move_starts, merged)
        further = np.gcd.reduceat(weights[moves], merged_starts[:-1])
        weights[moves] //= further.repeat(ints.lengths(merged_starts))
        divisors = replaced(divisors, merged, further * divisors[merged])
    return ints.integers(weights), move_starts, Rationals(ints.integers(divisors), ints.integers(common))
