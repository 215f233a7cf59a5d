"""A machine with its code, and the exact answers to its questions."""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from operator import add, eq, le, lt, mul, truediv
from typing import Any

import numpy as np

from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.exploration import machine as m
from exactbwr.language.exploration.arithmetic import IS_LESS, OPERATORS
from exactbwr.language.exploration.compiler import Compiler, bits_of, double_of
from exactbwr.language.exploration.machine import Machine
from exactbwr.language.exploration.space import grown
from exactbwr.language.expressions import MACHINE_INTEGER, applied
from exactbwr.language.operators import (
    ARITY,
    COMPARISONS,
    MEANINGS,
    MOST_BITS,
    ROUNDINGS,
    Undefined,
    Value,
    nearest_double,
)
from exactbwr.model.building import rounding_misses
from exactbwr.model.numbers import readable

_GUESSED: tuple[Callable[[Any, Any], Any], ...] = (add, mul, truediv, min, max, lt, le, eq)  # as in OPERATORS
_DISTRIBUTIONS = (m.RATES, m.FRACTIONS, m.DECIMALS)
_MOST_GUESSES = 1 << 14  # that wait to be confirmed


def doubt_note(place: str) -> str:
    return (
        f"{place}: doubles decide a comparison or a rounding otherwise, so a tool that uses them solves another model"
    )


class WrongGuess(Exception):
    """Whatever the machine did since is void. The job must be done again without guessing."""


class Runner:
    """Run a kernel on `machine`. Whenever that stops, `confirm_guesses` if it may guess, and then `serve`."""

    def __init__(
        self, compiler: Compiler, fields: Array | None = None, word_count: int = 1, *, may_guess: bool = False
    ) -> None:
        self.long_numbers = compiler.long_numbers
        self.misses: dict[tuple[Value, ...], Fraction] = {}  # of the distributions that were divided by their sums
        registers = np.array(compiler.registers + [0] * 2 * m.NUMBER_SIZE, dtype=np.int64)
        self.machine = Machine(
            code=np.array(compiler.code, dtype=np.int64).reshape(-1, m.INSTRUCTION_SIZE),
            registers=registers,
            doubles=registers.view(float),
            remembered=np.zeros(compiler.remembered, dtype=np.int64),
            control=np.zeros(m.CONTROLS, dtype=np.int64),
            slots=np.zeros(1 << 10, dtype=np.int64),
            memo=np.zeros(1 << 12, dtype=np.int64),
            guesses=np.zeros(_MOST_GUESSES if may_guess else 0, dtype=np.int64),
            fields=np.zeros((0, 5), dtype=np.int64) if fields is None else fields,
            next_words=np.zeros(word_count, dtype=np.int64),
            written=np.zeros(word_count, dtype=np.int64),
        )
        self.machine.control[m.MEMO_USED] = 1  # 0 is no entry
        self.machine.control[m.NEXT_LONG] = len(self.long_numbers.sizes)

    @property
    def has_doubt(self) -> bool:
        """Whether doubles have decided a comparison or a rounding otherwise."""
        return bool(self.machine.control[m.DOUBTED])

    def serve(self) -> None:
        """Do what the machine stopped for. Raises InputError if a number has no value, or a distribution is wrong."""
        control = self.machine.control
        status, detail = control.item(m.STATUS), control.item(m.DETAIL)
        control[m.STATUS] = m.RUNNING
        if status == m.ASKING:
            self._enter_answer(detail)
        elif status == m.MEMO_FULL:
            self._grow()
        elif status == m.DOUBTING:
            control[m.DOUBTED] = True
        else:
            value = self.long_numbers.value(*self.machine.registers[detail : detail + 2].tolist())
            if self.machine.registers[detail + m.DENOMINATOR] == 0 and -MACHINE_INTEGER <= value <= MACHINE_INTEGER:
                raise WrongGuess  # that it would be long
            raise Undefined(f"the integer {readable(value)}, which is past the limit")

    def confirm_guesses(self) -> None:
        """Work out the numbers that the machine has only named, in the order in which it did. Raises WrongGuess."""
        control, memo = self.machine.control, self.machine.memo
        if not control[m.GUESSES]:
            return
        entries = self.machine.guesses[: control.item(m.GUESSES)]
        control[m.GUESSES] = 0
        first, second = entries + m.OPERANDS, entries + m.OPERANDS + m.NUMBER_SIZE
        places = [entries + m.QUESTION, first, first + m.DENOMINATOR, second, second + m.DENOMINATOR]
        words = memo[[*places, memo[entries + m.ANSWER]]].tolist()
        scalar, sizes = self.long_numbers.scalar, self.long_numbers.sizes
        try:
            for entry, question, a, b, c, d, guess in zip(entries.tolist(), *words, strict=True):
                if question in _DISTRIBUTIONS:
                    self._confirm_distribution(self._operands(entry), is_decimal=question == m.DECIMALS)
                    continue
                exact = _GUESSED[question](scalar(a, b), scalar(c, d))
                size = -exact if guess < 0 else exact
                if not (size > 0 if guess else size == 0):
                    raise WrongGuess
                if guess and question < IS_LESS:
                    if size.height_bits() > MOST_BITS:  # an error, as below
                        raise WrongGuess
                    sizes.append(size)
        except (InputError, ZeroDivisionError):  # without guesses, the error comes in the state that causes it
            raise WrongGuess from None

    def _operands(self, entry: int) -> list[int]:
        memo, first = self.machine.memo, entry + m.OPERANDS
        return memo[first : first + memo.item(entry + m.LENGTH)].tolist()  # type: ignore[no-any-return]

    def _confirm_distribution(self, words: list[int], is_decimal: bool) -> None:
        numerators, denominators = words[:: m.NUMBER_SIZE], words[m.DENOMINATOR :: m.NUMBER_SIZE]
        total, *weights = map(self.long_numbers.scalar, numerators, denominators)
        if total != 1:
            self._note_miss(list(map(self.long_numbers.value, numerators[1:], denominators[1:])), is_decimal)
            weights = [weight / total for weight in weights]
        self.long_numbers.sizes += filter(None, weights)

    def _enter_answer(self, entry: int) -> None:
        control, memo = self.machine.control, self.machine.memo
        question, words = memo.item(entry + m.QUESTION), self._operands(entry)
        values = list(map(self.long_numbers.value, words[:: m.NUMBER_SIZE], words[m.DENOMINATOR :: m.NUMBER_SIZE]))
        if question in _DISTRIBUTIONS:
            answer = self._normalized(values, is_decimal=question == m.DECIMALS)
        else:
            doubles = list(map(double_of, words[m.DOUBLE :: m.NUMBER_SIZE]))
            answer = self._calculated(OPERATORS[question], values, doubles)
        place = control.item(m.MEMO_USED)
        memo[place : place + len(answer)] = answer
        memo[entry + m.ANSWER], control[m.MEMO_USED] = place, place + len(answer)
        control[m.NEXT_LONG] = len(self.long_numbers.sizes)

    def _calculated(self, op: str, operands: list[Value], doubles: list[float]) -> list[int]:
        count = ARITY.get(op, 2)
        exact, double = applied(op, operands[:count]), math.nan
        if not any(map(math.isnan, doubles)):
            with suppress(Undefined, ArithmeticError, ValueError):
                double = nearest_double(MEANINGS[op](*doubles[:count]))
        if op in (*COMPARISONS, *ROUNDINGS) and not math.isnan(double) and double != exact:
            self.machine.control[m.DOUBTED] = True
        return [*self.long_numbers.pair(exact), bits_of(double)]

    def _normalized(self, numbers: list[Value], is_decimal: bool) -> list[int]:
        """A total and its weights, divided by that total. Only rounding may have made it miss 1."""
        total, *weights = numbers
        if (least := min(weights, default=total)) < 0:
            raise InputError(f"a probability or a rate is {readable(least)}")
        if total != 1:
            self._note_miss(weights, is_decimal)
        return [word for number in numbers for word in (*self.long_numbers.pair(Fraction(number) / total), 0)]

    def _note_miss(self, weights: list[Value], is_decimal: bool) -> None:
        if tuple(weights) not in self.misses:
            misses = rounding_misses(Rationals.of(weights), np.array([0, len(weights)]), is_decimal, None)
            self.misses[tuple(weights)] = misses.at(0)

    def _grow(self) -> None:
        """A larger hash table starts empty. Asking again costs a fraction of what is still to come."""
        machine = self.machine
        if 2 * machine.control[m.MEMO_COUNT] > len(machine.slots):
            machine.control[m.MEMO_COUNT] = 0
            self.machine = machine._replace(slots=np.zeros(16 * len(machine.slots), dtype=np.int64))
        else:
            self.machine = machine._replace(memo=grown(machine.memo, 4 * len(machine.memo)))
