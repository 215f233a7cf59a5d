"""The claim in the certificate of a result: as it is stated, and as its parts give it."""

from typing import Any

from exactbwr.core.errors import InputError
from exactbwr.formats import certificate_file
from exactbwr.formats.files import require_keys
from exactbwr.model.outcome import Outcome
from exactbwr.questions.results import Standard


def stated_standard(document: dict[str, Any]) -> Standard | None:
    """What the certificate's verdict judges by; None if it claims a result alone.

    Raises:
        InputError: The document is malformed.
        UnsupportedError: It has a later version.
    """
    certificate_file.version_of(document)
    require_keys(document, ("format", "version", "brief", "claim", "parts"), ("question", "notes"))
    claim = document["claim"]
    if not isinstance(document["parts"], list) or not isinstance(claim, dict) or document["version"] != 2:
        raise InputError("a certificate of a result has version 2, a claim and a list of parts")
    return Standard.stated(claim) if claim.get("type") == "verdict" else None


def derived_claim(outcome: Outcome, standard: Standard | None) -> dict[str, Any]:
    """The claim that a proven outcome supports."""
    if standard is not None and isinstance(standard.claimed, bool) == isinstance(outcome.low, bool):
        return {"type": "verdict", **standard.to_json(), "holds": standard.holds(outcome)}
    return {"type": "result"} | outcome.to_json(outcome.low != outcome.high)
