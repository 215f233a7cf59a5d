"""A bound of nature's opponent passes exactly if it obeys the ordinary rules whichever vertices nature picks."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from rules import SIDES, breaches_of_a_sum, breaches_of_an_average, drawn_strategy, drawn_vector, reported
from small_games import COSTS, GAINS, HALF, MIXED, choices_of, drawn_mask, mask, rows_of, seeded, values_of, vector
from small_sets import all_moves, any_of, arena_with_sets, best_rows, drawn_set_rows, sure, vertices

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import BrokenProof
from exactbwr.core.problems.average import Average, GainBias
from exactbwr.core.problems.bounds import Sides
from exactbwr.core.problems.nature import cases
from exactbwr.core.problems.total_reward import Potential, TotalReward


def drawn_average(rng, size):
    """The rows, the problem, its ordinary rules, and a way to draw a bound."""
    rows = drawn_set_rows(rng, size=size)
    durations = rng.choice([None, vector([rng.choice((1, HALF, 2)) for _ in choices_of(rows)])])
    problem = Average(arena_with_sets(rows, rng.choice((WHITE, BLACK))), durations)

    def drawn_bound():
        gain = drawn_vector(rng, rows, rng.choice([(0,), (2,), (-2,), (1, HALF), (0, 0, 1, -1)]))
        return GainBias(drawn_strategy(rng, rows), gain, drawn_vector(rng, rows, MIXED))

    return rows, problem, breaches_of_an_average, drawn_bound


def drawn_sum(rng, size, rewards):
    rows = drawn_set_rows(rng, rewards, size, least=int(rng.random() < 0.1))
    arena = arena_with_sets(rows, rng.choice((WHITE, BLACK)))
    problem = TotalReward(arena, drawn_mask(rng, size, 0.15), rng.choice((0, 0, 0, 0, 1, -1)))
    is_infinite = drawn_mask(rng, size, rng.choice((0, 0.3, 0.7))) & ~problem.is_final & (problem.gainer != RANDOM)

    def drawn_bound():
        ranks, levels = np.array([(rng.choice((0, 0, 1, 2)), rng.choice((1, 1, 2, 3))) for _ in rows]).T
        values = drawn_vector(rng, rows, rng.choice([(0, 0, 0, 1, -1), (1,), (-1,), (*MIXED, 3, -3)]))
        values = values.masked(~(is_infinite | problem.is_final))
        return Potential(drawn_strategy(rng, rows), values, ranks, levels * is_infinite)

    return rows, problem, partial(breaches_of_a_sum, all_moves=all_moves(rows)), drawn_bound


KINDS = {
    "average": drawn_average,
    "gains": partial(drawn_sum, rewards=GAINS),
    "costs": partial(drawn_sum, rewards=COSTS),
    "mixed": partial(drawn_sum, rewards=(0, 0, 0, 0, 0, 1, -1)),
}


def with_each_vertex(rows):
    """Ordinary games that show each vertex. A rule looks at one choice, so other combinations breach nothing more."""
    listed = [(owner, list(map(vertices, choices))) for owner, choices in rows]
    count = max(len(own) for _, own in choices_of(listed))
    return [[(owner, [own[k % len(own)] for own in choices]) for owner, choices in listed] for k in range(count)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_proof_passes_exactly_if_it_obeys_the_rules_at_every_vertex_and_at_the_one_that_nature_prefers(kind):
    outcomes = set()
    for rng in seeded(f"proofs with sets {kind}", 1 / 3):
        rows, problem, breaches, drawn_bound = KINDS[kind](rng, rng.randint(1, 3))
        nature, bound = problem.arena.nature, drawn_bound()
        natures_bound = rng.choice([bound, drawn_bound()])
        preferences = [rng.randint(-1, 1) for _ in range(problem.arena.move_count)]
        lower, upper = (natures_bound, bound) if nature == WHITE else (bound, natures_bound)
        proof = Sides(lower, None if upper is lower else upper, preferences=np.array(preferences))
        against = [breach for game in with_each_vertex(rows) for breach in breaches(game, problem, bound, -nature)]
        own = list(breaches(best_rows(rows, preferences), problem, natures_bound, nature))
        breach = reported(problem, proof)
        assert breach in (against or own or [None])
        outcomes.add(breach and breach[0] == SIDES[nature])
    assert outcomes == {None, True, False}


@pytest.mark.parametrize("kind", KINDS)
def test_the_challenges_break_a_rule_at_just_the_choices_at_which_some_vertex_does(kind):
    """A refusal names only one choice. This compares them all, so that larger games tell more."""
    for rng in seeded(f"challenges {kind}", 1 / 5):
        rows, problem, breaches, drawn_bound = KINDS[kind](rng, 6)
        bound, player = drawn_bound(), -problem.arena.nature
        challenged = [rows_of(problem.arena.resolved(*keys)) for keys in problem.challenges(bound)]
        found, expected = (
            {(v, index) for game in games for _, _, v, index in breaches(game, problem, bound, player)}
            for games in (challenged, with_each_vertex(rows))
        )
        assert found == expected


# The smallest games in which just one vertex breaks a rule. Nature sides with Black.


def chain(*choices, final=()):
    return TotalReward(arena_with_sets([(RANDOM, [choice]) for choice in choices], BLACK), mask(len(choices), final))


def potential(values, ranks=None, levels=None):
    zeros = [0] * len(values)
    return Potential(np.array(zeros), vector(values), np.array(ranks or zeros), np.array(levels or zeros))


def lower_breach(problem, bound):
    breach = reported(problem, Sides(bound, preferences=np.zeros(problem.arena.move_count, dtype=int)))
    return breach[1:3] if breach and breach[0] == "lower" else None


@pytest.mark.parametrize("step", [1, -1], ids=["in order", "reversed"])
@pytest.mark.parametrize(
    ("moves", "others", "bound", "rule"),
    [
        # Nature may stay for ever, and so never pay.
        ([(0, 0), (1, 1)], [sure(1)], potential([1, 0]), "e"),
        ([(0, 0), (1, 0)], [sure(1, 1)], potential([0, 0], levels=[2, 1]), "f"),
        ([(0, 0), (0, 1)], [], potential([0], levels=[1]), "f"),
        # It may stray to a finite position or to a higher level, though that earns.
        ([(0, 1), (1, 2)], [sure(1)], potential([0, 0], levels=[1, 0]), "f"),
        ([(0, 1), (1, 2)], [sure(1, 1)], potential([0, 0], levels=[1, 2]), "f"),
        # It may shun an infinite position; or seek one, where infinity is a loss.
        ([(1, 0), (2, 1)], [sure(1, 1), sure(2)], potential([2, 0, 0], levels=[0, 1, 0]), "d"),
        ([(1, 0), (2, -1)], [sure(1, -1), sure(2)], potential([-1, 0, 0], levels=[0, 1, 0]), "d"),
        # With mixed signs, it may disturb the rest by a reward or a rank.
        ([(0, 0), (0, 1)], [sure(0, -1)], potential([0, -1], ranks=[0, 1]), "e"),
        ([(0, 0), (1, 0)], [any_of((0, 1), (0, 1)), sure(0, -1)], potential([0, 0, -1], ranks=[0, 1, 1]), "e"),
    ],
)
def test_the_one_vertex_that_breaks_a_rule_is_found(moves, others, bound, rule, step):
    assert lower_breach(chain(any_of(*moves[::step]), *others), bound) == (rule, 0)


def test_a_move_to_a_value_other_than_0_is_restless():
    problem = chain(any_of((0, 0), (1, 0)), sure(0, 1), sure(0, -1))
    _, for_progress = problem.challenges(potential([0, 1, -1]))
    assert rows_of(problem.arena.resolved(*for_progress))[0] == (RANDOM, [[(1, 0, 1)]])


def test_the_gainer_is_that_of_all_moves():
    problem = chain(any_of((1, 1), (1, -1)), sure(1), final=[1])
    proof = Sides(potential([-1, 0], ranks=[1, 0]), preferences=np.array([0, 1, 0]))
    assert {case.gainer for case, _, _ in cases(problem, proof)} == {RANDOM}
    assert values_of(problem.proved(proof)) == [-1, 0]


LOOPS = chain(any_of((0, 0), (0, 0)), sure(1))
ZEROS = vector([0, 0])
BOUNDS = [(LOOPS, potential([0, 0])), (Average(LOOPS.arena), GainBias(np.array([0, 0]), ZEROS, ZEROS))]


@pytest.mark.parametrize(("problem", "bound"), BOUNDS)
@pytest.mark.parametrize("preferences", [None, np.zeros(2, dtype=int), np.zeros(4, dtype=int), np.zeros(3)])
def test_nature_needs_an_integer_for_each_move(problem, bound, preferences):
    with pytest.raises(BrokenProof, match="an integer for each of the 3 moves"):
        problem.proved(Sides(bound, preferences=preferences))


@pytest.mark.parametrize(("problem", "bound"), BOUNDS)
def test_a_game_without_sets_takes_no_preferences(problem, bound):
    with pytest.raises(BrokenProof, match="leaves nothing to nature"):
        problem.on(problem.arena.resolved()).proved(Sides(bound, preferences=np.zeros(2, dtype=int)))


@pytest.mark.parametrize(("problem", "bound"), BOUNDS)
def test_a_vector_that_is_too_short_is_refused_before_it_gives_any_key(problem, bound):
    for key, entries in vars(bound).items():
        with pytest.raises(BrokenProof, match="does not have one"):
            problem.proved(Sides(replace(bound, **{key: entries[:1]}), bound, preferences=np.zeros(3, dtype=int)))
