"""The paper's constants. Each formula takes Fractions, or SymPy's symbols when it is to be proved."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from exactbwr.core.arena import RANDOM
from exactbwr.core.errors import LimitError
from exactbwr.model.game import Game
from exactbwr.model.numbers import readable

_LONGEST_POWER = 1_000_000  # bits of p^k


@dataclass(frozen=True)
class Size:
    """n positions, k of them random, and the least probability p of a move. 2^k and p^k are fields of their own, so
    that a proof can treat them as free."""

    n: Any
    k: Any
    p: Any
    two_k: Any
    p_k: Any

    @staticmethod
    def at(n: int, k: int, p: Fraction) -> "Size":
        if k * p.denominator.bit_length() > _LONGEST_POWER:
            raise LimitError(f"with k = {k:,} random positions the paper's constants pass {_LONGEST_POWER:,} bits")
        return Size(n, k, p, 2**k, p**k)

    @staticmethod
    def of(game: Game) -> "Size":
        """Of a BWR-game. Parallel moves count apart, and without chance p is 1."""
        p = game.probabilities.min() if game.has_chance else Fraction(1)
        return Size.at(game.size, int(np.count_nonzero(game.owners == RANDOM)), p)

    def __str__(self) -> str:
        return f"n = {self.n:,}, k = {self.k:,}, p_min = {readable(self.p)}"

    def delta(self, x: Any, largest: Any) -> Any:
        """Equation (6): how far a value moves if no probability moves by more than x <= p/2."""
        n, k, q = self.n, self.k, self.two_k / self.p_k
        return (x * n**2 * q / 2 * (x * n * k * (k + 1) * q + 3 * k + 1) + x * n) * largest

    def linear_bound(self, x: Any, reward_range: Any) -> Any:
        """S1, the same with no n and no power of p. It is not the paper's; see proofs_notes/stronger-bounds.md."""
        return 11 * self.k * x * reward_range / (20 * self.p)

    @property
    def least_frequency(self) -> Any:
        """Lemma 8, with k for λ: of a move that is used at all in the long run."""
        return self.p_k**2 * self.p / self.n

    def absolute_step(self, epsilon: Any) -> Any:
        """Lemma 5: how far the probabilities may be rounded."""
        return epsilon * self.p_k / (8 * self.two_k * self.n**2 * (3 * self.k + 1))

    def relative_scale(self, epsilon: Any) -> Any:
        """θ of Algorithm 1: the largest reward that 𝔸 sees."""
        return 2 * (1 + epsilon) * (3 + 2 * epsilon) / (epsilon * self.least_frequency)

    def relative_step(self, epsilon: Any) -> Any:
        """Algorithm 1: how far the probabilities may be rounded."""
        return self.p_k**2 / (2 * self.two_k * self.n**2 * (self.k + 2) ** 2 * self.relative_scale(epsilon))


def uniform_scale(n: int, step: Any) -> Any:
    """The largest reward that 𝔸 sees in Algorithm 2."""
    return 2 * (1 + step) ** 2 * n / step


def uniform_step(epsilon: Any, calls: Any) -> Any:
    """ε' of Algorithm 2: ln(1 + ε) / 3h, with the rational lower bound 2ε / (2 + ε) for the logarithm."""
    return 2 * epsilon / ((2 + epsilon) * 3 * calls)


def round_errors(step: Fraction, calls: int) -> list[Fraction]:
    """Claim 5's ε_i, from the first round to the last."""
    return [((1 + step) * (1 + 2 * step)) ** later * (1 + step) - 1 for later in reversed(range(calls))]


def cap(largest: int) -> int:
    """What rewards are lowered to after a round. It must be the ceiling: the floor breaks both algorithms."""
    return -(-largest // 2)


def ceil_log2(number: Fraction | int) -> int:
    """The least B >= 0 with 2^B >= number."""
    return max(-(-number.numerator // number.denominator) - 1, 0).bit_length()
