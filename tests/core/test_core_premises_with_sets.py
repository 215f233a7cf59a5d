"""A game with sets of distributions is refused unless each set has a point, and each play has a payoff."""

import numpy as np
import pytest
from small_games import choices_of, drawn_mask, mask, seeded
from small_sets import any_of, arena_with_sets, drawn_set_rows, game_with_sets, moves_of, sure, vertices

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import UndefinedObjective
from exactbwr.core.objectives import Total
from exactbwr.core.problems.termination import Termination


def test_ranks_must_show_termination_at_every_vertex():
    for rng in seeded("termination with sets", 1 / 4):
        rows = drawn_set_rows(rng, size=4)
        exits, idle = (drawn_mask(rng, len(choices_of(rows)), share) for share in (0.2, 0.6))
        ranks = [rng.choice((0, 0, 1, 2)) for _ in rows]
        is_shown = [
            exits[c]
            or all(any(ranks[t] < ranks[v] for t, _, _ in vertex) for vertex in vertices(choice))
            or (idle[c] and all(ranks[v] == ranks[t] == 0 for t, *_ in moves_of(choice)))
            for c, (v, choice) in enumerate(choices_of(rows))
        ]
        premise = Termination(arena_with_sets(rows, rng.choice((WHITE, BLACK))), exits, idle, "")
        assert (~premise.violations(np.array(ranks))).tolist() == is_shown


def refusal(second_choice, nature):
    """Position 0 is the goal. Position 1 has no set that matters, and position 2 has the given choice."""
    rows = [(RANDOM, [sure(0)]), (RANDOM, [[(2, 0, [(0, 1, 1, 1), (0, -1, 1, 1)])]]), (RANDOM, [second_choice])]
    try:
        game_with_sets(rows, nature, Total(mask(3, [0]))).require_premises(lambda premise: np.arange(3))
    except UndefinedObjective as error:
        return str(error)
    return None


@pytest.mark.parametrize("nature", [WHITE, BLACK])
def test_nature_joins_those_who_keep_a_play_going(nature):
    assert refusal([(2, 0, [(0, 0, 1, 2), (2, 1, 0, 1)])], nature) is None
    assert "a play from 2 need not end" in refusal(any_of((0, 0), (2, 1)), nature)


def test_nature_must_take_a_side():
    assert refusal(any_of((0, 0), (1, 0)), RANDOM).startswith("position 2 has a set of distributions, so say whose")


def test_no_set_may_be_empty():
    too_little = [(3, 0, [(0, 0, 0, 1), (1, 0, 0, 1)])]
    assert refusal(too_little, WHITE) == "position 2 has a choice whose set of distributions is empty"
