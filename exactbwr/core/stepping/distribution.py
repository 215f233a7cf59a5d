"""Where a chain in continuous time is at several times, from one start. All of them share one pass."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import fmpz_mat

from exactbwr.core import integers as ints
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping.doubles import Doubles, roundings_of
from exactbwr.core.stepping.poisson import Poisson
from exactbwr.core.stepping.rows import Rows
from exactbwr.core.stepping.squaring import LowerMatrix, doublings
from exactbwr.core.stepping.stepper import Matrix
from exactbwr.core.stepping.uniformisation import report_step
from exactbwr.runtime.progress import report


def forward_roundings(rows: Rows, steps: int) -> int:
    """How many roundings deep a result lies, in a pass on the transposed rows."""
    entering = int(np.bincount(rows.targets).max())
    return (steps + 1) * (roundings_of(entering) + roundings_of(1))


def distributions_in_doubles(rows: Rows, start: int, counts: Sequence[Poisson]) -> list[Enclosure]:
    """After each of some numbers of steps. The uniformised `rows` are those of all positions."""
    steps, size = max(poisson.end for poisson in counts), len(rows.positions)
    doubles = Doubles(Fraction(1), forward_roundings(rows, steps), spread=size)
    step = doubles.step_of(_transposed(doubles.matrix(rows)))
    now, following = np.zeros(size), np.zeros(size)
    now[start] = 1.0
    totals = np.zeros((len(counts), size))
    firsts, ends = np.array([(poisson.first, poisson.end) for poisson in counts]).T
    for count in range(steps):
        report_step(count, steps)
        for index in np.flatnonzero((firsts <= count) & (count < ends)).tolist():
            totals[index] += doubles.weighted(counts[index].weight(count), counts[index].cutoff, now)
        step(now, following)
        now, following = following, now
    missing = [poisson.missing(at_start=Fraction(1), per_step=Fraction(0)) for poisson in counts]
    return [doubles.enclosure(total, total, missing=mass) for total, mass in zip(totals, missing, strict=True)]


def _transposed(matrix: Matrix) -> Matrix:
    """Of a chain without rewards, with a row for every position."""
    targets, starts = matrix.targets, matrix.move_starts.astype(np.int64)
    by_target = targets.argsort(kind="stable")
    return matrix._replace(
        move_starts=ints.offsets(np.bincount(targets, minlength=len(matrix.positions))).astype(np.uint32),
        targets=ints.segment_of(starts)[by_target].astype(np.uint32),
        probabilities=matrix.probabilities[by_target],
    )


def distributions_by_squaring(rows: Rows, start: int, unit: Poisson, multiples: Sequence[int]) -> list[Enclosure]:
    """After some `multiples` of the time in which the rows take a `unit` number of steps."""
    size, one = len(rows.positions), 1 << unit.cutoff
    lower = np.zeros((len(multiples), size + 1), dtype=object)
    lower[:, start] = one
    bits = max(multiples).bit_length()
    for bit, matrix in zip(range(bits), doublings(rows, unit), strict=False):
        report(f"squaring the matrix, {bit + 1:,} of {bits:,} times")
        if moving := [index for index, multiple in enumerate(multiples) if multiple >> bit & 1]:
            lower[moving] = (LowerMatrix(fmpz_mat(lower[moving].tolist()), unit.cutoff) @ matrix).rows()
    return [
        Enclosure.between(Rationals(row[:size], one), Rationals(row[:size] + (one - row.sum()), one)) for row in lower
    ]


def common_unit(times: Sequence[Fraction]) -> Fraction:
    """The longest time of which all are whole multiples."""
    den = math.lcm(*(time.denominator for time in times))
    return Fraction(math.gcd(*(int(time * den) for time in times)), den)
