"""From a program to the tables that the exploring kernel reads."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np

from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.exploration.compiler import Compiler
from exactbwr.language.exploration.expansion import COMMANDS_PER_WORD, Tables
from exactbwr.language.expressions import Expression, Valuation, evaluate
from exactbwr.language.operators import COMPARISONS, MEANINGS, Undefined
from exactbwr.language.program import Assignment, Branch, Command, Program, Synchronisation
from exactbwr.model.building import rounding_misses
from exactbwr.model.numbers import readable

_MASKED_VALUES = 1024  # a variable with more has no masks
_EVALUATED_VALUES = 64  # with more, only a comparison with a constant goes into them


class Translation:
    def __init__(self, program: Program, stop: Expression | None) -> None:
        self.program, self.compiler = program, Compiler(len(program.variables))
        self.synchronisations = sorted(program.synchronisations, key=lambda s: s.takes_time)
        self.commands = [command for s in self.synchronisations for part in s.parts for command in part]
        self.misses: list[Fraction] = []  # of the distributions that were divided by their sums
        self._truths: dict[Expression, Array | None] = {}
        self._allowed: dict[int, Array] = {}  # per variable: for each value and command, whether the guard allows it
        self.tables = self._tables(stop)

    def _tables(self, stop: Expression | None) -> Tables:
        rows, branches = list[list[int]](), list[Branch]()
        for number, synchronisation in enumerate(self.synchronisations):
            for part in synchronisation.parts:
                part_start = len(rows)
                for command in part:
                    guard, shares = self._guard(command.guard, len(rows)), self._distribution(command)
                    rows.append([guard, shares, len(branches), len(command.branches), number, part_start, len(part)])
                    branches += command.branches
        bit_numbers = np.zeros(67, dtype=np.int64)
        bit_numbers[[2**bit % 67 for bit in range(COMMANDS_PER_WORD)]] = range(COMMANDS_PER_WORD)
        return Tables(
            np.array(rows, dtype=np.int64).reshape(-1, 7),
            np.array([[len(s.parts), self._merges(s)] for s in self.synchronisations], dtype=np.int64).reshape(-1, 2),
            self._updates(branches),
            *self._masks(),
            bit_numbers,
            -1 if stop is None else self.compiler.entry(stop),
        )

    def _merges(self, synchronisation: Synchronisation) -> bool:
        """Whether all such firings of a state form one choice."""
        return synchronisation.takes_time or self.program.kind.is_chain

    def _guard(self, guard: Expression, command: int) -> int:
        """The conjuncts that read one variable go into its masks, and the code is for the rest."""
        rest = []
        for conjunct in guard.conjuncts:
            if conjunct not in self._truths:
                self._truths[conjunct] = self._truth_table(conjunct)
            if (truths := self._truths[conjunct]) is None:
                rest.append(conjunct)
                continue
            variable = conjunct.reads.bit_length() - 1
            if variable not in self._allowed:
                self._allowed[variable] = np.ones((len(self.commands), len(truths)), dtype=bool)
            self._allowed[variable][command] &= truths
        factory = self.program.scope.factory
        remainder = factory.apply("&", *rest)
        return -1 if remainder is factory.true else self.compiler.entry(remainder)

    def _truth_table(self, conjunct: Expression) -> Array | None:
        if conjunct.reads.bit_count() != 1 or conjunct.decides:
            return None
        number = conjunct.reads.bit_length() - 1
        variable = self.program.variables[number]
        values = range(variable.low, variable.high + 1)
        is_plain = conjunct.op in COMPARISONS and conjunct.is_pure and conjunct.size == 3
        if is_plain and len(values) <= _MASKED_VALUES:
            sides = (arg.value if arg.is_literal else np.arange(values.start, values.stop) for arg in conjunct.args)
            return np.asarray(MEANINGS[conjunct.op](*sides))
        if len(values) <= _EVALUATED_VALUES:
            with suppress(Undefined):
                return np.array([evaluate(conjunct, {number: value}) for value in values], dtype=bool)
        return None

    def _masks(self) -> tuple[Array, Array]:
        mask_rows = np.full(len(self.program.variables), -1)
        blocks = [np.array([[command.guard.high for command in self.commands]], dtype=bool)]
        for variable, allowed in self._allowed.items():
            mask_rows[variable] = sum(map(len, blocks))
            blocks.append(allowed.T)
        words = len(self.commands) // COMMANDS_PER_WORD + 1
        bits = np.zeros((sum(map(len, blocks)), words * COMMANDS_PER_WORD), dtype=bool)
        bits[:, : len(self.commands)] = np.concatenate(blocks)
        in_words = np.pad(bits.reshape(len(bits), words, -1), [(0, 0), (0, 0), (0, 64 - COMMANDS_PER_WORD)])
        return mask_rows, np.packbits(in_words, axis=2, bitorder="little").view("<i8")[:, :, 0].astype(np.int64)

    def _distribution(self, command: Command) -> int:
        weights = tuple(branch.weight for branch in command.branches)
        parts = weights if command.rate is None else (*weights, command.rate)
        answerer = partial(self._shares, weights, command.rate, command.with_rates)
        return self.compiler.question_entry((weights, command.rate, command.with_rates), parts, answerer)

    def _shares(
        self, weights: Sequence[Expression], rate: Expression | None, are_rates: bool, state: Valuation
    ) -> list[int]:
        """The command's total, and then each branch's part of it, as indices."""
        shares = [Fraction(self.compiler.value(weight, state)) for weight in weights]
        factor = Fraction(1 if rate is None else self.compiler.value(rate, state))
        if (least := min(*shares, factor)) < 0:
            raise InputError(f"a probability or a rate is {readable(least)}")
        if not are_rates and (total := sum(shares)) != 1:
            is_decimal = any(weight.is_decimal for weight in weights)
            self.misses += rounding_misses(Rationals.of(shares), np.array([0, len(shares)]), is_decimal, None)
            factor /= total
        shares = shares if factor == 1 else [share * factor for share in shares]
        return [self.compiler.index_of(number) for number in (sum(shares), *shares)]

    def _updates(self, branches: list[Branch]) -> Array:
        assignments = [self._stored(branch) for branch in branches]
        levels = sorted({assignment.level for own in assignments for assignment in own}) or [0]
        by_level = [[tuple(a for a in own if a.level == level) for level in levels] for own in assignments]
        entries = [[self.compiler.update_entry(update) if update else -1 for update in row] for row in by_level]
        return np.array(entries, dtype=np.int64).reshape(-1, len(levels))

    def _stored(self, branch: Branch) -> list[Assignment]:
        """A transient is stored only if it passes a value on, and is then put back last of all."""
        variables, literal = self.program.variables, self.program.scope.factory.literal
        stored = []
        for assignment in branch.assignments:
            variable = variables[assignment.variable]
            if not variable.is_transient:
                stored.append(assignment)
            elif variable.low < variable.high:
                stored += [assignment, Assignment(assignment.variable, literal(variable.initial or 0), level=2**63)]
        return stored
