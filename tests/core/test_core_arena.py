"""What an arena says of itself, against the lists that it was made from."""

import pickle
from fractions import Fraction

import numpy as np
import oracles
import pytest
from small_games import (
    HALF,
    MIXED,
    THIRD,
    arena_of,
    choices_of,
    drawn_mask,
    drawn_rows,
    rows_of,
    seeded,
    weights_of,
)

from exactbwr import Game
from exactbwr.core.arena import BLACK, RANDOM, WHITE, coprime_weights

ROWS = [(WHITE, [[(0, HALF, 1)], [(0, 1, THIRD), (1, 0, 2 * THIRD)]]), (RANDOM, [[(1, 0, 1)]])]


def examples(name):
    for rng in seeded(name, 1 / 5):
        rows = drawn_rows(rng, (*MIXED, -3))
        yield rows, arena_of(rows, rng.random() < 0.5), rng


def test_counts_and_sources():
    for rows, arena, _ in examples("counts"):
        choices = choices_of(rows)
        moves = [(v, c, move) for c, (v, choice) in enumerate(choices) for move in choice]
        assert (arena.size, arena.choice_count, arena.move_count) == (len(rows), len(choices), len(moves))
        sources = [v for v, _ in choices]
        assert arena.choice_sources.tolist() == sources
        assert arena.first_choices.tolist() == list(map(sources.index, range(len(rows))))
        assert list(zip(arena.move_sources, arena.move_choices, strict=True)) == [(v, c) for v, c, _ in moves]
        listed = [(v, c) for v in range(arena.size) for c in arena.choices(v) for _ in arena.moves_of(c)]
        assert listed == [(v, c) for v, c, _ in moves]
        assert arena.at_sources(np.arange(len(rows)) * 7).tolist() == [v * 7 for v, _, _ in moves]
        assert list(arena.probabilities) == [p for _, _, (_, _, p) in moves]
        assert arena.largest_reward == max(abs(r) for _, _, (_, r, _) in moves)


def test_choices_and_players():
    for rows, arena, rng in examples("choices"):
        choices = [choice for _, choice in choices_of(rows)]
        assert arena.totals.tolist() == [sum(weights_of(choice)) for choice in choices]
        assert list(arena.expected_rewards) == [sum(p * r for _, r, p in choice) for choice in choices]
        assert arena.has_chance == any(len(choice) > 1 for choice in choices)
        deciders = [owner if len(own) > 1 else RANDOM for owner, own in rows]
        assert arena.deciders.tolist() == deciders
        assert arena.players == tuple(sorted(set(deciders) - {RANDOM}, reverse=True))
        marked = drawn_mask(rng, arena.size, 0.4)
        assert arena.any_move(marked[arena.targets]).tolist() == [any(marked[t] for t, _, _ in c) for c in choices]
        ranks = np.array([rng.randrange(3) for _ in rows])
        descending = [any(ranks[t] < ranks[v] for t, _, _ in choice) for v, choice in choices_of(rows)]
        assert arena.descends(ranks).tolist() == descending


@pytest.mark.parametrize("held", [(), (WHITE,), (BLACK,), (WHITE, BLACK)])
def test_held_players_keep_only_the_choices_of_the_policy(held):
    for rows, arena, rng in examples("held"):
        strategy = [rng.randrange(len(own)) for _, own in rows]
        kept = arena.keep_choices(arena.choices_left(arena.first_choices + strategy, held))
        assert rows_of(kept) == [(o, [own[strategy[v]]] if o in held else own) for v, (o, own) in enumerate(rows)]


@pytest.mark.parametrize("reward", [0, -THIRD, 2**63 - 1, -(2**63), 2**63, -(2**70), Fraction(1, 2**70)])
def test_the_digest_is_as_specified(reward):
    arena = arena_of([*ROWS, (BLACK, [[(0, reward, 1)]])])
    assert arena.digest == oracles.digest(Game.on(arena))


def test_an_arena_cannot_be_changed_even_after_pickling():
    arena = pickle.loads(pickle.dumps(arena_of(ROWS, shared=False)))
    assert rows_of(arena) == ROWS
    arrays = [arena.owners, arena.choice_starts, arena.move_starts, arena.targets, arena.weights]
    assert not any(array.flags.writeable for array in [*arrays, arena.rewards.num, arena.rewards.den])


def test_an_arena_can_be_a_key():
    arena = arena_of(ROWS)
    assert len({arena, arena, arena_of(ROWS)}) == 2


def test_weights_are_made_coprime_within_each_choice():
    assert coprime_weights(np.array([4, 6, 5, 9, 3]), np.array([0, 2, 3, 5])).tolist() == [2, 3, 1, 3, 1]
