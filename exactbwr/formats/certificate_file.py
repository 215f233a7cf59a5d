"""Certificates as JSON. docs/certificates.md is the specification."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from exactbwr.certificates.certificate import Certificate, Check, check_certificate
from exactbwr.certificates.claims import BOUND_PLAYERS, Claim
from exactbwr.certificates.rules import Bound, Proof
from exactbwr.formats import files
from exactbwr.formats.files import PathLike, require_keys
from exactbwr.model import integers as ints
from exactbwr.model.answer import NUMBERED, Entries
from exactbwr.model.errors import InputError, UnsupportedError, located, quoted
from exactbwr.model.game import BLACK, OWNER_NAMES, WHITE, Game
from exactbwr.model.integers import Array
from exactbwr.model.numbers import exact_text, fraction
from exactbwr.model.rationals import Rationals, read_column

FORMAT, VERSION = "exactbwr-certificate", 1
_PLAYERS = {"white": WHITE, "black": BLACK}


def save_certificate(certificate: Certificate, path: PathLike) -> None:
    """Write a certificate as JSON, whole or not at all."""
    files.write({Path(path): certificate_text(certificate)})


def certificate_text(certificate: Certificate) -> str:
    members = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in to_document(certificate).items())
    return "{" + ",\n ".join(members) + "}\n"


def to_document(certificate: Certificate) -> dict[str, Any]:
    game, claim = certificate.game, certificate.claim

    def strategy(policy: Array, players: tuple[int, ...]) -> list[int]:
        return ((policy - game.choice_starts[:-1]) * np.isin(game.owners, players)).tolist()  # type: ignore[no-any-return]

    stated: dict[str, Any] = {"type": certificate.kind}
    if claim is not None:
        answer: dict[str, Any] = {OWNER_NAMES[player]: strategy(claim.policy, (player,)) for player in claim.players}
        for key in NUMBERED:
            if entries := getattr(claim, key):
                column = np.full(game.size, None)
                column[entries.positions] = entries.numbers.texts()
                answer[key] = column.tolist()
        if claim.winners is not None:
            answer["winners"] = [OWNER_NAMES[winner] if winner else None for winner in claim.winners.tolist()]
        stated |= {"notion": claim.notion, "epsilon": exact_text(claim.epsilon), "start": claim.start}
        stated |= {"holds": certificate.holds, "answer": answer}
    proofs: dict[str, Any] = {}
    for name, (lower, upper) in certificate.proofs.items():
        sides = (
            {"both": (lower, (WHITE, BLACK))}
            if lower is upper
            else {"lower": (lower, (WHITE,)), "upper": (upper, (BLACK,))}
        )
        proofs[name] = {
            side: {"strategy": strategy(bound.policy, players), "gain": bound.gain.texts(), "bias": bound.bias.texts()}
            for side, (bound, players) in sides.items()
        }
    header = {"format": FORMAT, "version": VERSION, "game": game.digest, "question": game.question}
    return header | {"notes": list(game.notes), "claim": stated, "proofs": proofs}


def read_document(path: PathLike) -> Any:
    with located(path):
        return files.parse_json(files.read_text(path))


def from_document(game: Game, document: Any) -> Certificate:
    """Only the form is examined here; `check` decides whether it proves anything."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'this is not a certificate: it lacks "format": "{FORMAT}"')
    if type(document.get("version")) is not int or document["version"] != VERSION:
        raise UnsupportedError(
            f"the certificate has version {quoted(document.get('version'))}; this release reads {VERSION}"
        )
    require_keys(document, ("format", "version", "game", "claim", "proofs"), ("question", "notes"))
    if document["game"] != game.digest:
        raise InputError("the certificate is for another game or question: the digests differ")
    if None not in (question := document.get("question"), game.question) and question != game.question:
        raise InputError(f"the certificate is for another question: {quoted(question)}")
    require_keys(document["proofs"], ("value",), tuple(BOUND_PLAYERS)[1:])
    proofs = {name: _proof(game, name, sides) for name, sides in document["proofs"].items()}
    stated = document["claim"]
    with located("claim"):
        if not isinstance(stated, dict) or stated.get("type") != "verdict":
            require_keys(stated, ("type",))
            return Certificate(game, stated["type"], proofs)
        require_keys(stated, ("type", "notion", "epsilon", "start", "holds", "answer"))
        if not isinstance(stated["holds"], bool):
            raise InputError("holds must be true or false")
        return Certificate(game, "verdict", proofs, _claim(game, stated), stated["holds"])


def _proof(game: Game, name: str, sides: Any) -> Proof:
    with located(f"proof of {name}"):
        require_keys(sides, ("both",) if isinstance(sides, dict) and "both" in sides else ("lower", "upper"))
        bounds = {}
        for side, parts in sides.items():
            require_keys(parts, ("strategy", "gain", "bias"))
            numbers = (_numbers(key, _column(game, parts, key)) for key in ("gain", "bias"))
            bounds[side] = Bound(_policy(game, parts, "strategy"), *numbers)
    return Proof(bounds["both"], bounds["both"]) if "both" in bounds else Proof(bounds["lower"], bounds["upper"])


def _claim(game: Game, stated: dict[str, Any]) -> Claim:
    answer, start = stated["answer"], stated["start"]
    require_keys(answer, (), (*_PLAYERS, *NUMBERED, "winners"))
    if start is not None and not (type(start) is int and 0 <= start < game.size):
        raise InputError("start must be null or the number of a position")
    players, policy = tuple(code for name, code in _PLAYERS.items() if name in answer), game.choice_starts[:-1]
    for player in players:
        policy = np.where(game.owners == player, _policy(game, answer, OWNER_NAMES[player]), policy)
    parts: dict[str, Any] = {}
    for key in (key for key in NUMBERED if key in answer):
        given = {v: entry for v, entry in enumerate(_column(game, answer, key)) if entry is not None}
        parts[key] = Entries(ints.integers(list(given)), _numbers(key, list(given.values())))
    if "winners" in answer:
        if any(winner not in ("white", "black", None) for winner in _column(game, answer, "winners")):
            raise InputError('a winner must be "white", "black" or null')
        parts["winners"] = np.array([_PLAYERS.get(winner, 0) for winner in answer["winners"]])
    return Claim(stated["notion"], fraction(stated["epsilon"]), start, players, policy, **parts)


def _column(game: Game, parent: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(parent[key], list) or len(parent[key]) != game.size:
        raise InputError(f"{key} must list one entry for each of the {game.size:,} positions")
    return parent[key]  # type: ignore[no-any-return]


def _numbers(key: str, entries: list[Any]) -> Rationals:
    return read_column(entries, lambda index: f"{key}, entry {index}")[0]


def _policy(game: Game, parent: dict[str, Any], key: str) -> Array:
    entries = _column(game, parent, key)
    if set(map(type, entries)) != {int} or ints.magnitude(ints.integers(entries)) > game.choice_count:
        raise InputError(f"{key} must list indices of choices")
    return np.asarray(game.choice_starts[:-1] + entries)


def check(game: Game, certificate: Certificate | PathLike | dict[str, Any]) -> Check:
    """Re-check a certificate without solving anything. It may be an object, a file, or the file's parsed JSON."""
    if not isinstance(certificate, Certificate):
        document = read_document(certificate) if isinstance(certificate, str | os.PathLike) else certificate
        try:
            certificate = from_document(game, document)
        except InputError as error:
            return Check(False, str(error))
    return check_certificate(game, certificate)
