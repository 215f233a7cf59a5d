"""Judging a claimed stationary distribution."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from exactbwr.certificates.stationary import StationaryCertificate, stationary_error
from exactbwr.chains.analysis import Analysis
from exactbwr.core.enclosure import Extended
from exactbwr.core.errors import InputError
from exactbwr.core.objectives import TimeAverage
from exactbwr.graphs.attractors import Graph
from exactbwr.model.answer import Answer
from exactbwr.model.numbers import exact_text, readable
from exactbwr.results.tables import html_table


@dataclass(frozen=True, repr=False)
class StationaryVerdict:
    """It is true if the claim holds."""

    certificate: StationaryCertificate

    @cached_property
    def _error(self) -> tuple[Extended, int, Fraction]:
        return stationary_error(self.certificate.game, self.certificate)

    @property
    def holds(self) -> bool:
        return self._error[0] <= self.certificate.epsilon

    def __bool__(self) -> bool:
        return self.holds

    @property
    def least_epsilon(self) -> dict[str, Extended]:
        return {"stationary": self._error[0]}

    @property
    def witness(self) -> dict[str, Any] | None:
        _, position, truth = self._error
        claimed, name = self.certificate.claimed.at(position), self.certificate.game.names[position]
        return None if self.holds else {"position": name, "claimed": exact_text(claimed), "true": exact_text(truth)}

    @property
    def notes(self) -> list[str]:
        count = int(self.certificate.classes.max()) + 1
        several = f"the chain has {count:,} closed classes; each was given the mass that the claim puts on it"
        return [*self.certificate.game.notes, *[several] * (count > 1)]

    @property
    def _notion(self) -> str:
        return "relative" if self.certificate.is_relative else "absolute"

    def to_json(self) -> dict[str, Any]:
        checked = {"question": _QUESTION, "notion": self._notion, "epsilon": exact_text(self.certificate.epsilon)}
        document = {
            "holds": self.holds,
            "checked": checked,
            "least_epsilon": {"stationary": exact_text(self._error[0])},
        }
        return document | {"witness": self.witness, "notes": self.notes}

    def lines(self) -> list[str]:
        (least, position, truth), certificate = self._error, self.certificate
        outcome = (
            f"{'HOLDS' if self.holds else 'REFUTED'} at epsilon = {readable(certificate.epsilon)} ({self._notion})"
        )
        lines = [f"{outcome}. The least epsilon is {readable(least)}.", f"The question: {_QUESTION}"]
        if not self.holds:
            state, claimed = certificate.game.describe(position), readable(certificate.claimed.at(position))
            lines.append(f"In the state {state}, the claim is {claimed}, and the true share is {readable(truth)}.")
        return lines

    def _repr_html_(self) -> str:
        return html_table([], [], caption="\n".join(self.lines()))

    def __repr__(self) -> str:
        return "\n".join(self.lines())


_QUESTION = "the stationary distribution"


def judge_stationary(answer: Answer, epsilon: Fraction, is_relative: bool) -> StationaryVerdict:
    game, claimed = answer.game, answer.stationary
    assert claimed is not None
    if game.players or isinstance(game.objective, TimeAverage):
        raise InputError(
            "a stationary distribution is claimed of a chain in discrete time; analyze(game, policy).markov is the "
            "chain of a policy, and S=? asks for a share of continuous time"
        )
    if any(part is not None for part in (answer.values, answer.lower, answer.upper, answer.winners, answer.q_values)):
        raise InputError("a stationary distribution is judged by itself; give the other claims in another answer")
    if epsilon < 0 or claimed.numbers.infinite.any():
        raise InputError("epsilon must not be negative, and no share infinite")
    analysis = Analysis(game, game.first_choices)
    classes = analysis.class_of
    is_anchor = np.zeros(game.size, dtype=bool)
    numbers, firsts = np.unique(classes, return_index=True)
    is_anchor[firsts[numbers >= 0]] = True
    graph = Graph(game)
    ranks = graph.attractor(None, graph.leading_to(is_anchor), ~is_anchor).ranks
    shares = claimed.numbers.low.scattered(claimed.positions, game.size)  # a state that is left out has none
    return StationaryVerdict(
        StationaryCertificate(game, shares, epsilon, is_relative, analysis.stationary.vector, classes, ranks)
    )
