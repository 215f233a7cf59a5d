"""Which objective a query's path formula stands for. This needs no state, so it can refuse before the build."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import (
    Discounted,
    Horizon,
    MeanPayoff,
    Objective,
    Reach,
    RewardIfReached,
    RewardUntil,
    TimeAverage,
    TimedHorizon,
    TimedReach,
    Total,
)
from exactbwr.core.objectives.objective import require_steps
from exactbwr.core.rationals import Rationals
from exactbwr.language.expressions import Type
from exactbwr.language.reals.irrational import Irrational, Real
from exactbwr.language.reals.rounding import rounded
from exactbwr.language.scope import Scope
from exactbwr.language.syntax.printing import text_of
from exactbwr.language.syntax.properties import not_asked
from exactbwr.language.syntax.trees import TRUE, Apply, Path, Query, Steps, Tree
from exactbwr.model.labelled import Kind, LabelledModel
from exactbwr.model.messages import quoted
from exactbwr.model.numbers import discount_factor
from exactbwr.model.rounded import FIRST_BITS

_UNTIL_GOAL = {"F": RewardUntil, "Fc": Total, "F0": RewardIfReached}


class Plan(NamedTuple):
    """How to make a query's objective, once the states are there."""

    formulas: tuple[Tree, ...]  # the state formulas in the path
    objective: Callable[..., Objective]  # from the model, and the states that satisfy each formula
    decided: Tree | None = None  # holds where the payoff is known, so that exploration may stop
    is_rounded: bool = False  # the discount or the time stands for an irrational one


def plan_of(query: Query, kind: Kind, constants: Scope, bits: int = FIRST_BITS) -> Plan:
    """An irrational discount or time is rounded to so many `bits`.

    Raises UnsupportedError for what is not answered, and InputError for a wrong bound or discount.
    """
    if query.operator == "P":
        return _probability(query.path, kind, constants, bits)
    if query.operator == "LRA":
        return Plan((query.path,), lambda model, _: _long_run(model))
    match query.path:
        case Path("LRA"):
            return Plan((), _long_run)
        case Path(op, (goal,), None) if op in _UNTIL_GOAL:
            return Plan((goal,), lambda model, targets: _UNTIL_GOAL[op](targets), decided=goal)
        case Path("C", (), None):
            return Plan((), lambda model: Total(np.zeros(model.size, dtype=bool)))
        case Path("C" | "I" as op, (), Steps() as steps) if _is_of_time(steps, kind):
            start, end, is_rounded = _time_range(steps, constants, bits)
            if end is None or (op == "C" and steps.first is not None) or (op == "I" and start != end):
                raise InputError("a reward at a time is written C<=t or I=t")
            return Plan(
                (),
                lambda model: TimedHorizon(_durations(model), end, Rationals.full(model.size, 0)),
                is_rounded=is_rounded,
            )
        case Path("C" | "I" as op, (), Steps() as steps):
            first, last = _step_range(steps, constants)
            if last is None or (op == "C" and first):
                raise InputError("a horizon is written C<=k or I=k")
            return Plan((), lambda model: Horizon(last, Rationals.full(model.size, 0)))
        case Path("Cdiscount", (factor,)):
            if kind.is_timed:
                raise not_asked("a discount in continuous time")
            discount, is_rounded = _discount(constants.constant(factor, Type.REAL, "a discount"), bits)
            return Plan(
                (), lambda model: Discounted(Rationals.full(model.arena.choice_count, discount)), is_rounded=is_rounded
            )
    raise not_asked("a reward until a formula of LTL")


def _discount(factor: Real, bits: int) -> tuple[Fraction, bool]:
    """The discount, and whether it was rounded. Rounding the smaller of D and 1 - D keeps the digits of both."""
    near = rounded(factor, bits) if factor < Fraction(1, 2) else 1 - rounded(1 - factor, bits)
    return discount_factor(near), isinstance(factor, Irrational)


def threshold_of(query: Query, constants: Scope) -> Fraction | Irrational:
    """Raises InputError unless it is a constant, and for a probability from 0 to 1."""
    assert query.threshold is not None
    threshold: Fraction | Irrational = constants.constant(query.threshold, Type.REAL, "a threshold")
    if query.operator in ("P", "LRA") and not 0 <= threshold <= 1:
        raise InputError("a threshold on a probability must lie between 0 and 1")
    return threshold


def not_boolean(formula: Tree) -> InputError:
    return InputError(f"{quoted(text_of(formula))} must be true or false in each state, but it is a number")


def _long_run(model: LabelledModel) -> Objective:
    return MeanPayoff() if model.durations is None else TimeAverage(model.durations)


def _probability(path: Tree, kind: Kind, constants: Scope, bits: int) -> Plan:
    is_negated = False
    while isinstance(path, Apply) and path.op == "!":
        path, is_negated = path.args[0], not is_negated
    stay, goal, is_dual = _as_until(path)
    first, last = 0, None
    if not isinstance(path, Path):  # a state formula is decided at once
        last = 0
    elif path.op == "X":
        first, last = 1, 1
    elif path.steps is not None and _is_of_time(path.steps, kind):
        return _timed_probability(stay, goal, path.steps, is_negated != is_dual, kind, constants, bits)
    elif path.steps is not None:
        first, last = _step_range(path.steps, constants)
    return Plan(
        (stay, goal),
        lambda model, staying, targets: Reach(staying, targets, first, last, is_negated != is_dual),
        decided=Apply("|", (goal, _negated(stay))) if first == 0 and not _has_first_step(path) else None,
    )


def _timed_probability(
    stay: Tree, goal: Tree, steps: Steps, is_negated: bool, kind: Kind, constants: Scope, bits: int
) -> Plan:
    first, last, is_rounded = _time_range(steps, constants, bits)
    can_tell_the_start = stay != TRUE or kind is not Kind.CTMC  # from the moment after it
    if not first and steps.excludes_first and can_tell_the_start:
        raise InputError("the tools read the bound >0 as >=0, which can differ here; write >=0, or a positive time")

    def objective(model: LabelledModel, staying: Array, targets: Array) -> Objective:
        if not first and last is None:  # that is no bound
            return Reach(staying, targets, is_negated=is_negated)
        return TimedReach(_durations(model), staying, targets, first, last, is_negated)

    decided = Apply("|", (goal, _negated(stay))) if steps.first is None else None
    return Plan((stay, goal), objective, decided, is_rounded)


def _durations(model: LabelledModel) -> Rationals:
    assert model.durations is not None
    return model.durations


def _has_first_step(path: Tree) -> bool:
    return isinstance(path, Path) and path.steps is not None and path.steps.first is not None


def _as_until(path: Tree) -> tuple[Tree, Tree, bool]:
    """A formula with one temporal operator as `stay U goal`; and whether it is the negation of that."""
    match path:
        case Path("X", (goal,), None) | Path("F", (goal,)):
            return TRUE, goal, False
        case Path("U", (stay, goal)):
            return stay, goal, False
        case Path("G", (safe,)):
            return TRUE, _negated(safe), True
        case Path("R", (release, safe)):
            return _negated(release), _negated(safe), True
        case Path("W", (stay, goal)):
            return Apply("&", (stay, _negated(goal))), Apply("&", (_negated(stay), _negated(goal))), True
        case Path(op):
            raise InputError(f"a probability cannot be asked of {op} in this form")
    return TRUE, path, False


def _negated(tree: Tree) -> Tree:
    return Apply("!", (tree,))


def _is_of_time(steps: Steps, kind: Kind) -> bool:
    """A bound is on the time in continuous time, and else on the steps. JANI says which it means."""
    if steps.unit == "steps" and kind.is_timed:
        raise not_asked("a bound on the steps in continuous time")
    if steps.unit == "time" and not kind.is_timed:
        raise UnsupportedError("the property has a bound on the time, but no time passes in this model")
    return kind.is_timed


def _time_range(steps: Steps, constants: Scope, bits: int) -> tuple[Fraction, Fraction | None, bool]:
    """The first time that counts, the last if there is one, and whether they were rounded.

    No jump falls on a given positive time. Rounding changes the unit of time, so it must scale both times alike.
    """
    first, last = (
        None if end is None else constants.constant(end, Type.REAL, "a bound on the time")
        for end in (steps.first, steps.last)
    )
    first = first or Fraction(0)
    is_strict = steps.excludes_first or steps.excludes_last
    if first < 0 or (last is not None and (last < first or (last == first and is_strict))):
        raise InputError("the bound on the time is negative, or leaves none")
    if last is None:
        return Fraction(rounded(first, bits)), None, isinstance(first, Irrational)
    ratio = first / last if first else Fraction(0)
    if isinstance(ratio, Irrational):
        raise not_asked("an interval of time whose ends have an irrational ratio")
    near = Fraction(rounded(last, bits))
    return ratio * near, near, isinstance(last, Irrational)


def _step_range(steps: Steps, constants: Scope) -> tuple[int, int | None]:
    """The first step that counts, and the last if there is one."""
    first, last = 0, None
    if steps.first is not None:
        first = constants.constant(steps.first, Type.INT, "a number of steps")
    if steps.last is not None:
        last = constants.constant(steps.last, Type.INT, "a number of steps") - steps.excludes_last
    if first < 0 or (last is not None and last < first + steps.excludes_first):
        raise InputError("the bound on the steps is negative, or leaves none")
    first += steps.excludes_first
    require_steps(first if last is None else last)
    return first, last
