"""Averages where a play takes ages to leave some region, by way of a discount that is fainter still.

Under a discount there is one value to compare choices by, so strategy iteration cannot go in circles. That value times
the leak is nearly the gain. The rewards are perturbed a little, so that no two regions earn the same: floats could not
tell which of them is better. All of this is a proposal for the checker.
"""

import zlib
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import arf, ctx

from exactbwr.chains.arithmetic import power_above
from exactbwr.chains.float_solvers import Singular
from exactbwr.chains.state_reduction import Discounting, Order, StateReduction, Tolerance
from exactbwr.core import integers as ints
from exactbwr.core.arena import BLACK, WHITE, Arena
from exactbwr.core.integers import Array
from exactbwr.core.problems.average import Average, GainBias
from exactbwr.core.problems.bounds import Sides
from exactbwr.core.rationals import Rationals
from exactbwr.graphs.end_components import EndComponents, end_components
from exactbwr.runtime.progress import report
from exactbwr.solver.rounding import power_of_two
from exactbwr.solver.settling import Settler
from exactbwr.solver.tuning import TUNING


class Discounted(NamedTuple):
    """An optimal policy under a discount, with its values in multiples of `unit`. The gain is about value * leak."""

    policy: Array
    values: Array
    unit: Fraction
    leak: Fraction  # per unit of time


class VanishingDiscount:
    """Solves one problem under faint discounts: closely enough for bounds with this `gap`, or without one exactly."""

    def __init__(self, problem: Average, gap: Fraction | None) -> None:
        self.arena = arena = problem.arena
        durations = Rationals.full(arena.choice_count, 1) if problem.durations is None else problem.durations
        self.scale, self.time_scale = power_above(arena.largest_reward), power_above(durations.max())
        self.durations = durations / self.time_scale
        self.shortest_duration = self.durations[durations.num > 0].min()
        self.tolerance = min((gap or 0) * self.time_scale / self.scale, Fraction(1)) / TUNING.slack_share

    def in_floats(self, policy: Array) -> Array:
        """A better policy, which is mostly the best. Raises Singular if elimination fills in."""
        perturbation = max(float(self.tolerance), TUNING.least_perturbation)
        numbers = self._numbers(Rationals.floats, 2.0**-TUNING.leak_bits, perturbation)
        reduction = StateReduction(self.arena, numbers)
        slack = perturbation * float(self.shortest_duration) / TUNING.slack_share
        tolerance = Tolerance(TUNING.tree_noise, slack)
        policy = self._iterate(reduction, policy, tolerance, Order.BY_TIME)
        with suppress(Singular):
            for _ in range(TUNING.reorderings):
                policy = self._iterate(reduction, policy, tolerance, Order.BY_LAST_VALUES)
        return policy

    def in_long_floats(self, policy: Array, leak_bits: int) -> Discounted:
        """Under a leak of 2^-leak_bits. Raises Singular if elimination fills in."""
        slack = self.tolerance * self.shortest_duration
        grid = power_of_two(TUNING.slack_share / slack) if slack else 1
        bits = leak_bits + (grid.bit_length() if slack else leak_bits)
        with ctx.workprec(bits + 2 * TUNING.spare_bits):
            perturbation, long_slack = _long_floats(Rationals.of([self.tolerance, slack]))
            numbers = self._numbers(_long_floats, arf((1, -leak_bits)), perturbation)
            reduction = StateReduction(self.arena, Discounting(*map(list, numbers)))
            noise = arf((1, -bits - TUNING.spare_bits))
            policy = self._iterate(reduction, policy, Tolerance(noise, long_slack), Order.ANY)
            values = ints.integers([_whole(value * grid) for value in reduction.values])
        return Discounted(policy, values, self.scale / grid, Fraction(1, 2**leak_bits) / self.time_scale)

    def _numbers(self, converted: Callable[[Rationals], Array], leak: Any, perturbation: Any) -> Discounting:
        arena, durations = self.arena, converted(self.durations)
        shares = Rationals(np.random.default_rng(0).integers(-(2**30), 2**30, arena.choice_count), 2**30)
        rewards = converted(arena.expected_rewards / self.scale) + converted(shares) * durations * perturbation
        return Discounting(converted(arena.probabilities), rewards, durations * leak)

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


def _whole(number: arf) -> int:
    """Rounded down. This is far faster than `int`."""
    mantissa, exponent = map(int, number.man_exp())
    return mantissa << exponent if exponent >= 0 else mantissa >> -exponent


def discounted_bounds(problem: Average, solved: Discounted, gap: Fraction, leak_bits: int) -> Sides[GainBias] | None:
    """Bounds within `gap`, if the leak is faint enough. The discounted values are the bias."""
    arena, bounds = problem.arena, []
    is_flat = int(solved.values.max()) - int(solved.values.min()) <= gap / 4 / (solved.unit * solved.leak)
    for player in (WHITE, BLACK):
        live = arena.are_left(solved.policy, (player,))
        regions = EndComponents(np.zeros(arena.size, dtype=np.int64), live) if is_flat else end_components(arena, live)
        values = ints.widen(solved.values) * player
        least = values[ints.representatives(regions.group)]
        np.minimum.at(least, regions.group, values)
        staying = Rationals(least) * (solved.unit * solved.leak) - gap / 8
        gain = _guaranteed_gain(_collapsed(arena, live, regions, staying, gap), gap, leak_bits)[regions.group]
        bias = ints.integers((values - least[regions.group]) * player)
        settler = Settler(arena, solved.policy, problem.durations)
        bound = settler.bound(player, gain * player, bias, 1 / solved.unit, regions.is_inside)
        if bound is None:
            return None
        bounds.append(bound)
    return Sides(*bounds)


def _collapsed(arena: Arena, live: Array, regions: EndComponents, staying: Rationals, gap: Fraction) -> Arena:
    """The opponent's game, as Black's, with one position for each region.

    An end component has a loop that earns about `staying`. Every other choice earns less than any loop.
    """
    grid = power_of_two(256 / gap)
    loop_rewards = ints.widen((staying * grid).floor())
    low_reward = -2 * ints.magnitude(loop_rewards) - 256
    exits = np.flatnonzero(live & ~regions.is_inside)
    loops = np.unique(regions.group[arena.choice_sources[regions.is_inside]])
    moves, exit_starts = ints.segment_entries(arena.move_starts, exits)
    starts = np.append(exit_starts, len(moves) + 1 + np.arange(len(loops)))
    sources = np.append(regions.group[arena.choice_sources[exits]], loops)
    order, move_starts = ints.segment_entries(starts, sources.argsort(kind="stable"))
    return Arena(
        owners=np.full(len(staying), BLACK, dtype=np.int8),
        choice_starts=ints.offsets(np.bincount(sources)),
        move_starts=move_starts,
        targets=np.append(regions.group[arena.targets[moves]], loops)[order],
        weights=np.append(arena.weights[moves], np.ones_like(loops))[order],
        rewards=Rationals(ints.integers(np.append([low_reward] * len(moves), loop_rewards[loops])[order]), grid),
    )


def _guaranteed_gain(collapsed: Arena, gap: Fraction, leak_bits: int) -> Rationals:
    """Its expectation rises with every choice but the loops, since those choices earn less than the gain.

    So rule (a) holds with room for rounding, and rule (b) matters only inside the end components.
    """
    discount = VanishingDiscount(Average(collapsed), gap)
    solved = discount.in_long_floats(discount.in_floats(collapsed.first_choices.copy()), leak_bits)
    gain = Rationals(solved.values) * (solved.unit * solved.leak)
    if collapsed.size > 1:
        return gain
    grid = power_of_two(256 / gap)  # a constant needs no more digits than the gap
    return Rationals((gain * grid).floor(), grid)
