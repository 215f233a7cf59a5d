"""The policy that a table of Q-values stands for."""

from dataclasses import replace

import numpy as np

from exactbwr.core.arena import RANDOM
from exactbwr.core.rationals import Rationals
from exactbwr.model.answer import Answer


def determines_policy(answer: Answer) -> bool:
    """False if the table has a tie between infinite entries. Picking evenly among those may well be finite."""
    game, table = answer.game, answer.q_values
    assert table is not None
    if answer.choices is not None or not game.has_q_values:
        return True
    sources = game.choice_sources[table.places]
    is_infinitely_good = (table.numbers.infinite * game.deciders[sources] > 0) & ~game.decided_positions[sources]
    return bool(np.bincount(sources[is_infinitely_good]).max(initial=0) <= 1)


def without_policy(answer: Answer) -> Answer:
    return replace(answer, notes=(*answer.notes, "infinite entries tie, so the table stands for no policy"))


def with_greedy_policy(answer: Answer) -> Answer:
    """Unless the answer has a policy, it picks evenly among the best choices of each row that is whole."""
    game, table = answer.game, answer.q_values
    assert table is not None
    if not game.has_q_values:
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
