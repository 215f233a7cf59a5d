"""Whether a probability with a bound on the time is 0 or 1 depends on the graph alone, and bounds could not show it."""

from exactbwr.core.arena import Arena
from exactbwr.core.objectives import Objective, Reach, TimedReach
from exactbwr.language.reals.irrational import Real


def without_time(objective: Objective, arena: Arena, threshold: Real | None) -> Objective:
    """An objective with no bound on the time whose values compare alike with the `threshold`, or else this one.

    A delay may be shorter or longer than any positive time. So a target is possible in time if it is possible at all,
    and it is certain only if instant choices make it so. In no time, only those choices count anyway.
    """
    if not isinstance(objective, TimedReach) or objective.first:
        return objective
    stay, goal, is_negated = objective.stay, objective.goal, objective.is_negated
    never, always = (1, 0) if is_negated else (0, 1)  # the values if the target is never or always reached
    if objective.last == 0 or threshold == always:
        is_instant = objective.durations.num[arena.first_choices] == 0
        return Reach(stay & is_instant, goal, is_negated=is_negated)
    if threshold == never:
        return Reach(stay, goal, is_negated=is_negated)
    return objective
