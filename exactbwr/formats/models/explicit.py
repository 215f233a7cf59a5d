"""PRISM's explicit files and Storm's, which share the ending .tra: finding the files, their labels and states."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn, TypeVar

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.formats import files
from exactbwr.formats.models import explicit_tables as tables
from exactbwr.formats.models.draft import Draft
from exactbwr.formats.tokens import Tokens
from exactbwr.model.labelled import LabelledModel, Rewards, RewardStructure
from exactbwr.model.messages import located, quoted
from exactbwr.model.names import Written
from exactbwr.model.number_options import NumberOptions

T = TypeVar("T")
_SECTIONS = {
    b"transitions": "tra",
    b"states": "sta",
    b"labels": "lab",
    b"state rewards": "srew",
    b"transition rewards": "trew",
}


class _Part(NamedTuple):
    """A file beside the .tra, or a section of a .pexp."""

    role: str  # the ending that PRISM gives it
    structure: str  # for rewards: what tells their files apart, if the header names none
    place: str
    text: bytes

    def parsed(self, parse: Callable[..., T], *arguments: object) -> T:
        with located(self.place):
            return parse(self.text, *arguments)


def read(path: Path, format: str | None, options: NumberOptions) -> LabelledModel:
    text, *others = _sections(files.read_text(path))
    is_storm = tables.is_storm(text)
    parts = _section_parts(others) if others else _beside(path, is_storm)
    model = tables.transitions(text, options)
    added_loops = model.labels.pop("deadlock", ints.integers([]))
    structures: dict[str, list[_Part]] = defaultdict(list)
    for part in parts:
        if part.role == "lab":
            model.labels = part.parsed(_labels, model.size)
        elif part.role == "sta":
            model.valuations = part.parsed(read_states, model.size)
        else:
            structures[part.structure].append(part)
    if "init" not in model.labels:
        model.labels["init"] = ints.integers([0])
        origin = replace(model.origin, lacks_start=True)
        model.origin = origin.noting("no label says where play starts, so state 0 is the start")
    declared = model.labels.get("deadlock", added_loops[:0])
    if is_storm and model.size - 1 in np.setdiff1d(added_loops, declared):
        raise InputError(f"state {model.size - 1}, the last, has no move and no label deadlock; is the file cut short?")
    model.labels["deadlock"] = np.union1d(added_loops, declared)
    is_mixed = not is_storm and "" in structures and len(structures) > 1  # the files of two exports
    model.rewards = _structures(model, structures, is_storm, is_mixed)
    model.rewards_are_numbered = not is_storm and not is_mixed
    return model.finished(options)


def _sections(text: bytes) -> list[bytes]:
    """A .pexp falls apart at each run of comment lines that names a section."""
    runs = re.finditer(rb"\n[ \t]*#.*(?:\n\s*#.*)*", text)
    cuts = [run.start() for run in runs if _role(run[0]) not in (None, "tra") and text[: run.start()].strip()]
    return [text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def _role(text: bytes) -> str | None:
    title = re.search(rb"(?i)#\s*(transitions|states|labels|state rewards|transition rewards)\s*(\(|$|\n)", text)
    return _SECTIONS[title[1].lower()] if title else None


def _title(text: bytes) -> str | None:
    title = re.search(rb'(?i)#\s*Reward structure:?[ \t]*"(.*)"', text[:1000])
    return title[1].decode() if title else None


def _section_parts(sections: list[bytes]) -> list[_Part]:
    """A reward structure is its state rewards, its transition rewards, or the first and then the second."""
    parts, count = [], 0
    before: tuple[str, str | None] | None = None
    for text in sections:
        role, title = str(_role(text)), _title(text)
        if role in ("srew", "trew") and (role, before) != ("trew", ("srew", title)):
            count += 1
        parts.append(_Part(role, str(count), f"section {quoted(text.strip().splitlines()[0])}", text))
        before = role, title
    return parts


def _beside(path: Path, is_storm: bool) -> list[_Part]:
    """NAME.lab, .sta, .srew and .trew; NAME1.srew, NAME2.srew and so on; for Storm, NAME[.REWARD].state.rew."""
    stem = Path(path.stem).stem if path.suffix.lower() in files.COMPRESSED else path.stem
    pattern = rf"{re.escape(stem)}(\d*|\..+?)\.((?i:lab|sta|srew|trew|tra|state\.rew|trans\.rew))(?:\.gz|\.xz)?"
    matches = [match for other in sorted(path.parent.iterdir()) if (match := re.fullmatch(pattern, other.name))]
    found = [(m[1], {"state.rew": "srew", "trans.rew": "trew"}.get(m[2].lower(), m[2].lower()), m[0]) for m in matches]
    other_models = {key for key, role, _ in found if role == "tra" and key}
    rewarded = {key for key, role, _ in found if role in ("srew", "trew")} - other_models
    keys = [""] + (sorted(key for key in rewarded if key.startswith(".")) if is_storm else [])
    while not is_storm and str(len(keys)) in rewarded:
        keys.append(str(len(keys)))
    parts = []
    for key, role, name in sorted(
        (entry for entry in found if entry[0] in keys), key=lambda entry: keys.index(entry[0])
    ):
        if role in ("srew", "trew") or (role != "tra" and not key):
            with located(name):
                parts.append(_Part(role, key.lstrip("."), name, files.read_text(path.with_name(name))))
    return parts


def _structures(
    model: Draft, structures: dict[str, list[_Part]], is_storm: bool, is_mixed: bool
) -> list[RewardStructure]:
    """Where the files of two exports lie side by side, only a name that one of them has says which is meant."""
    names = [_structure_name(key if is_storm else "", members) for key, members in structures.items()]
    places = ", ".join(part.place for members in structures.values() for part in members)

    def refuse() -> NoReturn:
        raise InputError(f"cannot tell which rewards are meant among {places}; is one left from an earlier export?")

    return [
        RewardStructure(
            name,
            refuse if (names.count(name) > 1 if name else is_mixed) else partial(_rewards, model, members, is_storm),
        )
        for name, members in zip(names, structures.values(), strict=True)
    ]


def _structure_name(default: str, members: list[_Part]) -> str:
    names = {title for part in members if (title := _title(part.text))} or {default}
    if len(names) > 1 or len({part.role for part in members}) < len(members):
        raise InputError(f"cannot tell which rewards belong together among {', '.join(part.place for part in members)}")
    return names.pop()


def _rewards(model: Draft, members: list[_Part], is_storm: bool) -> Rewards:
    by_role = {"srew": ("states", tables.state_rewards), "trew": ("moves", tables.move_rewards)}
    rewards = {by_role[p.role][0]: p.parsed(by_role[p.role][1], model, not is_storm) for p in members}
    return Rewards(rewards.get("states"), rewards.get("choices"), rewards.get("moves"))


def _labels(text: bytes, size: int) -> dict[str, Array]:
    if storm := re.match(rb"(?is)\s*#DECLARATION(.*?)#END", text):
        names, head = {name: name for name in storm[1].decode().split()}, storm
    elif prism := re.match(rb'\s*(?:#.*\n\s*)*((?:\d+\s*=\s*"[^"\n]*"\s*)+)', text):
        names, head = dict(re.findall(r'(\d+)\s*=\s*"([^"]*)"', prism[1].decode())), prism
    else:
        raise InputError('expected the labels\' declaration: 0="init" ... or #DECLARATION')
    tokens = Tokens(tables.uncommented(text[head.end() :]), b":", first_line=1 + head[0].count(b"\n"))
    states = tokens.indices(tokens.firsts)
    tokens.refuse(states >= size, tokens.firsts, "there is no state {}")
    if head[0].lstrip()[:2].upper() != b"#D":
        tokens.refuse(tokens.counts < 2, tokens.firsts, "state {} has no label; is the file cut short?")
    words, starts = tokens.rest(np.arange(len(states)), 1)
    (used, chosen), labelled = tokens.named(words), states[ints.segment_of(starts)]
    tokens.refuse(
        np.array([key not in names for key in used], dtype=bool)[chosen], words, "the label {} is not declared"
    )
    return {
        name: np.unique(labelled[chosen == (used.index(key) if key in used else -1)]) for key, name in names.items()
    }


def read_states(text: bytes, size: int | None = None) -> Written:
    """A .sta file: the variables, then each state's values."""
    head, *rows = [row for row in tables.uncommented(text).translate(None, b" \t").split(b"\n") if row] or [b""]
    if not re.fullmatch(rb"\(.+\)", head):
        raise InputError("expected the variables in parentheses, such as (x,y)")
    variables, texts = head[1:-1].decode().split(","), []
    for index, row in enumerate(rows):
        number, _, values = row.partition(b":")
        if number != b"%d" % index or not values.endswith(b")") or values.count(b",") != len(variables) - 1:
            raise InputError(f"expected state {index} with {len(variables)} value(s), not {quoted(row)}")
        texts.append(values)
    if size not in (None, len(texts)) or not texts:
        raise InputError(f"it lists {len(texts):,} states, which are not the model's")
    return Written(texts, variables)
