"""What each choice is worth if both players play optimally after it: the Q-values."""

import numpy as np

from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import UnsupportedError
from exactbwr.core.objectives import Discounted, Objective, Reach, RewardUntil, Total, decided_positions
from exactbwr.core.rationals import Rationals
from exactbwr.model.game import Game


def has_choice_values(objective: Objective) -> bool:
    if isinstance(objective, Reach):
        return objective.first == 0 and objective.last is None
    return isinstance(objective, Total | RewardUntil | Discounted)


def choice_values(game: Game, values: Enclosure) -> Enclosure:
    """E[reward + factor * value(next)]; at a position where the payoff is settled, that position's value."""
    objective, sources = game.objective, game.choice_sources
    if not has_choice_values(objective):
        raise UnsupportedError(
            "Q-values are defined for a total, a discounted total or the chance of reaching a target"
        )
    is_open = ~decided_positions(objective, game.size)[sources]
    ahead = values.infinite[game.targets]
    infinite = (game.any_move(ahead > 0).astype(np.int8) - game.any_move(ahead < 0)) * is_open

    def worth(x: Rationals) -> Rationals:
        expected = (x[game.targets] * game.weights).sums(game.move_starts) / game.totals
        if isinstance(objective, Discounted):
            expected = expected * objective.factors
        if not isinstance(objective, Reach):
            expected = expected + game.expected_rewards
        return expected.where(is_open, x[sources]).masked(infinite == 0)

    if values.is_exact:
        return Enclosure.exactly(worth(values.low), infinite)
    return Enclosure.between(worth(values.low), worth(values.high), infinite)
