"""Integer arrays against Python's own integers, at the edges of int64."""

import math
import operator
from itertools import accumulate, pairwise, product

import numpy as np
import pytest
from small_games import array, seeded

from exactbwr.core import integers as ints

EDGES = [0, 1, 2, 6, 2**31, 2**32, 2**62 - 1, 2**62, 2**63 - 1, 2**63, 2**70]
SIGNED = EDGES + [-edge for edge in EDGES[1:]]


def fits(*numbers):
    return all(abs(number) < 2**63 for number in numbers)


@pytest.mark.parametrize("number", SIGNED)
def test_a_number_is_wide_only_if_it_has_to_be(number):
    stored = ints.integers([number, 1])
    assert stored.tolist() == [number, 1]
    assert ints.is_wide(stored) == (not -(2**63) <= number < 2**63)
    assert ints.is_wide(number) == (not fits(number))
    assert ints.widen(number) is number
    assert (ints.widen(stored).dtype, ints.widen(stored).tolist()) == (object, [number, 1])


@pytest.mark.parametrize("count", [0, 40])
def test_the_magnitude_is_the_largest_absolute_value(count):
    for number in SIGNED:
        assert ints.magnitude(number) == ints.magnitude(array([0] * count + [number])) == abs(number)
    assert ints.magnitude(array([0] * count)) == 0


@pytest.mark.parametrize(("ours", "pythons"), [(ints.add, operator.add), (ints.multiply, operator.mul)])
def test_sums_and_products_never_overflow(ours, pythons):
    for a, b in product(SIGNED, repeat=2):
        results = [ours(array([a]), array([b])), ours(array([a]), b), ours(a, array([b]))]
        assert [result.tolist() for result in results] == [[pythons(a, b)]] * 3
        assert ours(a, b) == pythons(a, b)
        if fits(a, b, pythons(abs(a), abs(b))):
            assert not any(map(ints.is_wide, results))


def test_quotients_and_common_divisors():
    for a, b in product(SIGNED, EDGES[1:]):
        for divisor in (b, array([b])):
            results = [ints.floor_divide(array([a]), divisor), ints.gcd(array([a]), divisor)]
            assert [result.tolist() for result in results] == [[a // b], [math.gcd(a, b)]]
            if fits(a, b):
                assert not any(map(ints.is_wide, results))
        assert ints.floor_divide(a, array([b])).tolist() == [a // b]


def test_sums_of_segments_never_overflow():
    for rng in seeded("segment sums"):
        counts = [rng.randint(1, 4) for _ in range(rng.randint(1, 3))]
        size = rng.choice([2**61, *SIGNED])
        values = rng.choices([size, size, size, 1], k=sum(counts))
        starts = [0, *accumulate(counts)]
        sums = ints.segment_sums(array(values), array(starts))
        assert sums.tolist() == [sum(values[first:end]) for first, end in pairwise(starts)]
        if fits(max(map(abs, values)) * max(counts)):
            assert not ints.is_wide(sums)
    assert ints.segment_sums(array([2**62, 2**62]), array([0, 2])).tolist() == [2**63]


def test_segments():
    starts = ints.offsets([2, 0, 3, 1])
    assert starts.tolist() == [0, 2, 2, 5, 6]
    assert ints.offsets(np.array([True, True, False])).tolist() == [0, 1, 2, 2]
    assert ints.lengths(starts).tolist() == [2, 0, 3, 1]
    assert ints.segment_of(starts).tolist() == [0, 0, 2, 2, 2, 3]
    entries, packed = ints.segment_entries(starts, np.array([2, 1, 0, 2]))
    assert (entries.tolist(), packed.tolist()) == ([2, 3, 4, 0, 1, 2, 3, 4], [0, 3, 3, 5, 8])


def test_entries_are_numbered_in_ascending_order():
    for rng in seeded("numbered"):
        base, spread = rng.choice(SIGNED), rng.choice([1, 1, 2, 2**40])
        entries = [base + spread * rng.randrange(4) for _ in range(rng.randrange(7))]
        numbers = ints.numbered(array(entries))
        assert numbers.tolist() == [sorted(set(entries)).index(entry) for entry in entries]
        assert [entries[index] for index in ints.representatives(numbers)] == sorted(set(entries))
    assert ints.numbered(array([2**62, -(2**62)])).tolist() == [1, 0]
