"""Proofs for a long-run average, from the cheapest guess to exact strategy iteration."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from decimal import MAX_EMAX, MIN_EMIN, Context, localcontext
from fractions import Fraction

import numpy as np

from exactbwr.chains.arithmetic import Exact, Floats, Packed
from exactbwr.chains.chain import Chain
from exactbwr.core.integers import Array, magnitude
from exactbwr.core.problems.average import Average, GainBias
from exactbwr.core.problems.bounds import Sides
from exactbwr.runtime.progress import report
from exactbwr.solver import proposal, rounding
from exactbwr.solver.iteration import evaluate, iterate_exactly
from exactbwr.solver.lengths import announce_chain
from exactbwr.solver.precision import Precision
from exactbwr.solver.sweeps import Sweeps
from exactbwr.solver.tuning import TUNING

Candidate = Sides[GainBias] | None


def candidates(problem: Average, precision: Precision | None) -> Iterator[Candidate]:
    """Exact values, or bounds. The last candidate is always right."""
    arena = problem.arena
    policy = arena.first_choices.copy()
    gap = None if precision is None else precision.first_absolute_gap
    if arena.move_count > TUNING.small_moves and (offset := _offset(problem)):
        shifted = candidates(
            Average(replace(arena, rewards=(arena.rewards - offset).reduced().compact())),
            None if gap is None else Precision(gap),
        )
        yield from (_raised(candidate, offset) for candidate in shifted if candidate)
    if arena.move_count > TUNING.small_moves:
        if not arena.has_chance:  # exact values then cost no more
            gap = precision = None
        policy, is_settled = yield from _float_stage(problem, precision)
        if not gap:
            announce_chain(arena, policy)
        if is_settled and not gap:
            yield _evaluation_stage(problem, policy)
        if arena.move_count - arena.choice_count > TUNING.small_moves and (arena.players or gap):
            policy = yield from _decimal_stage(problem, policy, gap)
        if gap or not is_settled:
            yield _evaluation_stage(problem, policy)
    policy, gain, bias = iterate_exactly(Exact(arena, problem.durations), policy)
    yield Sides(GainBias(policy - arena.first_choices, gain, bias))


def _offset(problem: Average) -> Fraction:
    """A constant in all rewards, if it is so large that floats would lose their differences."""
    rewards = problem.arena.rewards
    if problem.durations is not None or not (rewards.num[0] and (rewards.signs() == rewards.signs()[0]).all()):
        return Fraction(0)
    least = rewards.min()
    return least if abs(least) > TUNING.offset_ratio * (rewards.max() - least) else Fraction(0)


def _raised(sides: Sides[GainBias], offset: Fraction) -> Sides[GainBias]:
    return Sides(*(replace(bound, gain=bound.gain + offset) for bound, _ in sides.by_players()))


def _float_stage(problem: Average, precision: Precision | None) -> Generator[Candidate, None, tuple[Array, bool]]:
    """Ends with the policy that floats propose, and whether they could tell that nothing improves it."""
    arena = problem.arena
    floats = Floats(arena, problem.durations)
    gap = float(min(precision.first_absolute_gap / floats.gain_scale, Fraction(1))) if precision else 0.0
    if gap <= TUNING.resolution:
        gap = 0.0
    floats.slack = gap / TUNING.slack_share * floats.shortest_duration
    policy = arena.first_choices.copy()
    if problem.durations is None:
        policy = yield from _sweep_stage(floats, gap)
    policy, guess = proposal.propose_for_average(floats, policy)
    if guess is None or (error := TUNING.resolution * np.abs(guess.bias).max()) > TUNING.worst_bias_error:
        return policy, False
    if len(guess.chain.hubs) <= arena.size // TUNING.positions_per_hub:
        if precision:
            yield _evaluation_stage(problem, policy)
        return policy, True
    if precision and precision.is_relative:  # by now the size of the values is known
        gap = precision.in_floats(guess.gain, floats.gain_scale)
    if gap > error:
        yield rounding.earned_bounds(floats, guess, gap)
        yield rounding.rounded_bounds(guess, gap, floats.scale, floats.gain_scale)
        yield rounding.earned_bounds(floats, rounding.refined(floats, guess), gap)
    if problem.durations is None:
        yield rounding.rounded_values(floats, guess)
    return policy, True


def _sweep_stage(floats: Floats, gap: float) -> Generator[Candidate, None, Array]:
    """Value iteration, which is all that an easy game needs. Ends with its greedy policy."""
    sweeps = Sweeps(floats)
    if guess := proposal.best_possible(sweeps):
        yield rounding.rounded_values(floats, guess, unbeatable=floats.game.players[0])
    proposal.warm_up(sweeps, gap / 2)
    if gap and sweeps.high - sweeps.low <= gap / 2:
        yield rounding.constant_bounds(floats, sweeps.policy, sweeps.bias, (sweeps.low, sweeps.high), gap)
    return sweeps.policy


def _decimal_stage(problem: Average, policy: Array, gap: Fraction | None) -> Generator[Candidate, None, Array]:
    """The float stage again, with enough digits for a stiff chain."""
    arena = problem.arena
    lengths = (arena.largest_reward.numerator, magnitude(arena.totals), gap.denominator if gap else 1)
    digits = TUNING.spare_digits + sum(map(int.bit_length, lengths))
    bounds = None
    with localcontext(Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN)):
        policy, guess = proposal.propose_in_decimals(problem, policy, gap)
        if guess and gap:
            bounds = rounding.rounded_bounds(
                guess, TUNING.slack_share * guess.chain.numbers.slack, Fraction(1), Fraction(1)
            )
    yield bounds
    return policy


def _evaluation_stage(problem: Average, policy: Array) -> Sides[GainBias]:
    """The exact gain and bias of one policy."""
    report("evaluating exactly")
    _, gain, bias = evaluate(Chain(Packed(problem.arena, problem.durations), policy))
    return Sides(GainBias(policy - problem.arena.first_choices, gain, bias))
