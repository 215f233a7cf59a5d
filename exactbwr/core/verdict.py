"""The one comparison behind every "holds" and "refuted".

A claim comes down to inequalities `excess <= ε * |unit|`. Both sides are known between proven bounds. The claim is
refuted if one inequality fails at the kindest ends of those bounds, and holds if all are true at the harshest ends.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.claims import NOTIONS, Claim
from exactbwr.core.enclosure import Enclosure, Extended
from exactbwr.core.errors import InputError
from exactbwr.core.game import BareGame
from exactbwr.core.integers import Array
from exactbwr.core.outcome import Interval, Outcome
from exactbwr.core.rationals import Rationals


class Inequality(NamedTuple):
    """At each of `places`, `left` may exceed `right` by at most ε times the absolute value of `unit`."""

    measure: str  # the name of its least ε
    left: str
    right: str
    places: Array
    excess: Enclosure
    unit: Enclosure | None = None  # None for 1
    at_choices: bool = False  # the places are choices, and not positions


class Condition(NamedTuple):
    """A comparison of `left` with `right` in which ε plays no part."""

    left: str
    right: str
    places: Array
    certainly: Array  # per place, whether it certainly holds
    possibly: Array


class Failure(NamedTuple):
    """An inequality or a condition that certainly fails, with the place where it does."""

    broken: Inequality | Condition
    place: int


@dataclass(frozen=True, repr=False)
class Verdict:
    claim: Claim
    holds: bool | None  # None if the bounds are too wide to tell
    errors: Mapping[str, Interval]  # by measure, bounds on the least ε that would pass
    failures: tuple[Failure, ...]  # the worst of each measure that counts, and then the first broken condition


def _decide(claim: Claim, inequalities: Iterable[Inequality], conditions: Iterable[Condition] = ()) -> Verdict:
    errors: dict[str, Interval] = {}
    failures: dict[str, Failure] = {}
    for inequality in inequalities:
        least, most, worst = _least_epsilon(inequality.excess, inequality.unit)
        least_so_far, most_so_far = errors.get(inequality.measure, (least, most))
        errors[inequality.measure] = max(least, least_so_far), max(most, most_so_far)
        is_worst_so_far = least >= least_so_far
        if inequality.measure in claim.measures and least > claim.epsilon and is_worst_so_far:
            failures[inequality.measure] = Failure(inequality, int(inequality.places[worst]))
    is_certain = all(most <= claim.epsilon for measure, (_, most) in errors.items() if measure in claim.measures)
    for condition in conditions:
        is_certain &= bool(condition.certainly.all())
        if not condition.possibly.all():
            failures.setdefault("conditions", Failure(condition, int(condition.places[condition.possibly.argmin()])))
    if failures:
        return Verdict(claim, False, errors, tuple(failures.values()))
    return Verdict(claim, True if is_certain else None, errors, ())


def _least_epsilon(excess: Enclosure, unit: Enclosure | None) -> tuple[Extended, Extended, int]:
    """Bounds on the least ε >= 0 with excess <= ε |unit| everywhere, and the entry that forces the lower one."""
    is_infinite = excess.infinite > 0
    if is_infinite.any():
        return math.inf, math.inf, int(is_infinite.argmax())
    smallest_unit = largest_unit = None
    if unit is not None:
        unit = unit.absolute()
        smallest_unit, largest_unit = unit.low, unit.high
    least, worst = _largest_ratio(excess.low, largest_unit)
    if excess.is_exact and (unit is None or unit.is_exact):
        return least, least, worst
    most, _ = _largest_ratio(excess.high, smallest_unit)
    return least, most, worst


def _largest_ratio(excess: Rationals, unit: Rationals | None) -> tuple[Extended, int]:
    """The largest of 0 and each excess / unit, and the entry that has it."""
    over = np.flatnonzero(excess.num > 0)
    if not len(over):
        return Fraction(0), 0
    ratios = excess[over]
    if unit is not None:
        has_no_room = unit.num[over] == 0
        if has_no_room.any():
            return math.inf, int(over[has_no_room.argmax()])
        if excess.num.dtype == object:  # long numbers are dear to divide, and mostly repeat
            _, which_excess = excess[over].distinct()
            _, which_unit = unit[over].distinct()
            _, first_of_each_pair = np.unique(which_excess * len(over) + which_unit, return_index=True)
            over = over[np.sort(first_of_each_pair)]
        ratios = excess[over] / unit[over]
    worst = ratios.argmax()
    return ratios.at(worst), int(over[worst])


def judge_result(claim: Claim, truth: Outcome) -> Verdict:
    """Judge a property's claimed result. Each end of a range must be right, and a single number is both ends."""
    assert claim.result is not None
    if claim.result.is_boolean != truth.is_boolean:
        raise InputError("a number and a truth value cannot be compared")
    ends, true_ends = np.arange(2), truth.as_range
    distance = claim.result.as_range.minus(true_ends).absolute()
    if truth.is_boolean:
        return _decide(claim, [], [Condition("claimed", "value", ends, *distance.compared("="))])
    excess = distance.minus(Enclosure.of(claim.slack))
    unit = true_ends if claim.is_relative else None
    return _decide(claim, [Inequality("result", "claimed", "value", ends, excess, unit)])


def judge_stationary(claim: Claim, truth: Enclosure) -> Verdict:
    """Judge a claimed stationary distribution."""
    assert claim.stationary is not None
    distance = Enclosure.exactly(claim.stationary).minus(truth).absolute()
    unit = truth if claim.is_relative else None
    return _decide(claim, [Inequality("stationary", "claimed", "value", np.arange(len(truth)), distance, unit)])


def judge_answer(game: BareGame, claim: Claim, proved: Mapping[str, Enclosure]) -> Verdict:
    """Judge an answer that fits `game`, given what is proved of each of `claim.quantities`."""
    known = {name: proved[stand_in] for name, stand_in in claim.quantities(game).items()}
    inequalities = [*_on_strategies(game, claim, known), *_on_values(game, claim, known["value"])]
    return _decide(claim, inequalities, _conditions(game, claim, known))


def _on_strategies(game: BareGame, claim: Claim, known: Mapping[str, Enclosure]) -> Iterator[Inequality]:
    """The paper's inequalities (1) to (4), each in two halves. Beside winners, a strategy is claimed only to win."""
    if not claim.strategies or claim.winners is not None:
        return
    scope, stand_ins = claim.scope(game), claim.quantities(game)
    scoped = {name: values[scope] for name, values in known.items()}
    for notion in NOTIONS:
        if claim.why_undefined(game, notion):
            continue
        centre = "payoff" if notion.endswith("equilibrium") else "value"
        unit = scoped[centre] if notion.startswith("relative") else None
        for left, right in (("hi", centre), (centre, "lo")):
            if left not in known or right not in known:
                continue
            if stand_ins[left] == stand_ins[right]:  # they are one number, however wide its bounds
                excess = Enclosure.exactly(Rationals.full(len(scope), 0))
            else:
                excess = scoped[left].minus(scoped[right])
            yield Inequality(notion, left, right, scope, excess, unit)


def _on_values(game: BareGame, claim: Claim, values: Enclosure) -> Iterator[Inequality]:
    def near(claimed: Enclosure, truth: Enclosure, places: Array, at_choices: bool) -> Iterator[Inequality]:
        distance = claimed.minus(truth).absolute()
        yield Inequality("values", "claimed", "value", places, distance, None, at_choices)
        yield Inequality("values-relative", "claimed", "value", places, distance, truth, at_choices)

    if claim.values is not None:
        scope = claim.scope(game)
        yield from near(claim.values.on(scope), values[scope], scope, at_choices=False)
    if claim.q_values is not None:
        choices = claim.q_scope(game)
        yield from near(claim.q_values.on(choices), game.q_values(values)[choices], choices, at_choices=True)


def _conditions(game: BareGame, claim: Claim, known: Mapping[str, Enclosure]) -> Iterator[Condition]:
    """Claimed bounds must be true as they stand, and claimed winners must match the signs."""
    scope = claim.scope(game)
    if claim.lower is not None:
        yield Condition("lower", "value", scope, *claim.lower.on(scope).minus(known["value"][scope]).compared("<="))
    if claim.upper is not None:
        yield Condition("value", "upper", scope, *claim.upper.on(scope).minus(known["value"][scope]).compared(">="))
    if claim.winners is None:
        return
    whites, blacks = scope[claim.winners[scope] == WHITE], scope[claim.winners[scope] == BLACK]
    for name in ("value", "lo"):
        if name in known:
            yield Condition("0", name, whites, *game.white_wins(known[name][whites]))
    for name in ("value", "hi"):
        if name in known:
            certainly_white, possibly_white = game.white_wins(known[name][blacks])
            yield Condition(name, "0", blacks, certainly=~possibly_white, possibly=~certainly_white)
