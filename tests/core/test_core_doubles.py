"""The errors of a pass in doubles are those that proofs_notes/rounding.md proves, and its premises are required."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from small_games import GAINS, HALF, THIRD, arena_of, chain_rows, drawn_rows, pairs_of, seeded, vector, worths
from watching import interpreted  # noqa: F401

from exactbwr.core.errors import BrokenProof
from exactbwr.core.stepping.doubles import MOST_CUTOFF, Doubles, can_hold, relative_error, roundings_of, suffice
from exactbwr.core.stepping.rows import Rows

U, TINY = Fraction(1, 2**53), Fraction(1, 2**800)
RESULTS = [0.0, 2.0**-1074, 2.0**-800, 2.0**-790, 2.0**-770, 1e-30, 1 / 3, 1.0, 2.0**53 - 1, 2.0**53 + 2, 1e40]


def is_near(found, expected, scale):
    """Within the few roundings of the widening itself."""
    return abs(found - expected) <= 4 * U * scale


def test_the_counts_of_the_proof():
    assert [roundings_of(moves) for moves in (1, 5)] == [9, 13]
    assert relative_error(100) == Fraction(108, 2**52)
    assert Fraction(1, 2**MOST_CUTOFF) == TINY


@pytest.mark.parametrize("missing", [Fraction(0), THIRD, 5 * TINY, Fraction(1, 2**2000)])
@pytest.mark.parametrize(("roundings", "options"), [(9, {}), (1000, {"spread": 7})])
def test_a_result_is_widened_by_its_share_and_by_underflow(roundings, options, missing):
    share, underflow = (roundings + 8) * 2 * U, 2 * roundings * TINY * options.get("spread", 1)
    lows, highs = np.array([0, *RESULTS]), np.array([1, *RESULTS]) * 2
    doubles = Doubles(Fraction(2**200), roundings, **options)
    found = doubles.enclosure(lows, highs, missing=missing) if missing else doubles.enclosure(lows, highs)
    for (lower, upper), low, high in zip(pairs_of(found), map(Fraction, lows), map(Fraction, highs), strict=True):
        assert 0 <= lower <= max(low / (1 + U) ** roundings - underflow / 2, 0)
        assert is_near(lower, max(low * (1 - share) - underflow, 0), low)
        if high or missing:
            assert upper >= (high + underflow / 2) / (1 - U) ** roundings + missing
            assert is_near(upper, (high + missing + underflow) * (1 + share), upper)
        else:
            assert upper == 0


def test_zeros_are_exact_unless_something_is_missing():
    doubles, zeros = Doubles(Fraction(1), 9), np.zeros(2)
    assert doubles.enclosure(zeros, zeros).is_exact
    assert not doubles.enclosure(zeros, zeros, missing=TINY).is_exact


@pytest.mark.parametrize(("bound", "is_capped"), [(Fraction(1), True), (Fraction(1, 10), True), (THIRD, False)])
def test_an_upper_bound_stops_at_the_largest_value_unless_that_would_round_down(bound, is_capped):
    result = np.array([float(bound)])
    upper = Doubles(bound, 9).enclosure(result, result).high.at(0)
    assert upper >= bound
    assert (upper == float(bound)) == is_capped


@pytest.mark.parametrize("bound", [Fraction(3), Fraction(2**80), TINY])
def test_with_negative_numbers_the_error_is_a_share_of_the_bound(bound):
    error = bound * 1008 * 2 * U + 2000 * TINY
    lows, highs = [-bound, 0, bound / 4], [-bound / 2, 0, bound]
    found = Doubles(bound, 1000).signed_enclosure(np.array(lows, dtype=float), np.array(highs, dtype=float))
    for (lower, upper), low, high in zip(pairs_of(found), lows, highs, strict=True):
        assert is_near(lower, low - error, abs(low) + error)
        assert is_near(upper, high + error, abs(high) + error)


@pytest.mark.parametrize("results", [[0.0, 0.0], [1 - 2.0**-53, -1 / 3], [2.0**53 - 1], [2.0**53], RESULTS])
def test_a_double_becomes_a_fraction_without_rounding(results):
    found = Doubles(Fraction(0), 0).signed_enclosure(np.array(results), np.array(results))
    assert list(found.low) == list(found.high) == list(map(Fraction, results))


def test_only_a_positive_number_is_raised_to_the_least_one():
    numbers = vector([0, THIRD, -2, TINY / 3, Fraction(1, 2**2000), -TINY / 2], shared=False)
    assert Doubles(Fraction(2), 9).vector(numbers).tolist() == [0, 1 / 3, -2, TINY, TINY, -TINY / 2]


def test_a_step_is_as_near_as_its_roundings_say():
    for rng in seeded("doubles", 1 / 10):
        plain = drawn_rows(rng, GAINS)
        rows, x = Rows.of(arena_of(plain), np.arange(len(plain))), rng.choices((0, THIRD, 7), k=len(plain))
        doubles, before = Doubles(Fraction(9), roundings_of(rows.longest)), np.zeros(len(plain))
        doubles.step(rows)(doubles.vector(vector(x)), before)
        for (low, high), (owner, choices) in zip(pairs_of(doubles.enclosure(before, before)), plain, strict=True):
            assert high - 2**-40 <= low <= (max if owner > 0 else min)(worths(choices, x)) <= high


def test_a_weighted_sum_adds_its_terms_in_order():
    doubles, weights = Doubles(Fraction(1), 9), [3, 2**70 + 1, 5, 2**69, 2**68, 7**20, 1, 3**40, 11**19]
    vectors, total = np.random.default_rng(0).random((len(weights), 4)), np.zeros(4)
    for weight, entries in zip(weights, vectors, strict=True):
        assert doubles.weighted(weight, 72, entries).tolist() == [x * (weight / 2**72) for x in entries]
        total += doubles.weighted(weight, 72, entries)
    assert doubles.weighted_sum(weights, 72, vectors).tolist() == total.tolist()


def rows_with(probability, positions=(0, 1)):
    chain = chain_rows([(0, 0, HALF), (1, 0, HALF)], [(0, 0, 1 - probability), (1, 0, probability)])
    return Rows.of(arena_of(chain), np.array(positions, dtype=np.int64))


FITTING, TOO_RARE = Fraction(1, 2**200 - 1), Fraction(1, 2**200)


def test_no_probability_may_be_so_small_that_a_product_underflows():
    assert all(can_hold(rows_with(probability)) for probability in (HALF, FITTING, HALF + TINY))
    assert can_hold(rows_with(TOO_RARE, positions=()))
    assert not can_hold(rows_with(TOO_RARE))
    with pytest.raises(BrokenProof, match="so small"):
        Doubles(Fraction(1), 9).step(rows_with(TOO_RARE))


def test_the_moves_must_be_few_enough_for_indices_of_32_bits():
    def with_moves(count):
        return replace(rows_with(HALF), targets=np.broadcast_to(np.uint32(0), count).view(Uncopied))

    class Uncopied(np.ndarray):
        def astype(self, dtype):
            return self

    assert len(Doubles(Fraction(1), 9).matrix(with_moves(2**32 - 1)).targets) == 2**32 - 1
    with pytest.raises(BrokenProof, match="so many moves"):
        Doubles(Fraction(1), 9).matrix(with_moves(2**32))


@pytest.mark.parametrize(("bound", "roundings"), [(2**200 + 1, 9), (1, 2**48 + 1)])
def test_values_and_depths_past_the_premises_are_refused(bound, roundings):
    assert Doubles(Fraction(2**200), 2**48).roundings == 2**48
    assert not suffice([], Fraction(bound), roundings, share=Fraction(1))
    with pytest.raises(BrokenProof, match="doubles cannot hold"):
        Doubles(Fraction(bound), roundings)


def test_doubles_suffice_up_to_their_limits():
    share = relative_error(2**48)
    assert suffice([rows_with(FITTING)], Fraction(2**200), 2**48, share)
    assert not suffice([rows_with(FITTING)], Fraction(1), 2**48, share - TINY)
    assert not suffice([rows_with(FITTING), rows_with(TOO_RARE)], Fraction(1), 9, share)
