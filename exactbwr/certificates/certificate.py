"""A certificate, and the check that says what it proves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactbwr.certificates.claims import Claim, held, judge, stand_ins
from exactbwr.certificates.problems import Problem, Proof
from exactbwr.certificates.prover import BrokenProof, proved, require_strategy
from exactbwr.certificates.reductions import reduce
from exactbwr.core.arena import OWNER_NAMES
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.model.answer import NUMBERED
from exactbwr.model.game import Game
from exactbwr.model.messages import quoted
from exactbwr.model.numbers import exact_text
from exactbwr.results.views import ByPosition, Values, extended_texts, plain_data, strategies


@dataclass(frozen=True)
class Certificate:
    """Evidence about one game: its `values`, `bounds` on them, or a `verdict` on a claim."""

    game: Game
    kind: str
    proofs: Mapping[str, Sequence[Proof]]  # by quantity, one for each problem of its reduction; "value" is always there
    claim: Claim | None = None  # for a verdict,
    holds: bool | None = None  # with its outcome


@dataclass(frozen=True)
class ResultCertificate:
    """Evidence about a property's result: values or bounds for each of its games, innermost first."""

    question: str
    claim: dict[str, Any]  # as JSON. The checker derives it anew, and compares.
    parts: tuple[Certificate, ...]
    is_brief: bool  # nothing past a target was explored
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Check:
    """What a certificate proves, or the reason why it proves nothing. It is true if the certificate is valid."""

    valid: bool
    reason: str | None = None
    claim: dict[str, Any] | None = None
    lower: Values | None = None
    upper: Values | None = None

    @staticmethod
    def of(game: Game, claim: dict[str, Any], values: Enclosure) -> "Check":
        lower, upper = (Values(game, bound, infinite=values.infinite) for bound in (values.low, values.high))
        return Check(True, None, claim, lower, upper)

    def __bool__(self) -> bool:
        return self.valid

    def to_json(self) -> dict[str, Any]:
        return plain_data(vars(self))


def check_certificate(game: Game, certificate: Certificate) -> Check:
    """Check every rule against `game`, and derive the outcome of a verdict anew."""
    try:
        return Check.of(game, *proved_claim(game, certificate))
    except InputError as error:
        return Check(False, str(error))


def proved_claim(game: Game, certificate: Certificate) -> tuple[dict[str, Any], Enclosure]:
    """What the certificate proves, and its bounds on the values.

    Raises:
        InputError: It proves nothing.
    """
    if certificate.game is not game and certificate.game.digest != game.digest:
        raise InputError("the certificate is for another game: the digests differ")
    if certificate.game.objective != game.objective:
        raise InputError("the certificate is for another objective")
    claim = certificate.claim
    stated: dict[str, Any] = {"type": certificate.kind, "question": game.question}
    if certificate.kind not in ("values", "bounds", "verdict") or (certificate.kind == "verdict") != bool(claim):
        raise InputError("the claim must be values, bounds, or a verdict with its answer")
    needed = ["value"] if claim is None else list(dict.fromkeys(stand_ins(game, claim).values()))
    if set(needed) != certificate.proofs.keys():
        raise InputError(f"this claim needs exactly the proofs of {', '.join(needed)}")
    if claim is None:
        values = proved_values(game, certificate.proofs["value"])
        if certificate.kind == "values" and not values.is_exact:
            position = int((values.high > values.low).argmax())
            raise InputError(f"position {quoted(game.names[position])}: the bounds differ, so no value")
        return stated, values
    require_strategy(game, claim.policy - game.first_choices)
    enclosures = {name: proved_values(held(game, claim, name), certificate.proofs[name], name) for name in needed}
    holds = judge(game, claim, enclosures).holds
    if holds is None or holds != certificate.holds:
        raise InputError("the proofs do not give the stated outcome")
    scope = None if claim.start is None else game.names[claim.start]
    answer = _by_name(game, claim)
    parts = [f"{OWNER_NAMES[player]}'s {claim.strategy_kind}" for player in claim.players if player in game.players]
    stated |= {"judged": parts + [key for key in answer if key != "strategies"], "answer": answer}
    stated |= {"notion": claim.notion, "epsilon": exact_text(claim.epsilon), "start": scope, "holds": holds}
    return stated, enclosures["value"]


def _by_name(game: Game, claim: Claim) -> dict[str, dict[str, Any]]:
    """What the claim's answer says, as far as that was judged."""
    answer = {}
    if (is_claimed := np.isin(game.deciders, claim.players)).any():
        answer["strategies"] = strategies(game, claim.policy, is_claimed).to_json()
        if claim.mixture is not None:
            likely = np.flatnonzero(is_claimed[game.choice_sources] & (claim.mixture.num != 0))
            answer["strategies"] = _by_choice(game, likely, claim.mixture[likely].texts())
    if claim.q_values is not None:
        judged = np.isin(game.choice_sources[claim.q_values.positions], claim.scope)
        texts = extended_texts(claim.q_values.numbers[judged])
        answer["q_values"] = _by_choice(game, claim.q_values.positions[judged], texts)
    for key in NUMBERED:
        if entries := getattr(claim, key):
            answer[key] = dict(zip(game.names.at(claim.scope), extended_texts(entries.on(claim.scope)), strict=True))
    if (winners := claim.winners) is not None:
        answer["winners"] = ByPosition(game, lambda position: OWNER_NAMES[winners[position]]).json_of(claim.scope)
    return answer


def _by_choice(game: Game, choices: Array, texts: list[str]) -> dict[str, Any]:
    rows: dict[str, Any] = {}
    for choice, text in zip(choices.tolist(), texts, strict=True):
        rows.setdefault(game.names[int(game.choice_sources[choice])], {})[str(game.choice_number(choice))] = text
    return rows


def proved_values(game: Game, proofs: Sequence[Proof], name: str = "value") -> Enclosure:
    """Reduce the game's objective, and hold each problem to the next proof.

    Raises:
        InputError: A proof is missing or left over, or breaks a rule. The message says which, and where.
    """
    unused = list(proofs)

    def prove(problem: Problem, *, exactly: bool = False) -> Enclosure:
        if not unused:
            raise InputError(f"{name} needs more than {len(proofs)} proof(s)")
        values = proved(problem, unused.pop(0), name)
        if exactly and not values.is_exact:
            raise InputError(f"this objective needs exact proofs of {name}")
        return values

    try:
        values = reduce(game, prove)
    except BrokenProof as error:
        raise InputError(_place(game, error) + str(error)) from None
    if unused:
        raise InputError(f"{name} has {len(unused)} proof(s) too many")
    return values


def _place(game: Game, error: BrokenProof) -> str:
    if error.position is None:
        return ""
    name = quoted(game.names[error.position]) if error.position < game.size else f"{error.position} of the reduction"
    return f"position {name}: " if error.choice is None else f"position {name}, choice {error.choice}: "
