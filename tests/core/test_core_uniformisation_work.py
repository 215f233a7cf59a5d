"""The limits on the work of a pass over a time, and its reports of progress."""

import pytest
from small_games import array, chain_rows
from small_transients import proof_of, transient_of
from watching import interpreted, reports_of  # noqa: F401

from exactbwr.core import limits
from exactbwr.core.errors import LimitError
from exactbwr.core.stepping import squaring, stepper
from exactbwr.core.stepping.poisson import most_steps
from exactbwr.core.stepping.uniformisation import Uniformised

RING = chain_rows([(1, 0, 1)], [(2, 0, 1)], [(0, 0, 1)])


@pytest.mark.parametrize(
    ("places", "cutoff", "limit", "factor", "kind"),
    [
        ("doubles", 8, "DOUBLE_MOVES", 1, "doubles"),
        (9, 8, "TRANSIENT_MOVES", 1, "numbers of 9 bits"),
        (8, 4_000, "TRANSIENT_MOVES", 3, "numbers of 4,000 bits"),
    ],
)
def test_the_limit_on_steps_times_moves(monkeypatch, places, cutoff, limit, factor, kind):
    """The timed step has 2 moves, and each of the two levels has 1. Each counts as 1,000 more."""
    problem = transient_of(RING, [1, 0, 0], [1, 0, 0], time=6)
    proof = proof_of(problem, places=places, cutoff=cutoff, pieces=3, sweeps=5, levels=array([0, 1, 0]))
    uniformised, steps = Uniformised(problem, proof), 3 * most_steps(4, cutoff)
    work = steps * (1002 + 5 * 2002) * factor
    monkeypatch.setattr(limits, limit, work)
    uniformised.require_affordable()
    monkeypatch.setattr(limits, limit, work - 1)
    with pytest.raises(LimitError) as refusal:
        uniformised.values()
    assert str(refusal.value).endswith(f"steps on 1.1e+4 moves in {kind} are too many")
    assert float(str(refusal.value).split()[0]) == pytest.approx(steps, rel=0.05)


def test_squaring_is_limited_by_its_products_only(monkeypatch):
    """Six products with a vector of three entries count as two of matrices."""
    problem, asked = transient_of(RING, [1, 1, 1], [1, 0, 0], time=48), []
    monkeypatch.setattr(limits, "TRANSIENT_MOVES", 0)
    monkeypatch.setattr(squaring, "require_affordable", lambda *work: asked.append(work))
    problem.proved(proof_of(problem, squarings=4, pieces=6))
    assert asked == [(3, most_steps(1, 8) + 4 + 2, 8)]


def steps_reported(durations, **settings):
    """With 21 steps in each of two pieces, of which the first 4 have no weight."""
    problem = transient_of(RING, durations, [1, 0, 0], time=11)
    uniformised = Uniformised(problem, proof_of(problem, pieces=2, **settings))
    assert (uniformised.poisson.first, uniformised.poisson.end) == (4, 21)
    return reports_of(uniformised.values)


def lines(*steps):
    return [f"uniformisation, step {step} of 42" for step in steps]


def test_every_sixteenth_step_of_each_pass_is_reported():
    assert steps_reported([1, 1, 1]) == lines(1, 17, 33) * 2
    assert steps_reported([1, 1, 0], places="doubles") == lines(1, 17, 33) * 2


def test_a_chain_in_doubles_makes_one_pass_and_reports_each_stretch(monkeypatch):
    monkeypatch.setattr(stepper, "_LONGEST_STRETCH", 3)
    assert steps_reported([1, 1, 1], places="doubles") == lines(1, 4, 17, 22, 25, 33)


def test_each_squaring_is_reported():
    problem = transient_of(RING, [1, 1, 1], [1, 0, 0])
    reports = reports_of(lambda: problem.proved(proof_of(problem, squarings=2)))
    assert reports[-2:] == ["squaring the matrix, 1 of 2 times", "squaring the matrix, 2 of 2 times"]
