"""The search for a counterexample to one statement: seeded games first, and then a climb on the ratio of the sides."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from exactbwr.core.errors import ExactBWRError, InputError
from exactbwr.model.game import Game
from exactbwr.paper.lemmas.outcome import Instance, Outcome
from exactbwr.paper.lemmas.statement import Comparison, Draw, Statement
from exactbwr.testing.mutation import mutated
from exactbwr.testing.shapes import Seeded, Shape
from exactbwr.testing.shrinking import shrink

_DRAWN = 0.3  # the share of a batch that is drawn afresh before the climb starts
_RIVALS = 4  # peaks, of which the highest is climbed from
_MUTATIONS = 20  # that are tried, for one that stays in the class


class _Point(NamedTuple):
    game: Game | None
    key: tuple[object, ...]  # the seed of the parameters
    fixed: Mapping[str, Any]


def search(statement: Statement, numbers: range, seed: int, given: Game | None, shrinks: bool = True) -> Outcome:
    """Try the instances with these numbers. With a `given` game, only the parameters vary."""
    outcome = Outcome(statement)
    peaks: dict[
        tuple[bool, int], tuple[float, _Point]
    ] = {}  # the best of each size, or a tiny game would end the climb
    known = () if given else statement.known
    for step, number in enumerate(numbers):
        source, key = Seeded(seed, statement.name, number), (seed, statement.name, number, "parameters")
        if step < len(known):
            point = _Point(known[step][0], key, known[step][1])
        elif statement.games is None or given is not None:
            point = _Point(None if statement.games is None else given, key, {})
        elif not peaks or step < _DRAWN * len(numbers):
            point = _Point(statement.games.draw(source), key, {})
        else:
            candidates = [peak for (is_informative, _), peak in peaks.items() if is_informative] or [*peaks.values()]
            rivals = [source.pick(candidates) for _ in range(_RIVALS)]
            point = _near(statement, max(rivals, key=lambda peak: peak[0])[1], source, key)
        if given is not None and not is_in_class(statement, given):
            outcome = outcome.merged(Outcome(statement, tried=1))
            continue
        outcome = outcome.merged(found := _tried(statement, point))
        if found.counterexample:
            is_shrunk = shrinks and point.game is not None
            return (
                replace(outcome, counterexample=_shrunk(statement, point, found.counterexample))
                if is_shrunk
                else outcome
            )
        niche, height = (bool(found.informative), point.game.size if point.game else 0), float(found.ratio or 0)
        if found.met and height >= peaks.get(niche, (0.0,))[0]:
            peaks[niche] = height, point
    return outcome


def _near(statement: Statement, best: _Point, source: Seeded, key: tuple[object, ...]) -> _Point:
    assert statement.games is not None
    assert best.game is not None
    for _ in range(_MUTATIONS):
        game = mutated(best.game, statement.games, source, nudges=statement.is_general)
        if game != best.game and game.size <= statement.games.max_positions and is_in_class(statement, game):
            return best._replace(game=game, key=source.pick((best.key, best.key, best.key, key)))
    return _Point(statement.games.draw(source), key, {})


def is_in_class(statement: Statement, game: Game) -> bool:
    """All that a shape states is a hypothesis. The paper's statements take only its class for granted, with the sign
    and wholeness of its rewards."""
    if (shape := statement.games) is None:
        return True
    if not statement.is_general:
        sizes = ("max_positions", "max_choices", "max_moves")
        unstated = {name: 10**9 for name in sizes if getattr(shape, name) == getattr(Shape, name)}
        return replace(shape, **unstated).contains(game)  # type: ignore[arg-type]
    if not replace(shape, extreme=True).admits(game):
        return False
    if shape.rewards is None:
        return True
    is_whole = game.rewards.is_integral or any(reward.denominator > 1 for reward in shape.rewards)
    return is_whole and (game.rewards.min() >= 0 or min(shape.rewards) < 0)


def _shrunk(statement: Statement, point: _Point, found: Instance) -> Instance:
    def fault(smaller: Game) -> Instance | None:
        try:
            return (
                _tried(statement, point._replace(game=smaller)).counterexample
                if is_in_class(statement, smaller)
                else None
            )
        except ExactBWRError:  # a finding is never lost to a smaller game on which the statement is undefined
            return None

    assert point.game is not None
    return shrink(point.game, found, fault, tries=200)


def _tried(statement: Statement, point: _Point) -> Outcome:
    draw, seen = Draw(point.key, point.fixed), list[Comparison]()
    try:
        for comparison in statement.claims(point.game, draw, **statement.arguments):
            if not comparison.holds:
                return Outcome(statement, 1, 1, counterexample=Instance(point.game, draw.parameters, comparison))
            seen.append(comparison)
    except Exception as error:
        if isinstance(error, ExactBWRError) or statement.claims.__module__.startswith("exactbwr."):
            raise
        raise InputError(f"the statement {statement.name} raised {type(error).__name__}: {error}") from error
    if not seen:
        return Outcome(statement, tried=1)
    tightest = Instance(point.game, draw.parameters, max(seen, key=lambda comparison: comparison.tightness))
    mark = frozenset([zlib.crc32(repr((point.game and point.game.digest, draw.parameters)).encode())])
    inequalities = [comparison for comparison in seen if comparison.relation != "="]
    telling = mark if any(comparison.is_informative for comparison in inequalities) else frozenset()
    return Outcome(statement, 1, 1, tightest, distinct=mark, telling=telling, has_inequality=bool(inequalities))
