import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from oracles import is_cesaro_limit, matrix

import exactbwr
from exactbwr import Game
from exactbwr.enumeration import enumerate_values
from exactbwr.testing import games, markov_chains


@given(markov_chains() | games(bwr=False))
def test_against_the_defining_equations(game):
    analysis, names = exactbwr.analyze(game), list(game.names)
    chain = analysis.markov
    P = np.array(matrix(chain))
    limit = np.array([list(analysis.limiting(name).vector) for name in names])
    assert is_cesaro_limit(limit.tolist(), P.tolist())

    gain, bias = (np.array(list(part.vector)) for part in (analysis.gain, analysis.bias))
    rewards = np.array([sum(m.probability * m.reward for m in chain.moves() if m.source == name) for name in names])
    assert gain.tolist() == list(enumerate_values(game).low)
    assert (bias - P @ bias == rewards - gain).all()
    assert not (limit @ bias).any()
    assert sum(share * move.reward for move, share in analysis.on_moves(analysis.limiting())) == gain[0]

    powers = [np.linalg.matrix_power((P > 0).astype(object), steps) for steps in range(1, 3 * game.size + 1)]
    assert {v for c in analysis.classes for v in c.positions} == {v for v in names if limit[int(v), int(v)]}
    for index, closed in enumerate(analysis.classes):
        members = list(map(int, closed.positions))
        assert closed.period == math.gcd(*(steps + 1 for steps, A in enumerate(powers) if A[members[0], members[0]]))
        assert list(analysis.absorption(index).vector) == limit[:, members].sum(axis=1).tolist()
        assert analysis.absorption_from()[index] == limit[0, members].sum()
        assert [analysis.stationary[v] for v in closed.positions] == limit[members[0], members].tolist()

    for target in range(game.size):
        times, sure = analysis.first_passage(str(target)), surely_entering(P, target)
        for v in range(game.size):
            ahead = (P[v, u] * times[u] for u in range(game.size) if u != target and P[v, u])
            assert times[v] == (1 + sum(ahead) if v in sure else math.inf)


def surely_entering(P, target):
    positions, entering = set(range(len(P))), {v for v in range(len(P)) if P[v, target]}
    for _ in positions:
        entering |= {v for v in positions if any(P[v, u] for u in entering)}
    for _ in positions:
        entering -= {v for v in entering if any(P[v, u] for u in positions - entering - {target})}
    return entering


GAME = Game.of(white={"a": [("a", 1), ("b", 0)]}, black={"b": [("a", 4), ("b", 3)]})


def test_a_given_pair_of_strategies():
    analysis = exactbwr.analyze(GAME, {"strategies": {"a": 1, "b": 0}})
    assert [(c.positions, c.period, c.gain) for c in analysis.classes] == [(("a", "b"), 2, 2)]
    assert [(move.choice, share) for move, share in analysis.on_moves(analysis.stationary)] == [(1, 0.5), (0, 0.5)]


@pytest.mark.parametrize("answer", [{"strategies": {"a": 1}}, {"values": {"a": 1, "b": 1}}])
def test_both_strategies_are_needed(answer):
    with pytest.raises(exactbwr.InputError, match="strategies"):
        exactbwr.analyze(GAME, answer)


def test_a_large_class():
    analysis = exactbwr.analyze(exactbwr.generate("fully-random", 300))
    shares = analysis.on_moves(analysis.stationary)
    assert sum(share for _, share in shares) == 1
    assert sum(share * move.reward for move, share in shares) == analysis.gain["0"]


def test_the_command(cli, write):
    exactbwr.save(GAME, path := write("game.json", ""))
    document = cli("analyze", path, write("s.json", {"strategies": {"a": 1, "b": 0}}), "--start", "a", "--json").json
    assert document["limiting"] == {"a": "1/2", "b": "1/2"}
    assert document["first_passage"]["a"] == {"a": "2", "b": "1"}
    assert Fraction(document["bias"]["b"]) == 1
    assert "moves to b" in cli("analyze", path, "--target", "b").out
