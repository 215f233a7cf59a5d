"""The equations of one step, and that step in integers, against plain Fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from small_games import (
    DISTRIBUTIONS,
    GAINS,
    HALF,
    MIXED,
    THIRD,
    arena_of,
    array,
    chain_rows,
    choices_of,
    drawn_mask,
    drawn_rows,
    rounding,
    seeded,
    vector,
    worths,
)
from small_transients import step_of

from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.stepping.outward import Outward
from exactbwr.core.stepping.rows import Rows

RARE = Fraction(1, 2**70)


def drawn_part(rng, **options):
    """The plain rows of a game, some of its positions, and their equations."""
    plain = drawn_rows(rng, most=5, distributions=rng.choice([DISTRIBUTIONS, [[RARE, 1 - RARE]]]), **options)
    positions = np.flatnonzero(drawn_mask(rng, len(plain), 0.7))
    return plain, positions.tolist(), Rows.of(arena_of(plain), positions)


def moves_of(rows):
    """For each choice, its targets and their probabilities."""
    moves, starts = list(zip(rows.targets.tolist(), rows.probabilities, strict=True)), rows.move_starts
    assert (starts[0], starts[-1]) == (0, len(moves))
    return [moves[starts[choice] : starts[choice + 1]] for choice in range(len(starts) - 1)]


def test_the_rows_are_those_of_their_positions():
    for rng in seeded("rows", 1 / 5):
        plain, positions, rows = drawn_part(rng, rewards=rng.choice([(0,), MIXED]))
        kept = {index: choice for index, (v, choice) in enumerate(choices_of(plain)) if v in positions}
        assert rows.choices.tolist() == list(kept)
        assert moves_of(rows) == [[(t, p) for t, _, p in choice] for choice in kept.values()]
        assert list(rows.rewards) == [sum(p * r for _, r, p in choice) for choice in kept.values()]
        assert rows.longest == max(map(len, kept.values()), default=0)


def test_each_owner_takes_the_best_choice():
    for rng in seeded("best", 1 / 5):
        plain, positions, rows = drawn_part(rng)
        worth = {v: [rng.randint(-5, 5) for _ in plain[v][1]] for v in positions}
        expected = [(max if plain[v][0] == WHITE else min)(worth[v]) for v in positions]
        assert rows.best(array([x for own in worth.values() for x in own])).tolist() == expected


def test_uniformised_rows_make_the_specified_step():
    for rng in seeded("uniformised", 1 / 4):
        plain, positions, rows = drawn_part(rng, rewards=rng.choice([(0,), GAINS]), owners=(0,))
        durations = {v: Fraction(rng.choice((HALF, 1, 3, 2**70))) for v in positions}
        rate, means = rng.choice((Fraction(2), 7 * THIRD)), vector(durations.values(), rng.random() < 0.5)
        leaving = [sum(p for t, _, p in plain[v][1][0] if t != v) / durations[v] for v in positions]
        assert list(rows.leaving_rates(means)) == leaving

        steps = [step_of(v, plain[v][1][0], durations[v], rate) for v in positions]
        uniformised = rows.uniformised(means, rate)
        assert moves_of(uniformised) == [[(t, p) for t, _, p in step if p] for step in steps]
        assert list(uniformised.rewards) == [step[0][1] for step in steps]


def test_a_position_that_is_left_at_the_rate_gets_no_loop():
    rows = Rows.of(arena_of(chain_rows([(1, 0, 1)], [(1, 0, 1)])), np.arange(2))
    assert moves_of(rows.uniformised(vector([HALF, 1]), Fraction(2))) == [[(1, 1)], [(1, 1)]]


@pytest.mark.parametrize("player", [WHITE, BLACK])
def test_a_step_in_integers_rounds_to_its_players_side(player):
    for rng in seeded("outward", 1 / 8):
        plain, positions, rows = drawn_part(rng)
        places, numbers = rng.choice((0, 3, 70)), rng.choices((0, 1, -THIRD, 2**62 + THIRD), k=len(plain))
        outward, rounded = Outward(places, player), rounding(places, -player)
        after, x = outward.vector(vector(numbers, rng.random() < 0.5)), list(map(rounded, numbers))
        assert list(outward.numbers(after)) == x

        before, expected = after.copy(), {v: worths(plain[v][1], x, rounded) for v in positions}
        assert list(outward.numbers(outward.step(rows)(after, before))) == [w for v in positions for w in expected[v]]
        best = {v: (max if plain[v][0] == WHITE else min)(own) for v, own in expected.items()}
        assert list(outward.numbers(before)) == [best.get(v, x[v]) for v in range(len(plain))]


@pytest.mark.parametrize(("player", "whole"), [(WHITE, math.floor), (BLACK, math.ceil)])
def test_a_product_with_a_weight_rounds_to_its_players_side(player, whole):
    weighted = Outward(4, player).weighted(5, 3, np.arange(10).astype(object))
    assert weighted.tolist() == [whole(Fraction(5 * x, 8)) for x in range(10)]
