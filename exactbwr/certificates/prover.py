"""What a reduction may ask for: the values of a problem. And what a proof of them shows."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from exactbwr.certificates.induction import induce
from exactbwr.certificates.problems import (
    Average,
    GainBias,
    Induction,
    InductionProof,
    Potential,
    Problem,
    Proof,
    Sides,
    TotalReward,
)
from exactbwr.certificates.rules import violations
from exactbwr.certificates.terminal import as_sum
from exactbwr.core import limits
from exactbwr.core.arena import WHITE, Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals

_RULES = {
    "a": "rule (a), E[g(next)] {0} g(here)",
    "b": "rule (b), E[reward + h(next)] {0} g(here) + h(here)",
    "c": "rule (c), that x is 0 at final and at infinite positions, and that only an open sum is infinite",
    "d": "rule (d), E[reward + x(next)] {0} x(here)",
    "e": "rule (e), that the play makes progress",
    "f": "rule (f), that the payoff stays infinite",
}


class Prover(Protocol):
    def __call__(self, problem: Problem, *, exactly: bool = False) -> Enclosure:
        """Proven values of `problem`: bounds, unless they are wanted `exactly`."""


class BrokenProof(InputError):
    """A proof breaks a rule at a position of its problem, and perhaps at one of its choices."""

    def __init__(self, cause: str, position: int | None = None, choice: int | None = None) -> None:
        super().__init__(cause)
        self.position, self.choice = position, choice


def reaching(arena: Arena, goal: Array, is_final: Array, prove: Prover, *, exactly: bool = False) -> Enclosure:
    """The probability that the first final position is in `goal`: a sum, with the reward 1 for entering the goal."""
    entering = replace(arena, rewards=Rationals(goal[arena.targets] * 1))
    return prove(TotalReward(entering, is_final), exactly=exactly).plus(goal * 1)


def proved(problem: Problem, proof: Proof, name: str = "value") -> Enclosure:
    """What `proof` shows about the values of `problem`. Messages call them `name`.

    Raises:
        BrokenProof: It shows nothing.
    """
    match problem, proof:
        case Induction(), InductionProof(places):
            if places is not None and not 0 <= places <= limits.DIGITS:
                raise BrokenProof(f"the places of an induction are from 0 to {limits.DIGITS:,}")
            return induce(problem, places)
        case Average(), Sides(GainBias() as lower, GainBias() | None as upper):
            _require_rules(problem, Sides(lower, upper), name)
            return _enclosure(lower.gain, None if upper is None else upper.gain, None)
        case Average(), Sides(Potential()) if terminal := as_sum(problem):
            entering, own_rewards = terminal
            return proved(entering, proof, name).plus(own_rewards)
        case TotalReward(), Sides(Potential() as below, Potential() | None as above):
            _require_rules(problem, Sides(below, above), name)
            is_infinite = below.levels > 0
            if above is not None and not np.array_equal(is_infinite, above.levels > 0):
                raise BrokenProof(f"the two bounds on {name} are not infinite at the same positions")
            infinite = (problem.gainer * is_infinite).astype(np.int8)
            return _enclosure(below.values, None if above is None else above.values, infinite)
        case _:
            raise BrokenProof(f"the proof of {name} is of the wrong kind for this objective")


def _enclosure(low: Rationals, high: Rationals | None, infinite: Array | None) -> Enclosure:
    return Enclosure.exactly(low, infinite) if high is None else Enclosure.between(low, high, infinite)


def _require_rules(problem: Average | TotalReward, proof: Sides[GainBias] | Sides[Potential], name: str) -> None:
    arena = problem.arena
    for bound, _ in proof.by_players():
        _require_shape(arena, bound)
    for player, rule, is_broken in violations(problem, proof):
        side, sign = ("lower", ">=") if player == WHITE else ("upper", "<=")
        choice = int(is_broken.argmax())
        position = int(arena.choice_sources[choice])
        cause = f"the {side} bound on {name} breaks {_RULES[rule].format(sign)}"
        raise BrokenProof(cause, position, choice - int(arena.choice_starts[position]))


def _require_shape(arena: Arena, bound: GainBias | Potential) -> None:
    require_strategy(arena, bound.strategy)
    vectors = [bound.gain, bound.bias] if isinstance(bound, GainBias) else [bound.values]
    for vector in vectors:
        if len(vector) != arena.size or vector.num.dtype.kind not in "iO" or not np.all(vector.den > 0):
            raise BrokenProof(f"a bound does not have one rational for each of the {arena.size:,} positions")
    for naturals in [bound.ranks, bound.levels] if isinstance(bound, Potential) else []:
        if len(naturals) != arena.size or naturals.dtype.kind != "i" or (naturals < 0).any():
            raise BrokenProof(
                f"a bound does not have a natural rank and level for each of the {arena.size:,} positions"
            )


def require_strategy(arena: Arena, strategy: Array) -> None:
    if len(strategy) != arena.size or strategy.dtype.kind != "i":
        raise BrokenProof(f"a strategy does not have one entry for each of the {arena.size:,} positions")
    if (wrong := (strategy < 0) | (strategy >= np.diff(arena.choice_starts))).any():
        raise BrokenProof("a strategy names no choice of it", int(wrong.argmax()))
