"""Exploring a program whose probabilities are intervals: once with the upper ends, and once with the lower ones.

The ends are explored as if they were rates. So those of commands that fire together are multiplied, and those of equal
targets are added, as in PRISM and Storm. In a chain, each end is the mean over the firings of its state.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.errors import InputError, LimitError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.exploration.explorer import CommandFault, Explored, explore
from exactbwr.language.exploration.space import DEADLOCK
from exactbwr.language.expressions import Expression, evaluate
from exactbwr.language.factory import Factory
from exactbwr.language.program import Branch, Command, Program
from exactbwr.model.building import Spread, build_arena
from exactbwr.model.number_options import ALWAYS_ROUNDING
from exactbwr.model.sets import require_intervals


def explore_intervals(program: Program, stop: Expression | None = None) -> Explored:
    """As `explore`, with sets of distributions in the arena. Every firing has the rate 1.

    Raises:
        InputError: As `explore` does, or the intervals of a command that fires hold no distribution.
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

    arena, starts = upper.arena, upper.firings.starts
    firing_counts = np.ones(arena.choice_count, dtype=np.int64) if starts is None else ints.lengths(starts)
    choices = _matching_choices(lower, upper, program.kind.is_chain)
    high = _ends(upper, firing_counts)
    low = _on_moves_of(upper, lower, choices, _ends(lower, firing_counts[choices]))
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
    """An added branch has the weight 0, or a negative one where the intervals are wrong. That stops the explorer."""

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
        low = Rationals.of(evaluate(branch.lower_end, fault.values) for branch in branches)
        high = Rationals.of(evaluate(branch.weight, fault.values) for branch in branches)
    except InputError:  # an end has no value, as the fault says
        return
    require_intervals(low, high, np.array([0, len(branches)]), lambda _: fault.place)


def _ends(explored: Explored, firing_counts: Array) -> Rationals:
    """Per move, the number that the program gave it before its choice was brought to integers."""
    arena = explored.arena
    sums = ints.multiply(ints.segment_sums(arena.weights, arena.move_starts), firing_counts)
    units, which = (explored.totals / sums).distinct()
    per_move: Rationals = units.reduced().compact()[which.repeat(ints.lengths(arena.move_starts))]
    return per_move * arena.weights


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


def _on_moves_of(upper: Explored, lower: Explored, choices: Array, ends: Rationals) -> Rationals:
    """The `ends` of the moves of `lower`, at the same moves of `upper`. The others get 0."""
    is_added_loop = _is_deadlock(lower) & ~_is_deadlock(upper)[choices]
    if np.array_equal(lower.arena.move_starts, upper.arena.move_starts) and not is_added_loop.any():
        return ends  # no lower end is 0
    size = upper.arena.size
    move_choices = ints.segment_of(lower.arena.move_starts)
    kept = np.flatnonzero(~is_added_loop[move_choices])
    keys = choices[move_choices[kept]] * size + lower.arena.targets[kept]
    upper_keys = ints.segment_of(upper.arena.move_starts) * size + upper.arena.targets  # they ascend
    return ends[kept].scattered(upper_keys.searchsorted(keys), len(upper_keys))


def _is_deadlock(explored: Explored) -> Array:
    """Per choice."""
    fired, starts = explored.firings.fired, explored.firings.starts
    return np.asarray((fired if starts is None else fired[starts[:-1]]) == DEADLOCK)
