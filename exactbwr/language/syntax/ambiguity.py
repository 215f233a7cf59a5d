"""Chains of operators that need brackets, because PRISM and Storm do not give them one meaning.

A chain is a flat list of operands and operator tokens. Where only one tool reads a chain, it has that tool's meaning.
Where the two group it differently to the same effect, as with `a => b | c` and `!a = b`, it needs no brackets.
"""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from exactbwr.core.errors import InputError
from exactbwr.language.operators import COMPARISONS
from exactbwr.language.syntax.trees import Literal, is_expression

if TYPE_CHECKING:
    from lark import Token

_CONNECTIVES = ("&", "|", "=>", "<=>")


class _Stretch(NamedTuple):
    """A part of a chain. A term is what stands between two connectives."""

    terms: list[list[Any]]
    connectives: list[Token]


def require_unambiguous(chain: list[Any]) -> None:
    """Raises InputError for a chain that needs brackets wherever it stands."""
    infixes: list[Token] = [part for before, part in pairwise(chain) if not isinstance(before, str)]
    implications = [token for token in infixes if token.value == "=>"]
    if len(implications) > 1:
        _refuse(implications[1], "PRISM reads a => b => c as a => (b => c), and Storm as (a => b) => c")
    for first, second in pairwise(infixes):
        if first.value + second.value in ("%%", "%^", "^%"):
            _refuse(second, f"neither PRISM nor Storm reads a {first} b {second} c")


def require_unambiguous_in_property(chain: list[Any]) -> None:
    """Raises InputError for a chain that needs brackets in a property.

    There Storm takes each longest stretch that is an expression of the model as one operand, as if it had brackets.
    """
    terms, connectives = _split(chain)
    stretches = [_Stretch([terms[0]], [])]
    between = []
    for connective, (before, term) in zip(connectives, pairwise(terms), strict=True):
        if _is_expression(before) and _is_expression(term):
            stretches[-1].connectives.append(connective)
            stretches[-1].terms.append(term)
        else:
            between.append(connective)
            stretches.append(_Stretch([term], []))
    if "<=>" in connectives or "=>" in between:  # Storm does not read it
        return
    for stretch, (left, right) in zip(stretches, pairwise([None, *between, None]), strict=True):
        _require_plain_negations(stretch)
        for inner in stretch.connectives:
            if inner != "&" and "&" in (left, right):
                _refuse(inner, f"beside a label or an operator, Storm applies this `{inner}` first, and PRISM the `&`")
            if inner == "=>" and left == "|":
                _refuse(inner, "beside a label or an operator, Storm applies this `=>` first, and PRISM the `|`")


def _require_plain_negations(stretch: _Stretch) -> None:
    """In Storm `!x=1` is no expression. It ends the expression before it, and negates all of the next one."""
    has_only_conjunctions = True
    for connective, (before, term) in zip(stretch.connectives, pairwise(stretch.terms), strict=True):
        if _negates_comparison(before) and not _negates_comparison_of_numbers(term):
            rest = f"{connective} b"
            _refuse(connective, f"PRISM reads !x=1 {rest} as !(x=1) {rest}, and Storm as !(x=1 {rest})")
        if _negates_comparison(term) and connective == "&" and not has_only_conjunctions:
            _refuse(connective, "PRISM reads a | b & !x=1 as a | (b & !(x=1)), and Storm as (a | b) & !(x=1)")
        has_only_conjunctions &= connective == "&"


def _split(chain: list[Any]) -> tuple[list[list[Any]], list[Token]]:
    """The terms, and the connectives between them."""
    terms: list[list[Any]] = [[]]
    connectives = []
    for part in chain:
        if part in _CONNECTIVES:
            connectives.append(part)
            terms.append([])
        else:
            terms[-1].append(part)
    return terms, connectives


def _is_expression(term: list[Any]) -> bool:
    return all(is_expression(part) for part in term if not isinstance(part, str))


def _negates_comparison(term: list[Any]) -> bool:
    return term[0] == "!" and any(part in COMPARISONS for part in term)


def _negates_comparison_of_numbers(term: list[Any]) -> bool:
    """As far as the text shows it. `!a=b` may compare Booleans."""
    comparisons = [part for part in term if part in COMPARISONS]
    has_number = any(isinstance(part, Literal) and not isinstance(part.value, bool) for part in term)
    return term[0] == "!" and len(comparisons) == 1 and (has_number or comparisons[0] not in ("=", "!="))


def _refuse(token: Token, cause: str) -> NoReturn:
    raise InputError(f"line {token.line}, column {token.column}: {cause}; add brackets")
