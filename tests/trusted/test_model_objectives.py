"""When two objectives are the same, and what follows from one."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from small_games import HALF, THIRD, arena_of, is_frozen, vector

from exactbwr.core import objectives as o
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.errors import InputError

GOAL, STAY = np.array([True, False, False]), np.array([True, True, False])


def different_objectives(shared=True):
    numbers, others = vector([HALF, THIRD, 0], shared), vector([HALF, THIRD, HALF], shared)
    until = o.Reach(STAY.copy(), GOAL.copy())
    return [
        *(o.MeanPayoff(winner) for winner in (WHITE, BLACK)),
        *(kind(part) for kind in (o.TimeAverage, o.Discounted) for part in (numbers, others)),
        *(o.Parity(np.array([0, 1, last])) for last in (2, 3)),
        *(kind(goal.copy()) for kind in (o.Total, o.RewardUntil, o.RewardIfReached) for goal in (GOAL, STAY)),
        o.RewardUntil(GOAL, -1),
        *(o.Horizon(steps, final) for steps in (1, 2) for final in (numbers, others)),
        until,
        *(replace(until, **change) for change in ({"first": 1}, {"last": 0}, {"is_negated": True}, {"stay": GOAL})),
    ]


def test_objectives_are_equal_only_if_their_kinds_and_all_their_parts_are():
    for (i, a), (j, b) in product(enumerate(different_objectives()), enumerate(different_objectives(shared=False))):
        assert (a == b) == (i == j)
    assert len({*different_objectives(), *different_objectives(shared=False)}) == len(different_objectives())


def test_an_objective_cannot_be_changed():
    assert all(map(is_frozen, different_objectives()))


def test_defaults():
    assert o.MeanPayoff().zero_wins == WHITE
    assert o.RewardUntil(GOAL).missed == 1
    assert o.Reach(STAY, GOAL) == o.Reach(STAY, GOAL, first=0, last=None, is_negated=False)


@pytest.mark.parametrize(
    ("rewards", "missed"),
    [([0, 0, 0], 1), ([-1, 0, 2], 1), ([0, -1, 1], 1), ([5, 0, -1], -1), ([0, -1, -1], -1), ([-1, 0, 0], 1)],
)
def test_missing_the_goal_has_the_sign_of_the_rewards_outside_it(rewards, missed):
    arena = arena_of([(0, [[(0, reward, 1)]]) for reward in rewards])
    assert o.RewardUntil.like_rewards(arena, GOAL) == o.RewardUntil(GOAL, missed)
    assert o.RewardUntil.like_rewards(arena, GOAL | True).missed == 1


def test_only_numbers_by_choice_follow_the_choices_that_are_kept():
    numbers, kept = vector([HALF, THIRD, 0]), np.array([0, 2])
    assert o.on_choices(o.TimeAverage(numbers), kept) == o.TimeAverage(vector([HALF, 0]))
    assert o.on_choices(o.Discounted(numbers), kept) == o.Discounted(vector([HALF, 0]))
    assert o.on_choices(o.Horizon(1, numbers), kept) == o.Horizon(1, numbers)


@pytest.mark.parametrize(
    ("objective", "decided"),
    [
        (o.Reach(STAY, GOAL), [0, 2]),
        (o.Reach(STAY, GOAL, 0, 5), [0, 2]),
        (o.Reach(STAY, GOAL, 1), []),
        (o.Total(GOAL), [0]),
        (o.RewardUntil(GOAL), [0]),
        (o.RewardIfReached(GOAL), [0]),
        (o.MeanPayoff(), []),
    ],
)
def test_decided_positions(objective, decided):
    assert o.decided_positions(objective, 3).tolist() == [v in decided for v in range(3)]


def test_a_discount_is_from_0_to_below_1():
    assert [o.checked_discount(x) for x in (0, HALF)] == [0, HALF]
    for discount in (Fraction(1), -HALF):
        with pytest.raises(InputError, match="at least 0 and below 1"):
            o.checked_discount(discount)
