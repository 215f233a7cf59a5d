"""Rows of words, found with whole-array operations so that a large file costs no Python object per word."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.model.messages import quoted
from exactbwr.model.numbers import read_column

_LONGEST_NATIVE = 18  # digits that always fit in int64


class Tokens:
    """Words are numbered through the text. Row i, never empty, has `counts[i]` words from `firsts[i]` on."""

    def __init__(self, text: bytes, separators: bytes = b"", row_ends: bytes = b"\n", first_line: int = 1) -> None:
        self.text, self.first_line = text, first_line
        self.bytes = np.frombuffer(text, dtype=np.uint8)
        is_word = self._marks(set(range(256)) - set(b" \t\n\f\v" + separators + row_ends), padding=b"\0")
        kind: Any = np.int32 if len(text) < 2**31 - 64 else np.int64
        self.starts: Array = (is_word[1:] > is_word[:-1]).nonzero()[0].astype(kind)
        self.lengths: Array = (is_word[1:] < is_word[:-1]).nonzero()[0].astype(kind) - self.starts
        breaks = self.starts.searchsorted(self._marks(row_ends).nonzero()[0].astype(kind))
        bounds = np.concatenate([[0], breaks, [len(self.starts)]])
        counts = ints.lengths(bounds)
        self.firsts, self.counts = bounds[:-1][counts > 0], counts[counts > 0]

    def _marks(self, characters: Iterable[int], padding: bytes = b"") -> Array:
        table = bytearray(256)
        for character in characters:
            table[character] = 1
        return np.frombuffer(padding + self.text.translate(table) + padding, dtype=bool)

    def place(self, word: int) -> str:
        return f"line {self.first_line + self.text.count(10, 0, self.starts[min(word, len(self.starts) - 1)])}"

    def refuse(self, wrong: Array, words: Array, cause: str) -> None:
        """Raise at the first of `words` that is `wrong`. `{}` in `cause` stands for that word."""
        if wrong.any():
            word = words[wrong.argmax()]
            raise InputError(f"{self.place(word)}: {cause.replace('{}', quoted(self.words(np.array([word]))[0]))}")

    def words(self, which: Array) -> list[bytes]:
        starts, text = self.starts[which], self.text
        return [text[a:b] for a, b in zip(starts.tolist(), (starts + self.lengths[which]).tolist(), strict=True)]

    def equal(self, which: Array, keyword: bytes) -> Array:
        """In either letter case."""
        matches = self.lengths[which] == len(keyword)
        starts = self.starts[which[matches]]
        same = np.ones(len(starts), dtype=bool)
        for offset, character in enumerate(keyword):
            same &= self.bytes[starts + offset] | (32 if chr(character).isalpha() else 0) == character
        matches[matches] = same
        return np.asarray(matches)

    def named(self, which: Array) -> tuple[tuple[str, ...], Array]:
        """The distinct words, and which of them each is."""
        slots: dict[bytes, int] = {}
        chosen = ints.integers([slots.setdefault(word, len(slots)) for word in self.words(which)])
        return tuple(word.decode() for word in slots), chosen

    def indices(self, which: Array) -> Array:
        values, is_integer = self._integers(which)
        self.refuse(~is_integer | (values < 0), which, "{} is not an index or a count")
        return values

    def numbers(self, which: Array) -> tuple[Rationals, Array]:
        """Exact numbers, and which are decimals."""
        if not self._integers(which[:: len(which) // 100 + 1])[1].any():
            return self._read(which)
        values, is_integer = self._integers(which)
        others, is_decimal = np.flatnonzero(~is_integer), np.zeros(len(which), dtype=bool)
        if not len(others):
            return Rationals(values), is_decimal
        fractions, is_decimal[others] = self._read(which[others])
        return fractions.scattered(others, len(which)) + values * is_integer, is_decimal

    def _read(self, which: Array) -> tuple[Rationals, Array]:
        return read_column(self.words(which), lambda index: self.place(which[index]))

    def _integers(self, which: Array) -> tuple[Array, Array]:
        is_negative = self.bytes[self.starts[which]] == ord("-")
        lengths = self.lengths[which] - is_negative
        last = self.starts[which] + self.lengths[which] - 1
        values, is_integer = np.zeros(len(which), dtype=np.int64), (lengths > 0) & (lengths <= _LONGEST_NATIVE)
        for place in reversed(range(min(lengths.max(initial=0), _LONGEST_NATIVE))):
            digits = (self.bytes.take(last - place, mode="clip") - np.uint8(ord("0"))) * (lengths > place)
            is_integer &= digits < 10
            values *= 10
            values += digits
        return np.negative(values, out=values, where=is_negative), is_integer

    def rest(self, rows: Array, skipped: Array | int) -> tuple[Array, Array]:
        """The words of `rows` after the first `skipped` of each, and where each row's begin."""
        starts = ints.offsets(counts := self.counts[rows] - skipped)
        return (self.firsts[rows] + skipped - starts[:-1]).repeat(counts) + np.arange(starts[-1]), starts
