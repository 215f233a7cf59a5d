"""How close bounds have to be."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.model.game import Game
from exactbwr.model.messages import located
from exactbwr.model.numbers import Number, fraction
from exactbwr.solver.tuning import TUNING


@dataclass(frozen=True)
class Precision:
    gap: Fraction
    is_relative: bool = False  # the gap is a share of the value
    scope: Array | None = None  # the positions that matter, if not all
    shows_all: bool = False  # the others' bounds are shown too, so they should be good where that is cheap
    minute: Fraction = Fraction(0)  # a value below this needs no digits

    @staticmethod
    def of(gap: Number | None, relative: bool = False, scope: Array | None = None) -> "Precision | None":
        """From a user's arguments. None stands for exact values."""
        with located("precision"):
            if gap is None and relative:
                raise InputError("a relative one needs a number")
            if gap is not None and fraction(gap) <= 0:
                raise InputError("it must be positive")
        return None if gap is None else Precision(fraction(gap), relative, scope)

    @staticmethod
    def by_default(size: int, scope: Array | None = None, shows_all: bool = False) -> "Precision":
        """For a result that is irrational, so that exact values cannot be the default. The game has this `size`."""
        digits = TUNING.minute_digits * (10 if size <= TUNING.few_positions else 1)
        return Precision(TUNING.default_gap, True, scope, shows_all=shows_all, minute=Fraction(1, 10**digits))

    @property
    def first_absolute_gap(self) -> Fraction:
        """What to aim for while the size of the values is unknown."""
        return self.gap / TUNING.tightening if self.is_relative else self.gap

    def is_met(self, values: Enclosure) -> bool:
        values = values if self.scope is None else values[self.scope]
        if values.is_exact:
            return True
        return not (values.high - values.low > self.allowed(values)).any()

    def is_out_of_reach(self, values: Enclosure, of_neighbour: Enclosure) -> bool:
        """Whether `values`, wherever they are too far apart, owe most of that to the rounding of irrational numbers."""
        if self.scope is not None:
            values, of_neighbour = values[self.scope], of_neighbour[self.scope]
        widths = values.high - values.low
        is_rounding = widths > (of_neighbour.high - of_neighbour.low) * 2
        return bool(is_rounding[widths > self.allowed(values)].all())

    def allowed(self, values: Enclosure) -> Rationals:
        """How far apart each of these bounds may be."""
        if not self.is_relative:
            return Rationals.full(len(values), self.gap)
        allowed = values.absolute().low * self.gap
        return allowed + self.minute * self.gap if self.minute else allowed

    def narrower_ones(self) -> Iterator["Precision | None"]:
        """For a formula that may widen its operands' bounds: this one, then narrower ones, and at last exact values."""
        for attempt in range(TUNING.attempts + 2):
            yield replace(self, gap=self.gap / TUNING.tightening**attempt)
        yield None

    def in_floats(self, estimates: Array, scale: Fraction) -> float:
        """The gap for values near `estimates`, both in units of `scale`. Zeros are taken to be known exactly."""
        if not self.is_relative:
            return float(min(self.gap / scale, Fraction(1)))
        sizes = np.abs(estimates if self.scope is None else estimates[self.scope])
        return float(min(self.gap, Fraction(1))) * float(sizes[sizes > 0].min(initial=sizes.max() or 1.0))


def narrowing(
    game: Game, tolerance: Fraction, is_relative: bool, scope: Array | None, last_digit: Fraction = Fraction(1)
) -> Iterator[Precision | None]:
    """For deciding a comparison: ever narrower bounds where exact numbers could be long, and at last exact values.

    Args:
        game: The game whose values are compared.
        tolerance: The error that the comparison allows.
        is_relative: It is a share of the value.
        scope: The positions that matter, if not all.
        last_digit: The unit of the last digit of the number that they are compared with, on the tolerance's scale.
    """
    if game.objective.is_irrational:
        yield from _irrational_narrowing(game, tolerance, is_relative, scope)
    has_many_steps = game.objective.step_count > TUNING.long_steps
    is_long = game.move_count - game.choice_count > TUNING.long_moves or (has_many_steps and game.has_chance)
    is_long |= game.neighbourhood is not None and game.move_count > TUNING.small_moves  # its weights are long
    if is_long and not game.objective.is_irrational:
        scale = Fraction(1) if is_relative else game.largest_reward or Fraction(1)
        finest = (tolerance or last_digit) / TUNING.tightening**2
        if not tolerance and finest < scale * TUNING.finest_gap:  # so long a number is most likely meant exactly
            finest = scale
        gap = min(scale * TUNING.first_gap, tolerance / 8 or scale)
        while gap >= min(scale * TUNING.last_gap, finest):
            yield Precision(gap, is_relative, scope)
            gap /= TUNING.tightening
    yield None


def _irrational_narrowing(
    game: Game, tolerance: Fraction, is_relative: bool, scope: Array | None
) -> Iterator[Precision]:
    """Bounds are dear here, so the first are coarse. Without a tolerance they are relative, to tell the signs too."""
    is_relative = is_relative or not tolerance
    gap = min(tolerance / 4 or TUNING.default_gap, Fraction(1, 4))
    if game.players:  # their bounds cost far more with each digit
        yield from (Precision(coarse, is_relative, scope) for coarse in (1000 * gap, 30 * gap) if coarse < 1)
    elif gap < TUNING.default_gap / TUNING.tightening:  # doubles may not get so far, and still refute the claim
        yield Precision(TUNING.default_gap, is_relative, scope)
    for digits in TUNING.more_digits:
        yield Precision(gap / 10**digits, is_relative, scope)


def last_digit_of(numbers: Enclosure, is_relative: bool) -> Fraction:
    """The finest unit in which some of `numbers` is written: absolutely, or as a share of that number."""
    reduced = numbers.low.reduced()
    return Fraction(1, max(ints.magnitude(reduced.num if is_relative else reduced.den), 1))
