"""A certificate, and the check that says what it proves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactbwr.certificates.claims import BOUND_PLAYERS, Claim, Enclosure, judge, stand_ins
from exactbwr.certificates.rules import Bound, Proof, violations
from exactbwr.model.answer import NUMBERED
from exactbwr.model.errors import InputError, quoted
from exactbwr.model.game import OWNER_NAMES, WHITE, Game
from exactbwr.model.integers import Array
from exactbwr.model.numbers import exact_text
from exactbwr.model.views import ByPosition, Values, plain_data, strategies

_RULES = {
    "a": "rule (a), E[g(next)] {0} g(here)",
    "b": "rule (b), E[reward + h(next)] {0} g(here) + h(here)",
    "strategy": "the rule that a bound player keeps the claimed choice",
}


@dataclass(frozen=True)
class Certificate:
    """Evidence about one game: its `values`, `bounds` on them, or a `verdict` on a claim."""

    game: Game
    kind: str
    proofs: Mapping[str, Proof]  # by quantity; "value" is always there
    claim: Claim | None = None  # for a verdict,
    holds: bool | None = None  # with its outcome

    @property
    def is_exact(self) -> bool:
        """Whether its proofs give exact values, rather than bounds."""
        return all(proof.lower.gain is proof.upper.gain for proof in self.proofs.values())


@dataclass(frozen=True)
class Check:
    """What a certificate proves, or the reason why it proves nothing. It is true if the certificate is valid."""

    valid: bool
    reason: str | None = None
    claim: dict[str, Any] | None = None
    lower: Values | None = None
    upper: Values | None = None

    def __bool__(self) -> bool:
        return self.valid

    def to_json(self) -> dict[str, Any]:
        return plain_data(vars(self))


def check_certificate(game: Game, certificate: Certificate) -> Check:
    """Check every rule against `game`, and derive the outcome of a verdict anew."""
    try:
        claim = _proved_claim(game, certificate)
    except InputError as error:
        return Check(False, str(error))
    lower, upper = certificate.proofs["value"]
    return Check(True, None, claim, Values(game, lower.gain), Values(game, upper.gain))


def _proved_claim(game: Game, certificate: Certificate) -> dict[str, Any]:
    if certificate.game is not game and certificate.game.digest != game.digest:
        raise InputError("the certificate is for another game: the digests differ")
    claim = certificate.claim
    proved: dict[str, Any] = {"type": certificate.kind, "question": game.question}
    if certificate.kind not in ("values", "bounds", "verdict") or (certificate.kind == "verdict") != bool(claim):
        raise InputError("the claim must be values, bounds, or a verdict with its answer")
    needed = ["value"] if claim is None else list(dict.fromkeys(stand_ins(game, claim).values()))
    if set(needed) != certificate.proofs.keys():
        raise InputError(f"this claim needs exactly the proofs of {', '.join(needed)}")
    if claim is None:
        low, high = proved_enclosure(game, "value", certificate.proofs["value"])
        if certificate.kind == "values" and low is not high and (apart := high > low).any():
            raise InputError(f"position {quoted(game.names[int(apart.argmax())])}: the bounds differ, so no value")
        return proved
    _require_policy(game, claim.policy)
    enclosures = {name: proved_enclosure(game, name, certificate.proofs[name], claim) for name in needed}
    holds = judge(game, claim, enclosures).holds
    if holds is None or holds != certificate.holds:
        raise InputError("the proofs do not give the stated outcome")
    scope = None if claim.start is None else game.names[claim.start]
    answer = _by_name(game, claim)
    parts = [f"{OWNER_NAMES[player]}'s {claim.strategy_kind}" for player in claim.players if player in game.players]
    proved |= {"judged": parts + [key for key in answer if key != "strategies"], "answer": answer}
    return proved | {"notion": claim.notion, "epsilon": exact_text(claim.epsilon), "start": scope, "holds": holds}


def _by_name(game: Game, claim: Claim) -> dict[str, dict[str, Any]]:
    """What the claim's answer says, as far as that was judged."""
    answer = {}
    if (is_claimed := np.isin(game.deciders, claim.players)).any():
        answer["strategies"] = strategies(game, claim.policy, is_claimed).to_json()
    for key in NUMBERED:
        if entries := getattr(claim, key):
            answer[key] = Values(game, entries.numbers.scattered(entries.positions, game.size)).json_of(claim.scope)
    if (winners := claim.winners) is not None:
        answer["winners"] = ByPosition(game, lambda position: OWNER_NAMES[winners[position]]).json_of(claim.scope)
    return answer


def proved_enclosure(game: Game, name: str, proof: Proof, claim: Claim | None = None) -> Enclosure:
    """What `proof` shows about the quantity `name`. If it breaks a rule, the error says which and where."""
    allowed = np.ones(game.choice_count, dtype=bool)
    if claim is not None:
        for player in BOUND_PLAYERS[name]:
            allowed[game.owners[game.choice_sources] == player] = False
            allowed[claim.policy[game.owners == player]] = True
    for bound in proof[: 1 + (proof.upper is not proof.lower)]:
        _require_shape(game, bound)
    for player, rule, choices in violations(game, proof, allowed):
        side, sign = ("lower", ">=") if player == WHITE else ("upper", "<=")
        place = (
            f"position {quoted(game.names[game.choice_sources[choices[0]]])}, choice {game.choice_number(choices[0])}"
        )
        raise InputError(f"{place}: the {side} bound on {name} breaks {_RULES[rule].format(sign)}")
    return Enclosure(proof.lower.gain, proof.upper.gain)


def _require_shape(game: Game, bound: Bound) -> None:
    _require_policy(game, bound.policy)
    for vector in (bound.gain, bound.bias):
        positive = vector.den > 0 if isinstance(vector.den, int) else (vector.den > 0).all()
        if len(vector) != game.size or vector.num.dtype.kind not in "iO" or not positive:
            raise InputError(f"a gain or bias does not have one rational for each of the {game.size:,} positions")


def _require_policy(game: Game, policy: Array) -> None:
    if len(policy) != game.size:
        raise InputError(f"a strategy does not have one entry for each of the {game.size:,} positions")
    if (wrong := (policy < game.choice_starts[:-1]) | (policy >= game.choice_starts[1:])).any():
        raise InputError(f"position {quoted(game.names[int(wrong.argmax())])}: a strategy names no choice of it")
