"""Bounds on the values of one randomised policy, at about the cost of one linear solve in floats."""

import numpy as np

from exactbwr.chains.float_solvers import Singular, float_solver
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import BrokenProof
from exactbwr.core.integers import Array
from exactbwr.core.stepping.policy import Equations, PolicyStep


def policy_bounds(equations: Equations, weights: Array) -> Enclosure | None:
    """None if doubles prove none, as when a play need not end. The policy gives each choice its share of `weights`."""
    try:
        with np.errstate(all="ignore"):
            step = PolicyStep(equations, weights)
            if equations.final is not None:
                return step.values_within_horizon()
            return step.values_between(*_proposed(step))
    except (BrokenProof, Singular):
        return None


def _proposed(step: PolicyStep) -> tuple[Array, Array]:
    """Solve for the values. Then solve for a margin, with the first solution's residual and rounding as the reward."""
    arena = step.equations.arena
    is_made = step.chances != 0
    diagonal = np.arange(arena.size)
    rows = np.append(diagonal, arena.move_sources[is_made])
    columns = np.append(diagonal, arena.targets[is_made])
    entries = np.append(np.ones(arena.size), -step.chances[is_made])
    solve = float_solver(arena.size, rows, columns, entries)

    values = solve(step.rewards)
    residuals = step.rewards - np.bincount(rows, entries * values[columns])
    errors = step.errors(np.abs(values).max())
    margins = solve(2 * (np.abs(residuals) + errors))
    return values - margins, values + margins
