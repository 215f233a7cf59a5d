"""Judging a claimed stationary distribution."""

from fractions import Fraction
from functools import partial

import numpy as np

from exactbwr.chains.analysis import Analysis
from exactbwr.core.certificate import Certificate, stationary_problem
from exactbwr.core.claims import Claim
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError
from exactbwr.core.problems.stationary import StationaryProof
from exactbwr.core.verdict import Failure, judge_stationary
from exactbwr.graphs.attractors import Graph
from exactbwr.model.answer import Answer
from exactbwr.model.game import Game
from exactbwr.results.check import STATIONARY
from exactbwr.results.verdict import Verdict, tolerance_json
from exactbwr.results.witness import Witness


def verify_stationary(answer: Answer, notion: str, epsilon: Fraction) -> Verdict:
    """Raises InputError if the game is no chain in discrete time, or if the answer claims more than shares."""
    chain, claimed = answer.game, answer.stationary
    assert claimed is not None
    chain.require_certain("a stationary distribution")
    if chain.players or chain.is_timed:
        raise InputError(
            "a stationary distribution is claimed of a chain in discrete time; analyze(game, policy).markov is the "
            "chain of a policy, and S=? asks for a share of continuous time"
        )
    if any(part is not None for part in (answer.values, answer.lower, answer.upper, answer.winners, answer.q_values)):
        raise InputError("a stationary distribution is judged by itself; give the other claims in another answer")
    if claimed.numbers.infinite.any():
        raise InputError("a share cannot be infinite")
    shares = claimed.numbers.low.scattered(claimed.places, chain.size)  # a state that is left out has none
    claim, proof = Claim(notion, epsilon, stationary=shares), _proof(chain)
    truth = stationary_problem(chain, claim).proved(proof)
    verdict = judge_stationary(claim, truth)

    notes = list(chain.notes)
    if (count := int(proof.classes.max()) + 1) > 1:
        notes.append(f"the chain has {count:,} closed classes; each was given the mass that the claim puts on it")
    return Verdict(
        **vars(verdict),
        checked={"question": STATIONARY, **tolerance_json(claim)},
        summary=f"Judged the shares of all {chain.size:,} state(s), by exact values.",
        notes=notes,
        certify=partial(Certificate, "verdict", claim, verdict.holds, chain.digest, proofs={"stationary": [proof]}),
        find_witnesses=partial(_witnesses, chain, claim, truth, verdict.failures),
    )


def _proof(chain: Game) -> StationaryProof:
    analysis = Analysis(chain, chain.first_choices)
    numbers, firsts = np.unique(analysis.class_of, return_index=True)
    is_anchor = np.zeros(chain.size, dtype=bool)
    is_anchor[firsts[numbers >= 0]] = True
    graph = Graph(chain)
    ranks = graph.attractor(None, graph.leading_to(is_anchor), ~is_anchor).ranks
    return StationaryProof(analysis.stationary.vector, analysis.class_of, ranks)


def _witnesses(chain: Game, claim: Claim, truth: Enclosure, failures: tuple[Failure, ...]) -> list[Witness]:
    assert claim.stationary is not None
    return [
        Witness.of_number(chain, claim, place, claimed=claim.stationary.at(place), value=truth.low.at(place))
        for _, place in failures
    ]
