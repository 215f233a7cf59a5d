"""The console output of one run of Storm or Tempest."""

import re
from collections.abc import Iterator
from dataclasses import replace

from exactbwr.core.errors import InputError
from exactbwr.formats.logs.reported import EXACT, MIXED_TRUTH, NO_RESULT, Reported, throughout
from exactbwr.formats.logs.sections import sections_of
from exactbwr.formats.logs.storm_options import StormOptions
from exactbwr.model.numbers import extended

_VERSION = re.compile(r"Storm\S* (\d{1,9})\.(\d{1,9})")
_COMMAND = "Command line arguments:"
_STATES = re.compile(r"States:\s*(\d{1,30})\b")
_PROPERTY = re.compile(r'Model checking property\s+(?:"([^"]*)":)?(.*?)(?:\.\.\.)?')
_OTHER_TASK = re.compile(r"Computing .*\.\.\.")  # such as a stationary distribution, which also has a result
_RESULT = re.compile(r"Result(?P<aborted> till abort)?\s*(?:\((?P<states>.*)\))?\s*:(?P<value>.*)")
_INITIAL = re.compile(r"(for )?initial states?")
_FILTER_STATES = re.compile(r"for '(.*)' states")
_ERROR = re.compile(r"(?:ERROR(?: \([^()]*\))?:|failed,)\s*(.*)")
_REMARK = re.compile(r"\([^()]*\)")
_DECIMAL = re.compile(r"\d[.eE]")
_INEXACT_METHOD = "does not guarantee exact results"


def is_log(lines: list[str]) -> bool:
    """Whether these lines are of Storm or Tempest."""
    return any(line.startswith(_COMMAND) or _PROPERTY.fullmatch(line) for line in lines)


def read(lines: list[str], source: str) -> Iterator[Reported]:
    """One entry for each property that the run started on, and for each further one on its command line.

    Args:
        lines: Those of one run, stripped.
        source: The log's name.
    """
    command_line = next((line.removeprefix(_COMMAND) for line in lines if line.startswith(_COMMAND)), "")
    options = StormOptions(command_line)
    run = replace(_settings(lines, options, source), command_line=command_line)
    sections = sections_of(lines, _PROPERTY, end=_OTHER_TASK)
    for header, body in sections:
        reported = replace(run, name=header[1], formula=header[2].strip())
        yield _with_result(reported, body, options.is_exact)
    for text in options.planned_properties[len(sections) :]:
        yield replace(run, formula=text, problem=NO_RESULT)


def _settings(lines: list[str], options: StormOptions, source: str) -> Reported:
    """What all the results of the run have in common."""
    counts = (int(match[1]) for line in lines if (match := _STATES.match(line)))
    run = Reported(
        source,
        "storm",
        problem=options.change,
        constants=options.constants,
        states=next(counts, None),  # a later count is that of a quotient
        written=options.written_properties,
        uncertainty_resolution=options.uncertainty_resolution,
    )
    banner = _VERSION.match(lines[0])
    version = (int(banner[1]), int(banner[2])) if banner else ()
    try:
        return replace(run, digits=options.digits(version), tolerances=options.tolerances())
    except InputError as error:
        return replace(run, problem=str(error))


def _with_result(reported: Reported, body: list[str], is_exact_run: bool) -> Reported:
    result = next(filter(None, map(_RESULT.fullmatch, body)), None)
    if result is None:
        error = next(filter(None, map(_ERROR.fullmatch, body)), None)
        return replace(reported, problem=f"the tool failed: {error[1]}" if error else NO_RESULT)

    reported = _with_value(reported, _REMARK.sub("", result["value"]).strip())
    if result["aborted"]:
        return replace(reported, problem="the run was aborted, so this is only an intermediate value")
    if result["states"] and not _INITIAL.fullmatch(result["states"]):
        states = _FILTER_STATES.fullmatch(result["states"])
        reported = replace(reported, filter_states=states[1] if states else result["states"])

    is_rational = is_exact_run or "/" in reported.value or "(approx." in result["value"]
    if not is_rational or _DECIMAL.search(reported.value):
        return reported
    if any(_INEXACT_METHOD in line for line in body):
        return replace(reported, digits=None)
    return replace(reported, digits=None, tolerances=throughout(EXACT))


def _with_value(reported: Reported, text: str) -> Reported:
    """Storm lists the values of a few states in braces, and gives the range of many in brackets."""
    reported = replace(reported, value=text, lists_states=text.startswith(("{", "[")))
    if not (text.startswith("{") and text.endswith("}")) or text == MIXED_TRUTH:
        return reported
    entries = {entry.strip() for entry in text[1:-1].split(",")}
    if entries in ({"true"}, {"false"}):
        return replace(reported, value=entries.pop())
    try:
        ordered = sorted(entries, key=extended)
    except InputError as error:
        return replace(reported, problem=f"the value: {error}")
    if len(ordered) > 2:
        reported = replace(reported, notes=("of the values that Storm lists, the least and the greatest are judged",))
    return replace(reported, value=f"[{ordered[0]},{ordered[-1]}]")
