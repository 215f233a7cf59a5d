"""Every objective with sets of distributions, against enumeration over listed vertices.

EXACTBWR_EXAMPLES sets how many games each objective gets; by default it is a fifth of the usual number.
"""

import json
import os
import random
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
import uncertain_games as oracle
from test_objectives import as_if_large, forged
from uncertain_games import IF_REACHED, KINDS, certified_for_one_distribution, seeded

import exactbwr
from exactbwr import Game, LimitError, UnsupportedError
from exactbwr.core import objectives as o
from exactbwr.core.problems.total_reward import TotalReward
from exactbwr.core.rationals import Rationals
from exactbwr.core.stepping import stepper
from exactbwr.formats.certificates.writing import to_document
from exactbwr.graphs.premises import require_premises
from exactbwr.solver.tuning import TUNING

COUNT = int(os.environ.get("EXACTBWR_EXAMPLES", 40))
every_objective = pytest.mark.parametrize("kind", KINDS)


def encloses(bounded, truth):
    return all(a <= x <= b for a, x, b in zip(bounded.lower.values(), truth, bounded.upper.values(), strict=True))


@every_objective
def test_values_agree_with_enumeration_and_no_forgery_proves_a_false_bound(kind):
    accepted = 0
    for (game, rows), rng in seeded(kind, COUNT):
        truth, solution = oracle.values(game, rows), exactbwr.solve(game)
        assert list(solution.values.values()) == truth
        document = json.loads(json.dumps(to_document(solution.certificate)))
        for _ in range(4):
            if proved := exactbwr.check(game, forged(document, game, rng)):
                accepted += 1
                assert encloses(proved, truth)
    assert accepted


@every_objective
def test_a_proof_about_one_distribution_proves_nothing_false_of_the_set(kind):
    """It obeys all rules for that distribution, so only the challenges can refuse it."""
    refused = 0
    for (game, rows), rng in seeded(kind, COUNT):
        with suppress(UnsupportedError):
            proved = exactbwr.check(game, certified_for_one_distribution(game, rng))
            assert not proved or encloses(proved, oracle.values(game, rows))
            refused += not proved
    assert refused or kind in ("horizon", "bounded until")


@every_objective
def test_bounds_from_floats_hold_the_value(kind):
    for (game, rows), _ in seeded(kind, COUNT // 2):
        truth = oracle.values(game, rows)
        with as_if_large(), patch.object(TUNING, "horizon_moves", 0):
            bounds, exact = exactbwr.solve(game, precision="1e-6", relative=True), exactbwr.solve(game)
        assert list(exact.values.values()) == truth
        assert encloses(bounds, truth)
        for low, value, high in zip(bounds.lower.values(), truth, bounds.upper.values(), strict=True):
            assert low == high or high - low <= abs(value) / 10**6


@every_objective
def test_natures_distributions_lie_in_the_sets_and_attain_the_value(kind):
    for (game, rows), _ in seeded(kind, COUNT // 2):
        solution = exactbwr.solve(game)
        if game.objective.step_count or isinstance(game.objective, o.Horizon) or kind == "bounded until":
            with pytest.raises(exactbwr.InputError, match="depend on the step"):
                solution.distributions  # noqa: B018
            continue
        assert list(exactbwr.solve(solution.under_nature).values.values()) == list(solution.values.values())
        for picked, (_, choices) in zip(solution.distributions.values(), rows, strict=True):
            for distribution, vertices in zip(picked, choices, strict=True):
                by_target = [{str(t): sum(p for u, _, p in moves if u == t) for t, _, _ in moves} for moves in vertices]
                assert distribution in by_target
        assert exactbwr.verify(game, solution).holds


@every_objective
def test_verdicts_on_strategies_agree_with_enumeration(kind):
    for (game, rows), rng in seeded(kind, COUNT // 2):
        strategy, truth = [rng.randrange(len(choices)) for _, choices in rows], oracle.values(game, rows)
        replies = []
        for player in (1, -1):
            left = [(sign, [own[i]] if sign == player else own) for (sign, own), i in zip(rows, strategy, strict=True)]
            held = game.keep_choices(game.choices_left(game.first_choices + strategy, (player,)))
            replies.append(oracle.values(held, left))
        verdict = exactbwr.verify(game, {"strategies": strategy})
        assert verdict.holds == (replies[0] == replies[1] == truth)
        assert exactbwr.check(game, to_document(verdict.certificate))
        assert verdict.holds or verdict.witness.change or exactbwr.solve(game).needs_memory


@pytest.mark.parametrize("kind", ["until", "total of gains", "gains until", "mean payoff", "horizon", "discounted"])
def test_a_randomised_strategy_meets_nature_in_each_of_its_choices(kind):
    """Nature sees which choice was drawn. So a mixture's vertices are the mixtures of the choices' vertices."""
    for (game, rows), _ in seeded(kind, COUNT):
        if game.players != (1,) or np.count_nonzero(game.deciders) > 1:
            continue
        if kind == "discounted":
            game = replace(game, objective=o.Discounted(game.objective.factors[np.zeros(game.choice_count, int)]))
        shares = [["1/3", "2/3"] if len(own) == 2 else ["1"] for _, own in rows]
        mixed = [
            [[(t, r, p / 3) for t, r, p in a] + [(t, r, 2 * p / 3) for t, r, p in b] for a in own[0] for b in own[1]]
            if len(own) == 2
            else own[0]
            for _, own in rows
        ]
        truth = oracle.values(game.keep_choices(game.first_choices), [(0, [vertices]) for vertices in mixed])
        assert list(exactbwr.verify(game, {"strategies": shares}).solutions["lo"].values.values()) == truth


@pytest.mark.parametrize("kind", ["until", "total of gains", "costs until", "discounted"])
def test_q_values_have_natures_best_reply(kind):
    for (game, rows), _ in seeded(kind, COUNT // 2):
        truth, expected = oracle.values(game, rows), []
        for v, (_, choices) in enumerate(rows):
            for choice, vertices in zip(game.choices(v), choices, strict=True):
                factor = game.objective.factors.at(choice) if kind == "discounted" else 1

                def worth(target, reward, factor=factor, truth=truth):
                    return reward * (kind != "until") + (factor and factor * truth[target])

                is_decided = game.decided_positions[v]
                expected.append(truth[v] if is_decided else oracle.best((1, [vertices]), game.nature, worth))
        q_values = game.q_values(exactbwr.solve(game).enclosure)
        assert [q_values.ends(choice)[0] for choice in range(game.choice_count)] == expected


@pytest.mark.parametrize("kind", IF_REACHED)
def test_the_reward_of_plays_that_reach_the_goal_is_as_with_listed_vertices(kind):
    compared = 0
    for (game, rows), _ in seeded(kind, COUNT):
        with suppress(LimitError):
            listed = exactbwr.solve(oracle.with_listed_vertices(game, rows))
            solution = exactbwr.solve(game)
            assert list(solution.values.values()) == list(listed.values.values())[: game.size]
            assert exactbwr.check(game, to_document(solution.certificate))
            compared += 1
    assert compared > COUNT * 0.9


def test_a_sum_of_both_signs_is_undefined_just_where_it_is_with_listed_vertices():
    rng, outcomes = random.Random(0), set()

    def is_defined(game):
        with suppress(UnsupportedError):
            require_premises(game)
            return True
        return False

    for _ in range(5 * COUNT):
        game, rows = oracle.drawn(rng, oracle.MIXED)
        goal = oracle.some(rng, game, 0.4)
        game = replace(game, objective=rng.choice([o.Total(goal), o.RewardUntil(goal)]))
        if game.uncertainty is not None and not TotalReward(game, goal).gainer:
            outcomes.add(is_defined(game))
            assert is_defined(game) == is_defined(oracle.with_listed_vertices(game, rows))
    assert outcomes == {True, False}


@pytest.mark.parametrize("norm", ["max", "l1"])
def test_a_compiled_pass_in_doubles_holds_the_value(monkeypatch, norm):
    monkeypatch.setattr(stepper, "INTERPRETED_ENTRIES", 0)
    rng = random.Random(0)
    moves = {v: [(rng.randrange(40), rng.randrange(5), "1/8") for _ in range(8)] for v in range(40)}
    game = Game.of(random=moves).uncertain("1/7", norm)
    game = replace(game, objective=o.Horizon(100, Rationals.full(40, 0)))
    bounds = exactbwr.solve(game, precision="1e-9")
    assert bounds.proofs[0].places == "doubles"
    assert encloses(bounds, exactbwr.solve(game).values.values())


@pytest.mark.parametrize("norm", ["max", "l1"])
def test_a_wide_choice_needs_few_of_its_vertices(norm):
    """It has more than 10^50 of them under the norm "max"."""
    count = 200
    rewards = random.Random(0).sample(range(count), count)
    game = Game.of(random={"a": [("a", reward, Fraction(1, count)) for reward in rewards]})
    radius = Fraction(1, count) if norm == "max" else 1
    worse_half = Fraction(sum(range(count // 2)), count)
    assert exactbwr.solve(game.uncertain(radius, norm)).values["a"] == worse_half * (2 if norm == "max" else 1)
