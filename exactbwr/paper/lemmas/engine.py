"""Runs statements and their weakened variants, in batches on a pool."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from exactbwr.core.errors import LimitError
from exactbwr.model.game import Game
from exactbwr.paper.lemmas.outcome import Outcome
from exactbwr.paper.lemmas.search import search
from exactbwr.paper.lemmas.statement import Statement
from exactbwr.runtime.progress import report
from exactbwr.runtime.workers import batches, workers

EXAMPLES, EXAMPLES_ON_ONE_GAME = 1000, 20
_BATCH = 200  # each is one climb
_LARGEST_GAME = 200


class _Task(NamedTuple):
    place: int  # of the statement, among those run
    statement: Statement
    variant: str | None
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
    """An outcome for each statement, as it is finished.

    Args:
        statements: What to try to refute.
        game: Try only this one, so that only the parameters vary.
        examples: Instances for a statement whose effort is 1.
        seed: The same seed gives the same outcomes, however the work is spread.
        jobs: Local processes; None for one per core.
        scheduler: The address of a Dask cluster.

    Raises:
        InputError: A statement of the user's raised an error.
        LimitError: The game is too large.
    """
    statements, game = list(statements), game and game.to_bwr()
    if game is not None and game.size > _LARGEST_GAME:
        raise LimitError(f"the harness takes at most {_LARGEST_GAME} positions, and the BWR form has {game.size:,}")
    if game is not None:  # one game says little about a variant
        statements = [replace(statement, variants={}) for statement in statements]
    examples = examples or (EXAMPLES if game is None else EXAMPLES_ON_ONE_GAME)

    def tasks() -> Iterator[_Task]:
        for place, statement in enumerate(statements):
            known = 0 if game else len(statement.known)
            drawn = max(round(examples * (1 if game else statement.effort)), 1)
            count = known if statement.is_erratum and known else max(known, drawn)
            for variant in (None, *statement.variants):
                yield from (_Task(place, statement, variant, numbers, seed, game) for numbers in batches(count, _BATCH))

    with workers(jobs, scheduler) as pool:
        for place, parts in groupby(pool.map(_run, tasks()), key=lambda part: part[0]):
            outcome = Outcome(statements[place])
            for _, part in parts:
                outcome = outcome.merged(part)
                report(f"{outcome.statement.name}: {outcome.tried:,} instances")
            yield outcome


def _run(task: _Task) -> tuple[int, Outcome]:
    place, statement, variant, numbers, seed, game = task
    if variant is not None:
        weakened = replace(statement, arguments=statement.variants[variant])
        is_refuted = search(weakened, numbers, seed, game, shrinks=False).counterexample is not None
        return place, Outcome(statement, refuted_variants=frozenset([variant] * is_refuted))
    outcome = search(statement, numbers, seed, game)
    return place, replace(outcome, is_proved=numbers[0] == 0 and statement.is_provable())
