"""Discounts and mixtures in games with sets: the blocks as specified, and what a step is worth at their vertices."""

from fractions import Fraction

import pytest
from small_games import HALF, MIXED, THIRD, choices_of, drawn_mask, mask, seeded, vector
from small_sets import (
    any_of,
    arena_with_sets,
    best_for,
    drawn_set_rows,
    game_with_sets,
    scaled,
    set_rows_of,
    sure,
    vertices,
)

from exactbwr.core import objectives as o
from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import UnsupportedError
from exactbwr.core.mixing import mixed

MIXTURES = {1: [[1]], 2: [[1, 0], [0, 1], [HALF, HALF], [THIRD, 2 * THIRD]]}


def with_share(choice, share=1):
    """Its weights as probabilities that sum to `share`."""
    return scaled(choice, Fraction(share) / sum(mass for mass, _, _ in choice))


def in_shares(arena):
    return [(owner, list(map(with_share, choices))) for owner, choices in set_rows_of(arena)]


def redirected(choice, ratio=1, target=None):
    """With each reward times `ratio`, and perhaps with one target for all moves."""
    return [
        (mass, slack, [(t if target is None else target, r * ratio, low, high) for t, r, low, high in moves])
        for mass, slack, moves in choice
    ]


def stopping(choice, factor, end):
    if not factor:
        return with_share(redirected(choice, target=end))
    going_on = with_share(redirected(choice, 1 / Fraction(factor)), factor)
    return going_on + (with_share(sure(end), 1 - factor) if factor < 1 else [])


def worth(choice, x, nature, factor=1):
    return best_for(nature)(sum(p * (r + factor * x[t]) for t, r, p in vertex) for vertex in vertices(choice))


def test_a_discount_is_a_chance_of_stopping():
    for rng in seeded("discounted sets", 1 / 10):
        rows, nature = drawn_set_rows(rng), rng.choice((WHITE, BLACK))
        arena, end = arena_with_sets(rows, nature), len(rows)
        factors = rng.choices((0, HALF, 2 * THIRD, 1), k=arena.choice_count)
        problem = o.Discounted(vector(factors, shared=False)).as_total_reward(arena)
        expected = [
            (owner, [stopping(choice, factors[c], end) for c, choice in zip(arena.choices(v), own, strict=True)])
            for v, (owner, own) in enumerate(rows)
        ]
        assert in_shares(problem.arena) == [*expected, (RANDOM, [sure(end)])]
        assert (problem.is_final.tolist(), problem.arena.nature) == ([False] * end + [True], nature)

        x, stopped = [*rng.choices(MIXED, k=end), 0], choices_of(set_rows_of(problem.arena))
        for c, (_, choice) in enumerate(choices_of(rows)):
            assert worth(stopped[c][1], x, nature) == worth(choice, x, nature, factors[c])


def one_choice(choices, mixture, factors):
    """As docs/certificates.md specifies a held position. Without a discount, each factor is 1."""
    merged = sum(share * factor for share, factor in zip(mixture, factors, strict=True))
    blocks = []
    for choice, share, factor in zip(choices, mixture, factors, strict=True):
        ratio = Fraction(merged) / factor if merged else 1
        if share:
            blocks += with_share(redirected(choice, ratio), share / ratio)
    return blocks, merged


@pytest.mark.parametrize("is_discounted", [False, True])
def test_a_held_position_has_the_blocks_of_its_likely_choices(is_discounted):
    for rng in seeded(f"held sets {is_discounted}", 1 / 8):
        rows, nature = drawn_set_rows(rng), rng.choice((WHITE, BLACK))
        options = [(0,), (HALF, THIRD, 1), (HALF, THIRD, 1)] if is_discounted else [(1,)]
        factors = [rng.choices(rng.choice(options), k=len(own)) for _, own in rows]
        mixtures, is_held = [rng.choice(MIXTURES[len(own)]) for _, own in rows], drawn_mask(rng, len(rows), 0.7)
        expected_rows, expected_factors = [], []
        for v, (owner, choices) in enumerate(rows):
            choice, merged = one_choice(choices, mixtures[v], factors[v])
            expected_rows.append((owner, [choice] if is_held[v] else list(map(with_share, choices))))
            expected_factors += [merged] if is_held[v] else factors[v]
        objective = o.Discounted(flat(factors)) if is_discounted else None
        found = mixed(game_with_sets(rows, nature, objective), flat(mixtures), is_held)
        assert (in_shares(found), found.nature) == (expected_rows, nature)
        assert found.objective == (o.Discounted(vector(expected_factors)) if is_discounted else o.MeanPayoff())


def flat(lists):
    return vector([entry for own in lists for entry in own])


ROWS = [(WHITE, [any_of((0, 0), (0, 1)), sure(0)])]


def test_the_discount_0_is_not_mixed_with_another():
    game = game_with_sets(ROWS, BLACK, o.Discounted(vector([0, 1])))
    with pytest.raises(UnsupportedError, match="cannot mix the discount 0"):
        mixed(game, vector([HALF, HALF]), mask(1, [0]))


def test_reaching_is_no_mean_payoff_of_an_arena_with_sets():
    with pytest.raises(UnsupportedError, match="needs fixed probabilities"):
        o.Reach(mask(1, [0]), mask(1, [])).as_mean_payoff(arena_with_sets(ROWS, BLACK))
