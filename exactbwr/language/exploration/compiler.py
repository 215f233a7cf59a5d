"""From expressions to the machine's code, and the answers to its questions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from exactbwr.core.integers import Array
from exactbwr.language.exploration import machine as m
from exactbwr.language.exploration.machine import Machine
from exactbwr.language.expressions import (
    MACHINE_INTEGER,
    Expression,
    Valuation,
    differs_in_doubles,
    evaluate,
    set_bits,
)
from exactbwr.language.operators import Undefined, Value
from exactbwr.language.program import Assignment
from exactbwr.model.numbers import readable

Answerer = Callable[[Valuation], int | list[int]]  # a list is kept in the memo, and the answer is its place

_OPERATIONS = {"+": m.ADD, "*": m.MULTIPLY, "min": m.MINIMUM, "max": m.MAXIMUM, "mod": m.MODULO}
_OPERATIONS |= {"=": m.EQUAL, "!=": m.DIFFERENT, "<": m.LESS, "<=": m.AT_MOST, ">": m.LESS, ">=": m.AT_MOST}


class Compiler:
    """Compile all entries first; then `start` the machine, and `serve` it whenever it stops."""

    machine: Machine

    def __init__(self, variable_count: int, tables: Mapping[int, Sequence[Value]] | None = None) -> None:
        self.variable_count, self.tables = variable_count, tables or {}  # what the indices of real variables mean
        self.code: list[list[int]] = []
        self.registers = [0] * variable_count
        self.numbers: list[Value] = [0, 1]
        self.has_doubt = False  # doubles would have answered the last question otherwise
        self._indices: dict[Value, int] = {0: m.ZERO, 1: m.ONE}
        self._constants: dict[int, int] = {}
        self._entries: dict[object, int] = {}
        self._questions: dict[object, int] = {}
        self._answerers: dict[int, tuple[Answerer, list[int]]] = {}  # with the variables that each needs

    def index_of(self, number: Value) -> int:
        if number not in self._indices:
            self._indices[number] = len(self.numbers)
            self.numbers.append(number)
        return self._indices[number]

    def entry(self, expression: Expression) -> int:
        """Code that returns the expression: as it is if it fits a machine integer, and else as an index."""
        emit = self._integer if expression.fits else self._number
        return self._entry(expression, lambda: emit(expression))

    def question_entry(self, key: object, parts: Sequence[Expression], answerer: Answerer) -> int:
        """Code that returns what `answerer` says, which depends only on the values of `parts`."""
        return self._entry(key, lambda: self._ask(key, parts, answerer))

    def update_entry(self, assignments: tuple[Assignment, ...]) -> int:
        def emit() -> int:
            for variable, value, _, condition in assignments:
                skip = None if condition is None else self._emit(m.JUMP_UNLESS, 0, self._integer(condition))
                self._emit(m.STORE, variable, self._integer(value))
                self._land([] if skip is None else [skip])
            return self._constant(0)

        return self._entry(assignments, emit)

    def _entry(self, key: object, emit: Callable[[], int]) -> int:
        if key not in self._entries:
            self._entries[key] = len(self.code)
            self._emit(m.RETURN, 0, emit())
        return self._entries[key]

    def _emit(self, operation: int, result: int, a: int, b: int = 0) -> list[int]:
        self.code.append([operation, result, a, b])
        return self.code[-1]

    def _land(self, jumps: list[list[int]]) -> None:
        for jump in jumps:
            jump[3] = len(self.code)

    def _register(self, value: int = 0) -> int:
        self.registers.append(value)
        return len(self.registers) - 1

    def _constant(self, value: int) -> int:
        if value not in self._constants:
            self._constants[value] = self._register(value)
        return self._constants[value]

    def _integer(self, expression: Expression) -> int:
        """Emit code for an integer or a Boolean, and return its register."""
        op, args = expression.op, expression.args
        if op == "variable":
            return int(expression.value)
        if not expression.is_native:
            return self._ask(expression, [expression], partial(self._integer_answer, expression))
        if op == "literal":
            return self._constant(int(expression.value))
        if op == "?":
            return self._cases(args, self._integer)
        result = self._register()
        if op in ("&", "|"):
            jumps = []
            for arg in args:
                self._copy(arg, result)
                jumps.append(self._emit(m.JUMP_UNLESS if op == "&" else m.JUMP_IF, 0, result))
            self.code.pop()  # the last jump would only go on
            self._land(jumps)
        elif op in ("!", "neg"):
            self._emit(m.EQUAL if op == "!" else m.SUBTRACT, result, self._constant(0), self._integer(args[0]))
        else:
            left, *others = args[::-1] if op in (">", ">=") else args
            so_far = self._integer(left)
            for other in others:
                self._emit(_OPERATIONS[op], result, so_far, self._integer(other))
                so_far = result
            return so_far
        return result

    def _copy(self, expression: Expression, result: int) -> None:
        """A comparison is the last instruction of its code, and can write the result itself."""
        register = self._integer(expression)
        if expression.is_native and expression.op in ("=", "!=", "<", "<=", ">", ">=", "!"):
            self.code[-1][1] = result
        else:
            self._emit(m.COPY, result, register)

    def _number(self, expression: Expression) -> int:
        """Emit code for the index of any number, and return its register."""
        if expression.is_literal:
            return self._constant(self.index_of(expression.value))
        if expression.op == "?":
            return self._cases(expression.args, self._number)
        return self._ask(
            ("index", expression), [expression], lambda state: self.index_of(self.value(expression, state))
        )

    def _cases(self, args: Sequence[Expression], emit: Callable[[Expression], int]) -> int:
        result, ends = self._register(), []
        for condition, value in zip(args[:-1:2], args[1::2], strict=True):
            skip = self._emit(m.JUMP_UNLESS, 0, self._integer(condition))
            self._emit(m.COPY, result, emit(value))
            ends.append(self._emit(m.JUMP_IF, 0, self._constant(1)))
            self._land([skip])
        self._emit(m.COPY, result, emit(args[-1]))
        self._land(ends)
        return result

    def _ask(self, key: object, parts: Sequence[Expression], answerer: Answerer) -> int:
        """The operands are the largest parts that cannot fail, or the variables if those are fewer."""
        variables = list(set_bits(_reads(parts)))
        pure = _pure_parts(parts, len(variables))
        operands = variables if pure is None else [self._integer(part) for part in pure]
        question = self._questions.setdefault(key, m.SHAPE + 1 + len(self._questions))
        self._answerers[question] = answerer, variables
        result = self._register()
        self._emit(m.ASK, result, question, len(operands))
        for operand in operands:
            self._emit(m.ASK, 0, operand)
        return result

    def value(self, expression: Expression, state: Valuation) -> Value:
        value = evaluate(expression, state)
        self.has_doubt |= expression.decides and differs_in_doubles(expression, state, value)
        return value

    def _integer_answer(self, expression: Expression, state: Valuation) -> int:
        value = int(self.value(expression, state))
        if not max(expression.low, -MACHINE_INTEGER) <= value <= min(expression.high, MACHINE_INTEGER):
            raise Undefined(f"the integer {readable(value)}, which is past the limit")
        return value

    def start(self, fields: Array, word_count: int) -> None:
        control, memo = np.array([m.RUNNING, 1, 0, 0, 0]), np.zeros(1 << 10, dtype=np.int64)
        code, registers = np.array(self.code or [[m.RETURN, 0, 0, 0]]), np.array([*self.registers, 0])
        words = np.zeros((2, word_count), dtype=np.int64)
        self.machine = Machine(code, registers, control, np.zeros(1 << 10, dtype=np.int64), memo, fields, *words)

    def serve(self) -> None:
        """Answer the machine's question, or give its memo more room. Raises Undefined."""
        control = self.machine.control
        status, control[m.STATUS] = control[m.STATUS], m.RUNNING
        if status == m.MEMO_FULL:
            self._grow()
            return
        entry = control.item(m.DETAIL)
        found = self._answer(*self.machine.memo[entry + 2 : entry + 5].tolist())
        if isinstance(found, list):
            while control[m.MEMO_USED] + len(found) > len(self.machine.memo):
                self._grow()
            place = control.item(m.MEMO_USED)
            self.machine.memo[place : place + len(found)] = found
            control[m.MEMO_USED], found = place + len(found), place
        self.machine.memo[entry] = found

    def _answer(self, question: int, *operands: int) -> int | list[int]:
        if question in (m.PRODUCT, m.SUM):
            a, b = (self.numbers[index] for index in operands)
            return self.index_of(a * b if question == m.PRODUCT else a + b)
        answerer, variables = self._answerers[question]
        state: dict[int, Any] = {variable: self.machine.registers.item(variable) for variable in variables}
        for variable in state.keys() & self.tables.keys():
            state[variable] = self.tables[variable][state[variable]]
        return answerer(state)

    def _grow(self) -> None:
        """A larger hash table starts empty. Asking again costs a fraction of what is still to come."""
        machine = self.machine
        if 2 * machine.control[m.MEMO_COUNT] > len(machine.slots):
            machine.control[m.MEMO_COUNT] = 0
            self.machine = machine._replace(slots=np.zeros(16 * len(machine.slots), dtype=np.int64))
        else:
            self.machine = machine._replace(memo=np.concatenate([machine.memo, np.zeros_like(machine.memo)]))


def _reads(parts: Sequence[Expression]) -> int:
    bits = 0
    for part in parts:
        bits |= part.reads
    return bits


def _pure_parts(parts: Sequence[Expression], most: int) -> list[Expression] | None:
    """None if there are more than `most`."""
    pure, seen, unvisited = list[Expression](), set[Expression](), list(parts)
    while unvisited and len(pure) <= most:
        part = unvisited.pop()
        if part.reads and part not in seen:
            seen.add(part)
            if part.is_pure:
                pure.append(part)
            else:
                unvisited += part.args
    return pure if len(pure) <= most else None
