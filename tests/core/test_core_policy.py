"""The check of a policy's values in doubles, against plain Fractions. It must refuse every false bound."""

from fractions import Fraction

import brute_force
import numpy as np
import pytest
from small_games import HALF, THIRD, arena_of, chain_rows, choices_of, drawn_rows, exact, pairs_of, seeded, vector

from exactbwr import Game
from exactbwr.core import objectives as o
from exactbwr.core.errors import BrokenProof
from exactbwr.core.stepping.policy import Equations, PolicyStep

REWARDS = (0, 1, THIRD, Fraction(-7, 10), 10**9 + THIRD, -(10**9), Fraction(1, 10**320))
FACTORS = (0, THIRD, Fraction(9, 10), Fraction(999, 1000))
WEIGHTS = (0.0, 5e-324, 1e-300, 1e-17, 0.1, 1 / 3, 0.7)


def step_of(game, weights):
    return PolicyStep(Equations.of(game, exact([0] * game.size)), np.array(weights))


def drawn_policy(rng, rows):
    """Each choice's weight, and each position's mixture. A weight means its shortest decimal."""
    weights = [rng.sample([0.9, *rng.choices(WEIGHTS, k=len(own) - 1)], len(own)) for _, own in rows]
    decimals = [[Fraction(str(weight)) for weight in row] for row in weights]
    return np.concatenate(weights), [[weight / sum(row) for weight in row] for row in decimals]


def encloses(enclosure, truth):
    return all(low <= x <= high for (low, high), x in zip(pairs_of(enclosure), truth, strict=True))


def test_bounds_near_the_values_are_accepted_only_if_true():
    accepted = refused = 0
    for rng in seeded("policy bounds", 0.5):
        rows = drawn_rows(rng, REWARDS, owners=(1,))
        game = Game.on(arena_of(rows), objective=o.Discounted(vector([rng.choice(FACTORS) for _ in choices_of(rows)])))
        weights, mixtures = drawn_policy(rng, rows)
        truth, step = brute_force.mixed_values(game, mixtures), step_of(game, weights)
        near = np.array(truth, dtype=float)
        for bits in range(0, 24, 2):
            unit = (np.abs(near).max() or 1) * 2.0 ** (bits - 54)
            low, high = (near + unit * np.array(rng.choices(ends, k=game.size)) for ends in ((-1, -1, 0.1), (1, 1, 0)))
            try:
                bounds = step.values_between(low, high)
            except BrokenProof:
                refused += 1
            else:
                accepted += 1
                assert encloses(bounds, truth)
    assert min(accepted, refused) > 20


def test_a_drift_that_rounding_hides_proves_nothing():
    """The discount is 1 in doubles, and the reward just makes up for it."""
    game = Game.on(arena_of(chain_rows([(0, Fraction(1, 2**60), 1)])), objective=o.Discounted(vector([1 - HALF**60])))
    for low, high in ((0.5, 1.5), (0.001, 0.002), (-1e6, 1e6)):
        with pytest.raises(BrokenProof):
            step_of(game, [1.0]).values_between(np.array([low]), np.array([high]))


def test_a_horizon_is_enclosed():
    for rng in seeded("policy horizon", 0.5):
        rows = drawn_rows(rng, REWARDS, owners=(1,))
        horizon = o.Horizon(rng.choice((0, 1, 2, 7)), vector(rng.choices(REWARDS, k=len(rows))))
        game = Game.on(arena_of(rows), objective=horizon)
        weights, mixtures = drawn_policy(rng, rows)
        truth = list(horizon.final)
        for _ in range(horizon.steps):
            worth = [[sum(p * (r + truth[t]) for t, r, p in choice) for choice in own] for _, own in rows]
            truth = [np.dot(shares, row) for shares, row in zip(mixtures, worth, strict=True)]
        assert encloses(step_of(game, weights).values_within_horizon(), truth)


@pytest.mark.parametrize(
    ("low", "high"), [(np.nan, 3), (1, np.nan), (1, np.inf), (-np.inf, 3), (3, 1), (2, 2), (2.5, 3), (1, 2.0**61)]
)
def test_what_is_no_pair_of_bounds_is_refused(low, high):
    step = step_of(Game.on(arena_of(chain_rows([(0, 1, 1)])), objective=o.Discounted(vector([HALF]))), [1.0])
    assert pairs_of(step.values_between(np.array([1.0]), np.array([3.0]))) == [(1, 3)]
    with pytest.raises(BrokenProof):
        step.values_between(np.array([low], dtype=float), np.array([high], dtype=float))


@pytest.mark.parametrize("weights", [[np.nan, 1], [-0.1, 1.1], [0, 0], [0.2, 0.2], [np.inf, 0]])
def test_weights_that_are_no_policy_are_refused(weights):
    game = Game.on(arena_of([(1, [[(0, 1, 1)], [(0, 2, 1)]])]), objective=o.Discounted(vector([HALF, HALF])))
    with pytest.raises(BrokenProof, match="no policy"):
        step_of(game, weights)


@pytest.mark.parametrize(
    ("reward", "objective"),
    [
        (1, o.MeanPayoff()),
        (10**400, o.Discounted(vector([HALF]))),
        (1, o.Horizon(10**9, vector([0]))),
        (1, o.Horizon(1, vector([10**400]))),
    ],
)
def test_games_without_equations_in_doubles(reward, objective):
    assert Equations.of(Game.on(arena_of(chain_rows([(0, reward, 1)])), objective=objective), exact([0])) is None
