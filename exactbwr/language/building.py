"""From an explored program to a labelled model: its players, labels and rewards."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.errors import InputError, LimitError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.exploration.columns import Evaluator
from exactbwr.language.exploration.explorer import explore
from exactbwr.language.exploration.space import DEADLOCK
from exactbwr.language.exploration.uncertain import explore_intervals
from exactbwr.language.expressions import Expression, Type
from exactbwr.language.program import Command, Earning, Program, RewardItem, Synchronisation
from exactbwr.language.syntax.trees import Definition
from exactbwr.model.labelled import Kind, LabelledModel, Players, Rewards, RewardStructure
from exactbwr.model.messages import quoted
from exactbwr.model.names import Naming
from exactbwr.model.origin import Origin
from exactbwr.model.rounded import FIRST_BITS


class Build:
    """A program's states. Labels and rewards are evaluated only when they are asked for."""

    def __init__(self, program: Program, stop: Expression | None = None, bits: int = FIRST_BITS) -> None:
        self.program = program
        self.explored = explore_intervals(program, stop) if program.has_intervals else explore(program, stop, bits=bits)
        self.states, self.arena = self.explored.states, self.explored.arena
        self.evaluator = Evaluator(self.states.column, self.states.__getitem__, bits=bits)
        self.firings = self.explored.firings
        self.model = LabelledModel(
            program.kind,
            self.arena,
            Naming(self.states, self.states, *self._choice_labels()),
            Origin(
                notes=self.explored.notes,
                numbered_by="storm" if self._is_as_storms(stop) else "exactbwr",
                program=program.file if self.explored.initial_count > 1 else None,
            ),
            initial=np.arange(self.explored.initial_count),
            deadlocks=self._deadlocks(),
            labels={name: cache(partial(self._label, label)) for name, label in program.scope.labels.items()},
            rewards=tuple(
                RewardStructure(name, cache(partial(self._read, earning))) for name, earning in program.rewards
            ),
            rewards_are_numbered=program.declared is not None,
            players=self._players() if program.kind is Kind.SMG else None,
            read_durations=self._durations if program.kind.is_timed else None,
            rounded=self.explored.rounded,
        )

    def _is_as_storms(self, stop: Expression | None) -> bool:
        """Storm orders several initial states as a solver finds them, and may keep an automaton's preempted choices."""
        has_storms_choices = self.program.is_in_storms_order and self.program.kind is not Kind.MA
        return has_storms_choices and self.explored.initial_count == 1 and stop is None

    def _deadlocks(self) -> Array:
        choices = (self.firings.fired == DEADLOCK).nonzero()[0]
        if self.firings.starts is not None:
            choices = self.firings.starts.searchsorted(choices)
        return np.asarray(self.arena.choice_starts.searchsorted(choices))

    def _choice_sources(self) -> Array:
        """The arena's own would stay in memory, beside those of the game."""
        return ints.segment_of(self.arena.choice_starts)

    def _per_firing(self, entries: list[int], for_loops: int) -> Array:
        """From an entry for each synchronisation."""
        return np.array([*entries, for_loops, for_loops], dtype=np.int32)[self.firings.fired]

    def _per_choice(self, per_firing: Array) -> Array:
        """Of a choice's firings, the greatest entry."""
        starts = self.firings.starts
        return per_firing if starts is None else np.maximum.reduceat(per_firing, starts[:-1])

    def _choice_labels(self) -> tuple[tuple[str, ...], Array | None]:
        """A choice that merges several actions bears the last in the alphabet."""
        actions = [synchronisation.action for synchronisation in self.explored.synchronisations]
        texts = tuple(sorted(set(actions) - {""}))
        slots = {text: slot for slot, text in enumerate(texts)}
        return texts, self._per_choice(self._per_firing([slots.get(a, -1) for a in actions], -1)) if texts else None

    def _players(self) -> Players:
        synchronisations, arena = self.explored.synchronisations, self.arena
        sources = self._choice_sources()
        owners = self._per_firing([-2 if s.player is None else s.player for s in synchronisations], -1)
        of_states = np.maximum.reduceat(owners, arena.first_choices)
        is_decision = (ints.lengths(arena.choice_starts) > 1)[sources]
        is_shared = (owners >= 0) & (owners != of_states[sources])
        if (wrong := is_shared | (is_decision & (of_states < 0)[sources])).any():
            choice = int(wrong.argmax())
            fired, state = synchronisations[self.firings.fired[choice]], self.states[sources[choice]]
            what = f"the action {quoted(fired.action)}" if fired.action else "this command"
            cause = "another player has a choice too" if is_shared[choice] else f"no player owns {what}"
            raise InputError(f"{fired.parts[0][0].place}, in the state {state}: {cause}")
        return Players(self.program.player_names, np.maximum(of_states, -1))

    def _durations(self) -> Rationals:
        takes_time = self._per_choice(self._per_firing([s.takes_time for s in self.explored.synchronisations], 1))
        return (Rationals(takes_time.astype(np.int64)) / self.explored.totals).reduced().compact()

    def _label(self, label: Definition) -> Array:
        return self.evaluator.holds(self.program.scope.defined(label), np.arange(self.arena.size), label.place)

    def _read(self, earning: Callable[[], Earning]) -> Rewards:
        return self.rewards(earning())

    def rewards(self, earning: Earning) -> Rewards:
        states = np.arange(self.arena.size)
        rewards = Rewards() if earning.on_firing is None else self._on_choices(earning)
        if earning.on_exit:
            leaving, is_rounded = self.evaluator.sum(earning.on_exit, states)
            leaving, is_rounded = leaving[self._choice_sources()], is_rounded[self._choice_sources()]
            rewards = rewards._replace(choices=_plus(rewards.choices, leaving))
            if is_rounded.any():
                terms = abs(leaving).masked(is_rounded)
                rewards = rewards._replace(rounded_choices=_plus(rewards.rounded_choices, terms))
        if earning.in_states:
            in_states, is_rounded = self.evaluator.sum(earning.in_states, states)
            rewards = rewards._replace(states=in_states)
            if is_rounded.any():
                rewards = rewards._replace(rounded_states=abs(in_states).masked(is_rounded))
        return rewards

    def _on_choices(self, earning: Earning) -> Rewards:
        groups, of_firings = self._groups(earning)
        earned, is_rounded = self._on_firings(groups, of_firings)
        has_means = any(item.is_mean for items in groups for item in items)
        if self.firings.starts is not None:
            firsts = self.firings.starts[:-1].repeat(ints.lengths(self.firings.starts))
            has_means |= not earned.equals(earned[firsts])
        if self.firings.starts is not None and self.model.rounded is not None:  # the firings' shares may be rounded
            counts = ints.lengths(self.firings.starts)
            has_rounded_rate = np.logical_or.reduceat(self.explored.has_rounded_rate, self.firings.starts[:-1])
            is_rounded = is_rounded | (has_rounded_rate & (counts > 1)).repeat(counts)
        terms = self._mean_of_firings(abs(earned).masked(is_rounded)) if is_rounded.any() else None
        return Rewards(choices=self._mean_of_firings(earned), rounded_choices=terms, has_means=has_means)

    def _mean_of_firings(self, earned: Rationals) -> Rationals:
        """Per choice. Each firing is weighted by its rate."""
        if self.firings.starts is None:
            return earned
        rates = self.explored.rates.compact()
        weighted = (earned * rates).sums(self.firings.starts)
        return (weighted / rates.sums(self.firings.starts)).reduced().compact()

    def _on_firings(self, groups: list[tuple[RewardItem, ...]], of_firings: Array) -> tuple[Rationals, Array]:
        """What each firing earns, and whether that was rounded.

        Firings with the same items form a group. Its number is a further variable, so that one sum serves all.
        """
        factory, further = self.program.scope.factory, len(self.program.variables)
        group = factory.variable(further, Type.INT, 0, len(groups) - 1)
        items = [
            item._replace(guard=factory.apply("&", factory.apply("=", group, factory.literal(number)), item.guard))
            for number, own in enumerate(groups)
            for item in own
        ]

        sources = self._choice_sources()
        if self.firings.starts is not None:
            sources = sources.repeat(ints.lengths(self.firings.starts))

        def column(variable: int, firings: Array) -> Array:
            return of_firings[firings] if variable == further else self.states.column(variable, sources[firings])

        evaluator = replace(self.evaluator, column=column, describe=lambda firing: self.states[sources[firing]])
        earning_firings = of_firings.nonzero()[0]
        is_rounded = np.zeros(len(of_firings), dtype=bool)
        earned, is_rounded[earning_firings] = evaluator.sum(items, earning_firings)
        return earned.scattered(earning_firings, len(of_firings)), is_rounded

    def _groups(self, earning: Earning) -> tuple[list[tuple[RewardItem, ...]], Array]:
        """The distinct lists of items, of which the first is empty, and which of them each firing has."""
        assert earning.on_firing is not None
        synchronisations = self.explored.synchronisations
        keys: Array = self.firings.fired.astype(np.int32) + 2
        if earning.needs_commands:
            keys = keys.astype(np.int64) << 31 | self.firings.combinations
            distinct, keys = np.unique(keys, return_inverse=True)
        else:
            distinct = np.arange(len(synchronisations) + 2) << 31
        groups: dict[tuple[RewardItem, ...], int] = {(): 0}
        of_keys = np.zeros(len(distinct), dtype=np.int32)
        for slot, key in enumerate(distinct.tolist()):
            if (number := (key >> 31) - 2) >= 0:
                commands = _commands(synchronisations[number], key % 2**31) if earning.needs_commands else []
                items = tuple(earning.on_firing(synchronisations[number], commands))
                of_keys[slot] = groups.setdefault(items, len(groups))
        return list(groups), of_keys[keys]


def _plus(so_far: Rationals | None, more: Rationals) -> Rationals:
    return more if so_far is None else so_far + more


def _commands(synchronisation: Synchronisation, combination: int) -> list[Command]:
    if math.prod(map(len, synchronisation.parts)) > 2**31:
        raise LimitError(f"the action {quoted(synchronisation.action)} combines more than 2^31 edges")
    commands = []
    for part in reversed(synchronisation.parts):
        combination, place = divmod(combination, len(part))
        commands.append(part[place])
    return commands
