"""The sum of the rewards until a target, and an infinity if the play misses it."""

from dataclasses import dataclass
from typing import Any, Self

from exactbwr.core.arena import RANDOM, Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.integers import Array
from exactbwr.core.objectives.objective import JsonFields, Lister
from exactbwr.core.objectives.total import UntilGoal
from exactbwr.core.problems import Prover
from exactbwr.core.problems.termination import Termination
from exactbwr.core.problems.total_reward import TotalReward
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True, eq=False)
class RewardUntil(UntilGoal):
    missed: int = 1  # the sign of that infinity

    json_type = "reward-until"

    @classmethod
    def with_sign_of_rewards(cls, arena: Arena, goal: Array, among: Array | bool = True) -> Self:
        """Missing the goal is -inf if some reward is negative and none is positive, `among` some positions."""
        signs = arena.rewards.signs()[arena.at_sources(among & ~goal)]
        has_only_costs = (signs < 0).any() and not (signs > 0).any()
        return cls(goal, missed=-1 if has_only_costs else 1)

    def premise(self, arena: Arena) -> Termination | None:
        problem = TotalReward(arena, self.goal, self.missed)
        has_costs = ((arena.rewards.num < 0) & arena.at_sources(~self.goal)).any()
        # With rewards of both signs, or with costs where a miss is worth +inf, every play has to reach the goal.
        if problem.gainer == RANDOM or (self.missed > 0 and has_costs):
            return problem.termination()
        return None

    def values(self, arena: Arena, prove: Prover) -> Enclosure:
        return prove(TotalReward(arena, self.goal, self.missed))

    def q_terms(self, arena: Arena) -> tuple[Rationals, int]:
        return arena.expected_rewards, 1

    def describe(self) -> str:
        return f"the reward until the targets, or {self._infinity} if they are missed"

    def to_json(self, listed: Lister) -> dict[str, Any]:
        return super().to_json(listed) | {"missed": self._infinity}

    @property
    def _infinity(self) -> str:
        return "inf" if self.missed > 0 else "-inf"

    @classmethod
    def from_json(cls, keys: JsonFields, arena: Arena) -> Self:
        goal = keys.positions("targets")
        if not keys.has("missed"):
            return cls.with_sign_of_rewards(arena, goal)
        return cls(goal, missed=1 if keys.one_of("missed", "inf", "-inf") == "inf" else -1)
