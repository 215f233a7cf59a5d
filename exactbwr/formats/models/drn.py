"""Storm's DRN: a header of `@` fields, then `state`, `action` and `target : probability` rows."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from exactbwr.formats import files
from exactbwr.formats.labelled import LabelledModel, choice_labels, model_kind, unsupported
from exactbwr.formats.tokens import Tokens
from exactbwr.model import integers as ints
from exactbwr.model.errors import InputError, UnsupportedError, quoted
from exactbwr.model.integers import Array
from exactbwr.model.names import Written
from exactbwr.model.rationals import Rationals

_FIELDS = ("type", "value_type", "parameters", "placeholders", "reward_models", "nr_states", "nr_choices")


def read(path: Path, format: str | None) -> LabelledModel:
    text = files.read_text(path)
    if not (marker := re.search(rb"(?im)^[ \t]*@model\b", text)):
        raise InputError("this is not a whole DRN file: the line @model is missing")
    head, body = text[: marker.start()].decode(), text[marker.end() :]
    header = _header(head)
    body, valuations, quotations = _plain(body, header.get("placeholders", ""))
    tokens = Tokens(body, b":,", first_line=head.count("\n") + 1)
    is_state, is_action = tokens.equal(tokens.firsts, b"state"), tokens.equal(tokens.firsts, b"action")
    is_move = ~is_state & ~is_action
    states, actions, moves = is_state.nonzero()[0], is_action.nonzero()[0], tokens.firsts[is_move]
    _require_count(header, "nr_states", len(states))
    _require_count(header, "nr_choices", len(actions))
    is_misplaced = np.concatenate([~is_state[:1], is_state[:-1] & is_move[1:]])
    tokens.refuse(is_misplaced, tokens.firsts, "{} is out of place: a state has actions, and an action has moves")
    tokens.refuse(is_move & (tokens.counts != 2), tokens.firsts, "expected `target : probability` at {}")
    tokens.refuse(tokens.counts < 2, tokens.firsts, "{} needs an index or a name")
    ids = tokens.firsts[states] + 1
    tokens.refuse(tokens.indices(ids) != np.arange(len(states)), ids, "state {} is out of order")

    model = LabelledModel(
        header["type"],
        ints.offsets(is_action)[np.append(states, len(is_state))],
        ints.offsets(is_move)[np.append(actions, len(is_state))],
        tokens.indices(moves),
        *tokens.numbers(moves + 1),
        details=choice_labels(*tokens.named(tokens.firsts[actions] + 1)),
    )
    names = _reward_names(header.get("reward_models", ""), tokens)
    state_has, action_has = (_has_rewards(tokens, rows, len(names)) for rows in (states, actions))
    is_long = tokens.counts[actions] != 2 + action_has * (len(names) + 2)
    tokens.refuse(is_long, tokens.firsts[actions], "expected `action NAME [rewards]`")

    def rewards(column: int) -> Rationals:
        at_states, at_actions = (
            _column(tokens, *rows, column) for rows in ((states, state_has), (actions, action_has))
        )
        return model.per_move(states=at_states, choices=at_actions)

    model.rewards = {name: partial(rewards, column) for column, name in enumerate(names)}
    words, starts = tokens.rest(states, 2 + state_has * (len(names) + 2))
    (labels, chosen), labelled = tokens.named(words), ints.segment_of(starts)
    model.labels = {quotations.get(label, label): labelled[chosen == slot] for slot, label in enumerate(labels)}
    if len(valuations) == len(states) and valuations[0].strip(b"[] \t"):
        model.details["valuations"] = Written(valuations)
    if exporter := re.search(r"(?i)//\s*Exported by (storm|prism)", head):
        model.details["numbered_by"] = exporter[1].lower()
    return model


def _header(head: str) -> dict[str, str]:
    before, *parts = re.split(r"(?m)^[ \t]*@(\w+):?", re.sub(r"//.*", "", head))
    header = dict(zip(map(str.lower, parts[::2]), parts[1::2], strict=True))
    if before.strip() or len(header) < len(parts) // 2 or not header.keys() <= set(_FIELDS):
        raise InputError(f"the header must consist of these fields, each at most once: @{', @'.join(_FIELDS)}")
    if "type" not in header or "nr_states" not in header:
        raise InputError("the header needs @type and @nr_states")
    header["type"], value_type = model_kind(header["type"].strip()), header.get("value_type", "").lower()
    if header["type"] == "SMG":
        raise UnsupportedError("DRN does not say who owns the states of a game; export it as .tra or .umb instead")
    if header.get("parameters", "").strip() or "parametric" in value_type:
        raise unsupported("a model with parameters")
    if "interval" in value_type:
        raise unsupported("a model with intervals")
    return header


def _plain(body: bytes, placeholders: str) -> tuple[bytes, list[bytes], dict[str, str]]:
    """The body as plain words; the valuations in its comments; and what its quoted labels stand for."""
    quotations: dict[str, str] = {}

    def unquoted(match: re.Match[bytes]) -> bytes:
        quotations[word := f'"{match[1].hex()}'] = match[1].decode()
        return word.encode()

    def substituted(match: re.Match[bytes]) -> bytes:
        return str(known.get(match[0].decode(), match[0].decode())).encode()

    if known := dict(re.findall(r"(\$\w+)\s*:\s*(\S+)", placeholders)):
        body = re.sub(rb"\$\w+", substituted, body)
    parts = re.split(rb"//[ \t]*(.*)", re.sub(rb'"([^"\n]*)"', unquoted, body))
    body = b"".join(parts[::2])
    if re.search(rb":[ \t]*\[", body):
        raise unsupported("a model with intervals")
    return body.replace(b"[", b" [ ").replace(b"]", b" ] "), [c for c in parts[1::2] if c.startswith(b"[")], quotations


def _require_count(header: dict[str, str], field: str, found: int) -> None:
    if field in header and header[field].strip() != str(found):
        raise InputError(f"@{field} says {quoted(header[field].strip())} but the file has {found}; is it cut short?")


def _reward_names(listed: str, tokens: Tokens) -> list[str]:
    """Storm writes each name and a space, so a structure without a name shows only as a space too many."""
    names = listed.split()
    first = re.search(rb"\[([^\]\n]*)\]", tokens.text)
    if first and len(first[1].replace(b",", b" ").split()) == len(names) + 1:
        spaced = listed.strip("\n").split(" ")
        names.insert(spaced.index("") if "" in spaced else len(names), "")
    if len(set(names)) < len(names):
        raise InputError("@reward_models repeats a name")
    return names


def _has_rewards(tokens: Tokens, rows: Array, count: int) -> Array:
    firsts, last = tokens.firsts[rows], tokens.firsts[rows] + tokens.counts[rows] - 1
    has = tokens.equal(np.minimum(firsts + 2, last), b"[")
    closing = firsts[has] + 3 + count
    is_wrong = (closing > last[has]) | ~tokens.equal(np.minimum(closing, last[has]), b"]")
    tokens.refuse(is_wrong, firsts[has], f"expected {count} reward(s) in the brackets, as @reward_models says")
    return has


def _column(tokens: Tokens, rows: Array, has: Array, column: int) -> Rationals:
    given = tokens.numbers(tokens.firsts[rows[has]] + 3 + column)[0]
    return given if has.all() else given.scattered(has.nonzero()[0], len(rows))
