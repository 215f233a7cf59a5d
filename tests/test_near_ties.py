"""What the solver tests must find, and what they must not."""

import sys
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import Phase, given, seed, settings

import exactbwr
from exactbwr import InputError
from exactbwr.core.rationals import Rationals
from exactbwr.testing import assert_correct, check_solver, games, mdps
from exactbwr.testing.assertions import SolverError
from exactbwr.testing.shapes import MDP_CLASSES


def careless(game):
    """Exact, but for taking each reward for the first one that is close to it."""
    rewards = list(game.rewards)
    merged = [next(other for other in rewards if np.isclose(float(other), float(r), atol=0)) for r in rewards]
    return {"strategies": exactbwr.solve(game.with_rewards(Rationals.of(merged))).strategies}


@pytest.mark.parametrize("number", range(max(settings().max_examples // 20, 10)))
def test_a_near_tie_is_found_with_mild_numbers(number):
    for corpus in (True, False):
        with pytest.raises(SolverError, match="Wrong answer"):
            check_solver(careless, "mdp", seed=number, extreme=False, corpus=corpus)
    for strategy in (games, mdps):

        @seed(number)
        @settings(max_examples=100, phases=[Phase.generate], derandomize=False)
        @given(strategy(extreme=False))
        def hunt(game):
            assert_correct(game, careless(game))

        with pytest.raises(SolverError):
            hunt()


def test_the_command_finds_it_too(cli, write):
    script = """
import json, math, sys
game = json.load(open(sys.argv[1]))
rewards = [eval(move["reward"]) for move in game["moves"]]
if "random" in game["positions"].values():
    rewards = [sum(reward * eval(move["probability"]) for reward, move in zip(rewards, game["moves"]))]
print(json.dumps({"values": {"0": next(r for r in rewards if math.isclose(r, max(rewards), rel_tol=1e-5))}}))
""".replace('{"0":', '{next(iter(game["positions"])):')
    options = ("--class", "mdp", "--max-positions", "1", "--mild", "--json")
    found = cli("test-solver", *options, "--", sys.executable, write("solver.py", script), "{game}").json
    low, high = sorted(Fraction(move["reward"]) for move in found["game"]["moves"])
    assert 0 < high - low < high / 10**5


@pytest.mark.parametrize("kind", ["chain", "mdp", *MDP_CLASSES])
def test_a_right_solver_passes_in_every_class(kind):
    def solver(game):
        solution = exactbwr.solve(game)
        return {"values": solution.values} if solution.needs_memory else {"strategies": solution.strategies}

    check_solver(solver, kind, examples=30)


@pytest.mark.parametrize("kind", MDP_CLASSES)
def test_a_solver_of_the_wrong_objective_fails_in_every_class(kind):
    def solver(game):
        return {"values": exactbwr.solve(replace(game, objective=exactbwr.generate("ring", 2).objective)).values}

    with pytest.raises(SolverError, match="Wrong answer") as caught:
        check_solver(solver, kind, corpus=False)
    assert caught.value.finding.game.size <= 2


def test_findings_skipping_and_unknown_keywords():
    def zero(game):
        return {"values": [0] * game.size} if game.size < 2 else {}

    with pytest.raises(SolverError) as caught:
        check_solver(zero, "mdp", findings=2, skip=["single-loop"])
    assert len(caught.value.findings) == 2
    assert "single-loop" not in str(caught.value)
    for arguments, cause in (({"max_states": 3}, "no keyword 'max_states'"), ({"skip": "typo"}, "neither")):
        with pytest.raises(InputError, match=cause):
            check_solver(zero, **arguments)


def test_the_corpus_keeps_to_the_weights():
    def fair_only(game):
        assert set(game.weights.tolist()) == {1}
        return exactbwr.solve(game)

    check_solver(fair_only, weights=(1,), examples=10)
