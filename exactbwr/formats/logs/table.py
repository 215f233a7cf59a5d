"""A CSV of `property,value`."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from exactbwr.core.errors import InputError
from exactbwr.formats.files import PathLike
from exactbwr.formats.logs.reported import DEFAULT, NO_RESULT, Reported, throughout
from exactbwr.formats.models.table import column_name, read_rows
from exactbwr.model.messages import quoted

_SYNONYMS = {"prop": "property", "result": "value"}


def read(path: PathLike, digits: int | None) -> Iterator[Reported]:
    """Without headings, the columns are the property and the value. Any further column is a constant.

    A later row of headings starts another table, as in files that were joined.

    Args:
        path: The file.
        digits: The significant digits that its numbers were rounded to; None if they mean what is written.

    Raises:
        InputError: A column is missing or repeated, or a row has no property or too many cells.
    """
    headings = kinds = ["property", "value"]
    for number, (place, cells) in enumerate(read_rows(path)):
        own_kinds = [_SYNONYMS.get(name, name) for name in map(column_name, cells)]
        if "property" in own_kinds and (number == 0 or "value" in own_kinds):
            headings, kinds = list(cells), own_kinds
            _require_columns(headings, kinds)
            continue
        record = dict(zip(kinds, cells, strict=False))
        if _has_stray_cell(kinds, cells) or not record.get("property"):
            raise InputError(f"{place}: expected a property and a value; put a cell that has a comma in quotes")
        columns = zip(headings, kinds, cells, strict=False)
        yield Reported(
            str(path),
            formula=record["property"],
            value=record.get("value", ""),
            problem=None if record.get("value") else NO_RESULT,
            digits=digits,
            tolerances=throughout(DEFAULT),
            constants={name: cell for name, kind, cell in columns if cell and kind not in ("", "property", "value")},
        )


def _require_columns(headings: list[str], kinds: list[str]) -> None:
    if kinds.count("property") != 1 or kinds.count("value") != 1:
        raise InputError(f"it needs the columns property and value, each once; but they are {quoted(headings, 200)}")
    named = list(filter(None, headings))
    if len(set(named)) < len(named):
        raise InputError(f"a column is repeated: {quoted(headings, 200)}")


def _has_stray_cell(kinds: list[str], cells: Sequence[str]) -> bool:
    """Whether a cell has no heading, as after a decimal comma. Before the value that is allowed, for pandas' index."""
    after_value = kinds.index("value") + 1
    return any(cell and not kind for kind, cell in zip_longest(kinds[after_value:], cells[after_value:]))
