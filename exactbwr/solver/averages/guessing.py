"""Where strategy iteration on an average starts. Nothing here is trusted: a bad start only costs time."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from exactbwr.chains.arithmetic import Floats
from exactbwr.chains.chain import Chain
from exactbwr.chains.float_solvers import Singular
from exactbwr.core.integers import Array
from exactbwr.core.problems.average import Average
from exactbwr.graphs.attractors import Graph
from exactbwr.solver import proposal
from exactbwr.solver.averages.stiff import policy_in_floats
from exactbwr.solver.averages.sweeps import Sweeps
from exactbwr.solver.iteration import Evaluation, evaluate
from exactbwr.solver.tuning import TUNING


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
    for _ in range(16):
        sweeps.sweep()
    for leap in range(1, TUNING.leaps):
        before = sweeps.policy
        sweeps.leap(doublings=min(3 + leap // 2, len(before).bit_length() // 2 + 3))
        for _ in range(4):
            sweeps.sweep()
        if np.count_nonzero(sweeps.policy != before) <= len(before) // TUNING.positions_per_switch:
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
    last_start = policy
    for last_start in _starts(numbers, policy, gap):
        with suppress(proposal.BiasTooLarge):
            found, guess = proposal.propose(
                numbers, last_start, largest_bias=TUNING.worst_bias_error / TUNING.resolution
            )
            if guess is not None:
                return found, guess
        numbers.reset_noise()
    return last_start, None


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
    except Singular:
        policy = _by_way_of_a_leak(numbers, policy)
    yield policy


def _by_way_of_a_leak(numbers: Floats, policy: Array) -> Array:
    """Where state reduction fills in, make do with a far coarser discount, which sparse LU can take."""
    numbers.leak = TUNING.leak
    policy, _ = proposal.propose(numbers, policy, widenings=0)
    numbers.leak = 0.0
    policy, _ = proposal.propose(numbers, policy)
    numbers.reset_noise()
    return policy
