"""Storm's DRN: a header of `@` fields, then `state`, `action` and `target : probability` rows."""

import re
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.formats import files
from exactbwr.formats.models import interval_words
from exactbwr.formats.models.draft import JOINT, Draft, require_uncut
from exactbwr.formats.tokens import Tokens
from exactbwr.model.labelled import Kind, LabelledModel, Rewards, RewardStructure, unsupported
from exactbwr.model.messages import quoted
from exactbwr.model.names import Written
from exactbwr.model.number_options import NumberOptions
from exactbwr.model.origin import Origin

_FIELDS = ("type", "value_type", "parameters", "placeholders", "reward_models", "nr_states", "nr_choices")
_RATE_ERROR = Fraction(1, 10**5)  # between a state's exit rate and the sum of its rates, both rounded


def read(path: Path, format: str | None, options: NumberOptions) -> LabelledModel:
    text = files.read_text(path)
    if not (marker := re.search(rb"(?im)^[ \t]*@model\b", text)):
        raise InputError("this is not a whole DRN file: the line @model is missing")
    head, body = text[: marker.start()].decode(), text[marker.end() :]
    header = _header(head)
    body, valuations, quotations = _plain(body, header.get("placeholders", ""))
    tokens = Tokens(body, b":,!", first_line=head.count("\n") + 1)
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

    draft = Draft(
        Kind.named(header["type"].strip()),
        ints.offsets(is_action)[np.append(states, len(is_state))],
        ints.offsets(is_move)[np.append(actions, len(is_state))],
        tokens.indices(moves),
        *interval_words.ends(tokens, moves + 1),
        choice_names=tokens.named(tokens.firsts[actions] + 1),
    )
    state_words = 2 + draft.kind.is_timed  # before its rewards: `state`, its index, and perhaps its exit rate
    if draft.kind.is_timed:
        tokens.refuse((tokens.counts[states] < 3) | ~_follows_mark(tokens, ids + 1), ids, "state {} needs `!rate`")
        _add_rates(draft, tokens, ids + 1)
    if draft.kind is not Kind.CTMC and len(actions) and not options.normalize:
        require_uncut(text, tokens.words(moves[draft.move_starts[-2] :] + 1))

    has_intervals = JOINT in tokens.text or "interval" in header.get("value_type", "").lower()
    names = _reward_names(header.get("reward_models", ""), tokens, has_intervals)
    state_has, action_has = (
        _has_rewards(tokens, states, state_words, len(names)),
        _has_rewards(tokens, actions, 2, len(names)),
    )
    is_long = tokens.counts[actions] != 2 + action_has * (len(names) + 2)
    tokens.refuse(is_long, tokens.firsts[actions], "expected `action NAME [rewards]`")

    def rewards(column: int) -> Rewards:
        on_states = _column(tokens, states, state_has, state_words + 1 + column)
        return Rewards(on_states, _column(tokens, actions, action_has, 3 + column))

    draft.rewards = [RewardStructure(name, partial(rewards, column)) for column, name in enumerate(names)]
    words, starts = tokens.rest(states, state_words + state_has * (len(names) + 2))
    (labels, chosen), labelled = tokens.named(words), ints.segment_of(starts)
    draft.labels = {quotations.get(label, label): labelled[chosen == slot] for slot, label in enumerate(labels)}
    if len(valuations) == len(states) and valuations and valuations[0].strip(b"[] \t"):
        draft.valuations = Written(valuations)
    if re.search(r"(?i)//\s*Exported by prism", head):  # which lists its reward structures last to first
        draft.origin, draft.rewards, draft.rewards_are_numbered = Origin(numbered_by="prism"), draft.rewards[::-1], True
    elif re.search(r"(?i)//\s*Exported by storm", head):
        draft.origin = Origin(numbered_by="storm")
    return draft.finished(options)


def _follows_mark(tokens: Tokens, words: Array) -> Array:
    return np.asarray(tokens.bytes[tokens.starts.take(words, mode="clip") - 1] == ord("!"))


def _add_rates(draft: Draft, tokens: Tokens, words: Array) -> None:
    """A CTMC lists rates. A Markov automaton lists probabilities, and a state's exit rate is its first choice's."""
    stated, choice_count = tokens.numbers(words)[0], len(draft.move_starts) - 1
    tokens.refuse(ints.lengths(draft.choice_starts) == 0, words - 1, "state {} has no action")
    if draft.kind is Kind.MA:
        draft.exit_rates = stated.scattered(draft.choice_starts[:-1], choice_count)
        return
    draft.take_as_rates(np.ones(choice_count, dtype=bool))
    assert draft.exit_rates is not None
    is_off = abs(draft.exit_rates[draft.choice_starts[:-1]] - stated) > stated * _RATE_ERROR
    tokens.refuse(is_off, words, "the rates of this state do not sum to {}; is the file cut short?")


def _header(head: str) -> dict[str, str]:
    before, *parts = re.split(r"(?m)^[ \t]*@(\w+):?", re.sub(r"//.*", "", head))
    header = dict(zip(map(str.lower, parts[::2]), parts[1::2], strict=True))
    if before.strip() or len(header) < len(parts) // 2 or not header.keys() <= set(_FIELDS):
        raise InputError(f"the header must consist of these fields, each at most once: @{', @'.join(_FIELDS)}")
    if "type" not in header or "nr_states" not in header:
        raise InputError("the header needs @type and @nr_states")
    value_type = header.get("value_type", "").lower()
    if Kind.named(header["type"].strip()) is Kind.SMG:
        raise UnsupportedError("DRN does not say who owns the states of a game; export it as .tra or .umb instead")
    if header.get("parameters", "").strip() or "parametric" in value_type:
        raise unsupported("a model with parameters")
    return header


def _plain(body: bytes, placeholders: str) -> tuple[bytes, list[bytes], dict[str, str]]:
    """The body as plain words; the valuations in its comments; and what its quoted labels stand for."""
    quotations: dict[str, str] = {}

    def unquoted(match: re.Match[bytes]) -> bytes:
        quotations[word := f'"{match[1].hex()}'] = match[1].decode()
        return word.encode()

    def substituted(match: re.Match[bytes]) -> bytes:
        return str(known.get(match[0].decode(), match[0].decode())).encode()

    if known := dict(re.findall(r"(\$\w+)\s*:\s*(\[.*\]|\S+)", placeholders)):
        body = re.sub(rb"\$\w+", substituted, body)
    parts = re.split(rb"//[ \t]*(.*)", re.sub(rb'"([^"\n]*)"', unquoted, body))
    body = b"".join(parts[::2])
    if re.search(rb":[ \t]*\[", body) or b"[[" in body:  # other brackets list rewards
        body = interval_words.joined(body, after=rb"[:!,\[][ \t]*")
    return body.replace(b"[", b" [ ").replace(b"]", b" ] "), [c for c in parts[1::2] if c.startswith(b"[")], quotations


def _require_count(header: dict[str, str], field: str, found: int) -> None:
    if field in header and header[field].strip() != str(found):
        raise InputError(f"@{field} says {quoted(header[field].strip())} but the file has {found}; is it cut short?")


def _reward_names(listed: str, tokens: Tokens, has_intervals: bool) -> list[str]:
    """Each name is followed by a space, so a structure without a name shows only as a space too many."""
    names = listed.split()
    if len(set(names)) < len(names):
        raise InputError("@reward_models repeats a name")
    first = re.search(rb"\[([^\]\n]*)\]", tokens.text)
    count = len(first[1].replace(b",", b" ").split()) if first else 0
    if count <= len(names):
        return names
    if has_intervals and count > max(listed.count(" "), 1):
        raise InputError(f"a reward lists {count} numbers, which is more than @reward_models; an interval is refused")
    spaced = listed.strip("\n").split(" ")[:count]
    if not names or (len(spaced) == count and [name for name in spaced if name] == names):
        return spaced if names else [""] * count
    if len(spaced) < count and not any(name == "" for name in spaced):  # an editor took the spaces at the line's end
        return names + [""] * (count - len(names))
    raise InputError(f"@reward_models does not show which of the {count} reward structures have no name")


def _has_rewards(tokens: Tokens, rows: Array, skipped: int, count: int) -> Array:
    firsts, last = tokens.firsts[rows], tokens.firsts[rows] + tokens.counts[rows] - 1
    has = tokens.equal(np.minimum(firsts + skipped, last), b"[")
    closing = firsts[has] + skipped + 1 + count
    is_wrong = (closing > last[has]) | ~tokens.equal(np.minimum(closing, last[has]), b"]")
    tokens.refuse(is_wrong, firsts[has], f"expected {count} reward(s) in the brackets, as @reward_models says")
    return has


def _column(tokens: Tokens, rows: Array, has: Array, word: int) -> Rationals:
    given = interval_words.rewards(tokens, tokens.firsts[rows[has]] + word)
    return given if has.all() else given.scattered(has.nonzero()[0], len(rows))
