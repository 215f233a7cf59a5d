"""Running Lark on a grammar, and building the trees of expressions."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exactbwr.core.errors import InputError
from exactbwr.language.operators import within_limit
from exactbwr.language.syntax.ambiguity import require_unambiguous
from exactbwr.language.syntax.trees import (
    ASSOCIATIVE,
    BINDING,
    FALSE,
    TO_THE_RIGHT,
    TRUE,
    Apply,
    Definition,
    Literal,
    Name,
    Tree,
)
from exactbwr.model import numbers
from exactbwr.model.messages import quoted

if TYPE_CHECKING:  # Lark is loaded only when there is text to parse
    from lark import Lark, Token

_FOLDER = Path(__file__).parent
_WORDS = {"NAME": "a name", "NUMBER": "an expression", "INFIX": "an operator", "STRING": "a quoted name"}
_WORDS |= {"ASSIGNED": "an update such as (x'=1)", "ASKING": "=?", "RELATION": "a threshold", "$END": "the end"}


def parser(grammar: str, transformer: Expressions) -> Lark:
    """Its tables are kept beside Python's own bytecode, if that folder can be written."""
    from lark import Lark

    text = "".join((_FOLDER / f"{name}.lark").read_text(encoding="utf-8") for name in ("expression", grammar))
    cache = _FOLDER / "__pycache__" / f"{grammar}.tables"
    return Lark(text, parser="lalr", transformer=transformer, cache=str(cache))


def parse(lark: Lark, text: str) -> Any:
    """Raises InputError, naming the line and what was expected there."""
    from lark import UnexpectedInput, UnexpectedToken

    try:
        return lark.parse(text)
    except UnexpectedInput as error:
        token = error.token if isinstance(error, UnexpectedToken) else None
        found = (
            "the end" if token is not None and not token else quoted(text[error.pos_in_stream :].split(None, 1)[0], 30)
        )
        names = error.accepts or error.expected if isinstance(error, UnexpectedToken) else getattr(error, "allowed", ())
        raise InputError(
            f"line {error.line}, column {error.column}: expected {_listed(lark, names)}, not {found}"
        ) from None


def _listed(lark: Lark, terminals: Any) -> str:
    if "NUMBER" in terminals:
        return _WORDS["NUMBER"]
    plain = {terminal.name: terminal.pattern.value for terminal in lark.terminals if terminal.pattern.type == "str"}
    words = sorted(_WORDS.get(name) or f"`{plain[name]}`" for name in terminals if name in _WORDS or name in plain)
    return " or ".join(words) or "something else"


def number(text: str) -> Literal:
    """Raises InputError if it is no number, or has too many digits."""
    numerator, denominator, is_decimal = numbers.read(text)
    within_limit(numerator)
    within_limit(denominator)
    return Literal(Fraction(numerator, denominator) if is_decimal else numerator, text)


def joined(op: str, left: Tree, right: Tree) -> Apply:
    """A long sum or conjunction stays flat, so that its length is no depth."""
    if op == "-":
        op, right = "+", Apply("neg", (right,))
    if op in ASSOCIATIVE and isinstance(left, Apply) and left.op == op:
        return Apply(op, (*left.args, right))
    return Apply(op, (left, right))


def cases(args: Sequence[Tree]) -> Apply:
    """Conditions and values in turn, and then the default. A chain of them stays flat too."""
    default = args[-1]
    is_chained = isinstance(default, Apply) and default.op == "?"
    return Apply("?", (*args[:-1], *default.args) if is_chained else tuple(args))  # type: ignore[union-attr]


class Expressions:
    """One method for each rule of expression.lark."""

    def number(self, tokens: list[Token]) -> Literal:
        try:
            return number(tokens[0].value)
        except InputError as error:
            raise InputError(f"line {tokens[0].line}: {error}") from None

    def name(self, tokens: list[Token]) -> Name:
        return Name(tokens[0].value)

    def true(self, tokens: list[Token]) -> Literal:
        return TRUE

    def false(self, tokens: list[Token]) -> Literal:
        return FALSE

    def call(self, parts: list[Any]) -> Apply:
        return Apply(parts[0].value, tuple(parts[1:]))

    def conditional(self, parts: list[Tree]) -> Apply:
        return cases(parts)

    def chain(self, parts: list[Any]) -> Tree:
        require_unambiguous(parts)
        return _Chain(parts).tree()

    def constant(self, parts: list[Any]) -> Definition:
        kind, name, tree = parts
        return Definition("constant", name.value, tree, f"line {name.line}", kind and kind.value)

    def formula(self, parts: list[Any]) -> Definition:
        return Definition("formula", parts[0].value, parts[1], f"line {parts[0].line}")

    def label(self, parts: list[Any]) -> Definition:
        return Definition("label", parts[0].value[1:-1], parts[1], f"line {parts[0].line}")


class _Chain:
    """Groups a flat list of operands and operators by precedence climbing."""

    def __init__(self, parts: list[Any]) -> None:
        self.parts = parts[::-1]  # what is left, the next one last

    def tree(self, least: int = 0) -> Tree:
        """The operators that bind at least as tightly as `least`."""
        parts, left = self.parts, self._operand()
        while parts and BINDING[op := parts[-1].value] >= least:
            parts.pop()
            left = joined(op, left, self.tree(BINDING[op] + (op not in TO_THE_RIGHT)))
            if left.op in ASSOCIATIVE:
                left = Apply(left.op, (*left.args, *self._further(left.op)))
        return left

    def _further(self, op: str) -> list[Tree]:
        operands = []
        while self.parts and (sign := self.parts[-1].value) in (op, "-" if op == "+" else op):
            self.parts.pop()
            operand = self.tree(BINDING[op] + 1)
            operands.append(Apply("neg", (operand,)) if sign == "-" else operand)
        return operands

    def _operand(self) -> Tree:
        first = self.parts.pop()
        if not isinstance(first, str):
            return first  # type: ignore[no-any-return]
        op = "!" if first == "!" else "neg"
        return Apply(op, (self.tree(BINDING[op]),))
