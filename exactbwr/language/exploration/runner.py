"""A machine with its code, and the exact answers to its questions."""

import math
from contextlib import suppress
from fractions import Fraction

import numpy as np

from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.exploration import machine as m
from exactbwr.language.exploration.arithmetic import OPERATORS
from exactbwr.language.exploration.compiler import Compiler, bits_of, double_of
from exactbwr.language.exploration.machine import Machine
from exactbwr.language.expressions import applied
from exactbwr.language.operators import ARITY, COMPARISONS, MEANINGS, ROUNDINGS, Undefined, Value, nearest_double
from exactbwr.model.building import rounding_misses
from exactbwr.model.numbers import readable


def doubt_note(place: str) -> str:
    return (
        f"{place}: doubles decide a comparison or a rounding otherwise, so a tool that uses them solves another model"
    )


class Runner:
    """Run a kernel on `machine`, and `serve` whenever that stops."""

    def __init__(self, compiler: Compiler, fields: Array | None = None, word_count: int = 1) -> None:
        self.long_numbers = compiler.long_numbers
        self.misses: dict[tuple[Value, ...], Fraction] = {}  # of the distributions that were divided by their sums
        registers = np.array(compiler.registers + [0] * 2 * m.NUMBER_SIZE, dtype=np.int64)
        self.machine = Machine(
            code=np.array(compiler.code, dtype=np.int64).reshape(-1, m.INSTRUCTION_SIZE),
            registers=registers,
            doubles=registers.view(float),
            control=np.zeros(6, dtype=np.int64),
            slots=np.zeros(1 << 10, dtype=np.int64),
            memo=np.zeros(1 << 12, dtype=np.int64),
            fields=np.zeros((0, 5), dtype=np.int64) if fields is None else fields,
            next_words=np.zeros(word_count, dtype=np.int64),
            written=np.zeros(word_count, dtype=np.int64),
        )
        self.machine.control[m.MEMO_USED] = 1  # 0 is no entry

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
            raise Undefined(f"the integer {readable(value)}, which is past the limit")

    def _enter_answer(self, entry: int) -> None:
        control, memo = self.machine.control, self.machine.memo
        question, *words = memo[entry + m.QUESTION : entry + m.OPERANDS + memo[entry + m.LENGTH]].tolist()
        values = list(map(self.long_numbers.value, words[:: m.NUMBER_SIZE], words[m.DENOMINATOR :: m.NUMBER_SIZE]))
        if question in (m.RATES, m.FRACTIONS, m.DECIMALS):
            answer = self._normalized(values, is_decimal=question == m.DECIMALS)
        else:
            doubles = list(map(double_of, words[m.DOUBLE :: m.NUMBER_SIZE]))
            answer = self._calculated(OPERATORS[question], values, doubles)
        place = control.item(m.MEMO_USED)
        while place + len(answer) > len(self.machine.memo):
            self._lengthen_memo()
        self.machine.memo[place : place + len(answer)] = answer
        self.machine.memo[entry + m.ANSWER], control[m.MEMO_USED] = place, place + len(answer)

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
        misses = rounding_misses(Rationals.of(weights), np.array([0, len(weights)]), is_decimal, None)
        self.misses[tuple(weights)] = misses.at(0)
        return [word for number in numbers for word in (*self.long_numbers.pair(Fraction(number) / total), 0)]

    def _grow(self) -> None:
        """A larger hash table starts empty. Asking again costs a fraction of what is still to come."""
        machine = self.machine
        if 2 * machine.control[m.MEMO_COUNT] > len(machine.slots):
            machine.control[m.MEMO_COUNT] = 0
            self.machine = machine._replace(slots=np.zeros(16 * len(machine.slots), dtype=np.int64))
        else:
            self._lengthen_memo()

    def _lengthen_memo(self) -> None:
        memo = self.machine.memo
        self.machine = self.machine._replace(memo=np.concatenate([memo, np.zeros_like(memo)]))
