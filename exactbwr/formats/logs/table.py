"""A CSV of `property,value`."""

from collections.abc import Iterator

from exactbwr.core.errors import InputError
from exactbwr.formats.files import PathLike
from exactbwr.formats.logs.reported import DEFAULT, NO_RESULT, Reported, throughout
from exactbwr.formats.models.table import column_name, read_rows
from exactbwr.model.messages import quoted

_SYNONYMS = {"prop": "property", "result": "value"}


def read(path: PathLike, digits: int | None) -> Iterator[Reported]:
    """Without headings, the columns are the property and the value. Any further column is a constant.

    Args:
        path: The file.
        digits: The significant digits that its numbers were rounded to; None if they mean what is written.

    Raises:
        InputError: A column is missing or repeated, or a row has no property or too many cells.
    """
    rows = read_rows(path)
    headings = [str(cell) for cell in rows[0][1]]
    kinds = [_SYNONYMS.get(name, name) for name in map(column_name, headings)]
    if "property" in kinds:
        rows = rows[1:]
    else:
        headings = kinds = ["property", "value"]
    if kinds.count("property") != 1 or kinds.count("value") != 1:
        raise InputError(f"it needs the columns property and value, each once; but they are {quoted(headings, 200)}")
    for place, cells in rows:
        record = dict(zip(kinds, cells, strict=False))
        if any(cells[len(kinds) :]) or not record.get("property"):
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
