"""The sum of the rewards until a target, or for ever if the play misses it."""

from dataclasses import dataclass
from typing import Any, Self

from exactbwr.core.arena import RANDOM, Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.integers import Array
from exactbwr.core.objectives.objective import JsonFields, Lister, Objective
from exactbwr.core.problems import Prover
from exactbwr.core.problems.termination import Termination
from exactbwr.core.problems.total_reward import TotalReward
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True, eq=False)
class UntilGoal(Objective):
    """Rewards count only until the play reaches `goal`. The subclasses differ in what a play pays that never does."""

    goal: Array

    def decided_positions(self, size: int) -> Array:
        return self.goal

    def to_json(self, listed: Lister) -> dict[str, Any]:
        return {"targets": listed(self.goal)}


@dataclass(frozen=True, eq=False)
class Total(UntilGoal):
    json_type = "total"

    def premise(self, arena: Arena) -> Termination | None:
        problem = TotalReward(arena, self.goal)
        return problem.termination() if problem.gainer == RANDOM else None

    def values(self, arena: Arena, prove: Prover) -> Enclosure:
        return prove(TotalReward(arena, self.goal))

    def q_terms(self, arena: Arena) -> tuple[Rationals, int]:
        return arena.expected_rewards, 1

    def describe(self) -> str:
        return "the total reward until the targets, if any is reached" if self.goal.any() else "the total reward"

    @classmethod
    def from_json(cls, keys: JsonFields, arena: Arena) -> Self:
        return cls(keys.positions("targets", required=False))
