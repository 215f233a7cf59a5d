"""Carrying a round's switches further by value iteration, from each changed position back to those that lead to it.

Strategy iteration moves news one position a round, and a round costs a linear solve. This moves it along whole paths,
however the positions are numbered and whoever owns them.
"""

from typing import Any

import numpy as np

from exactbwr.chains.arithmetic import Floats
from exactbwr.core.arena import WHITE
from exactbwr.core.integers import Array
from exactbwr.graphs.attractors import Graph
from exactbwr.runtime.kernels import Vector, filled, helper, kernel
from exactbwr.solver.iteration import Evaluation
from exactbwr.solver.tuning import TUNING


class Propagation:
    """For one run of strategy iteration. The longer that run has lasted, the more work a propagation is allowed."""

    def __init__(self, floats: Floats) -> None:
        self.floats, self.graph, self.rounds = floats, Graph(floats.game), 0

    def carried_on(self, current: Evaluation[Array], improved: Vector) -> Vector:
        """A policy that builds on `improved`. While only Black switches, White keeps still, so Black still replies."""
        self.rounds += 1
        if self.rounds < TUNING.plain_rounds:
            return improved
        updates = min(1 + self.rounds // TUNING.rounds_per_update, TUNING.updates)
        floats, game, (chain, gain, bias) = self.floats, self.floats.game, current
        switched = np.flatnonzero(np.asarray(improved) != chain.policy)
        deciders = floats.deciders
        if not (deciders[switched] == WHITE).any():
            deciders = np.minimum(deciders, 0)
        forgone = (gain + floats.leak * bias)[game.choice_sources]
        excess = floats.rewards - (forgone if floats.durations is None else forgone * floats.durations)
        values = bias + (gain - gain[0]) * TUNING.gain_weight
        tolerances = (floats.tolerance(values) + floats.slack, floats.relative_noise)
        arena = (deciders, floats.choice_starts, floats.move_starts, floats.targets, floats.probabilities, excess)
        backward = (*self.graph.entering, game.choice_sources)
        policy: Vector = _propagate(switched, *arena, *backward, values, improved.copy(), updates, *tolerances)
        return policy


@kernel
def _propagate(
    changed: Vector,
    deciders: Vector,
    choice_starts: Vector,
    move_starts: Vector,
    targets: Vector,
    probabilities: Vector,
    rewards: Vector,
    entering_starts: Vector,
    entering: Vector,
    sources: Vector,
    x: Vector,
    policy: Vector,
    updates: int,
    tolerance: float,
    relative_tolerance: float,
) -> Any:
    """Update each waiting position. It wakes its predecessors if it switches, or at its first `updates` changes."""
    size = len(x)
    queue, is_waiting, counts = filled(size, 0), filled(size, False), filled(size, 0)
    head, tail = 0, 0
    for v in changed:
        queue[tail], is_waiting[v], tail = v, True, tail + 1
    while head < tail and head < 4 * updates * size:
        v, head = queue[head % size], head + 1
        is_waiting[v] = False
        before = policy[v]
        enough = tolerance + relative_tolerance * abs(x[v])
        best = _lead(before, v, move_starts, targets, probabilities, rewards, x)
        for choice in range(choice_starts[v], choice_starts[v + 1] if deciders[v] else 0):
            if choice != before:
                lead = _lead(choice, v, move_starts, targets, probabilities, rewards, x)
                if (lead - best) * deciders[v] > enough:
                    best, policy[v] = lead, choice
        x[v] += best
        if abs(best) > enough and (counts[v] < updates or policy[v] != before):
            counts[v] += 1
            for place in range(entering_starts[v], entering_starts[v + 1]):
                u = sources[entering[place]]
                if not is_waiting[u] and u != v:
                    queue[tail % size], is_waiting[u], tail = u, True, tail + 1
    return policy


@helper
def _lead(
    choice: int, v: int, move_starts: Vector, targets: Vector, probabilities: Vector, rewards: Vector, x: Vector
) -> Any:
    """By how much x(v) changes if `choice` is made until the play leaves v. A mere loop is made once."""
    total, leaving = rewards[choice], 0.0
    for move in range(move_starts[choice], move_starts[choice + 1]):
        if targets[move] != v:
            total += probabilities[move] * (x[targets[move]] - x[v])
            leaving += probabilities[move]
    return total / leaving if leaving else total
