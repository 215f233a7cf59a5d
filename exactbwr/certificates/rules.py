"""The two rules that prove a bound. proofs_notes/certificates.md shows why they suffice.

A lower bound is White's strategy with a gain g and a bias h. For White's chosen choices and all others:
    (a) E[g(next)] >= g(here), and
    (b) where (a) is an equality, E[reward + h(next)] >= g(here) + h(here).
An upper bound mirrors it for Black. The arithmetic below is the checker's own, on purpose: the solver shares none.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from exactbwr.model.game import BLACK, WHITE, Game
from exactbwr.model.integers import Array
from exactbwr.model.rationals import Rationals

_BATCH = 1 << 15  # choices checked at once, which bounds the memory
_INT64 = 2**63


@dataclass(frozen=True)
class Bound:
    """One side's evidence. Only that side's entries of `policy` count."""

    policy: Array
    gain: Rationals
    bias: Rationals


class Proof(NamedTuple):
    """Evidence that lower.gain <= value <= upper.gain at every position."""

    lower: Bound
    upper: Bound


class Violation(NamedTuple):
    player: int  # WHITE for the lower bound, BLACK for the upper
    rule: str
    choices: Array  # some that break it


def violations(game: Game, proof: Proof, allowed: Array) -> Iterator[Violation]:
    """Where `proof` fails in the game that has only the `allowed` choices."""
    sides = list(zip((WHITE, BLACK), proof, strict=True))
    for player, bound in sides:
        chosen = bound.policy[game.owners == player]
        if not allowed[chosen].all():
            yield Violation(player, "strategy", chosen[~allowed[chosen]])
    is_flat = {player: _is_constant(bound.gain) for player, bound in sides}
    for first in range(0, game.choice_count, _BATCH):
        batch = first + allowed[first : first + _BATCH].nonzero()[0]
        sources = game.choice_sources[batch]
        gain_drift = bias_drift = None
        for player, bound in sides if len(batch) else ():
            is_subject = (game.owners[sources] != player) | (bound.policy[sources] == batch)
            if gain_drift is None or bound.gain is not proof.lower.gain:
                gain_drift = np.zeros(len(batch), np.int8) if is_flat[player] else gain_drifts(game, bound.gain, batch)
            if bias_drift is None or proof.lower is not proof.upper:
                applies = (gain_drift == 0) & (is_subject | (proof.lower is proof.upper))
                bias_drift = np.zeros(len(batch), dtype=np.int8)
                bias_drift[applies] = bias_drifts(game, bound, batch[applies])
            for rule, drift in (("a", gain_drift), ("b", bias_drift)):
                if len(broken := batch[is_subject & (drift == -player)]):
                    yield Violation(player, rule, broken)


def _is_constant(vector: Rationals) -> bool:
    return isinstance(vector.den, int) and bool((vector.num == vector.num[0]).all())


def gain_drifts(game: Game, gain: Rationals, choices: Array) -> Array:
    """Per choice, the sign of left minus right in (a)."""
    moves, starts = _moves(game, choices)
    ahead, here = gain[game.targets[moves]], gain[game.choice_sources[choices]]
    return _signs(game.weights[moves], starts, game.totals[choices], [ahead], [here])


def bias_drifts(game: Game, bound: Bound, choices: Array) -> Array:
    """Per choice, the sign of left minus right in (b)."""
    if not len(choices):
        return choices
    (moves, starts), here = _moves(game, choices), game.choice_sources[choices]
    ahead = [game.rewards[moves], bound.bias[game.targets[moves]]]
    return _signs(game.weights[moves], starts, game.totals[choices], ahead, [bound.bias[here], bound.gain[here]])


def _moves(game: Game, choices: Array) -> tuple[Array | slice, Array]:
    """The moves of some ascending choices, and where each choice's begin among them."""
    first = game.move_starts[choices]
    if choices[-1] - choices[0] == len(choices) - 1:
        return slice(first[0], game.move_starts[choices[-1] + 1]), first - first[0]
    counts = game.move_starts[choices + 1] - first
    starts = counts.cumsum() - counts
    return (first - starts).repeat(counts) + np.arange(counts.sum()), starts


def _signs(weights: Array, starts: Array, totals: Array, ahead: list[Rationals], here: list[Rationals]) -> Array:
    """Per choice, the sign of E[sum(ahead)] - sum(here), where `ahead` has an entry per move."""
    num, den = ahead[0].num, ahead[0].den
    for term in ahead[1:]:
        left, right, den = _aligned(num, den, term.num, term.den)
        num = _combined(np.add, left, right)
    if has_chance := len(starts) < len(weights):
        if not isinstance(den, int):
            own = np.lcm.reduceat(den.astype(object), starts)
            num, den = _product(num, own.repeat(np.diff(starts, append=len(den))) // den), own
        num = _sums(_product(num, weights), starts)
    for term in here:
        left, right, den = _aligned(num, den, term.num, term.den, totals if has_chance else 1)
        if term is not here[-1]:
            num = _combined(np.subtract, left, right)
    return np.asarray((left > right).view(np.int8) - (left < right))


def _aligned(a: Array, a_den: Any, b: Array, b_den: Any, factors: Any = 1) -> tuple[Array, Array, Any]:
    """a / a_den and factors * b / b_den, over one denominator."""
    if isinstance(a_den, int) and isinstance(b_den, int):
        den: Any = math.lcm(a_den, b_den)
    else:
        a_den, b_den = np.asarray(a_den, dtype=object), np.asarray(b_den, dtype=object)
        den = np.lcm(a_den, b_den)
    scale = den // b_den if isinstance(factors, int) else _product(factors, den // b_den)
    return _product(a, den // a_den), _product(b, scale), den


def _combined(operation: np.ufunc, a: Array, b: Array) -> Array:
    return np.asarray(operation(a, b, dtype=_kind(_size(a) + _size(b))))


def _product(a: Array, b: Any) -> Array:
    return a if isinstance(b, int) and b == 1 else np.multiply(a, b, dtype=_kind(_size(a) * _size(b)))


def _sums(values: Array, starts: Array) -> Array:
    """In int64 the running total may wrap, but each difference is right, since it is known to fit."""
    bounds = np.append(starts, len(values))
    if _kind(_size(values) * int(np.diff(bounds).max())) is object:
        return np.add.reduceat(values, starts, dtype=object)
    running = np.zeros(len(values) + 1, dtype=np.int64)
    values.cumsum(out=running[1:])
    return np.asarray(np.diff(running[bounds]))


def _size(values: Any) -> int:
    """At least 1 and every absolute value; or 2^63, for what is already too wide for int64."""
    if isinstance(values, int):
        return max(abs(values), 1)
    return _INT64 if values.dtype != np.int64 else max(int(values.max()), -int(values.min()), 1)


def _kind(bound: int) -> Any:
    """The type that holds integers up to `bound`: Python's own, unless int64 is certainly enough."""
    return np.int64 if bound < _INT64 else object
