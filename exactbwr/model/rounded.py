"""Which of a model's numbers stand for irrational ones, and how closely."""

from typing import NamedTuple

from exactbwr.core.game import BareGame
from exactbwr.core.integers import Array

FIRST_BITS = 128  # a question that needs more gets twice as many, again and again
GUARD_BITS = 8  # each number has so many more, for what dividing by a total and multiplying by a duration lose

ROUNDED_NOTE = "irrational numbers are held as close fractions, and all bounds allow for the difference"


class Rounded(NamedTuple):
    """The moves of a model with irrational probabilities or rates."""

    bits: int
    choices: Array  # per choice: whether one of its probabilities or rates was rounded
    is_final: bool = False  # the model was read in rounded form; its rewards are rounded there too, and not refined

    @staticmethod
    def of(game: BareGame) -> "Rounded | None":
        if game.neighbourhood is None:
            return None
        return Rounded(game.neighbourhood.bits, game.neighbourhood.is_rounded[game.choice_sources], is_final=True)
