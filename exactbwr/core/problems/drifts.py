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

_BATCH = 1 << 15  # choices at once, which bounds the memory
_INT64 = 2**63
_LOW_BITS = 32


def drift_signs(
    arena: Arena, asked: Array, x: Rationals, *, with_rewards: bool, cost: Rationals | None = None
) -> Array:
    """Per choice at a position v, the sign of E[reward + x(next)] - x(v) - cost; 0 for the choices not `asked`.

    The reward counts only `with_rewards`. `cost` has an entry for each choice.
    """
    signs = np.zeros(arena.choice_count, dtype=np.int8)
    has_reward = arena.any_move(arena.rewards.num != 0) & with_rewards
    is_sure = np.diff(arena.move_starts) == 1
    # Most choices are sure or earn nothing. They are kept apart from the others, whose numbers get longer.
    for earning, sure in product((False, True), repeat=2):
        choices = (asked & (has_reward == earning) & (is_sure == sure)).nonzero()[0]
        for first in range(0, len(choices), _BATCH):
            batch = choices[first : first + _BATCH]
            moves, starts = _moves(arena, batch)
            ahead = [x[arena.targets[moves]]]
            here = [x[arena.choice_sources[batch]]]
            if earning:
                ahead.append(arena.rewards[moves])
            if cost is not None:
                here.append(cost[batch])
            signs[batch] = _signs(arena.weights[moves], starts, arena.totals[batch], ahead, here)
    return signs


def _moves(arena: Arena, choices: Array) -> tuple[Array, Array]:
    """The moves of some choices, and where each choice's begin among them."""
    first = arena.move_starts[choices]
    counts = arena.move_starts[choices + 1] - first
    starts = counts.cumsum() - counts
    return (first - starts).repeat(counts) + np.arange(counts.sum()), starts


def _signs(
    weights: Array, starts: Array, totals: Array, ahead: Sequence[Rationals], here: Sequence[Rationals]
) -> Array:
    """Per choice, the sign of E[sum(ahead)] - sum(here), where `ahead` has an entry per move."""
    right = _sum(here)
    if len(starts) < len(weights):  # both sides are multiplied by the sum of the weights
        ahead = [_weighted_sums(terms, weights, starts) for terms in ahead]
        right = Rationals(_product(right.num, totals), right.den)
    left = _sum(ahead)
    if isinstance(left.den, int) and isinstance(right.den, int):
        a, b, _ = _aligned(left, right)
    else:
        a, b = _product(left.num, right.den), _product(right.num, left.den)
    return np.asarray((a > b).view(np.int8) - (a < b))


def _sum(terms: Sequence[Rationals]) -> Rationals:
    total = terms[0]
    for term in terms[1:]:
        a, b, den = _aligned(total, term)
        total = Rationals(_added(a, b), den)
    return total


def _weighted_sums(terms: Rationals, weights: Array, starts: Array) -> Rationals:
    num, den = terms.num, terms.den
    if not isinstance(den, int):
        counts, common = np.diff(starts, append=len(den)), den[starts]
        if (den != common.repeat(counts)).any():
            common = np.lcm.reduceat(den.astype(object), starts)
            num = _product(num, common.repeat(counts) // den)
        den = common
    is_narrow = num.dtype == weights.dtype == np.int64
    if is_narrow and _size(num) * _size(weights) >= _INT64:  # in halves, the products may still fit
        high, low = (_sums(_product(half, weights), starts) for half in np.divmod(num, 1 << _LOW_BITS))
        return Rationals(_added(_product(high, 1 << _LOW_BITS), low), den)
    return Rationals(_sums(_product(num, weights), starts), den)


def _aligned(a: Rationals, b: Rationals) -> tuple[Array, Array, Array | int]:
    """The numerators over a common denominator, and that denominator."""
    if isinstance(a.den, int) and isinstance(b.den, int):
        den = math.lcm(a.den, b.den)
        return _product(a.num, den // a.den), _product(b.num, den // b.den), den
    return _product(a.num, b.den), _product(b.num, a.den), _product(a.dens, b.den)


def _added(a: Array, b: Array) -> Array:
    return np.asarray(np.add(a, b, dtype=_kind(_size(a) + _size(b))))


def _product(a: Array, b: Array | int) -> Array:
    if isinstance(b, int) and b == 1:
        return a
    return np.asarray(np.multiply(a, b, dtype=_kind(_size(a) * _size(b))))


def _sums(values: Array, starts: Array) -> Array:
    """In int64 the running total may wrap, but each difference is right, since it is known to fit."""
    bounds = np.append(starts, len(values))
    if _kind(_size(values) * int(np.diff(bounds).max())) is object:
        return np.add.reduceat(values, starts, dtype=object)
    running = np.zeros(len(values) + 1, dtype=np.int64)
    values.cumsum(out=running[1:])
    return np.asarray(np.diff(running[bounds]))


def _size(values: Array | int) -> int:
    """At least 1 and every absolute value; or 2^63, for what is already too wide for int64."""
    if isinstance(values, int):
        return max(abs(values), 1)
    return _INT64 if values.dtype != np.int64 else max(int(values.max()), -int(values.min()), 1)


def _kind(bound: int) -> Any:
    """The type that holds integers up to `bound`: Python's own, unless int64 is certainly enough."""
    return np.int64 if bound < _INT64 else object
