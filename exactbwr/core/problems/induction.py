"""Backward induction over a finite horizon, in integers: exactly, or rounded outward."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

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

_CACHED = 16_384  # entries of a block that the processor's cache holds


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
    each is worked out once. The table ascends, so the indices x compare as the numbers do.
    """
    arena, last = problem.arena, problem.last.exact
    rewards = arena.expected_rewards.reduced()
    layout = _Layout(problem, earns=rewards.num != 0)
    step_den, reward_den = _lcm(arena.totals), _lcm(rewards.dens)
    den = math.lcm(reward_den, _lcm(last.dens))
    table, x = np.unique(ints.widen((last[layout.positions] * den).floor()), return_inverse=True)
    fixed, which_fixed = np.unique(ints.widen(problem.fixed[problem.is_fixed]), return_inverse=True)

    # The computed choices, with their probabilities and rewards as numerators over step_den and reward_den.
    moves, starts = ints.segment_entries(arena.move_starts, layout.computed)
    target_slots = layout.slots[arena.targets[moves]]
    probabilities = (arena.probabilities[moves] * step_den).floor()
    earned = (rewards[layout.computed] * reward_den).floor()
    shapes = _refined(ints.numbered(earned), ints.numbered(probabilities), starts)

    for step in range(problem.steps):
        _require_affordable(problem, step, den.bit_length())
        den *= step_den

        # Choices of one shape whose successors are worth the same are worth the same. Work out one of each class.
        classes = _refined(shapes, x[target_slots], starts)
        examples = ints.representatives(classes)
        example_moves, example_starts = ints.segment_entries(starts, examples)
        terms = probabilities[example_moves] * table[x[target_slots[example_moves]]]
        computed = ints.segment_sums(terms, example_starts) + ints.widen(earned[examples]) * (den // reward_den)

        # Sort the old, the computed and the fixed numbers into one table, and choose by the indices.
        numbers, indices = np.unique(np.concatenate([table * step_den, computed, fixed * den]), return_inverse=True)
        of_old, of_computed, of_fixed = np.split(indices, [len(table), len(table) + len(computed)])
        before = of_old[x]
        worth = np.append(before, of_computed[classes])
        if watch:
            watch((WHITE, BLACK), worth[layout.choice_slots])
        after = np.empty_like(before)
        layout.choose(worth, after)
        after[layout.fixed] = of_fixed[which_fixed]

        # Keep only the numbers that some position is worth.
        x = ints.numbered(after)
        table = numbers[after[ints.representatives(x)]]
        if np.array_equal(after, before):
            break
    return Rationals(ints.integers(table)[x[layout.slots]], den)


def _lcm(numbers: Array) -> int:
    return math.lcm(*np.unique(numbers).tolist())


def _refined(classes: Array, entries: Array, starts: Array) -> Array:
    """Two segments stay in one class exactly if they have the same `entries`, which are natural numbers."""
    classes, lengths = classes.copy(), ints.lengths(starts)
    base = ints.magnitude(entries) + 1
    segments = np.arange(len(classes))
    for index in range(ints.magnitude(lengths)):
        segments = segments[lengths[segments] > index]
        pairs = ints.multiply(classes[segments], base) + entries[starts[segments] + index]
        first_unused = classes.max() + 1  # so they differ from the shorter segments
        classes[segments] = first_unused + ints.numbered(pairs)
    return ints.numbered(classes)


def _rounded(problem: Induction, grid: int, watch: Watcher | None) -> Enclosure:
    """Each number is a row of two multiples of 1 / grid: one that was always rounded down, and one always up."""
    arena, size = problem.arena, problem.arena.size

    def outward(low: Rationals, high: Rationals) -> Array:
        rounded_down = (low * grid).floor()
        rounded_up = ints.multiply((high * -grid).floor(), -1)
        return np.column_stack([rounded_down, rounded_up])

    expected, payoffs = arena.expected_rewards, Rationals(problem.fixed[problem.is_fixed])
    layout = _Layout(problem, earns=expected.num != 0)
    last = outward(problem.last.low, problem.last.high)
    fixed = outward(payoffs, payoffs)
    rewards = outward(expected[layout.computed], expected[layout.computed])

    # No position is ever worth as much as `bound`, and a step multiplies a worth by at most a choice's total weight.
    largest_payoff = max(ints.magnitude(last.ravel()), ints.magnitude(fixed.ravel()))
    bound = largest_payoff + max(problem.steps, 1) * ints.magnitude(rewards.ravel()) + 1
    dtype = np.int64 if bound * ints.magnitude(arena.totals) < ints.INT64 else object

    expectations = []
    for slots, moves in layout.move_blocks:
        weights = np.dstack([arena.weights[moves]] * 2).astype(dtype)
        totals = weights.sum(axis=0)
        round_up = (totals - 1) * [0, 1]  # with this added, the floor of a quotient is its ceiling
        added = rewards[slots].astype(dtype) * totals + round_up
        expectations.append((slots, layout.slots[arena.targets[moves]], weights, added, totals))

    after = np.concatenate([last[layout.positions], np.zeros_like(rewards)]).astype(dtype)
    before = after.copy()
    for step in range(problem.steps):
        _require_affordable(problem, step, bits=0)
        before, after = after, before
        computed = before[size:]
        for slots, target_slots, weights, added, totals in expectations:
            weighted_sums = (weights * before.take(target_slots, axis=0)).sum(axis=0)
            computed[slots] = (weighted_sums + added) // totals
        if watch:
            watch((WHITE,), before[layout.choice_slots, 0])
            watch((BLACK,), before[layout.choice_slots, 1])
        layout.choose(before, after)
        after[layout.fixed] = fixed
        if step % 16 == 0 and np.array_equal(after[:size], before[:size]):
            break
    low, high = (Rationals(ints.integers(column), grid) for column in after[layout.slots].T)
    return Enclosure.between(low, high)


class _Block(NamedTuple):
    """Some segments of one length: the choices of some positions, or the moves of some choices."""

    slots: slice  # one for each segment
    entries: Array  # a column for each segment


class _Layout:
    """The slots of a vector that holds what each position is worth, and after them each of the `computed` choices.

    Any other choice has one move and no reward, so it is worth what its target is. Segments of one length lie side by
    side, so that a step works on whole blocks and writes whole slices.
    """

    def __init__(self, problem: Induction, earns: Array) -> None:
        arena = problem.arena
        is_computed = (ints.lengths(arena.move_starts) > 1) | earns
        self.computed, self.move_blocks = _blocks(arena.move_starts, is_computed, first_slot=0)

        # White's positions come first, then the others that are not fixed, and then the fixed ones.
        is_free, is_white = ~problem.is_fixed, arena.owners == WHITE
        whites, white_blocks = _blocks(arena.choice_starts, is_free & is_white, first_slot=0)
        others, other_blocks = _blocks(arena.choice_starts, is_free & ~is_white, first_slot=len(whites))
        self.positions = np.concatenate([whites, others, np.flatnonzero(problem.is_fixed)])  # per slot
        self.slots = self.positions.argsort()  # per position
        self.fixed = slice(len(whites) + len(others), arena.size)

        first_targets = arena.targets[arena.move_starts[:-1]]
        self.choice_slots = self.slots[first_targets]
        self.choice_slots[self.computed] = arena.size + np.arange(len(self.computed))
        self._maximised = [(slots, self.choice_slots[choices]) for slots, choices in white_blocks]
        self._minimised = [(slots, self.choice_slots[choices]) for slots, choices in other_blocks]

    def choose(self, worth: Array, best: Array) -> None:
        """Write into `best` what each position that is not fixed is worth to its owner."""
        for slots, choice_slots in self._maximised:
            np.maximum.reduce(worth.take(choice_slots, axis=0), out=best[slots])
        for slots, choice_slots in self._minimised:
            np.minimum.reduce(worth.take(choice_slots, axis=0), out=best[slots])


def _blocks(starts: Array, is_wanted: Array, first_slot: int) -> tuple[Array, list[_Block]]:
    """The wanted segments in order of length, which is the order of their slots; and the same cut into blocks."""
    lengths = ints.lengths(starts)
    segments = np.flatnonzero(is_wanted)
    segments = segments[lengths[segments].argsort(kind="stable")]
    sorted_lengths = lengths[segments]
    blocks = []
    for length in np.unique(sorted_lengths):
        first_of_length, end_of_length = sorted_lengths.searchsorted([length, length + 1])
        block_size = _CACHED // length + 1
        for first in range(first_of_length, end_of_length, block_size):
            end = min(first + block_size, end_of_length)
            entries = starts[segments[first:end]] + np.arange(length)[:, None]
            blocks.append(_Block(slice(first_slot + first, first_slot + end), entries))
    return segments, blocks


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
