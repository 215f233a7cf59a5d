"""Names of positions and choices, made only when asked for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.model.messages import quoted


class Names:
    """The name of each position, and the way back."""

    def __init__(self, count: int) -> None:
        self.count = count

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, position: int) -> str:
        raise NotImplementedError

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(self.count))

    def at(self, positions: Array) -> Iterator[str]:
        return map(self.__getitem__, positions.tolist())

    def find(self, name: str) -> int | None:
        return self._positions.get(name)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self)}


class Indices(Names):
    """The numbers from 0, as strings."""

    def __getitem__(self, position: int) -> str:
        return str(position)

    def at(self, positions: Array) -> Iterator[str]:
        return map(str, positions.tolist())

    def find(self, name: str) -> int | None:
        is_index = name.isascii() and name.isdigit() and len(name) < 19 and str(int(name)) == name
        return int(name) if is_index and int(name) < self.count else None


class Listed(Names):
    """Distinct names, or distinct numbers that serve as names."""

    def __init__(self, names: Sequence[str] | Array) -> None:
        super().__init__(len(names))
        self.names = names

    def __getitem__(self, position: int) -> str:
        return str(self.names[position])


class Valuations(Names):
    """Names such as `(x=1,done=false)`, found in any tool's spelling and order of variables."""

    is_in_declared_order = False  # integers, and apart from them booleans, come as PRISM lists them
    derived: frozenset[str] = frozenset()  # what another tool may list beside the variables

    def assignments(self, position: int) -> dict[str, str]:
        raise NotImplementedError

    def __getitem__(self, position: int) -> str:
        return valuation_name(self.assignments(position))

    def given(self, name: str) -> dict[str, str]:
        return {
            variable: x for variable, x in parse_valuation(name).items() if variable and variable not in self.derived
        }

    def find(self, name: str) -> int | None:
        given = self.given(name)
        position = self._by_assignments.get(_canonical(given))
        if position is None and self._constants:
            position = self._by_assignments.get(_canonical(self._constants | given))
        if position == -1:
            raise InputError(f"several states have the valuation {quoted(name)}")
        return position

    @cached_property
    def _constants(self) -> dict[str, str]:
        """Variables that never change may be left out, as Storm does."""
        shared = set(self.assignments(0).items())
        for position in range(self.count):
            shared &= self.assignments(position).items()
        return dict(shared)

    @cached_property
    def _by_assignments(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for position in range(self.count):
            key = _canonical(self.assignments(position))
            found[key] = -1 if key in found else position
        return found


class Columns(Valuations):
    """One array of integers or booleans per variable."""

    def __init__(self, count: int, columns: Mapping[str, Array], is_in_declared_order: bool) -> None:
        super().__init__(count)
        self.columns, self.is_in_declared_order = dict(columns), is_in_declared_order

    def assignments(self, position: int) -> dict[str, str]:
        return {variable: str(column.item(position)).lower() for variable, column in self.columns.items()}


class Written(Valuations):
    """One text per state: Storm's `[x=1 & !done]`, or PRISM's `(1,false)` if `variables` names the fields."""

    def __init__(self, texts: Sequence[bytes], variables: Sequence[str] | None = None) -> None:
        super().__init__(len(texts))
        self.texts, self.variables, self.is_in_declared_order = texts, variables, variables is not None

    def assignments(self, position: int) -> dict[str, str]:
        text = self.texts[position].decode(errors="replace")
        return parse_valuation(text) if self.variables is None else parse_tuple(text, self.variables)


@dataclass(frozen=True)
class Naming:
    """What people call the positions and choices of an arena."""

    positions: Names
    valuations: Valuations | None = None
    label_texts: tuple[str, ...] = ()  # the distinct names of choices
    labels: Array | None = None  # per choice: an index into label_texts, or -1
    action_numbers: Array | None = None  # per choice: what strategies call it, where that is not its index
    state_count: int | None = None  # the user's own states, if a converter added positions of chance after them
    moves_per_step: int = 1  # 2 if a converter put such a position after each of the user's steps

    @property
    def _aliases(self) -> Valuations | None:
        """The valuations, unless they are the names."""
        return None if isinstance(self.positions, Valuations) else self.valuations

    def find(self, name: str) -> int | None:
        position = self.positions.find(name)
        if position is None and self._aliases is not None and not name.isdigit():
            return self._aliases.find(name)
        return position

    def describe(self, position: int) -> str:
        name = self.positions[position]
        return name if self._aliases is None else f"{name} {self._aliases[position]}"

    def label(self, choice: int) -> str | None:
        return None if self.labels is None or self.labels[choice] < 0 else self.label_texts[int(self.labels[choice])]

    def on_choices(self, choices: Array) -> "Naming":
        labels = None if self.labels is None else self.labels[choices]
        numbers = None if self.action_numbers is None else self.action_numbers[choices]
        return replace(self, labels=labels, action_numbers=numbers)


def name_of(key: Any) -> str:
    """The name that an integer, a tuple or any other key stands for. NumPy's integers read like Python's."""
    if type(key) is str:
        return key
    return str(_plain(key))


def _plain(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_plain, key))
    return key.item() if isinstance(key, np.generic) else key


def valuation_name(assignments: Mapping[str, Any]) -> str:
    return "(" + ",".join(f"{variable}={str(value).lower()}" for variable, value in assignments.items()) + ")"


def parse_valuation(text: str) -> dict[str, str]:
    assignments = {}
    for part in re.split("[,&]", "".join(text.split()).strip("()[]")):
        variable, equals, value = part.partition("=")
        assignments[variable.lstrip("!")] = value.lower() if equals else str(not variable.startswith("!")).lower()
    return assignments


def parse_tuple(text: str, variables: Sequence[str]) -> dict[str, str]:
    values = "".join(text.split()).strip("()").lower().split(",")
    if len(values) != len(variables):
        raise InputError(f"{quoted(text)} does not give one value for each of {', '.join(variables)}")
    return dict(zip(variables, values, strict=True))


def _canonical(assignments: Mapping[str, str]) -> str:
    return ",".join(sorted(map("=".join, assignments.items())))
