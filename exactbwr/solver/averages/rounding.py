"""From a float evaluation to a proof in short numbers, without solving anything exactly.

The rules of a proof are inequalities, so outside the recurrent positions a bias may be rounded, provided that it is
then lowered (for the upper bound: raised) until the rules hold again. All of this is a proposal for the checker.
"""

import math
from contextlib import suppress
from fractions import Fraction

import numpy as np

from exactbwr.chains.arithmetic import Floats, expect
from exactbwr.chains.chain import Chain
from exactbwr.chains.float_solvers import Singular
from exactbwr.core import integers as ints
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.integers import Array
from exactbwr.core.problems.average import GainBias
from exactbwr.core.problems.bounds import Sides
from exactbwr.core.rationals import Rationals
from exactbwr.solver.averages.settling import Settler
from exactbwr.solver.grids import on_grid, power_of_two
from exactbwr.solver.iteration import Evaluation
from exactbwr.solver.lumping import lumped_gain


def rounded_values(numbers: Floats, guess: Evaluation[Array], unbeatable: int | None = None) -> Sides[GainBias] | None:
    """A proof of the exact values, if the bias is a short fraction wherever it is recurrent.

    An `unbeatable` player earns the best reward of the game, so the opposite bound needs no bias.
    """
    game, chain = numbers.game, guess.chain
    if not isinstance(game.rewards.den, int) or not 2**-40 < numbers.scale * game.rewards.den < 2**40:
        return None
    unit = float(numbers.scale * game.rewards.den)  # in these units rewards are integers
    gain, bias = guess.gain * unit, guess.bias * unit
    gain_error, error = (10 * unit * numbers.tolerance(vector) for vector in (guess.gain, guess.bias))
    recurrent = chain.hubs[chain.anchors >= 0]
    gain_den = _common_denominator(gain[recurrent], gain_error)
    coarse = gain_den and _common_denominator(bias[recurrent], error, gain_den)
    if not gain_den or not coarse:
        return None

    def in_units(vector: Array, den: int) -> Rationals:
        return Rationals(on_grid(vector, den), den * game.rewards.den)

    is_flat = gain.max() - gain.min() <= gain_error
    den = gain_den if is_flat else _common_denominator(gain, gain_error, gain_den)
    values = in_units(gain, den) if den else lumped_gain(game, chain, gain, in_units(gain, gain_den))
    if values is None:
        return None
    if den and not unbeatable and (den := _common_denominator(bias, error, math.lcm(den, coarse))):
        return Sides(GainBias(chain.policy - game.first_choices, values, in_units(bias, den)))
    grid, is_level = coarse << max(0, min(20, int(-math.log2(8 * error * coarse)))), True
    if not is_flat:
        drift = expect(game.move_starts, numbers.probabilities, guess.gain[game.targets], 0.0)
        is_level = np.abs(drift - guess.gain[game.choice_sources]) <= numbers.tolerance(guess.gain)
    allowance = 4 * _times_to_recurrence(chain) / grid  # enough for all rounding on the way to a closed class
    settler, bounds = Settler(game, chain.policy), []
    for player in (WHITE, BLACK):
        if player == -(unbeatable or 0):
            bounds.append(GainBias(chain.policy - game.first_choices, values, Rationals.full(game.size, 0)))
        elif settled := settler.bound(
            player, values, on_grid(bias - player * allowance, grid), grid * game.rewards.den, is_level
        ):
            bounds.append(settled)
        else:
            return None
    return Sides(*bounds)


def constant_bounds(
    numbers: Floats, policy: Array, bias: Array, earnings: tuple[float, float], gap: float
) -> Sides[GainBias]:
    """Bounds from the least and the most that one step from `bias` earns, in a unit of time.

    Those lie within `gap / 2`. All are in the units of `numbers`.
    """
    grid = power_of_two(64 / gap)
    bias_grid = grid * power_of_two(1 / numbers.shortest_duration - 1)
    rounded = Rationals(on_grid(bias - bias[0], bias_grid), bias_grid) * numbers.scale
    ends = (math.floor(earnings[0] * grid) - 2, math.ceil(earnings[1] * grid) + 2)
    gains = (Rationals.full(numbers.game.size, Fraction(end, grid) * numbers.gain_scale) for end in ends)
    return Sides(*(GainBias(policy - numbers.game.first_choices, gain, rounded) for gain in gains))


def _earnings(numbers: Floats, bias: Array) -> Array:
    """Per choice, its reward plus the expected change of the bias."""
    game = numbers.game
    ahead = expect(game.move_starts, numbers.probabilities, bias[game.targets], 0.0)
    return np.asarray(numbers.rewards + ahead - bias[game.choice_sources])


def earned_bounds(numbers: Floats, guess: Evaluation[Array], gap: float) -> Sides[GainBias] | None:
    """Constant bounds, if every choice takes time and the bias makes all live ones earn about the same."""
    game, policy = numbers.game, guess.chain.policy
    durations = 1.0 if numbers.durations is None else numbers.durations
    if not np.all(durations) or np.ptp(guess.gain) > gap / 2:
        return None
    earned = _earnings(numbers, guess.bias) / durations
    least, most = earned[game.are_left(policy, (WHITE,))].min(), earned[game.are_left(policy, (BLACK,))].max()
    return constant_bounds(numbers, policy, guess.bias, (least, most), gap) if most - least <= gap / 2 else None


def rounded_bounds(numbers: Floats, guess: Evaluation[Array], gap: float) -> Sides[GainBias] | None:
    """Bounds about `gap / 2` apart, in the units of `numbers`, also where the values differ by position.

    Rule (a) leaves no room for rounding. So the gain is made constant if it nearly is. Otherwise it goes through a
    strictly convex function (for the upper bound, a concave one), which by Jensen's inequality puts every choice
    between value classes on the safe side, and gets an allowance for the rounding on the way to a closed class.
    """
    chain, guessed, bias = guess
    game, policy, margin = numbers.game, chain.policy, gap / 8
    least, most, bias_grid = guessed.min(), guessed.max(), power_of_two(2**12 / gap)
    if (durations := numbers.exact_durations) is not None:  # a margin on the gain is worth less in a short step
        bias_grid *= power_of_two(durations.max() / durations[durations.num > 0].min())
    settler, bounds, is_flat = Settler(game, policy, durations), [], most - least <= 4 * margin
    grid = bias_grid if is_flat else 2**48
    if not is_flat:
        shift = 4 * margin * (guessed - least) * (most - guessed) / (most - least) ** 2
        times = _times_to_recurrence(chain)
        shift += times * min(margin / max(times.max(), 1), 2 * numbers.tolerance(guessed))
    for player in (WHITE, BLACK):
        if is_flat:
            level = on_grid(np.full(game.size, least - margin if player == WHITE else most + margin), grid)
        elif (level := settler.settled(player, on_grid(guessed - player * (shift + margin), grid))) is None:  # type: ignore[assignment]
            return None
        drift = ints.segment_sums(ints.multiply(level[game.targets], game.weights), game.move_starts)
        is_level = drift == ints.multiply(level[game.choice_sources], game.totals)
        gain = Rationals(level, grid) * numbers.gain_scale
        bound = settler.bound(player, gain, on_grid(bias, bias_grid), bias_grid / numbers.scale, is_level)
        if bound is None:
            return None
        bounds.append(bound)
    return Sides(*bounds)


def _times_to_recurrence(chain: Chain[Array]) -> Array:
    """Expected, in floats; zeros where floats cannot say."""
    with suppress(Singular):
        if np.isfinite(times := chain.poisson(1.0 - chain.recurrent)[1]).all():
            return np.asarray(times)
    return np.zeros(len(chain.policy))


def _common_denominator(values: Array, error: float, den: int = 1) -> int | None:
    """A small multiple of `den` that makes all `values` integers, give or take `error`."""
    if len(values) > 1000 and not (den := _common_denominator(values[:: len(values) // 500], error, den) or 0):
        return None
    while error * den < 1e-3:
        misses = values * den
        misses -= np.rint(misses)
        miss = misses[np.abs(misses).argmax()]
        if abs(miss) <= error * den:
            return den
        near = Fraction(miss).limit_denominator(int(0.1 / math.sqrt(error * den)))
        if abs(miss - near) > error * den:
            return None
        den *= near.denominator
    return None
