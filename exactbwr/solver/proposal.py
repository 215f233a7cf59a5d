"""The float stage. Nothing here is trusted: a bad proposal only costs time."""

import math
import zlib
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from exactbwr.chains.arithmetic import Decimals, Floats, RelativeFloats
from exactbwr.chains.chain import Chain
from exactbwr.chains.float_solvers import Singular
from exactbwr.core.integers import Array
from exactbwr.core.problems.average import Average
from exactbwr.graphs.attractors import Graph
from exactbwr.runtime.kernels import Vector
from exactbwr.runtime.progress import report
from exactbwr.solver.gauss_seidel import sweep_in_place
from exactbwr.solver.iteration import Evaluation, Rule, evaluate, iterate
from exactbwr.solver.sweeps import Sweeps
from exactbwr.solver.tuning import TUNING


class BiasTooLarge(ArithmeticError):
    """Iteration met a policy whose bias is past the limit that it was given."""


def warm_up(sweeps: Sweeps, gap: float) -> None:
    """Sweep until the strategies settle; or, while that goes fast, until the earnings lie within `gap`."""
    game = sweeps.numbers.game
    if game.move_count - game.choice_count <= game.size // TUNING.positions_per_hub:
        return _leap_ahead(sweeps) if game.players else None
    spans = [np.inf] * TUNING.closing_sweeps
    while (span := sweeps.high - sweeps.low) > gap or not gap:
        is_closing = gap and span < TUNING.closing_factor * spans[-TUNING.closing_sweeps]
        if not is_closing and (sweeps.count >= TUNING.all_sweeps or sweeps.is_calm):
            break
        spans.append(span)
        sweeps.sweep()
    return None


def _leap_ahead(sweeps: Sweeps) -> None:
    """With little chance nothing mixes, and sweeps alone would crawl along the paths."""
    for leap in range(-3, TUNING.leaps):
        before = sweeps.policy
        if leap > 0:
            sweeps.leap(doublings=min(3 + leap // 2, len(before).bit_length() // 2 + 3))
        for _ in range(4):
            sweeps.sweep()
        if leap > 0 and np.count_nonzero(sweeps.policy != before) <= len(before) // TUNING.positions_per_switch:
            return


def best_possible(sweeps: Sweeps) -> Evaluation[Array] | None:
    """A lone player's policy that earns the best reward of the game from everywhere. No bias needs improving then."""
    numbers = sweeps.numbers
    if len(numbers.game.players) != 1:
        return None
    player = numbers.game.players[0]
    best = (numbers.rewards * player).max()
    while sweeps.count < TUNING.first_sweeps and not sweeps.is_calm:
        sweeps.sweep()
        if max(sweeps.high * player, sweeps.low * player) < best - 1e-9:
            return None
    with suppress(Singular), np.errstate(all="ignore"):
        evaluation = evaluate(Chain(numbers, sweeps.policy))
        if (evaluation.gain * player).min() >= best - 1e-13 and np.isfinite(evaluation.bias.sum()):
            return evaluation
    return None


def propose_for_average(numbers: Floats, policy: Array) -> tuple[Array, Evaluation[Array] | None]:
    """As `propose`. But where a play takes ages to leave some region, the bias is so large that floats go blind.

    Then a lone player makes straight for the best reward. Failing that, a faint discount leads past such policies.
    """
    players, noise = numbers.game.players, numbers.noise
    if not players:
        return propose(numbers, policy)
    for start in _starts(numbers, policy):
        with suppress(BiasTooLarge):
            found, guess = propose(numbers, start, largest_bias=TUNING.worst_bias_error / TUNING.resolution)
            if guess is not None:
                return found, guess
        numbers.noise = noise
    numbers.leak = TUNING.leak
    policy, _ = propose(numbers, policy, widenings=1)
    numbers.leak, numbers.noise = 0.0, noise
    return propose(numbers, policy)


def _starts(numbers: Floats, policy: Array) -> Iterator[Array]:
    yield policy
    if len(numbers.game.players) == 1:
        worth = numbers.rewards * numbers.game.players[0]
        yield Graph(numbers.game).heading_for(worth == worth.max())


def propose(
    numbers: Floats,
    policy: Array,
    *,
    in_turn: bool = False,
    widenings: int = TUNING.widenings,
    largest_bias: float = math.inf,
) -> tuple[Array, Evaluation[Array] | None]:
    """The best policy that floats find, and its evaluation unless floats broke down.

    Whenever iteration goes in circles it turns to a more careful rule, and then to wider tolerances.
    With `in_turn`, White switches only against a best reply, and only for a strict gain, so a progressive strategy
    stays so.

    Raises:
        BiasTooLarge: Some policy's bias exceeds `largest_bias`.
    """
    hasty = [Rule.TOGETHER, Rule.IN_TURN][in_turn:] if len(numbers.game.players) == 2 else []
    with np.errstate(all="ignore"):
        for rule in hasty + [Rule.THREE_TERMS] * widenings:
            last, evaluation = _until_circling(numbers, policy, rule, largest_bias)
            if evaluation is not None:
                return last, evaluation
            policy = policy if rule is Rule.TOGETHER else last  # a failed joint run only leads astray
            if rule is Rule.THREE_TERMS:
                numbers.noise *= TUNING.widening
    return policy, None


def _until_circling(
    numbers: Floats | Decimals, policy: Vector, rule: Rule, largest_bias: float = math.inf
) -> tuple[Array, Evaluation[Any] | None]:
    """The last policy, with its evaluation if iteration came to its end."""
    seen: set[int] = set()
    last, fewest = np.asarray(policy), math.inf
    last_bias = None
    with suppress(Singular):
        for evaluation in iterate(numbers, policy, rule, lambda old, new: _look_ahead(old, new, len(seen))):
            if largest_bias < math.inf and not np.abs(evaluation.bias).max() <= largest_bias:
                raise BiasTooLarge
            if isinstance(numbers, RelativeFloats) and last_bias is not None:
                numbers.learn_noise(last_bias, evaluation.bias)
            last_bias = evaluation.bias
            report(f"strategy iteration in {type(numbers).__name__.lower()}, round {len(seen) + 1:,}")
            last, before = np.asarray(evaluation.chain.policy), last
            switches, key = int(np.count_nonzero(last != before)), zlib.crc32(last.data)
            is_astray = rule is Rule.TOGETHER and (switches > 2 * fewest or len(seen) > TUNING.joint_rounds)
            if (
                is_astray
                or key in seen
                or len(seen) > TUNING.rounds + len(last)
                or not abs(np.sum(evaluation.bias)) < math.inf
            ):
                return last, None
            seen.add(key)
            fewest = min(fewest, switches or math.inf)
        return last, evaluation
    return last, None


def _look_ahead(evaluation: Evaluation[Any], improved: Vector, rounds: int) -> Vector:
    """Where an evaluation is dear or gains little, sweeps carry a lone player's improvements much further."""
    chain, gain, bias = evaluation
    numbers = chain.numbers
    if not isinstance(numbers, Floats) or numbers.durations is not None or len(numbers.game.players) > 1:
        return improved
    largest, switches = np.diff(np.asarray(chain.system.block_starts)).max(), np.count_nonzero(improved != chain.policy)
    is_large = largest >= max(TUNING.lookahead_block, numbers.game.size // TUNING.lookahead_share)
    is_dear = is_large and switches >= TUNING.lookahead_switches
    tolerance, values = numbers.tolerance(bias) + numbers.slack, bias + (gain - gain[0]) * TUNING.gain_weight
    if isinstance(numbers, RelativeFloats):  # a switch only for a gain keeps the policy progressive
        if is_dear or rounds >= TUNING.crawling_rounds:
            sweeps_left = TUNING.component_sweeps if is_dear else 2
            return sweep_in_place(numbers, numbers.rewards, bias, np.asarray(improved), sweeps_left, tolerance)[0]
    elif is_dear and rounds in TUNING.lookahead_rounds:
        sweeps = Sweeps(numbers, values)
        while sweeps.count < largest**0.5 and not sweeps.is_calm:
            sweeps.sweep()
        return sweeps.policy
    elif rounds in TUNING.crawling_rounds_of_averages and switches < TUNING.lookahead_switches:
        excess = numbers.rewards - gain[numbers.game.choice_sources]
        tolerance += numbers.tolerance(values)
        return sweep_in_place(numbers, excess, values, np.asarray(improved), 2, tolerance)[0]
    return improved


def propose_in_decimals(
    problem: Average, policy: Array, precision: Fraction | None
) -> tuple[Array, Evaluation[Any] | None]:
    """As `propose`, with as many digits as the context has. It gives up where sparse elimination fills in."""
    numbers = Decimals(problem.arena, problem.durations)
    numbers.slack = Decimal(precision.numerator) / precision.denominator / TUNING.slack_share if precision else 0
    return _until_circling(numbers, policy.tolist(), Rule.THREE_TERMS)
