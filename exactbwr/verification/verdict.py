"""The outcome of `verify`, for programs and for people."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactbwr.certificates.certificate import Certificate
from exactbwr.certificates.claims import Claim, Epsilon, Judgement
from exactbwr.core.arena import OWNER_NAMES
from exactbwr.model.answer import Answer
from exactbwr.model.describing import question_of
from exactbwr.model.numbers import decimal_text, exact_text, readable
from exactbwr.results.tables import html_table
from exactbwr.solver.solution import Solution
from exactbwr.verification.witness import Witness, find_witness


@dataclass(frozen=True, repr=False)
class Verdict:
    """It is true if the claim holds. Least ε are Fractions, `math.inf` where no ε will do, or None where undefined."""

    answer: Answer
    claim: Claim
    solutions: dict[str, Solution]  # by quantity
    judgement: Judgement
    method: str

    @property
    def holds(self) -> bool:
        return bool(self.judgement.holds)

    def __bool__(self) -> bool:
        return self.holds

    @property
    def certificate(self) -> Certificate:
        proofs = {name: solution.certificate.proofs["value"] for name, solution in self.solutions.items()}
        return Certificate(self.answer.game, "verdict", proofs, self.claim, self.holds)

    @property
    def is_exact(self) -> bool:
        """Whether exact values decided, rather than proven bounds."""
        return all(solution.is_exact for solution in self.solutions.values())

    @property
    def least_epsilon_bounds(self) -> dict[str, tuple[Epsilon, Epsilon] | None]:
        return self.judgement.least_epsilon

    @property
    def least_epsilon(self) -> dict[str, Epsilon | None] | None:
        """None where only bounds were needed; `exact=True` insists."""
        return {key: pair and pair[0] for key, pair in self.least_epsilon_bounds.items()} if self.is_exact else None

    @property
    def checked(self) -> dict[str, Any]:
        claim, game = self.claim, self.answer.game
        return {
            "question": question_of(game),
            "players": [OWNER_NAMES[player] for player in claim.players if player in game.owners],
            "values": claim.values is not None,
            "q_values": claim.q_values is not None,
            "bounds": claim.lower is not None or claim.upper is not None,
            "winners": claim.winners is not None,
            "positions": game.size if claim.start is None else 1,
            "start": None if claim.start is None else game.names[claim.start],
            "notion": claim.notion,
            "epsilon": exact_text(claim.epsilon),
            "method": self.method,
            "decided_by": "exact values" if self.is_exact else "proven bounds",
        }

    @cached_property
    def witnesses(self) -> list[Witness]:
        """One for each part of the answer that fails, the strategies first."""
        return [find_witness(self.solutions, self.claim, failure) for failure in self.judgement.failures]

    @property
    def witness(self) -> Witness | None:
        return next(iter(self.witnesses), None)

    @property
    def notes(self) -> list[str]:
        notes = [*self.answer.game.notes, *self.answer.notes]
        if not self.holds and self.answer.game.origin.is_rounded:
            notes.append(
                "the model has decimal probabilities: the verdict concerns the rounded file, exactly as written"
            )
        if not self.holds and self.answer.is_rounded:
            notes.append(
                "the answer has decimals: the verdict concerns these rounded numbers; allow for that with epsilon"
            )
        return notes

    def to_json(self) -> dict[str, Any]:
        bounds = {key: pair and list(map(exact_text, pair)) for key, pair in self.least_epsilon_bounds.items()}
        document: dict[str, Any] = {"holds": self.holds, "checked": self.checked}
        if self.is_exact:
            document["least_epsilon"] = {key: pair and pair[0] for key, pair in bounds.items()}
        shown = [witness.to_json() for witness in self.witnesses]
        first, others = next(iter(shown), None), shown[1:]
        return document | {
            "least_epsilon_bounds": bounds,
            "witness": first,
            "other_witnesses": others,
            "notes": self.notes,
        }

    @property
    def headline(self) -> str:
        """The outcome, and the least ε at which all that ε applies to would hold."""
        claim = self.claim
        outcome = f"{'HOLDS' if self.holds else 'REFUTED'} at epsilon = {readable(claim.epsilon)} ({claim.notion})"
        pairs = [pair for key in claim.measures if (pair := self.least_epsilon_bounds[key])]
        if not pairs or any(failure.unit is None for failure in self.judgement.failures):
            return "HOLDS." if self.holds else "REFUTED, whatever epsilon."
        least = interval_text(max(pair[0] for pair in pairs), max(pair[1] for pair in pairs))
        return f"{outcome}. The least epsilon is {least}."

    @property
    def summary(self) -> str:
        """What was judged."""
        checked = self.checked
        parts = [f"{player}'s {self.claim.strategy_kind}" for player in checked["players"]]
        words = self.answer.game.words
        parts = parts if words.is_game else ["the policy"] * bool(parts)
        parts += [part.replace("q_", "Q-") for part in ("values", "q_values", "bounds", "winners") if checked[part]]
        scope = f"at all {checked['positions']:,} {words.position}(s)"
        scope = scope if checked["start"] is None else f"from {checked['start']}"
        return f"Judged {', '.join(parts) or 'a chain without decisions'} {scope}, by {checked['decided_by']}."

    def lines(self) -> list[str]:
        return [
            self.headline,
            self.summary,
            f"The question: {question_of(self.answer.game)}",
            *(line for witness in self.witnesses for line in ("", *witness.lines())),
        ]

    @property
    def measures(self) -> list[tuple[str, str]]:
        """The least ε of each, for people."""
        return [(key, interval_text(*pair)) for key, pair in self.least_epsilon_bounds.items() if pair]

    def _repr_html_(self) -> str:
        return html_table(["measure", "least epsilon"], self.measures, "\n".join(self.lines()))

    def __repr__(self) -> str:
        return "\n".join(self.lines())


def interval_text(low: Epsilon, high: Epsilon) -> str:
    return readable(low) if low == high else f"between {decimal_text(low)} and {decimal_text(high)}"
