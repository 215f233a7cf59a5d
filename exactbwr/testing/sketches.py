"""Small games as nested lists, which are easy to draw, shrink and rearrange."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena, coprime_weights
from exactbwr.core.rationals import Rationals
from exactbwr.model.game import Game


class Step(NamedTuple):
    target: int
    reward: Fraction | int
    weight: int  # positive, and proportional to the probability


class Place(NamedTuple):
    owner: int
    choices: list[list[Step]]


Sketch = list[Place]


def to_sketch(game: Game) -> Sketch:
    steps = list(map(Step, game.targets.tolist(), game.rewards, game.weights.tolist()))
    choices = [steps[a:b] for a, b in zip(game.move_starts, game.move_starts[1:], strict=False)]
    return [Place(owner, [choices[c] for c in game.choices(v)]) for v, owner in enumerate(game.owners.tolist())]


def to_game(sketch: Sketch, start: int = 0) -> Game:
    """Positions are named by their indices."""
    choices = [choice for place in sketch for choice in place.choices]
    targets, rewards, weights = zip(*(step for choice in choices for step in choice), strict=True)
    move_starts = ints.offsets(list(map(len, choices)))
    arena = Arena(
        np.array([place.owner for place in sketch], dtype=np.int8),
        ints.offsets([len(place.choices) for place in sketch]),
        move_starts,
        ints.integers(targets),
        coprime_weights(ints.integers(weights), move_starts),
        Rationals.of(rewards),
    )
    return Game.on(arena, start=start)


def renumbered(sketch: Sketch, kept: list[int], stand_in: int | None = None) -> Sketch:
    """The `kept` positions in that order. Moves to any other go to `stand_in`."""
    new: dict[int | None, int] = {old: index for index, old in enumerate(kept)}
    return [
        Place(owner, [[s._replace(target=new[s.target if s.target in new else stand_in]) for s in c] for c in choices])
        for owner, choices in map(sketch.__getitem__, kept)
    ]
