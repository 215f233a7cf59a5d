"""The certificate of a verdict on a stationary distribution, as JSON."""

from typing import Any

from exactbwr.certificates.certificate import Check
from exactbwr.certificates.stationary import StationaryCertificate, stationary_error
from exactbwr.core.errors import InputError
from exactbwr.formats.files import require_keys
from exactbwr.formats.json_lists import integers_in, numbers_in
from exactbwr.model.game import Game
from exactbwr.model.numbers import exact_text, fraction


def is_stationary(document: Any) -> bool:
    return isinstance(document, dict) and "stationary" in document


def to_document(certificate: StationaryCertificate) -> dict[str, Any]:
    claim = {"type": "stationary", "claimed": certificate.claimed.texts(), "epsilon": exact_text(certificate.epsilon)}
    holds = stationary_error(certificate.game, certificate)[0] <= certificate.epsilon
    proof = {"classes": certificate.classes.tolist(), "ranks": certificate.ranks.tolist()}
    return {
        "game": certificate.game.digest,
        "claim": claim | {"notion": "relative" if certificate.is_relative else "absolute", "holds": holds},
        "stationary": {"shares": certificate.shares.texts(), **proof},
    }


def check(game: Game, document: dict[str, Any]) -> Check:
    """Raises InputError if it proves nothing."""
    require_keys(document, ("format", "version", "game", "claim", "stationary"))
    claim, proof = document["claim"], document["stationary"]
    require_keys(claim, ("type", "claimed", "notion", "epsilon", "holds"))
    require_keys(proof, ("shares", "classes", "ranks"))
    if document["game"] != game.digest:
        raise InputError("the certificate is for another game: the digests differ")
    if (document["version"], claim["type"]) != (2, "stationary") or claim["notion"] not in ("absolute", "relative"):
        raise InputError("it needs version 2, the type stationary, and an absolute or relative notion")
    epsilon, is_relative = fraction(claim["epsilon"]), claim["notion"] == "relative"
    claimed, shares = numbers_in(claim, "claimed"), numbers_in(proof, "shares")
    classes, ranks = integers_in(proof, "classes"), integers_in(proof, "ranks")
    certificate = StationaryCertificate(game, claimed, epsilon, is_relative, shares, classes, ranks)
    if claim["holds"] is not (stationary_error(game, certificate)[0] <= certificate.epsilon):
        raise InputError("the proof does not give the stated outcome")
    return Check(True, None, claim | {"question": "the stationary distribution"})
