"""The headline races: from a public model's file to the checked answer."""

import json
import sys
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import exactbwr
from benchmarks import storm
from benchmarks.races import EXACTBWR, Row, Setting
from benchmarks.timing import command, limited

Question = dict[str, Any]

_LEAST_STATES, _SHORT_BITS, _FLOAT_ERROR = 100_000, 256, 1e-3
_LARGER = {  # the same models under larger constants: the property, the constants, and the number of states
    "crowds.prism": ("positive", "TotalRuns=6,CrowdSize=15", 2_464_168),
    "stream.jani": ("exp_buffertime", "N=1000", 1_502_501),
    "zeroconf.prism": ("correct_max", "N=1000,K=8,reset=false", 1_870_338),
}
_HUGE = ("crowds.prism", "TotalRuns=6,CrowdSize=20", 10_633_591)


def _questions(setting: Setting) -> list[Question]:
    if setting.questions is None:
        return []
    folder = setting.questions.parents[1]
    listed = [q for q in json.loads(setting.questions.read_bytes()) if q["states"] >= _LEAST_STATES]
    listed = [q | {key: q[key] and str(folder / q[key]) for key in ("file", "props")} for q in listed]
    for name, (prop, constants, states) in _LARGER.items():
        paths = next(({key: q[key] for key in ("file", "props")} for q in listed if q["file"].endswith(name)), None)
        listed += [paths | {"name": prop, "constants": constants, "states": states}] if paths else []
    return listed


def _one_per_model(questions: list[Question]) -> list[Question]:
    """The first that is listed."""
    return list({question["file"]: question for question in reversed(questions)}.values())[::-1]


def _title(question: Question) -> str:
    parts = (Path(question["file"]).name, question["constants"], question["name"], f"{question['states']:,} states")
    return ", ".join(filter(None, parts))


def _model(question: Question, build: bool) -> Any:
    return exactbwr.load_model(question["file"], props=question["props"], constants=question["constants"], build=build)


def _ours(question: Question, **how: Any) -> Any:
    return _model(question, build=False).ask(question["name"], brief=True, **how).bounds[0]


def _agree(ours: Any, theirs: str | None, error: float) -> bool | None:
    if ours is None or theirs is None:
        return None
    if isinstance(ours, bool | float):
        return str(ours) == theirs
    return abs(Fraction(theirs) - ours) <= error * abs(ours)


def _is_short(question: Question) -> bool:
    return "value" in question and max(map(len, str(question["value"]).split("/"))) * 10 / 3 < _SHORT_BITS


def _warm_up(questions: list[Question]) -> None:
    """Load the compiled kernels, so that each forked run starts in a warm process."""
    for question in _one_per_model([q for q in questions if q["states"] < 400_000]):
        _ours(question, precision="1e-6", relative=True)


def from_file(setting: Setting) -> Iterator[Row]:
    _warm_up(questions := _questions(setting))
    for question in questions:
        title, floats = _title(question), limited(partial(storm.result, question))
        ours = limited(partial(_ours, question, precision="1e-6", relative=True))
        yield Row("bounds", title, ours.seconds, floats.seconds, _agree(ours.result, floats.result, _FLOAT_ERROR))
        if _is_short(question):
            ours = limited(partial(_ours, question))
            yield Row("short", title, ours.seconds, floats.seconds, _agree(ours.result, floats.result, _FLOAT_ERROR))


def exact_mode(setting: Setting) -> Iterator[Row]:
    _warm_up(questions := _questions(setting))
    for question in _one_per_model([question for question in questions if "value" in question]):
        if (theirs := limited(partial(storm.result, question, exact=True))).result is not None:
            ours = limited(partial(_ours, question))
            yield Row("exact", _title(question), ours.seconds, theirs.seconds, _agree(ours.result, theirs.result, 0))


def building(setting: Setting) -> Iterator[Row]:
    _warm_up(questions := _questions(setting))
    for question in _one_per_model([question for question in questions if "rabin" not in question["file"]]):
        ours = limited(lambda question=question: _model(question, build=True).size)
        theirs = limited(partial(storm.state_count, question))
        yield Row("building", _title(question), ours.seconds, theirs.seconds, None)


def _our_command(question: Question) -> list[object]:
    options = {"--prop": question["name"], "--props": question["props"], "--const": question["constants"]}
    words = [word for option in options.items() if option[1] for word in option]
    return [EXACTBWR, "solve", question["file"], *words, "--brief", "--precision", "1e-6", "--relative"]


def commands(setting: Setting) -> Iterator[Row]:
    """Of the models that both tools finish quickly."""
    questions = [q for q in _questions(setting) if not any(slow in q["file"] for slow in ("cluster", "resource"))]
    large, log = [question for question in questions if question["states"] >= 1_000_000], setting.folder / "log"
    _warm_up(questions)
    for question in _one_per_model([question for question in questions if question not in large]) + large:
        ours = command(_our_command(question), log)
        theirs = command([sys.executable, storm.__file__, json.dumps(question)], log)
        memory = f"{ours.seconds - theirs.seconds:+.2f} s; {ours.result:,.0f} MiB against {theirs.result:,.0f} MiB"
        group = "large command" if question in large else "command"
        yield Row(group, _title(question), ours.seconds, theirs.seconds, None, memory)
    for question in (question for question in large if question["file"].endswith(_HUGE[0])):
        question = question | {"constants": _HUGE[1], "states": _HUGE[2]}
        ours = command(_our_command(question), log)
        yield Row("alone", _title(question), ours.seconds, float("nan"), None, f"bounds in {ours.result:,.0f} MiB")
