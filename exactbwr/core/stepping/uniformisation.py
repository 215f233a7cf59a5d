"""The pass that bounds a transient.

The process is made to step at one rate, with loops for the extra steps. Its value is then the mean of the values after
0, 1, 2, ... steps, under Poisson's weights. A player who is told the number of steps in advance does at least as well
as a real one, and a player who only counts them does at most as well. So those two give the bounds.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from exactbwr.core import limits
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import BrokenProof, LimitError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping import doubles, squaring
from exactbwr.core.stepping.doubles import Doubles, roundings_of
from exactbwr.core.stepping.outward import Outward, require_places
from exactbwr.core.stepping.poisson import Poisson, most_steps
from exactbwr.core.stepping.rows import Rows
from exactbwr.core.stepping.squaring import doublings
from exactbwr.core.stepping.stepper import Stepper
from exactbwr.runtime.progress import report

if TYPE_CHECKING:
    from exactbwr.core.problems.transient import Transient, TransientProof

_STEPS_PER_REPORT = 16  # a small step is quicker than a report


class Uniformised:
    """A transient under a proof. Raises BrokenProof unless the proof fits."""

    def __init__(self, problem: Transient, proof: TransientProof) -> None:
        arena = problem.arena
        self.problem = problem = problem.with_payoffs_of(proof.steady)
        if proof.rate <= 0:
            raise BrokenProof("the rate must be positive")
        if proof.steady.any():
            problem.require_steady(proof.steady > 0)
        self.is_open = ~problem.is_fixed & (proof.steady == 0)

        timed = Rows.of(arena, np.flatnonzero(self.is_open & ~problem.is_instant))
        durations = problem.durations[timed.choices]
        if (too_fast := timed.leaving_rates(durations) > proof.rate).any():
            raise BrokenProof("a position is left faster than at the rate", int(timed.positions[too_fast.argmax()]))
        self.timed = timed.uniformised(durations, proof.rate)

        instants = np.flatnonzero(self.is_open & problem.is_instant)
        instants = instants[proof.levels[instants].argsort(kind="stable")]
        levels = np.split(instants, np.flatnonzero(np.diff(proof.levels[instants])) + 1) if len(instants) else []
        self.levels = [Rows.of(arena, positions) for positions in levels]
        self.step_reward = self.timed.rewards.max() if self.timed.rewards.num.any() else Fraction(0)
        self.bound = problem.last.high.max() + self.step_reward * proof.rate * problem.time  # on every value
        self._adopt(proof)

    def under(self, proof: TransientProof) -> Uniformised:
        """The same under a proof with other digits, pieces or sweeps, which shares the work on the rows."""
        assert proof.steady is self.proof.steady
        assert proof.levels is self.proof.levels
        assert proof.rate == self.proof.rate
        other = copy.copy(self)
        other._adopt(proof)
        return other

    def _adopt(self, proof: TransientProof) -> None:
        require_places(proof.cutoff, "the cutoff")
        require_places(proof.squarings, "the number of squarings")
        if proof.places != "doubles":
            require_places(proof.places)
        if min(proof.pieces, proof.sweeps) < 1:
            raise BrokenProof("the pieces and the sweeps must be positive")
        if proof.places == "doubles" and proof.cutoff > doubles.MOST_CUTOFF:
            raise BrokenProof(f"in doubles the cutoff is at most {doubles.MOST_CUTOFF}")
        if proof.squarings and (self.levels or proof.places != proof.cutoff):
            raise BrokenProof("squaring needs as many places as the cutoff, and no instant choices")
        self.proof = proof
        self.mean: Fraction = proof.rate * self.problem.time / proof.pieces / 2**proof.squarings  # steps of one pass
        self._poisson: Poisson | None = None

    @property
    def poisson(self) -> Poisson:
        self._poisson = self._poisson or Poisson.of(self.mean, self.proof.cutoff)
        return self._poisson

    @property
    def is_trivial(self) -> bool:
        """Whether each position is worth just its last payoff."""
        return not self.levels and (self.mean == 0 or not self.is_open.any())

    def values(self) -> Enclosure:
        if self.is_trivial:
            return self.problem.last
        self.require_affordable()
        if self.proof.places == "doubles":
            return self.finished(self._in_doubles())
        found = self._squared() if self.proof.squarings else self._outward(self.problem.last, self.proof.pieces)
        most = Rationals.full(len(found), self.bound)
        return self.finished(replace(found, high=most.where(found.high > most, found.high)))

    def finished(self, values: Enclosure, positions: Array | slice = slice(None)) -> Enclosure:
        """From what a pass gives for some `positions`. Those that are not open have just their last payoff."""
        last, is_open = self.problem.last[positions], self.is_open[positions]
        low, high = values.low.where(is_open, last.low), values.high.where(is_open, last.high)
        return Enclosure(low, high, last.infinite, is_exact=last.is_exact and not is_open.any())

    def require_affordable(self) -> None:
        proof, size = self.proof, len(self.timed.positions)
        steps = most_steps(self.mean, proof.cutoff)
        if proof.squarings:
            with_vectors = proof.pieces // size  # so many products with a vector cost as much as one of matrices
            squaring.require_affordable(size, steps + proof.squarings + with_vectors, proof.cutoff)
            return
        moves = sum(len(rows.targets) + limits.MOVES_PER_STEP for rows in self.levels) * proof.sweeps
        moves += len(self.timed.targets) + limits.MOVES_PER_STEP
        if proof.places == "doubles":
            kind, most_moves = "doubles", limits.DOUBLE_MOVES
        else:
            bits = max(proof.places, proof.cutoff)
            kind, most_moves = f"numbers of {bits:,} bits", limits.TRANSIENT_MOVES // (1 + bits // limits.SHORT_BITS)
        if proof.pieces * steps * moves > most_moves:
            raise LimitError(
                f"{Decimal(proof.pieces * steps):.1e} steps on {Decimal(moves):.1e} moves in {kind} are too many"
            )

    def roundings(self, steps: int) -> int:
        """How many roundings deep a result in doubles lies, if each piece takes so many steps."""
        instant = sum(roundings_of(rows.longest) for rows in self.levels) * self.proof.sweeps
        return self.proof.pieces * (steps + 1) * (roundings_of(self.timed.longest) + instant + roundings_of(1))

    def largest_value(self, steps: int) -> Fraction:
        """That a pass meets, if each piece takes so many steps."""
        return self.bound + steps * self.step_reward

    def doubles(self) -> Doubles:
        return Doubles(self.largest_value(self.poisson.end), self.roundings(self.poisson.end))

    def missing(self, pieces: int) -> Fraction:
        """What rounding Poisson's weights can take from a value. A later piece starts from what earlier ones earned."""
        at_start = self.bound if pieces > 1 else self.problem.last.high.max()
        return pieces * self.poisson.missing(at_start, self.step_reward)

    def _in_doubles(self) -> Enclosure:
        last, pieces, arithmetic = self.problem.last, self.proof.pieces, self.doubles()
        low = high = Pass(self, arithmetic, WHITE).values(last.low, pieces)
        if self.levels or not last.is_exact:
            high = Pass(self, arithmetic, BLACK).values(last.high, pieces)
        return arithmetic.enclosure(low, high, missing=self.missing(pieces))

    def _outward(self, last: Enclosure, pieces: int) -> Enclosure:
        places = self.proof.places
        assert places != "doubles"
        down, up = Outward(places, WHITE), Outward(places, BLACK)
        low = Pass(self, down, WHITE).values(last.low, pieces)
        high = Pass(self, up, BLACK).values(last.high, pieces) + up.vector(Rationals.full(1, self.missing(pieces)))
        return Enclosure.between(down.numbers(low), up.numbers(high))

    def _squared(self) -> Enclosure:
        """Over any time, a value is what is earned meanwhile plus the expected value among the open positions after it.

        A position that is not open counts as earning its payoff once.
        """
        proof, last, positions = self.proof, self.problem.last, self.timed.positions
        down, up = Outward(proof.cutoff, WHITE), Outward(proof.cutoff, BLACK)
        only_ended = replace(last, low=last.low.masked(~self.is_open), high=last.high.masked(~self.is_open))
        in_a_short_time = self._outward(only_ended, pieces=1)[positions]
        earned = np.array([down.vector(in_a_short_time.low), up.vector(in_a_short_time.high)])
        matrices = doublings(self.timed, self.poisson)
        for count, matrix in enumerate(islice(matrices, proof.squarings)):
            report(f"squaring the matrix, {count + 1:,} of {proof.squarings:,} times")
            earned = earned + matrix.expectations(*earned)
        matrix = next(matrices)
        values = np.array([down.vector(last.low), up.vector(last.high)])
        for _ in range(proof.pieces):
            values[:, positions] = earned + matrix.expectations(*values[:, positions])
        return Enclosure.between(down.numbers(values[0]), up.numbers(values[1]))


class Pass:
    """Computes one player's bound, but for what rounding Poisson's weights takes from it."""

    def __init__(self, uniformised: Uniformised, arithmetic: Doubles | Outward, player: int) -> None:
        self.uniformised, self.arithmetic, self.player = uniformised, arithmetic, player
        self._steps_made, self._all_steps = 0, uniformised.proof.pieces * uniformised.poisson.end
        self._step = arithmetic.step(uniformised.timed)
        self._levels = [(rows.positions, arithmetic.step(rows)) for rows in uniformised.levels]

    def values(self, last: Rationals, pieces: int) -> Array:
        must_count = self._levels and self.player in self.uniformised.problem.arena.players
        vector = self.arithmetic.vector(last)
        for _ in range(pieces):
            vector = self._counting(vector) if must_count else self._told(vector)
        return vector

    def _told(self, last: Array) -> Array:
        """The mean of the values with 0, 1, 2, ... steps to go."""
        poisson = self.uniformised.poisson
        after, skipped = self._skip_unweighted(last)
        total, before = last * 0, last.copy()
        for steps in range(skipped, poisson.end):
            self._decide(after, spare=before)
            if steps >= poisson.first:
                total += self.arithmetic.weighted(poisson.weight(steps), poisson.cutoff, after)
            self._advance(after, before)
            after, before = before, after
        return total

    def _skip_unweighted(self, last: Array) -> tuple[Array, int]:
        """A chain in doubles makes the steps before the first weight in long stretches. Returns how many it made."""
        vector, first = last.copy(), self.uniformised.poisson.first
        if self._levels or not isinstance(self._step, Stepper):
            return vector, 0
        for count in stretches(self._step, self._steps_made, self._steps_made + first, self._all_steps):
            vector, _ = self._step.repeated(vector, count)
        self._steps_made += first
        return vector, first

    def _advance(self, after: Array, before: Array) -> None:
        report_step(self._steps_made, self._all_steps)
        self._steps_made += 1
        self._step(after, before)

    def _counting(self, last: Array) -> Array:
        """After each step, the time may be up with the weight of that many steps. No reward is earned on the way."""
        poisson = self.uniformised.poisson
        after, before = last * 0, last * 0
        for steps in reversed(range(poisson.end)):
            before[:] = after
            self._advance(after, before)
            before += self.arithmetic.weighted(poisson.weight(steps), poisson.cutoff, last)
            self._decide(before, spare=after)
            after, before = before, after
        return after

    def _decide(self, vector: Array, spare: Array) -> None:
        """Work out the instant positions, from a start that is on the safe side of the bound."""
        start = vector.max() if self._levels and self.player == BLACK else 0
        for positions, _ in self._levels:
            vector[positions] = start
        for _ in range(self.uniformised.proof.sweeps if self._levels else 0):
            for positions, step in self._levels:
                step(vector, spare)
                vector[positions] = spare[positions]


def stretches(stepper: Stepper, made: int, end: int, total: int) -> Iterator[int]:
    """Split the steps from `made` to `end` into stretches. Report each, and yield its length."""
    for count in range(made, end, stepper.stretch):
        _report(count, total)
        yield min(stepper.stretch, end - count)


def report_step(made: int, total: int) -> None:
    if made % _STEPS_PER_REPORT == 0:
        _report(made, total)


def _report(made: int, total: int) -> None:
    report(f"uniformisation, step {made + 1:,} of {total:,}")
