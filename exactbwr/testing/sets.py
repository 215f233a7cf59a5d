"""Sets of distributions in sketches: drawing them, and making them plainer."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from exactbwr.testing.sketches import Step, centre_of

UNCERTAIN = {"intervals": ("intervals",), "l1": ("l1",), "both": ("intervals", "l1")}  # the kinds of set in each
_RADII = tuple(map(Fraction, ("2", "1", "1/2", "1/5", "1/100")))


def with_drawn_set(choice: list[Step], uncertain: str, pick: Callable[[Any], Any], sure: int = 0) -> list[Step]:
    """Mostly with a set around its probabilities. Its first `sure` moves keep a positive one, whatever nature picks."""
    kind = pick((None, *UNCERTAIN[uncertain] * 3)) if len(choice) > 1 else None
    choice, centre = list(map(without_set, choice)), centre_of(choice)
    if kind is None:
        return choice
    if kind == "l1":
        radius = min([pick((*_RADII, 2 * min(centre))), *centre[:sure]])  # the last just lets a move vanish
        return [step._replace(radius=radius) for step in choice]
    drawn = []
    for index, (step, p) in enumerate(zip(choice, centre, strict=True)):
        lows = (Fraction(0), Fraction(0), p, p / 2, Fraction(math.floor(10 * p), 10))
        highs = (Fraction(1), p, (1 + p) / 2, Fraction(math.ceil(10 * p), 10))
        low = pick([low for low in lows if low or index >= sure])
        drawn.append(step._replace(ends=(low, pick(highs))))
    return drawn


def without_set(step: Step) -> Step:
    return step._replace(ends=None, radius=0)


def kind_of(choice: list[Step]) -> str | None:
    """Of its set, if it has one."""
    if any(step.radius for step in choice):
        return "l1"
    return "intervals" if any(step.ends for step in choice) else None


def sure_steps(choice: list[Step]) -> list[Step]:
    """Those that have a positive probability whatever nature picks."""
    pairs = zip(choice, centre_of(choice), strict=True)
    return [step for step, p in pairs if (step.ends[0] if step.ends else p - Fraction(step.radius, 2)) > 0]


def set_size(step: Step) -> int:
    """How long the numbers of its set are."""
    numbers = [*(step.ends or ()), *([step.radius] if step.radius else [])]
    return sum(number.numerator + number.denominator for number in numbers)


def plainer_sets(choice: list[Step]) -> Iterator[list[Step]]:
    """No set at all; then round radii, and round ends. The boldest changes come first."""
    kind = kind_of(choice)
    if kind is None:
        return
    yield list(map(without_set, choice))
    if kind == "l1":
        yield from ([step._replace(radius=radius) for step in choice] for radius in _RADII)
        return
    for grid in (1, 2, 4, 10):
        widened = [step._replace(ends=step.ends and _outward(*step.ends, grid)) for step in choice]
        yield widened
        for index, (step, wider) in enumerate(zip(choice, widened, strict=True)):
            if step.ends and wider.ends:
                for ends in (wider.ends, (wider.ends[0], step.ends[1]), (step.ends[0], wider.ends[1])):
                    yield [*choice[:index], step._replace(ends=ends), *choice[index + 1 :]]


def _outward(low: Fraction, high: Fraction, grid: int) -> tuple[Fraction, Fraction]:
    return Fraction(math.floor(low * grid), grid), Fraction(math.ceil(high * grid), grid)
