"""The pass over a time gives the bounds of the specification, and those hold the true values."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
from small_games import HALF, THIRD, array, chain_rows, exact, mask, pairs_of, seeded
from small_transients import RATE, Specified, drawn_transient, encloses, proof_of, transient_of, true_values
from watching import interpreted  # noqa: F401

from exactbwr.core import limits
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.errors import BrokenProof
from exactbwr.core.stepping.uniformisation import Uniformised

KINDS = [None, 0, WHITE, BLACK]  # a chain, one with instant positions, and each player's automaton


def bounds_of(problem, proof):
    """An enclosure need not notice that its bounds happen to meet."""
    found = problem.proved(proof)
    assert not found.infinite.any()
    assert not found.is_exact or found.low.equals(found.high)
    return list(zip(found.low, found.high, strict=True))


def drawn_case(rng, player, **settings):
    problem = drawn_transient(rng, player, widths=rng.choice([(0,), (0, HALF)]))
    size = problem.arena.size
    usual = {"rate": rng.choice((RATE, 7 * THIRD)), "pieces": rng.randint(1, 2), "sweeps": rng.randint(1, 2)}
    proof = proof_of(problem, levels=array(rng.choices((0, 1, 5), k=size)), **usual | settings)
    with_steady = replace(proof, steady=array([rng.randint(1, size) * (rng.random() < 0.3) for _ in range(size)]))
    return problem, proof if Specified(problem, with_steady).unjustified() else with_steady


@pytest.mark.parametrize("player", KINDS)
def test_a_pass_in_integers_is_the_specified_one(player):
    for rng in seeded(f"integers {player}", 1 / 12):
        problem, proof = drawn_case(rng, player, cutoff=rng.choice((3, 6, 9)), places=rng.choice((3, 10, 70)))
        assert bounds_of(problem, proof) == Specified(problem, proof).bounds()


def test_squaring_is_as_specified():
    for rng in seeded("squaring", 1 / 12):
        cutoff = rng.choice((6, 12))
        problem, proof = drawn_case(rng, None, cutoff=cutoff, places=cutoff, squarings=rng.randint(1, 3))
        assert bounds_of(problem, proof) == Specified(problem, proof).bounds()


def test_squaring_earns_each_bound_on_a_fixed_payoff():
    problem = transient_of(chain_rows([(1, 0, 1)], [(1, 0, 1)], [(2, 0, 1)]), [1] * 3, [0, (1, 2), 9], fixed=[1])
    proof = proof_of(problem, squarings=1)
    assert bounds_of(problem, proof) == Specified(problem, proof).bounds()


@pytest.mark.parametrize("levels", list(product((0, 1, 7), repeat=3)))
def test_one_sweep_carries_a_value_only_up_the_levels(levels):
    problem = transient_of(chain_rows(*([(max(v - 1, 0), 0, 1)] for v in range(4))), [1, 0, 0, 0], [1, 0, 0, 0], 0)
    found = problem.proved(proof_of(problem, levels=array([0, *levels])))
    assert list(found.low) == [1, 1, levels[0] < levels[1], levels[0] < levels[1] < levels[2]]


def assert_just_outside(problem, proof):
    for (low, high), (lower, upper) in zip(bounds_of(problem, proof), Specified(problem, proof).bounds(), strict=True):
        assert lower - 2**-30 <= low <= lower
        assert upper <= high
        assert high <= upper + 2**-30 or upper == Uniformised(problem, proof).bound  # which no double may equal


@pytest.mark.parametrize("player", KINDS)
def test_a_pass_in_doubles_is_just_outside_the_one_without_rounding(player):
    for rng in seeded(f"doubles {player}", 1 / 20):
        assert_just_outside(*drawn_case(rng, player, cutoff=rng.choice((3, 7)), places="doubles"))


@pytest.mark.parametrize("player", [None, WHITE])
def test_the_first_steps_of_a_long_time_have_no_weight(player):
    for rng in seeded(f"long {player}", 1 / 70):
        problem, proof = drawn_case(rng, player, cutoff=6, places=20, rate=RATE)
        problem = replace(problem, time=Fraction(4 * proof.pieces))
        assert Uniformised(problem, proof).poisson.first > 1
        assert bounds_of(problem, proof) == Specified(problem, proof).bounds()
        assert_just_outside(problem, replace(proof, places="doubles"))


@pytest.mark.parametrize("settings", [{"places": 50}, {"places": "doubles"}, {"places": 50, "squarings": 4}])
def test_the_bounds_of_a_chain_hold_its_matrix_exponential(settings):
    for rng in seeded("truth", 1 / 40):
        problem = drawn_transient(rng)
        proof = proof_of(problem, cutoff=50, pieces=rng.randint(1, 2), **settings)
        assert encloses(problem.proved(proof), true_values(problem, problem.last.exact), width=2**-30)


# After a delay, the owner takes 1/2 for sure, or bets that a second delay ends in time.
def gamble(owner, time=1):
    rows = [(0, [[(1, 0, 1)]]), (owner, [[(2, 0, 1)], [(3, 0, 1)]]), *chain_rows([(2, 0, 1)], [(4, 0, 1)], [(4, 0, 1)])]
    return transient_of(rows, [1, 0, 1, HALF, 1], [0, 0, HALF, 0, 1], time, fixed=[2, 4])


@pytest.mark.parametrize("owner", [WHITE, BLACK])
@pytest.mark.parametrize("pieces", [1, 2])
def test_a_player_who_is_told_the_steps_gives_one_bound_and_one_who_counts_the_other(owner, pieces):
    problem = gamble(owner)
    proof = proof_of(problem, cutoff=14, places=20, pieces=pieces)
    bounds = bounds_of(problem, proof)
    assert bounds == Specified(problem, proof).bounds()
    assert bounds[0][1] - bounds[0][0] > 0.01


@pytest.mark.parametrize("places", [3, 4, 5])
def test_nobody_counts_if_no_decision_is_open(places):
    """Counting would round elsewhere."""
    problem = replace(gamble(WHITE), is_fixed=mask(5, [1, 2, 4]), last=exact([THIRD, 5, 0, 7, 1]))
    proof = proof_of(problem, places=places)
    assert bounds_of(problem, proof) == Specified(problem, proof).bounds()


@pytest.mark.parametrize("places", [8, "doubles"])
def test_in_no_time_only_the_instant_choices_are_made(places):
    problem = gamble(WHITE, time=0)
    assert encloses(problem.proved(proof_of(problem, places=places)), [0, HALF, HALF, 0, 1], width=2**-40)


@pytest.mark.parametrize(("time", "fixed"), [(0, []), (1, [0, 1])])
@pytest.mark.parametrize("settings", [{}, {"places": "doubles"}, {"squarings": 1}])
def test_without_time_or_open_positions_the_last_payoffs_remain(time, fixed, settings):
    problem = transient_of(chain_rows([(1, 1, 1)], [(0, 1, 1)]), [1, 1], [THIRD, 2], time, fixed)
    assert pairs_of(problem.proved(proof_of(problem, **settings))) == [(THIRD, THIRD), (2, 2)]


def test_a_part_of_the_values_is_exact_if_none_of_it_is_open_or_vague():
    problem = transient_of(chain_rows([(1, 0, 1)], [(1, 0, 1)], [(2, 0, 1)]), [1] * 3, [0, 1, (2, 3)], fixed=[1, 2])
    uniformised = Uniformised(problem, proof_of(problem))
    values = uniformised.values()
    for part, is_exact in (([1], True), ([2], False), ([0, 1], False)):
        assert uniformised.finished(values[array(part)], array(part)).is_exact == is_exact


def test_the_depth_and_the_largest_value_of_a_pass_in_doubles():
    """A timed step has 2 moves with its loop, and the two levels have rows of 1 and of 3 moves."""
    rows = chain_rows([(1, 0, 1)], [(0, 0, 1)], [(0, 0, THIRD), (1, 0, THIRD), (2, 0, THIRD)])
    problem = transient_of(rows, [1, 0, 0], [1, 0, 0])
    proof = proof_of(problem, places="doubles", levels=array([0, 0, 1]), pieces=3, sweeps=5)
    uniformised = Uniformised(problem, proof)
    assert uniformised.doubles().roundings == 3 * (uniformised.poisson.end + 1) * (10 + 5 * (9 + 11) + 9)

    problem = transient_of(chain_rows([(0, 6, 1)]), [1], [7], time=5)
    uniformised = Uniformised(problem, proof_of(problem, places="doubles"))
    assert uniformised.doubles().bound == 7 + 6 * 5 + 3 * uniformised.poisson.end


def test_another_proof_may_share_the_rows():
    problem = gamble(WHITE)
    proof = proof_of(problem)
    first, finer = Uniformised(problem, proof), replace(proof, cutoff=10, places=12, pieces=2)
    before = pairs_of(first.values())
    assert pairs_of(first.under(finer).values()) == bounds_of(problem, finer)
    assert pairs_of(first.values()) == before


CHAIN = transient_of(chain_rows([(0, 0, 1)], [(1, 0, HALF), (0, 0, HALF)], [(0, 0, 1)]), [1, HALF, HALF], [1, 0, 0])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rate": Fraction(0)}, "rate must be positive"),
        ({"rate": Fraction(-2)}, "rate must be positive"),
        ({"steady": array([0, 2, 0])}, "may change its value"),
        ({"steady": array([0, 1, 0])}, "may change its value"),
        ({"cutoff": -1}, "the cutoff is from 0"),
        ({"squarings": -1}, "the number of squarings is from 0"),
        ({"places": limits.DIGITS + 1}, "a number of places is from 0"),
        ({"pieces": 0}, "must be positive"),
        ({"sweeps": 0}, "must be positive"),
        ({"places": "doubles", "cutoff": 801}, "at most 800"),
        ({"places": "doubles", "squarings": 1}, "squaring needs"),
        ({"places": 9, "squarings": 1}, "squaring needs"),
    ],
)
def test_settings_that_do_not_fit_are_refused(settings, cause):
    with pytest.raises(BrokenProof, match=cause):
        Uniformised(CHAIN, proof_of(CHAIN, **settings))


@pytest.mark.parametrize(("places", "cutoff"), [("doubles", 800), (0, 801)])
def test_the_largest_cutoff_is_that_of_doubles_only(places, cutoff):
    assert Uniformised(CHAIN, proof_of(CHAIN, places=places, cutoff=cutoff)).poisson.cutoff == cutoff


def test_squaring_allows_no_instant_choices():
    with pytest.raises(BrokenProof, match="no instant choices"):
        Uniformised(gamble(WHITE), proof_of(gamble(WHITE), squarings=1))


def test_the_rate_must_be_that_of_the_fastest_open_position():
    """A loop does not count, so position 1 is left at the rate 1."""
    problem = replace(CHAIN, is_fixed=array([1, 0, 0]) > 0)
    for rate, position in ((Fraction(1), 2), (Fraction(99, 100), 1)):
        with pytest.raises(BrokenProof, match="left faster") as refusal:
            problem.proved(proof_of(problem, rate=rate))
        assert refusal.value.position == position
    slow = replace(CHAIN, is_fixed=array([0, 1, 1]) > 0)
    assert encloses(slow.proved(proof_of(slow, rate=HALF)), [1, 0, 0], width=0.1)
