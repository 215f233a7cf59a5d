"""`verify`: enclose the quantities of (1) to (4) ever more tightly, until the verdict is certain."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from exactbwr.certificates.certificate import Certificate, proved_enclosure
from exactbwr.certificates.claims import BOUND_PLAYERS, Claim, Enclosure, judge, stand_ins
from exactbwr.certificates.rules import Proof
from exactbwr.chains.analysis import Analysis
from exactbwr.enumeration import enumerate_values, require_enumerable
from exactbwr.model.answer import Answer
from exactbwr.model.errors import InputError, InternalError, located, quoted
from exactbwr.model.game import BLACK, WHITE, Game
from exactbwr.model.numbers import Number, fraction
from exactbwr.runtime.progress import report
from exactbwr.solver.solving import solve
from exactbwr.verification.scope import claim_of, strategies_of
from exactbwr.verification.verdict import Verdict

METHODS = ("iteration", "enumerate")
BIG = 5000  # moves that chance adds; beyond this, exact numbers can be long enough for bounds to go first


def verify(
    game: Game,
    answer: Any = None,
    *,
    value: Number | None = None,
    epsilon: Number = 0,
    notion: str = "absolute",
    start: str | None = None,
    method: str = "iteration",
    exact: bool = False,
) -> Verdict:
    """Judge everything that `answer` claims, at every position or from `start`; or one `value` at the start.

    `answer` is a mapping like the JSON answer, a vector of floats, or what `load_answer` returns.
    `exact` asks for the exact least ε even where bounds settle the verdict.
    """
    if (answer is None) == (value is None):
        raise InputError("give either an answer or one value")
    if method not in METHODS:
        raise InputError(f"the method is {' or '.join(METHODS)}, not {quoted(method)}")
    if value is not None:
        start = game.start if start is None else start
        if start is None:
            raise InputError("the game has no start position, so say with --start where the value is claimed")
        answer = {"values": {start: value}}
    with located("epsilon"):
        tolerance = fraction(epsilon)
    answer = Answer.of(game, answer)
    claim = claim_of(answer, notion, tolerance, None if start is None else game.position(start))
    if method == "enumerate":
        return _by_enumeration(answer, claim)
    for precision in _precisions(game, claim, exact):
        proofs = _proofs(game, claim, precision)
        judgement = judge(game, claim, {name: Enclosure(p.lower.gain, p.upper.gain) for name, p in proofs.items()})
        if judgement.holds is not None:
            return Verdict(answer, Certificate(game, "verdict", proofs, claim, judgement.holds), judgement, method)
    raise InternalError("exact values left the verdict open; please report this game")


def _precisions(game: Game, claim: Claim, exact: bool) -> Iterator[Fraction | None]:
    if not exact and game.move_count - game.choice_count > BIG:
        scale = game.largest_reward or Fraction(1)
        first = min(scale / 10**7, claim.epsilon / 8 or scale)
        yield from (first / 1000**step for step in range(3) if first / 1000**step >= scale / 10**12)
    yield None


def _proofs(game: Game, claim: Claim, precision: Fraction | None) -> dict[str, Proof]:
    """A checked proof for each quantity. A good strategy often fits a proof that is already there."""
    proofs = {"value": solve(game, precision=precision).proof}
    for name in [name for name in dict.fromkeys(stand_ins(game, claim).values()) if name != "value"]:
        report(f"finding {name}")
        is_bound = np.isin(game.owners, BOUND_PLAYERS[name])
        for known in list(proofs.values()):
            with suppress(InputError):
                reused = _with_policy(known, np.where(is_bound, claim.policy, known.lower.policy))
                proved_enclosure(game, name, reused, claim)
                proofs[name] = reused
                break
        else:
            kept = game.choices_left(claim.policy, BOUND_PLAYERS[name])
            proof = solve(game.keep_choices(kept), precision=precision).proof
            proofs[name] = _with_policy(proof, kept[proof.lower.policy])
            try:
                proved_enclosure(game, name, proofs[name], claim)
            except InputError as error:
                raise InternalError(f"a best reply did not pass the checker: {error}") from None
    return proofs


def _with_policy(proof: Proof, policy: Any) -> Proof:
    lower = replace(proof.lower, policy=policy)
    return Proof(lower, lower if proof.upper is proof.lower else replace(proof.upper, policy=policy))


def _by_enumeration(answer: Answer, claim: Claim) -> Verdict:
    """Enumeration decides. Strategy iteration supplies the certificate and the witness, and has to agree."""
    game, enclosures = answer.game, {}
    require_enumerable(game)
    proofs = _proofs(game, claim, None)
    for name, proof in proofs.items():
        values = enumerate_values(game.keep_choices(game.choices_left(claim.policy, BOUND_PLAYERS[name]))).values
        if (values - proof.lower.gain).num.any():
            raise InternalError(f"enumeration and strategy iteration disagree on {name}; please report this game")
        enclosures[name] = Enclosure(values, values)
    judgement = judge(game, claim, enclosures)
    return Verdict(answer, Certificate(game, "verdict", proofs, claim, judgement.holds), judgement, "enumerate")


def analyze(game: Game, answer: Any = None) -> Analysis:
    """The Markov chain of `game` under the answer's strategies, or without an answer under optimal ones."""
    if answer is None:
        if not game.players:
            return Analysis(game, game.choice_starts[:-1])
        return Analysis(game, solve(game).policy, ("no strategies were given, so both players play optimally",))
    answer = replace(Answer.of(game, answer), winners=None)
    policy, players = strategies_of(answer, np.arange(game.size), both=True)
    if game.players and players != (WHITE, BLACK):
        raise InputError("the answer has no strategies")
    return Analysis(game, policy, answer.notes)
