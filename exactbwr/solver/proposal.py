"""The float stage. Nothing here is trusted: a bad proposal only costs time."""

import math
import zlib
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from exactbwr.chains.arithmetic import Floats, RelativeFloats
from exactbwr.chains.chain import Chain
from exactbwr.chains.float_solvers import Singular
from exactbwr.core.integers import Array
from exactbwr.core.problems.average import Average
from exactbwr.graphs.attractors import Graph
from exactbwr.runtime.progress import report
from exactbwr.solver.iteration import Evaluation, Rule, evaluate, iterate, no_shortcut
from exactbwr.solver.propagation import Propagation
from exactbwr.solver.stiff_averages import policy_in_floats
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


def propose_for_average(numbers: Floats, policy: Array, gap: Fraction | None) -> tuple[Array, Evaluation[Array] | None]:
    """As `propose`. But where a play takes ages to leave some region, the bias is so large that floats go blind.

    Then iteration starts again from a policy that lies beyond such regions, or at least from the best one found.
    """
    for start in _starts(numbers, policy, gap):
        with suppress(BiasTooLarge):
            found, guess = propose(numbers, start, largest_bias=TUNING.worst_bias_error / TUNING.resolution)
            if guess is not None:
                return found, guess
        numbers.reset_noise()
    return start, None


def _starts(numbers: Floats, policy: Array, gap: Fraction | None) -> Iterator[Array]:
    game = numbers.game
    yield policy
    if not game.players:
        return
    graph, heading = Graph(game), policy
    for player in game.players:
        heading = np.where(game.owners == player, graph.heading_for_best(numbers.rewards * player), heading)
    yield heading
    try:
        policy = policy_in_floats(Average(game, numbers.exact_durations), policy, gap)
    except Singular:  # the graph is too wide, so make do with a far coarser discount
        numbers.leak = TUNING.leak
        policy, _ = _until_circling(numbers, policy, Rule.IN_TURN)
        numbers.leak = 0.0
        policy, _ = propose(numbers, policy)
        numbers.reset_noise()
    yield policy


def propose(
    numbers: Floats,
    policy: Array,
    *,
    widenings: int = TUNING.widenings,
    largest_bias: float = math.inf,
) -> tuple[Array, Evaluation[Array] | None]:
    """The best policy that floats find, and its evaluation unless floats broke down.

    Whenever iteration goes in circles it turns to a more careful rule, and then to wider tolerances.
    White switches only against a best reply, and only for a strict gain, so a progressive strategy stays so.

    Raises:
        BiasTooLarge: Some policy's bias exceeds `largest_bias`.
    """
    for rule in [Rule.IN_TURN] + [Rule.THREE_TERMS] * widenings:
        policy, evaluation = _until_circling(numbers, policy, rule, largest_bias)
        if evaluation is not None:
            return policy, evaluation
        if rule is Rule.THREE_TERMS:
            numbers.noise *= TUNING.widening
    return policy, None


def _until_circling(
    numbers: Floats, policy: Array, rule: Rule, largest_bias: float = math.inf
) -> tuple[Array, Evaluation[Array] | None]:
    """The last policy, with its evaluation if iteration came to its end."""
    shortcut = Propagation(numbers).carried_on if rule is Rule.IN_TURN else no_shortcut
    seen: set[int] = set()
    last_bias = None
    with suppress(Singular), np.errstate(all="ignore"):
        for evaluation in iterate(numbers, policy, rule, shortcut):
            if largest_bias < math.inf and not np.abs(evaluation.bias).max() <= largest_bias:
                raise BiasTooLarge
            if isinstance(numbers, RelativeFloats) and last_bias is not None:
                numbers.learn_noise(last_bias, evaluation.bias)
            last_bias = evaluation.bias
            report(f"strategy iteration in floats, round {len(seen) + 1:,}")
            policy = np.asarray(evaluation.chain.policy)
            checksum = zlib.crc32(policy.data)
            if checksum in seen or len(seen) > TUNING.rounds + len(policy) or not np.isfinite(evaluation.bias.sum()):
                return policy, None
            seen.add(checksum)
        return policy, evaluation
    return policy, None
