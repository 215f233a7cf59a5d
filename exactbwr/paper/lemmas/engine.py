"""Runs statements on seeded instances, keeps the tightest, and shrinks a counterexample."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from exactbwr.formats.writing import to_json
from exactbwr.model.errors import ExactBWRError, InputError, LimitError
from exactbwr.model.game import Game
from exactbwr.model.numbers import exact_text
from exactbwr.paper.lemmas.statement import Comparison, Draw, Statement
from exactbwr.runtime.progress import report
from exactbwr.runtime.workers import batches, workers
from exactbwr.testing.shapes import Seeded
from exactbwr.testing.shrinking import shrink

EXAMPLES, EXAMPLES_ON_ONE_GAME = 1000, 20
_BATCH = 50
_LARGEST_GAME = 200


class Instance(NamedTuple):
    game: Game | None
    parameters: dict[str, Any]
    comparison: Comparison  # the one that fails, or else the tightest

    def to_json(self) -> dict[str, Any]:
        left, right, relation, where = self.comparison
        document = {"left": exact_text(left), "relation": relation, "right": exact_text(right), "where": where}
        parameters = {name: _text(value) for name, value in self.parameters.items()}
        return document | {"parameters": parameters, "game": self.game and to_json(self.game)}


def _tightness(comparison: Comparison) -> Fraction:
    return Fraction(-1) if comparison.ratio is None else comparison.ratio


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

    @property
    def ratio(self) -> Fraction | None:
        return None if self.tightest is None else self.tightest.comparison.ratio

    @property
    def status(self) -> str:
        if self.statement.is_erratum:
            return "refuted, as expected" if self.counterexample else "NOT REFUTED"
        if self.counterexample:
            return "REFUTED"
        return "NOT EXERCISED" if not self.met else "proved" if self.is_proved else "tested"

    @property
    def is_as_expected(self) -> bool:
        """A statement that no instance exercised is not a pass."""
        return not self.status.isupper()

    def merged(self, later: "Outcome") -> "Outcome":
        if self.counterexample:
            return self
        totals = (self.tried + later.tried, self.met + later.met)
        instances = filter(None, (self.tightest, later.tightest))
        tightest = max(instances, key=lambda instance: _tightness(instance.comparison), default=None)
        return Outcome(self.statement, *totals, tightest, later.counterexample, self.is_proved or later.is_proved)

    def to_json(self) -> dict[str, Any]:
        document = {"name": self.statement.name, "statement": self.statement.text, "status": self.status}
        ratio = None if self.ratio is None else exact_text(self.ratio)
        instances = {key: (found := getattr(self, key)) and found.to_json() for key in ("tightest", "counterexample")}
        return document | {"tried": self.tried, "met_hypotheses": self.met, "ratio": ratio} | instances


class _Task(NamedTuple):
    place: int  # of the statement, among those run
    statement: Statement
    numbers: range
    seed: int
    game: Game | None


def run_statements(
    statements: Iterable[Statement],
    *,
    game: Game | None = None,
    examples: int | None = None,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> Iterator[Outcome]:
    """An outcome per statement, as each is finished. With `game`, only the parameters vary."""
    statements, game = list(statements), game and game.to_bwr()
    if game is not None and game.size > _LARGEST_GAME:
        raise LimitError(f"the harness takes at most {_LARGEST_GAME} positions, and the BWR form has {game.size:,}")
    examples = examples or (EXAMPLES if game is None else EXAMPLES_ON_ONE_GAME)

    def tasks() -> Iterator[_Task]:
        for index, statement in enumerate(statements):
            known = 0 if game else len(statement.known)
            count = known if statement.is_erratum and known else known + max(round(examples * statement.effort), 1)
            yield from (_Task(index, statement, numbers, seed, game) for numbers in batches(count, _BATCH))

    with workers(jobs, scheduler) as pool:
        for index, parts in groupby(pool.map(_run, tasks()), key=lambda part: part[0]):
            outcome = Outcome(statements[index])
            for _, part in parts:
                outcome = outcome.merged(part)
                report(f"{outcome.statement.name}: {outcome.tried:,} instances")
            yield outcome


def _run(task: _Task) -> tuple[int, Outcome]:
    _, statement, numbers, seed, given = task
    outcome = Outcome(statement, is_proved=numbers[0] == 0 and statement.proof is not None and statement.proof())
    for number in numbers:
        known, game = () if given else statement.known, given
        fixed: Mapping[str, Any] = {}
        if number < len(known):
            game, fixed = known[number]
        elif statement.games is None:
            game = None
        elif game is None:
            game = statement.games.draw(Seeded(seed, statement.name, number))
        key = (seed, statement.name, number, "parameters")
        is_outside = given is not None and not _is_in_class(statement, given)
        instance = None if is_outside else _tried(statement, game, Draw(key, fixed))
        if instance is None or instance.comparison.holds:
            outcome = outcome.merged(Outcome(statement, 1, int(instance is not None), instance))
            continue
        if game is not None:

            def fault(smaller: Game, key: Any = key, fixed: Any = fixed) -> Instance | None:
                again = _tried(statement, smaller, Draw(key, fixed)) if _is_in_class(statement, smaller) else None
                return again if again and not again.comparison.holds else None

            instance = shrink(game, instance, fault, tries=200)
        outcome = outcome.merged(Outcome(statement, 1, 1, counterexample=instance))
        break
    return task.place, outcome


def _is_in_class(statement: Statement, game: Game) -> bool:
    """A statement may take the class of its games for granted, with the sign and wholeness of their rewards."""
    if (shape := statement.games) is None or not replace(shape, extreme=True).admits(game):
        return shape is None
    if shape.rewards is None:
        return True
    is_whole = game.rewards.is_integral or any(reward.denominator > 1 for reward in shape.rewards)
    return is_whole and (game.rewards.min() >= 0 or min(shape.rewards) < 0)


def _tried(statement: Statement, game: Game | None, draw: Draw) -> Instance | None:
    """None if the hypotheses are not met."""
    tightest = None
    try:
        for comparison in statement.claims(game, draw):  # type: ignore[arg-type]
            if not comparison.holds:
                return Instance(game, draw.parameters, comparison)
            if tightest is None or _tightness(comparison) > _tightness(tightest):
                tightest = comparison
    except Exception as error:
        if isinstance(error, ExactBWRError) or statement.claims.__module__.startswith("exactbwr."):
            raise
        raise InputError(f"the statement {statement.name} raised {type(error).__name__}: {error}") from error
    return None if tightest is None else Instance(game, draw.parameters, tightest)
