"""How many steps of a uniformised process fall into some time."""

import math
from fractions import Fraction
from typing import NamedTuple

from flint import arb, arf, ctx, fmpq

_GUARD_BITS = 64


class Poisson(NamedTuple):
    """The probabilities of `first`, `first` + 1, ... steps, rounded down to multiples of 2^-cutoff. The rest are 0."""

    mean: Fraction
    cutoff: int
    first: int
    weights: list[int]

    @staticmethod
    def of(mean: Fraction, cutoff: int) -> "Poisson":
        """From Arb's balls. The probabilities fall on either side of the mode."""
        if not mean:
            return Poisson(mean, cutoff, 0, [1 << cutoff])
        mode = math.floor(mean)
        with ctx.workprec(cutoff + 2 * mode.bit_length() + _GUARD_BITS):
            ball = arb(fmpq(mean.numerator, mean.denominator))
            peak = (mode * ball.log() - ball - arb(mode + 1).lgamma()).exp() * (1 << cutoff)
            above: list[int] = []
            probability = peak
            while (weight := rounded_down(probability.lower())) > 0:
                above.append(weight)
                probability *= ball / (mode + len(above))
            below: list[int] = []
            probability = peak * mode / ball
            while (weight := rounded_down(probability.lower())) > 0:
                below.append(weight)
                probability *= (mode - len(below)) / ball
        return Poisson(mean, cutoff, mode - len(below), below[::-1] + above)

    @property
    def end(self) -> int:
        """One more than the last number of steps that has a weight."""
        return self.first + len(self.weights)

    def weight(self, steps: int) -> int:
        return self.weights[steps - self.first] if self.first <= steps < self.end else 0

    def missing(self, at_start: Fraction, per_step: Fraction) -> Fraction:
        """The most that rounding the weights takes from a mean of values of at most at_start + steps * per_step."""
        mass = Fraction(sum(self.weights), 1 << self.cutoff)
        steps = Fraction(sum(count * weight for count, weight in enumerate(self.weights, self.first)), 1 << self.cutoff)
        return (1 - mass) * at_start + (self.mean - steps) * per_step


def most_steps(mean: Fraction, cutoff: int) -> int:
    """About `Poisson.of(mean, cutoff).end`, for judging the work in advance."""
    return math.ceil(mean) + math.isqrt(math.ceil(2 * mean * cutoff)) + cutoff // 3 + 1


def rounded_down(point: arb | arf) -> int:
    """The floor of a long float, or of a ball without a radius. This is far faster than `int`."""
    mantissa, exponent = map(int, point.man_exp())
    return mantissa << exponent if exponent >= 0 else mantissa >> -exponent
