"""What the check of a whole certificate accepts, on proofs that are small enough to read."""

from dataclasses import replace

import numpy as np
import pytest
from small_games import HALF, chain_rows, enclosing, exact, game_of, mask, pairs_of, values_of, vector

from exactbwr.core import objectives as o
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.certificate import Certificate, InvalidCertificate, check_game, check_result
from exactbwr.core.claims import Claim, Entries
from exactbwr.core.outcome import Outcome
from exactbwr.core.problems.average import GainBias
from exactbwr.core.problems.bounds import Sides
from exactbwr.core.problems.stationary import StationaryProof
from exactbwr.core.problems.total_reward import Potential
from exactbwr.graphs.premises import find_ranks

# At position 1, White chooses between loops that earn 1 and 3.
GAME = game_of([(0, [[(0, 0, 1)]]), (WHITE, [[(1, 1, 1)], [(1, 3, 1)]])])


def gain(value, choice=0):
    return GainBias(np.array([0, choice]), vector([0, value]), vector([0, 0]))


def potential(values, ranks):
    return Potential(np.zeros_like(ranks), vector(values), np.array(ranks), np.zeros_like(ranks))


def about(game, kind, proofs, **parts):
    return Certificate(kind, digest=game.digest, objective=game.objective_json(), proofs=proofs, **parts)


EXACTLY_3, FROM_1_TO_4, EXACTLY_1 = [Sides(gain(3, choice=1))], [Sides(gain(1), gain(4))], [Sides(gain(1))]
VALUES, BOUNDS = about(GAME, "values", {"value": EXACTLY_3}), about(GAME, "bounds", {"value": FROM_1_TO_4})
WORSE_LOOP = Claim("absolute", 1, strategies={WHITE: np.array([0, 0])})
REFUTATION = about(GAME, "verdict", {"value": EXACTLY_3, "lo": EXACTLY_1}, claim=WORSE_LOOP, holds=False)


def test_values_bounds_and_verdicts():
    values, bounds, refuted = (check_game(GAME, each, find_ranks) for each in (VALUES, BOUNDS, REFUTATION))
    assert (values_of(values.values), values.verdict) == ([0, 3], None)
    assert (pairs_of(bounds.values), bounds.verdict) == ([(0, 0), (1, 4)], None)
    assert (values_of(refuted.values), refuted.verdict.holds) == ([0, 3], False)
    assert check_game(
        GAME, replace(REFUTATION, claim=replace(WORSE_LOOP, epsilon=2), holds=True), find_ranks
    ).verdict.holds


@pytest.mark.parametrize(
    ("certificate", "cause"),
    [
        (replace(VALUES, digest="sha256:0"), "digests differ"),
        (replace(VALUES, objective={"type": "mean-payoff", "zero_wins": "black"}), "objectives differ"),
        (replace(BOUNDS, kind="values"), "position 1: the bounds differ"),
        (replace(VALUES, kind="verdict", holds=True), "a verdict with its answer"),
        (replace(VALUES, proofs=REFUTATION.proofs), "exactly the proofs of value$"),
        (replace(VALUES, proofs={"value": []}), "needs more than 0"),
        (replace(VALUES, proofs={"value": EXACTLY_3 * 2}), "too many"),
        (replace(VALUES, proofs={"value": [None]}), "^the proof of value is of the wrong kind"),
        (replace(VALUES, proofs={"value": EXACTLY_1}), "^position 1, choice 1: the upper bound on value"),
        (replace(VALUES, proofs={"value": [Sides(gain(3, choice=2))]}), "^position 1: a strategy names no choice"),
        (replace(REFUTATION, kind="values"), "a verdict with its answer"),
        (replace(REFUTATION, holds=True), "stated outcome"),
        (replace(REFUTATION, proofs=VALUES.proofs), "exactly the proofs of value, lo"),
        (replace(REFUTATION, proofs={"value": EXACTLY_3, "lo": [Sides(gain(3))]}, holds=True), "lower bound on lo"),
        (replace(REFUTATION, claim=replace(WORSE_LOOP, start=2)), "start must be"),
        (replace(REFUTATION, claim=Claim("absolute", 1, strategies={BLACK: np.array([0, 0])})), "claims nothing"),
        *(
            (replace(REFUTATION, proofs={"value": FROM_1_TO_4, "lo": EXACTLY_1}, holds=holds), "stated outcome")
            for holds in (True, False, None)
        ),
    ],
)
def test_an_invalid_certificate_about_a_game(certificate, cause):
    with pytest.raises(InvalidCertificate, match=cause):
        check_game(GAME, certificate, find_ranks)


def test_a_game_in_which_no_time_passes_has_no_value_to_prove():
    game = game_of(chain_rows([(0, 0, 1)], [(1, 0, 1)]), o.TimeAverage(vector([1, 0])))
    with pytest.raises(InvalidCertificate, match="without time passing"):
        check_game(game, about(game, "values", {"value": [Sides(gain(42))]}), lambda premise: np.array([0, 1]))


def test_a_fault_at_a_position_that_the_reduction_added():
    game = game_of(chain_rows([(0, 1, 1)]), o.Discounted(vector([HALF])))
    with pytest.raises(InvalidCertificate, match=r"^added position 1, choice 0"):
        check_game(game, about(game, "values", {"value": [Sides(potential([3, 1], [1, 0]))]}), find_ranks)


def test_a_reduction_that_needs_exact_values_takes_no_bounds():
    game = game_of(chain_rows([(1, 0, 1)], [(1, 0, 1)]), o.RewardIfReached(mask(2, [1])))
    one, zero = potential([1, 0], [1, 0]), potential([0, 0], [1, 0])
    proofs = [Sides(one), Sides(zero)] * 2
    assert values_of(check_game(game, about(game, "values", {"value": proofs}), find_ranks).values) == [0, 0]
    with pytest.raises(InvalidCertificate, match="needs exact proofs"):
        check_game(game, about(game, "bounds", {"value": [Sides(zero, one), *proofs[1:]]}), find_ranks)


TWO_LOOPS = game_of(chain_rows([(0, 0, 1)], [(1, 0, 1)]))
SHARES = StationaryProof(vector([1, 1]), classes=np.array([0, 1]), ranks=np.array([0, 0]))


def stationary(chain, claimed, holds, proofs=None):
    claim = Claim("absolute", 0, stationary=vector(claimed))
    return Certificate("verdict", claim, holds, chain.digest, proofs=proofs or {"stationary": [SHARES]})


@pytest.mark.parametrize(("claimed", "truth"), [([HALF, HALF], [HALF, HALF]), ([1, 0], [1, 0]), ([2, -1], [1, 0])])
def test_each_class_has_the_positive_mass_that_is_claimed_for_it(claimed, truth):
    assert (
        values_of(check_game(TWO_LOOPS, stationary(TWO_LOOPS, claimed, claimed == truth), find_ranks).values) == truth
    )


@pytest.mark.parametrize(
    ("chain", "claimed", "proofs", "cause"),
    [
        (GAME, [1, 0], None, "no decisions left"),
        (replace(TWO_LOOPS, objective=o.TimeAverage(vector([1, 2]))), [1, 0], None, "in discrete time"),
        (TWO_LOOPS, [1], None, "one rational for each"),
        (TWO_LOOPS, [1, 0], VALUES.proofs, "exactly the proofs of stationary"),
        (TWO_LOOPS, [1, 0], {"stationary": []}, "exactly one proof"),
        (TWO_LOOPS, [1, 0], {"stationary": [SHARES] * 2}, "exactly one proof"),
        (TWO_LOOPS, [1, 1], None, "stated outcome"),
    ],
)
def test_an_invalid_certificate_about_a_distribution(chain, claimed, proofs, cause):
    with pytest.raises(InvalidCertificate, match=cause):
        check_game(chain, stationary(chain, claimed, True, proofs), find_ranks)


def checked_sum(certificate):
    """The property is the sum of two values of position 1."""

    def evaluate(values_of_game):
        first, second = values_of_game(GAME)[1:], values_of_game(GAME)[1:]
        return Outcome(first.minus(-second))

    return check_result(certificate, evaluate, find_ranks)


SIX = Certificate("values", parts=[VALUES, VALUES], result=Outcome(exact([6])))
FROM_4_TO_7 = Certificate("bounds", parts=[VALUES, BOUNDS], result=Outcome(exact([4, 7])))
NEAR_5 = Certificate("verdict", Claim("absolute", 2, result=Outcome(exact([5]))), holds=True, parts=[VALUES, BOUNDS])


def test_results_of_properties():
    assert not SIX.is_brief  # a check explores the whole model, unless the certificate says otherwise
    (six, no_verdict), (bounded, _), (_, verdict) = map(checked_sum, (SIX, FROM_4_TO_7, NEAR_5))
    assert (six.bounds, no_verdict, bounded.bounds, verdict.holds) == ((6, 6), None, (4, 7), True)


@pytest.mark.parametrize(
    ("certificate", "cause"),
    [
        (replace(SIX, parts=None), "part 1 must be there"),
        (replace(SIX, parts=[VALUES]), "part 2 must be there"),
        (replace(SIX, parts=[VALUES, REFUTATION]), "part 2 must be there"),
        (replace(SIX, parts=[VALUES, replace(VALUES, digest="")]), "part 2: .* digests differ"),
        (replace(SIX, parts=[VALUES] * 3), "stated claim"),
        (replace(SIX, result=None), "stated claim"),
        (replace(SIX, result=Outcome(exact([7]))), "stated claim"),
        (replace(SIX, result=Outcome(exact([6]), is_boolean=True)), "stated claim"),
        (replace(SIX, kind="verdict", holds=True), "a verdict with its answer"),
        (replace(FROM_4_TO_7, kind="values"), "stated claim"),
        (replace(FROM_4_TO_7, result=Outcome(enclosing([(4, 6)]))), "stated claim"),
        (replace(NEAR_5, holds=False), "stated outcome"),
        (replace(NEAR_5, claim=replace(NEAR_5.claim, epsilon=1)), "stated outcome"),
        (replace(NEAR_5, claim=Claim("absolute", 9, values=Entries(np.array([0]), exact([0]), 1))), "stated claim"),
    ],
)
def test_an_invalid_certificate_about_a_result(certificate, cause):
    with pytest.raises(InvalidCertificate, match=cause):
        checked_sum(certificate)
