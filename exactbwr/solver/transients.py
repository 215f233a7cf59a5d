"""The settings of the checker's pass over a time. Each attempt learns from the last how small the values are."""

import math
from collections import deque
from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import LimitError
from exactbwr.core.problems.transient import Transient, TransientProof
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping import doubles
from exactbwr.core.stepping.poisson import most_steps
from exactbwr.core.stepping.rows import Rows
from exactbwr.core.stepping.trace import Trace, can_trace, traced_values
from exactbwr.core.stepping.uniformisation import Uniformised
from exactbwr.graphs.levels import levels_within
from exactbwr.solver import pass_costs
from exactbwr.solver.grids import bits_of
from exactbwr.solver.instants import steady_marks, sweeps_for
from exactbwr.solver.precision import Precision
from exactbwr.solver.tuning import TUNING

_recent_traces: deque[Trace] = deque(maxlen=TUNING.kept_traces)  # so that a question for another time finds its pass


def solve_transient(problem: Transient, precision: Precision) -> tuple[TransientProof, Enclosure]:
    """A checked proof, and its bounds. They meet the precision, but for the width that `problem.last` has.

    Raises:
        LimitError: That would be too much work. The message says what would help.
    """
    if not problem.is_outermost:
        precision = Precision(precision.gap / 4, shows_all=True)
    search = _Search(problem, precision)
    try:
        while True:
            uniformised = search.next_attempt()
            values = _values(uniformised, precision)
            if search.learn(values):
                return uniformised.proof, values
    except LimitError as error:
        raise LimitError(f"{error}; {search.advice}") from None


def _values(uniformised: Uniformised, precision: Precision) -> Enclosure:
    watched = precision.scope
    if watched is None or precision.shows_all or len(watched) > TUNING.watched or not can_trace(uniformised):
        return uniformised.values()
    return traced_values(uniformised, watched, _recent_traces if uniformised.mean > TUNING.traced_steps else [])


class _Search:
    def __init__(self, problem: Transient, precision: Precision) -> None:
        self.problem, self.precision = problem, precision
        steady = steady_marks(problem)
        is_open = (steady == 0) & ~problem.is_fixed
        timed = Rows.of(problem.arena, np.flatnonzero(is_open & ~problem.is_instant))
        levels, self.has_instant_cycles = levels_within(problem.arena, is_open & problem.is_instant)
        self.least_rate = uniformisation_rate(timed.leaving_rates(problem.durations[timed.choices]))
        proof = TransientProof(steady, self.least_rate, 0, "doubles", 1, 0, levels, 1)
        self.plain = Uniformised(problem, proof)  # with the right rate and pieces, but not yet the right digits
        self.scope = np.flatnonzero(is_open) if precision.scope is None else precision.scope[is_open[precision.scope]]
        self.smallest = (self.plain.bound or Fraction(1)) * TUNING.first_size  # guesses at the values in the scope
        self.largest = self.smallest
        self.attempts = 0

    @property
    def advice(self) -> str:
        if self.plain.proof.pieces > 1:
            return "the best choices depend on the time that is left, so ask for a coarser --precision"
        fastest = f"the fastest state is left at a rate of about {float(min(self.least_rate, Fraction(10**300))):.3g}"
        return f"{fastest}. A shorter time or slower rates would help, or else --brief, or a coarser --precision"

    def next_attempt(self) -> Uniformised:
        """The cheapest way that should be precise enough."""
        plain, precision = self.plain, self.precision
        error = precision.gap * (self.smallest if precision.is_relative else 1) / 8
        share = precision.gap / (1 if precision.is_relative else self.largest) / 4
        steps = most_steps(plain.mean, doubles.PLACES) * plain.proof.pieces
        bits = bits_of((plain.bound + plain.step_reward * steps) / error)
        proof = replace(plain.proof, cutoff=bits + steps.bit_length())
        if self.has_instant_cycles:
            instants = np.concatenate([rows.positions for rows in plain.levels])
            digits = bits if self.attempts else bits_of(8 / precision.gap)  # at first, hope for large values
            proof = replace(proof, sweeps=sweeps_for(self.problem.arena, instants, digits + steps.bit_length()))
        updates = steps * (2 + len(plain.levels) * proof.sweeps)
        ways = [replace(proof, places=max(bits_of(updates / error), proof.cutoff))]
        if not plain.levels:
            ways.append(_squaring(plain, bits + TUNING.shown_bits * precision.shows_all))
        if proof.cutoff <= doubles.PLACES and plain.bound < doubles.LARGEST // steps and doubles.can_hold(plain.timed):
            wants_all = precision.shows_all or (precision.is_relative and precision.scope is None)
            in_doubles = replace(proof, cutoff=doubles.PLACES if wants_all and not plain.levels else proof.cutoff)
            roundings = plain.under(in_doubles).roundings(most_steps(plain.mean, in_doubles.cutoff))
            if doubles.relative_error(roundings) <= min(share, Fraction(1, 32)):
                ways.append(in_doubles)
        return min(map(plain.under, ways), key=pass_costs.seconds)

    def learn(self, values: Enclosure) -> bool:
        """Whether the bounds will do. If not, the next attempt is a better one."""
        precision, last, found = self.precision, self.problem.last, values[self.scope]
        if not len(self.scope) or found.is_exact:
            return True
        allowed = precision.allowed(found)
        if not last.is_exact:
            allowed += (last.high - last.low).max()
        widths = found.high - found.low
        if not (widths > allowed).any():
            return True
        self.attempts += 1
        if self.attempts > TUNING.transient_attempts:
            raise LimitError(f"the bounds are still too wide after {TUNING.transient_attempts} attempts")
        least, most = max(found.low.min(), precision.minute), found.high.max()
        was_known = self.smallest <= least if precision.is_relative else self.largest >= most
        if not was_known and precision.is_relative:  # without a lower bound, try twice the digits
            self.smallest = max(found.low.min() or self.smallest**2 / self.plain.bound, precision.minute) / 2
        elif not was_known:
            self.largest = 2 * most
        has_digits = not precision.is_relative or found.low.min() > 0
        if self.plain.levels and self.problem.arena.players and (was_known or has_digits):
            self._watch_the_clock(factor=2 * (widths / allowed).max())
        elif was_known:
            self.smallest, self.largest = self.smallest / TUNING.tightening, self.largest * TUNING.tightening
        return False

    def _watch_the_clock(self, factor: Fraction) -> None:
        """Both bounds come from players who misjudge the time. What they lose falls as 1 / (rate * pieces)."""
        proof, time = self.plain.proof, self.problem.time
        product = proof.rate * proof.pieces * min(max(math.ceil(factor), 4), TUNING.most_refinement)
        pieces = max(min(int(product / self.least_rate), math.isqrt(int(product * time / TUNING.steps_per_piece))), 1)
        rate = uniformisation_rate(Rationals.of([product / pieces]))
        self.plain = Uniformised(self.problem, replace(proof, rate=rate, pieces=pieces))


def uniformisation_rate(leaving_rates: Rationals) -> Fraction:
    """The highest of them, rounded up to a short number."""
    highest = leaving_rates.max() if leaving_rates.num.any() else Fraction(1)
    unit = Fraction(2) ** (highest.numerator.bit_length() - highest.denominator.bit_length() - TUNING.rate_bits)
    return math.ceil(highest / unit) * unit


def _squaring(plain: Uniformised, bits: int) -> TransientProof:
    """Each squaring doubles the error, and a product adds one unit for each position."""
    squarings = max(bits_of(plain.mean / TUNING.first_mean / TUNING.squared_pieces), 1)
    cutoff = bits + squarings + (TUNING.squared_pieces * 64 * (len(plain.timed.positions) + 1)).bit_length()
    cutoff += bits_of(1 / (plain.bound or Fraction(1)))
    return replace(plain.proof, cutoff=cutoff, places=cutoff, pieces=TUNING.squared_pieces, squarings=squarings)
