"""The results in a console log of Storm, Tempest, PRISM or PRISM-games, or in a CSV of `property,value`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Literal

from exactbwr.core.errors import InputError
from exactbwr.formats import files
from exactbwr.formats.models.table import column_name, read_rows
from exactbwr.model.messages import located, quoted
from exactbwr.model.numbers import extended, fraction

_COMMAND = re.compile(r"Command line( arguments)?:(.*)")
_CONSTANTS = re.compile(r"(?:Model|Property) constants:(.*)")
_STATES = re.compile(r"States:\s*(\d{1,30})\b")
_STORM_PROPERTY = re.compile(r'Model checking property\s+(?:"([^"]*)":)?(.*?)(?:\.\.\.)?')
_PRISM_PROPERTY = re.compile(r'(?:Model checking|Simulating):\s*(?:"([^"]*)":)?(.*)')
_RESULT = re.compile(r"Result\s*(\(.*?\))?\s*:(.*)")
_DECIMAL = re.compile(r"(?<![\d/.])(?=\d*\.\d|\d+[eE])[\d.]+(?:[eE][-+]?\d{1,4})?")

_PRECISION = re.compile(r"\s--?(?:\w+:)?(?:precision|epsilon|eps|e)\s+'?([\d.][\d.eE+-]*)")
_STORM_CONSTANTS = re.compile(r"""\s--?const(?:ants)?\s+('[^']*'|"[^"]*"|\S+)""")
_FEWEST_DIGITS = 6  # that any version of these tools prints

Family = Literal["storm", "prism"]


@dataclass(frozen=True)
class Reported:
    """One result, with what its log says about it."""

    source: str
    family: Family | None = None  # Tempest is a Storm, and PRISM-games a PRISM
    name: str | None = None
    formula: str = ""
    value: str = ""
    rounding: Fraction = Fraction(0)  # half a unit of the last printed digit
    constants: dict[str, str] = field(default_factory=dict)
    states: int | None = None
    precision: Fraction | None = None
    is_absolute: bool = False  # that precision
    is_exact: bool = False  # the tool ran in its exact mode
    is_at_start: bool = True  # Storm does not print a property's filter, but it does say this


def read_log(path: files.PathLike) -> list[Reported]:
    """The results, in order.

    Raises:
        InputError: The file cannot be read, or holds no result.
    """
    with located(path):
        lines = [line.strip() for line in files.read_source_text(path).splitlines()]
        if any(_STORM_PROPERTY.fullmatch(line) or _PRISM_PROPERTY.fullmatch(line) for line in lines):
            found = _with_rounding(list(_from_console(lines, Reported(str(path)))))
        elif Path(path).suffix.lower() in (".csv", ".tsv") or re.search(r"(?i)property", "".join(lines)[:200]):
            found = list(_from_table(path))
        else:
            found = []
        if not found:
            raise InputError("it holds no result of Storm, Tempest, PRISM or PRISM-games, nor rows of property,value")
    return found


def _from_console(lines: list[str], blank: Reported) -> Iterator[Reported]:
    """A file may hold several runs, and one run of PRISM several builds."""
    run = current = blank
    for line in lines:
        if match := _COMMAND.fullmatch(line):
            run = current = _run(blank, match[2], is_storm=bool(match[1]))
        elif match := _CONSTANTS.fullmatch(line):
            current = replace(current, constants=current.constants | _pairs(match[1]))
        elif line.startswith("Building model"):
            run, current = replace(run, states=None), replace(current, states=None)
        elif (match := _STATES.match(line)) and run.states is None:  # a later count is that of a quotient
            run, current = replace(run, states=int(match[1])), replace(current, states=int(match[1]))
        elif match := _STORM_PROPERTY.fullmatch(line):
            current = replace(run, family="storm", name=match[1], formula=match[2].strip())
        elif match := _PRISM_PROPERTY.fullmatch(line):
            current = replace(run, family="prism", name=match[1], formula=match[2].strip())
        elif (match := _RESULT.fullmatch(line)) and current.formula:
            is_at_start = current.family == "prism" or "initial" in (match[1] or "initial")
            yield replace(current, value=_value(match[2]), is_at_start=is_at_start)
            current = run


def _run(blank: Reported, arguments: str, is_storm: bool) -> Reported:
    """PRISM's command line may have ranges of constants, but it prints their values with each result."""
    given = _STORM_CONSTANTS.search(arguments) if is_storm else None
    precision = _PRECISION.search(arguments)
    return replace(
        blank,
        constants=_pairs(given[1].strip("'\"")) if given else {},
        precision=fraction(precision[1]) if precision else None,
        is_absolute=bool(re.search(r"\s--?(\w+:)?abs(olute)?\b", arguments)),
        is_exact=bool(re.search(r"\s--?exact(?!\s+floats)\b", arguments)),
    )


def _pairs(text: str) -> dict[str, str]:
    parts = (part.partition("=") for part in text.split(",") if part.strip())
    return {name.strip(): value.strip() for name, _, value in parts}


def _value(text: str) -> str:
    """Without the remarks. Storm lists the values of a few initial states, where PRISM gives their range."""
    text = re.sub(r"\([^()]*\)", "", text).strip()
    if not (text.startswith("{") and text.endswith("}")):
        return text
    entries = [entry.strip() for entry in text[1:-1].split(",")]
    if set(entries) <= {"true", "false"}:
        return "false" if "false" in entries else "true"
    return f"[{min(entries, key=extended)},{max(entries, key=extended)}]"


def _with_rounding(results: list[Reported]) -> list[Reported]:
    """A tool drops the zeros at the end, so its 0.5 has as many digits as its longest number."""
    decimals = [[Decimal(text) for text in _decimals(result.value)] for result in results]
    digits = max([_FEWEST_DIGITS, *(len(number.as_tuple().digits) for own in decimals for number in own)])
    units = [[Fraction(10) ** (number.adjusted() + 1 - digits) for number in own if number] for own in decimals]
    halves = [max(own, default=Fraction(0)) / 2 for own in units]
    return [replace(result, rounding=half) for result, half in zip(results, halves, strict=True)]


def _decimals(value: str) -> list[str]:
    """Those numbers that are not integers or fractions."""
    return [text for text in _DECIMAL.findall(value) if text.count(".") <= 1]


def _from_table(path: files.PathLike) -> Iterator[Reported]:
    """Without headings, the columns are the property and the value. Any further column is a constant."""
    rows = read_rows(path)
    headings = [str(cell) for cell in rows[0][1]]
    kinds = [{"prop": "property", "result": "value"}.get(name, name) for name in map(column_name, headings)]
    if "property" in kinds:
        rows = rows[1:]
    else:
        headings = kinds = ["property", "value"]
    if kinds.count("property") != 1 or kinds.count("value") != 1:
        raise InputError(f"it needs the columns property and value, each once; but they are {quoted(headings, 200)}")
    for place, cells in rows:
        record = dict(zip(kinds, cells, strict=False))
        if any(cells[len(kinds) :]) or not record.get("property") or not record.get("value"):
            raise InputError(f"{place}: expected a property and a value; put a cell that has a comma in quotes")
        units = (Fraction(10) ** int(Decimal(text).as_tuple().exponent) for text in _decimals(record["value"]))
        others = zip(headings, kinds, cells, strict=False)
        yield Reported(
            str(path),
            formula=record["property"],
            value=record["value"],
            rounding=max(units, default=Fraction(0)) / 2,
            constants={name: cell for name, kind, cell in others if kind not in ("", "property", "value") and cell},
        )
