"""The result of a property, and a verdict on a claimed one."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactbwr.certificates.certificate import Certificate, ResultCertificate
from exactbwr.core.enclosure import Extended
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.formats.files import require_keys
from exactbwr.model.messages import located, quoted
from exactbwr.model.numbers import Number, decimal_text, exact_text, fraction, readable
from exactbwr.model.outcome import Outcome, Printed, ends, parse_printed, printed_json, printed_text
from exactbwr.results.tables import html_table
from exactbwr.results.views import plain_data
from exactbwr.solver.solution import Solution


@dataclass(frozen=True, repr=False)
class Result:
    """What `Model.ask` returns."""

    name: str | None
    prop: str
    outcome: Outcome
    solutions: tuple[Solution, ...]  # of the property's games, innermost first
    notes: tuple[str, ...]
    is_one_game: bool  # the result is a filter on the values of the last game
    is_plain: bool  # and that filter is the start, and there is no other game
    is_brief: bool = False  # nothing past a target was explored
    wants_bounds: bool = False
    has_several_starts: bool = False

    @property
    def is_exact(self) -> bool:
        return self.outcome.low == self.outcome.high

    @property
    def result(self) -> Printed:
        """A Fraction, an infinity or a bool. Over several initial states whose values differ, their range."""
        if not self.is_exact:
            raise InputError("this result has only bounds: read .bounds, or ask without a precision")
        return _as_fractions(self.outcome.low)

    @property
    def bounds(self) -> tuple[Extended, Extended]:
        return _as_fractions(self.outcome.bounds)  # type: ignore[return-value]

    @property
    def solution(self) -> Solution | None:
        """The values and strategies at all states, if the property asks for those of one game."""
        return self.solutions[-1] if self.is_one_game else None

    @property
    def certificate(self) -> Certificate | ResultCertificate:
        if self.is_plain and not self.is_brief:
            return self.solutions[-1].certificate
        return self.certifying({"type": "result"} | self.outcome.to_json(not self.is_exact))

    def certifying(self, claim: dict[str, Any]) -> ResultCertificate:
        parts = tuple(solution.certificate for solution in self.solutions)
        return ResultCertificate(self.prop, claim, parts, self.is_brief, self.notes)

    def document(self, brief: bool = False) -> dict[str, Any]:
        solution = None if brief or self.is_brief else self.solution
        document = {} if solution is None else solution.document()
        if self.solution is None or not self.solution.game.is_parity:
            document |= self.outcome.to_json(self.wants_bounds)
        memory = [] if solution is None else [note for note in solution.notes if note not in self.notes]
        return document | {"notes": [*self.notes, *memory]}

    def to_json(self) -> dict[str, Any]:
        """What `solve --json` prints."""
        return plain_data(self.document())

    @property
    def text(self) -> str:
        return printed_text(self.result) if self.is_exact else "between " + " and ".join(apart(*self.bounds))

    def to_numpy(self) -> Array:
        """The values at all states as floats, in their order."""
        if self.solution is None or self.is_brief:
            raise InputError("this result is a single one, and has no value for each state")
        return self.solution.to_numpy()

    def _repr_html_(self) -> str:
        return html_table(["property", "result"], [[self.prop, self.text]])

    def __repr__(self) -> str:
        return f"Result({self.prop}: {self.text})"


def _as_fractions(result: Printed) -> Printed:
    if isinstance(result, tuple):
        return _as_fractions(result[0]), _as_fractions(result[1])  # type: ignore[return-value]
    return result if isinstance(result, bool | float) else Fraction(result)


def apart(a: Extended, b: Extended, fewest: int = 8) -> tuple[str, str]:
    """Two numbers as decimals, with enough digits to show where they differ."""
    digits = next((n for n in range(fewest, 30) if decimal_text(a, n) != decimal_text(b, n)), 30) + 2
    return decimal_text(a, digits), decimal_text(b, digits)


class NoTruthValue(InputError):
    """A number is claimed of a property that is true or false."""


@dataclass(frozen=True)
class Standard:
    """A claimed result, and how close it has to be."""

    claimed: Printed
    epsilon: Fraction
    is_relative: bool
    slack: Fraction = Fraction(0)  # allowed in any case, such as the rounding of the last printed digit

    @staticmethod
    def of(value: Any, epsilon: Number, relative: bool, slack: Number) -> "Standard":
        """From a user's arguments."""
        with located("the value"):
            claimed = parse_printed(value)
        with located("epsilon"):
            if min(fraction(epsilon), fraction(slack)) < 0:
                raise InputError("it must not be negative")
        return Standard(claimed, fraction(epsilon), relative, fraction(slack))

    @staticmethod
    def stated(claim: dict[str, Any]) -> "Standard":
        """From a certificate."""
        require_keys(claim, ("type", "claimed", "notion", "epsilon", "slack", "holds"))
        return Standard.of(claim["claimed"], claim["epsilon"], claim["notion"] == "relative", claim["slack"])

    def errors(self, outcome: Outcome) -> tuple[Extended, Extended]:
        """Bounds on the least ε with which the claim holds."""
        if isinstance(self.claimed, bool) != isinstance(outcome.low, bool):
            error, kind = (NoTruthValue, "true or false") if isinstance(outcome.low, bool) else (InputError, "a number")
            raise error(f"the result of this property is {kind}, so it cannot be {quoted(printed_json(self.claimed))}")
        if isinstance(self.claimed, bool):
            return (Fraction(0), Fraction(0)) if self.claimed == outcome.low else (math.inf, math.inf)
        pairs = [
            self._errors(*triple)
            for triple in zip(ends(self.claimed), ends(outcome.low), ends(outcome.high), strict=True)
        ]
        return max(pair[0] for pair in pairs), max(pair[1] for pair in pairs)

    def _errors(self, claimed: Extended, low: Extended, high: Extended) -> tuple[Extended, Extended]:
        if isinstance(claimed, float) or isinstance(low, float) or isinstance(high, float):
            return (Fraction(0), Fraction(0)) if claimed == low else (math.inf, math.inf)
        least = max(low - claimed - self.slack, claimed - high - self.slack, Fraction(0))
        most = max(high - claimed - self.slack, claimed - low - self.slack, Fraction(0))
        if not self.is_relative:
            return least, most
        return _share(least, max(abs(low), abs(high))), _share(most, max(low, -high, Fraction(0)))

    def holds(self, outcome: Outcome) -> bool | None:
        """None if the bounds are too wide to tell."""
        least, most = self.errors(outcome)
        return False if least > self.epsilon else True if most <= self.epsilon else None

    def to_json(self) -> dict[str, Any]:
        standard = {"notion": "relative" if self.is_relative else "absolute", "epsilon": exact_text(self.epsilon)}
        return {"claimed": printed_json(self.claimed), **standard, "slack": exact_text(self.slack)}


def _share(error: Fraction, size: Fraction) -> Extended:
    return error / size if size else math.inf if error else error


@dataclass(frozen=True, repr=False)
class ResultVerdict:
    """What `Model.verify` returns. It is true if the claim holds."""

    standard: Standard
    truth: Result

    @property
    def holds(self) -> bool:
        return bool(self.standard.holds(self.truth.outcome))

    def __bool__(self) -> bool:
        return self.holds

    @property
    def least_epsilon_bounds(self) -> tuple[Extended, Extended]:
        return self.standard.errors(self.truth.outcome)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.truth.notes

    @property
    def certificate(self) -> ResultCertificate:
        return self.truth.certifying({"type": "verdict", **self.standard.to_json(), "holds": self.holds})

    def to_json(self) -> dict[str, Any]:
        document = {"holds": self.holds, "checked": {"question": self.truth.prop, **self.standard.to_json()}}
        document |= self.truth.outcome.to_json(not self.truth.is_exact)
        return document | {"least_epsilon_bounds": printed_json(self.least_epsilon_bounds), "notes": list(self.notes)}

    def lines(self) -> list[str]:
        standard, (least, most) = self.standard, self.least_epsilon_bounds
        headline = "HOLDS." if self.holds else "REFUTED, whatever epsilon."
        if not isinstance(standard.claimed, bool) and least < math.inf:
            needed = readable(least) if least == most else f"between {decimal_text(least)} and {decimal_text(most)}"
            notion = standard.to_json()["notion"]
            headline = f"{'HOLDS' if self.holds else 'REFUTED'} at epsilon = {readable(standard.epsilon)} ({notion})."
            headline += f" The least epsilon is {needed}."
        return [
            headline,
            f"The claim is {printed_text(standard.claimed)}, and the result is {self.truth.text}.",
            f"The question: {self.truth.prop}",
        ]

    def __repr__(self) -> str:
        return "\n".join(self.lines())
