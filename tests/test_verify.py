import math
from dataclasses import replace
from fractions import Fraction
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, strategies as st

import exactbwr
from exactbwr import Game, InputError, verify
from exactbwr.core.claims import NOTIONS
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.rationals import Rationals
from exactbwr.core.verdict import judge_answer
from exactbwr.enumeration import enumerate_values
from exactbwr.formats.certificates.writing import to_document
from exactbwr.solver.tuning import TUNING
from exactbwr.testing import games

small_games = games(bwr=False, max_positions=4) | games(max_positions=4, rewards=st.integers(0, 3))


def any_strategies(game, data):
    return {name: data.draw(st.integers(0, len(game.choices(v)) - 1)) for v, name in enumerate(game.names)}


def quantities(game, strategies):
    """(value, lo, hi, payoff) at each position, by enumeration."""
    policy = game.choice_starts[:-1] + list(strategies.values())
    parts = (game.keep_choices(game.choices_left(policy, bound)) for bound in ((), (1,), (-1,), (1, -1)))
    return list(zip(*(enumerate_values(part).low for part in parts), strict=True))


def satisfies(notion, epsilon, value, lo, hi, payoff):
    """Inequalities (1) to (4), as the paper has them."""
    centre = payoff if notion.endswith("equilibrium") else value
    if notion.startswith("relative"):
        return hi <= (1 + epsilon) * centre and lo >= (1 - epsilon) * centre
    return hi <= centre + epsilon and lo >= centre - epsilon


@given(small_games, st.data())
def test_the_least_epsilon_is_the_least(game, data):
    strategies, start = any_strategies(game, data), data.draw(st.sampled_from([None, *game.names]))
    rows = [row for name, row in zip(game.names, quantities(game, strategies), strict=True) if start in (None, name)]
    answer = {"strategies": strategies}
    least = verify(game, answer, start=start).least_epsilon
    assert least == verify(game, answer, start=start, method="enumerate").least_epsilon
    for notion in NOTIONS:
        if least[notion] is None:
            assert notion.startswith("relative")
            assert game.rewards.min() < 0
            continue
        tries = [10**90] if least[notion] == math.inf else [least[notion], least[notion] * (1 - Fraction(1, 10**90))]
        for epsilon in tries:
            verdict = verify(game, answer, start=start, notion=notion, epsilon=epsilon)
            assert verdict.holds == all(satisfies(notion, epsilon, *row) for row in rows) == (epsilon >= least[notion])
            assert (
                not game.players
                or exactbwr.check(game, to_document(verdict.certificate)).claim["holds"] == verdict.holds
            )


@given(small_games, st.sampled_from(NOTIONS), st.data())
def test_the_witness_refutes(game, notion, data):
    game = game.with_rewards(abs(game.rewards))
    strategies = any_strategies(game, data)
    if witness := verify(game, {"strategies": strategies}, notion=notion).witness:
        v = game.position(witness.position)
        true = dict(zip(("value", "lo", "hi", "payoff"), quantities(game, strategies)[v], strict=True))
        assert witness.quantities.items() <= true.items()
        assert witness.left > witness.right if "<=" in witness.inequality else witness.left < witness.right
        reply = "hi" if witness.player == "black" else "lo"
        assert quantities(game, strategies | dict(witness.best_reply))[v][3] == true[reply] != true["value"]
        change = witness.change
        assert game.positions[change["position"]] == witness.player
        assert change["from"] == strategies[change["position"]] != change["to"]


@given(small_games, st.sampled_from(NOTIONS), st.data())
def test_wide_enclosures_never_give_a_wrong_verdict(game, notion, data):
    game, small = game.with_rewards(abs(game.rewards)), st.sampled_from([0, 0, Fraction(1, 4), 1])
    values = exactbwr.solve(game).values
    answer = {"strategies": any_strategies(game, data)} if data.draw(st.booleans()) else {}
    for key in data.draw(st.sets(st.sampled_from(["values", "lower", "upper"]), min_size=not answer, max_size=1)):
        answer[key] = {v: x + data.draw(small) - data.draw(small) for v, x in values.items()}
    exact = verify(game, answer, notion=notion, epsilon=data.draw(small))

    def widened(gain):
        low, high = (Rationals.of(Fraction(data.draw(small)) for _ in game.names) for _ in "lh")
        return Enclosure.between(gain - low, gain + high)

    judgement = judge_answer(game, exact.claim, {name: widened(s.values.vector) for name, s in exact.solutions.items()})
    assert judgement.holds in (None, exact.holds)
    for measure, least in exact.least_epsilon.items():
        assert least is None or judgement.errors[measure][0] <= least <= judgement.errors[measure][1]


@given(small_games)
def test_a_solution_is_an_answer_that_holds(game):
    assert verify(game, exactbwr.solve(game).to_json()).holds


GAME = Game.of(
    white={"a": {"stay": ("a", 1), "go": ("b", 0)}, "far": [("far", 0), ("far", 5)]},
    black={"b": [("b", 2), ("b", 3), ("far", 0)]},
    start="a",
)
VALUES = {"a": 2, "b": 2, "far": 5}


@pytest.mark.parametrize(
    ("answer", "how", "holds"),
    [
        ({"values": VALUES | {"a": 2.001}}, {"epsilon": "0.001"}, True),
        ({"values": VALUES | {"a": "1.998"}}, {"epsilon": "0.001"}, False),
        ({"values": VALUES | {"a": "1.998"}}, {"epsilon": "0.001", "notion": "relative"}, True),
        ({"values": VALUES | {"far": 0}}, {"start": "a"}, True),
        ({"lower": VALUES, "upper": VALUES}, {}, True),
        ({"lower": VALUES | {"b": "2.001"}}, {"epsilon": 1}, False),
        ({"upper": VALUES | {"b": "1.999"}}, {"epsilon": 1}, False),
        ({"upper": VALUES | {"b": "1.999"}}, {"start": "a"}, True),
        ({"strategies": {"a": "go", "far": 1}}, {}, True),
        ({"strategies": {"b": 1}}, {"epsilon": "0.99"}, False),
        ({"strategies": {"a": 0}}, {"start": "a", "epsilon": 1}, True),
        ({"strategies": {"far": 1}, "successors": {"a": "b"}}, {}, True),
        ({"strategies": {"b": 0}, "values": VALUES | {"a": 0}}, {}, False),
        (np.array([2.0, 5.0, 2.0]), {}, True),
        ({"strategies": np.array([1, 1, 0])}, {}, True),
    ],
)
def test_all_that_an_answer_holds_is_judged(answer, how, holds):
    verdict = verify(GAME, answer, **how)
    assert verdict.holds == bool(verdict) == (verdict.witness is None) == holds
    assert exactbwr.check(GAME, to_document(verdict.certificate)).claim["holds"] == holds


@pytest.mark.parametrize(
    ("answer", "how", "cause"),
    [
        ({}, {}, "claims nothing"),
        ({"strategies": {}, "start": "a"}, {}, "claims nothing"),
        ({"value": VALUES}, {}, "unknown key 'value'"),
        ({"values": {"a": 2}}, {}, "'far' is missing"),
        ({"values": VALUES | {"c": 1}}, {}, "no position 'c'"),
        ({"strategies": {"a": 1}}, {"start": "a"}, "white has no choice at position 'far'"),
        ({"strategies": {"a": 2}}, {}, "no choice 2"),
        ({"strategies": {"a": True}}, {}, "neither an index"),
        ({"strategies": {"a": "x"}}, {}, "no choice named 'x'"),
        ({"successors": {"b": "b"}}, {}, "ambiguous"),
        ({"strategies": {"a": 0}, "successors": {"a": "b"}}, {}, "another choice"),
        ({"strategies": {"b": 0}}, {"notion": "absolute-equilibrium"}, "needs both"),
        ({"values": VALUES}, {"epsilon": -1}, "negative"),
        (np.array([1, 1, 0]), {}, "says what it holds"),
    ],
)
def test_unclear_answers_are_refused(answer, how, cause):
    with pytest.raises(InputError, match=cause):
        verify(GAME, answer, **how)


def test_one_strategy_is_half_a_claim():
    verdict = verify(GAME, {"strategies": {"b": 1}})
    assert verdict.checked["players"] == ["black"]
    assert verdict.least_epsilon == dict.fromkeys(verdict.least_epsilon) | {"relative": Fraction(1, 2), "absolute": 1}


def test_relative_notions_need_rewards_of_one_sign():
    game = Game.of(white={"a": [("a", -2), ("a", -4)]})
    with pytest.raises(InputError, match="rewards >= 0"):
        verify(game, {"strategies": {"a": 0}}, notion="relative")
    assert verify(game, {"values": {"a": -1}}, notion="relative").least_epsilon["values-relative"] == Fraction(1, 2)


def test_each_wrong_part_has_a_witness():
    strategy, value = verify(GAME, {"strategies": {"b": 1}, "values": VALUES | {"far": 9, "a": 1}}).witnesses
    assert (strategy.player, value.position, value.quantities) == ("black", "far", {"claimed": 9, "value": 5})


@pytest.mark.parametrize(("whites_loss", "blacks_loss", "player"), [(3, 2, "white"), (2, 3, "black")])
def test_the_worse_player_is_blamed(whites_loss, blacks_loss, player):
    game = Game.of(white={"a": [("a", 0), ("a", whites_loss)]}, black={"b": [("b", blacks_loss), ("b", 0)]})
    assert verify(game, {"strategies": {"a": 0, "b": 0}}).witness.player == player


SIGNS = Game.of(white={"w": [("w", 0), ("w", 5), ("w", -1), "b"]}, black={"b": [("b", -1), ("b", -9), ("b", 0), "w"]})


@pytest.mark.parametrize(("white", "black"), list(product(range(4), repeat=2)))
def test_a_winning_strategy_need_not_be_optimal(white, black):
    verdict = verify(SIGNS, {"winners": {"w": "white", "b": "Black"}, "strategies": {"w": white, "b": black}})
    assert verdict.holds == (white < 2 and black < 2)
    assert exactbwr.check(SIGNS, to_document(verdict.certificate)).claim["holds"] == verdict.holds
    assert verdict.holds or verdict.witness.change["position"] == ("w" if white >= 2 else "b")


@pytest.mark.parametrize(("reward", "winner"), list(product((-1, 0, 1), ("white", "black"))))
def test_white_wins_at_zero(reward, winner):
    game = Game.of(white={"a": [("a", reward)]})
    assert verify(game, {"winners": {"a": winner}}).holds == ((reward >= 0) == (winner == "white"))


@pytest.mark.parametrize(
    ("low", "high", "winner", "holds"),
    [(-1, 0, 1, None), (0, 1, 1, True), (-2, -1, 1, False), (-1, 0, -1, None), (0, 1, -1, False), (-2, -1, -1, True)],
)
def test_winners_under_bounds(low, high, winner, holds):
    game = Game.of(white={"a": [("a", 0)]})
    claim = replace(verify(game, {"winners": {"a": "white"}}).claim, winners=np.array([winner]))
    assert (
        judge_answer(game, claim, {"value": Enclosure.between(Rationals.full(1, low), Rationals.full(1, high))}).holds
        is holds
    )


@pytest.mark.parametrize(("claimed", "holds"), [(0, True), (1, None), (2, False)])
def test_a_claimed_bound_inside_the_enclosure_is_open(claimed, holds):
    game = Game.of(white={"a": [("a", 0)]})
    for key, sign in (("lower", 1), ("upper", -1)):
        enclosure = Enclosure.between(*(Rationals.full(1, end) for end in sorted((0, sign))))
        assert judge_answer(game, verify(game, {key: {"a": sign * claimed}}).claim, {"value": enclosure}).holds is holds


def test_enumeration_says_at_once_that_there_are_too_many():
    with pytest.raises(exactbwr.LimitError, match="too many to enumerate"):
        verify(exactbwr.generate("mean-payoff", 40), value=0, method="enumerate")


def test_big_models_go_exact_only_on_the_boundary():
    game = exactbwr.generate("multichain", 400)
    solution = exactbwr.solve(game)
    value = solution.values["0"]
    with patch.object(TUNING, "long_moves", 100):
        for claimed, epsilon, holds, is_exact in (
            (float(value), "1e-6", True, False),
            (float(value) + 1e-3, "1e-6", False, False),
            (value, 0, True, True),
            (value + Fraction(1, 10**30), 0, False, True),
        ):
            verdict = verify(game, value=claimed, epsilon=epsilon)
            assert (verdict.holds, verdict.is_exact, "least_epsilon" in verdict.to_json()) == (
                holds,
                is_exact,
                is_exact,
            )
            assert exactbwr.check(game, to_document(verdict.certificate)).claim["holds"] == holds
        assert verify(game, value=1, exact=True).least_epsilon["values"] == value - 1
        assert not verify(game, solution, epsilon="1e-6").is_exact
        wrong = verify(game, {"strategies": dict.fromkeys(solution.strategies, 0)}, epsilon="1e-6")
        assert not wrong.is_exact
        assert wrong.witness.change["from"] == 0
