import csv
from fractions import Fraction
from itertools import product
from unittest.mock import patch

import pytest
import sympy
from hypothesis import given, settings

import exactbwr
from exactbwr import Game, InputError
from exactbwr.paper import perturbation
from exactbwr.paper.constants import Size
from exactbwr.paper.symbolic import payoff_function, proves
from exactbwr.testing import games

COIN = Game.of(random={"a": [("a", 1, "1/2"), ("a", -1, "1/2")]})


def test_a_coin(cli, write):
    assert exactbwr.delta(COIN, "1/100") == Fraction(229, 2500)
    path = write("g.json", exactbwr.to_json(COIN))
    result = cli("perturb", path, "--epsilon", "1/4", "--json").json
    assert (result["delta"], result["measured"], result["linear_bound"], result["vacuous"]) == (
        "13/4",
        "1/2",
        "11/20",
        True,
    )
    assert "says nothing" in cli("perturb", path, "--epsilon", "1/4").out
    with pytest.raises(InputError, match="p_min/2"):
        exactbwr.perturb(COIN, "0.26")


@given(games(max_positions=3, max_moves=4))
@settings(max_examples=60)
def test_the_search_finds_the_worst_of_all_corners(game):
    x, choices, values = Size.of(game).p / 2, game.random_choices, exactbwr.solve(game).values.vector
    every = product(*(perturbation.corners(len(game.moves_of(choice))) for choice in choices))
    moved = [perturbation.shifted(game, x, dict(zip(choices, picked, strict=True))) for picked in every]
    worst = max(abs(exactbwr.solve(other).values.vector - values).max() for other in moved)
    result = exactbwr.perturb(game, x)
    assert result.measured == worst == abs(exactbwr.solve(result.worst).values.vector - values).max()
    assert abs(result.worst.probabilities - game.probabilities).max() <= x
    assert result.holds
    with patch.object(perturbation, "_ALL_CORNERS", 1):
        climbed = exactbwr.perturb(game, x)
    assert (climbed.measured, climbed.is_exhaustive) == (worst, True)


def test_strategies_that_a_perturbation_misleads():
    game = Game.of(white={"a": [("a", "1/10"), "c"]}, random={"c": [("c", 1, "1/2"), ("c", -1, "1/2")]})
    assert exactbwr.perturb(game, "1/4").strategy_error == Fraction(1, 10)


def test_the_sweep(cli, tmp_path):
    assert cli("perturb", "--sweep", "loose").status == 0
    rows = list(csv.DictReader((tmp_path / "loose.csv").read_text().splitlines()))
    assert {row["varied"] for row in rows} == {"epsilon", "n", "k", "p_min"}
    assert all(0 < float(row["measured"]) <= float(row["linear_bound"]) < float(row["delta"]) for row in rows)
    assert (tmp_path / "loose.png").read_bytes().startswith(b"\x89PNG")


def test_a_payoff_as_a_function_of_a_probability():
    def chain(t):
        rest = 1 - t
        return Game.of(
            random={
                "a": [("b", 1, t), ("a", 0, rest / 4), ("c", 0, rest * 3 / 4)],
                "b": [("a", 2, "1/3"), ("d", 0, "2/3")],
                "c": [("c", 5)],
                "d": [("d", 1)],
            }
        )

    payoff = payoff_function(chain(Fraction(1, 2)), "a")["a"]
    for t in (Fraction(1, 7), Fraction(9, 10)):
        assert payoff.subs("t", t) == sympy.Rational(exactbwr.solve(chain(t)).values["a"])


def test_sympy_proves_only_what_is_true():
    assert proves(lambda size, epsilon: (epsilon * size.p, size.n))
    assert not proves(lambda size, epsilon: (epsilon * size.p, size.n), strict=True)
    assert not proves(lambda size, epsilon: (size.delta(size.absolute_step(epsilon), 1), epsilon / 6))
    assert not proves(lambda size, epsilon: (0, 1 / (size.n - 2)))
