"""What the harness found out about one statement."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from exactbwr.formats.writing import to_json
from exactbwr.model.game import Game
from exactbwr.model.numbers import exact_text
from exactbwr.paper.lemmas.statement import Comparison, Statement


class Instance(NamedTuple):
    game: Game | None
    parameters: dict[str, Any]
    comparison: Comparison  # the one that fails, or else the tightest

    def to_json(self) -> dict[str, Any]:
        left, right, relation, where, _ = self.comparison
        document = {"left": exact_text(left), "relation": relation, "right": exact_text(right), "where": where}
        parameters = {name: _text(value) for name, value in self.parameters.items()}
        return document | {"parameters": parameters, "game": self.game and to_json(self.game)}


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_text, value))})"
    return exact_text(value) if isinstance(value, Fraction) else str(value)


@dataclass(frozen=True)
class Outcome:
    statement: Statement
    tried: int = 0
    met: int = 0  # instances that met the hypotheses
    tightest: Instance | None = None
    counterexample: Instance | None = None
    is_proved: bool = False
    distinct: frozenset[int] = frozenset()  # a checksum of each instance that met the hypotheses,
    telling: frozenset[int] = frozenset()  # and of each that had an informative inequality
    has_inequality: bool = False
    refuted_variants: frozenset[str] = frozenset()

    @property
    def informative(self) -> int:
        """Distinct instances that could have failed."""
        return len(self.telling if self.has_inequality else self.distinct)

    @property
    def variants(self) -> dict[str, bool]:
        """Whether each weakened variant was refuted. Halving the right side is one for every inequality."""
        if self.counterexample or self.statement.is_erratum:
            return {}
        variants = {name: name in self.refuted_variants for name in self.statement.variants}
        return variants if self.ratio is None else variants | {"half the bound": self.ratio > Fraction(1, 2)}

    @property
    def ratio(self) -> Fraction | None:
        return None if self.tightest is None else self.tightest.comparison.ratio

    @property
    def status(self) -> str:
        if self.statement.is_erratum:
            return "refuted, as expected" if self.counterexample else "NOT REFUTED"
        if self.counterexample:
            return "REFUTED"
        return "proved" if self.is_proved else "tested" if self.informative else "NOT EXERCISED"

    @property
    def is_as_expected(self) -> bool:
        """A statement that no instance exercised is not a pass."""
        return not self.status.isupper()

    def merged(self, later: "Outcome") -> "Outcome":
        if self.counterexample:
            return self
        instances = filter(None, (self.tightest, later.tightest))
        tightest = max(instances, key=lambda instance: instance.comparison.tightness, default=None)
        return Outcome(
            self.statement,
            self.tried + later.tried,
            self.met + later.met,
            tightest,
            later.counterexample,
            self.is_proved or later.is_proved,
            self.distinct | later.distinct,
            self.telling | later.telling,
            self.has_inequality or later.has_inequality,
            self.refuted_variants | later.refuted_variants,
        )

    def to_json(self) -> dict[str, Any]:
        document = {"name": self.statement.name, "statement": self.statement.text, "status": self.status}
        ratio = None if self.ratio is None else exact_text(self.ratio)
        instances = {key: (found := getattr(self, key)) and found.to_json() for key in ("tightest", "counterexample")}
        counts = {"tried": self.tried, "met_hypotheses": self.met, "informative": self.informative}
        variants = {name: "refuted" if is_refuted else "survived" for name, is_refuted in self.variants.items()}
        return document | counts | {"ratio": ratio, "variants": variants} | instances
