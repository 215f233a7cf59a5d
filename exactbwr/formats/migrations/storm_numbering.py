"""The order of states in a certificate of version 1, for a program with several initial states.

Storm built those models, and listed their initial states as its SMT solver happened to find them. An order is only a
hint: it renumbers the game at hand, and the certificate's digest shows whether it is the right one.
"""

import math
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.errors import UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.formats import files
from exactbwr.formats.loading import read_program
from exactbwr.formats.models.stormpy_models import labelled_model
from exactbwr.language.exploration.explorer import explore
from exactbwr.language.exploration.initial import initial_valuations
from exactbwr.language.scope import parse_constants
from exactbwr.model.game import Game
from exactbwr.model.names import Listed, Naming
from exactbwr.model.origin import ProgramFile

# Past either of these, Storm is asked for its order.
_MOST_PERMUTED = 6  # initial states
_TRIED_STATES = 200_000  # in all their orders together


class UnknownOrder(UnsupportedError):
    """The certificate may well be valid."""


def with_digest(game: Game, digest: object) -> Game:
    """`game` in the order of states that gives `digest`, or as it is if there is none.

    Raises:
        UnknownOrder: There are too many orders to try, and stormpy is not installed.
    """
    if game.digest == digest or game.origin.program is None:
        return game
    for names in _orders(game.origin.program, game.size):
        order = [game.find(name) for name in names]
        if len(order) != game.size or set(order) != set(range(game.size)):
            break  # the file is no longer that of this game
        old_positions = np.array(order)
        arena = _renumbered(game, old_positions)
        if arena.digest == digest:
            return Game.on(arena, Naming(Listed(list(game.names.at(old_positions)))), origin=game.origin)
    return game


def _renumbered(arena: Arena, order: Array) -> Arena:
    """Position i is the former `order[i]`. Each choice lists its moves by ascending targets."""
    choices, choice_starts = ints.segment_entries(arena.choice_starts, order)
    moves, move_starts = ints.segment_entries(arena.move_starts, choices)
    targets = order.argsort()[arena.targets]
    moves = moves[np.lexsort((targets[moves], ints.segment_of(move_starts)))]
    owners = arena.owners[order]
    return Arena(owners, choice_starts, move_starts, targets[moves], arena.weights[moves], arena.rewards[moves])


def _orders(file: ProgramFile, size: int) -> Iterator[Iterable[str]]:
    """The states' names, in each order that Storm may have had."""
    program = read_program(file.path, file.language, parse_constants(dict(file.constants)))
    initial = initial_valuations(program)
    if len(initial) > _MOST_PERMUTED or math.factorial(len(initial)) * size > _TRIED_STATES:
        yield _storms_order(file)
        return
    for rows in permutations(initial):
        yield explore(program, initial=np.array(rows)).states


def _storms_order(file: ProgramFile) -> Iterable[str]:
    if find_spec("stormpy") is None:
        raise UnknownOrder(
            "the certificate is for another game, or it has Storm's order of this model's many initial states; "
            'to tell which, install the extra "storm"'
        )
    import stormpy

    with TemporaryDirectory() as folder:  # Storm reads only plain files
        copy = Path(folder, "model")
        copy.write_bytes(files.read_text(file.path))
        try:
            if file.language == "jani":
                program, _ = stormpy.parse_jani_model(str(copy))
            else:
                program = stormpy.parse_prism_program(str(copy), prism_compatibility=True, simplify=False)
            if file.constants:
                program, _ = stormpy.instantiate_constants(program, ",".join(map("=".join, file.constants)), [])
            built = stormpy.build_model[stormpy.Rational](program, options=stormpy.BuilderOptions(build_full=True))
        except Exception:  # Storm has no common class of errors. What it cannot build has no such certificate.
            return ()
    return labelled_model(built).naming.valuations or ()
