"""The value of a Gymnasium environment is what it really pays, within its time limit."""

import math
from fractions import Fraction

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers

import exactbwr
from exactbwr import InputError, UnsupportedError, from_gymnasium

TAXI = max(name for name in gymnasium.registry if name.startswith("Taxi"))


def two_starts(**more):
    return gymnasium.make("FrozenLake-v1", desc=["SFF", "FHS", "FFG"], **more)


def induction(env, steps, discount, policy=None):
    """The Q-table with so many steps left, in floats."""
    table = env.unwrapped.P
    values = np.zeros(len(table))
    for _ in range(steps):
        q = np.array(
            [
                [sum(p * (r + discount * values[t] * (not done)) for p, t, r, done in row) for row in own.values()]
                for own in table.values()
            ]
        )
        values = q.max(axis=1) if policy is None else q[np.arange(len(q)), policy]
    return q


def mean_return(env, schedule, episodes):
    policies, total = [policy.to_numpy() for policy in schedule], 0
    for episode in range(episodes):
        state, _ = env.reset(seed=episode)
        for policy in policies:
            state, reward, terminated, truncated, _ = env.step(int(policy[state]))
            total += reward
            if terminated or truncated:
                break
        assert terminated or truncated
    return total / episodes


def test_without_a_time_limit():
    env = gymnasium.make("FrozenLake-v1")
    lake = exactbwr.solve(from_gymnasium(env, horizon=math.inf))
    assert (lake.result, lake.values[0], lake.game.size) == (Fraction(14, 17), Fraction(14, 17), 16)
    assert exactbwr.solve(from_gymnasium(env.unwrapped)).result == Fraction(14, 17)
    assert exactbwr.solve(from_gymnasium(env.unwrapped, snap=False)).result != Fraction(14, 17)
    assert exactbwr.solve(from_gymnasium(gymnasium.make("CliffWalking-v1"))).result == -13
    assert exactbwr.solve(from_gymnasium(gymnasium.make(TAXI), horizon=math.inf)).result == Fraction(793, 100)


def test_the_schedule_wins_the_large_lake_as_often_as_its_value_says():
    env = gymnasium.make("FrozenLake8x8-v1")
    solution = exactbwr.solve(from_gymnasium(env))
    assert (round(float(solution.result), 3), len(solution.schedule)) == (0.913, 200)
    assert mean_return(env, solution.schedule, 1000) == pytest.approx(0.913, abs=0.03)


ENVIRONMENTS = {
    "lake": lambda: gymnasium.make("FrozenLake-v1"),
    "two starts": two_starts,
    "cliff": lambda: gymnasium.make("CliffWalking-v1", is_slippery=True),
    "taxi": lambda: gymnasium.make(TAXI),
}


@pytest.mark.parametrize("name", ENVIRONMENTS)
@pytest.mark.parametrize(("steps", "discount"), [(1, 1), (8, 1), (9, 0.9), (3, 0)])
def test_a_horizon_counts_the_same_steps_from_the_start_and_from_each_state(name, steps, discount):
    env = ENVIRONMENTS[name]()
    game, q = from_gymnasium(env, discount, steps), induction(env, steps, discount)
    solution = exactbwr.solve(game)
    assert np.allclose(solution.values.to_numpy(), q.max(axis=1))
    assert solution.result == pytest.approx(env.unwrapped.initial_state_distrib @ q.max(axis=1))
    assert exactbwr.verify(game, q.max(axis=1), epsilon=1e-9).holds
    assert len(solution.schedule) == steps
    for step, policy in enumerate(solution.schedule):
        left = induction(env, steps - step, discount)
        assert np.allclose(left[np.arange(len(left)), policy.to_numpy()], left.max(axis=1))


def test_a_policy_is_judged_by_what_it_earns_within_the_limit():
    env, policy = two_starts(max_episode_steps=5), np.full(9, 2)
    best, earned = induction(env, 5, 1).max(axis=1), induction(env, 5, 1, policy)[:, 2]
    verdict = exactbwr.verify(from_gymnasium(env), {"policy": policy}, start="start")
    loss = env.unwrapped.initial_state_distrib @ (best - earned)
    assert (verdict.holds, verdict.least_epsilon["absolute"]) == (False, pytest.approx(loss))


@pytest.mark.parametrize(
    ("arguments", "question"),
    [
        ({}, "not discounted, with a time limit of 100 steps"),
        ({"discount": 1}, "not discounted, with a time limit of 100 steps"),
        ({"horizon": math.inf}, "not discounted, with no time limit"),
        ({"discount": 0.9}, "discounted by 9/10, with no time limit"),
        ({"discount": 0.9, "horizon": np.int64(500)}, "discounted by 9/10, with a time limit of 500 steps"),
    ],
)
def test_the_question_says_what_applies(arguments, question):
    assert from_gymnasium(two_starts(), **arguments).question == f"the return of an episode, {question}"


@pytest.mark.parametrize(("inner", "outer"), [(4, 50), (50, 4)])
def test_the_shortest_of_several_time_limits_applies(inner, outer):
    env = wrappers.RecordEpisodeStatistics(wrappers.TimeLimit(two_starts(max_episode_steps=inner), outer))
    assert from_gymnasium(env) == from_gymnasium(env.unwrapped, horizon=4)


class TimeLimit(wrappers.TimeLimit):
    """It has a harmless wrapper's name and base, and could do anything."""


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: wrappers.TransformReward(env, lambda reward: reward - 1),
        lambda env: wrappers.TimeLimit(wrappers.ClipReward(env, 0, 0.5), 10),
        lambda env: wrappers.StickyAction(env, 0.5),
        lambda env: TimeLimit(env, 10),
        wrappers.Autoreset,
        wrappers.FlattenObservation,
    ],
)
@pytest.mark.parametrize("arguments", [{}, {"discount": 0.9}, {"horizon": math.inf}])
def test_any_other_wrapper_is_refused(wrap, arguments):
    with pytest.raises(UnsupportedError, match=r"the wrapper \w+ .*env\.unwrapped"):
        from_gymnasium(wrap(two_starts()), **arguments)


@pytest.mark.parametrize("horizon", [0, -1, 2.5, True, "10", math.nan, -math.inf, 10**5000], ids=range(8))
def test_a_bad_horizon_is_refused(horizon):
    with pytest.raises(InputError, match="a horizon must be"):
        from_gymnasium(two_starts(), horizon=horizon)


@pytest.mark.parametrize("discount", [-0.1, 1.5, math.nan])
def test_a_bad_discount_is_refused(discount):
    with pytest.raises(InputError, match="discount"):
        from_gymnasium(two_starts(), discount, 10)


def test_an_environment_without_a_table_is_refused():
    with pytest.raises(InputError, match="no table"):
        from_gymnasium(gymnasium.make("CartPole-v1"))
