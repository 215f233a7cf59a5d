"""The reward of the plays that reach the goal, where nature picks the distributions. No cycle is longer than a loop."""

import math
from functools import cache

import pytest
from small_games import HALF, exact, mask, seeded, values_of
from small_sets import any_of, arena_with_sets, best_for, drawn_block, moves_of, set_rows_of, sure, vertices

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.objectives import RewardIfReached

GOAL, TRAP, ENDLESS, GAMBLE = range(4)
FIRST_ROWS = [
    (RANDOM, [sure(GOAL, 1)]),
    (RANDOM, [sure(TRAP, 1)]),
    (WHITE, [sure(ENDLESS, 1), sure(GOAL)]),
    (RANDOM, [[(2, 0, [(GOAL, 6, 1, 1), (TRAP, 6, 1, 1)])]]),
]


def sums(problem):
    """The values of a total without costs, by recursion over the vertices."""
    rows = set_rows_of(problem.arena)

    def worth(v, choice):
        if all(t == v for t, *_ in moves_of(choice)):
            return math.inf if any(r for _, r, *_ in moves_of(choice)) else 0
        return best_for(problem.arena.nature)(sum(p * (r + value(t)) for t, r, p in own) for own in vertices(choice))

    @cache
    def value(v):
        owner, choices = rows[v]
        return 0 if problem.is_final[v] else best_for(owner)(worth(v, choice) for choice in choices)

    return exact(list(map(value, range(len(rows)))))


def reduced(rows, nature):
    """The values, and the arena of each problem."""
    arenas = []

    def prove(problem, *, exactly):
        arenas.append(problem.arena)
        return sums(problem)

    return values_of(RewardIfReached(mask(len(rows), [GOAL])).values(arena_with_sets(rows, nature), prove)), arenas


def solved(rows, nature):
    """The values, and how many copies of the game count the reward."""
    values, arenas = reduced(rows, nature)
    return values, sum(arena.size for arena in arenas[4:]) // len(rows)


def by_recursion(rows, nature):
    @cache
    def worth(v, collected):
        if v < GAMBLE:
            return {GOAL: collected, TRAP: 0, ENDLESS: math.inf}[v]
        owner, choices = rows[v]
        return best_for(owner)(
            best_for(nature)(sum(p * worth(t, collected + r) for t, r, p in vertex) for vertex in vertices(choice))
            for choice in choices
        )

    return [worth(v, 0) for v in range(len(rows))]


def mirrored(rows):
    def block(mass, slack, moves):
        return mass, slack, [(t, -r, low, high) for t, r, low, high in moves]

    return [(-owner, [[block(*own) for own in choice] for choice in choices]) for owner, choices in rows]


@pytest.mark.parametrize("nature", [WHITE, BLACK])
def test_the_values_are_those_of_the_recursion(nature):
    for rng in seeded(f"if reached with sets {nature}", 1 / 10):
        rows = list(FIRST_ROWS)
        for v in range(len(rows), len(rows) + 3):
            targets = [*range(v), GOAL, GAMBLE, v - 1, v - 1]
            choices = [[drawn_block(rng, targets, (0, 1, 2))] for _ in range(rng.randint(1, 2))]
            rows.append((rng.choice((WHITE, BLACK)), choices))
        values = by_recursion(rows, nature)
        if rng.random() < 0.7:
            assert solved(rows, nature)[0] == values
        else:
            assert solved(mirrored(rows), -nature)[0] == [-x for x in values]


# With k collected, the goal is worth k and the gamble (k + 6) / 2. They change places at k = 6.
EITHER = any_of((GOAL, 0), (GAMBLE, 0))


@pytest.mark.parametrize("nature", [WHITE, BLACK])
@pytest.mark.parametrize(
    ("choice", "copies"),
    [
        (EITHER, 6),
        (any_of((GOAL, 1), (GAMBLE, 0)), 4),
        (any_of((GOAL, 3), (GAMBLE, 0)), 0),
        (any_of((GOAL, 0), (GOAL, 5)), 0),
        ([(2, 0, [(GOAL, 0, 1, 1), (GAMBLE, 0, 1, 1)])], 0),
        (any_of((GOAL, 0), (GOAL, 0)) + any_of((GAMBLE, 0), (GAMBLE, 0)) + any_of((GOAL, 0), (GOAL, 0)), 0),
    ],
    ids=["rivals", "closer rivals", "always better", "equal chances", "nothing to spare", "separate blocks"],
)
def test_the_count_goes_on_until_nature_ranks_the_moves_by_their_chance(choice, copies, nature):
    rows = [*FIRST_ROWS, (RANDOM, [choice]), (RANDOM, [sure(4, 1)])]
    assert solved(rows, nature) == (by_recursion(rows, nature), copies)


def test_a_small_count_is_counted_too():
    rows = [*FIRST_ROWS, (RANDOM, [any_of((GOAL, 3 - HALF / 2), (GAMBLE, 0))])]
    assert solved(rows, WHITE) == (by_recursion(rows, WHITE), 2)


def test_nothing_is_counted_for_a_set_at_a_final_position():
    assert solved([(RANDOM, [EITHER]), *FIRST_ROWS[1:]], WHITE) == ([0, 0, math.inf, 3], 0)


@pytest.mark.parametrize(("nature", "copies"), [(WHITE, 10), (BLACK, 7)])
def test_a_riskier_choice_is_worth_making_for_as_long_as_natures_best_vertex_makes_it(nature, copies):
    """With k collected, the goal is worth k, and the two risky moves are worth (k + 7) / 2 and (k + 10) / 2."""
    rows = [*FIRST_ROWS, (RANDOM, [sure(GAMBLE, 4)]), (WHITE, [sure(GOAL), any_of((GAMBLE, 1), (4, 0))])]
    assert solved(rows, nature) == (by_recursion(rows, nature), copies)


@pytest.mark.parametrize(("nature", "value", "targets"), [(WHITE, math.inf, [GOAL, ENDLESS]), (BLACK, 0, [GOAL])])
def test_the_face_for_infinite_positions_is_taken_only_if_nature_sides_with_black(nature, value, targets):
    values, arenas = reduced([*FIRST_ROWS, (RANDOM, [any_of((GOAL, 0), (ENDLESS, 0))])], nature)
    _, (choice,) = set_rows_of(arenas[2])[-1]
    assert (values[-1], [t for t, *_ in moves_of(choice)]) == (value, targets)
