"""The solver agrees with an enumeration, and no forged certificate proves a false claim.

These are the reductions that tests/test_objectives.py leaves out. EXACTBWR_EXAMPLES scales the number of games.
"""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import brute_force
import numpy as np
import pytest
from definitions import q_values
from small_games import (
    COSTS,
    GAINS,
    HALF,
    THIRD,
    absorbing_rows,
    choices_of,
    drawn_mask,
    drawn_rows,
    game_of,
    is_infinite,
    rows_of,
    seeded,
    sign,
    vector,
)

import exactbwr
from exactbwr.certificates.certificate import Certificate, check_certificate
from exactbwr.certificates.problems import Average, Sides
from exactbwr.certificates.terminal import as_sum
from exactbwr.core import objectives as o
from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.rationals import Rationals
from exactbwr.model.game import Game

FORGERIES = 8  # of each certificate


def forged_bound(rng, bound):
    """One of its vectors changes, at one position or at several."""
    key = rng.choice(list(vars(bound)))
    entries = list(getattr(bound, key))
    is_rational = isinstance(getattr(bound, key), Rationals)
    change = rng.choice((1, -1, HALF, -THIRD))
    for v in rng.sample(range(len(entries)), rng.choice((1, rng.randint(1, len(entries))))):
        entries[v] = entries[v] + change if is_rational else rng.randrange(3)
    return replace(bound, **{key: vector(entries) if is_rational else np.array(entries)})


def forged(rng, certificate):
    """One proof changes: on one side, or on both alike."""
    proofs = {name: list(own) for name, own in certificate.proofs.items()}
    own = proofs[rng.choice(list(proofs))]
    index = rng.randrange(len(own))
    lower, upper = own[index].of(WHITE), own[index].of(BLACK)
    changed = [forged_bound(rng, bound) for bound in (lower, upper)]
    own[index] = rng.choice([Sides(changed[0], upper), Sides(lower, changed[1]), Sides(rng.choice(changed))])
    return replace(certificate, proofs=proofs)


def accepted_bounds(rng, certificate):
    """The bounds that the certificate proves, and those of each forgery that passes."""
    certificate = replace(certificate, kind="bounds")
    checks = [check_certificate(certificate.game, certificate)]
    assert checks[0], checks[0].reason
    checks += [check_certificate(certificate.game, forged(rng, certificate)) for _ in range(FORGERIES)]
    return [(list(check.lower.values()), list(check.upper.values())) for check in checks if check]


def assert_only_the_truth_is_proved(cases):
    """Each case is a generator, a certificate of exact values, and the true values of the first positions."""
    passed = refused = 0
    for rng, certificate, truth in cases:
        (lower, upper), *forgeries = accepted_bounds(rng, certificate)
        assert lower[: len(truth)] == upper[: len(truth)] == truth
        for lower, upper in forgeries:
            assert all(lower[v] <= x <= upper[v] for v, x in enumerate(truth))
        passed += len(forgeries)
        refused += FORGERIES - len(forgeries)
    assert passed
    assert refused


def mean_payoffs():
    for rng in seeded("mean payoff", 1 / 2):
        game = game_of(drawn_rows(rng))
        yield rng, exactbwr.solve(game).certificate, brute_force.values(game)


def papers_forms():
    for rng in seeded("to_bwr", 1 / 2):
        rows = drawn_rows(rng)
        until = o.Reach(drawn_mask(rng, len(rows), 0.8), drawn_mask(rng, len(rows), 0.3), is_negated=rng.random() < 0.5)
        game = game_of(rows, rng.choice([o.MeanPayoff(), until]))
        yield rng, exactbwr.solve(game.to_bwr()).certificate, brute_force.values(game)


def averages_as_sums():
    for rng in seeded("as a sum", 1 / 2):
        game = game_of(absorbing_rows(rng, rng.choice((GAINS, COSTS))))
        entering, _ = as_sum(Average(game.arena))
        proofs = exactbwr.solve(Game.on(entering.arena, objective=o.Total(entering.is_final))).certificate.proofs
        yield rng, Certificate(game, "values", proofs), brute_force.values(game)


def layered_rows(rng, gainer):
    """Position 0 is the goal, and 1 a trap. Positions 2 and 3, and 4 and 5, are layers with cycles of reward 0.

    Only a move to an earlier layer earns. The riskier way to the goal pays more, so that it matters what was collected.
    """

    def move(layer, p):
        target = rng.randrange(2 * layer + 2)
        if target < 2:
            return target, gainer * rng.choice((0, 1) if p == 1 else (0, 3, 4)), p
        return target, gainer * rng.choice((0, 1, 2)) * (target < 2 * layer), p

    def row(layer):
        choices = [[move(layer, 1)], [move(layer, HALF), move(layer, HALF)]]
        return rng.choice((WHITE, BLACK)), choices

    return [(RANDOM, [[(0, 0, 1)]]), (RANDOM, [[(1, 0, 1)]]), row(1), row(1), row(2), row(2)]


def layer_values(rows, layer, collected):
    """Within a layer nothing is collected, so it is a game of two positions that pays once, when the play leaves it."""

    def move(target, reward, p):
        if target // 2 == layer:
            return target % 2, 0, p
        if target < 2:
            return 2, (collected + reward) * (target == 0), p
        return 2, layer_values(rows, target // 2, collected + reward)[target % 2], p

    inner = [(owner, [[move(*m) for m in choice] for choice in own]) for owner, own in rows[2 * layer : 2 * layer + 2]]
    return brute_force.values(game_of([*inner, (RANDOM, [[(2, 0, 1)]])], o.Total(np.arange(3) == 2)))[:2]


def rewards_if_reached():
    counting = 0
    for rng in seeded("if reached", 1 / 2):
        rows = layered_rows(rng, rng.choice((1, -1)))
        certificate = exactbwr.solve(game_of(rows, o.RewardIfReached(np.arange(6) == 0))).certificate
        counting += len(certificate.proofs["value"]) == 5
        yield rng, certificate, [0, 0, *layer_values(rows, 1, 0), *layer_values(rows, 2, 0)]
    assert counting


@pytest.mark.parametrize("cases", [mean_payoffs, papers_forms, averages_as_sums, rewards_if_reached])
def test_values(cases):
    assert_only_the_truth_is_proved(cases())


def parity_winners(rows, priorities):
    """By following each pair of positional strategies into its cycle."""

    def winner(strategy, v):
        path = []
        while v not in path:
            path.append(v)
            v = rows[v][1][strategy[v]][0][0]
        return BLACK if max(priorities[u] for u in path[path.index(v) :]) % 2 else WHITE

    replies = {}
    for strategy in product(*(range(len(own)) for _, own in rows)):
        whites = tuple(index for index, (owner, _) in zip(strategy, rows, strict=True) if owner == WHITE)
        replies.setdefault(whites, []).append(strategy)
    return [max(min(winner(s, v) for s in pairs) for pairs in replies.values()) for v in range(len(rows))]


def test_parity_winners():
    for rng in seeded("parity", 1 / 2):
        rows = drawn_rows(rng, most=5, owners=(WHITE, BLACK), distributions=[[1]])
        priorities = [rng.randrange(5) for _ in rows]
        winners = parity_winners(rows, priorities)
        certificate = exactbwr.solve(game_of(rows, o.Parity(np.array(priorities)))).certificate
        (values, _), *forgeries = accepted_bounds(rng, certificate)
        assert list(map(sign, values)) == winners
        for lower, upper in forgeries:
            assert all(upper[v] > 0 if winner == WHITE else lower[v] < 0 for v, winner in enumerate(winners))


def assert_only_the_true_verdict_is_proved(cases):
    """Each case is a generator, a game, an answer, and the least ε at which the answer holds."""
    outcomes = set()
    for rng, game, answer, least in cases:
        epsilon = rng.choice([0, HALF] if is_infinite(least) else [least, least * Fraction(9, 10)])
        certificate = exactbwr.verify(game, answer, epsilon=epsilon).certificate
        assert check_certificate(game, certificate).claim["holds"] == (least <= epsilon)
        outcomes.add(least <= epsilon)
        false = replace(certificate, holds=least > epsilon)
        borrowed = replace(false, proofs=dict.fromkeys(false.proofs, false.proofs["value"]))
        for forgery in [false, borrowed, *(forged(rng, false) for _ in range(FORGERIES))]:
            assert not check_certificate(game, forgery)
    assert outcomes == {True, False}


def drawn_game(rng, kind):
    """White owns position 0. No position has the same choice twice, so an answer can leave a strategy open."""
    gainer = rng.choice((1, -1))
    rows = (
        drawn_rows(rng) if kind in ("mean", "time", "discounted") else drawn_rows(rng, GAINS if gainer > 0 else COSTS)
    )
    rows[0] = WHITE, [rows[0][1][0], [(rng.randrange(len(rows)), 0, 1)]]
    rows = [(owner, [choice for i, choice in enumerate(own) if choice not in own[:i]]) for owner, own in rows]
    goal, count = drawn_mask(rng, len(rows), 0.3), len(choices_of(rows))
    objectives = {
        "mean": o.MeanPayoff(),
        "time": o.TimeAverage(vector(rng.choices((1, HALF, 3), k=count))),
        "discounted": o.Discounted(vector(rng.choices((0, HALF, 2 * THIRD), k=count))),
        "until": o.Reach(drawn_mask(rng, len(rows), 0.8), goal, is_negated=rng.random() < 0.5),
        "total": o.Total(goal),
        "reward until": o.RewardUntil(goal, gainer),
    }
    return game_of(rows, objectives[kind])


def distance(a, b):
    return 0 if a == b else abs(a - b)


def mixtures(kind):
    """White's strategy is a mixture, and each positional reply is tried against it."""
    for rng in seeded(f"mixture {kind}", 1 / 8):
        game = drawn_game(rng, kind)
        options = []
        for owner, own in rows_of(game):
            shares = [rng.choice((0, 1, 2)) for _ in own[1:]] + [1]
            mixture = [Fraction(share, sum(shares)) for share in shares]
            options.append([mixture] if owner == WHITE else np.eye(len(own), dtype=int).tolist())
        payoffs = [brute_force.mixed_values(game, pair) for pair in product(*options)]
        guaranteed = map(min, zip(*payoffs, strict=True))
        answer = {"strategies": {v: options[v][0] for v in range(game.size) if game.owners[v] == WHITE}}
        yield rng, game, answer, max(map(distance, brute_force.values(game), guaranteed))


def claimed_q_values(kind):
    for rng in seeded(f"q {kind}", 1 / 8):
        game = drawn_game(rng, kind)
        truth = q_values(game)
        claimed = [rng.choice([x, x, x, x + THIRD, 1]) for x in truth]
        rows = {v: game.choices(v) for v in range(game.size) if game.owners[v] != RANDOM}
        answer = {"q_values": {v: [claimed[c] for c in choices] for v, choices in rows.items()}}
        yield rng, game, answer, max(distance(claimed[c], truth[c]) for choices in rows.values() for c in choices)


@pytest.mark.parametrize("kind", ["mean", "time", "discounted", "until", "total", "reward until"])
def test_verdicts_on_mixtures(kind):
    assert_only_the_true_verdict_is_proved(mixtures(kind))


@pytest.mark.parametrize("kind", ["discounted", "until", "total", "reward until"])
def test_verdicts_on_q_values(kind):
    assert_only_the_true_verdict_is_proved(claimed_q_values(kind))


def test_a_strategy_that_is_not_claimed_is_not_blamed():
    """Black's two choices have the same moves, but not the same factor."""
    rows = [(WHITE, [[(1, 1, 1)], [(1, 0, 1)]]), (BLACK, [[(1, -1, 1)], [(1, -1, 1)]])]
    game = game_of(rows, o.Discounted(vector([HALF, HALF, 0, HALF])))
    assert exactbwr.verify(game, {"strategies": {0: 0}}).holds
