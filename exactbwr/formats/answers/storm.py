"""Storm's JSON exports: a scheduler, or values."""

from typing import Any

from exactbwr.formats.answers.alignment import ASK_FOR_MODEL, Alignment
from exactbwr.formats.files import require_keys
from exactbwr.model import integers as ints
from exactbwr.model.answer import Answer
from exactbwr.model.errors import InputError, UnsupportedError, located
from exactbwr.model.numbers import fraction


def read(entries: list[Any], alignment: Alignment) -> Answer:
    values, chosen = [], []
    for number, entry in enumerate(entries):
        with located(f"entry {number}"):
            require_keys(entry, ("s",), ("c", "v", "l", "m"))
            if "m" in entry:
                raise UnsupportedError("this scheduler has memory; exactbwr judges positional strategies")
            state = entry["s"]
            position = alignment.at_valuation(state) if isinstance(state, dict) else alignment.at_index(state)
            if "v" in entry:
                values.append((position, entry["v"]))
            if entry.get("c", "undefined") != "undefined":
                chosen.append((position, *_row_and_label(entry["c"])))
    is_indexed = alignment.listed is None and not isinstance(entries[0]["s"], dict)
    if is_indexed and values and alignment.game.numbered_by == "prism" and not chosen:
        notes: tuple[str, ...] = ("Storm's state indices were taken to be those of this file, which PRISM wrote",)
    else:
        notes = ()
    numbers = map(alignment.game.choice_number, _choices(chosen, alignment, is_indexed))
    parts = {
        "values": (ints.integers([position for position, _ in values]), [value for _, value in values]),
        "strategies": (ints.integers([position for position, *_ in chosen]), list(numbers)),
    }
    return Answer.of_parts(alignment.game, parts, notes)


def _row_and_label(options: Any) -> tuple[int, str | None]:
    if not isinstance(options, list) or not options:
        raise InputError('"c" must list a choice')
    for option in options:
        require_keys(option, ("index",), ("prob", "labels", "origin", "memory-updates"))
    likely = [option for option in options if fraction(option.get("prob", 1))]
    if len(likely) != 1 or fraction(likely[0].get("prob", 1)) != 1 or "memory-updates" in likely[0]:
        raise UnsupportedError("this scheduler is randomised or has memory; exactbwr judges pure positional strategies")
    row, labels = likely[0]["index"], likely[0].get("labels", [])
    if type(row) is not int or not isinstance(labels, list) or not all(isinstance(label, str) for label in labels):
        raise InputError('"index" must be an integer, and "labels" a list of names')
    return row, "".join(labels) or None


def _choices(chosen: list[tuple[int, int, str | None]], alignment: Alignment, is_indexed: bool) -> list[int]:
    """An index counts rows through the whole model, so it is trusted only if every one of them falls in its state."""
    numbers = []
    for position, row, label in chosen:
        model, state = alignment.in_source(position)
        if row not in model.choices(state) or (label and model.labels is not None and model.label(row) != label):
            break
        numbers.append(row - model.choices(state)[0])
    else:
        if alignment.source is not None:
            return [alignment.by_number(position, n, None) for (position, *_), n in zip(chosen, numbers, strict=True)]
        if is_indexed or alignment.game.numbered_by != "prism":
            return [row for _, row, _ in chosen]
    with located(f"the scheduler's rows are not this model's ({ASK_FOR_MODEL})"):
        if is_indexed:
            raise InputError("its states are numbered differently")
        return [alignment.by_label(position, label) for position, _, label in chosen]
