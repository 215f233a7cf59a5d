"""States packed into words."""

from collections.abc import Sequence

import numpy as np

from exactbwr.core.integers import Array
from exactbwr.language.exploration.machine import LOW, MASK, SHIFT, WORD
from exactbwr.language.expressions import Type
from exactbwr.language.program import Program, Variable
from exactbwr.model.names import Valuations, valuation_name

_WORD_BITS = 62


class Layout:
    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = variables
        rows, word, shift = [], 0, 0
        for variable in variables:
            width = (variable.high - variable.low).bit_length()
            if shift + width > _WORD_BITS:
                word, shift = word + 1, 0
            rows.append([word, shift, (1 << width) - 1, variable.low, variable.high])
            shift += width
        self.fields, self.word_count = np.array(rows, dtype=np.int64).reshape(-1, 5), word + 1

    def packed(self, values: Array) -> Array:
        """From a row of values for each state."""
        words = np.zeros((len(values), self.word_count), dtype=np.int64)
        for column, field in zip(values.T, self.fields, strict=True):
            words[:, field[WORD]] |= (column - field[LOW]) << field[SHIFT]
        return words

    def values(self, words: Array) -> list[int]:
        """Of one state."""
        fields = self.fields
        values = (words[fields[:, WORD]] >> fields[:, SHIFT] & fields[:, MASK]) + fields[:, LOW]
        return values.tolist()  # type: ignore[no-any-return]

    def assignments(self, words: Array) -> dict[str, str]:
        """Of one state."""
        return {
            variable.name: ("false", "true")[value] if variable.type is Type.BOOL else str(value)
            for variable, value in zip(self.variables, self.values(words), strict=True)
            if not variable.is_transient
        }

    def name(self, words: Array) -> str:
        return valuation_name(self.assignments(words))


class States(Valuations):
    """The states that were found, named by their variables."""

    searches = 0

    def __init__(self, program: Program, layout: Layout, words: Array) -> None:
        super().__init__(len(words))
        self.layout, self.words = layout, words
        self.is_in_declared_order, self.derived = program.declared is not None, program.derived_names

    def assignments(self, position: int) -> dict[str, str]:
        return self.layout.assignments(self.words[position])

    def column(self, variable: int, positions: Array | slice) -> Array:
        word, shift, mask, low, _ = self.layout.fields[variable].tolist()
        return np.asarray((self.words[positions, word] >> shift & mask) + low)

    def find(self, name: str) -> int | None:
        """A few names are found by a search, which is cheaper than naming all states."""
        self.searches += 1
        if self.searches > 20:
            return super().find(name)
        return self._search(self.given(name))

    def _search(self, given: dict[str, str]) -> int | None:
        if not given.keys() <= self.assignments(0).keys():
            return None
        matches = np.arange(len(self))
        for number, variable in enumerate(self.layout.variables):
            if variable.name in given:
                text = given[variable.name]
                value = {"false": 0, "true": 1}.get(text) if variable.type is Type.BOOL else _integer(text)
                matches = matches[self.column(number, matches) == value]
            elif np.ptp(self.column(number, slice(None))):  # only a variable that never changes may be left out
                return None
        return int(matches[0]) if len(matches) else None


def _integer(text: str) -> int | None:
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 20 else None
