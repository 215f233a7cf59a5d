"""Which positions a proof of a transient may call steady, as the specification says."""

from dataclasses import replace

import pytest
from small_games import HALF, array, chain_rows, pairs_of, seeded
from small_transients import Specified, drawn_transient, proof_of, transient_of

from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import BrokenProof
from exactbwr.core.rationals import Rationals


def refused_position(problem, steady):
    try:
        problem.proved(proof_of(problem, steady=array(steady), cutoff=0))
    except BrokenProof as error:
        return error.position
    return None


@pytest.mark.parametrize("player", [None, 0, WHITE, BLACK])
def test_the_first_position_that_breaks_the_rule_is_refused(player):
    outcomes = set()
    for rng in seeded(f"steady {player}", 1 / 4):
        problem = drawn_transient(rng, player, widths=rng.choice([(0,), (0, 0, HALF)]))
        size = problem.arena.size
        steady = array([rng.randint(1, size) if rng.random() < 0.7 else 0 for _ in range(size)])
        specified = Specified(problem, proof_of(problem, steady=steady))
        assert pairs_of(problem.with_payoffs_of(steady).last) == specified.last
        assert refused_position(problem, steady) == min(specified.unjustified(), default=None)
        outcomes.add(bool(specified.unjustified()))
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("owner", "kept", "other", "reward", "is_steady"),
    [
        (WHITE, 2, 1, 0, True),
        (WHITE, 2, (1, 2), 0, True),
        (WHITE, 2, (1, 3), 0, False),
        (WHITE, 0, 1, 0, False),
        (WHITE, (1, 2), 0, 0, False),
        (WHITE, 2, 1, 1, False),
        (BLACK, 0, 1, 0, True),
        (BLACK, 0, 1, 1, True),
        (BLACK, (0, 1), 1, 0, False),
        (BLACK, 1, 0, 0, False),
    ],
)
@pytest.mark.parametrize("is_other_fixed", [False, True])
def test_one_choice_is_enough_if_its_owner_can_hope_for_no_more(owner, kept, other, reward, is_steady, is_other_fixed):
    """Position 0 chooses between 1, which is fixed, and 2. No play ends at position 3, so its payoff does not count."""
    rows = [(owner, [[(1, 0, 1)], [(2, 0, 1)]]), *chain_rows([(1, 0, 1)], [(1, reward, 1)], [(1, 0, 1)])]
    durations, fixed = [0, 1, int(not is_other_fixed), 0], [1, 2] if is_other_fixed else [1]
    problem = transient_of(rows, durations, [7, kept, other, 9], fixed=fixed)
    assert refused_position(problem, [2, 0, 0, 0]) == (None if is_steady else 0)


@pytest.mark.parametrize(
    ("last", "may_change"),
    [
        ([1, 1], [False, False]),
        ([1, 2], [True, False]),
        ([(1, 2), 1], [True, False]),
        ([1, (1, 2)], [True, True]),
        ([(0, 1), 1], [True, False]),
    ],
)
def test_only_an_exact_payoff_can_be_kept(last, may_change):
    assert transient_of(chain_rows([(1, 0, 1)], [(1, 0, 1)]), [1, 1], last).may_change.tolist() == may_change


def test_equal_payoffs_are_equal_however_they_are_written():
    problem = transient_of(chain_rows([(1, 0, 1)], [(1, 0, 1)]), [1, 1], [0, 0])
    halves = Enclosure.exactly(Rationals(array([1, 4]), array([2, 8])))
    assert not replace(problem, last=halves).may_change.any()


def test_bounds_on_a_payoff_are_unbeatable_only_if_both_are():
    rows = [(owner, [[(0, 0, 1)]]) for owner in (0, WHITE, WHITE, BLACK, BLACK)]
    problem = transient_of(rows, [1, 0, 0, 0, 0], [2, (2, 3), (1, 3), 0, (0, 1)])
    assert problem.is_unbeatable[1:].tolist() == [True, False, True, False]


LOOPS = transient_of(chain_rows([(0, 0, 1)], [(1, 0, 1)]), [1, 1], [3, 4])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"steady": array([0, 3])}, "names no position"),
        ({"steady": array([0, -1])}, "one natural number for each"),
        ({"steady": array([0])}, "one natural number for each"),
        ({"levels": array([0, -1])}, "one natural number for each"),
    ],
)
def test_a_list_that_does_not_fit_is_refused(settings, cause):
    with pytest.raises(BrokenProof, match=cause):
        LOOPS.proved(proof_of(LOOPS, **settings))


def test_a_proof_of_another_kind_is_refused():
    with pytest.raises(BrokenProof, match="proof of value is of the wrong kind"):
        LOOPS.proved(None)


def test_steady_positions_have_exactly_their_payoffs():
    assert pairs_of(LOOPS.proved(proof_of(LOOPS, steady=array([2, 2])))) == [(3, 3), (4, 4)]


def test_by_default_no_other_problem_is_built_on_a_transient():
    assert LOOPS.is_outermost
