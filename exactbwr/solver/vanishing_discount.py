"""Strategy iteration for a stiff game, in which a play takes ages to leave some region.

It runs under a discount that is fainter still, so every policy has finite values to compare choices by. Floats make
most of the switches. Long floats make the rest, and give values with all the digits that a proof needs.
"""

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import arf, ctx

from exactbwr.chains.arithmetic import power_above
from exactbwr.chains.float_solvers import Singular
from exactbwr.chains.state_reduction import Discounting, Order, StateReduction, Tolerance
from exactbwr.core import integers as ints
from exactbwr.core.arena import BLACK, Arena
from exactbwr.core.integers import Array
from exactbwr.core.problems.average import Average
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping.poisson import rounded_down
from exactbwr.runtime.progress import report
from exactbwr.solver.tuning import TUNING


class DiscountedValues(NamedTuple):
    """An optimal policy under a discount, with its values in multiples of `unit`."""

    policy: Array
    values: Array
    unit: Fraction
    leak: Fraction  # the rate at which the play stops, per unit of time


def fainter_leaks(arena: Arena, gap: Fraction | None) -> Iterator[int]:
    """The leaks to try, as negative powers of 2."""
    numbers = (arena.largest_reward.numerator, ints.magnitude(arena.totals), gap.denominator if gap else 1)
    bits = max(TUNING.leak_bits, 4 * sum(map(int.bit_length, numbers)))
    return (bits * 3**attempt for attempt in range(TUNING.fainter_leaks))


class VanishingDiscount:
    """One game, in which each choice earns a small `bonus` too. Improvements of at most `slack` are not made."""

    def __init__(self, problem: Average, bonus: Rationals, slack: Fraction) -> None:
        self.arena = arena = problem.arena
        durations = problem.times
        self.scale, self.time_scale = power_above(arena.largest_reward + abs(bonus).max()), power_above(durations.max())
        self.rewards, self.bonus = arena.expected_rewards / self.scale, bonus / self.scale
        self.durations, self.slack = durations / self.time_scale, min(slack / self.scale, Fraction(1))

    def in_floats(self, policy: Array) -> Array:
        """A better policy, which is mostly the best. Raises Singular if elimination fills in."""
        reduction = StateReduction(self.arena, self._numbers(Rationals.floats, 2.0**-TUNING.leak_bits))
        tolerance = Tolerance(TUNING.tree_noise, float(self.slack))
        policy = self._iterate(reduction, policy, tolerance, Order.BY_TIME)
        with suppress(Singular):
            for _ in range(TUNING.reorderings):
                policy = self._iterate(reduction, policy, tolerance, Order.BY_LAST_VALUES)
        return policy

    def in_long_floats(self, policy: Array, leak_bits: int) -> DiscountedValues:
        """Under a leak of 2^-leak_bits. Raises Singular if elimination fills in."""
        places = int(TUNING.slack_share / self.slack).bit_length()
        bits = leak_bits + places + TUNING.spare_bits
        with ctx.workprec(bits + TUNING.spare_bits):
            numbers = self._numbers(_long_floats, arf((1, -leak_bits)))
            reduction = StateReduction(self.arena, Discounting(*map(list, numbers)))
            tolerance = Tolerance(noise=arf((1, -bits)), slack=arf(self.slack.numerator) / self.slack.denominator)
            policy = self._iterate(reduction, policy, tolerance, Order.ANY)
            grid = arf((1, places))  # a product with a power of 2 is exact
            values = ints.integers([rounded_down(value * grid) for value in reduction.values])
        return DiscountedValues(policy, values, self.scale / 2**places, Fraction(1, 2**leak_bits) / self.time_scale)

    def _numbers(self, converted: Callable[[Rationals], Array], leak: Any) -> Discounting:
        rewards = converted(self.rewards) + converted(self.bonus)
        return Discounting(converted(self.arena.probabilities), rewards, converted(self.durations) * leak)

    def _iterate(self, reduction: StateReduction, policy: Array, tolerance: Tolerance, order: Order) -> Array:
        """Black replies fully before White switches. Floats can miss a reply, and so go in circles after all."""
        kind = "long floats" if order is Order.ANY else "floats"
        seen: set[int] = set()
        while (checksum := zlib.crc32(policy.data)) not in seen and len(seen) < TUNING.rounds + len(policy):
            seen.add(checksum)
            report(f"discounted strategy iteration in {kind}, round {len(seen):,}")
            best = reduction.best_choices(policy, tolerance, order)
            replies = np.where(self.arena.owners == BLACK, best, policy)
            policy = best if np.array_equal(replies, policy) else replies
        return policy


def _long_floats(numbers: Rationals) -> Array:
    pairs = zip(numbers.num.tolist(), numbers.dens.tolist(), strict=True)
    return np.array([arf(num) / den for num, den in pairs])
