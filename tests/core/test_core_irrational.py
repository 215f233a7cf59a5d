"""A game whose numbers stand for irrational ones: what its certificate proves, and what it has no certificate for."""

from dataclasses import replace

import numpy as np
import pytest
from small_games import HALF, chain_rows, exact, game_of, mask, pairs_of, vector
from small_sets import any_of, game_with_sets

from exactbwr.core import objectives as o
from exactbwr.core.arena import RANDOM, WHITE
from exactbwr.core.certificate import Certificate, InvalidCertificate, check_game, stationary_problem
from exactbwr.core.claims import Claim
from exactbwr.core.errors import UnsupportedError
from exactbwr.core.mixing import mixed
from exactbwr.core.neighbourhood import Neighbourhood
from exactbwr.core.problems.average import GainBias
from exactbwr.core.problems.bounds import Sides
from exactbwr.graphs.premises import find_ranks

LOOPS = game_of(chain_rows([(0, 1, 1)], [(1, 3, 1)]))


def rounded(game):
    """At its last position."""
    return replace(game, neighbourhood=Neighbourhood(20, mask(game.size, [game.size - 1])))


def test_a_certificate_names_the_rounding_and_proves_only_bounds_where_that_matters():
    game, proof = rounded(LOOPS), Sides(GainBias(np.array([0, 0]), vector([1, 3]), vector([0, 0])))
    objective = LOOPS.objective_json() | {"irrational": {"bits": 20, "positions": [1], "share": False}}
    certificate = Certificate("bounds", digest=game.digest, objective=objective, proofs={"value": [proof]})
    error = 3 * 2 * 6 * HALF**20
    assert pairs_of(check_game(game, certificate, find_ranks).values) == [(1, 1), (3 - error, 3 + error)]
    with pytest.raises(InvalidCertificate, match="position 1: the bounds differ"):
        check_game(game, replace(certificate, kind="values"), find_ranks)
    with pytest.raises(InvalidCertificate, match="objectives differ"):
        check_game(game, replace(certificate, objective=LOOPS.objective_json()), find_ranks)


def test_no_value_of_a_rational_game_depends_on_rounding():
    assert LOOPS.depends_on_rounding.tolist() == [False, False]


def test_q_values_stationary_distributions_and_sets_need_rational_numbers():
    with pytest.raises(UnsupportedError, match=r"^judging Q-values needs rational numbers"):
        rounded(replace(LOOPS, objective=o.Discounted(vector([0, 0])))).q_values(exact([1, 3]))
    with pytest.raises(UnsupportedError, match=r"^a stationary distribution needs rational numbers"):
        stationary_problem(rounded(LOOPS), Claim("absolute", 0, stationary=vector([1, 0])))
    with pytest.raises(UnsupportedError, match=r"^a set of distributions needs rational numbers"):
        rounded(game_with_sets([(RANDOM, [any_of((0, 0), (0, 1))])], WHITE)).require_premises(find_ranks)


def held(rewards, objective):
    game = rounded(game_of([(WHITE, [[(0, reward, 1)] for reward in rewards])], objective))
    return list(mixed(game, vector([HALF, HALF]), mask(1, [0])).expected_rewards)


def test_rounded_rewards_are_merged_only_if_they_cannot_cancel():
    discounted = o.Discounted(vector([HALF, HALF]))
    assert (held([0, 1], discounted), held([0, -1], discounted)) == ([HALF], [-HALF])
    assert held([1, -1], o.MeanPayoff()) == [0]
    with pytest.raises(UnsupportedError, match=r"^a randomised strategy under a discount, with rewards of both signs,"):
        held([1, -1], discounted)
