"""The policy that a table of Q-values stands for."""

from dataclasses import replace

import numpy as np

from exactbwr.core.arena import RANDOM
from exactbwr.core.rationals import Rationals
from exactbwr.model.answer import Answer


def with_greedy_policy(answer: Answer) -> Answer:
    """Unless the answer has a policy, it picks evenly among the best choices of each row that is whole."""
    game, table = answer.game, answer.q_values
    assert table is not None
    if game.objective.q_terms(game) is None:
        note = "this objective does not fix the Q-values, so only the policy is judged"
        answer = replace(answer, q_values=None, notes=(*answer.notes, note))
    if answer.choices is not None:
        return answer
    worth = {choice: table.numbers.ends(entry)[0] for entry, choice in enumerate(table.places.tolist())}
    is_best = np.zeros(game.choice_count, dtype=np.int64)
    for position in np.flatnonzero(game.owners != RANDOM).tolist():
        choices, owner = game.choices(position), int(game.owners[position])
        if all(choice in worth for choice in choices):
            best = max(owner * worth[choice] for choice in choices)
            is_best[choices] = [owner * worth[choice] == best for choice in choices]
    counts = np.add.reduceat(is_best, game.first_choices)
    has_tie = (counts[~game.decided_positions] > 1).any()
    note = "the table's greedy policy is judged" + ", which picks evenly among ties" * bool(has_tie)
    mixture = Rationals(is_best, np.maximum(counts, 1)[game.choice_sources])
    return replace(answer.mixing(mixture), notes=(*answer.notes, note))
