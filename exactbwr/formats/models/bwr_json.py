"""exactbwr's own JSON game."""

from dataclasses import replace
from itertools import repeat
from pathlib import Path
from types import NoneType
from typing import Any

from exactbwr.formats import files
from exactbwr.formats.objective_json import objective_from_json
from exactbwr.model.arena import OWNER_CODES
from exactbwr.model.errors import InputError, located, quoted
from exactbwr.model.game import Game
from exactbwr.model.listing import Listing

_REQUIRED, _OPTIONAL = ("from", "to"), ("reward", "probability", "choice")
_KEYS = frozenset(_REQUIRED + _OPTIONAL)


def read(path: Path, format: str | None) -> Game:
    with files.without_collection():
        return from_json(files.parse_json(files.read_text(path)))


def from_json(document: Any) -> Game:
    """A game from the parsed form of its JSON file.

    Args:
        document: A dict with `positions` and `moves`, and optionally `start` and `objective`.

    Raises:
        InputError: It is no valid game. The message names the move or the position.

    >>> from_json({"positions": {"a": "white"}, "moves": [{"from": "a", "to": "a"}]}).size
    1
    """
    files.require_keys(document, ("positions", "moves"), ("start", "objective"))
    if not isinstance(document["positions"], dict) or not isinstance(document["moves"], list):
        raise InputError('"positions" must map names to owners, and "moves" must be a list')
    owners, moves = document["positions"], document["moves"]
    listing = Listing({name: owner_code(name, owner) for name, owner in owners.items()})
    if not _are_well_formed(moves):
        for index, move in enumerate(moves):
            with located(f"move {index}"):
                files.require_keys(move, _REQUIRED, _OPTIONAL)
                if not isinstance(choice := move.get("choice"), str | None):
                    raise InputError(f"a choice's name is a string, not {quoted(choice)}")
    listing.columns = tuple(_column(moves, key, 0 if key == "reward" else None) for key in _REQUIRED + _OPTIONAL)
    game = Game.listed(listing, document.get("start"))
    with located("objective"):
        return replace(game, objective=objective_from_json(document.get("objective", "mean-payoff"), game))


def _are_well_formed(moves: list[Any]) -> bool:
    if not set(map(type, moves)) <= {dict}:
        return False
    shapes = set(map(tuple, moves))
    if not all(set(_REQUIRED) <= set(keys) <= _KEYS for keys in shapes):
        return False
    return not any("choice" in keys for keys in shapes) or set(map(type, _column(moves, "choice"))) <= {str, NoneType}


def _column(moves: list[dict[str, Any]], key: str, default: Any = None) -> list[Any]:
    return list(map(dict.get, moves, repeat(key), repeat(default)))


def owner_code(name: str, owner: Any) -> int:
    code = OWNER_CODES.get(owner.strip().lower()) if isinstance(owner, str) else None
    if code is None:
        raise InputError(f'position {quoted(name)}: the owner is "white", "black" or "random", not {quoted(owner)}')
    return code
