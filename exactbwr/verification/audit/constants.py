"""Which constants each result is judged under: its log's own, and those that the user gives, perhaps as ranges."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from exactbwr.core import limits
from exactbwr.core.errors import InputError
from exactbwr.formats.logs.ranges import parse_range
from exactbwr.formats.logs.reported import Reported
from exactbwr.language.scope import assignments
from exactbwr.model.messages import located, quoted
from exactbwr.model.numbers import exact_text, fraction


def parse_ranges(constants: str | Mapping[str, Any] | None) -> dict[str, list[str]]:
    """The values of each constant. A range is written as in PRISM."""
    pairs = list(constants.items()) if isinstance(constants, Mapping) else assignments(constants or "")
    ranges: dict[str, list[str]] = {}
    for name, value in pairs:
        with located(f"the constant {quoted(name.strip())}"):
            values = list(map(str, value)) if isinstance(value, range | list | tuple) else _values(str(value).strip())
            if ranges.setdefault(name.strip(), values) != values:
                raise InputError("it is given twice")
    return ranges


def _values(text: str) -> list[str]:
    if ":" not in text:
        return [text]
    values = parse_range(text)
    _require_few(values.count)
    return [exact_text(values.at(place)) for place in range(values.count)]


def under(result: Reported, ranges: Mapping[str, list[str]]) -> Iterator[Reported]:
    """The result, under each value of the constants that it lacks; or nothing, if its own are outside the ranges."""
    for name in result.constants.keys() & ranges.keys():
        if _key(result.constants[name]) not in map(_key, ranges[name]):
            return
    lacking = [name for name in ranges if name not in result.constants]
    for count, values in enumerate(itertools.product(*(ranges[name] for name in lacking)), 1):
        _require_few(count)
        yield replace(result, constants=result.constants | dict(zip(lacking, values, strict=True)))


def _key(text: str) -> object:
    try:
        return fraction(text)
    except InputError:
        return text.lower()


def _require_few(count: int) -> None:
    if count > limits.CONSTANT_SETS:
        raise InputError(f"the ranges give more than the limit of {limits.CONSTANT_SETS:,} sets of constants")
