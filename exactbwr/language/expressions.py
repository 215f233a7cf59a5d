"""Typed expressions over a state's variables, and the one evaluator."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from typing import Any

from exactbwr.language.operators import MEANINGS, Value
from exactbwr.language.undefined import Undefined

MACHINE_INTEGER = 2**61  # an integer up to this is safe in a kernel
UNKNOWN_INTEGER = 2**44  # the limit on an integer whose range cannot be told in advance, such as a floor


class Type(Enum):
    BOOL = "bool"
    INT = "int"
    REAL = "double"

    __hash__ = object.__hash__  # Enum's own is written in Python


@dataclass(slots=True, eq=False)
class Expression:
    """Made by a `Factory`, which gives equal expressions the same object."""

    op: str  # "literal", "variable", or an operator
    args: tuple[Expression, ...]
    type: Type
    low: int = 0  # bounds on an integer or a Boolean
    high: int = 1
    value: Any = None  # a literal's value, or a variable's number
    double: Any = None  # a literal's value where doubles made it
    reads: int = 0  # a bit for each variable
    size: int = 1  # with all shared parts spelt out
    depth: int = 0
    is_native: bool = True  # it is an operation on machine integers
    is_pure: bool = True  # all its parts are too, so it cannot fail
    is_decimal: bool = False  # a decimal went into it, so it may be rounded
    decides: bool = False  # it compares or rounds a fraction, which doubles may get wrong

    @property
    def is_literal(self) -> bool:
        return self.op == "literal"

    @property
    def fits(self) -> bool:
        """Whether a machine integer can hold it."""
        return self.type is not Type.REAL and self.low >= -MACHINE_INTEGER and self.high <= MACHINE_INTEGER

    @property
    def variables(self) -> list[int]:
        return list(set_bits(self.reads))

    @property
    def conjuncts(self) -> tuple[Expression, ...]:
        return self.args if self.op == "&" else (self,)


def set_bits(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


Valuation = Sequence[Any] | Mapping[int, Any]


def evaluate(expression: Expression, valuation: Valuation, in_doubles: bool = False) -> Value:
    """The exact value; or, `in_doubles`, what a tool that uses them would get. Raises Undefined."""
    return _value(expression, valuation, in_doubles, {})


def _value(expression: Expression, valuation: Valuation, in_doubles: bool, known: dict[Expression, Value]) -> Value:
    """Formulas can share a part exponentially often, so each part is worked out once."""
    if expression.op == "literal":
        return expression.double if in_doubles else expression.value  # type: ignore[no-any-return]
    if expression.op == "variable":
        return valuation[expression.value]  # type: ignore[no-any-return]
    if expression not in known:
        known[expression] = _operation(expression, valuation, in_doubles, known)
    return known[expression]


def _operation(expression: Expression, valuation: Valuation, in_doubles: bool, known: dict[Expression, Value]) -> Value:
    op, args = expression.op, expression.args
    if op in ("&", "|"):
        decisive = op == "|"
        for arg in args:
            if bool(_value(arg, valuation, in_doubles, known)) == decisive:
                return decisive
        return not decisive
    if op == "?":
        for place in range(0, len(args) - 1, 2):
            if _value(args[place], valuation, in_doubles, known):
                return _value(args[place + 1], valuation, in_doubles, known)
        return _value(args[-1], valuation, in_doubles, known)
    operands = [_value(arg, valuation, in_doubles, known) for arg in args]
    if in_doubles:
        return MEANINGS[op](*(map(float, operands) if expression.type is Type.REAL else operands))  # type: ignore[no-any-return]
    return applied(op, operands)


def applied(op: str, operands: list[Value]) -> Value:
    """An operator's exact value. Raises Undefined."""
    return _with_infinity(op, operands) if float in map(type, operands) else MEANINGS[op](*operands)


def _with_infinity(op: str, operands: list[Value]) -> Value:
    """A result of a property may be infinite. No other float may come of that."""
    result: Value = math.nan
    if op not in ("pow", "log", "mod"):
        with suppress(OverflowError, ValueError):
            result = MEANINGS[op](*operands)
    if isinstance(result, float) and not math.isinf(result):
        if result != 0:
            raise Undefined("an operation on infinity that has no value")
        return Fraction(0)
    return result


def differs_in_doubles(expression: Expression, valuation: Valuation, exact: Value) -> bool:
    """Whether doubles decide a comparison or a rounding in it otherwise."""
    try:
        rounded = evaluate(expression, valuation, in_doubles=True)
        return not math.isclose(rounded, exact) if expression.type is Type.REAL else rounded != exact
    except (Undefined, ArithmeticError, ValueError):
        return False
