"""From expressions to the machine's code."""

import math
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from exactbwr.language.exploration import machine as m
from exactbwr.language.exploration.arithmetic import OPERATORS
from exactbwr.language.exploration.balls import ball_around, factors_of, is_worth_estimating
from exactbwr.language.exploration.boxes import Box, Boxes, around_negation, clustered, hull, narrowest
from exactbwr.language.exploration.long_numbers import LongNumbers
from exactbwr.language.expressions import MACHINE_INTEGER, Expression, Type
from exactbwr.language.operators import ARITY, Value, nearest_double
from exactbwr.language.program import Assignment, Command, RewardItem, Variable

_OPERATIONS = {"+": m.ADD, "*": m.MULTIPLY, "min": m.MINIMUM, "max": m.MAXIMUM, "mod": m.MODULO}
_OPERATIONS |= {"=": m.EQUAL, "!=": m.DIFFERENT, "<": m.LESS, "<=": m.AT_MOST}
_CALCULATIONS = {op: m.CALCULATE + place for place, op in enumerate(OPERATORS)}
_ESTIMATES = {op: m.ESTIMATE + place for place, op in enumerate(OPERATORS)}
_REVERSED = {">": "<", ">=": "<="}
_IN_TURN = 16  # so few conditions are simply tried one after the other
_MOST_REPEATED = 200  # instructions of an expression that are simply emitted again where it is needed again
_MOST_REMEMBERED = 1 << 22  # words, which cost no memory until they are written

_Key: TypeAlias = tuple[Expression, bool]  # an expression, and whether it is wanted as a number


def bits_of(double: float) -> int:
    return struct.unpack("q", struct.pack("d", double))[0]  # type: ignore[no-any-return]


def double_of(bits: int) -> float:
    return struct.unpack("d", struct.pack("q", bits))[0]  # type: ignore[no-any-return]


class _Routine(NamedTuple):
    """Code for one expression, which other code calls."""

    start: int
    caller: int  # the register that says where to go on afterwards
    result: int  # a register


class Compiler:
    """An *entry* is the place of some code that ends by returning."""

    def __init__(self, variables: Iterable[int] = (), tables: Mapping[int, Sequence[Value]] | None = None) -> None:
        """`variables` get the first registers, and any other gets one when it is read."""
        self.variables = {variable: register for register, variable in enumerate(variables)}
        self.tables = tables or {}  # what the values of real variables index
        self.code: list[int] = []  # the instructions, word by word
        self.registers = [0] * len(self.variables)
        self.remembered = 0  # the length of the machine's array of that name
        self.long_numbers = LongNumbers()
        self._boxes = Boxes()
        self._constants: dict[object, int] = {}
        self._entries: dict[object, int] = {}
        self._distributions: dict[object, tuple[int, int]] = {}
        # The registers of what is sure to have been worked out by now. The latest are last.
        self._known: dict[_Key, int] = {}
        self._lengthy: set[_Key] = set()  # what took much code, and is called from now on
        self._routines: dict[_Key, _Routine] = {}

    def value(self, expression: Expression) -> int:
        """The only entry. Returns the register of the value, which is an integer if it fits one."""
        result = self._integer(expression) if expression.fits else self._number(expression)
        self._return(result)
        return result

    def sum(self, items: Sequence[RewardItem]) -> tuple[int, int]:
        """The only entry. Returns the registers of the sum, and of the place of the item that is at work."""
        places: Sequence[int] = range(len(items))
        if len(items) > _IN_TURN:
            places = clustered([self._boxes.around(item.guard) for item in items])
        total, current = self.number_register(), self._register()
        self._emit(m.AS_NUMBER, total, self._constant(0))
        for turn in self._unskipped([items[place].guard for place in places], self._boxes.around):
            place = places[turn]
            guard, value = items[place].guard, items[place].value
            known = len(self._known)
            if not (guard.is_pure and value.is_literal):
                self._emit(m.COPY, current, self._constant(place))
            skip = self._jump(m.JUMP_UNLESS, self._integer(guard))
            self._emit(_CALCULATIONS["+"], total, total, self._number(value))
            self._land([skip], known)
        self._return(total)
        return total, current

    def entry(self, condition: Expression) -> int:
        if condition not in self._entries:
            self._entries[condition] = self.size
            self._return(self._integer(condition))
        return self._entries[condition]

    def start_entry(self, stop: Expression, terms: Iterable[Expression]) -> tuple[int, dict[Expression, int]]:
        """Code that returns `stop`, and the registers in which it leaves the `terms`."""
        entry, registers = self.size, {term: self._integer(term) for term in terms}
        self._return(self._integer(stop))
        return entry, registers

    def update_entry(self, assignments: tuple[Assignment, ...]) -> int:
        if assignments not in self._entries:
            self._entries[assignments] = self.size
            for variable, value, _, condition in assignments:
                known = len(self._known)
                skips = [] if condition is None else [self._jump(m.JUMP_UNLESS, self._integer(condition))]
                self._emit(m.STORE, variable, self._integer(value))
                self._land(skips, known)
            self._return(self._constant(0))
        return self._entries[assignments]

    def distribution_entry(self, command: Command, variables: Sequence[Variable]) -> tuple[int, int]:
        """Code that works out the command's total and its weights; and the first of their registers."""
        weights = tuple([branch.weight for branch in command.branches])
        key = (weights, command.rate, command.with_rates)
        if key not in self._distributions:
            entry, total = self.size, self.number_register(len(weights) + 1)
            parts = [part for part in (*weights, command.rate) if part and part.reads]
            read = {number: variables[number] for part in parts for number in part.variables}
            with self._once_per_valuation(read, total, m.NUMBER_SIZE * (len(weights) + 1)):
                self._weigh(weights, command, total)
            self._return(self._constant(0))
            self._distributions[key] = entry, total
        return self._distributions[key]

    @contextmanager
    def _once_per_valuation(self, read: Mapping[int, Variable], first: int, size: int) -> Iterator[None]:
        """Around code that sets `size` registers, from the number `first` on, and reads only these variables."""
        needed = size * math.prod(variable.high - variable.low + 1 for variable in read.values())
        if not read:
            is_done = self._register()
            skip = self._jump(m.JUMP_IF, is_done)
            yield
            self._emit(m.COPY, is_done, self._constant(1))
            self._land([skip], 0)
        elif len(read) < len(self.variables) and self.remembered + needed <= _MOST_REMEMBERED:
            place = self._place_of_valuation(read, self.remembered, size)
            self.remembered += needed
            self._emit(m.RECALL, first, place, size)
            # An unwritten place holds 0/0, which is no number. Anything else was remembered, so skip the work.
            skips = [self._jump(m.JUMP_IF, first + m.DENOMINATOR), self._jump(m.JUMP_IF, first)]
            yield
            self._emit(m.REMEMBER, first, place, size)
            self._land(skips, 0)
        else:
            yield

    def _place_of_valuation(self, read: Mapping[int, Variable], start: int, stride: int) -> int:
        """The register of a place in a table, which has `stride` words for each valuation from `start` on."""
        place, so_far, offset = self._register(), self._constant(start), self._register()
        for number, variable in read.items():
            self._emit(m.SUBTRACT, offset, self._variable(number), self._constant(variable.low))
            self._emit(m.MULTIPLY, offset, offset, self._constant(stride))
            so_far = self._emit(m.ADD, place, so_far, offset)
            stride *= variable.high - variable.low + 1
        return place

    def _weigh(self, weights: Sequence[Expression], command: Command, total: int) -> None:
        shares = range(total + m.NUMBER_SIZE, total + m.NUMBER_SIZE * (len(weights) + 1), m.NUMBER_SIZE)
        for share, weight in zip(shares, weights, strict=True):
            self._copy_number(share, self._number(weight))
        self._copy_number(total, shares[0])
        for share in shares[1:]:
            self._emit(_CALCULATIONS["+"], total, total, share)
        is_decimal = any(weight.is_decimal for weight in weights)
        question = m.DECIMALS if is_decimal else m.FRACTIONS
        if command.with_rates:
            question = m.RATES
        self._emit(m.NORMALIZE, total, question, len(weights))
        if command.rate is not None:
            rate = self._number(command.rate)
            self._emit(m.NORMALIZE, rate, m.RATES, 0)
            for number in (total, *shares):
                self._emit(_CALCULATIONS["*"], number, number, rate)

    @property
    def size(self) -> int:
        """In instructions, and so the place of the next."""
        return len(self.code) // m.INSTRUCTION_SIZE

    def _emit(self, operation: int, result: int, a: int, b: int = 0) -> int:
        self.code += (operation, result, a, b)
        return result

    def _return(self, register: int) -> None:
        self._emit(m.RETURN, 0, register)
        self._known.clear()

    def _jump(self, operation: int, condition: int, result: int = 0) -> int:
        """Returns where its target is to be written."""
        self._emit(operation, result, condition)
        return len(self.code) - 1

    def _land(self, jumps: Iterable[int], known: int) -> None:
        """`known` counts what had been worked out before the first jump. All that came later may have been skipped."""
        for jump in jumps:
            self.code[jump] = self.size
        while len(self._known) > known:
            self._known.popitem()

    def _register(self, value: int = 0) -> int:
        self.registers.append(value)
        return len(self.registers) - 1

    def number_register(self, count: int = 1) -> int:
        self.registers += [0] * (count * m.NUMBER_SIZE)
        return len(self.registers) - count * m.NUMBER_SIZE

    def _ball_register(self) -> int:
        self.registers += [0] * m.BALL_SIZE
        return len(self.registers) - m.BALL_SIZE

    def _constant(self, value: int) -> int:
        if value not in self._constants:
            self._constants[value] = self._register(value)
        return self._constants[value]

    def _constant_numbers(self, key: object, values: Iterable[tuple[Value, Value]]) -> int:
        """From each exact value with its double. Returns the register of the first."""
        if key not in self._constants:
            self._constants[key] = len(self.registers)
            for value, double in values:
                self.registers += (*self.long_numbers.pair(value), bits_of(nearest_double(double)))
        return self._constants[key]

    def _constant_number(self, value: float) -> int:
        """Of a number that a double holds exactly."""
        return self._constant_numbers(("number", value), [(Fraction(value), value)])

    def _constant_ball(self, value: Fraction | float, double: Value) -> int:
        if (key := ("ball", value, double)) not in self._constants:
            self._constants[key] = len(self.registers)
            self.registers += map(bits_of, ball_around(value, double))
        return self._constants[key]

    def _variable(self, variable: int) -> int:
        if variable not in self.variables:
            self.variables[variable] = self._register()
        return self.variables[variable]

    def _integer(self, expression: Expression) -> int:
        """Emit code for an integer or a Boolean that fits, and return its register."""
        if expression.op == "variable":
            return self._variable(expression.value)
        if expression.op == "literal" and expression.is_native:
            return self._constant(int(expression.value))
        key = (expression, False)
        self._call_if_lengthy(key, self._new_integer)
        if key not in self._known:
            self._learn(key, start=self.size, result=self._new_integer(expression))
        return self._known[key]

    def _call_if_lengthy(self, key: _Key, emit: Callable[[Expression], int]) -> None:
        """Emit a call, if the value is not known and took much code before. It is then known."""
        if key not in self._known and key in self._lengthy:
            if key not in self._routines:
                self._routines[key] = self._routine(key[0], emit)
            routine = self._routines[key]
            self._emit(m.CALL, routine.caller, 0, routine.start)
            self._known[key] = routine.result

    def _learn(self, key: _Key, start: int, result: int) -> None:
        """The code from `start` on has left the value in the register `result`."""
        self._known[key] = result
        if self.size - start > _MOST_REPEATED:
            self._lengthy.add(key)

    def _routine(self, expression: Expression, emit: Callable[[Expression], int]) -> _Routine:
        """It relies on nothing that its first caller has worked out, and works out its own shared parts only once."""
        outer = self._known, self._lengthy
        self._known, self._lengthy = {}, set()
        skip = self._jump(m.JUMP_IF, self._constant(1))
        routine = _Routine(start=self.size, caller=self._register(), result=emit(expression))
        self._emit(m.JUMP_BACK, 0, routine.caller)
        self._land([skip], 0)
        self._known, self._lengthy = outer
        return routine

    def _new_integer(self, expression: Expression) -> int:
        op, args = expression.op, expression.args
        if not expression.is_native:
            result = self._number(expression)
            if expression.type is Type.INT:
                low, high = _clamped(expression.low), _clamped(expression.high)
                self._emit(m.REQUIRE_BETWEEN, result, self._constant(low), self._constant(high))
            return result
        if op == "?":
            return self._cases(args, self._register(), self._integer, lambda to, value: self._emit(m.COPY, to, value))
        if op in ("&", "|"):
            return self._junction(args, decisive=op == "|")
        result = self._register()
        if op in ("!", "neg"):
            return self._emit(m.EQUAL if op == "!" else m.SUBTRACT, result, self._constant(0), self._integer(args[0]))
        if op in _REVERSED:
            op, args = _REVERSED[op], args[::-1]
        so_far = self._integer(args[0])
        for arg in args[1:]:
            so_far = self._emit(_OPERATIONS[op], result, so_far, self._integer(arg))
        return so_far

    def _number(self, expression: Expression) -> int:
        """Emit code for any expression as a number, and return its register."""
        if expression.op == "literal":
            return self._constant_numbers(expression, [(expression.value, expression.double)])
        key = (expression, True)
        self._call_if_lengthy(key, self._new_number)
        if key not in self._known:
            self._learn(key, start=self.size, result=self._new_number(expression))
        return self._known[key]

    def _new_number(self, expression: Expression) -> int:
        op, args = expression.op, expression.args
        if op == "real":
            return self._number(args[0])
        result = self.number_register()
        if op == "variable" and expression.type is Type.REAL:
            table = self._constant_numbers(expression, ((value, value) for value in self.tables[expression.value]))
            offset = self._emit(m.MULTIPLY, self._register(), self._integer(expression), self._constant(m.NUMBER_SIZE))
            return self._emit(m.COPY_NUMBER, result, table, offset)
        if expression.is_native and (expression.is_pure or expression.type is Type.BOOL):
            return self._emit(m.AS_NUMBER, result, self._integer(expression))
        if op == "?":
            return self._cases(args, result, self._number, self._copy_number)
        if op == "whole_pow" and args[1].is_pure and args[1].low >= 0:  # they differ only for negative exponents
            op = "pow"
        if not is_worth_estimating(expression):
            return self._calculation(op, result, list(map(self._number, args)))
        ball = self._calculation(op, self._ball_register(), list(map(self._ball, args)), on_balls=True)
        known = len(self._known)
        skip = self._jump(m.ACCEPT, ball, result)  # if the ball decides, the exact calculation is skipped
        self._calculation(op, result, list(map(self._number, args)))
        self._land([skip], known)
        return result

    def _ball(self, expression: Expression) -> int:
        """Emit code for a part of what is worth estimating, and return its register."""
        if expression.is_literal:
            return self._constant_ball(expression.value, expression.double)
        if expression.fits:
            return self._emit(m.AS_BALL, self._ball_register(), self._integer(expression))
        if factors := factors_of(expression):
            op, operands = "*", [self._ball(factors[0])] * len(factors)
        else:
            op, operands = expression.op, list(map(self._ball, expression.args))
        return operands[0] if op == "real" else self._calculation(op, self._ball_register(), operands, on_balls=True)

    def _calculation(self, op: str, result: int, operands: list[int], on_balls: bool = False) -> int:
        """Some operators are spelt with those that a kernel can work out. In doubles too they then mean the same."""

        def constant(value: float) -> int:
            return self._constant_ball(value, value) if on_balls else self._constant_number(value)

        def emit_as(op: str, *operands: int) -> int:
            return self._calculation(op, result, list(operands), on_balls)

        if op in _REVERSED:
            return emit_as(_REVERSED[op], *operands[::-1])
        if op == "!=":
            return emit_as("=", emit_as("=", *operands), constant(0))
        if op == "neg":
            return emit_as("*", *operands, constant(-1))
        if op == "ceil":
            return emit_as("neg", emit_as("floor", emit_as("neg", *operands)))
        if op == "round":
            return emit_as("floor", emit_as("+", *operands, constant(0.5)))
        operation = (_ESTIMATES if on_balls else _CALCULATIONS)[op]
        if op in ARITY:
            a, b = [*operands, constant(0), constant(0)][:2]  # a 0 stands for an operand that it does not take
            return self._emit(operation, result, a, b)
        so_far = operands[0]
        for operand in operands[1:]:
            so_far = self._emit(operation, result, so_far, operand)
        return so_far

    def _copy_number(self, result: int, number: int) -> int:
        return self._emit(m.COPY_NUMBER, result, number, self._constant(0))

    def _junction(self, args: Sequence[Expression], decisive: bool) -> int:
        """`decisive` is the value of an operand that settles it: true for `|`, and false for `&`."""
        result = self._emit(m.COPY, self._register(), self._constant(int(decisive)))
        known, ends = len(self._known), []
        where_decisive = self._boxes.around if decisive else around_negation
        if len(args) > _IN_TURN and all(arg.is_pure for arg in args):
            args = [args[place] for place in clustered(list(map(where_decisive, args)))]
        for place in self._unskipped(args, where_decisive):
            ends.append(self._jump(m.JUMP_IF if decisive else m.JUMP_UNLESS, self._integer(args[place])))
        self._emit(m.COPY, result, self._constant(int(not decisive)))
        self._land(ends, known)
        return result

    def _cases(
        self,
        args: Sequence[Expression],
        result: int,
        emit: Callable[[Expression], int],
        copy: Callable[[int, int], int],
    ) -> int:
        known, ends = len(self._known), []
        for case in self._unskipped(args[:-1:2], self._boxes.around):
            skip = self._jump(m.JUMP_UNLESS, self._integer(args[2 * case]))
            known_before_value = len(self._known)
            copy(result, emit(args[2 * case + 1]))
            ends.append(self._jump(m.JUMP_IF, self._constant(1)))
            self._land([skip], known_before_value)
        copy(result, emit(args[-1]))
        self._land(ends, known)
        return result

    def _unskipped(self, conditions: Sequence[Expression], box_of: Callable[[Expression], Box]) -> Iterable[int]:
        """The place of each, for the caller to emit its code. Jumps go around runs whose boxes all miss the state."""
        if len(conditions) <= _IN_TURN:
            return range(len(conditions))
        return self._within_hull(list(map(box_of, conditions)), range(len(conditions)))

    def _within_hull(self, boxes: list[Box], places: range) -> Iterator[int]:
        if len(places) <= _IN_TURN // 2:
            yield from places
            return
        known, skips = len(self._known), []
        for term, (low, high) in narrowest(hull(boxes[places.start : places.stop]), 2).items():
            value, holds = self._integer(term), self._register()
            for a, b in ((self._constant(low), value), (value, self._constant(high))):
                skips.append(self._jump(m.JUMP_UNLESS, self._emit(m.AT_MOST, holds, a, b)))
        yield from self._within_hull(boxes, places[: len(places) // 2])
        yield from self._within_hull(boxes, places[len(places) // 2 :])
        self._land(skips, known)


def _clamped(bound: int) -> int:
    return max(min(bound, MACHINE_INTEGER), -MACHINE_INTEGER)
