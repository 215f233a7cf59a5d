"""One row of an audit."""

import math
from dataclasses import dataclass, replace
from typing import Any

from exactbwr.core.enclosure import Extended
from exactbwr.formats.logs import Reported
from exactbwr.model.numbers import decimal_text, exact_text
from exactbwr.model.outcome import Outcome, Printed, ends, printed_json, printed_text
from exactbwr.questions.results import ResultVerdict, Standard, apart

_WIDEST = 44  # characters of a number


@dataclass(frozen=True)
class Row:
    """What a tool said, and the verdict on it. Without a `standard` there is none, and `reason` says why."""

    number: int
    reported: Reported
    standard: Standard | None = None
    outcome: Outcome | None = None
    question: str | None = None  # as it was judged
    reason: str | None = None
    is_misfit: bool = False  # the model itself was refused, or is not the log's
    notes: tuple[str, ...] = ()
    certificate: str | None = None  # as its file

    @staticmethod
    def of(number: int, reported: Reported, verdict: ResultVerdict) -> "Row":
        return Row(number, reported, verdict.standard, verdict.truth.outcome, verdict.truth.prop, notes=verdict.notes)

    @property
    def holds(self) -> bool | None:
        return None if self.standard is None or self.outcome is None else self.standard.holds(self.outcome)

    @property
    def errors(self) -> tuple[Extended, Extended] | None:
        """Bounds on the relative error; on the absolute one, if that is what the tool promised."""
        if self.standard is None or self.outcome is None or isinstance(self.outcome.low, bool):
            return None
        return replace(self.standard, slack=0 * self.standard.slack).errors(self.outcome)

    @property
    def constants(self) -> str:
        return ",".join(f"{name}={value}" for name, value in self.reported.constants.items())

    @property
    def verdict(self) -> str:
        return {True: "holds", False: "REFUTED", None: "no verdict"}[self.holds]

    def to_json(self) -> dict[str, Any]:
        reported, errors = self.reported, self.errors
        document: dict[str, Any] = {"name": reported.name, "prop": reported.formula, "claimed": reported.value}
        if reported.value.lower() in ("true", "false"):
            document["claimed"] = reported.value.lower() == "true"
        if self.standard is None or self.outcome is None:
            document |= {"result": None, "error": None, "holds": None, "reason": self.reason}
        else:
            document |= self.outcome.to_json(self.outcome.low != self.outcome.high)
            document |= {"error": errors and exact_text(errors[0]), "error_bounds": errors and printed_json(errors)}
            standard = {key: part for key, part in self.standard.to_json().items() if key != "claimed"}
            document |= {"holds": self.holds, "question": self.question, **standard}
        return document | {"log": reported.source, "constants": self.constants, "notes": list(self.notes)}

    def cells(self) -> dict[str, str]:
        """For people, with enough digits to show where the claim and the truth differ."""
        reported = self.reported
        cells = {"log": reported.source, "constants": self.constants, "property": reported.name or reported.formula}
        cells |= {"claimed": _abridged(reported.value), "truth": "", "error": "", "epsilon": ""}
        if self.standard is not None and self.outcome is not None:
            if len(reported.value) > _WIDEST:
                cells["claimed"] = printed_text(self.standard.claimed)
            cells["truth"] = _truth(self.outcome, self.standard.claimed)
            if self.errors is not None:
                cells["error"] = _error(*self.errors)
                cells["epsilon"] = decimal_text(self.standard.epsilon) + " absolute" * (not self.standard.is_relative)
        return cells | {"verdict": self.verdict}


def _abridged(text: str) -> str:
    return text if len(text) <= _WIDEST else f"{text[:10]}...{text[-10:]}"


def _truth(outcome: Outcome, claimed: Printed) -> str:
    if isinstance(outcome.low, bool | tuple):
        return printed_text(outcome.low if outcome.low == outcome.high else outcome.bounds)
    low, high = outcome.bounds
    if low != high:
        return "between {} and {}".format(*apart(low, high))
    exact = exact_text(low)
    decimal = decimal_text(low) if low == ends(claimed)[0] else apart(low, ends(claimed)[0], 10)[0]
    return f"{exact} ({decimal})" if "/" in exact and len(exact) <= _WIDEST // 2 else decimal


def _error(least: Extended, most: Extended) -> str:
    if least == math.inf or 20 * most <= 21 * least:
        return decimal_text(least, 2)
    return f"{decimal_text(least, 2)} to {decimal_text(most, 2)}" if least else f"below {decimal_text(most, 2)}"
