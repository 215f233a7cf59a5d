"""Intervals in text files. Each `[low, high]` is first made one word, so that a row keeps its number of words."""

import re
from copy import copy
from typing import NamedTuple

import numpy as np

from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.formats.models.draft import JOINT, certain_rewards
from exactbwr.formats.tokens import Tokens

_END = rb"[ \t]*([^\s,\[\]]+)[ \t]*"
_INTERVAL = rb"(?<![\w./+-])\[%s,%s\](?![\w./+\[-])" % (_END, _END)  # no number may run into it


class Ends(NamedTuple):
    lower: Rationals
    is_decimal: Array
    upper: Rationals | None  # None if no word is an interval


def joined(text: bytes, after: bytes = b"") -> bytes:
    """With each interval as one word; if the pattern `after` is given, only each that follows it."""
    pieces = re.split(b"(%s)%s" % (after, _INTERVAL), text) if b"[" in text else [text]
    pieces[2::4] = [lower + JOINT for lower in pieces[2::4]]
    return b"".join(pieces)


def ends(tokens: Tokens, which: Array) -> Ends:
    """The numbers of some words, each of which is a number or a joined interval."""
    if JOINT not in tokens.text:
        return Ends(*tokens.numbers(which), None)
    joints = np.append(np.flatnonzero(tokens.bytes == ord(JOINT)), len(tokens.text))
    starts, lengths = tokens.starts[which], tokens.lengths[which]
    before = joints[joints.searchsorted(starts)] - starts  # the characters before the next joint
    is_interval = (before > 0) & (before < lengths - 1)
    if not is_interval.any():
        return Ends(*tokens.numbers(which), None)
    skipped = np.where(is_interval, before + 1, 0)
    lower, is_lower_decimal = _numbers(tokens, starts, np.where(is_interval, before, lengths))
    upper, is_upper_decimal = _numbers(tokens, starts + skipped, lengths - skipped)
    return Ends(lower, is_lower_decimal | is_upper_decimal, upper)


def rewards(tokens: Tokens, which: Array) -> Rationals:
    """Raises UnsupportedError if one is an interval with two different ends."""
    lower, _, upper = ends(tokens, which)
    return certain_rewards(lower, upper)


def _numbers(tokens: Tokens, starts: Array, lengths: Array) -> tuple[Rationals, Array]:
    """Of these stretches of the same text."""
    stretches = copy(tokens)
    stretches.starts, stretches.lengths = starts, lengths
    return stretches.numbers(np.arange(len(starts)))
