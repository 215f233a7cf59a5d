"""Sets of distributions, against their listed vertices."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from small_games import HALF, NEAR_OVERFLOW, THIRD, array, seeded, vector
from small_sets import allowed_weights, best_weights, blocks_of, drawn_block, moves_of, scaled, sets_of, vertex_weights

from exactbwr.core.arena import BLACK

KEYS = [(0, 1), (-1, 0, 1, 2), (0, HALF, THIRD, -1), (-(2**63), 0, 1), (2**63 - 1, 2**63 - 2, 0), (2**70, 2**70 + 1, 0)]


def examples(name, share=1 / 4):
    for rng in seeded(name, share):
        yield rng, [drawn_block(rng, [0], [0]) for _ in range(rng.randint(1, 4))]


def drawn_key(rng, blocks):
    """As a list, and in one of the forms that the core takes."""
    key = rng.choices(rng.choice(KEYS), k=len(moves_of(blocks)))
    if rng.random() < 0.5 or any(isinstance(x, Fraction) for x in key):
        return key, vector(key, shared=rng.random() < 0.5)
    return key, array(key).astype(bool) if set(key) <= {0, 1} else array(key)


def with_ranges(blocks):
    """Each block, with the numbers of its moves."""
    first = 0
    for block in blocks:
        yield block, range(first, first := first + len(block[2]))


def listed(sets):
    return blocks_of(sets, [(0, 0)] * len(sets.low))


def test_a_block_is_empty_if_its_numbers_are_out_of_order_or_allow_no_weights():
    ends = [(-1, 1), (0, 0), (0, 1), (1, 0), (1, 1), (1, 2)]
    moves = [[(0, 0, *end) for end in own] for count in (1, 2) for own in product(ends, repeat=count)]
    blocks = list(product((-1, 0, 1, 2, 3), (-1, 0, 1), moves))
    is_proper = [
        mass > 0 and slack >= 0 and all(0 <= a <= b for *_, a, b in own) and any(allowed_weights(mass, slack, own))
        for mass, slack, own in blocks
    ]
    for factor in (1, 2**61, 2**62):
        assert (~sets_of(scaled(blocks, factor)).is_empty).tolist() == is_proper


def test_the_most_that_a_move_can_get():
    for rng, blocks in examples("most"):
        factor = rng.choice(NEAR_OVERFLOW)
        most = [max(column) for block in blocks for column in zip(*vertex_weights([block]), strict=True)]
        assert sets_of(scaled(blocks, factor)).most.tolist() == [weight * factor for weight in most]


def test_a_choice_has_the_mass_of_its_blocks():
    sets = sets_of([(mass, 0, [(0, 0, 0, mass)] * count) for mass, count in ((2, 2), (3, 1), (7, 3))])
    assert sets.totals(array([0, 3, 6])).tolist() == [5, 7]


def test_moves_are_sorted_within_their_blocks_and_equal_ones_keep_their_order():
    for rng, blocks in examples("order"):
        keys = [drawn_key(rng, blocks) for _ in range(rng.randint(0, 3))]
        ranks = [[-key[move] for key, _ in keys] for move in range(len(moves_of(blocks)))]
        expected = [move for _, own in with_ranges(blocks) for move in sorted(own, key=ranks.__getitem__)]
        assert sets_of(blocks).order(*(given for _, given in keys)).tolist() == expected


def test_the_best_weights_are_those_of_the_best_vertex():
    for rng, blocks in examples("best", 1):
        keys, factor = [drawn_key(rng, blocks) for _ in range(rng.randint(0, 3))], rng.choice(NEAR_OVERFLOW)
        expected = [
            weight * factor
            for block, own in with_ranges(blocks)
            for weight in best_weights([block], *([key[move] for move in own] for key, _ in keys))
        ]
        assert sets_of(scaled(blocks, factor)).best(*(given for _, given in keys)).tolist() == expected


@pytest.mark.parametrize("high", [2**61, 2**62 - 1, 2**62, 2**63 - 1])
def test_sums_of_highs_do_not_overflow_within_a_block_or_across_blocks(high):
    assert sets_of([(high + 1, 0, [(0, 0, 0, high)] * 2)] * 5).best().tolist() == [high, 1] * 5


def test_a_weight_may_be_too_large_for_the_integers_of_its_ends():
    assert sets_of([(2**63, 2**63, [(0, 0, 0, 1)] * 2)]).best(array([0, 1])).tolist() == [0, 2**63]


def test_a_face_has_just_the_best_weights_and_the_moves_that_they_make():
    for rng, blocks in examples("face", 1 / 2):
        blocks = blocks[:2]
        key = rng.choices(rng.choice(KEYS), k=len(moves_of(blocks)))
        worths = [(sum(w * x for w, x in zip(own, key, strict=True)), own) for own in vertex_weights(blocks)]
        best = [weights for worth, weights in worths if worth == max(worths)[0]]
        moves, face = sets_of(blocks, BLACK).face(vector(key, shared=rng.random() < 0.5))
        in_order = [move for _, own in with_ranges(blocks) for move in sorted(own, key=lambda move: -key[move])]
        assert moves.tolist() == [move for move in in_order if any(weights[move] for weights in best)]
        assert sorted(vertex_weights(listed(face))) == sorted([weights[move] for move in moves] for weights in best)
        assert face.nature == BLACK
        assert not face.is_empty.any()


def test_in_a_face_each_run_of_equal_keys_is_a_block_and_only_the_first_keeps_the_slack():
    _, face = sets_of([(8, 1, [(0, 0, 0, 2)] * 4)] * 2).face(vector([1, 0, 1, 0, 0, 0, 0, 0]))
    assert listed(face) == [(5, 1, [(0, 0, 0, 2)] * 2), (3, 0, [(0, 0, 0, 2)] * 2), (8, 1, [(0, 0, 0, 2)] * 4)]


def test_blocks_can_be_dropped_repeated_and_reordered():
    for rng, blocks in examples("on moves"):
        kept = rng.choices(list(with_ranges(blocks)), k=rng.randint(1, 4))
        found = sets_of(blocks, BLACK).on_moves(array([move for _, own in kept for move in own]))
        assert (found.nature, listed(found)) == (BLACK, [block for block, _ in kept])


def test_each_block_is_scaled_by_its_own_factor():
    for rng, blocks in examples("scaled", 1 / 10):
        pairs = [(block, rng.choice(NEAR_OVERFLOW)) for block in blocks]
        found = sets_of(blocks).scaled(array([factor for block, factor in pairs for _ in block[2]]))
        assert listed(found) == [scaled([block], factor)[0] for block, factor in pairs]


def test_certain_moves_are_blocks_of_their_own():
    blocks = [(1, 0, [(0, 0, 1, 1)]), (2, 1, [(0, 0, 0, 1)] * 2)]
    found = sets_of(blocks, BLACK).with_certain_moves(np.array([3, 5]))
    assert (found.nature, listed(found)) == (BLACK, [*blocks, (3, 0, [(0, 0, 3, 3)]), (5, 0, [(0, 0, 5, 5)])])


def test_sets_can_be_a_key():
    first, second = (sets_of([(1, 0, [(0, 0, 0, 1)] * 2)]) for _ in range(2))
    assert len({first, first, second}) == 2
