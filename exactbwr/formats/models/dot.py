"""Game Graph Gym's DOT: vertices with a `player` and a `weight` or a `priority`, and plain edges."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from exactbwr.formats import files
from exactbwr.formats.labelled import unsupported
from exactbwr.formats.models.vertex_games import vertex_game
from exactbwr.model import integers as ints
from exactbwr.model.errors import InputError, quoted
from exactbwr.model.game import BLACK, WHITE, Game
from exactbwr.model.names import Listed
from exactbwr.model.rationals import read_column

_ID = r'"(?:[^"\\]|\\.)*+"|-?[\w.]++(?:(?<=\d[eE])[-+]\d+)?'
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//.*|/\*(?s:.*?)(?:\*/|\Z)|^#.*', re.MULTILINE)
_HEADER = re.compile(rf"\s*(?:strict\s+)?digraph\s*(?:{_ID})?\s*\{{", re.IGNORECASE)
_STATEMENT = re.compile(
    rf"[\s;]*+(?:(?:{_ID})\s*=\s*(?:{_ID})|(?P<path>(?:{_ID})(?:\s*->\s*(?:{_ID}))*+)"
    rf"(?P<attributes>(?:\s*\[(?:[\s,;]*+(?:{_ID})\s*=\s*(?:{_ID}))*+[\s,;]*\])*+))"
)
_WORD = re.compile(_ID)


def read(path: Path, format: str | None) -> Game:
    vertices: dict[str, dict[str, str]] = {}
    edges: list[tuple[str, str]] = []
    defaults: dict[str, str] = {}
    for words, attributes in _statements(files.read_text(path).decode()):
        keyword, names = words[0].lower(), list(map(_unquoted, words))
        if "discount" in attributes or "probability" in attributes or attributes.get("player") == "-1":
            raise unsupported("a discounted game")
        if (len(words) > 1 or keyword == "edge") and "weight" in attributes:
            raise InputError(f"the edge from {quoted(names[0])} has a weight, but this format has them on vertices")
        if keyword == "node":
            defaults |= attributes
        elif keyword not in ("edge", "graph"):
            for name in names:
                vertices.setdefault(name, defaults.copy()).update(attributes if len(names) == 1 else {})
            edges += pairwise(names)
    names = list(vertices)
    for name, attributes in vertices.items():
        if attributes.get("player") not in ("0", "1"):
            raise InputError(f"vertex {quoted(name)} needs player=0 or player=1")
    used = {key for attributes in vertices.values() for key in ("weight", "priority") if key in attributes}
    key = {"parity": "priority", "weighted": "weight"}.get(format or "") or (min(used) if len(used) == 1 else None)
    if key not in used:
        raise InputError("the vertices need either weights or priorities; with both, use --format weighted or parity")
    numbers, _ = read_column(
        [vertex.get(key, 0) for vertex in vertices.values()], lambda v: f"vertex {quoted(names[v])}"
    )
    index = {name: position for position, name in enumerate(names)}
    sources, targets = (ints.integers([index[edge[end]] for edge in edges]) for end in (0, 1))
    owners = np.array([WHITE if vertex["player"] == "0" else BLACK for vertex in vertices.values()])
    starts = ints.offsets(np.bincount(sources, minlength=len(names)))
    return vertex_game(
        owners, starts, targets[sources.argsort(kind="stable")], numbers, key == "priority", names=Listed(names)
    )


def _statements(text: str) -> Iterator[tuple[list[str], dict[str, str]]]:
    """Each vertex or path of edges, with its attributes."""
    text = _COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n") or " ", text)
    if not (match := _HEADER.match(text)):
        raise InputError("expected `digraph NAME {` at the start")
    end = match.end()
    while match := _STATEMENT.match(text, end):
        end = match.end()
        if match["path"]:
            words = list(map(_unquoted, _WORD.findall(match["attributes"])))
            yield _WORD.findall(match["path"]), dict(zip(map(str.lower, words[::2]), words[1::2], strict=True))
    if (rest := text[end:].lstrip("; \t\n")).rstrip("; \t\n") != "}":
        line = text.count("\n", 0, len(text) - len(rest)) + 1
        raise InputError(
            f"line {line}: expected a vertex, an edge or the final brace, not {quoted(rest[:30] or 'the end')}"
        )


def _unquoted(word: str) -> str:
    return word[1:-1].replace('\\"', '"') if word.startswith('"') else word
