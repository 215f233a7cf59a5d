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
from exactbwr.solver.sums.qualitative import Qualitative
from exactbwr.solver.tuning import TUNING
from exactbwr.solver.vanishing_discount import VanishingDiscount, fainter_leaks


def candidates(
    qualitative: Qualitative, policy: Array, gap: Fraction | None
) -> Generator[Sides[Potential], None, Array]:
    """Ever narrower bounds. Ends with a progressive policy, which is all that it seeks if there is no gap."""
    game = qualitative.open_game
    with suppress(Singular):
        for leak_bits in fainter_leaks(game, gap):
            policy, low = _charged(game, policy, WHITE, leak_bits)
            policy = qualitative.progressive(policy)
            if gap is None:
                break
            yield qualitative.sides(policy, low, _upper_bound(game, policy, leak_bits))
    return policy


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
    return _charged(whites_game, start, BLACK, leak_bits, end=int(group[-1]))[1][group]


def _charged(game: Arena, policy: Array, player: int, leak_bits: int, end: int = -1) -> tuple[Array, Rationals]:
    """An optimal policy and its sums, if `player` pays for each step before the position `end`."""
    charge = (game.largest_reward or Fraction(1)) / 2 ** (leak_bits * 2 // 3)
    is_charged = np.ones(game.choice_count, dtype=np.int64)
    is_charged[game.first_choices[end]] = 0
    bonus = Rationals(is_charged) * (-player * charge)
    discount = VanishingDiscount(Average(game), bonus, slack=charge / TUNING.slack_share)
    if leak_bits <= TUNING.leak_bits:
        policy = discount.in_floats(policy)
    solved = discount.in_long_floats(policy, leak_bits)
    return solved.policy, Rationals(solved.values) * solved.unit
