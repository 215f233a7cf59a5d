"""A watched pass gives bit for bit the bounds of a whole one, whatever was traced before."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from small_games import HALF, array, chain_rows, drawn_mask, pairs_of, seeded
from small_transients import drawn_transient, proof_of, transient_of
from watching import interpreted, reports_of  # noqa: F401

from exactbwr.core import limits
from exactbwr.core.errors import LimitError
from exactbwr.core.stepping import stepper
from exactbwr.core.stepping.trace import can_trace, traced_values
from exactbwr.core.stepping.uniformisation import Uniformised
from exactbwr.runtime.progress import on_progress

SWING = chain_rows([(1, 1, 1)], [(0, 0, 1)])
FIRST = array([0])


def in_doubles(problem, **settings):
    return Uniformised(problem, proof_of(problem, **{"places": "doubles", "cutoff": 10} | settings))


def swinging(time=1, last=(1, 0), durations=(1, 1), **settings):
    return in_doubles(transient_of(SWING, durations, last, time), **settings)


def test_the_watched_positions_get_the_bounds_of_the_proof_and_the_others_trivial_ones(monkeypatch):
    monkeypatch.setattr(stepper, "_LONGEST_STRETCH", 5)
    for rng in seeded("traced", 1 / 20):
        problem, traces = drawn_transient(rng), []
        problem = replace(problem, is_fixed=problem.is_fixed & (np.arange(problem.arena.size) > 0))
        watched = np.flatnonzero(drawn_mask(rng, problem.arena.size, 0.6))[::-1]
        for time in (1, 6, 3):
            uniformised = in_doubles(replace(problem, time=Fraction(time)))
            whole, found = uniformised.values(), traced_values(uniformised, watched, traces)
            expected = [whole.ends(v) if v in watched else (0, uniformised.bound) for v in range(len(whole))]
            assert [found.ends(v) for v in range(len(found))] == expected
            assert not found.is_exact
            assert len(traces) == 1


def test_only_the_steps_that_are_not_yet_recorded_are_made():
    traces, short, long = [], swinging(time=1), swinging(time=5)
    reports = [reports_of(lambda each=each: traced_values(each, FIRST, traces)) for each in (short, long, short)]
    middle, end = short.poisson.end, long.poisson.end
    assert reports == [[f"uniformisation, step 1 of {middle}"], [f"uniformisation, step {middle + 1} of {end}"], []]


def test_another_pass_has_its_own_trace():
    traces = []
    passes = [(swinging(), 0), (swinging(), 1), (swinging(last=(2, 0)), 0), (swinging(durations=(1, 2)), 0)]
    for uniformised, v in [*passes, *passes[::-1]]:
        assert traced_values(uniformised, array([v]), traces).ends(v) == uniformised.values().ends(v)
    assert len(traces) == len(passes)


def test_an_interrupted_trace_is_dropped():
    def interrupt(message):
        raise LimitError(message)

    traces = []
    traced_values(swinging(), FIRST, traces)
    with on_progress(interrupt), pytest.raises(LimitError):
        traced_values(swinging(time=5), FIRST, traces)
    assert traces == []


def test_no_time_leaves_the_last_payoffs():
    assert pairs_of(traced_values(swinging(time=0), FIRST, [])) == [(1, 1), (0, 0)]


def test_a_trace_has_the_limit_of_a_pass(monkeypatch):
    monkeypatch.setattr(limits, "DOUBLE_MOVES", 0)
    with pytest.raises(LimitError, match="too many"):
        traced_values(swinging(), FIRST, [])


def test_only_one_piece_of_a_chain_in_doubles_from_exact_payoffs_can_be_traced():
    assert can_trace(swinging())
    others = [swinging(places=10), swinging(pieces=2), swinging(last=((0, HALF), 0)), swinging(durations=(1, 0))]
    assert not any(map(can_trace, others))
