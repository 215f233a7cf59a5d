"""A chain's pass in doubles, watched at a few positions. Many times then cost as much as the longest."""

from collections.abc import MutableSequence

import numpy as np

from exactbwr.core.enclosure import Enclosure
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping.doubles import Doubles
from exactbwr.core.stepping.poisson import Poisson
from exactbwr.core.stepping.stepper import Matrix
from exactbwr.core.stepping.uniformisation import Uniformised, stretches


class Trace:
    """The values of the `watched` positions with 0, 1, 2, ... steps to go, as far as they were needed."""

    def __init__(self, matrix: Matrix, last: Array, watched: Array) -> None:
        self.inputs = (*matrix, last, watched)
        self._matrix, self._watched = matrix, watched
        self._vector = last  # the values after len(self._recorded) steps
        self._recorded = np.zeros((0, len(watched)))

    def mean(self, doubles: Doubles, poisson: Poisson) -> Array:
        """Under Poisson's weights, summed in the order of a whole pass, so that the result is the same."""
        stepper, parts = doubles.step_of(self._matrix), [self._recorded]
        for count in stretches(stepper, len(self._recorded), poisson.end, total=poisson.end):
            self._vector, recorded = stepper.repeated(self._vector, count, self._watched)
            parts.append(recorded)
        self._recorded = np.concatenate(parts)
        return doubles.weighted_sum(poisson.weights, poisson.cutoff, self._recorded[poisson.first : poisson.end])


def can_trace(uniformised: Uniformised) -> bool:
    proof, is_chain = uniformised.proof, not uniformised.levels
    return is_chain and proof.places == "doubles" and proof.pieces == 1 and uniformised.problem.last.is_exact


def traced_values(uniformised: Uniformised, watched: Array, traces: MutableSequence[Trace]) -> Enclosure:
    """The bounds that the proof gives at the `watched` positions, and trivial ones elsewhere.

    A trace of the same pass is taken out of `traces`, if there is one. It is put back only if nothing interrupts it.
    """
    assert can_trace(uniformised)
    if uniformised.is_trivial:
        return uniformised.problem.last
    uniformised.require_affordable()
    doubles, problem = uniformised.doubles(), uniformised.problem
    matrix, last = doubles.matrix(uniformised.timed), doubles.vector(problem.last.exact)
    for trace in traces:
        if all(map(np.array_equal, trace.inputs, (*matrix, last, watched))):
            traces.remove(trace)
            break
    else:
        trace = Trace(matrix, last, watched)
    mean = trace.mean(doubles, uniformised.poisson)
    traces.append(trace)
    found = uniformised.finished(doubles.enclosure(mean, mean, missing=uniformised.missing(pieces=1)), watched)

    entries = np.full(problem.arena.size, len(watched))  # all others get the last entry, from 0 to the bound
    entries[watched] = np.arange(len(watched))
    low = Rationals.joined([found.low, Rationals.full(1, 0)])
    high = Rationals.joined([found.high, Rationals.full(1, uniformised.bound)])
    return Enclosure(low[entries], high[entries], problem.last.infinite, is_exact=False)
