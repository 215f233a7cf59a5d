"""Who gains in a sum, and whose bound is which."""

import numpy as np
from small_games import COSTS, GAINS, MIXED, arena_of, choices_of, drawn_mask, drawn_rows, exact, is_frozen, seeded

from exactbwr.certificates.problems import Average, GainBias, Induction, InductionProof, Potential, Sides, TotalReward
from exactbwr.core.arena import BLACK, RANDOM, WHITE


def test_the_gainer_is_the_one_that_the_specification_names():
    for rng in seeded("gainer"):
        rows = drawn_rows(rng, rng.choice((GAINS, COSTS, MIXED)))
        final, missed = drawn_mask(rng, len(rows), 0.4), rng.choice((0, 0, 1, -1))
        counted = [missed]
        for v, choice in choices_of(rows):
            counted += [r for t, r, _ in choice if not final[v] and not (missed and final[t])]
        problem = TotalReward(arena_of(rows), final, missed)
        assert problem.gainer == (WHITE if min(counted) >= 0 else BLACK if max(counted) <= 0 else RANDOM)
        assert problem.must_end == bool(missed)
        assert problem.earns.tolist() == [any(r for _, r, _ in choice) for _, choice in choices_of(rows)]


def test_a_play_need_not_end_unless_that_is_said():
    assert not TotalReward(arena_of([(0, [[(0, 0, 1)]])]), np.array([False])).must_end


def test_the_lower_bound_is_whites_and_the_upper_one_is_blacks():
    two = Sides("lower", "upper")
    assert two.by_players() == [("lower", (WHITE,)), ("upper", (BLACK,))]
    assert (two.of(WHITE), two.of(BLACK)) == ("lower", "upper")


def test_one_bound_serves_both_players():
    one = Sides("both")
    assert one.by_players() == [("both", (WHITE, BLACK))]
    assert (one.of(WHITE), one.of(BLACK)) == ("both", "both")


def test_nothing_can_be_changed_after_it_was_checked():
    arena, zero, nowhere = arena_of([(0, [[(0, 0, 1)]])]), exact([0]), np.array([False])
    problems = [Average(arena), TotalReward(arena, nowhere), Induction(arena, 1, zero, nowhere, 0 * nowhere)]
    bounds = [GainBias(0 * nowhere, zero.low, zero.low), Potential(0 * nowhere, zero.low, 0 * nowhere, 0 * nowhere)]
    assert all(map(is_frozen, [*problems, *bounds, Sides(*bounds), InductionProof()]))
