"""What a pass needs to know about the positions that take no time, or whose values never change."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactbwr.core import integers as ints, limits
from exactbwr.core.arena import BLACK, WHITE, Arena
from exactbwr.core.errors import LimitError
from exactbwr.core.integers import Array
from exactbwr.core.problems.transient import Transient
from exactbwr.core.stepping.doubles import LARGEST, Doubles, can_hold
from exactbwr.core.stepping.rows import Rows, Step
from exactbwr.graphs.attractors import Graph
from exactbwr.solver.tuning import TUNING


def steady_marks(problem: Transient) -> Array:
    """The `steady` of a proof. A position is steady unless a play can come to a choice that changes its value."""
    marks = _likely_payoffs(problem) + 1
    problem = problem.with_payoffs_of(marks)
    arena, is_free = problem.arena, ~problem.is_fixed
    if not (is_free & ~np.logical_and.reduceat(problem.may_change, arena.first_choices)).any():
        return np.zeros_like(marks)
    if arena.players:  # an owner who can hope for no better avoids a change, and any other may seek one
        arena = replace(arena, owners=np.where(problem.is_unbeatable, BLACK, WHITE))
    changing = Graph(arena).attractor(WHITE, problem.may_change, is_free[arena.choice_sources]).region
    return np.asarray(marks * (is_free & ~changing))


def _likely_payoffs(problem: Transient) -> Array:
    """Per position, one whose last payoff it may be worth for ever: itself, or where its instant choices lead."""
    sources = np.arange(problem.arena.size)
    is_instant = problem.is_instant & ~problem.is_fixed
    if not is_instant.any():
        return sources
    others, payoffs = sources[~is_instant], (problem.last.low / (problem.last.high.max() or 1)).floats()
    others = others[payoffs[others].argsort()]
    worth = _settled(Rows.of(problem.arena, sources[is_instant]), payoffs)
    midpoints = (payoffs[others[1:]] + payoffs[others[:-1]]) / 2
    sources[is_instant] = others[midpoints.searchsorted(worth[is_instant])]
    return sources


def _guessing_step(rows: Rows) -> Step:
    """These floats only propose, so their error is never asked for, and a tiny probability may be raised."""
    if not can_hold(rows):
        totals = rows.totals.repeat(ints.lengths(rows.move_starts))
        rows = replace(rows, weights=np.maximum(rows.weights, totals // math.isqrt(LARGEST)))
    return Doubles(Fraction(1), roundings=100).step(rows)


def _settled(rows: Rows, start: Array) -> Array:
    step = _guessing_step(rows)
    after, before = start.copy(), start.copy()
    for _ in range(limits.INSTANT_SWEEPS):
        step(after, before)
        after, before = before, after
        if np.abs(after - before).max() < TUNING.negligible:
            break
    return after


def sweeps_for(arena: Arena, instants: Array, bits: int) -> int:
    """After how many moves a play is still among the `instants` with a probability below 2^-bits, whoever chooses."""
    step = _guessing_step(Rows.of(replace(arena, owners=np.full(arena.size, WHITE)), instants))
    staying, spare = np.zeros(arena.size), np.zeros(arena.size)
    staying[instants] = 1.0
    for sweeps in range(1, limits.INSTANT_SWEEPS):
        step(staying, spare)
        staying, spare = spare, staying
        if staying.max() <= 2.0**-TUNING.sweep_bits:
            return sweeps * -(-bits // TUNING.sweep_bits)
    raise LimitError(f"a play can stay among instant choices for more than {limits.INSTANT_SWEEPS:,} steps")
