"""Models with intervals, from the file to bounds: against Storm's floats, and against the same model without."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import stormpy

from benchmarks.from_file import FLOAT_ERROR, Question, agree, listed, our_bound, row_of
from benchmarks.races import Row, Setting
from benchmarks.timing import limited

_INTERVAL = re.compile(r"\[([^\[\],]*),([^\[\],]*)\](?=\s*:)")
_NATURE = re.compile(r"(min|max)=\?")  # the last direction is nature's
_MODES = {"min": stormpy.UncertaintyResolutionMode.MINIMIZE, "max": stormpy.UncertaintyResolutionMode.MAXIMIZE}


def _without_nature(prop: str) -> str:
    """In a chain the one direction stays, which changes nothing."""
    return re.sub(r"(min|max)(min|max)=\?", r"\1=?", prop)


def _storms_result(question: Question) -> str:
    program = stormpy.parse_prism_program(question["file"], prism_compatibility=True)
    properties = stormpy.parse_properties(_without_nature(question["name"]), program)
    if question["constants"]:
        program, properties = stormpy.instantiate_constants(program, question["constants"], properties)
    model = stormpy.build_model[stormpy.Interval](program, properties)
    mode = _MODES[_NATURE.findall(question["name"])[0]]
    found = stormpy.model_checking(model, properties[0], only_initial_states=True, uncertainty_resolution_mode=mode)
    return str(found.get_value(model.initial_states[0]))


def _with_midpoints(question: Question, folder: Path) -> Question:
    """The midpoints of a listed model's intervals must sum to 1."""
    path = folder / Path(question["file"]).name
    path.write_text(_INTERVAL.sub(r"((\1)+(\2))/2", Path(question["file"]).read_text(encoding="utf-8")), "utf-8")
    return question | {"file": str(path), "name": _without_nature(question["name"])}


def intervals(setting: Setting) -> Iterator[Row]:
    """A question's `name` is the text of its property."""
    if setting.intervals is None:
        return
    bound = partial(our_bound, precision="1e-6", relative=True)
    for question in listed(setting.intervals):
        plain = _with_midpoints(question, setting.folder)
        bound(question)  # so that the forked runs start in a warm process
        ours, without = limited(partial(bound, question)), limited(partial(bound, plain))
        theirs = limited(partial(_storms_result, question))
        family = Path(question["file"]).stem
        has_agreed = agree(ours.result, theirs.result, FLOAT_ERROR, absolute=1e-6)
        yield row_of("intervals", question, ours, theirs, has_agreed)._replace(family=family)
        yield row_of("without intervals", question, ours, without, None)._replace(family=family)
