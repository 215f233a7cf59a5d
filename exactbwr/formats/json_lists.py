"""The lists of a certificate."""

from typing import Any

from exactbwr.core import integers as ints
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.model.numbers import read_column


def listed(parent: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(entries := parent[key], list):
        raise InputError(f"{key} must be a list")
    return entries


def numbers_in(parent: dict[str, Any], key: str) -> Rationals:
    return read_column(listed(parent, key), lambda index: f"{key}, entry {index}")[0]


def integers_in(parent: dict[str, Any], key: str) -> Array:
    entries = listed(parent, key)
    if set(map(type, entries)) != {int} or ints.magnitude(column := ints.integers(entries)) > 2**62:
        raise InputError(f"{key} must list integers of at most 62 bits")
    return column
