"""Exploring a program whose probabilities are intervals: once with the upper ends, and once with the lower ones.

The ends are explored as if they were rates. So those of commands that fire together are multiplied, and those of equal
targets are added, as in PRISM and Storm. In a chain, each end is the mean over the firings of its state.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from numbers import Rational

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.errors import InputError, LimitError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.exploration.explorer import CommandFault, Explored, explore
from exactbwr.language.exploration.space import DEADLOCK
from exactbwr.language.expressions import Expression, evaluate
from exactbwr.language.factory import Factory
from exactbwr.language.program import Branch, Command, Program
from exactbwr.model.building import Spread, build_arena
from exactbwr.model.labelled import unsupported
from exactbwr.model.number_options import ALWAYS_ROUNDING
from exactbwr.model.sets import require_intervals

_SHORT = 2**31  # two such numbers can be multiplied as machine integers


def explore_intervals(program: Program, stop: Expression | None = None) -> Explored:
    """As `explore`, with sets of distributions in the arena. Every firing has the rate 1.

    Raises:
        InputError: As `explore` does, or the intervals of a command that fires hold no distribution.
        UnsupportedError: A reachable probability is irrational.
        LimitError: There are too many states.
    """
    commands = [command for fired in program.synchronisations for part in fired.parts for command in part]
    uncertain = [command for command in commands if command.has_intervals]
    at_upper_ends = {command: _at_upper_ends(command, program.scope.factory) for command in uncertain}
    at_lower_ends = {command: _at_lower_ends(command) for command in uncertain}
    try:
        upper = explore(_with_commands(program, at_upper_ends), stop)
    except CommandFault as fault:
        for command, changed in at_upper_ends.items():
            if changed == fault.command:
                _require_distribution(command, fault)
        raise
    lower = explore(_with_commands(program, at_lower_ends), stop, initial=upper.states)
    if lower.rounded is not None or upper.rounded is not None:
        raise unsupported("a model with both intervals and irrational probabilities")

    arena, starts = upper.arena, upper.firings.starts
    firing_counts = np.ones(arena.choice_count, dtype=np.int64) if starts is None else ints.lengths(starts)
    low, high = _ends(lower, upper, firing_counts, program.kind.is_chain)
    shape = (arena.owners, arena.choice_starts, arena.move_starts, arena.targets, arena.rewards)
    arena, origin = build_arena(*shape, low, spread=Spread(high), rounded=True, names=upper.states)
    return replace(
        upper,
        arena=arena,
        short_totals=np.column_stack([firing_counts, np.ones_like(firing_counts)]),
        long_choices=None,
        firings=upper.firings._replace(rates=np.ones_like(upper.firings.rates)),
        notes=(*upper.notes, *origin.notes),
    )


def _with_commands(program: Program, replacements: Mapping[Command, Command]) -> Program:
    def changed(command: Command) -> Command:
        return replacements.get(command, command)

    synchronisations = [
        synchronisation._replace(parts=tuple(tuple(map(changed, part)) for part in synchronisation.parts))
        for synchronisation in program.synchronisations
    ]
    return replace(program, synchronisations=synchronisations)


def _at_lower_ends(command: Command) -> Command:
    branches = tuple(Branch(branch.lower_end, branch.assignments) for branch in command.branches)
    return command._replace(branches=branches, with_rates=True)


def _at_upper_ends(command: Command, factory: Factory) -> Command:
    """Adds a branch whose weight is negative just where the intervals are wrong, so the explorer names that state."""

    def total(*terms: Expression) -> Expression:
        return terms[0] if len(terms) == 1 else factory.apply("+", *terms)

    def difference(a: Expression, b: Expression) -> Expression:
        return total(a, factory.apply("neg", b))

    lows, highs = [branch.lower_end for branch in command.branches], [branch.weight for branch in command.branches]
    rounding = ALWAYS_ROUNDING if any(end.is_decimal for end in (*lows, *highs)) else 0
    margins = [
        *lows,
        *map(difference, highs, lows),
        difference(factory.literal(1 + rounding), total(*lows)),
        difference(total(*highs), factory.literal(1 - rounding)),
    ]
    doubtful = [margin for margin in margins if not margin.is_literal or margin.value < 0]
    if not doubtful:
        return command._replace(with_rates=True)
    alarm = factory.as_real(factory.apply("min", factory.literal(0), *doubtful))
    return command._replace(branches=(*command.branches, Branch(alarm, ())), with_rates=True)


def _require_distribution(command: Command, fault: CommandFault) -> None:
    """Raises InputError with the better message, if the command's intervals are what stopped the explorer."""
    branches = command.branches
    try:
        low = [evaluate(branch.lower_end, fault.values) for branch in branches]
        high = [evaluate(branch.weight, fault.values) for branch in branches]
    except InputError:  # an end has no value, as the fault says
        return
    if not all(isinstance(end, Rational) for end in (*low, *high)):
        raise InputError(f"{fault.place}: an interval begins below 0 or is reversed, or the set is empty")
    require_intervals(Rationals.of(low), Rationals.of(high), np.array([0, len(branches)]), lambda _: fault.place)


def _ends(lower: Explored, upper: Explored, firing_counts: Array, is_chain: bool) -> tuple[Rationals, Rationals]:
    """Per move of `upper`, the two ends. Those of one choice have the same denominator."""
    arena = upper.arena
    choices = _matching_choices(lower, upper, is_chain)
    is_kept = _is_deadlock(upper)[choices] | ~_is_deadlock(lower)  # else the loop only stands for lower ends of 0
    low_units = _units(lower, firing_counts[choices])[is_kept].scattered(choices[is_kept], arena.choice_count)
    low_units, high_units = _over_one_denominator(low_units, _units(upper, firing_counts))
    move_choices = ints.segment_of(arena.move_starts)
    low_weights = _lower_weights(lower.arena, arena, choices, is_kept)
    return low_units[move_choices] * low_weights, high_units[move_choices] * arena.weights


def _units(explored: Explored, firing_counts: Array) -> Rationals:
    """Per choice, the probability that a weight of 1 stands for."""
    sums = ints.segment_sums(explored.arena.weights, explored.arena.move_starts)
    units: Rationals = explored.totals / ints.multiply(sums, firing_counts)
    return units.reduced()


def _over_one_denominator(first: Rationals, second: Rationals) -> tuple[Rationals, Rationals]:
    """Entry by entry. If a short denominator serves for all entries, it is taken, since that is the fastest."""
    dens = (first + second).dens
    common = _short_multiple(dens) or dens
    first, second = (
        Rationals(ints.multiply(part.num, ints.floor_divide(common, part.dens)), common) for part in (first, second)
    )
    return first, second


def _short_multiple(dens: Array) -> int | None:
    shared = 1
    for den in np.unique(dens).tolist():
        if (shared := math.lcm(shared, den)) >= _SHORT:
            return None
    return shared


def _matching_choices(lower: Explored, upper: Explored, is_chain: bool) -> Array:
    """Per choice of `lower`, the one of `upper` that fires the same. A firing whose lower ends are all 0 has none.

    If that leaves a state without a choice, its added loop gets the state's first choice.
    """
    if is_chain or np.array_equal(lower.firings.fired, upper.firings.fired):
        return np.arange(upper.arena.choice_count)
    sources = ints.segment_of(lower.arena.choice_starts)
    fired, combinations = (np.concatenate(pair) for pair in zip(lower.firings[:2], upper.firings[:2], strict=True))
    kinds = ints.numbered(fired.astype(np.int64) << 31 | combinations)
    keys = np.concatenate([sources, ints.segment_of(upper.arena.choice_starts)]) * (kinds.max() + 1) + kinds
    lower_keys, upper_keys = np.split(keys, [len(sources)])
    order = upper_keys.argsort(kind="stable")
    if not np.diff(upper_keys[order]).all():
        raise LimitError("an action with intervals combines more than 2^31 commands")
    found = order.take(upper_keys[order].searchsorted(lower_keys), mode="clip")
    return np.where(lower.firings.fired == DEADLOCK, upper.arena.choice_starts[sources], found)


def _lower_weights(lower: Arena, upper: Arena, choices: Array, is_kept: Array) -> Array:
    """Per move of `upper`, the weight of the same move in a kept choice of `lower`; or else 0."""
    if is_kept.all() and lower.move_count == upper.move_count:
        return lower.weights
    move_choices = ints.segment_of(lower.move_starts)
    moves = np.flatnonzero(is_kept[move_choices])
    keys = choices[move_choices[moves]] * upper.size + lower.targets[moves]
    upper_keys = ints.segment_of(upper.move_starts) * upper.size + upper.targets  # they ascend
    weights = np.zeros(upper.move_count, dtype=lower.weights.dtype)
    weights[upper_keys.searchsorted(keys)] = lower.weights[moves]
    return weights


def _is_deadlock(explored: Explored) -> Array:
    """Per choice."""
    fired, starts = explored.firings.fired, explored.firings.starts
    return np.asarray((fired if starts is None else fired[starts[:-1]]) == DEADLOCK)
