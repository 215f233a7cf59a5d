"""Certificates as JSON. docs/certificates.md is the specification."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from exactbwr.certificates.certificate import Certificate, Check, ResultCertificate, check_certificate
from exactbwr.certificates.claims import BOUND_PLAYERS, Claim
from exactbwr.certificates.problems import GainBias, InductionProof, Potential, Proof, Sides
from exactbwr.certificates.stationary import StationaryCertificate
from exactbwr.core import integers as ints
from exactbwr.core.arena import BLACK, OWNER_NAMES, WHITE
from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import MeanPayoff
from exactbwr.core.rationals import Rationals
from exactbwr.formats import files, stationary_file
from exactbwr.formats.files import PathLike, require_keys
from exactbwr.formats.first_numbering import with_digest
from exactbwr.formats.json_lists import integers_in, listed, numbers_in
from exactbwr.formats.objective_json import objective_to_json
from exactbwr.model.answer import NUMBERED, Entries, read_extended
from exactbwr.model.game import Game, as_mean_payoff
from exactbwr.model.messages import located, quoted
from exactbwr.model.numbers import exact_text, fraction
from exactbwr.results.views import extended_texts

FORMAT, VERSIONS = "exactbwr-certificate", (1, 2)
_BY_CHOICE = ("mixture", "q_values")
AnyCertificate = Certificate | ResultCertificate | StationaryCertificate
_PLAYERS = {"white": WHITE, "black": BLACK}


def save_certificate(certificate: AnyCertificate, path: PathLike) -> None:
    """Write a certificate as JSON, whole or not at all.

    Args:
        certificate: The `.certificate` of a solution, a result or a verdict.
        path: The file.

    Raises:
        InputError: The file cannot be written.

    >>> save_certificate(exactbwr.solve(exactbwr.load("examples/licence.json")).certificate, "proof.json")
    """
    files.write({Path(path): certificate_text(certificate)})


def certificate_text(certificate: AnyCertificate) -> str:
    members = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in to_document(certificate).items())
    return "{" + ",\n ".join(members) + "}\n"


def to_document(certificate: AnyCertificate) -> dict[str, Any]:
    """In the oldest version that can say it."""
    if isinstance(certificate, ResultCertificate):
        header = {"format": FORMAT, "version": 2, "question": certificate.question, "notes": list(certificate.notes)}
        parts = [_game_document(part, 2) for part in certificate.parts]
        return header | {"brief": certificate.is_brief, "claim": certificate.claim, "parts": parts}
    if isinstance(certificate, StationaryCertificate):
        return {"format": FORMAT, "version": 2} | stationary_file.to_document(certificate)
    claim = certificate.claim
    claimed = [getattr(claim, key) for key in NUMBERED] if claim else []
    is_finite = not any(entries.numbers.infinite.any() for entries in claimed if entries)
    is_pure = claim is None or (claim.mixture is None and claim.q_values is None)
    bounds = [proof.lower for steps in certificate.proofs.values() for proof in steps if isinstance(proof, Sides)]
    has_biases = all(isinstance(bound, GainBias) for bound in bounds)
    is_old = certificate.game.objective == MeanPayoff() and is_finite and is_pure and has_biases
    return _game_document(certificate, 1 if is_old else 2)


def _game_document(certificate: Certificate, version: int) -> dict[str, Any]:
    game, claim = certificate.game, certificate.claim
    document: dict[str, Any] = {"format": FORMAT, "version": version, "game": game.digest}
    proofs: dict[str, Any] = {name: list(map(_proof_document, steps)) for name, steps in certificate.proofs.items()}
    if version == 1:
        proofs = {name: _in_whole_game(game, claim, name, steps[0]) for name, steps in proofs.items()}
    else:
        document["objective"] = _objective(game)
    stated = {"type": certificate.kind} | ({} if claim is None else _claim_document(game, claim, certificate.holds))
    return document | {"question": game.question, "notes": list(game.notes), "claim": stated, "proofs": proofs}


def _objective(game: Game) -> dict[str, Any]:
    return objective_to_json(game.objective, np.ndarray.tolist)


def _claim_document(game: Game, claim: Claim, holds: bool | None) -> dict[str, Any]:
    strategy = claim.policy - game.first_choices
    answer = {OWNER_NAMES[player]: (strategy * (game.owners == player)).tolist() for player in claim.players}
    for key in NUMBERED:
        if entries := getattr(claim, key):
            column = np.full(game.size, None)
            column[entries.positions] = extended_texts(entries.numbers)
            answer[key] = column.tolist()
    if claim.mixture is not None:
        answer["mixture"] = claim.mixture.texts()
    if claim.q_values is not None:
        column = np.full(game.choice_count, None)
        column[claim.q_values.positions] = extended_texts(claim.q_values.numbers)
        answer["q_values"] = column.tolist()
    if claim.winners is not None:
        answer["winners"] = [OWNER_NAMES[winner] if winner else None for winner in claim.winners.tolist()]
    standard = {"notion": claim.notion, "epsilon": exact_text(claim.epsilon), "start": claim.start}
    return standard | {"holds": holds, "answer": answer}


def _proof_document(proof: Proof) -> dict[str, Any]:
    if isinstance(proof, InductionProof):
        return {"places": proof.places}
    if proof.upper is None:
        return {"both": _bound_document(proof.lower)}
    return {"lower": _bound_document(proof.lower), "upper": _bound_document(proof.upper)}


def _bound_document(bound: GainBias | Potential) -> dict[str, Any]:
    return {key: part.texts() if isinstance(part, Rationals) else part.tolist() for key, part in vars(bound).items()}


def _held_choices(game: Game, claim: Claim | None, name: str) -> tuple[Array, Array]:
    """Which positions the quantity `name` holds to the claim, and the claim's strategy."""
    if claim is None:
        return np.zeros(game.size, dtype=bool), 0 * game.first_choices
    return np.isin(game.owners, BOUND_PLAYERS[name]), claim.policy - game.first_choices


def _in_whole_game(game: Game, claim: Claim | None, name: str, sides: dict[str, Any]) -> dict[str, Any]:
    """Version 1 counts a held player's choices as the whole game does."""
    is_held, claimed = _held_choices(game, claim, name)
    return {
        side: bound | {"strategy": np.where(is_held, claimed, bound["strategy"]).tolist()}
        for side, bound in sides.items()
    }


def _in_held_game(game: Game, claim: Claim | None, name: str, proof: Proof) -> Proof:
    is_held, claimed = _held_choices(game, claim, name)
    if isinstance(proof, InductionProof) or not is_held.any():
        return proof
    bounds: list[Any] = []
    for bound, players in proof.by_players():
        if len(bound.strategy) != game.size:
            raise InputError(f"a strategy does not have one entry for each of the {game.size:,} positions")
        if (wrong := is_held & np.isin(game.owners, players) & (bound.strategy != claimed)).any():
            side = "lower" if game.owners[wrong.argmax()] == WHITE else "upper"
            raise InputError(
                f"position {quoted(game.names[int(wrong.argmax())])}: "
                f"the {side} bound on {name} breaks the rule that a bound player keeps the claimed choice"
            )
        bounds.append(replace(bound, strategy=np.where(is_held, 0, bound.strategy)))
    return Sides(*bounds)


def read_document(certificate: AnyCertificate | PathLike | dict[str, Any]) -> Any:
    if isinstance(certificate, AnyCertificate):
        return to_document(certificate)
    if not isinstance(certificate, str | os.PathLike):
        return certificate
    with located(certificate):
        return files.parse_json(files.read_text(certificate))


def version_of(document: Any) -> int:
    """Raises UnsupportedError for a later version, since such a certificate may well be valid."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'this is not a certificate: it lacks "format": "{FORMAT}"')
    if type(version := document.get("version")) is not int or version not in VERSIONS:
        raise UnsupportedError(f"the certificate has version {quoted(version)}; this release reads 1 and 2")
    return version


def is_about_a_result(document: Any) -> bool:
    return isinstance(document, dict) and "parts" in document


def from_document(game: Game, document: Any) -> Certificate:
    """Only the form is examined here; the checker decides whether it proves anything.

    Version 1 knew only mean payoffs, so it is about the game's form as one.
    """
    is_first_version = version_of(document) == 1
    keys = ("format", "version", "game", "claim", "proofs", *(() if is_first_version else ("objective",)))
    require_keys(document, keys, ("question", "notes"))
    if is_first_version:
        game = with_digest(_as_in_version_1(game), document["game"])
    elif document["objective"] != _objective(game):
        raise InputError("the certificate is for another game or question: the objectives differ")
    if document["game"] != game.digest:
        raise InputError("the certificate is for another game or question: the digests differ")
    with located("claim"):
        kind, claim, holds = _stated(game, document["claim"])
    if is_first_version and claim is not None and (claim.mixture is not None or claim.q_values is not None):
        raise InputError("a mixture or Q-values need version 2")
    require_keys(document["proofs"], ("value",), tuple(BOUND_PLAYERS)[1:])
    proofs: dict[str, Sequence[Proof]] = {}
    for name, steps in document["proofs"].items():
        if is_first_version:
            proofs[name] = [_in_held_game(game, claim, name, _proof(name, steps))]
            if not isinstance(getattr(proofs[name][0], "lower", None), GainBias):
                raise InputError("a proof of version 1 has a gain and a bias")
        elif isinstance(steps, list):
            proofs[name] = [_proof(name, step) for step in steps]
        else:
            raise InputError(f"the proofs of {name} must be a list")
    return Certificate(game, kind, proofs, claim, holds)


def _as_in_version_1(game: Game) -> Game:
    try:
        return as_mean_payoff(game)
    except UnsupportedError:
        raise InputError("the certificate is for another game or question: it is about a mean payoff") from None


def _stated(game: Game, stated: Any) -> tuple[Any, Claim | None, bool | None]:
    if not isinstance(stated, dict) or stated.get("type") != "verdict":
        require_keys(stated, ("type",))
        return stated["type"], None, None
    require_keys(stated, ("type", "notion", "epsilon", "start", "holds", "answer"))
    if not isinstance(stated["holds"], bool):
        raise InputError("holds must be true or false")
    return "verdict", _claim(game, stated), stated["holds"]


def _proof(name: str, sides: Any) -> Proof:
    with located(f"proof of {name}"):
        if isinstance(sides, dict) and list(sides) == ["places"]:
            if sides["places"] is not None and type(sides["places"]) is not int:
                raise InputError("places must be an integer or null")
            return InductionProof(sides["places"])
        keys = ("both",) if isinstance(sides, dict) and "both" in sides else ("lower", "upper")
        require_keys(sides, keys)
        return Sides(*(_bound(sides[key]) for key in keys))


def _bound(parts: Any) -> Any:
    if isinstance(parts, dict) and "values" in parts:
        require_keys(parts, ("strategy", "values", "ranks", "levels"))
        naturals = (integers_in(parts, key) for key in ("ranks", "levels"))
        return Potential(integers_in(parts, "strategy"), numbers_in(parts, "values"), *naturals)
    require_keys(parts, ("strategy", "gain", "bias"))
    return GainBias(integers_in(parts, "strategy"), numbers_in(parts, "gain"), numbers_in(parts, "bias"))


def _claim(game: Game, stated: dict[str, Any]) -> Claim:
    answer, start = stated["answer"], stated["start"]
    require_keys(answer, (), (*_PLAYERS, *NUMBERED, "winners", *_BY_CHOICE))
    if start is not None and not (type(start) is int and 0 <= start < game.size):
        raise InputError("start must be null or the number of a position")
    for key in answer:
        count, kind = (game.choice_count, "choices") if key in _BY_CHOICE else (game.size, "positions")
        if len(listed(answer, key)) != count:
            raise InputError(f"{key} must list one entry for each of the {count:,} {kind}")
    players, policy = tuple(code for name, code in _PLAYERS.items() if name in answer), game.first_choices
    for player in players:
        policy = np.where(game.owners == player, game.first_choices + integers_in(answer, OWNER_NAMES[player]), policy)
    parts: dict[str, Any] = {key: _entries(key, answer[key]) for key in (*NUMBERED, "q_values") if key in answer}
    if "mixture" in answer:
        parts["mixture"] = numbers_in(answer, "mixture")
    if "winners" in answer:
        if any(winner not in ("white", "black", None) for winner in answer["winners"]):
            raise InputError('a winner must be "white", "black" or null')
        parts["winners"] = np.array([_PLAYERS.get(winner, 0) for winner in answer["winners"]])
    return Claim(stated["notion"], fraction(stated["epsilon"]), start, players, policy, **parts)


def _entries(key: str, column: list[Any]) -> Entries:
    given = {position: entry for position, entry in enumerate(column) if entry is not None}
    return Entries(ints.integers(list(given)), read_extended(list(given.values()), lambda i: f"{key}, entry {i}")[0])


def check(game: Game, certificate: AnyCertificate | PathLike | dict[str, Any]) -> Check:
    """Re-check a certificate, without solving anything.

    Args:
        game: The game that it is about. For the result of a property, use `Model.check`.
        certificate: An object, a file, or the file's parsed JSON.

    Returns:
        What it proves, or why it proves nothing. The result is true if the certificate is valid.

    Raises:
        InputError: The file cannot be read, or has a later version.

    >>> game = exactbwr.load("examples/licence.json")
    >>> check(game, exactbwr.solve(game).certificate).valid
    True
    """
    if not isinstance(certificate, Certificate):
        document = read_document(certificate)
        if is_about_a_result(document):
            raise InputError("this certificate is about the result of a property; check it with the model and --prop")
        try:
            if stationary_file.is_stationary(document) and version_of(document):
                return stationary_file.check(game, document)
            certificate = from_document(game, document)
        except UnsupportedError:
            raise
        except InputError as error:
            return Check(False, str(error))
        game = certificate.game
    return check_certificate(game, certificate)
