"""For pytest: one assertion, and a whole suite in one call."""

from collections.abc import Callable
from typing import Any

from exactbwr.model.answer import Answer
from exactbwr.model.game import Game
from exactbwr.model.numbers import Number
from exactbwr.runtime.workers import workers
from exactbwr.testing.campaign import Campaign
from exactbwr.testing.findings import Finding, judged
from exactbwr.testing.shapes import Shape
from exactbwr.testing.solvers import Function, Run


class SolverError(AssertionError):
    """Shows the game, the claim, the truth and the refuting move."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding


def assert_correct(game: Game, answer: Any, *, epsilon: Number | None = None, **how: Any) -> None:
    """Fail unless `answer` passes `verify`, to which `how` goes.

    `epsilon` defaults to 1e-6 times the largest absolute reward, and at least 1e-6.
    """
    __tracebackhide__ = True
    run = Run(repr(answer), answer) if isinstance(answer, Answer) else Function(lambda _: answer)(game)
    if finding := judged(game, run, epsilon, **how):
        raise SolverError(finding)


def check_solver(
    solver: Callable[[Game], Any],
    kind: str = "game",
    *,
    examples: int = 200,
    epsilon: Number | None = None,
    seed: int = 0,
    metamorphic: bool = True,
    jobs: int = 1,
    scheduler: str | None = None,
    **shape: Any,
) -> None:
    """Try `solver`, a function from a game to an answer, on the corpus and on seeded games; fail with a shrunk one.

    `kind` is "game", "mdp", "chain", "mean-payoff" or "ssg". `shape` takes the bounds of the strategies, with
    sequences for `rewards` and `weights`. `metamorphic` also tries each game with affine rewards, swapped players and
    renamed positions, as far as that stays in the class.
    """
    __tracebackhide__ = True
    shape.setdefault("bwr", kind != "mdp")
    campaign = Campaign(Function(solver), Shape(kind, **shape), examples, seed, epsilon, metamorphic)
    with workers(jobs, scheduler) as pool:
        finding = next(campaign.run(pool), None)
    if finding:
        raise SolverError(finding)
