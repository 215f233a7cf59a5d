"""Exact steps. Long numbers are dear and mostly repeat, so each distinct one is worked out once."""

import math

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping.rows import Rows


class ExactSteps:
    """Position v is worth numerators[ranks[v]] / den. The numerators ascend, so ranks compare as values do.

    A position that has no row gets its entry of `fixed` at each step.
    """

    def __init__(self, rows: Rows, last: Rationals, fixed: Array) -> None:
        self.rows, rewards = rows, rows.rewards.reduced()
        self._step_den, self._reward_den = _lcm(rows.totals), _lcm(rewards.dens)
        self.den = math.lcm(self._reward_den, _lcm(last.dens))
        self.numerators, self.ranks = np.unique(ints.widen((last * self.den).floor()), return_inverse=True)
        self._fixed, self._fixed_ranks = np.unique(ints.widen(fixed), return_inverse=True)
        self._probabilities = (rows.probabilities * self._step_den).floor()
        self._earned = ints.widen((rewards * self._reward_den).floor())
        self._shapes = _refined(ints.numbered(self._earned), ints.numbered(self._probabilities), rows.move_starts)
        self.has_changed = True

    @property
    def values(self) -> Rationals:
        return Rationals(ints.integers(self.numerators)[self.ranks], self.den)

    def step(self) -> Array:
        """Returns a rank for each choice, which compares as its worth does."""
        rows = self.rows
        self.den *= self._step_den

        # Choices of one shape whose successors are worth the same are worth the same. Work out one of each class.
        ahead = self.ranks[rows.targets]
        classes = _refined(self._shapes, ahead, rows.move_starts)
        examples = ints.representatives(classes)
        moves, starts = ints.segment_entries(rows.move_starts, examples)
        expected = ints.segment_sums(self._probabilities[moves] * self.numerators[ahead[moves]], starts)
        computed = expected + self._earned[examples] * (self.den // self._reward_den)

        # Rank the old, the computed and the fixed numbers together, and choose by the ranks.
        together = np.concatenate([self.numerators * self._step_den, computed, self._fixed * self.den])
        numbers, ranks = np.unique(together, return_inverse=True)
        of_old, of_computed, of_fixed = np.split(ranks, np.cumsum([len(self.numerators), len(computed)]))
        worth: Array = of_computed[classes]
        best = of_fixed[self._fixed_ranks]
        best[rows.positions] = rows.best(worth)
        self.has_changed = not np.array_equal(best, of_old[self.ranks])

        # Keep only the numbers that some position is worth.
        self.ranks = ints.numbered(best)
        self.numerators = numbers[best[ints.representatives(self.ranks)]]
        return worth


class UncertainSteps:
    """As `ExactSteps`, where nature picks the distributions. Position v is worth numerators[v] / den."""

    def __init__(self, rows: Rows, last: Rationals, fixed: Array) -> None:
        assert rows.sets is not None
        self.rows, self._fixed, rewards = rows, ints.widen(fixed), rows.sets.rewards.reduced()
        self._step_den, self._reward_den = _lcm(rows.totals), _lcm(rewards.dens)
        self.den = math.lcm(self._reward_den, _lcm(last.dens))
        self.numerators = ints.widen((last * self.den).floor())
        self._earned = ints.widen((rewards * self._reward_den).floor())
        self.has_changed = True

    @property
    def values(self) -> Rationals:
        return Rationals(ints.integers(self.numerators), self.den)

    def step(self) -> Array:
        """Returns a number for each choice, which compares as its worth does."""
        rows = self.rows
        of_moves = self._earned * (self.den // self._reward_den) + self.numerators[rows.targets]
        worth: Array = rows.natures_sums(of_moves) * (self._step_den // ints.widen(rows.totals))
        self.den *= self._step_den
        best = self._fixed * self.den
        best[rows.positions] = rows.best(worth)
        self.has_changed = not np.array_equal(best, self.numerators * self._step_den)
        self.numerators = best
        return worth


def _lcm(numbers: Array) -> int:
    return math.lcm(*np.unique(numbers).tolist())


def _refined(classes: Array, entries: Array, starts: Array) -> Array:
    """Two segments stay in one class exactly if they have the same `entries`, which are natural numbers."""
    lengths, base = ints.lengths(starts), ints.magnitude(entries) + 1
    classes = ints.numbered(ints.multiply(classes, base) + entries[starts[:-1]])
    segments = np.arange(len(classes))
    for index in range(1, ints.magnitude(lengths)):
        segments = segments[lengths[segments] > index]
        pairs = ints.multiply(classes[segments], base) + entries[starts[segments] + index]
        first_unused = classes.max() + 1  # so they differ from the shorter segments
        classes[segments] = first_unused + ints.numbered(pairs)
    return ints.numbered(classes)
