"""Nature's strategy iteration. It starts from few vertices, and adds those that break each round's proof."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np

from exactbwr.core.problems.average import Average
from exactbwr.core.problems.bounds import Sides
from exactbwr.core.problems.total_reward import TotalReward
from exactbwr.runtime.progress import report
from exactbwr.solver.nature.vertices import Listed, Vertices

Ordinary = Average | TotalReward


def candidates(
    problem: Ordinary,
    ordinary_candidates: Callable[[Ordinary], Iterator[Sides[Any]]],
    is_accepted: Callable[[Ordinary, Sides[Any]], bool],
) -> Iterator[Sides[Any]]:
    """Proofs for a problem with sets of distributions. The last is always right.

    Args:
        problem: Its arena has the sets.
        ordinary_candidates: For a problem with fixed probabilities.
        is_accepted: Whether one of those passes the checker, and is precise enough.
    """
    arena, sets = problem.arena, problem.arena.uncertainty
    assert sets is not None
    by_place = np.arange(arena.move_count)
    vertices = Vertices.of(arena, sets.best(by_place)).including(sets.best(-by_place))
    for number in count(1):
        report(f"nature's round {number:,}, with {len(vertices):,} distributions")
        listed = Listed(problem, vertices)
        for candidate in ordinary_candidates(listed.problem):
            yield (proof := listed.projected(candidate))
            if is_accepted(listed.problem, candidate):  # so a vertex that is not listed has broken it
                break
        known = len(vertices)
        for keys in problem.challenges(proof.of(-arena.nature)):
            vertices = vertices.including(sets.best(*keys))
        if len(vertices) == known:
            return
