"""Making expressions: their types are checked, their constant parts folded, and their ranges bounded."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import Any

from exactbwr.core import limits
from exactbwr.core.errors import InputError
from exactbwr.language.expressions import UNKNOWN_INTEGER, Expression, Type, differs_in_doubles, evaluate
from exactbwr.language.operators import (
    ARITY,
    COMPARISONS,
    MEANINGS,
    ROUNDINGS,
    Value,
    nearest_double,
)
from exactbwr.language.reals.functions import FUNCTIONS
from exactbwr.language.undefined import TooLarge, Undefined
from exactbwr.model.messages import quoted

BOOL, INT, REAL = Type.BOOL, Type.INT, Type.REAL

_LOGICAL = ("&", "|", "!")
_NATIVE = (*_LOGICAL, *COMPARISONS, "?", "neg", "+", "*", "min", "max")
_SYNONYMS = {"^": "pow", "%": "mod"}
_WIDEST_RANGE = 2**1024  # far past a machine integer; it stands for any wider bound

# A junction is an `&` or a `|`. One inside another of its kind is flattened, but a long one only so many times.
_LONG_JUNCTION, _MOST_COPIES = 64, 16
_SHALLOW = 8  # the greatest depth of one that may stay whole


class Factory:
    def __init__(self) -> None:
        self.made: dict[tuple[Any, ...], Expression] = {}
        self.doubts: list[str] = []  # constant comparisons that doubles decide otherwise
        self._copies: dict[Expression, int] = {}  # of each junction that may stay whole: how often it was flattened
        self.true, self.false = self.literal(True), self.literal(False)

    def literal(self, value: Value, *, is_decimal: bool = False, double: Any = None) -> Expression:
        if isinstance(value, int):
            kind = BOOL if isinstance(value, bool) else INT
            is_decimal, double = False, value
        else:
            kind = REAL
            double = nearest_double(value) if double is None else double
        key = (kind, value, is_decimal, double)
        if (made := self.made.get(key)) is None:
            made = self.made[key] = Expression("literal", (), kind, value=value, double=double, is_decimal=is_decimal)
            if kind is not REAL:
                made.low = made.high = int(value)
            made.is_native = made.is_pure = made.fits
        return made

    def variable(self, number: int, kind: Type, low: int = 0, high: int = 1) -> Expression:
        """A variable of the type REAL holds an index into a table."""
        return Expression("variable", (), kind, low, high, value=number, reads=1 << number)

    def as_real(self, expression: Expression) -> Expression:
        return expression if expression.type is REAL else self.apply("real", expression)

    def apply(self, op: str, *args: Expression) -> Expression:
        """Raises InputError if the types do not fit, or a limit is passed."""
        key = (op, *args)
        if (made := self.made.get(key)) is None:
            op = _SYNONYMS.get(op, op)
            made = self.made[key] = self._simplified(op, args, _result_type(op, args))
        return made

    def substituted(self, expression: Expression, values: Mapping[int, Expression]) -> Expression:
        """With expressions in the place of some variables."""
        replaced = sum(1 << variable for variable in expression.variables if variable in values)
        done: dict[Expression, Expression] = {}

        def visit(part: Expression) -> Expression:
            if not part.reads & replaced:
                return part
            if part not in done:
                done[part] = (
                    values[part.value] if part.op == "variable" else self.apply(part.op, *map(visit, part.args))
                )
            return done[part]

        return visit(expression)

    def _simplified(self, op: str, args: Sequence[Expression], kind: Type) -> Expression:
        if op == "=>":
            return self.apply("|", self.apply("!", args[0]), args[1])
        if op == "<=>":
            return self.apply("=", *args)
        if op == "pow" and kind is INT:
            return self.apply("whole_pow", *args)
        if op in ("floor", "ceil") and args[0].op == "log":
            number, base = args[0].args
            if op == "floor":
                return self.apply("floor_log", number, base)
            return self.apply("neg", self.apply("floor_log", self.apply("/", self.literal(1), number), base))
        if op in ("&", "|"):
            return self._junction(op, args)
        if op == "?":
            return self._cases(args, kind)
        if op in ("floor", "ceil", "round", "trunc") and args[0].type is INT:
            return args[0]
        node = _node(op, tuple(args), kind)
        if op in COMPARISONS and node.is_pure and (sides := self._without_offset(*args)):
            return self.apply(op, *sides)
        return self._folded(node)

    def _without_offset(self, left: Expression, right: Expression) -> tuple[Expression, Expression] | None:
        """New sides for a comparison of integers with an offset. As `s=3`, `s-3=0` shares its term with others."""
        total, bound = (right, left) if left.is_literal else (left, right)
        if total.op != "+" or not bound.is_literal:
            return None
        terms = [term for term in total.args if not term.is_literal]
        if len(terms) in (0, len(total.args)):
            return None
        bound = self.literal(bound.value - sum(term.value for term in total.args if term.is_literal))
        total = terms[0] if len(terms) == 1 else self.apply("+", *terms)
        if not (total.is_pure and bound.is_pure):
            return None
        return (bound, total) if left.is_literal else (total, bound)

    def _junction(self, op: str, args: Sequence[Expression]) -> Expression:
        neutral, decisive = (self.true, self.false) if op == "&" else (self.false, self.true)
        flat = chain.from_iterable(self._flattened(arg) if arg.op == op else (arg,) for arg in args)
        kept = tuple(dict.fromkeys(arg for arg in flat if arg is not neutral))
        if decisive in kept:
            return decisive
        if len(kept) < 2:
            return kept[0] if kept else neutral
        if (key := (op, *kept)) not in self.made:
            node = self.made[key] = _node(op, kept, BOOL)
            is_long_and_flat = len(kept) > _LONG_JUNCTION and all(arg.op != op for arg in kept)
            if is_long_and_flat and node.is_pure and node.depth <= _SHALLOW:
                self._copies[node] = 0
        return self.made[key]

    def _flattened(self, junction: Expression) -> tuple[Expression, ...]:
        """Its parts, or else itself. Copying a long formula into each of its uses would take quadratic time."""
        if junction in self._copies:
            if self._copies[junction] == _MOST_COPIES:
                return (junction,)
            self._copies[junction] += 1
        return junction.args

    def _cases(self, args: Sequence[Expression], kind: Type) -> Expression:
        kept, default = list[Expression](), args[-1]
        for condition, value in zip(args[:-1:2], args[1::2], strict=True):
            if condition is self.true:
                default = value
                break
            if condition is not self.false:
                kept += [condition, value]
        if kept:
            return _node("?", (*kept, default), kind)
        return self.as_real(default) if kind is REAL else default

    def _folded(self, node: Expression) -> Expression:
        if node.op in COMPARISONS and node.is_pure and (outcome := _decided_by_ranges(node)) is not None:
            return self.literal(outcome)
        if node.reads or not all(arg.is_literal or arg.op == "too_large" for arg in node.args):
            return node
        try:
            value = evaluate(node, ())
        except TooLarge:  # as below; without its operands, it does not grow with each further operation
            return _node("too_large", (), node.type)
        except Undefined:  # an error only if a reachable state needs it
            return node
        if node.decides and differs_in_doubles(node, (), value):
            self.doubts.append(f"a constant {'comparison' if node.op in COMPARISONS else node.op}")
        if node.type is not REAL:
            return self.literal(value)
        double = None
        with suppress(Undefined, ArithmeticError, ValueError):
            double = evaluate(node, (), in_doubles=True)
        return self.literal(
            Fraction(value) if isinstance(value, int) else value, is_decimal=node.is_decimal, double=double
        )


def _result_type(op: str, args: Sequence[Expression]) -> Type:
    if op not in MEANINGS and op not in ("&", "|", "?", "=>", "<=>"):
        raise InputError(f"there is no function {quoted(op)}")
    if len(args) != ARITY.get(op, len(args)):
        raise InputError(f"{op} takes {ARITY[op]} argument(s), not {len(args)}")
    kinds = {arg.type for arg in args}
    if op in (*_LOGICAL, "=>", "<=>"):
        return _require(kinds <= {BOOL}, f"{op} needs Booleans", BOOL)
    if op == "?":
        _require(all(arg.type is BOOL for arg in args[:-1:2]), "a condition must be Boolean", BOOL)
        kinds = {arg.type for arg in (*args[1::2], args[-1])}
    if op in ("?", "=", "!="):
        _require(BOOL not in kinds or len(kinds) == 1, f"{op} cannot mix Booleans and numbers", BOOL)
        return BOOL if op != "?" or BOOL in kinds else REAL if REAL in kinds else INT
    _require(BOOL not in kinds, f"{'-' if op == 'neg' else op} needs numbers, not Booleans", BOOL)
    if op in COMPARISONS:
        return BOOL
    if op in ("/", "log", "real") or op in FUNCTIONS:
        return REAL
    return INT if op in ROUNDINGS or REAL not in kinds else REAL


def _require(holds: bool, cause: str, kind: Type) -> Type:
    if not holds:
        raise InputError(f"a type is wrong: {cause}")
    return kind


def _node(op: str, args: tuple[Expression, ...], kind: Type) -> Expression:
    node = Expression(op, args, kind)
    takes_fractions, operands_fit = False, True
    for arg in args:
        node.reads |= arg.reads
        node.size += arg.size
        if arg.depth >= node.depth:  # a junction that stayed whole counts as if it were flattened
            node.depth = arg.depth if arg.op == op and op in ("&", "|") else arg.depth + 1
        node.is_pure &= arg.is_pure
        operands_fit &= arg.fits
        node.is_decimal |= arg.is_decimal
        node.decides |= arg.decides
        takes_fractions |= arg.type is REAL
    if node.depth > limits.NESTING or node.size > limits.EXPRESSION_NODES:
        raise InputError(
            f"with its formulas spelt out, an expression is nested more than {limits.NESTING} deep, "
            f"or has more than {limits.EXPRESSION_NODES:,} parts"
        )
    node.is_decimal &= kind is REAL
    node.decides |= takes_fractions and kind is not REAL
    if kind is INT:
        node.low, node.high = _bounded(*_range(node))
    is_division = op == "mod" and args[1].low > 0
    node.is_native = operands_fit and node.fits and (op in _NATIVE or is_division)
    if op in ("+", "*") and node.is_native:  # every partial result must fit too
        sizes = [max(-arg.low, arg.high, 1) for arg in args]
        node.is_native = (sum(sizes) if op == "+" else math.prod(sizes)) < 2**63
    node.is_pure &= node.is_native
    return node


def _bounded(low: int, high: int) -> tuple[int, int]:
    """Bounds must not square themselves without end. A value is checked against them before a machine gets it."""
    return (low, high) if max(-low, high) <= _WIDEST_RANGE else (-_WIDEST_RANGE, _WIDEST_RANGE)


def _range(node: Expression) -> tuple[int, int]:
    op, args = node.op, node.args
    if op == "?":
        args = (*args[1::2], args[-1])
    lows, highs = [arg.low for arg in args], [arg.high for arg in args]
    if op == "outside":
        return 0, 0
    if op in (*ROUNDINGS, "too_large") or any(arg.type is REAL for arg in args):
        return -UNKNOWN_INTEGER, UNKNOWN_INTEGER
    if op == "neg":
        return -highs[0], -lows[0]
    if op == "+":
        return sum(lows), sum(highs)
    if op in ("min", "max"):
        return MEANINGS[op](*lows), MEANINGS[op](*highs)
    if op == "?":
        return min(lows), max(highs)
    if op == "mod":
        return 0, max(highs[1] - 1, 0)
    if op == "*":
        low = high = 1
        for arg in args:
            corners = [a * b for a in (low, high) for b in _bounded(arg.low, arg.high)]
            low, high = _bounded(min(corners), max(corners))
        return low, high
    if op == "whole_pow":
        size = max(-lows[0], highs[0], 1)
        size = size ** max(min(highs[1], 64), 0) if size.bit_length() < 64 else size  # beyond that it fits no machine
        return (-size if lows[0] < 0 else 0), size
    return 0, max(-lows[0], highs[0])  # abs


def _decided_by_ranges(node: Expression) -> bool | None:
    left, right = node.args
    if node.op in ("=", "!="):
        return node.op == "!=" if left.high < right.low or right.high < left.low else None
    outcomes = {MEANINGS[node.op](left.low, right.high), MEANINGS[node.op](left.high, right.low)}
    return outcomes.pop() if len(outcomes) == 1 else None
