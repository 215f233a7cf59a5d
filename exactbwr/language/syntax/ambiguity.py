"""Chains of operators that need brackets, because PRISM and Storm do not give them one meaning.

A chain is a flat list of operands and operator tokens. Where only one tool reads a chain, it has that tool's meaning.
"""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Any, NoReturn

from exactbwr.core.errors import InputError

if TYPE_CHECKING:
    from lark import Token


def require_unambiguous(chain: list[Any]) -> None:
    """Raises InputError for a chain that needs brackets."""
    infixes: list[Token] = [part for before, part in pairwise(chain) if not isinstance(before, str)]
    implications = [token for token in infixes if token.value == "=>"]
    if len(implications) > 1:
        _refuse(implications[1], "PRISM reads a => b => c as a => (b => c), and Storm as (a => b) => c")
    for first, second in pairwise(infixes):
        if first.value + second.value in ("%%", "%^", "^%"):
            _refuse(second, f"neither PRISM nor Storm reads a {first} b {second} c")


def _refuse(token: Token, cause: str) -> NoReturn:
    raise InputError(f"line {token.line}, column {token.column}: {cause}; add brackets")
