"""A model checker's model: an arena with labels, reward structures and players, and no question."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import RANDOM, WHITE, Arena
from exactbwr.core.errors import UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import Objective
from exactbwr.core.rationals import Rationals
from exactbwr.model.game import Game
from exactbwr.model.messages import quoted
from exactbwr.model.names import Naming
from exactbwr.model.origin import Origin
from exactbwr.model.rounded import Rounded

_NOT_MODELLED = {
    "CTMDP": "a continuous-time MDP (CTMDP)",
    "POMDP": "a partially observable model (POMDP)",
    "POPTA": "a partially observable model with clocks (POPTA)",
    "CSG": "a concurrent game (CSG)",
    **{name: f"a model with clocks ({name})" for name in ("PTA", "TA", "STA", "TPTG", "HA", "PHA", "SHA")},
    "IPOMDP": "a partially observable model with intervals (IPOMDP)",
}
_OTHER_NAMES = {"LTS": "MDP", "MARKOV AUTOMATON": "MA", "IDTMC": "DTMC", "IMDP": "MDP"}


def unsupported(what: str) -> UnsupportedError:
    return UnsupportedError(f"this is {_NOT_MODELLED.get(what, what)}, which exactbwr does not model")


class Kind(Enum):
    DTMC = "DTMC"
    MDP = "MDP"
    SMG = "SMG"
    CTMC = "CTMC"
    MA = "Markov automaton"

    @staticmethod
    def named(name: str) -> Kind:
        """From a tool's name for a type of model. Any other type is refused."""
        key = _OTHER_NAMES.get(name.upper(), name.upper())
        if key not in Kind.__members__:
            raise unsupported(key if key in _NOT_MODELLED else f"a model of type {quoted(name)}")
        return Kind[key]

    @property
    def is_chain(self) -> bool:
        return self in (Kind.DTMC, Kind.CTMC)

    @property
    def is_timed(self) -> bool:
        return self in (Kind.CTMC, Kind.MA)


class Rewards(NamedTuple):
    """What states, choices and moves earn. In continuous time a state's reward is a rate."""

    states: Rationals | None = None
    choices: Rationals | None = None
    moves: Rationals | None = None
    rounded_states: Rationals | None = None  # if some stand for irrational numbers: their absolute values
    rounded_choices: Rationals | None = None  # likewise: per choice, the absolute values of such terms, summed
    has_means: bool = False  # a choice's reward is a mean under its probabilities, of what its outcomes earn

    @property
    def is_rounded(self) -> bool:
        return self.rounded_states is not None or self.rounded_choices is not None


class RewardStructure(NamedTuple):
    name: str  # "" if it has none
    read: Callable[[], Rewards]  # only a structure that is asked for can fail


@dataclass(frozen=True)
class Players:
    names: tuple[str, ...]
    of_states: Array  # an index into `names`, or -1 for none
    default: tuple[str, ...] | None = None  # the coalition of a question that names none, if that is not all


@dataclass(frozen=True)
class LabelledModel:
    kind: Kind
    arena: Arena  # its owners and rewards mean nothing yet
    naming: Naming
    origin: Origin
    initial: Array  # states
    deadlocks: Array  # states that had no move, and were given a loop
    labels: Mapping[str, Callable[[], Array]] = field(default_factory=dict)  # each gives a Boolean per state
    rewards: tuple[RewardStructure, ...] = ()
    rewards_are_numbered: bool = False  # they come in the order in which PRISM numbers them
    players: Players | None = None
    read_durations: Callable[[], Rationals] | None = None  # in continuous time
    rounded: Rounded | None = None  # if some probability or rate is irrational

    @staticmethod
    def of(game: Game) -> LabelledModel:
        """A game as a model with the players white and black, and with its rewards as the one structure."""
        has_two = len(game.players) == 2
        players = Players(("white", "black"), np.array([-1, 0, 1])[game.owners], ("white",)) if has_two else None
        return LabelledModel(
            Kind.SMG if has_two else Kind.MDP if game.players else Kind.DTMC,
            game.arena,
            game.naming,
            game.origin,
            initial=ints.integers([] if game.start_position is None else [game.start_position]),
            deadlocks=ints.integers([]),
            rewards=(RewardStructure("", lambda: Rewards(moves=game.rewards)),),
            players=players,
            rounded=Rounded.of(game),
        )

    @property
    def size(self) -> int:
        return self.arena.size

    @cached_property
    def durations(self) -> Rationals | None:
        """Per choice, in continuous time: its expected time, or 0 if it is instant. Many questions do not need it."""
        return None if self.read_durations is None else self.read_durations()

    def marking(self, states: Array) -> Array:
        marked = np.zeros(self.size, dtype=bool)
        marked[states] = True
        return marked

    def owners(self, side: int, coalition: list[int] | None = None) -> Array:
        """The coalition, or else everybody, plays `side`; all others play against it."""
        if self.players is None or coalition is None:
            return np.full(self.size, side, dtype=np.int8)
        owners = np.where(np.isin(self.players.of_states, coalition), side, -side)
        return np.where(self.players.of_states < 0, RANDOM, owners).astype(np.int8)

    def per_move(self, rewards: Rewards) -> Rationals:
        """The reward of each move. A state's reward is earned for as long as the choice takes."""
        arena = self.arena  # its `choice_sources` and `move_choices` would stay in memory, beside those of the game
        parts = [] if rewards.moves is None else [rewards.moves]
        if rewards.choices is not None:
            parts.append(rewards.choices[ints.segment_of(arena.move_starts)])
        if rewards.states is not None:
            earned = rewards.states[ints.segment_of(arena.choice_starts)]
            earned = earned if self.durations is None else (earned * self.durations).reduced().compact()
            parts.append(earned[ints.segment_of(arena.move_starts)])
        return sum(parts[1:], parts[0]).compact() if parts else Rationals.full(arena.move_count, 0)

    def game(self, owners: Array, rewards: Rewards, objective: Objective, question: str | None = None) -> Game:
        origin = replace(self.origin, question=question, is_timed=self.kind.is_timed)
        if rewards.has_means:
            origin = replace(origin, has_mean_rewards=True)
        if len(self.initial) > 1:
            origin = origin.noting(f"the model has {len(self.initial):,} initial states, so none is the start")
        if len(self.deadlocks):
            count = len(self.deadlocks)
            origin = origin.noting(f"{count:,} state(s) without a move loop forever, as they do in PRISM and Storm")
        start = int(self.initial[0]) if len(self.initial) == 1 else None
        arena = replace(self.arena, owners=owners, rewards=self.per_move(rewards))
        return Game.on(arena, self.naming, objective=objective, start=start, origin=origin)

    def bare_game(self) -> Game:
        """For matching states and choices: White owns all, and nothing is earned."""
        return Game.on(replace(self.arena, owners=self.owners(WHITE)), self.naming, origin=self.origin)
