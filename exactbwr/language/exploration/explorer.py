"""Running the exploring kernel to its end: serving its questions, growing its arrays, and reporting its errors."""

import time
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn

import numpy as np

from exactbwr.core import integers as ints, limits
from exactbwr.core.arena import WHITE, Arena, coprime_weights
from exactbwr.core.errors import InputError, LimitError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.exploration import expansion as x, machine as m
from exactbwr.language.exploration.expansion import Space
from exactbwr.language.exploration.initial import initial_valuations
from exactbwr.language.exploration.states import Layout, States
from exactbwr.language.exploration.tables import Translation
from exactbwr.language.expressions import Expression
from exactbwr.language.program import Program, Synchronisation
from exactbwr.model.building import rounding_notes
from exactbwr.model.messages import quoted
from exactbwr.runtime.kernels import is_compiling
from exactbwr.runtime.progress import report

_INTERPRETED_MOVES, _INTERPRETED_SECONDS = 8000, 0.25  # a good part of what loading Numba costs
_SAMPLE, _STRETCH = 200, 200_000  # states between two reports, interpreted and compiled
_BYTES_PER_MOVE, _BYTES_PER_CHOICE = 40, 64  # with what a game adds to the explorer's own arrays


@dataclass(frozen=True)
class Explored:
    """The reachable part of a program. The initial states come first."""

    states: States
    initial_count: int
    arena: Arena
    totals: Rationals  # per choice: the sum of its rates, or in a chain the number of its firings
    firings: Array
    synchronisations: list[Synchronisation]  # as the firings number them
    numbers: Rationals  # what the firings' rates index
    notes: tuple[str, ...]


def explore(program: Program, stop: Expression | None = None, initial: Array | None = None) -> Explored:
    """States in which `stop` holds get a loop in the place of their choices.

    `initial` lists the initial valuations, if they are wanted in another order than the usual one.

    Raises:
        InputError: A reachable state has a wrong sum, an update out of range or an undefined number.
        LimitError: There are too many states.
    """
    return _Explorer(program, stop, initial_valuations(program) if initial is None else initial).run()


def doubt_note(place: str) -> str:
    return (
        f"{place}: doubles decide a comparison or a rounding otherwise, so a tool that uses them solves another model"
    )


class _Explorer:
    def __init__(self, program: Program, stop: Expression | None, initial: Array) -> None:
        self.program, self.layout = program, Layout(program.variables)
        self.translation = Translation(program, stop)
        self.compiler = self.translation.compiler
        self.compiler.start(self.layout.fields, self.layout.word_count)
        self.initial = self.layout.packed(initial)
        self.space = self._first_space()
        self.doubt: str | None = None

    def _first_space(self) -> Space:
        tables, room = self.translation.tables, 1 << max(len(self.initial).bit_length(), 10)
        counts = np.zeros(11, dtype=np.int64)
        counts[x.STATES] = len(self.initial)
        most_parts = tables.synchronisations[:, x.PARTS].max(initial=0)
        return Space(
            counts,
            _grown(self.initial, room),
            np.zeros(2 * room, dtype=np.int32),
            choice_starts=np.zeros(room + 1, dtype=np.int64),
            move_starts=np.zeros(room + 1, dtype=np.int64),
            shapes=np.zeros(room, dtype=np.int64),
            targets=np.zeros(room, dtype=np.int64),
            firings=np.zeros((room, 4), dtype=np.int32),
            row_targets=np.zeros(256, dtype=np.int64),
            row_weights=np.zeros(256, dtype=np.int64),
            allowed=np.zeros(tables.masks.shape[1], dtype=np.int64),
            enabled=np.zeros(len(tables.commands) + 1, dtype=np.int64),
            odometer=np.zeros((4, most_parts + 1), dtype=np.int64),
        )

    def run(self) -> Explored:
        counts, control = self.space.counts, self.compiler.machine.control
        started = time.thread_time()
        while counts[x.EXPANDED] < counts[x.STATES]:
            is_compiled = is_compiling() or self._is_worth_compiling(time.thread_time() - started)
            last = counts.item(x.EXPANDED) + (_STRETCH if is_compiled else _SAMPLE)
            x.expand.run(self.compiler.machine, self.translation.tables, self.space, last, compiled=is_compiled)
            if control[m.STATUS] in (m.ASKING, m.MEMO_FULL):
                self._serve()
            elif control[m.STATUS] in (m.OUT_OF_RANGE, m.WRITTEN_TWICE):
                self._refuse_update()
            else:
                report(f"exploring: {counts[x.STATES]:,} states, {counts[x.MOVES]:,} moves")
                self._require_affordable()
                if control[m.STATUS] == x.FULL:
                    control[m.STATUS] = m.RUNNING
                    self._grow()
        return self._explored()

    def _is_worth_compiling(self, seconds: float) -> bool:
        """Each state that is still waiting is taken to cost what the expanded ones did."""
        states, expanded, moves, row = self.space.counts[[x.STATES, x.EXPANDED, x.MOVES, x.ROW]].tolist()
        if expanded < _SAMPLE:
            return bool(moves + row > _INTERPRETED_MOVES)
        growth = states / expanded
        return bool((moves + row) * growth > _INTERPRETED_MOVES or seconds * growth > _INTERPRETED_SECONDS)

    @property
    def _place(self) -> str:
        counts = self.space.counts
        source = "the target" if counts[x.COMMAND] < 0 else self.translation.commands[counts[x.COMMAND]].place
        return f"{source}, in the state {self.layout.name(self.space.states[counts[x.EXPANDED]])}"

    def _serve(self) -> None:
        try:
            self.compiler.serve()
        except InputError as error:
            raise InputError(f"{self._place}: {error}") from None
        if self.compiler.has_doubt and self.doubt is None:
            self.doubt = self._place

    def _refuse_update(self) -> NoReturn:
        status, _, _, number, value = self.compiler.machine.control.tolist()
        name, _, low, high, *_ = self.program.variables[number]
        if status == m.WRITTEN_TWICE:
            raise InputError(f"{self._place}: commands that fire together give {quoted(name)} different values")
        raise InputError(f"{self._place}: an update takes {quoted(name)} to {value}, out of its range {low}..{high}")

    def _require_affordable(self) -> None:
        space = self.space
        states, choices, moves, firings = space.counts[[x.STATES, x.CHOICES, x.MOVES, x.FIRINGS]].tolist()
        size = states * (space.states[0].nbytes + 16) + choices * _BYTES_PER_CHOICE + firings * 16
        size += (moves + len(space.row_targets)) * _BYTES_PER_MOVE + self.compiler.machine.memo.nbytes
        if states > limits.POSITIONS or size > limits.MODEL_BYTES:
            raise LimitError(
                f"the model passes the limit of {limits.POSITIONS:,} states or {limits.MODEL_BYTES >> 30} GiB, after "
                f"{states:,} states and {moves:,} moves; "
                "with --brief (brief= in Python), nothing past a target is explored"
            )

    def _grow(self) -> None:
        space, counts = self.space, self.space.counts
        if counts[x.STATES] == len(space.states):
            room, counts[x.INDEXED] = len(space.states) * (4 if len(space.states) < 1 << 20 else 2), 0
            space = space._replace(
                states=_grown(space.states, room),
                slots=np.zeros(2 * room, dtype=np.int32),
                choice_starts=_grown(space.choice_starts, room + 1),
            )
        if counts[x.CHOICES] == len(space.shapes):
            room = 4 * len(space.shapes)
            space = space._replace(shapes=_grown(space.shapes, room), move_starts=_grown(space.move_starts, room + 1))
        if counts[x.MOVES] + counts[x.ROW] > len(space.targets):
            space = space._replace(targets=_grown(space.targets, 4 * len(space.targets)))
        if counts[x.FIRINGS] == len(space.firings):
            space = space._replace(firings=_grown(space.firings, 4 * len(space.firings)))
        if counts[x.ROW] == len(space.row_targets):
            room = 4 * len(space.row_targets)
            space = space._replace(
                row_targets=_grown(space.row_targets, room), row_weights=_grown(space.row_weights, room)
            )
        self.space = space

    def _explored(self) -> Explored:
        space, numbers = self.space, Rationals.of(Fraction(number) for number in self.compiler.numbers)
        size, choices, moves, firings = space.counts[[x.STATES, x.CHOICES, x.MOVES, x.FIRINGS]].tolist()
        weights, totals = self._weights(space.shapes[:choices], numbers)
        shape = (space.choice_starts[: size + 1], space.move_starts[: choices + 1], space.targets[:moves])
        arena = Arena(np.full(size, WHITE, dtype=np.int8), *shape, weights, Rationals(np.zeros(moves, dtype=np.int64)))
        notes = rounding_notes(Rationals.of(self.translation.misses))
        notes += tuple(map(doubt_note, [self.doubt] if self.doubt else self.program.scope.factory.doubts[:1]))
        states, fired = States(self.program, self.layout, space.states[:size]), self.translation.synchronisations
        return Explored(states, len(self.initial), arena, totals, space.firings[:firings], fired, numbers, notes)

    def _weights(self, shapes: Array, numbers: Rationals) -> tuple[Array, Rationals]:
        """Each move's weight and each choice's total, worked out once for each distinct shape."""
        memo = self.compiler.machine.memo
        is_used = np.zeros(len(memo), dtype=bool)
        is_used[shapes] = is_used[0] = True
        entries, which = is_used.nonzero()[0], (is_used.cumsum() - 1)[shapes]
        lengths = np.where(entries > 0, memo[entries + 1] - 2, 1)
        starts = ints.offsets(lengths)
        indices = memo[(entries + 3 - starts[:-1]).repeat(lengths) + np.arange(starts[-1])]
        indices[0] = m.ONE
        shares = numbers[indices].aligned(ints.segment_of(starts), len(entries))
        weights = coprime_weights(shares.num, starts)[ints.segment_entries(starts, which)[0]]
        return weights, shares.sums(starts).reduced().compact()[which]


def _grown(array: Array, length: int) -> Array:
    """The new part costs no memory until it is written."""
    grown = np.zeros((length, *array.shape[1:]), dtype=array.dtype)
    grown[: len(array)] = array
    return grown
