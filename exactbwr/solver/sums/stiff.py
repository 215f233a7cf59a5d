"""Bounds on the sums of a stiff open game, under a vanishing discount. All of this is a proposal for the checker.

In each player's bound, every step costs that player a charge. The charge outweighs the discount and all rounding, so
rule (d) holds. It is also so small that no play lasts long enough to pay much.
"""

from collections.abc import Generator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from exactbwr.chains.float_solvers import Singular
from exactbwr.core.arena import BLACK, WHITE, Arena
from exactbwr.core.integers import Array
from exactbwr.core.problems.average import Average
from exactbwr.core.problems.bounds import Sides
from exactbwr.core.problems.total_reward import Potential
from exactbwr.core.rationals import Rationals
from exactbwr.graphs.end_components import collapsed, end_components
from exactbwr.solver.precision import Precision
from exactbwr.solver.sums.qualitative import Qualitative
from exactbwr.solver.tuning import TUNING
from exactbwr.solver.vanishing_discount import VanishingDiscount, fainter_leaks


def best_policy(qualitative: Qualitative, policy: Array) -> Array:
    """A progressive policy that is most likely optimal, unless the game is too wide for state reduction."""
    game = qualitative.open_game
    if not game.players:
        return policy
    with suppress(Singular):
        policy, _ = _charged(game, policy, WHITE, next(fainter_leaks(game, gap=None)))
    return qualitative.progressive(policy)


def candidates(
    qualitative: Qualitative, policy: Array, precision: Precision
) -> Generator[Sides[Potential], None, Array]:
    """Ever narrower bounds. Ends with a progressive policy."""
    game = qualitative.open_game
    with suppress(Singular):
        for leak_bits in fainter_leaks(game, precision.gap):
            policy, low = _charged(game, policy, WHITE, leak_bits)
            policy = qualitative.progressive(policy)
            if precision.is_relative and _hides_a_sum(qualitative, low, leak_bits, precision.scope):
                break
            yield qualitative.sides(policy, low, _upper_bound(game, policy, leak_bits))
    return policy


def _charge(game: Arena, leak_bits: int) -> Fraction:
    """It lies a third of the way from the leak to 1. So sums and plays may be that many bits long."""
    return (game.largest_reward or Fraction(1)) / (1 << leak_bits * 2 // 3)


def _hides_a_sum(qualitative: Qualitative, sums: Rationals, leak_bits: int, scope: Array | None) -> bool:
    """Whether a sum that matters is about as small as the charges. Then no leak is known to be faint enough."""
    is_wanted = np.isin(np.arange(len(sums)), qualitative.open_positions[slice(None) if scope is None else scope])
    is_wanted[-1] = False  # the end
    return bool((abs(sums[is_wanted]) < _charge(qualitative.open_game, leak_bits) * len(sums) ** 2).any())


def _upper_bound(game: Arena, policy: Array, leak_bits: int) -> Rationals:
    """White could collect Black's charge for ever in an end component without rewards. So each becomes one position."""
    live = game.are_left(policy, (BLACK,))
    group, is_inside = end_components(game, live & ~game.any_move(game.rewards.num != 0))
    is_kept = live & ~is_inside
    is_kept[-1] = True  # the end's loop
    whites_game, choices = collapsed(game, group, is_kept, WHITE)
    start = whites_game.first_choices.copy()
    played = np.flatnonzero(np.isin(choices, policy))
    start[whites_game.choice_sources[played]] = played
    _, sums = _charged(whites_game, start, BLACK, leak_bits, end=int(group[-1]))
    return sums[group]


def _charged(game: Arena, policy: Array, player: int, leak_bits: int, end: int = -1) -> tuple[Array, Rationals]:
    """An optimal policy and its sums, if `player` pays for each step before the position `end`."""
    charge = _charge(game, leak_bits)
    is_charged = np.ones(game.choice_count, dtype=np.int64)
    is_charged[game.first_choices[end]] = 0
    bonus = Rationals(is_charged) * (-player * charge)
    discount = VanishingDiscount(Average(game), bonus, slack=charge / TUNING.slack_share)
    if leak_bits <= TUNING.leak_bits:  # with a fainter one, floats could only spoil the policy
        policy = discount.in_floats(policy)
    solved = discount.in_long_floats(policy, leak_bits)
    return solved.policy, Rationals(solved.values) * solved.unit
