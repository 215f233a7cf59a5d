"""`load_answer`: tell the kinds of answer apart by their content, and read each."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from exactbwr.formats import files
from exactbwr.formats.answers import prism, storm
from exactbwr.formats.answers.alignment import Alignment
from exactbwr.formats.tokens import Tokens
from exactbwr.model import integers as ints
from exactbwr.model.answer import NUMBERED, Answer
from exactbwr.model.errors import InputError, located
from exactbwr.model.game import RANDOM, Game
from exactbwr.model.names import Indices


def load_answer(source: Any, game: Game, *, states: Any = None) -> Answer:
    """Read another solver's answer to `game` from a file, or take one that is a mapping or a vector.

    Where the answer goes by indices that are not the game's, `states` gives the tool's own numbering: its .sta file,
    its exported model, or the model that stormpy built.
    """
    alignment = Alignment(game, states)
    if not isinstance(source, str | os.PathLike):
        return _from_mapping(source, alignment)
    with located(source):
        return parse_answer(files.read_text(source), alignment)


def parse_answer(text: bytes, alignment: Alignment) -> Answer:
    if not text.strip():
        raise InputError("the answer is empty")
    if text.lstrip().startswith((b"{", b"[")):
        document = files.parse_json(text)
        if isinstance(document, list) and any(isinstance(entry, dict) for entry in document):
            return storm.read(document, alignment)
        return _from_mapping(document, alignment)
    if header := re.match(rb"(?i)\s*paritysol\s+(\d{1,18})\s*;", text):
        return _from_oink(text, header, alignment.game)
    return prism.read(text, alignment)


def _from_mapping(answer: Any, alignment: Alignment) -> Answer:
    game = alignment.game
    if alignment.listed is None:
        return Answer.of(game, answer)
    numbered = replace(alignment.source or _placeholder(game, alignment.size), valuations=None)
    if isinstance(answer, Mapping) and alignment.source is None and answer.keys() & {"strategies", "successors"}:
        raise InputError("a .sta file cannot say which choice is which; give the exported model with --states")
    read = Answer.of(numbered, answer)
    positions = ints.integers([alignment.at_index(index) for index in range(alignment.size)])
    parts: dict[str, tuple[Any, Any]] = {}
    for key in NUMBERED:
        if entries := getattr(read, key):
            parts[key] = positions[entries.positions], list(entries.numbers)
    if read.winners is not None:
        parts["winners"] = positions[read.winners != 0], (read.winners[read.winners != 0] < 0).astype(int).tolist()
    if read.choices is not None:
        given = [(int(positions[state]), numbered.choice_number(c)) for state, c in enumerate(read.choices) if c >= 0]
        parts["strategies"] = (
            positions[read.choices >= 0],
            [game.choice_number(alignment.by_number(*pair, None)) for pair in given],
        )
    return replace(Answer.of_parts(game, parts), is_rounded=read.is_rounded)


def _placeholder(game: Game, size: int) -> Game:
    """Positions named by index, each with a loop."""
    starts, ones = np.arange(size + 1), np.ones(size, dtype=np.int64)
    return Game(RANDOM * ones, starts, starts, starts[:-1], ones, game.rewards[0 * ones], Indices(size))


def _from_oink(text: bytes, header: re.Match[bytes], game: Game) -> Answer:
    """`id winner [successor];`, with a successor where the owner wins."""
    tokens = Tokens(text[header.end() :], row_ends=b";", first_line=1 + header[0].count(b"\n"))
    rows = tokens.firsts
    tokens.refuse((tokens.counts < 2) | (tokens.counts > 3), rows, "expected `id winner [successor];` at {}")
    ids, moving = tokens.indices(rows), tokens.counts == 3
    if not text.rstrip().endswith(b";") or int(header[1]) not in (len(ids), ids.max(initial=0)):
        raise InputError(
            f"the header counts {int(header[1]):,} vertices but the file has {len(ids):,}; is it cut short?"
        )
    positions = ints.integers([game.position(vertex) for vertex in ids.tolist()])
    winners, successors = tokens.indices(rows + 1).tolist(), tokens.indices(rows[moving] + 2).tolist()
    return Answer.of_parts(game, {"winners": (positions, winners), "successors": (positions[moving], successors)})
