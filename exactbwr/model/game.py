"""The game. A position has choices, a choice is a distribution over moves, and a move has a target and a reward.

Positions, choices and moves are numbered from 0 across the game. A *policy* is an array that gives each position
one of its choices by that number; a *strategy*, as users see it, counts the choices within each position.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from exactbwr.model import integers as ints
from exactbwr.model.errors import InputError, quoted
from exactbwr.model.integers import Array
from exactbwr.model.names import Listed, Names, Valuations
from exactbwr.model.rationals import Rationals

WHITE, BLACK, RANDOM = 1, -1, 0  # a player's code is the sign of what they want
OWNER_NAMES = {WHITE: "white", BLACK: "black", RANDOM: "random"}
OWNER_CODES = {name: code for code, name in OWNER_NAMES.items()}


class Move(NamedTuple):
    """One move, as `Game.moves()` lists it. `choice` counts within the source."""

    source: str
    choice: int
    target: str
    reward: Fraction
    probability: Fraction


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """An immutable stochastic mean-payoff game. Make one with `Game.of`, `exactbwr.load` or a converter."""

    owners: Array  # per position
    choice_starts: Array  # position v has the choices choice_starts[v]:choice_starts[v + 1]
    move_starts: Array  # likewise, from choices to moves
    targets: Array  # per move
    weights: Array  # per move: positive integers, coprime within a choice and proportional to the probabilities
    rewards: Rationals  # per move
    names: Names
    start_position: int | None = None
    label_texts: tuple[str, ...] = ()  # the distinct names of choices
    labels: Array | None = None  # per choice: an index into label_texts, or -1
    action_numbers: Array | None = None  # per choice: what strategies call it, where that is not its index
    valuations: Valuations | None = None
    numbered_by: str | None = None  # the tool that numbered the states, where the file says so
    is_parity: bool = False  # only the signs of the values mean anything
    is_rounded: bool = False  # some probabilities were written as decimals, as in a float export
    question: str | None = None
    notes: tuple[str, ...] = ()  # what reading changed or assumed

    def __post_init__(self) -> None:
        for array in (*vars(self).values(), self.rewards.num, self.rewards.den):
            if isinstance(array, np.ndarray):
                array.setflags(write=False)

    @staticmethod
    def of(
        *,
        white: Mapping[str, Any] | None = None,
        black: Mapping[str, Any] | None = None,
        random: Mapping[str, Any] | None = None,
        start: str | None = None,
    ) -> Game:
        """Write a small game by hand.

        A move is `target`, `(target, reward)` or `(target, reward, probability)`. A random position has a list of
        moves. A player's position has a list of choices, or a dict of named ones; each is a move or a list of moves.

        >>> Game.of(white={"a": [("a", 1), "c"]}, random={"c": [("a", 0, "1/3"), ("c", 6, "2/3")]})
        <Game: 2 positions (1 white, 0 black, 1 random), 3 choices, 4 moves>
        """
        from exactbwr.model.listing import from_mappings

        return from_mappings({WHITE: white or {}, BLACK: black or {}, RANDOM: random or {}}, start)

    @property
    def size(self) -> int:
        """The number of positions."""
        return len(self.owners)

    @property
    def choice_count(self) -> int:
        return len(self.move_starts) - 1

    @property
    def move_count(self) -> int:
        return len(self.targets)

    @property
    def start(self) -> str | None:
        return None if self.start_position is None else self.names[self.start_position]

    @property
    def positions(self) -> dict[str, str]:
        """The owner of each position: "white", "black" or "random"."""
        return {name: OWNER_NAMES[owner] for name, owner in zip(self.names, self.owners.tolist(), strict=True)}

    def moves(self) -> Iterator[Move]:
        """All moves, in order."""
        names, choices, sources = list(self.names), ints.segment_of(self.move_starts), self.move_sources
        return map(
            Move,
            (names[source] for source in sources.tolist()),
            (choices - self.choice_starts[sources]).tolist(),
            (names[target] for target in self.targets.tolist()),
            self.rewards,
            self.probabilities,
        )

    @cached_property
    def choice_sources(self) -> Array:
        """The position of each choice."""
        return ints.segment_of(self.choice_starts)

    @cached_property
    def move_sources(self) -> Array:
        """The position of each move."""
        return ints.segment_of(self.graph[0])

    @property
    def random_choices(self) -> list[int]:
        """The choices that have several moves."""
        return (ints.lengths(self.move_starts) > 1).nonzero()[0].tolist()

    @property
    def graph(self) -> tuple[Array, Array]:
        """Where each position's moves start, and their targets."""
        return self.move_starts[self.choice_starts], self.targets

    @cached_property
    def totals(self) -> Array:
        """The sum of each choice's weights."""
        return ints.segment_sums(self.weights, self.move_starts)

    @property
    def probabilities(self) -> Rationals:
        """Per move."""
        return Rationals(self.weights, self.totals.repeat(ints.lengths(self.move_starts)))

    @property
    def has_chance(self) -> bool:
        return self.move_count > self.choice_count

    @cached_property
    def deciders(self) -> Array:
        """The owner of each position that has several choices, and RANDOM elsewhere."""
        return np.asarray(self.owners * (ints.lengths(self.choice_starts) > 1))

    @cached_property
    def players(self) -> tuple[int, ...]:
        """The players who have a decision to make."""
        return tuple(player for player in (WHITE, BLACK) if player in self.deciders)

    @cached_property
    def largest_reward(self) -> Fraction:
        """The largest absolute reward."""
        if isinstance(self.rewards.den, int):
            return Fraction(ints.magnitude(self.rewards.num), self.rewards.den)
        return abs(self.rewards).max()

    @cached_property
    def digest(self) -> str:
        """Identifies the exact game, names aside. docs/certificates.md specifies it."""
        rewards, digest = self.rewards.reduced(), hashlib.sha256()
        structure = (self.owners, self.choice_starts, self.move_starts, self.targets)
        for array in map(ints.integers, (*structure, self.weights, rewards.num, rewards.den)):
            if ints.is_wide(array):
                digest.update(f"x{len(array)}:{''.join(f'{entry:x},' for entry in array)}".encode())
            else:
                digest.update(f"i{len(array)}:".encode() + array.astype("<i8").tobytes())
        return "sha256:" + digest.hexdigest()

    def find(self, name: str | int) -> int | None:
        """The number of the position with this name or valuation."""
        position = self.names.find(str(name))
        if position is None and self.valuations is not None and self.valuations is not self.names:
            position = None if str(name).isdigit() else self.valuations.find(str(name))
        return position

    def position(self, name: str | int) -> int:
        """As `find`, but an unknown name is an error."""
        position = self.find(name)
        if position is None:
            raise InputError(f"the game has no position {quoted(name)}; its first is {quoted(self.names[0])}")
        return position

    def describe(self, position: int) -> str:
        """A position's name, with its valuation where that says more."""
        extra = self.valuations is not None and self.valuations is not self.names
        return f"{self.names[position]} {self.valuations[position]}" if extra else self.names[position]  # type: ignore[index]

    def choices(self, position: int) -> range:
        return range(self.choice_starts[position], self.choice_starts[position + 1])

    def moves_of(self, choice: int) -> range:
        return range(self.move_starts[choice], self.move_starts[choice + 1])

    def are_alike(self, choices: Sequence[int]) -> bool:
        """Whether these choices all have the same moves."""
        if len(choices) == 1:
            return True
        return (
            len(
                {
                    tuple((self.targets[m], self.weights[m], self.rewards.at(m)) for m in self.moves_of(c))
                    for c in choices
                }
            )
            == 1
        )

    def label(self, choice: int) -> str | None:
        return None if self.labels is None or self.labels[choice] < 0 else str(self.label_texts[self.labels[choice]])

    def choice_number(self, choice: int) -> int:
        """What a strategy calls this choice."""
        if self.action_numbers is not None:
            return int(self.action_numbers[choice])
        return int(choice - self.choice_starts[self.choice_sources[choice]])

    def describe_choice(self, choice: int) -> str:
        """A choice's number, with its name or else its target."""
        moves = self.moves_of(choice)
        target = f"to {self.names[self.targets[moves[0]]]}" if len(moves) == 1 else None
        detail = self.label(choice) or target
        return f"{self.choice_number(choice)} ({detail})" if detail else str(self.choice_number(choice))

    def keep_choices(self, choices: Array) -> Game:
        """The game with only these choices, given in ascending order and at least one per position."""
        moves, move_starts = ints.segment_entries(self.move_starts, choices)
        return replace(
            self,
            choice_starts=choices.searchsorted(self.choice_starts),
            move_starts=move_starts,
            targets=self.targets[moves],
            weights=self.weights[moves],
            rewards=self.rewards[moves],
            labels=None if self.labels is None else self.labels[choices],
            action_numbers=None if self.action_numbers is None else self.action_numbers[choices],
        )

    def choices_left(self, policy: Array, bound: tuple[int, ...]) -> Array:
        """The choices that remain, in ascending order, when the `bound` players follow `policy`."""
        is_free = np.ones(self.size, dtype=bool)
        for player in bound:
            is_free &= self.owners != player
        left = is_free[self.choice_sources]
        left[policy] = True
        return left.nonzero()[0]

    def with_rewards(self, rewards: Rationals) -> Game:
        return replace(self, rewards=rewards, is_parity=False)

    @property
    def is_bwr(self) -> bool:
        """Whether each choice of a player is a single move."""
        return not (self.owners[self.choice_sources[ints.lengths(self.move_starts) > 1]] != RANDOM).any()

    def to_bwr(self) -> Game:
        """The paper's form: a player moves, with reward 0, to a new position where chance pays twice the reward.

        Every step becomes two moves, so values, names and choice indices are kept. A BWR-game is returned as it is.
        """
        if self.is_bwr:
            return self
        count, names = self.choice_count, list(self.names)
        mark = "#" * (1 + max(name.count("#") for name in names))
        names += [f"{names[v]}{mark}{c - self.choice_starts[v]}" for c, v in enumerate(self.choice_sources.tolist())]
        ones = np.ones(count, dtype=np.int64)
        return replace(
            self,
            owners=np.concatenate([self.owners, np.full(count, RANDOM, dtype=np.int8)]),
            choice_starts=np.concatenate([self.choice_starts, count + 1 + np.arange(count)]),
            move_starts=np.concatenate([np.arange(count), count + self.move_starts]),
            targets=np.concatenate([self.size + np.arange(count), self.targets]),
            weights=np.concatenate([ones, self.weights]),
            rewards=Rationals.joined([Rationals.full(count, 0), self.rewards * 2]),
            names=Listed(names),
            labels=None if self.labels is None else np.concatenate([self.labels, -ones]),
            action_numbers=None if self.action_numbers is None else np.concatenate([self.action_numbers, 0 * ones]),
            valuations=None,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self.digest == other.digest and list(self.names) == list(other.names)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, tuple(getattr(self, field.name) for field in fields(self))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """For Hypothesis and IPython: a small game as the call that makes it."""
        from exactbwr.model.listing import as_call

        printer.text(as_call(self) if self.move_count <= 100 else repr(self))

    def __repr__(self) -> str:
        counts = ", ".join(f"{np.count_nonzero(self.owners == code):,} {name}" for code, name in OWNER_NAMES.items())
        return f"<Game: {self.size:,} positions ({counts}), {self.choice_count:,} choices, {self.move_count:,} moves>"
