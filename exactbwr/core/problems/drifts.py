"""The checker's arithmetic: the sign of an expectation, for many choices at once.

The solver shares none of it, on purpose. A sum or product is made in int64 only where a bound shows that it fits.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from exactbwr.core.arena import Arena
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals

_BATCH = 32_768  # choices at once, which bounds the memory
_INT64 = 2**63
_HALF_WORD = 2**32


def drift_signs(
    arena: Arena, asked: Array, x: Rationals, *, with_rewards: bool, cost: Rationals | None = None
) -> Array:
    """Per choice at a position v, the sign of E[reward + x(next)] - x(v) - cost; 0 for the choices not `asked`.

    The reward counts only `with_rewards`. `cost` has an entry for each choice.
    """
    signs = np.zeros(arena.choice_count, dtype=np.int8)
    has_reward = arena.any_move(arena.rewards.num != 0) & with_rewards
    has_one_move = np.diff(arena.move_starts) == 1
    # Most choices have one move or earn nothing. They are kept apart from the others, whose numbers get longer.
    for earns, is_sure in product((False, True), repeat=2):
        choices = np.flatnonzero(asked & (has_reward == earns) & (has_one_move == is_sure))
        for first in range(0, len(choices), _BATCH):
            batch = choices[first : first + _BATCH]
            moves, starts = _moves(arena, batch)
            per_move = [x[arena.targets[moves]]]
            if earns:
                per_move.append(arena.rewards[moves])
            here = x[arena.choice_sources[batch]]
            if cost is not None:
                here = _sum([here, cost[batch]])
            if is_sure:
                ahead = _sum(per_move)
            else:  # both sides are multiplied by the sum of the weights
                ahead = _sum([_weighted_sums(terms, arena.weights[moves], starts) for terms in per_move])
                here = Rationals(_multiply(here.num, arena.totals[batch]), here.den)
            left, right = _numerators(ahead, here)
            signs[batch] = (left > right).view(np.int8) - (left < right)
    return signs


def _moves(arena: Arena, choices: Array) -> tuple[Array, Array]:
    """The moves of some choices, and where each choice's begin among them."""
    first = arena.move_starts[choices]
    counts = arena.move_starts[choices + 1] - first
    starts = counts.cumsum() - counts
    return (first - starts).repeat(counts) + np.arange(counts.sum()), starts


def _sum(vectors: Sequence[Rationals]) -> Rationals:
    """Entry by entry."""
    total = vectors[0]
    for vector in vectors[1:]:
        den: Array | int
        if isinstance(total.den, int) and isinstance(vector.den, int):
            den = math.lcm(total.den, vector.den)
        else:
            den = _multiply(total.dens, vector.den)
        total = Rationals(_add(*_numerators(total, vector)), den)
    return total


def _numerators(a: Rationals, b: Rationals) -> tuple[Array, Array]:
    """Over a common denominator: the least, if each vector has only one, and else the product."""
    if isinstance(a.den, int) and isinstance(b.den, int):
        den = math.lcm(a.den, b.den)
        return _multiply(a.num, den // a.den), _multiply(b.num, den // b.den)
    return _multiply(a.num, b.den), _multiply(b.num, a.den)


def _weighted_sums(terms: Rationals, weights: Array, starts: Array) -> Rationals:
    """Per choice, the sum of weight times term over its moves."""
    num, den = terms.num, terms.den
    if not isinstance(den, int):
        num, den = _over_one_denominator_per_choice(num, den, starts)
    is_int64 = num.dtype == weights.dtype == np.int64
    if is_int64 and _size(num) * _size(weights) >= _INT64:  # the products of each half of the bits may still fit
        high_bits, low_bits = np.divmod(num, _HALF_WORD)
        high_sums = _segment_sums(_multiply(high_bits, weights), starts)
        low_sums = _segment_sums(_multiply(low_bits, weights), starts)
        return Rationals(_add(_multiply(high_sums, _HALF_WORD), low_sums), den)
    return Rationals(_segment_sums(_multiply(num, weights), starts), den)


def _over_one_denominator_per_choice(num: Array, den: Array, starts: Array) -> tuple[Array, Array]:
    """A numerator for each move, and a denominator for each choice."""
    counts = np.diff(starts, append=len(den))
    if np.array_equal(den, den[starts].repeat(counts)):
        return num, den[starts]
    common = np.lcm.reduceat(den.astype(object), starts)
    return _multiply(num, common.repeat(counts) // den), common


def _add(a: Array, b: Array) -> Array:
    return np.asarray(np.add(a, b, dtype=_dtype(_size(a) + _size(b))))


def _multiply(a: Array, b: Array | int) -> Array:
    if isinstance(b, int) and b == 1:
        return a
    return np.asarray(np.multiply(a, b, dtype=_dtype(_size(a) * _size(b))))


def _segment_sums(values: Array, starts: Array) -> Array:
    """In int64 the running total may wrap, but each difference is right, since it is known to fit."""
    edges = np.append(starts, len(values))
    longest = int(np.diff(edges).max())
    if _dtype(_size(values) * longest) is object:
        return np.add.reduceat(values, starts, dtype=object)
    running = np.zeros(len(values) + 1, dtype=np.int64)
    values.cumsum(out=running[1:])
    return np.asarray(np.diff(running[edges]))


def _size(values: Array | int) -> int:
    """At least 1 and every absolute value; or 2^63, for an array that is not int64. A single integer is positive."""
    if isinstance(values, int):
        return values
    if values.dtype != np.int64:
        return _INT64
    return max(int(values.max()), -int(values.min()), 1)


def _dtype(bound: int) -> Any:
    """The type that holds integers up to `bound`: Python's own, unless int64 is certainly enough."""
    return np.int64 if bound < _INT64 else object
