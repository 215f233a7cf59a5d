"""A machine with its code, and the exact answers to its questions."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from operator import add, eq, le, lt, mul, truediv
from typing import Any, TypeVar

import numpy as np

from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.language.exploration import arithmetic, machine as m
from exactbwr.language.exploration.arithmetic import IS_LESS, OPERATORS
from exactbwr.language.exploration.compiler import Compiler, bits_of, double_of
from exactbwr.language.exploration.machine import Machine
from exactbwr.language.exploration.space import grown
from exactbwr.language.expressions import MACHINE_INTEGER, applied
from exactbwr.language.operators import (
    ARITY,
    COMPARISONS,
    MEANINGS,
    ROUNDINGS,
    Value,
    nearest_double,
    readable,
)
from exactbwr.language.reals.irrational import Irrational
from exactbwr.language.reals.rounding import stand_ins
from exactbwr.language.undefined import MOST_BITS, TooLarge, Undefined
from exactbwr.model.building import rounding_misses

_Result = TypeVar("_Result")

_DISTRIBUTIONS = (m.RATES, m.FRACTIONS, m.DECIMALS)
_MOST_GUESSES = 1 << 14  # that wait to be confirmed
_MOST_ATTEMPTS = 3  # with guesses
# Where a, b, c and d are in an entry of the memo whose operands are a/b and c/d, as a column
_FRACTION_WORDS = m.OPERANDS + np.array([[0], [m.DENOMINATOR], [m.NUMBER_SIZE], [m.NUMBER_SIZE + m.DENOMINATOR]])


def _whole_power(base: Any, exponent: Any) -> Any:
    if (base.height_bits() - 1) * abs(exponent) > MOST_BITS:
        raise TooLarge
    return base ** int(exponent.p)


_IN_FLINT: dict[int, Callable[[Any, Any], Any]] = {  # all that may be guessed
    arithmetic.SUM: add,
    arithmetic.PRODUCT: mul,
    arithmetic.QUOTIENT: truediv,
    arithmetic.LEAST: min,
    arithmetic.GREATEST: max,
    arithmetic.POWER: _whole_power,
    arithmetic.IS_LESS: lt,
    arithmetic.IS_AT_MOST: le,
    arithmetic.IS_EQUAL: eq,
    arithmetic.FLOOR: lambda number, _: number.floor(),
}


def doubt_note(place: str) -> str:
    return (
        f"{place}: doubles decide a comparison or a rounding otherwise, so a tool that uses them solves another model"
    )


class WrongGuess(Exception):
    """Whatever the machine did since is void, and the job must be done again."""

    def __init__(self, site: int | None = None) -> None:
        self.site = site  # None if the job must be done without any guess


def with_guesses(job: Callable[[Sequence[int] | None], _Result]) -> _Result:
    """Do a job until no guess is wrong. It gets the `distrusted` sites for a new `Runner`."""
    distrusted: list[int] = []
    while len(distrusted) < _MOST_ATTEMPTS:
        try:
            return job(distrusted)
        except WrongGuess as wrong:
            if wrong.site is None:
                break
            distrusted.append(wrong.site)
    return job(None)


class Runner:
    """Run a kernel on `machine`. Whenever that stops or ends, `confirm_guesses`; and if it stopped, then `serve`."""

    def __init__(
        self, compiler: Compiler, distrusted: Sequence[int] | None, fields: Array | None = None, word_count: int = 1
    ) -> None:
        """The machine does not guess at the `distrusted` sites. With None, it guesses nowhere."""
        may_guess = np.zeros(compiler.size + 1, dtype=np.int64)
        is_in_flint = not (compiler.long_numbers.has_infinity or compiler.long_numbers.irrational_places)
        if distrusted is not None and is_in_flint:
            may_guess[:] = True
            may_guess[list(distrusted)] = False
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
            guesses=np.zeros((_MOST_GUESSES, 2), dtype=np.int64),
            may_guess=may_guess,
            fields=np.zeros((0, 5), dtype=np.int64) if fields is None else fields,
            next_words=np.zeros(word_count, dtype=np.int64),
            written=np.zeros(word_count, dtype=np.int64),
        )
        self.machine.control[m.MEMO_USED] = 1  # 0 is no entry
        self.machine.control[m.NEXT_LONG] = len(self.long_numbers.magnitudes)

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
            assert status == m.PAST_LIMIT
            numerator, denominator = self.machine.registers[detail : detail + 2].tolist()
            value = self.long_numbers.value(numerator, denominator)
            if denominator == 0 and -MACHINE_INTEGER <= value <= MACHINE_INTEGER:
                raise WrongGuess  # the machine took a short integer for a long one
            raise Undefined(f"the integer {readable(value)}, which is past the limit")

    def confirm_guesses(self) -> None:
        """Work out the numbers that the machine has only named, in the order in which it did. Raises WrongGuess."""
        control = self.machine.control
        if not (count := control.item(m.GUESSES)):
            return
        if self.long_numbers.irrational_places:  # FLINT's rationals cannot confirm a guess about those
            raise WrongGuess
        control[m.GUESSES] = 0
        try:
            self._confirm(self.machine.guesses[:count])
        except (InputError, ZeroDivisionError):  # without guesses, the error comes in the state that causes it
            raise WrongGuess from None
        assert len(self.long_numbers.magnitudes) == control[m.NEXT_LONG], "both sides allot the same places"

    def _confirm(self, guesses: Array) -> None:
        memo, entries = self.machine.memo, guesses[:, 0]
        questions, answers = memo[entries + m.QUESTION], memo[memo[entries + m.ANSWER]]
        operands = memo[entries + _FRACTION_WORDS]
        rows = zip(guesses.tolist(), questions.tolist(), answers.tolist(), *operands.tolist(), strict=True)
        scalar, magnitudes = self.long_numbers.scalar, self.long_numbers.magnitudes
        for (entry, site), question, guess, a, b, c, d in rows:
            if question in _DISTRIBUTIONS:
                self._confirm_distribution(self._operands(entry), is_decimal=question == m.DECIMALS)
                continue
            exact = _IN_FLINT[question](scalar(a, b), scalar(c, d))
            if question >= IS_LESS or guess == 0:  # the result itself was guessed, and not just its sign
                if exact != guess:
                    raise WrongGuess(site)
                continue
            magnitude = exact if guess > 0 else -exact
            if magnitude <= 0:
                raise WrongGuess(site)
            if magnitude.height_bits() > MOST_BITS:
                raise TooLarge
            magnitudes.append(magnitude)

    def _operands(self, entry: int) -> list[int]:
        memo, first = self.machine.memo, entry + m.OPERANDS
        return memo[first : first + memo.item(entry + m.LENGTH)].tolist()  # type: ignore[no-any-return]

    def _confirm_distribution(self, words: list[int], is_decimal: bool) -> None:
        numerators, denominators = words[:: m.NUMBER_SIZE], words[m.DENOMINATOR :: m.NUMBER_SIZE]
        total, *weights = map(self.long_numbers.scalar, numerators, denominators)
        if total != 1:
            self._note_miss(list(map(self.long_numbers.value, numerators[1:], denominators[1:])), is_decimal)
            weights = [weight / total for weight in weights]
        self.long_numbers.magnitudes += filter(None, weights)  # a weight of 0 takes no place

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
        control[m.NEXT_LONG] = len(self.long_numbers.magnitudes)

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
        if negative := [weight for weight in weights or [total] if weight < 0]:
            raise InputError(f"a probability or a rate is {readable(min(negative))}")
        if Irrational in map(type, weights):
            self._note_irrational_miss(weights, total, is_decimal)
        else:
            self._note_miss(weights, is_decimal)
        return [word for number in numbers for word in (*self.long_numbers.pair(applied("/", [number, total])), 0)]

    def _note_irrational_miss(self, weights: list[Value], total: Value, is_decimal: bool) -> None:
        """Rational numbers stand in for the weights. A message must not give their sum for an irrational `total`."""
        near = stand_ins(weights, total)
        try:
            self._note_miss(near, is_decimal)
        except InputError:
            if not isinstance(total, Irrational):
                raise
            side = "more" if total > 1 else "less"
            raise InputError(f"the probabilities sum to {side} than 1, by {readable(abs(total - 1))}") from None

    def _note_miss(self, weights: list[Value], is_decimal: bool) -> None:
        if tuple(weights) not in self.misses and sum(weights) != 1:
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
