"""What a reader has found in a model checker's explicit file, before it is validated."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import WHITE, Arena
from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.model.building import Spread, build_arena
from exactbwr.model.labelled import Kind, LabelledModel, Players, Rewards, RewardStructure, unsupported
from exactbwr.model.names import Indices, Naming, Valuations
from exactbwr.model.number_options import AS_WRITTEN, NumberOptions
from exactbwr.model.numbers import fraction
from exactbwr.model.origin import Origin
from exactbwr.model.snapping import snapped_rewards

_NO_STATES = np.zeros(0, dtype=np.int64)
_DOUBLE_DIGITS = 15
JOINT = b"~"  # between the ends of an interval, once a reader has made one word of it


@dataclass
class Draft:
    """The arrays are those of `Arena`. The labels "init" and "deadlock" have their usual meaning."""

    kind: Kind
    choice_starts: Array
    move_starts: Array
    targets: Array
    probabilities: Rationals
    rounded: Array | bool
    upper: Rationals | None = None  # the upper ends of intervals, whose lower ends are the `probabilities`
    labels: dict[str, Array] = field(default_factory=dict)  # the states of each
    rewards: list[RewardStructure] = field(default_factory=list)
    rewards_are_numbered: bool = False
    players: Players | None = None
    exit_rates: Rationals | None = None  # per choice, in continuous time; 0 for an instant one
    choice_names: tuple[tuple[str, ...], Array] | None = None  # the distinct ones, and per choice which, or -1
    valuations: Valuations | None = None
    origin: Origin = field(default_factory=Origin)

    def __post_init__(self) -> None:
        if self.upper is not None and self.kind.is_timed:
            raise unsupported("a model with intervals in continuous time")

    @property
    def size(self) -> int:
        return len(self.choice_starts) - 1

    def take_as_rates(self, choices: Array) -> None:
        """The `probabilities` of the marked choices are rates."""
        if not ints.lengths(self.move_starts).all():
            raise InputError("a choice has no move")
        sums = self.probabilities.sums(self.move_starts)
        if (choices & (sums.num <= 0)).any():
            raise InputError("the rates out of a state must have a positive sum")
        self.exit_rates = sums.masked(choices)
        divisors = sums.where(choices, Rationals.full(len(sums), 1))
        self.probabilities = self.probabilities / divisors[ints.segment_of(self.move_starts)]

    def finished(self, options: NumberOptions = AS_WRITTEN) -> LabelledModel:
        """Raises InputError, naming the position, if the arrays are no model."""
        numbers = Rationals(np.arange(len(self.targets)))  # as rewards, they show which moves are kept
        shape = (np.full(self.size, WHITE), self.choice_starts, self.move_starts, self.targets)
        spread = None if self.upper is None else Spread(self.upper)
        arena, rounding = build_arena(
            *shape, numbers, self.probabilities, spread=spread, rounded=self.rounded, options=options
        )
        if self.kind.is_chain and arena.players:
            raise InputError(f"a state of this {self.kind.value} has several choices")
        naming, choices = self._naming(), self._kept_choices(arena)
        if len(choices) < arena.choice_count:
            own_numbers = np.arange(arena.choice_count) - arena.choice_starts[arena.choice_sources]
            arena, naming = arena.keep_choices(choices), replace(naming, action_numbers=own_numbers).on_choices(choices)
        model = LabelledModel(
            self.kind,
            replace(arena, rewards=Rationals.full(arena.move_count, 0)),
            naming,
            replace(self.origin, is_rounded=rounding.is_rounded).noting(*rounding.notes),
            initial=self.labels.get("init", _NO_STATES),
            deadlocks=self.labels.get("deadlock", _NO_STATES),
            rewards=tuple(
                RewardStructure(
                    structure.name,
                    cache(partial(_kept_rewards, structure, choices, arena.rewards.num, options)),
                )
                for structure in self.rewards
            ),
            rewards_are_numbered=self.rewards_are_numbered,
            players=self.players,
            read_durations=None if self.exit_rates is None else partial(_durations, self.exit_rates[choices]),
        )
        labels = {name: states for name, states in self.labels.items() if name not in ("init", "deadlock")}
        return replace(model, labels={name: partial(model.marking, states) for name, states in labels.items()})

    def _naming(self) -> Naming:
        """Tools write a mark or an index for a choice without a name."""
        texts, chosen = self.choice_names or ((), _NO_STATES)
        is_name = np.array([text not in ("", "__NOLABEL__") and not text.isdigit() for text in texts] + [False])
        if not is_name.any():
            return Naming(Indices(self.size), self.valuations)
        return Naming(Indices(self.size), self.valuations, texts, np.where(is_name[chosen], chosen, -1))

    def _kept_choices(self, arena: Arena) -> Array:
        """In a Markov automaton no time passes while there is an instant choice."""
        if self.exit_rates is None:
            return np.arange(arena.choice_count)
        if (self.exit_rates.num < 0).any():
            raise InputError("an exit rate is negative")
        is_instant = self.exit_rates.num == 0
        has_instant = np.logical_or.reduceat(is_instant, arena.first_choices)
        return np.flatnonzero(is_instant | ~has_instant[arena.choice_sources])


def certain_rewards(lower: Rationals, upper: Rationals | None) -> Rationals:
    """Storm writes the rewards of an interval model as intervals. Raises UnsupportedError unless each is a point."""
    if upper is not None and not upper.equals(lower):
        raise UnsupportedError("a reward is an interval; in exactbwr, only probabilities can be uncertain")
    return lower


def _kept_rewards(structure: RewardStructure, choices: Array, moves: Array, options: NumberOptions) -> Rewards:
    parts = structure.read()[:3]
    on_states, on_choices, on_moves = (
        snapped_rewards(part, options.digits) if options.snap and part else part for part in parts
    )
    return Rewards(
        on_states, None if on_choices is None else on_choices[choices], None if on_moves is None else on_moves[moves]
    )


def _durations(rates: Rationals) -> Rationals:
    takes_time = rates.num != 0
    return (Rationals(takes_time * 1) / rates.where(takes_time, Rationals.full(len(rates), 1))).reduced().compact()


def require_uncut(text: bytes, last_row: list[bytes]) -> None:
    """Refuse a file that ends inside a probability, if its distribution misses 1 by more than its digits explain."""
    if not last_row or not text.endswith(last_row[-1]) or any(JOINT in word for word in last_row):
        return
    digits = max(len(re.sub(rb"\D", b"", word.lower().partition(b"e")[0]).lstrip(b"0")) for word in last_row)
    if abs(sum(map(fraction, last_row), Fraction(-1))) > Fraction(len(last_row), 10 ** min(digits, _DOUBLE_DIGITS)):
        raise InputError("the last probabilities do not sum to 1, and the file ends in one; is it cut short?")
