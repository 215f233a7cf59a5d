"""The float stage. Nothing here is trusted: a bad proposal only costs time."""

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
from exactbwr.runtime.progress import report
from exactbwr.solver.iteration import Evaluation, Rule, evaluate, iterate
from exactbwr.solver.sweeps import Sweeps

_FIRST_SWEEPS, _ALL_SWEEPS, _LEAPS, _LOOKAHEADS = 10, 100, 30, 40
_LARGEST_NOISE = 1e-5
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
    rules, count = list(Rule)[0 if len(numbers.game.players) == 2 else -1 :], 0
    with suppress(Singular), np.errstate(all="ignore"):
        while numbers.noise <= _LARGEST_NOISE:
            seen, fewest, start = set(), np.inf, policy
            for evaluation in iterate(numbers, policy, rules[0]):
                if not np.isfinite(evaluation.bias.sum()):
                    raise Singular
                count += 1
                report(f"strategy iteration in floats, round {count:,}")
                switches = np.count_nonzero(evaluation.chain.policy != policy) or np.inf
                policy = evaluation.chain.policy
                is_diverging = rules[0] is Rule.TOGETHER and (switches > 2 * fewest or len(seen) > 15)
                if is_diverging or (key := zlib.crc32(policy.data)) in seen or len(seen) > _PATIENCE + len(policy):
                    break
                seen.add(key)
                fewest = min(fewest, switches)
                if count < _LOOKAHEADS and 50 < switches < np.inf and (ahead := _look_ahead(evaluation)) is not None:
                    policy, start = ahead, None
                    break
            else:
                return policy, evaluation
            if start is not None:
                policy = start if rules[0] is Rule.TOGETHER else policy
                numbers.noise *= 1 if len(rules) > 1 else 30
                rules = rules[1:] or rules
    return policy, None


def _look_ahead(evaluation: Evaluation) -> Array | None:
    """Where an evaluation is dear, sweeps carry a lone player's improvements much further for the same cost."""
    chain, gain, bias = evaluation
    largest = np.diff(chain.system.block_starts).max()
    if len(chain.numbers.game.players) > 1 or largest < 2000 or not isinstance(chain.numbers, Floats):
        return None
    sweeps = Sweeps(chain.numbers, bias + (gain - gain[0]) * 1e6)
    while sweeps.count < largest**0.5 and not sweeps.is_calm:
        sweeps.sweep()
    return sweeps.policy


def propose_in_decimals(game: Game, policy: Array, precision: Fraction | None) -> tuple[Array, Evaluation | None]:
    """As `propose`, with many more digits. It gives up where sparse elimination fills in."""
    seen: set[int] = set()
    with suppress(Singular):
        numbers = Decimals(game)
        numbers.slack = Decimal(precision.numerator) / precision.denominator / 32 if precision else 0
        for evaluation in iterate(numbers, policy.tolist()):
            report(f"strategy iteration in long decimals, round {len(seen) + 1:,}")
            policy = np.array(evaluation.chain.policy)
            if (key := zlib.crc32(policy.data)) in seen:
                return policy, None
            seen.add(key)
        return policy, evaluation
    return policy, None
