"""Choosing how the core bounds a chain's distribution at some times."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactbwr.core import limits
from exactbwr.core.arena import Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import LimitError
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping import distribution, doubles, squaring
from exactbwr.core.stepping.poisson import Poisson, most_steps
from exactbwr.core.stepping.rows import Rows
from exactbwr.solver import pass_costs
from exactbwr.solver.grids import bits_of
from exactbwr.solver.transients import uniformisation_rate
from exactbwr.solver.tuning import TUNING


def distributions(
    chain: Arena, durations: Rationals, start: int, times: Sequence[Fraction], gap: Fraction
) -> list[Enclosure]:
    """Bounds with a relative `gap` on every probability that is not minute.

    Raises:
        LimitError: That would be too much work.
    """
    chain = replace(chain.arena, rewards=Rationals.full(chain.move_count, 0))
    jumps = Rows.of(chain, np.arange(chain.size))
    rate = uniformisation_rate(jumps.leaving_rates(durations))
    rows = jumps.uniformised(durations, rate)
    bits = bits_of(4 / gap) + TUNING.distribution_bits

    cutoff = bits + bits_of(rate * max(times) + bits)
    steps = most_steps(rate * max(times), cutoff)
    in_doubles = pass_costs.in_doubles(steps, len(rows.targets))
    roundings = distribution.forward_roundings(rows, steps)
    suits_doubles = cutoff <= doubles.MOST_CUTOFF and doubles.suffice([rows], Fraction(1), roundings, gap / 4)
    suits_doubles &= steps * (len(rows.targets) + limits.MOVES_PER_STEP) <= limits.DOUBLE_MOVES

    unit = distribution.common_unit(times) or Fraction(1)
    unit /= 2 ** bits_of(rate * unit / TUNING.first_mean)
    squarings = bits_of(max(times) / unit)
    places = bits + squarings + bits_of(64 * (chain.size + 1))
    if suits_doubles and in_doubles < pass_costs.of_squaring(chain.size, squarings, places):
        return distribution.distributions_in_doubles(rows, start, [Poisson.of(rate * time, cutoff) for time in times])
    try:
        squaring.require_affordable(chain.size, squarings + most_steps(rate * unit, places), places)
    except LimitError as error:
        raise LimitError(f"{error}; a shorter time, slower rates or a coarser precision would help") from None
    multiples = [int(time / unit) for time in times]
    return distribution.distributions_by_squaring(rows, start, Poisson.of(rate * unit, places), multiples)
