"""How close bounds have to be."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.model.game import Game
from exactbwr.model.messages import located
from exactbwr.model.numbers import Number, fraction
from exactbwr.solver.tuning import TUNING


@dataclass(frozen=True)
class Precision:
    gap: Fraction
    is_relative: bool = False  # the gap is a share of the value
    scope: Array | None = None  # the positions that matter, if not all

    @staticmethod
    def of(gap: Number | None, relative: bool = False, scope: Array | None = None) -> "Precision | None":
        """From a user's arguments. None stands for exact values."""
        with located("precision"):
            if gap is None and relative:
                raise InputError("a relative one needs a number")
            if gap is not None and fraction(gap) <= 0:
                raise InputError("it must be positive")
        return None if gap is None else Precision(fraction(gap), relative, scope)

    @property
    def first_absolute_gap(self) -> Fraction:
        """What to aim for while the size of the values is unknown."""
        return self.gap / TUNING.tightening if self.is_relative else self.gap

    def is_met(self, values: Enclosure) -> bool:
        values = values if self.scope is None else values[self.scope]
        if values.is_exact:
            return True
        allowed = values.absolute().low * self.gap if self.is_relative else self.gap
        return not (values.high - values.low > allowed).any()

    def in_floats(self, estimates: Array, scale: Fraction) -> float:
        """The gap for values near `estimates`, both in units of `scale`. Zeros are taken to be known exactly."""
        if not self.is_relative:
            return float(min(self.gap / scale, Fraction(1)))
        sizes = np.abs(estimates if self.scope is None else estimates[self.scope])
        return float(min(self.gap, Fraction(1))) * float(sizes[sizes > 0].min(initial=sizes.max() or 1.0))


def narrowing(game: Game, tolerance: Fraction, is_relative: bool, scope: Array | None) -> Iterator[Precision | None]:
    """For deciding a comparison: ever narrower bounds where exact numbers could be long, and at last exact values."""
    has_many_steps = game.objective.step_count > TUNING.long_steps
    if game.move_count - game.choice_count > TUNING.long_moves or (has_many_steps and game.has_chance):
        scale = Fraction(1) if is_relative else game.largest_reward or Fraction(1)
        gap = min(scale * TUNING.first_gap, tolerance / 8 or scale)
        while gap >= scale * TUNING.last_gap:
            yield Precision(gap, is_relative, scope)
            gap /= TUNING.tightening
    yield None
