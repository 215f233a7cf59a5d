"""The reward of the plays that reach the goal. The solver proves the sums, and the values come from the definition."""

import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from definitions import true_values
from small_games import HALF, THIRD, arena_of, game_of, rows_of, seeded, values_of

import exactbwr
from exactbwr.core import limits
from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import LimitError
from exactbwr.core.objectives import RewardIfReached, Total

GOAL, TRAP = 0, 1
ENDS = [(RANDOM, [[(GOAL, 1, 1)]]), (RANDOM, [[(TRAP, 1, 1)]])]  # what these earn must not count


def solved(rows, problems=None):
    def prove(problem, *, exactly=False):
        assert exactly
        assert not problem.must_end
        rows_of(problem.arena)  # asserts that the arena is valid
        if problems is not None:
            problems.append(problem)
        return exactbwr.solve(exactbwr.Game.on(problem.arena, objective=Total(problem.is_final))).values.numbers

    return values_of(RewardIfReached(np.arange(len(rows)) == GOAL).values(arena_of(rows), prove))


def mirrored(rows):
    return [(-owner, [[(t, -r, p) for t, r, p in choice] for choice in choices]) for owner, choices in rows]


def gamble(reward, chance):
    return [(GOAL, reward, chance), (TRAP, reward, 1 - chance)]


def acyclic_rows(rng):
    """Each move leads to an earlier position."""
    unit = rng.choice((1, 2, THIRD))
    rows = [*ENDS, (rng.choice((WHITE, BLACK)), [[(GOAL, 0, 1)], gamble(unit * rng.randint(1, 5), HALF)])]
    for v in range(3, 6):

        def move(p, v=v):
            return rng.choice((*range(v), v - 1, v - 1)), unit * rng.choice((0, 1, 2, 3 * HALF)), p

        choices = [[move(p) for p in rng.choice(([1], [HALF, HALF], [THIRD, 2 * THIRD]))] for _ in range(2)]
        rows.append((rng.choice((WHITE, BLACK)), choices))
    return rows


def by_recursion(rows):
    @cache
    def worth(v, collected):
        if v in (GOAL, TRAP):
            return collected if v == GOAL else 0
        owner, choices = rows[v]
        best = max if owner == WHITE else min
        return best(sum(p * worth(t, collected + r) for t, r, p in choice) for choice in choices)

    return [worth(v, 0) for v in range(len(rows))]


def test_acyclic_games_have_the_values_of_the_recursion():
    for rng in seeded("if reached", 1 / 8):
        rows = acyclic_rows(rng)
        rows = rng.choice([rows, mirrored(rows)])
        assert solved(rows) == by_recursion(rows)


# With k collected, position 2 is worth the larger of k and (k + 6) / 2. So from k = 6 on, the sure way is best.
COUNTING = [*ENDS, (WHITE, [[(GOAL, 0, 1)], gamble(6, HALF)]), (RANDOM, [[(2, 2, HALF), (2, 8, HALF)]])]


def test_the_best_choice_depends_on_what_was_collected():
    problems = []
    assert solved(COUNTING, problems) == [0, 0, 3, (4 + 8) / 2]
    assert problems[-1].arena.size == 3 * len(COUNTING)  # for the counts 0, 2 and 4


def test_a_small_count_is_counted_too():
    rows = [*ENDS, (WHITE, [[(GOAL, 0, 1)], gamble(HALF, HALF)])]
    assert solved(rows) == [0, 0, Fraction(1, 4)]


@pytest.mark.parametrize("choices", [[gamble(6, HALF)], [[(GOAL, 3, 1)], gamble(6, HALF)]])
def test_nothing_is_counted_where_the_likeliest_way_is_always_best(choices):
    problems = []
    assert solved([*ENDS, (WHITE, choices)], problems) == [0, 0, 3]
    assert len(problems) == 4


def test_the_limit_on_the_counting_game(monkeypatch):
    moves = 3 * arena_of(COUNTING).move_count
    monkeypatch.setattr(limits, "COUNTER_MOVES", moves)
    assert solved(COUNTING)[2] == 3
    monkeypatch.setattr(limits, "COUNTER_MOVES", moves - 1)
    with pytest.raises(LimitError, match="too large"):
        solved(COUNTING)


@pytest.mark.parametrize("gainer", [WHITE, BLACK])
def test_a_loop_that_earns_is_infinite_only_if_the_goal_can_follow(gainer):
    rows = [
        *COUNTING,
        (WHITE, [[(4, 1, 1)], [(GOAL, 0, 1)]]),
        (WHITE, [[(5, 1, 1)], [(TRAP, 0, 1)]]),
        (BLACK, [[(4, 0, 1)], [(GOAL, 7, 1)]]),
        (RANDOM, [[(4, 0, HALF), (TRAP, 0, HALF)]]),
    ]
    values = [0, 0, 3, 6, math.inf, 0, 7, math.inf]
    assert solved(rows if gainer == WHITE else mirrored(rows)) == [gainer * x for x in values]


def test_the_case_that_is_not_decided():
    """Black halves the chance of the goal by going to 3. There White may earn for ever, but only by risking it."""
    rows = [*ENDS, (BLACK, [[(GOAL, 0, 1)], [(3, 0, 1)]]), (WHITE, [[(2, 1, 1)], gamble(0, HALF)])]
    with pytest.raises(LimitError, match="grow without bound"):
        solved(rows)


def test_where_the_goal_leads_plays_no_part():
    leaving = [(RANDOM, [[(TRAP, 1, 1)]]), *COUNTING[1:]]
    assert solved(leaving) == solved(COUNTING)


def layered_rows(rng):
    """Positions 2 and 3, and 4 and 5, are layers with cycles of reward 0. Only a move to an earlier layer earns.

    The riskier way to the goal pays more, so that it matters what was collected.
    """

    def move(layer, p):
        target = rng.randrange(2 * layer + 2)
        if target in (GOAL, TRAP):
            return target, rng.choice((0, 1) if p == 1 else (0, 3, 4)), p
        return target, rng.choice((0, 1, 2)) * (target < 2 * layer), p

    def row(layer):
        return rng.choice((WHITE, BLACK)), [[move(layer, 1)], [move(layer, HALF), move(layer, HALF)]]

    return [*ENDS, row(1), row(1), row(2), row(2)]


def layer_values(rows, layer, collected):
    """Within a layer nothing is collected, so it is a game of two positions that pays once, when the play leaves it."""

    def move(target, reward, p):
        if target // 2 == layer:
            return target % 2, 0, p
        if target in (GOAL, TRAP):
            return 2, (collected + reward) * (target == GOAL), p
        return 2, layer_values(rows, target // 2, collected + reward)[target % 2], p

    inner = [(owner, [[move(*m) for m in choice] for choice in own]) for owner, own in rows[2 * layer : 2 * layer + 2]]
    return true_values(game_of([*inner, (RANDOM, [[(2, 0, 1)]])], Total(np.arange(3) == 2)))[:2]


def test_games_with_cycles_have_the_values_of_their_layers():
    for rng in seeded("layers", 1 / 10):
        rows = layered_rows(rng)
        assert solved(rows) == [0, 0, *layer_values(rows, 1, 0), *layer_values(rows, 2, 0)]
