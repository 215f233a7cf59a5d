"""Poisson's weights are the true ones rounded down, and what they lack is counted."""

from fractions import Fraction

import pytest
from flint import arb
from small_games import HALF, THIRD
from small_transients import dot, poisson_weights
from watching import rationed

from exactbwr.core.stepping import poisson as module
from exactbwr.core.stepping.poisson import Poisson, most_steps, rounded_down

MEANS = list(map(Fraction, (0, Fraction(1, 10**30), THIRD, 1, 5 * HALF, 7, 100 + THIRD)))


@pytest.fixture(autouse=True)
def _every_loop_ends(monkeypatch):
    monkeypatch.setattr(module, "rounded_down", rationed(rounded_down, 5_000))


def weights_of(poisson, count):
    return [Fraction(poisson.weight(steps), 2**poisson.cutoff) for steps in range(count)]


@pytest.mark.parametrize("cutoff", [0, 3, 5, 30, 250])
def test_the_weights_are_the_probabilities_rounded_down(cutoff):
    for mean in MEANS[2:] if cutoff < 250 else MEANS:
        poisson, expected = Poisson.of(mean, cutoff), poisson_weights(mean, cutoff)
        assert weights_of(poisson, len(expected) + 2) == [*expected, 0, 0]
        assert poisson.end == len(expected)
        assert 0 not in poisson.weights


@pytest.mark.parametrize("cutoff", [10, 30])
def test_wide_balls_can_only_lower_the_weights(monkeypatch, cutoff):
    monkeypatch.setattr(module, "_GUARD_BITS", -8)
    mean = 20 + THIRD
    poisson, expected = Poisson.of(mean, cutoff), poisson_weights(mean, cutoff)
    found = weights_of(poisson, len(expected))
    assert found != expected
    assert poisson.end <= len(expected)
    assert all(weight <= most for weight, most in zip(found, expected, strict=True))


@pytest.mark.parametrize("mean", MEANS[2:])
def test_what_is_missing_makes_up_the_mean_of_the_largest_values(mean):
    poisson = Poisson.of(mean, 9)
    counted = dot(weights_of(poisson, poisson.end), [3 + steps * THIRD for steps in range(poisson.end)])
    assert counted + poisson.missing(Fraction(3), THIRD) == 3 + mean * THIRD


@pytest.mark.parametrize("cutoff", [20, 300])
def test_the_estimate_of_the_steps_is_near(cutoff):
    for mean in (Fraction(1), Fraction(30), Fraction(1000)):
        end = Poisson.of(mean, cutoff).end
        assert end <= most_steps(mean, cutoff) <= 1.1 * end + cutoff / 3


def test_the_estimate_that_the_limits_go_by():
    assert most_steps(Fraction(50), 36) == 50 + 60 + 12 + 1


@pytest.mark.parametrize(("point", "floor"), [(0, 0), (3, 3), (40, 40), (2.75, 2), (-2.25, -3), (0.5, 0), (3.5, 3)])
def test_the_floor_of_a_long_float(point, floor):
    assert rounded_down(arb(point)) == floor
