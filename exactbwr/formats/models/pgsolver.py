"""PGSolver's parity games, and the two mean-payoff forms of the Oink fork: weights on vertices, or `energy`."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.formats import files
from exactbwr.formats.models.vertex_games import vertex_game
from exactbwr.formats.tokens import Tokens
from exactbwr.model.building import build_arena
from exactbwr.model.game import Game
from exactbwr.model.names import Indices, Listed, Naming
from exactbwr.model.number_options import NumberOptions
from exactbwr.model.origin import Origin

_GUESSED = "read as a parity game, as its header says; if the numbers are weights, use --format weighted"


def read(path: Path, format: str | None, options: NumberOptions) -> Game:
    text = re.sub(rb'"[^"\n]*"', b"", files.read_text(path))
    header = re.match(rb"(?i)\s*(parity|energy)\s+(\d{1,18})\s*;?(?:\s*start\s+(\d{1,18})\s*;)?", text)
    if not header:
        raise InputError("expected `parity N;` or `energy N` at the start")
    is_energy, stated, start = header[1].lower() == b"energy", int(header[2]), header[3] and int(header[3])
    if is_energy and format == "parity":
        raise InputError("an energy file has weights, not priorities")
    if not is_energy and not text.rstrip().endswith(b";"):
        raise InputError("the last vertex does not end with `;`; is the file cut short?")
    tokens = Tokens(text[header.end() :], b",", b"\n;" if is_energy else b";", 1 + header[0].count(b"\n"))
    del text, header
    form = "`id owner successor weight,...`" if is_energy else "`id priority owner successor,...;`"
    is_malformed = (tokens.counts < 4) | (is_energy & (tokens.counts % 2 == 1))
    tokens.refuse(is_malformed, tokens.firsts, f"vertex {{}} is a dead end, or is not {form}")
    ids = tokens.indices(tokens.firsts)
    rows = ids.argsort(kind="stable")
    ids, firsts = ids[rows], tokens.firsts[rows]
    tokens.refuse(np.diff(ids) == 0, firsts[1:], "vertex {} is given twice")
    if not len(ids) or stated not in (len(ids), None if is_energy else ids[-1]):
        raise InputError(f"the header counts {stated:,} vertices but the file has {len(ids):,}; is it cut short?")
    is_dense = ids[-1] == len(ids) - 1

    def positions(words: Array) -> Array:
        named = tokens.indices(words)
        found = named if is_dense else ids.searchsorted(named)
        tokens.refuse(
            named >= len(ids) if is_dense else ids.take(found, mode="clip") != named, words, "there is no vertex {}"
        )
        return found

    players = tokens.indices(owner_words := firsts + (1 if is_energy else 2))
    tokens.refuse(players > 1, owner_words, "the owner must be 0 or 1, not {}")
    if start is not None and start not in ids:
        raise InputError(f"the start {start} is not a vertex")
    owners, (words, starts) = np.where(players, BLACK, WHITE), tokens.rest(rows, 2 if is_energy else 3)
    names = Indices(len(ids)) if is_dense else Listed(ids)
    start_position = None if start is None else int(ids.searchsorted(start))
    if is_energy:
        targets, weights = positions(words[::2]), tokens.numbers(words[1::2])[0]
        arena, _ = build_arena(
            owners, starts // 2, np.arange(len(targets) + 1), targets, weights, names=names, options=options
        )
        return Game.on(arena, Naming(names), start=start_position)
    if not (numbers := tokens.numbers(firsts + 1)[0]).is_integral and format != "weighted":
        raise InputError("a priority is not an integer; if the numbers are weights, use --format weighted")
    is_guess = format not in ("parity", "weighted") and not (numbers.num < 0).any()
    game = vertex_game(owners, starts, positions(words), numbers, format == "parity" or is_guess, names, options)
    origin = Origin(notes=(_GUESSED,), is_assumed_parity=True) if is_guess else Origin()
    return replace(game, start_position=start_position, origin=origin)
