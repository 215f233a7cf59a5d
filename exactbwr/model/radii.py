"""The radius of each choice's ball, as users give it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.model.messages import located
from exactbwr.model.numbers import fraction, read_column

if TYPE_CHECKING:
    from exactbwr.model.game import Game


def read_radii(game: Game, radius: Any) -> Rationals:
    """From one number, a list with one for each choice, or a table [state, action].

    A list or a table may leave out the positions that a converter added. Their radius is then 0.

    Raises:
        InputError: It has another shape, or a radius is no number from 0 on.
    """
    given = radius if isinstance(radius, np.ndarray) else np.array(radius, dtype=object)
    if not given.ndim:
        with located("the radius"):
            if (number := fraction(given[()])) < 0:
                raise InputError("it must not be negative")
        return Rationals.full(game.choice_count, number)
    listed = given if given.ndim == 1 else _by_choice(game, given)
    own_count = game.choice_starts[game.naming.state_count or game.size]
    if len(listed) not in (own_count, game.choice_count):
        raise InputError(f"the radius lists {len(listed):,} numbers for {own_count:,} {game.words.choice}s")

    def place(choice: int) -> str:
        return f"the radius at {game.place(game.choice_sources[choice])}"

    radii, _ = read_column(listed, place)
    if (radii < 0).any():
        raise InputError(f"{place(int((radii < 0).argmax()))} is negative")
    return radii.scattered(np.arange(len(listed)), game.choice_count)


def _by_choice(game: Game, table: Array) -> Array:
    """A cell for an action that its state lacks is ignored."""
    row_count, words = game.naming.state_count or game.size, game.words
    choices = np.arange(game.choice_starts[row_count])
    columns = np.array([game.choice_number(choice) for choice in choices.tolist()])
    shape = (row_count, int(columns.max()) + 1)
    if table.shape != shape:
        raise InputError(f"a table of radii is [{words.position}, {words.choice}], so {shape}; not {table.shape}")
    return np.asarray(table[game.choice_sources[choices], columns])
