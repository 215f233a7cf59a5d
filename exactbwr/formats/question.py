"""The question that turns a labelled model into a game, in PRISM's syntax."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from exactbwr.model.errors import InputError, UnsupportedError, quoted
from exactbwr.model.integers import Array

FORMS = (
    'R{"name"}max=? [LRA], LRAmax=? ["label"] and Pmax=? [F "label"], '
    "with max, min or neither, and behind <<players>> in a game"
)

_QUESTION = re.compile(
    r"""(?:"[^"]*"\s*:\s*)? (?:<<(?P<coalition>[^<>]*)>>\s*)?
    (?P<operator>LRA|R|S|P) \s* (?:\[exp\]\s*)? (?:\{(?P<reward>[^{}]*)\}\s*)? (?P<direction>max|min)? \s*=\s*\?\s*
    \[(?P<body>.*)\] \s*;?""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_LABEL = re.compile(r'"([^"]*)"')


@dataclass(frozen=True)
class Question:
    kind: str  # "reward": the mean of a reward; "frequency": the share of time in the target; "reach"
    direction: str | None = None
    coalition: tuple[str, ...] | None = None
    reward: str | int | None = None  # a name, or PRISM's number from 1
    target: str = ""

    def __str__(self) -> str:
        players = "" if self.coalition is None else f"<<{','.join(self.coalition)}>> "
        reward = {str: f'{{"{self.reward}"}}', int: f"{{{self.reward}}}"}.get(type(self.reward), "")
        operator, body = {"reward": (f"R{reward}", "LRA"), "frequency": ("LRA", self.target)}.get(
            self.kind, ("P", f"F {self.target}")
        )
        return f"{players}{operator}{self.direction or ''}=? [{body}]"


def parse_question(text: str) -> Question:
    match = _QUESTION.fullmatch(text.strip())
    if not match:
        raise InputError(f"cannot read the property {quoted(text)}; the forms are {FORMS}")
    operator, body, players = match["operator"].upper(), " ".join(match["body"].split()), match["coalition"]
    coalition = None if players is None else tuple(players.replace(",", " ").split())
    common = (match["direction"] and match["direction"].lower(), coalition)
    if operator == "R" and body.upper() in ("LRA", "S", "MP"):
        name = match["reward"] and match["reward"].strip()
        return Question(
            "reward", *common, name and (int(name) if re.fullmatch("[0-9]{1,9}", name) else name.strip('"'))
        )
    if operator in ("LRA", "S") and body and match["reward"] is None:
        return Question("frequency", *common, target=body)
    if (
        operator == "P"
        and match["reward"] is None
        and (reach := re.fullmatch(r'(?:F|true U)(?: |(?=["(!]))([^<>=[{^].*)', body))
    ):
        return Question("reach", *common, target=reach[1])
    raise UnsupportedError(
        f"{quoted(text)} is neither a long-run average nor unbounded reachability; the forms are {FORMS}"
    )


def uses_only_labels(target: str) -> bool:
    return not re.sub(r"true|false|[!&|()\s]", "", _LABEL.sub("", target))


def satisfying(target: str, labels: Mapping[str, Array], size: int) -> Array:
    """Which states satisfy a formula of labels, `!`, `&`, `|` and parentheses. A label lists its states."""
    target = f'"{target}"' if target in labels and '"' not in target else target  # a shell may have eaten the quotes
    if not uses_only_labels(target):
        raise InputError(f"the target {quoted(target)} must consist of quoted labels; the model has {_listed(labels)}")
    words = ["", *re.findall(r'"[^"]*"|true|false|\S', target)[::-1]]

    def joined(operator: str) -> Array:
        states = joined("&") if operator == "|" else atom()
        while words[-1] == operator:
            words.pop()
            states = states | joined("&") if operator == "|" else states & atom()
        return states

    def atom() -> Array:
        word = words.pop()
        if word == "!":
            return ~atom()
        if word == "(":
            states = joined("|")
            expect(")")
            return states
        states = np.full(size, word == "true")
        if word.startswith('"'):
            if word[1:-1] not in labels:
                raise InputError(f"the model has no label {quoted(word[1:-1])}; it has {_listed(labels)}")
            states[labels[word[1:-1]]] = True
        elif word not in ("true", "false"):
            raise IndexError
        return states

    def expect(word: str) -> None:
        if words.pop() != word:
            raise IndexError

    try:
        states = joined("|")
        expect("")
    except (IndexError, RecursionError):
        raise InputError(f"cannot read the target {quoted(target)}") from None
    return states


def _listed(labels: Mapping[str, Array]) -> str:
    return ", ".join(map(quoted, list(labels)[:20])) or "no labels"
