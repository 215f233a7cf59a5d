"""The float stage. Nothing here is trusted: a bad proposal only costs time."""

import math
import zlib
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np

from exactbwr.chains.arithmetic import Decimals, Floats
from exactbwr.chains.chain import Chain
from exactbwr.chains.float_solvers import Singular
from exactbwr.model.game import Game
from exactbwr.model.integers import Array
from exactbwr.runtime.kernels import Vector
from exactbwr.runtime.progress import report
from exactbwr.solver.iteration import Evaluation, Rule, evaluate, iterate
from exactbwr.solver.sweeps import Sweeps

_FIRST_SWEEPS, _ALL_SWEEPS, _LEAPS = 10, 100, 30
_LOOKAHEADS = range(2, 41, 2)  # the rounds after which to sweep
_WIDENINGS = 6
_PATIENCE = 2000  # evaluations under one rule and tolerance


def warm_up(sweeps: Sweeps, gap: float) -> None:
    """Sweep until the strategies settle; or, while that goes fast, until the earnings lie within `gap`."""
    game = sweeps.numbers.game
    if game.move_count - game.choice_count <= game.size // 100:
        return _leap_ahead(sweeps) if game.players else None
    spans = [np.inf] * 20
    while (span := sweeps.high - sweeps.low) > gap or not gap:
        is_closing = gap and span < 0.7 * spans[-20]
        if not is_closing and (sweeps.count >= _ALL_SWEEPS or sweeps.is_calm):
            break
        spans.append(span)
        sweeps.sweep()
    return None


def _leap_ahead(sweeps: Sweeps) -> None:
    """With little chance nothing mixes, and sweeps alone would crawl along the paths."""
    for leap in range(-3, _LEAPS):
        before = sweeps.policy
        if leap > 0:
            sweeps.leap(doublings=min(3 + leap // 2, len(before).bit_length() // 2 + 3))
        for _ in range(4):
            sweeps.sweep()
        if leap > 0 and np.count_nonzero(sweeps.policy != before) <= len(before) // 300:
            return


def best_possible(sweeps: Sweeps) -> Evaluation | None:
    """A lone player's policy that earns the best reward of the game from everywhere. No bias needs improving then."""
    numbers = sweeps.numbers
    if len(numbers.game.players) != 1:
        return None
    player = numbers.game.players[0]
    best = (numbers.rewards * player).max()
    while sweeps.count < _FIRST_SWEEPS and not sweeps.is_calm:
        sweeps.sweep()
        if max(sweeps.high * player, sweeps.low * player) < best - 1e-9:
            return None
    with suppress(Singular), np.errstate(all="ignore"):
        evaluation = evaluate(Chain(numbers, sweeps.policy))
        if (evaluation.gain * player).min() >= best - 1e-13 and np.isfinite(evaluation.bias.sum()):
            return evaluation
    return None


def propose(numbers: Floats, policy: Array) -> tuple[Array, Evaluation | None]:
    """The best policy that floats find, and its evaluation unless floats broke down.

    Whenever iteration goes in circles it turns to a more careful rule, and then to wider tolerances.
    """
    hasty = [Rule.TOGETHER, Rule.IN_TURN] if len(numbers.game.players) == 2 else []
    with np.errstate(all="ignore"):
        for rule in hasty + [Rule.THREE_TERMS] * _WIDENINGS:
            last, evaluation = _until_circling(numbers, policy, rule)
            if evaluation is not None:
                return last, evaluation
            policy = policy if rule is Rule.TOGETHER else last  # a failed joint run only leads astray
            numbers.noise *= 30 if rule is Rule.THREE_TERMS else 1
    return policy, None


def _until_circling(numbers: Floats | Decimals, policy: Vector, rule: Rule) -> tuple[Array, Evaluation | None]:
    """The last policy, with its evaluation if iteration came to its end."""
    seen: set[int] = set()
    last, fewest = np.asarray(policy), math.inf
    with suppress(Singular):
        for evaluation in iterate(numbers, policy, rule, lambda old, new: _look_ahead(old, new, len(seen))):
            report(f"strategy iteration in {type(numbers).__name__.lower()}, round {len(seen) + 1:,}")
            last, before = np.asarray(evaluation.chain.policy), last
            switches, key = int(np.count_nonzero(last != before)), zlib.crc32(last.data)
            is_astray = rule is Rule.TOGETHER and (switches > 2 * fewest or len(seen) > 15)
            if (
                is_astray
                or key in seen
                or len(seen) > _PATIENCE + len(last)
                or not abs(np.sum(evaluation.bias)) < math.inf
            ):
                return last, None
            seen.add(key)
            fewest = min(fewest, switches or math.inf)
        return last, evaluation
    return last, None


def _look_ahead(evaluation: Evaluation, improved: Vector, rounds: int) -> Vector:
    """Where an evaluation is dear, sweeps carry a lone player's improvements much further for the same cost."""
    chain, gain, bias = evaluation
    if not isinstance(chain.numbers, Floats) or len(chain.numbers.game.players) > 1 or rounds not in _LOOKAHEADS:
        return improved
    if (largest := np.diff(chain.system.block_starts).max()) < 2000 or np.count_nonzero(improved != chain.policy) < 50:
        return improved
    sweeps = Sweeps(chain.numbers, bias + (gain - gain[0]) * 1e6)
    while sweeps.count < largest**0.5 and not sweeps.is_calm:
        sweeps.sweep()
    return sweeps.policy


def propose_in_decimals(game: Game, policy: Array, precision: Fraction | None) -> tuple[Array, Evaluation | None]:
    """As `propose`, with as many digits as the context has. It gives up where sparse elimination fills in."""
    numbers = Decimals(game)
    numbers.slack = Decimal(precision.numerator) / precision.denominator / 32 if precision else 0
    return _until_circling(numbers, policy.tolist(), Rule.THREE_TERMS)
