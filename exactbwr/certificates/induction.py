"""Backward induction over a finite horizon, in integers: exactly, or rounded outward."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from exactbwr.certificates.problems import Induction
from exactbwr.model import integers as ints, limits
from exactbwr.model.arena import BLACK, WHITE, Arena
from exactbwr.model.enclosure import Enclosure
from exactbwr.model.errors import InputError, LimitError
from exactbwr.model.integers import Array
from exactbwr.model.rationals import Rationals

# Sees the players whose bound is being computed, and what each choice is worth in it, from the last move to the first.
Watcher = Callable[[tuple[int, ...], Array], object]


def induce(problem: Induction, places: int | None, watch: Watcher = lambda players, worth: None) -> Enclosure:
    """The values, exactly if `places` is None.

    Raises:
        LimitError: There are too many steps.
    """
    if places is not None:
        low = _rounded(problem, problem.last.low, 1 << places, WHITE, watch)
        return Enclosure.between(low, _rounded(problem, problem.last.high, 1 << places, BLACK, watch))
    if not problem.last.is_exact:
        raise InputError("an exact induction needs exact values to start from")
    return Enclosure.exactly(_exact(problem, watch))


def _exact(problem: Induction, watch: Watcher) -> Rationals:
    """Position v is worth table[x[v]] / den. Each step multiplies den by a common denominator of the probabilities.

    Long numbers are dear and mostly repeat, so each is worked out once. The table ascends, so x compares as they do.
    """
    arena = problem.arena
    scale = math.lcm(*np.unique(arena.totals).tolist())
    rewards = arena.expected_rewards.reduced()
    reward_den = math.lcm(*np.unique(rewards.dens).tolist())
    den = math.lcm(reward_den, *np.unique(problem.last.low.dens).tolist())
    table, x = np.unique(ints.widen((problem.last.low * den).floor()), return_inverse=True)
    fixed, which_fixed = np.unique(problem.fixed[problem.is_fixed], return_inverse=True)

    # A sure choice without a reward is worth what its target is. Only the others need arithmetic.
    mixing = ((ints.lengths(arena.move_starts) > 1) | (rewards.num != 0)).nonzero()[0]
    moves, starts = ints.segment_entries(arena.move_starts, mixing)
    shares, earned = (arena.probabilities[moves] * scale).floor(), (rewards[mixing] * reward_den).floor()
    kinds = _alike(ints.numbered(earned), ints.numbered(shares), starts)
    first_targets, mixed_targets = arena.targets[arena.move_starts[:-1]], arena.targets[moves]
    choosing = _Best(arena)
    for step in range(problem.steps):
        _require_affordable(problem, step, den.bit_length())
        den *= scale
        classes = _alike(kinds, x[mixed_targets], starts)
        examples = np.zeros(classes.max(initial=-1) + 1, dtype=np.int64)
        examples[classes] = np.arange(len(classes))
        own_moves, own_starts = ints.segment_entries(starts, examples)
        mixed = ints.segment_sums(ints.widen(shares[own_moves]) * table[x[mixed_targets[own_moves]]], own_starts)
        mixed = mixed + ints.widen(earned[examples]) * (den // reward_den)

        numbers, ranks = np.unique(np.concatenate([table * scale, mixed, ints.widen(fixed) * den]), return_inverse=True)
        kept, of_mixed, of_fixed = np.split(ranks, [len(table), len(table) + len(mixed)])
        before = kept[x]
        worth = before[first_targets]
        worth[mixing] = of_mixed[classes]
        watch((WHITE, BLACK), worth)
        best = choosing.of(worth)
        best[problem.is_fixed] = of_fixed[which_fixed]

        is_used = np.bincount(best, minlength=len(numbers)) > 0
        table, x = numbers[is_used], (is_used.cumsum() - 1)[best]
        if np.array_equal(best, before):
            break
    return Rationals(ints.integers(table)[x], den)


def _alike(kinds: Array, entries: Array, starts: Array) -> Array:
    """Numbers for some segments of natural `entries`, equal only where the kinds and all the entries are."""
    classes, counts, width = kinds.copy(), ints.lengths(starts), int(entries.max(initial=0)) + 1
    rows = np.arange(len(kinds))
    for place in range(counts.max(initial=0)):
        rows = rows[counts[rows] > place]
        classes[rows] = (
            classes.max() + 1 + ints.numbered(ints.multiply(classes[rows], width) + entries[starts[rows] + place])
        )
    return ints.numbered(classes)


def _rounded(problem: Induction, last: Rationals, grid: int, player: int, watch: Watcher) -> Rationals:
    """In multiples of 1 / grid, each step rounded against `player`."""
    arena = problem.arena

    def on_grid(numbers: Rationals) -> Array:
        return np.asarray(ints.multiply((numbers * (player * grid)).floor(), player))

    x, rewards, fixed = on_grid(last), on_grid(arena.expected_rewards), on_grid(Rationals(problem.fixed))
    largest = max(ints.magnitude(x), ints.magnitude(fixed), 1) + problem.steps * ints.magnitude(rewards)
    kind = np.int64 if largest * ints.magnitude(arena.totals) < ints.INT64 else object
    x, rewards, fixed = x.astype(kind), rewards.astype(kind), fixed.astype(kind)
    mixing = np.flatnonzero(ints.lengths(arena.move_starts) > 1)  # a sure choice needs no arithmetic
    moves, starts = ints.segment_entries(arena.move_starts, mixing)
    weights, totals = player * arena.weights[moves].astype(kind), arena.totals[mixing].astype(kind)
    first_targets, mixed_targets = arena.targets[arena.move_starts[:-1]], arena.targets[moves]
    fixed_positions, fixed, has_rewards = np.flatnonzero(problem.is_fixed), fixed[problem.is_fixed], rewards.any()
    best = _Best(arena)
    for step in range(problem.steps):
        _require_affordable(problem, step, 0)
        worth = x.take(first_targets)
        worth[mixing] = player * (np.add.reduceat(weights * x.take(mixed_targets), starts[:-1]) // totals)
        if has_rewards:
            worth += rewards
        watch((player,), worth)
        before, x = x, best.of(worth)
        x[fixed_positions] = fixed
        if step % 16 == 0 and np.array_equal(x, before):
            break
    return Rationals(ints.integers(x), grid)


class _Best:
    """Per position, the worth of the choice that is best for its owner."""

    def __init__(self, arena: Arena) -> None:
        counts, self.first_choices = ints.lengths(arena.choice_starts), arena.first_choices
        self.groups = []  # positions of one owner with equally many choices, which are the columns of a table
        for player, better in ((WHITE, np.maximum), (BLACK, np.minimum)):
            for count in np.unique(counts[arena.deciders == player]).tolist():
                positions = np.flatnonzero((arena.owners == player) & (counts == count))
                self.groups.append((better, positions, self.first_choices[positions] + np.arange(count)[:, None]))

    def of(self, worth: Array) -> Array:
        best = worth.take(self.first_choices)
        for better, positions, choices in self.groups:
            best[positions] = better.reduce(worth.take(choices))
        return best


def _require_affordable(problem: Induction, step: int, bits: int) -> None:
    """Judged once, after enough steps to see that the values keep changing and how fast their numbers grow."""
    if step != 200:
        return
    moves = problem.steps * (problem.arena.move_count + 1000)  # a step has its cost, however small the arena
    last_bits = Fraction(bits * problem.steps, step)
    if moves > limits.INDUCTION_MOVES:
        raise LimitError(f"{problem.steps:,} steps on {problem.arena.move_count:,} moves are too many")
    if moves * last_bits > limits.INDUCTION_WORK:
        raise LimitError(
            f"the exact numbers after {problem.steps:,} steps would have about {int(last_bits):,} bits; "
            "ask for proven bounds with --precision (precision= in Python)"
        )
