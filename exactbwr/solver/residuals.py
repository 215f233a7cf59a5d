"""Bounds beyond the digits of floats, by iterative refinement.

Subtract a guessed solution from a game's equations, exactly. What remains is a game with the same best strategies and
tiny rewards. Floats solve that to as many digits again, and the two solutions add up.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.solver.grids import on_grid, power_of_two
from exactbwr.solver.tuning import TUNING


def shortened(values: Array, scale: Fraction) -> Rationals:
    """About `values` times `scale`, without the last bits. So values that floats meant to be equal mostly are."""
    grid = Fraction(2**TUNING.guess_bits, power_of_two(np.abs(values).max()))
    return Rationals(on_grid(values * float(grid), 1)) * (scale / grid)


def residual_game(arena: Arena, policy: Array, guess: Rationals, forgone: Rationals | int, steps: float) -> Arena:
    """Each choice earns E[reward + guess(next)] - guess(here) - forgone, to some forty bits more than the policy does.

    A choice that is clearly bad would set the scale of the floats, so its loss is cut short. It still outweighs all
    that the policy earns in `steps` steps.
    """
    residuals = arena.expectations(arena.rewards + guess[arena.targets]) - guess[arena.choice_sources] - forgone
    largest = abs(residuals[policy]).max() or abs(guess).max() / 2**TUNING.guess_bits or Fraction(1)
    unit = Fraction(2) ** (largest.numerator.bit_length() - largest.denominator.bit_length() - TUNING.guess_bits)
    limit = power_of_two(steps * TUNING.clear_loss) << TUNING.guess_bits
    units = np.clip(ints.widen((residuals / unit + Fraction(1, 2)).floor()), -limit, limit)
    return replace(arena.arena, rewards=Rationals(ints.integers(units)[arena.move_choices]) * unit)
