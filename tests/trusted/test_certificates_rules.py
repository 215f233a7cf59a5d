"""The rules (a) to (f): against their specification on drawn bounds, and each part on a smallest game that needs it."""

import numpy as np
import pytest
from small_games import (
    COSTS,
    GAINS,
    HALF,
    MIXED,
    arena_of,
    choices_of,
    drawn_mask,
    drawn_rows,
    seeded,
    sign,
    vector,
)

from exactbwr.certificates.problems import Average, GainBias, Potential, Sides, TotalReward
from exactbwr.certificates.rules import average_drifts, violations
from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.rationals import Rationals
from exactbwr.model.game import Game


def potential(values, ranks=None, levels=None):
    zeros = [0] * len(values)
    return Potential(np.array(zeros), Rationals.of(values), np.array(ranks or zeros), np.array(levels or zeros))


def stopping(moves, final=(), missed=0):
    return TotalReward(Game.of(random=dict(enumerate(moves))).arena, np.isin(np.arange(len(moves)), final), missed)


LOOP, EARNING_LOOP = stopping([[0]]), stopping([[(0, 1)]])
BOTH_SIGNS = stopping([[(1, 1)], [(2, -1)], [2]])

# problem, bound, whose it is, and the rules that it breaks
CASES = [
    (stopping([[0]], final=[0]), potential([1]), WHITE, "c"),
    (stopping([[0]], final=[0], missed=1), potential([0], levels=[1]), WHITE, "c"),
    (EARNING_LOOP, potential([1], levels=[1]), WHITE, "c"),
    (BOTH_SIGNS, potential([0, 0, 0], levels=[1, 1, 1]), BLACK, "c"),
    (EARNING_LOOP, potential([5]), BLACK, "d"),
    (stopping([[1], [(1, 1)]]), potential([0, 0], levels=[0, 1]), BLACK, "d"),
    (stopping([[1], [(1, 1)]]), potential([7, 0], levels=[0, 1]), WHITE, ""),
    (LOOP, potential([1]), WHITE, "e"),
    (LOOP, potential([-1]), BLACK, "e"),
    (stopping([[0]], missed=1), potential([0]), BLACK, "e"),
    (stopping([[0]], missed=1), potential([1]), WHITE, ""),
    (BOTH_SIGNS, potential([1, 0, 1], ranks=[2, 1, 0]), WHITE, "e"),
    (BOTH_SIGNS, potential([0, -1, 0], ranks=[2, 1, 0]), WHITE, ""),
    (BOTH_SIGNS, potential([0, -1, 0], ranks=[3, 2, 1]), WHITE, "e"),
    (stopping([[(0, 1, HALF), (0, -1, HALF)]]), potential([0]), WHITE, "e"),
    (stopping([[1], [0], [(2, 1, HALF), (0, -1, HALF)]]), potential([0, 0, 0], ranks=[0, 1, 2]), WHITE, "e"),
    (LOOP, potential([0], levels=[1]), WHITE, "f"),
    (stopping([[(1, 1)], [1]]), potential([0, 0], levels=[1, 0]), WHITE, "f"),
    (stopping([[(1, 1)], [(0, 1)]]), potential([0, 0], levels=[1, 2]), WHITE, "f"),
    (stopping([[(0, 0, HALF), (1, 0, HALF)], [1]]), potential([0, 0], levels=[1, 0]), WHITE, "f"),
    (stopping([[1], [(0, 1)]]), potential([0, 0], ranks=[1, 0], levels=[1, 1]), WHITE, ""),
]


@pytest.mark.parametrize(("problem", "bound", "player", "rules"), CASES)
def test_which_rules_a_bound_breaks(problem, bound, player, rules):
    assert "".join(sorted({v.rule for v in violations(problem, Sides(bound)) if v.player == player})) == rules


def live(rows, strategy, player):
    """The number, the position and the moves of each live choice."""
    indices = [index for _, choices in rows for index in range(len(choices))]
    for c, (v, moves) in enumerate(choices_of(rows)):
        if rows[v][0] != player or indices[c] == strategy[v]:
            yield c, v, moves


def broken_in_an_average(rows, durations, bound, player):
    g, h = list(bound.gain), list(bound.bias)
    for c, v, moves in live(rows, bound.strategy, player):
        ahead = sum(p * g[t] for t, _, p in moves)
        if player * ahead < player * g[v]:
            yield player, "a", c
        earned = sum(p * (r + h[t]) for t, r, p in moves)
        if ahead == g[v] and player * earned < player * (durations[c] * g[v] + h[v]):
            yield player, "b", c


def broken_in_a_sum(rows, problem, bound, player):
    x, levels, final = list(bound.values), bound.levels, problem.is_final
    for c, (v, _) in enumerate(choices_of(rows)):
        if (final[v] or levels[v]) and x[v]:
            yield player, "c", c
        if levels[v] and (final[v] or problem.gainer == RANDOM):
            yield player, "c", c
    for c, v, moves in live(rows, bound.strategy, player):
        if levels[v]:
            if player == problem.gainer and not stays_infinite(problem, bound, v, moves):
                yield player, "f", c
        elif final[v]:
            continue
        elif any(levels[t] for t, _, _ in moves):
            if player != problem.gainer:
                yield player, "d", c
        else:
            if player * sum(p * (r + x[t]) for t, r, p in moves) < player * x[v]:
                yield player, "d", c
            if not makes_progress(problem, bound, player, v, moves):
                yield player, "e", c


def earns(moves):
    return any(r for _, r, _ in moves)


def descends(bound, v, moves):
    return any(bound.ranks[t] < bound.ranks[v] for t, _, _ in moves)


def stays_infinite(problem, bound, v, moves):
    ahead = [bound.levels[t] for t, _, _ in moves]
    if any(0 < level < bound.levels[v] for level in ahead):
        return True
    is_closed = all(0 < level <= bound.levels[v] for level in ahead)
    return is_closed and (earns(moves) or descends(bound, v, moves) or problem.missed)


def makes_progress(problem, bound, player, v, moves):
    """The table of rule (e)."""
    x, gainer = list(bound.values), problem.gainer
    if problem.missed:
        return player == gainer or descends(bound, v, moves)
    if gainer == RANDOM:
        rests = all(bound.ranks[u] == x[u] == 0 for u in [v, *(t for t, _, _ in moves)])
        return descends(bound, v, moves) or (rests and not earns(moves))
    if player == gainer:
        return earns(moves) or descends(bound, v, moves) or sign(x[v]) in (0, -gainer)
    return sign(x[v]) in (0, gainer)


def reported(problem, proof):
    found = list(violations(problem, proof))
    assert all(violation.choices.any() for violation in found)
    return {(player, rule, c) for player, rule, choices in found for c in np.flatnonzero(choices).tolist()}


def drawn_strategy(rng, rows):
    return np.array([rng.randrange(len(choices)) for _, choices in rows])


def drawn_vector(rng, rows, options):
    return vector([rng.choice(options) for _ in rows], rng.random() < 0.5)


def drawn_gain_bias(rng, rows):
    gain = drawn_vector(rng, rows, rng.choice([(0,), (1,), (1, HALF), (0, 0, 1, -1)]))
    return GainBias(drawn_strategy(rng, rows), gain, drawn_vector(rng, rows, MIXED))


def drawn_potential(rng, rows):
    ranks = np.array([rng.choice((0, 0, 1, 2)) for _ in rows])
    levels = np.array(rng.choices(rng.choice([(0,), (0,), (0, 0, 1), (0, 1, 2, 3)]), k=len(rows)))
    return Potential(drawn_strategy(rng, rows), drawn_vector(rng, rows, MIXED), ranks, levels)


def test_the_rules_of_an_average_are_as_specified():
    for rng in seeded("average rules"):
        rows = drawn_rows(rng)
        is_timed = rng.random() < 0.5
        durations = [rng.choice((0, 1, HALF, 2)) if is_timed else 1 for _ in choices_of(rows)]
        problem = Average(arena_of(rows), vector(durations) if is_timed else None)
        lower, upper = drawn_gain_bias(rng, rows), rng.choice([None, drawn_gain_bias(rng, rows)])
        expected = set(broken_in_an_average(rows, durations, lower, WHITE))
        expected |= set(broken_in_an_average(rows, durations, upper or lower, BLACK))
        assert reported(problem, Sides(lower, upper)) == expected


def test_the_drifts_of_an_average_are_0_where_they_are_not_asked_for_or_do_not_apply():
    arena = arena_of([(0, [[(2, 5, 1)]]), (0, [[(2, 5, 1)]]), (0, [[(2, 5, 1)]]), (0, [[(3, 5, 1)]])])
    bound = GainBias(np.zeros(4, dtype=int), vector([0, 0, 1, 1]), vector([0] * 4))
    gain_drift, bias_drift = average_drifts(Average(arena), bound, np.array([True, False, True, False]))
    assert (gain_drift.tolist(), bias_drift.tolist()) == ([1, 0, 0, 0], [0, 0, 1, 0])


def test_the_rules_of_a_sum_are_as_specified():
    for rng in seeded("sum rules", 3):
        rows = drawn_rows(rng, rng.choice((GAINS, COSTS, MIXED)))
        problem = TotalReward(arena_of(rows), drawn_mask(rng, len(rows), 0.2), rng.choice((0, 0, 0, 1, -1)))
        lower, upper = drawn_potential(rng, rows), rng.choice([None, drawn_potential(rng, rows)])
        expected = set(broken_in_a_sum(rows, problem, lower, WHITE))
        expected |= set(broken_in_a_sum(rows, problem, upper or lower, BLACK))
        assert reported(problem, Sides(lower, upper)) == expected


def test_evidence_for_another_kind_of_problem_is_refused():
    gain_bias = GainBias(np.array([0]), vector([0]), vector([0]))
    for problem, bound in ((LOOP, gain_bias), (Average(LOOP.arena), potential([0]))):
        with pytest.raises(TypeError, match="another kind"):
            list(violations(problem, Sides(bound)))
