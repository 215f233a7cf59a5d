"""Game Graph Gym's DOT: vertices with a `player` and a `weight` or a `priority`; or edges with a `discount`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import InputError
from exactbwr.core.objectives import Discounted, MeanPayoff
from exactbwr.formats import files
from exactbwr.formats.models.vertex_games import vertex_game
from exactbwr.model.game import Game
from exactbwr.model.listing import Listing
from exactbwr.model.messages import quoted
from exactbwr.model.names import Listed
from exactbwr.model.number_options import NumberOptions
from exactbwr.model.numbers import read_column

_ID = r'"(?:[^"\\]|\\.)*+"|-?[\w.]++(?:(?<=\d[eE])[-+]\d+)?'
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//.*|/\*(?s:.*?)(?:\*/|\Z)|^#.*', re.MULTILINE)
_HEADER = re.compile(rf"\s*(?:strict\s+)?digraph\s*(?:{_ID})?\s*\{{", re.IGNORECASE)
_STATEMENT = re.compile(
    rf"[\s;]*+(?:(?:{_ID})\s*=\s*(?:{_ID})|(?P<path>(?:{_ID})(?:\s*->\s*(?:{_ID}))*+)"
    rf"(?P<attributes>(?:\s*\[(?:[\s,;]*+(?:{_ID})\s*=\s*(?:{_ID}))*+[\s,;]*\])*+))"
)
_OWNERS = {"0": WHITE, "1": BLACK, "-1": RANDOM}
_WORD = re.compile(_ID)


Attributes = dict[str, str]
Edge = tuple[str, str, Attributes]


def read(path: Path, format: str | None, options: NumberOptions) -> Game:
    vertices: dict[str, Attributes] = {}
    edges: list[Edge] = []
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}, "graph": {}}
    for words, attributes in _statements(files.read_text(path).decode()):
        keyword, names = words[0].lower(), list(map(_unquoted, words))
        if keyword in defaults:
            defaults[keyword] = defaults[keyword] | attributes
            continue
        for name in names:
            vertices.setdefault(name, defaults["node"].copy()).update(attributes if len(names) == 1 else {})
        edges += [(*ends, defaults["edge"] | attributes) for ends in pairwise(names)]
    is_discounted = any("discount" in attributes for *_, attributes in edges)
    for name, attributes in vertices.items():
        if attributes.get("player") not in (_OWNERS if is_discounted else ("0", "1")):
            raise InputError(f"vertex {quoted(name)} needs player=0 or player=1; only a discounted game has player=-1")
    if is_discounted:
        return _discounted_game(vertices, edges, options)
    return _vertex_game(vertices, edges, format, options)


def _discounted_game(vertices: dict[str, Attributes], edges: list[Edge], options: NumberOptions) -> Game:
    """A player's edge has a weight and a discount. An edge of chance has a probability, and is not discounted."""
    listing = Listing({name: _OWNERS[vertex["player"]] for name, vertex in vertices.items()})
    discounts: dict[str, list[str]] = {name: [] for name in vertices}
    for source, target, attributes in edges:
        is_random = _OWNERS[vertices[source]["player"]] == RANDOM
        needed = {"probability"} if is_random else {"weight", "discount"}
        if attributes.keys() & {"probability", "weight", "discount"} != needed:
            raise InputError(
                f"the edge from {quoted(source)} to {quoted(target)} needs just: {', '.join(sorted(needed))}"
            )
        listing.add(source, target, attributes.get("weight", 0), attributes.get("probability"))
        discounts[source] = ["1"] if is_random else [*discounts[source], attributes["discount"]]
    factors, _ = read_column([factor for own in discounts.values() for factor in own], lambda choice: "a discount")
    return replace(Game.listed(listing, options=options), objective=Discounted(factors))


def _vertex_game(
    vertices: dict[str, Attributes], edges: list[Edge], format: str | None, options: NumberOptions
) -> Game:
    names = list(vertices)
    for source, _, attributes in edges:
        if attributes.keys() & {"weight", "probability"}:
            raise InputError(
                f"the edge from {quoted(source)} has a number, but without discounts those are on vertices"
            )
    used = {key for attributes in vertices.values() for key in ("weight", "priority") if key in attributes}
    key = {"parity": "priority", "weighted": "weight"}.get(format or "") or (min(used) if len(used) == 1 else None)
    if key not in used:
        raise InputError("the vertices need either weights or priorities; with both, use --format weighted or parity")
    numbers, _ = read_column(
        [vertex.get(key, 0) for vertex in vertices.values()], lambda v: f"vertex {quoted(names[v])}"
    )
    index = {name: position for position, name in enumerate(names)}
    sources, targets = (ints.integers([index[edge[:2][end]] for edge in edges]) for end in (0, 1))
    owners = np.array([WHITE if vertex["player"] == "0" else BLACK for vertex in vertices.values()])
    starts = ints.offsets(np.bincount(sources, minlength=len(names)))
    game = vertex_game(
        owners, starts, targets[sources.argsort(kind="stable")], numbers, key == "priority", Listed(names), options
    )
    return game if game.is_parity else replace(game, objective=MeanPayoff(zero_wins=BLACK))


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
