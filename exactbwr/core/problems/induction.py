"""Backward induction over a finite horizon, in integers: exactly, or rounded outward."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactbwr.core import integers as ints, limits
from exactbwr.core.arena import BLACK, WHITE, Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import LimitError
from exactbwr.core.integers import Array
from exactbwr.core.problems.bounds import BrokenProof, wrong_kind
from exactbwr.core.rationals import Rationals

# Sees the players whose bound is being computed, and what each choice is worth in it, from the last move to the first.
Watcher = Callable[[tuple[int, ...], Array], object]

_CACHED = 1 << 14  # entries of a table that the processor's cache holds


@dataclass(frozen=True)
class InductionProof:
    """The checker redoes the induction: exactly, or rounded outward to multiples of 2^-places."""

    places: int | None = None


@dataclass(frozen=True)
class Induction:
    """The rewards of `steps` moves, and then the payoff `last`.

    A play that is at a fixed position before a move ends there instead, with the payoff `fixed`.
    """

    arena: Arena
    steps: int
    last: Enclosure
    is_fixed: Array
    fixed: Array  # per position, an integer

    def proved(self, proof: object, quantity: str = "value", watch: Watcher | None = None) -> Enclosure:
        """The values. Raises BrokenProof if `proof` does not fit, and LimitError if there are too many steps."""
        if not isinstance(proof, InductionProof):
            raise wrong_kind(quantity)
        if proof.places is None:
            if not self.last.is_exact:
                raise BrokenProof("an exact induction needs exact values to start from")
            return Enclosure.exactly(_exact(self, watch))
        if not 0 <= proof.places <= limits.DIGITS:
            raise BrokenProof(f"the places of an induction are from 0 to {limits.DIGITS:,}")
        return _rounded(self, 1 << proof.places, watch)


def _exact(problem: Induction, watch: Watcher | None) -> Rationals:
    """The position in slot s is worth table[x[s]] / den.

    Each step multiplies den by a common denominator of the probabilities. Long numbers are dear and mostly repeat, so
    each is worked out once. The table ascends, so x compares as they do.
    """
    arena = problem.arena
    scale = math.lcm(*np.unique(arena.totals).tolist())
    rewards = arena.expected_rewards.reduced()
    reward_den = math.lcm(*np.unique(rewards.dens).tolist())
    den = math.lcm(reward_den, *np.unique(problem.last.low.dens).tolist())
    layout = _Layout(problem, rewards.num != 0)
    table, x = np.unique(ints.widen((problem.last.low[layout.positions] * den).floor()), return_inverse=True)
    fixed, which_fixed = np.unique(problem.fixed[problem.is_fixed], return_inverse=True)

    mixing = layout.mixing
    moves, starts = ints.segment_entries(arena.move_starts, mixing)
    shares, earned = (arena.probabilities[moves] * scale).floor(), (rewards[mixing] * reward_den).floor()
    kinds = _alike(ints.numbered(earned), ints.numbered(shares), starts)
    mixed_targets = layout.slots[arena.targets[moves]]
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
        worth, best = np.append(before, of_mixed[classes]), np.empty_like(before)
        if watch:
            watch((WHITE, BLACK), worth[layout.choice_slots])
        layout.choose(worth, best)
        best[layout.fixed] = of_fixed[which_fixed]

        is_used = np.bincount(best, minlength=len(numbers)) > 0
        table, x = numbers[is_used], (is_used.cumsum() - 1)[best]
        if np.array_equal(best, before):
            break
    return Rationals(ints.integers(table)[x[layout.slots]], den)


def _alike(kinds: Array, entries: Array, starts: Array) -> Array:
    """Numbers for some segments of natural `entries`, equal only where the kinds and all the entries are."""
    classes, counts, width = kinds.copy(), ints.lengths(starts), int(entries.max(initial=0)) + 1
    rows = np.arange(len(kinds))
    for place in range(counts.max(initial=0)):
        rows = rows[counts[rows] > place]
        pairs = ints.multiply(classes[rows], width) + entries[starts[rows] + place]
        classes[rows] = classes.max() + 1 + ints.numbered(pairs)
    return ints.numbered(classes)


def _rounded(problem: Induction, grid: int, watch: Watcher | None) -> Enclosure:
    """Each number is a row of two multiples of 1 / grid: one that was always rounded down, and one always up."""
    arena, size = problem.arena, problem.arena.size

    def outward(low: Rationals, high: Rationals) -> Array:
        return np.column_stack([(low * grid).floor(), ints.multiply((high * -grid).floor(), -1)])

    expected, fixed = arena.expected_rewards, Rationals(problem.fixed[problem.is_fixed])
    last, fixed_rows = outward(problem.last.low, problem.last.high), outward(fixed, fixed)
    layout = _Layout(problem, expected.num != 0)
    rewards = outward(expected[layout.mixing], expected[layout.mixing])
    largest = max(ints.magnitude(last.ravel()), ints.magnitude(fixed_rows.ravel()))
    largest += max(problem.steps, 1) * ints.magnitude(rewards.ravel()) + 1
    kind = np.int64 if largest * ints.magnitude(arena.totals) < ints.INT64 else object

    means = []
    for rows, moves in layout.move_tables:
        weights = np.dstack([arena.weights[moves]] * 2).astype(kind)
        totals = weights.sum(axis=0)
        added = rewards[rows].astype(kind) * totals + (totals - 1) * [0, 1]  # the floor then rounds the second one up
        means.append((rows, layout.slots[arena.targets[moves]], weights, added, totals))

    x = np.concatenate([last[layout.positions], rewards]).astype(kind)
    before = x.copy()
    for step in range(problem.steps):
        _require_affordable(problem, step, 0)
        x, before = before, x
        for rows, targets, weights, added, totals in means:
            before[size:][rows] = ((weights * before.take(targets, axis=0)).sum(axis=0) + added) // totals
        if watch:
            watch((WHITE,), before[layout.choice_slots, 0])
            watch((BLACK,), before[layout.choice_slots, 1])
        layout.choose(before, x)
        x[layout.fixed] = fixed_rows
        if step % 16 == 0 and np.array_equal(x[:size], before[:size]):
            break
    low, high = (Rationals(ints.integers(column), grid) for column in x[layout.slots].T)
    return Enclosure.between(low, high)


class _Layout:
    """The slots of a vector that holds what each position is worth, and after them each of the `mixing` choices.

    Any other choice is sure and has no reward, so it is worth what its target is. What is alike lies side by side, so
    that a step works on whole tables and writes whole slices.
    """

    def __init__(self, problem: Induction, earns: Array) -> None:
        arena = problem.arena
        is_mixing = (ints.lengths(arena.move_starts) > 1) | earns
        self.mixing, self.move_tables = _tables(arena.move_starts, is_mixing, 0)
        whites, white_tables = _tables(arena.choice_starts, ~problem.is_fixed & (arena.owners == WHITE), 0)
        others, other_tables = _tables(arena.choice_starts, ~problem.is_fixed & (arena.owners != WHITE), len(whites))
        self.positions = np.concatenate([whites, others, np.flatnonzero(problem.is_fixed)])
        self.fixed = slice(len(whites) + len(others), arena.size)
        self.slots = self.positions.argsort()  # per position
        self.choice_slots = self.slots[arena.targets[arena.move_starts[:-1]]]
        self.choice_slots[self.mixing] = arena.size + np.arange(len(self.mixing))
        self.choosing: list[tuple[np.ufunc, slice, Array]]
        self.choosing = [(np.maximum, rows, self.choice_slots[choices]) for rows, choices in white_tables]
        self.choosing += [(np.minimum, rows, self.choice_slots[choices]) for rows, choices in other_tables]

    def choose(self, worth: Array, best: Array) -> None:
        """Write into `best` what each position that is not fixed is worth to its owner."""
        for better, rows, slots in self.choosing:
            better.reduce(worth.take(slots, axis=0), out=best[rows])


def _tables(starts: Array, is_wanted: Array, first_slot: int) -> tuple[Array, list[tuple[slice, Array]]]:
    """The wanted segments by length. And for a few of one length at a time: their slots, and a column for each."""
    lengths = ints.lengths(starts)
    segments = np.flatnonzero(is_wanted)
    segments = segments[lengths[segments].argsort(kind="stable")]
    tables, first = [], 0
    for length, count in zip(*np.unique(lengths[segments], return_counts=True), strict=True):
        end = first + count
        while first < end:
            last = min(first + _CACHED // length + 1, end)
            entries = starts[segments[first:last]] + np.arange(length)[:, None]
            tables.append((slice(first_slot + first, first_slot + last), entries))
            first = last
    return segments, tables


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
