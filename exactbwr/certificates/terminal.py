"""A mean payoff that is earned only at absorbing positions is a sum. proofs_notes/reductions.md proves it."""

from dataclasses import replace

import numpy as np

from exactbwr.certificates.problems import Average, TotalReward
from exactbwr.core.arena import RANDOM
from exactbwr.core.rationals import Rationals


def as_sum(problem: Average) -> tuple[TotalReward, Rationals] | None:
    """The sum that pays an absorbing position's reward once, on entering it; and each position's own such reward.

    A position is absorbing if all its moves are loops with one reward. None if any other move has a reward, if
    the rewards have both signs, or if the choices have durations.
    """
    arena, first_moves = problem.arena, problem.arena.graph[0][:-1]
    is_loop = arena.targets == arena.move_sources
    if problem.durations is not None or arena.rewards.num[~is_loop].any():
        return None
    rewards = arena.rewards[first_moves]
    is_same = (arena.rewards - rewards[arena.move_sources]).num == 0
    is_absorbing = np.logical_and.reduceat(is_loop & is_same, first_moves)
    if arena.rewards.num[~is_absorbing[arena.move_sources]].any():
        return None
    entering = TotalReward(replace(arena, rewards=rewards[arena.targets]), is_absorbing)
    return None if entering.gainer == RANDOM else (entering, rewards)
