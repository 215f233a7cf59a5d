"""The console output of one run of PRISM or PRISM-games."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from exactbwr.core.errors import InputError
from exactbwr.formats.logs.command_line import parse_assignments
from exactbwr.formats.logs.prism_constants import missing_constants, with_constants
from exactbwr.formats.logs.prism_options import PrismOptions
from exactbwr.formats.logs.reported import EXACT, NO_RESULT, Reported, Tolerance, throughout
from exactbwr.formats.logs.sections import sections_of
from exactbwr.model.labelled import Kind
from exactbwr.model.numbers import fraction, infinity_sign

_COMMAND = "Command line:"
_TYPE = re.compile(r"Type:\s*(?:\w+ \()?(\w+)\)?")  # early versions print "Probabilistic (DTMC)"
_WITH_INTERVALS = {"IDTMC": Kind.DTMC, "IMDP": Kind.MDP}
_KINDS = {kind.name: kind for kind in Kind} | _WITH_INTERVALS
_LIST = re.compile(r"\d+ propert(y|ies):")
_LISTED = re.compile(r"\((\d{1,9})\) (.*)")
_NAMED = re.compile(r'\s*(?:"([^"]*)":)?\s*(.*)')
_HEADER = re.compile(r"(?:(?:Parametric m|M)odel checking|Simulating(?P<several> \d+ properties)?):(?P<property>.*)")
_CONSTANTS = re.compile(r"(?:Model|Property) constants:(.*)")
_REFERENCE = re.compile(r'\{"[^"]*"\}|"([^"]+)"')  # a name in braces is that of a reward
_STATES = re.compile(r"States:\s*(\d{1,30})\b")
_RESULT = re.compile(r"Result\s*(?:\(.*?\))?\s*:(.*)")
_ERROR = re.compile(r"Error:\s*(.*)")
_ERROR_BOUND = re.compile(r"\+/- ([^\s;,)]+)|\| < ([^\s)]+)\) >")  # the second is an old version's APMC
_DETAILS = "Simulation result details:"
_DECIMAL = re.compile(r"\d[.eE]")
_ESTIMATE = "a simulation is held to its confidence interval, which misses the truth by chance now and then"


def read(lines: list[str], source: str) -> list[Reported]:
    """One entry for each result, and one for each property that was to be checked and has none.

    Args:
        lines: Those of one run, stripped.
        source: The log's name.
    """
    command_line = next((line.removeprefix(_COMMAND) for line in lines if line.startswith(_COMMAND)), "")
    options = PrismOptions(command_line)
    run = _settings(lines, options, source)
    found: list[Reported] = []
    states = run.states
    for header, body in sections_of(lines, _HEADER):
        if header[0].startswith("Simulating"):
            found += _simulated(run, header, body, options)
        else:
            stated = replace(_stating(run, header["property"]), states=_state_count(_until_outcome(body), states))
            found.append(_checked(stated, body, options))
        states = _state_count(body, states)

    listed = {number: _stating(run, text) for number, text in _listed(lines)}
    for number, planned in listed.items():
        if options.selects(number, planned.name):
            found += _unreached(planned, found, options)
    named = {entry.name: entry.formula for entry in listed.values() if entry.name is not None}
    return [replace(reported, references=_references(reported.formula, named)) for reported in found]


def _unreached(planned: Reported, found: list[Reported], options: PrismOptions) -> list[Reported]:
    """An entry for each set of constants under which the run never started on a property."""
    same_formula = (reported for reported in found if reported.formula == planned.formula)
    started = [entry for entry in same_formula if entry.name == planned.name or entry.is_simulated]  # that has no name
    return [replace(planned, constants=own, problem=NO_RESULT) for own in missing_constants(started, options)]


def _settings(lines: list[str], options: PrismOptions, source: str) -> Reported:
    """What the results of the run have in common. Early versions build the model before the first property."""
    types = [match[1] for line in lines if (match := _TYPE.fullmatch(line))]
    kind = _KINDS.get(types[0]) if types else None
    first = next((place for place, line in enumerate(lines) if _HEADER.fullmatch(line)), 0)
    run = Reported(
        source,
        "prism",
        problem=options.change(is_chain=kind is not None and kind.is_chain),
        states=_state_count(lines[:first], None),
        kind=options.forced_kind or kind,
        has_intervals=any(name in _WITH_INTERVALS for name in types),
    )
    try:
        return replace(run, tolerances=throughout(options.tolerance()))
    except InputError as error:
        return replace(run, problem=str(error))


def _listed(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The numbered properties at the top of the log."""
    is_in_list = False
    for line in lines:
        if is_in_list and (entry := _LISTED.fullmatch(line)):
            yield int(entry[1]), entry[2]
        else:
            is_in_list = bool(_LIST.fullmatch(line))


def _stating(run: Reported, text: str) -> Reported:
    """`text` is a property, perhaps with its name."""
    named = _NAMED.match(text)
    assert named is not None
    return replace(run, name=named[1], formula=named[2])


def _state_count(lines: list[str], earlier: int | None) -> int | None:
    """Of the model that is in use after `lines`. A second count for one build is that of a quotient or a product."""
    count = earlier
    for line in lines:
        if line.startswith("Building model"):
            count = None
        elif count is None and (match := _STATES.match(line)):
            count = int(match[1])
    return count


def _checked(reported: Reported, body: list[str], options: PrismOptions) -> Reported:
    reported = with_constants(reported, _listed_constants(body), options)
    result = next(filter(None, map(_RESULT.fullmatch, body)), None)
    if result is None:
        return _failed(reported, body)
    reported = _with_value(reported, result[1])
    is_rational = options.is_exact or "(exact)" in result[1] or "/" in reported.value
    if is_rational and not _DECIMAL.search(reported.value):
        return replace(reported, tolerances=throughout(EXACT))
    return reported


def _simulated(run: Reported, header: re.Match[str], body: list[str], options: PrismOptions) -> Iterator[Reported]:
    """One simulation serves several properties, or one property under several constants. `Results:` then lists them."""
    run = replace(run, states=None, is_simulated=True, notes=(_ESTIMATE,))
    constants = _listed_constants(body)
    texts = _block(body) if header["several"] else [header["property"]]
    entries = [with_constants(_stating(run, text), constants, options) for text in texts]

    if "Results:" in body:
        for line in _block(body[body.index("Results:") + 1 :]):
            key, _, result = line.rpartition(" : ")
            if header["several"]:
                entry = with_constants(_stating(run, key), constants, options)
            else:
                entry = with_constants(_stating(run, texts[0]), constants | parse_assignments(key), options)
            yield _with_estimate(entry, result, "")
    elif len(entries) == 1 and (single := next(filter(None, map(_RESULT.fullmatch, body)), None)):
        details = next((line for line in body if line.startswith(_DETAILS)), "")
        yield _with_estimate(entries[0], single[1], details)
    else:
        yield from (_failed(entry, body) for entry in entries)


def _block(lines: list[str]) -> list[str]:
    """The lines up to the first that is blank or lists constants."""
    ends = (place for place, line in enumerate(lines) if not line or _CONSTANTS.fullmatch(line))
    return lines[: next(ends, len(lines))]


def _failed(reported: Reported, body: list[str]) -> Reported:
    error = next(filter(None, map(_ERROR.fullmatch, body)), None)
    return replace(reported, problem=f"the tool failed: {error[1]}" if error else NO_RESULT)


def _with_value(reported: Reported, text: str) -> Reported:
    """Remarks follow the value in parentheses. An error bound among them replaces the precision of the run."""
    value, _, remarks = text.strip().partition(" (")
    return _with_error_bound(replace(reported, value=value), remarks)


def _with_estimate(reported: Reported, text: str, details: str) -> Reported:
    """The precision of the run says nothing about a simulation. Early versions give its error among the details."""
    estimate = _with_error_bound(_with_value(reported, text), details)
    if estimate.value in ("true", "false") or _ERROR_BOUND.search(text + details):
        return estimate
    return replace(estimate, tolerances={})


def _with_error_bound(reported: Reported, remarks: str) -> Reported:
    match = _ERROR_BOUND.search(remarks)
    if match is None or infinity_sign(reported.value):
        return reported
    try:
        bound = fraction(match[1] or match[2])
    except InputError:  # it is infinite, or not a number
        return replace(reported, tolerances={})
    if not bound:  # all samples were equal, but their sum was still rounded
        return reported
    return replace(reported, tolerances=throughout(Tolerance(bound, is_relative=False)))


def _listed_constants(body: list[str]) -> dict[str, str]:
    """Those with one value. A simulation lists the whole range of a constant that it goes through."""
    constants: dict[str, str] = {}
    for match in filter(None, map(_CONSTANTS.fullmatch, _until_outcome(body))):
        constants |= parse_assignments(match[1])
    return {name: value for name, value in constants.items() if ":" not in value}


def _until_outcome(body: list[str]) -> list[str]:
    """The lines before the result or the error. A build after that is for the next constants."""
    return list(takewhile(lambda line: not (_RESULT.fullmatch(line) or _ERROR.fullmatch(line)), body))


def _references(formula: str, named: dict[str, str]) -> dict[str, str]:
    """The `named` properties that a formula uses, directly or through others."""
    used: dict[str, str] = {}
    waiting = [formula]
    while waiting:
        for name in _REFERENCE.findall(waiting.pop()):
            if name in named and name not in used:
                used[name] = named[name]
                waiting.append(named[name])
    return used
