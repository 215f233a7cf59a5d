"""A table of transitions, as a CSV file."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from exactbwr.formats import files
from exactbwr.formats.models.bwr_json import owner_code
from exactbwr.model.arena import RANDOM, WHITE
from exactbwr.model.errors import InputError, located, quoted
from exactbwr.model.game import Game
from exactbwr.model.listing import Listing

REQUIRED, OPTIONAL = ("state", "next_state", "probability"), ("action", "reward", "owner")

Row = tuple[str, Sequence[Any]]  # where it stands, and its cells; an empty cell is ""


def read(path: Path, format: str | None) -> Game:
    return from_rows(read_rows(path))


def read_rows(path: files.PathLike) -> list[Row]:
    """The rows that are not empty. Cells are separated by commas, or by what the first line uses instead."""
    text = files.read_text(path).decode()
    first_line = text.lstrip().partition("\n")[0]
    reader = csv.reader(
        io.StringIO(text), delimiter=max(",;\t", key=first_line.count), skipinitialspace=True, strict=False
    )
    try:
        rows = [(f"line {reader.line_num}", [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    if not (rows := [row for row in rows if any(row[1])]):
        raise InputError("it is empty")
    return rows  # type: ignore[return-value]


def column_name(heading: Any) -> str:
    return "_".join(str(heading).lower().replace("-", " ").split())


def records(
    rows: Sequence[Row], required: Sequence[str], optional: Sequence[str]
) -> Iterable[tuple[str, dict[str, Any]]]:
    """Each row after the headings, by column. A column without a heading, such as pandas' index, is left out."""
    headings = list(map(column_name, rows[0][1]))
    named = [heading for heading in headings if heading]
    if len(set(named)) < len(named) or not set(required) <= set(named) <= {*required, *optional}:
        wanted = f"{', '.join(required)}, and optionally {', '.join(optional)}"
        raise InputError(f"the columns must be {wanted}, each once; but they are {quoted(named, 200)}")
    for place, cells in rows[1:]:
        record = dict(zip(headings, [*cells, *[""] * len(headings)], strict=False))
        if any(cell != "" for cell in cells[len(headings) :]):
            raise InputError(f"{place}: it has more cells than there are columns; is a comma a decimal point?")
        if missing := [name for name in required if record[name] == ""]:
            raise InputError(f"{place}: the {missing[0]} is missing")
        yield place, record


def from_rows(rows: Sequence[Row]) -> Game:
    """The first state is the start. Without owners, White makes every decision."""
    transitions, owners = list(records(rows, REQUIRED, OPTIONAL)), dict[str, int]()
    for place, row in transitions:
        with located(place):
            state = str(row["state"])
            owner = WHITE if "action" in row else RANDOM
            if "owner" in row:
                owner = owners[state] if row["owner"] == "" and state in owners else owner_code(state, row["owner"])
            if owners.setdefault(state, owner) != owner:
                raise InputError(f"the state {quoted(state)} has two owners")
    listing = Listing(owners, places=[place for place, _ in transitions])
    for place, row in transitions:
        with located(place):
            if str(row["next_state"]) not in owners:
                raise InputError(
                    f"the state {quoted(row['next_state'])} has no row; to end there, give it one to itself"
                )
            reward, action = row.get("reward", ""), str(row.get("action", ""))
            listing.add(str(row["state"]), str(row["next_state"]), reward or 0, row["probability"], action or 0)
    return Game.listed(listing, next(iter(owners), None))
