"""`verify`: enclose the quantities of (1) to (4) ever more tightly, until the verdict is certain."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from exactbwr.certificates.certificate import proved_values
from exactbwr.certificates.claims import BOUND_PLAYERS, Claim, held, judge, stand_ins, white_wins
from exactbwr.certificates.problems import Sides
from exactbwr.chains.analysis import Analysis
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.errors import InputError, InternalError, UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import TimeAverage
from exactbwr.enumeration import enumerate_values, require_agreement
from exactbwr.model.answer import NUMBERED, Answer
from exactbwr.model.game import Game, require_game
from exactbwr.model.mean_payoff_form import mean_payoff_arena
from exactbwr.model.messages import located, quoted
from exactbwr.model.mixing import mixed
from exactbwr.model.names import Naming
from exactbwr.model.numbers import Number, fraction
from exactbwr.runtime.progress import report
from exactbwr.solver.precision import Precision, narrowing
from exactbwr.solver.solution import Solution, Step
from exactbwr.solver.solving import solve, solve_to
from exactbwr.verification.greedy import with_greedy_policy
from exactbwr.verification.scope import claim_of, strategies_of, whole_mixture
from exactbwr.verification.stationary import judge_stationary
from exactbwr.verification.verdict import Verdict

METHODS = ("iteration", "enumerate")


def verify(
    game: Game,
    answer: Any = None,
    *,
    value: Number | None = None,
    epsilon: Number = 0,
    notion: str = "absolute",
    start: str | None = None,
    method: str = "iteration",
    exact: bool = False,
) -> Any:
    """Judge everything that an answer claims, or one value.

    Args:
        game: The game that is answered.
        answer: A mapping like the JSON answer, a vector of floats, or what `load_answer` returns.
        value: One number at the start, in the place of an answer. It may be infinite.
        epsilon: The error allowed.
        notion: "absolute", "relative", "absolute-equilibrium" or "relative-equilibrium".
        start: Judge from this position only.
        method: "enumerate" decides by trying every positional strategy.
        exact: Find the exact least ε, even where bounds settle the verdict.

    Returns:
        A `Verdict`, which is true if the claim holds; for a stationary distribution, a `StationaryVerdict`.

    Raises:
        InputError: The answer does not fit the game, or the notion is undefined for it.
        LimitError: The exact numbers or the enumeration are past a limit.

    >>> verify(Game.of(white={"a": [("a", 1), ("a", 2)]}), {"strategies": {"a": 0}}).holds
    False
    """
    require_game(game)
    if (answer is None) == (value is None):
        raise InputError("give either an answer or one value")
    if method not in METHODS:
        raise InputError(f"the method is {' or '.join(METHODS)}, not {quoted(method)}")
    if value is not None:
        start = game.start if start is None and not game.origin.lacks_start else start
        if start is None:
            raise InputError("the game has no start position, so say with --start where the value is claimed")
        answer = {"values": {start: value}}
    with located("epsilon"):
        tolerance = fraction(epsilon)
    answer = _as_meant(Answer.of(game, answer))
    if answer.stationary is not None:
        if start is not None or notion not in ("absolute", "relative"):
            raise InputError("a stationary distribution is judged at all states, by the notion absolute or relative")
        return judge_stationary(answer, tolerance, notion == "relative")
    claim = claim_of(answer, notion, tolerance, None if start is None else game.position(start))
    if method == "enumerate":
        return _by_enumeration(answer, claim)
    scope = None if claim.start is None else claim.scope
    for precision in [None] if exact else narrowing(game, claim.epsilon, notion.startswith("relative"), scope):
        solutions = _solutions(game, claim, precision)
        judgement = judge(game, claim, {name: solution.enclosure for name, solution in solutions.items()})
        if judgement.holds is not None:
            return Verdict(answer, claim, solutions, judgement, method)
    raise InternalError("exact values left the verdict open; please report this game")


def _as_meant(answer: Answer) -> Answer:
    """In a parity game a strategy is claimed to win wherever its player can, and the values mean nothing."""
    game = answer.game
    if answer.q_values is not None:
        answer = with_greedy_policy(answer)
    if game.origin.is_assumed_parity and any(getattr(answer, key) for key in NUMBERED):
        raise InputError(
            "the answer has values, but the game was only assumed to be a parity game, which has none; "
            "say what its numbers are with --format weighted or --format parity"
        )
    if not game.is_parity or answer.choices is None or answer.winners is not None:
        return answer
    winners = np.where(white_wins(game, solve(game).enclosure)[0], WHITE, BLACK)
    note = "the strategies are judged by whether they win wherever their player can"
    return replace(answer, winners=winners, notes=(*answer.notes, note))


def _solutions(game: Game, claim: Claim, precision: Precision | None) -> dict[str, Solution]:
    """A checked solution for each quantity."""
    solutions = {"value": solve_to(game, precision)}
    for name in [name for name in dict.fromkeys(stand_ins(game, claim).values()) if name != "value"]:
        report(f"finding {name}")
        smaller, is_held = held(game, claim, name), np.isin(game.owners, BOUND_PLAYERS[name])
        solutions[name] = _reused(smaller, is_held, solutions.values()) or solve_to(smaller, precision)
    return solutions


def _reused(game: Game, is_held: Array, known: Iterable[Solution]) -> Solution | None:
    """A good strategy often fits a proof that is already there."""
    for (problem, proof), *others in (solution.steps for solution in known):
        if isinstance(proof, Sides) and not others and problem.arena.size == game.size:
            bounds: Any = [replace(bound, strategy=bound.strategy * ~is_held) for bound, _ in proof.by_players()]
            with suppress(InputError):
                return Solution(game, proved_values(game, [Sides(*bounds)]), (Step(problem, Sides(*bounds)),))
    return None


def _by_enumeration(answer: Answer, claim: Claim) -> Verdict:
    """Enumeration decides. Strategy iteration supplies the certificate and the witness, and has to agree."""
    game = answer.game
    enclosures = {
        name: enumerate_values(held(game, claim, name)) for name in dict.fromkeys(stand_ins(game, claim).values())
    }
    solutions = _solutions(game, claim, None)
    for name, solution in solutions.items():
        require_agreement(enclosures[name], solution.enclosure)
    return Verdict(answer, claim, solutions, judge(game, claim, enclosures), "enumerate")


def analyze(game: Game, answer: Any = None) -> Analysis:
    """The Markov chain that a pair of strategies leaves of a game.

    Args:
        game: A game in discrete time. Its form as a mean payoff is analysed, if it has one; else its own arena.
        answer: The strategies. Without them, both players play optimally.

    Raises:
        InputError: The answer lacks a choice that is needed.
        UnsupportedError: The game is in continuous time.

    >>> analyze(Game.of(random={"a": ["b"], "b": ["a"]})).stationary
    {'a': 1/2, 'b': 1/2}
    """
    require_game(game)
    if isinstance(game.objective, TimeAverage):
        raise UnsupportedError("a chain is analysed in discrete time only; ask S=? for a share of time")
    plain = Game.on(
        mean_payoff_arena(game, game.objective) or game, game.naming, start=game.start_position, origin=game.origin
    )
    if answer is None:
        if not game.players:
            return Analysis(plain, game.first_choices)
        return Analysis(plain, solve(game).policy, ("no strategies were given, so both players play optimally",))
    answer = replace(Answer.of(game, answer), winners=None)
    answer = answer if answer.q_values is None else with_greedy_policy(answer)
    policy, players = strategies_of(answer, np.arange(game.size), both=True)
    if game.players and players != (WHITE, BLACK):
        raise InputError("the answer has no strategies")
    if (mixture := whole_mixture(answer, policy)) is not None:
        chain = mixed(plain, mixture, np.ones(game.size, dtype=bool))
        chain = replace(
            chain,
            owners=0 * chain.owners,
            naming=Naming(game.names, game.valuations, state_count=game.naming.state_count),
        )
        return Analysis(chain, chain.first_choices, answer.notes)
    return Analysis(plain, policy, answer.notes)
