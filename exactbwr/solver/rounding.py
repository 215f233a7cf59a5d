"""From a float evaluation to a proof in short numbers, without solving anything exactly.

The rules of a proof are inequalities, so outside the recurrent positions a bias may be rounded, provided that it is
then lowered (for the upper bound: raised) until the rules hold again. All of this is a proposal for the checker.
"""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from exactbwr.certificates.rules import Bound, Proof
from exactbwr.chains import structure
from exactbwr.chains.arithmetic import Floats, Packed, expect
from exactbwr.chains.chain import Chain
from exactbwr.model import integers as ints
from exactbwr.model.game import BLACK, WHITE, Game
from exactbwr.model.integers import Array
from exactbwr.model.rationals import Rationals
from exactbwr.runtime.kernels import Vector, kernel
from exactbwr.solver.iteration import Evaluation
from exactbwr.solver.sweeps import Sweeps

_PASSES = 300  # over one component, before settling gives up


def rounded_values(numbers: Floats, guess: Evaluation) -> Proof | None:
    """A proof of the exact values, if the bias is a short fraction wherever it is recurrent."""
    game, chain = numbers.game, guess.chain
    if not isinstance(game.rewards.den, int) or not 2**-40 < numbers.scale * game.rewards.den < 2**40:
        return None
    unit = float(numbers.scale * game.rewards.den)  # in these units rewards are integers
    gain, bias = guess.gain * unit, guess.bias * unit
    error = 10 * unit * numbers.tolerance(guess.bias)
    recurrent = chain.hubs[chain.anchors >= 0]
    coarse = _common_denominator(np.concatenate([gain[recurrent], bias[recurrent]]), error)
    if coarse is None:
        return None
    if den := _common_denominator(gain, 10 * unit * numbers.tolerance(guess.gain)):
        values = Rationals(_on_grid(gain, den), den * game.rewards.den)
        if den := _common_denominator(bias, error, math.lcm(coarse, den)):
            bound = Bound(chain.policy, values, Rationals(_on_grid(bias, den), den * game.rewards.den))
            return Proof(bound, bound)
    else:
        exact = Chain(Packed(game), chain.policy)
        values = exact.gain(exact.rewards)
    grid = coarse << max(0, min(16, int(-math.log2(8 * error * coarse))))
    drift = expect(game.move_starts, numbers.probabilities, guess.gain[game.targets], 0.0)
    is_level = np.abs(drift - guess.gain[game.choice_sources]) <= numbers.tolerance(guess.gain)
    settler, start = _Settler(game, chain.policy), _on_grid(bias, grid)
    bounds = [settler.bound(player, values, start, grid * game.rewards.den, is_level) for player in (WHITE, BLACK)]
    return None if bounds[0] is None or bounds[1] is None else Proof(bounds[0], bounds[1])


def constant_bounds(numbers: Floats, sweeps: Sweeps, gap: float) -> Proof:
    """Bounds from value iteration whose earnings lie within `gap / 2`; `gap` is in the units of `numbers`."""
    grid = _power_of_two(64 / gap)
    bias = Rationals(_on_grid(sweeps.bias - sweeps.bias[0], grid), grid) * numbers.scale
    ends = (math.floor(sweeps.low * grid) - 2, math.ceil(sweeps.high * grid) + 2)
    gains = (Rationals.full(numbers.game.size, Fraction(end, grid) * numbers.scale) for end in ends)
    return Proof(*(Bound(sweeps.policy, gain, bias) for gain in gains))


def rounded_bounds(numbers: Floats, guess: Evaluation, gap: float) -> Proof | None:
    """Bounds about `gap / 2` apart, also where the values differ by position.

    Rule (a) leaves no room for rounding. So the gain goes through a strictly convex function (for the upper bound,
    a concave one), which by Jensen's inequality puts every choice between value classes strictly on the safe side.
    """
    game, margin = numbers.game, gap / 8
    least, most = guess.gain.min(), guess.gain.max()
    grid = _power_of_two(max(2**16 / gap, 2**46 / max(1.0, np.abs(guess.bias).max())))
    settler, bounds = _Settler(game, guess.chain.policy), []
    for player in (WHITE, BLACK):
        if most - least <= 4 * margin:
            gain = np.full(game.size, least if player == WHITE else most)
        else:
            gain = guess.gain - player * 4 * margin * (guess.gain - least) * (most - guess.gain) / (most - least) ** 2
        level = settler.settled(player, _on_grid(gain - player * margin, grid))
        if level is None:
            return None
        drift = ints.segment_sums(ints.multiply(level[game.targets], game.weights), game.move_starts)
        is_level = drift == ints.multiply(level[game.choice_sources], game.totals)
        per_unit = grid / numbers.scale
        bound = settler.bound(player, Rationals(level) / per_unit, _on_grid(guess.bias, grid), per_unit, is_level)
        if bound is None:
            return None
        bounds.append(bound)
    return Proof(*bounds)


def _power_of_two(least: float) -> int:
    return 1 << max(0, math.ceil(math.log2(least)))


def _on_grid(values: Array, grid: int) -> Array:
    points = np.rint(values * float(grid))
    return points.astype(np.int64) if np.abs(points).max() < 2.0**62 else np.array(list(map(int, points)), dtype=object)


def _common_denominator(values: Array, error: float, den: int = 1) -> int | None:
    """A small multiple of `den` that makes all `values` integers, give or take `error`."""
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


class _Settler:
    """Moves integer vectors to a player's safe side until the rules hold for that player's bound."""

    def __init__(self, game: Game, policy: Array) -> None:
        self.game, self.policy = game, policy

    @cached_property
    def components(self) -> tuple[Array, Array]:
        return structure.components(*self.game.graph)[:2]  # type: ignore[no-any-return]

    def bound(self, player: int, gain: Rationals, bias: Array, grid: Fraction | int, is_level: Array) -> Bound | None:
        """Rule (b) on the choices that keep the gain level, for a bias in multiples of 1 / grid."""
        rewards, costs = (self.game.rewards * (player * grid)).floor(), (gain * (-player * grid)).floor()
        settled = self.settled(player, bias, is_level, rewards, costs)
        return None if settled is None else Bound(self.policy, gain, Rationals(settled) / grid)

    def settled(
        self, player: int, x: Array, applies: Any = True, rewards: Any = None, costs: Any = None
    ) -> Array | None:
        """With the defaults, rule (a)."""
        game = self.game
        active = np.zeros(game.choice_count, dtype=bool)
        active[game.choices_left(self.policy, (player,))] = True
        if rewards is None:
            rewards, costs = np.zeros(game.move_count, dtype=np.int64), np.zeros(game.size, dtype=np.int64)
        x = x * player
        if 4 * ints.magnitude(game.totals) * max(map(ints.magnitude, (x, rewards, costs))) >= ints.INT64:
            x = ints.widen(x)
        shape = (game.choice_starts, game.move_starts, game.targets, game.weights)
        x, is_settled = _lower(*self.components, *shape, active & applies, rewards, costs, x)
        return x * player if is_settled else None


@kernel
def _lower(
    order: Vector,
    block_starts: Vector,
    choice_starts: Vector,
    move_starts: Vector,
    targets: Vector,
    weights: Vector,
    active: Vector,
    rewards: Vector,
    costs: Vector,
    x: Vector,
) -> Any:
    """Lower integers x until x(v) <= costs(v) + E[reward + x(next)] for all active choices. Says if that ended."""
    for block in range(len(block_starts) - 1):
        passes, has_changed = 0, True
        while has_changed:
            passes, has_changed = passes + 1, False
            if passes > _PASSES:
                return x, False
            for place in range(block_starts[block], block_starts[block + 1]):
                v = order[place]
                for choice in range(choice_starts[v], choice_starts[v + 1]):
                    if not active[choice]:
                        continue
                    slack = leaving = 0
                    for move in range(move_starts[choice], move_starts[choice + 1]):
                        slack += weights[move] * (costs[v] + rewards[move] + x[targets[move]] - x[v])
                        leaving += weights[move] if targets[move] != v else 0
                    if slack < 0:
                        if not leaving:
                            return x, False
                        x[v] += slack // leaving
                        has_changed = block_starts[block + 1] - block_starts[block] > 1
    return x, True
