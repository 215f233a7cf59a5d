"""Bounds on the average of a stiff game. Under a vanishing discount, a value times the leak is nearly the gain.

All of this is a proposal for the checker.
"""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactbwr.chains.float_solvers import Singular
from exactbwr.core import integers as ints
from exactbwr.core.arena import BLACK, WHITE, Arena
from exactbwr.core.integers import Array
from exactbwr.core.problems.average import Average, GainBias
from exactbwr.core.problems.bounds import Sides
from exactbwr.core.rationals import Rationals
from exactbwr.graphs.end_components import EndComponents, collapsed, end_components
from exactbwr.solver.averages.settling import Settler
from exactbwr.solver.grids import power_of_two
from exactbwr.solver.tuning import TUNING
from exactbwr.solver.vanishing_discount import DiscountedValues, VanishingDiscount, fainter_leaks

_GRID_POINTS = 256  # of a gain, within one gap


def policy_in_floats(problem: Average, policy: Array, gap: Fraction | None) -> Array:
    """A better policy, which is mostly the best. Raises Singular if elimination fills in."""
    longest = problem.times.max()
    noticeable = TUNING.finest_stiff_gap * (problem.arena.largest_reward or 1) / longest
    return _perturbed(problem, max(gap or noticeable, noticeable)).in_floats(policy)


def best_policy(problem: Average, policy: Array) -> Array:
    """A policy that is most likely optimal, unless the game is too wide for state reduction."""
    leak_bits = next(fainter_leaks(problem.arena, gap=None))
    with suppress(Singular):
        return _perturbed(problem, Fraction(1, 2**leak_bits)).in_long_floats(policy, leak_bits).policy
    return policy


def candidates(problem: Average, policy: Array, gap: Fraction) -> Generator[Sides[GainBias] | None, None, Array]:
    """Bounds under ever fainter discounts. Ends with the last policy."""
    with suppress(Singular):
        for leak_bits in fainter_leaks(problem.arena, gap):
            solved = _perturbed(problem, gap).in_long_floats(policy, leak_bits)
            policy = solved.policy
            yield _bounds(problem, solved, gap, leak_bits)
    return policy


def _perturbed(problem: Average, gap: Fraction) -> VanishingDiscount:
    """With rewards changed by far less than the gap, so that no two regions tie: floats could not tell which wins."""
    count, durations = problem.arena.choice_count, problem.times
    rate = gap / TUNING.slack_share
    shares = Rationals(np.random.default_rng(0).integers(-(2**20), 2**20, count), 2**20)
    slack = rate * durations[durations.num > 0].min() / TUNING.slack_share
    if not durations.num.all():  # no margin on the gain pays for instant choices, and a play may make very many
        slack /= 2**TUNING.spare_bits
    return VanishingDiscount(problem, shares * durations * rate, slack)


def _bounds(problem: Average, solved: DiscountedValues, gap: Fraction, leak_bits: int) -> Sides[GainBias] | None:
    """The discounted values are the bias. The gain must be constant on each end component of the live choices."""
    arena, gain_unit, bounds = problem.arena, solved.unit * solved.leak, []
    is_flat = (int(solved.values.max()) - int(solved.values.min())) * gain_unit <= gap / 4
    for player in (WHITE, BLACK):
        live = arena.are_left(solved.policy, (player,))
        regions = EndComponents(np.zeros(arena.size, dtype=np.int64), live) if is_flat else end_components(arena, live)
        values = ints.widen(solved.values) * player  # as if it were White's bound, against Black
        least = values[ints.representatives(regions.group)]
        np.minimum.at(least, regions.group, values)
        grid = power_of_two(_GRID_POINTS / gap)
        gain = Rationals(((Rationals(least) * gain_unit - gap / 8) * grid).floor(), grid)
        if not is_flat:
            gain = _guaranteed_gain(_opponents_game(arena, live, regions, gain, gap), gap, leak_bits)
        bias = ints.integers((values - least[regions.group]) * player)
        settler = Settler(arena, solved.policy, problem.durations)
        bound = settler.bound(player, gain[regions.group] * player, bias, 1 / solved.unit, regions.is_inside)
        if bound is None:
            return None
        bounds.append(bound)
    return Sides(*bounds)


def _opponents_game(arena: Arena, live: Array, regions: EndComponents, gains: Rationals, gap: Fraction) -> Arena:
    """Black's game on the regions. In an end component a loop earns its gain. All other choices earn far less."""
    inside = np.flatnonzero(regions.is_inside)
    _, firsts = np.unique(regions.group[arena.choice_sources[inside]], return_index=True)
    is_kept = live & ~regions.is_inside
    is_kept[inside[firsts]] = True
    game, choices = collapsed(arena, regions.group, is_kept, BLACK)
    far_less = Rationals.full(game.move_count, -2 * abs(gains).max() - gap)
    is_loop = regions.is_inside[choices][game.move_choices]
    return replace(game, rewards=gains[game.move_sources].where(is_loop, far_less).compact())


def _guaranteed_gain(game: Arena, gap: Fraction, leak_bits: int) -> Rationals:
    """The discounted value times the leak. Every choice but the loops earns less, so raises it in expectation.

    So rule (a) holds with room for rounding, and rule (b) matters only inside the end components.
    """
    problem = Average(game)
    policy = policy_in_floats(problem, game.first_choices.copy(), gap)
    solved = _perturbed(problem, gap).in_long_floats(policy, leak_bits)
    return Rationals(solved.values) * (solved.unit * solved.leak)
