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
    sides, owners = [], game.owners[game.choice_sources]
    for player, bound in ((WHITE, proof.lower), (BLACK, proof.upper)):
        chosen = bound.policy[game.owners == player]
        if not allowed[chosen].all():
            yield Violation(player, "strategy", chosen[~allowed[chosen]])
        subject = allowed & (owners != player)
        subject[chosen] = True
        sides.append((player, bound, subject))
    shared = proof.lower.gain is proof.upper.gain and proof.lower.bias is proof.upper.bias
    for group in [sides] if shared else [sides[:1], sides[1:]]:
        choices = (allowed if shared else group[0][2]).nonzero()[0]
        for first in range(0, len(choices), _BATCH):
            batch = choices[first : first + _BATCH]
            gain_drift, bias_drift = drifts(game, group[0][1], batch)
            for player, _, subject in group:
                for rule, drift in (("a", gain_drift), ("b", bias_drift)):
                    broken = batch[(drift == -player) & subject[batch]]
                    if len(broken):
                        yield Violation(player, rule, broken)


def drifts(game: Game, bound: Bound, choices: Array) -> tuple[Array, Array]:
    """Per choice, the sign of left minus right in (a), and in (b); the latter is 0 where (b) does not apply."""
    gain, bias = bound.gain, bound.bias
    gain_drift, bias_drift = np.zeros((2, len(choices)), dtype=np.int8)
    moves, starts, here, there = _moves(game, choices)
    differs = gain.num[here] != gain.num[there]
    if not isinstance(gain.den, int):
        differs |= gain.den[here] != gain.den[there]
    if differs.any():  # elsewhere the gain is the same on both ends of every move
        uneven = np.logical_or.reduceat(differs, starts)
        moves, starts, here, there = _moves(game, choices[uneven])
        gain_drift[uneven] = _signs(game.weights[moves], starts, [gain[there]], [gain[here]])
        moves, starts, here, there = _moves(game, choices[gain_drift == 0])
    if len(moves):
        left, right = [game.rewards[moves], bias[there]], [bias[here], gain[here]]
        bias_drift[gain_drift == 0] = _signs(game.weights[moves], starts, left, right)
    return gain_drift, bias_drift


def _moves(game: Game, choices: Array) -> tuple[Array, Array, Array, Array]:
    """The moves of `choices`, where each choice's begin, and the two ends of each move."""
    first = game.move_starts[choices]
    counts = game.move_starts[choices + 1] - first
    starts = counts.cumsum() - counts
    shifts = (first - starts).repeat(counts)
    moves = shifts + np.arange(len(shifts))
    return moves, starts, game.choice_sources[choices].repeat(counts), game.targets[moves]


def _signs(weights: Array, starts: Array, left: list[Rationals], right: list[Rationals]) -> Array:
    """Per choice, the sign of the sum over its moves of weight * (sum(left) - sum(right))."""
    terms = left + right
    factors: list[Any]
    if all(isinstance(term.den, int) for term in terms):
        common = math.lcm(*(term.den for term in terms))
        factors = [common // term.den for term in terms]
    else:  # each choice gets a denominator of its own
        dens = [term.dens.astype(object) for term in terms]
        commons = np.lcm.reduceat(np.lcm.reduce(dens), starts).repeat(np.diff(starts, append=len(weights)))
        factors = [commons // den for den in dens]
    kind = np.int64 if _fits_int64(weights, starts, terms, factors) else object
    total: Any = 0
    for index, (term, factor) in enumerate(zip(terms, factors, strict=True)):
        scaled = term.num.astype(kind, copy=False)
        scaled = scaled if isinstance(factor, int) and factor == 1 else scaled * factor
        total = total + scaled if index < len(left) else total - scaled
    if len(starts) < len(weights):  # a lone move's positive weight cannot change a sign
        total = np.add.reduceat(total * weights.astype(kind, copy=False), starts)
    return np.asarray(np.sign(total))


def _fits_int64(weights: Array, starts: Array, terms: list[Rationals], factors: list[Any]) -> bool:
    """Whether a bound on every factor, product and partial sum of `_signs` is below 2^63."""
    arrays = [weights] + [term.num for term in terms]
    if not all(isinstance(factor, int) for factor in factors) or any(array.dtype == object for array in arrays):
        return False
    heaviest, *largest = (max(int(array.max()), -int(array.min()), 1) for array in arrays)
    longest = max(int((starts[1:] - starts[:-1]).max(initial=0)), len(weights) - int(starts[-1]))
    return bool(longest * heaviest * sum(a * b for a, b in zip(largest, factors, strict=True)) < 2**63)
