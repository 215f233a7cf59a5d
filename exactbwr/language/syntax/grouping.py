"""From a *chain*, which is a flat list of operands and operators, to its tree."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from exactbwr.language.syntax.trees import ASSOCIATIVE, BINDING, TO_THE_RIGHT, Apply, Tree

Chain: TypeAlias = list[Any]  # an operator is a string, and an operand a tree


class Ambiguity(NamedTuple):
    place: int  # of the operator in the chain
    cause: str


def ambiguity(chain: Chain) -> Ambiguity | None:
    """Why the chain needs brackets, if PRISM and Storm do not give it one meaning.

    Where only one tool reads a chain, it has that tool's meaning.
    """
    if len(chain) < 5:  # it has at most one infix
        return None
    infixes = [place for place in range(1, len(chain)) if not isinstance(chain[place - 1], str)]
    implications = [place for place in infixes if chain[place] == "=>"]
    if len(implications) > 1:
        cause = "PRISM reads a => b => c as a => (b => c), and Storm as (a => b) => c"
        return Ambiguity(implications[1], f"{cause}; add brackets")
    for before, place in pairwise(infixes):
        first, second = chain[before], chain[place]
        if first + second in ("%%", "%^", "^%"):
            return Ambiguity(place, f"neither PRISM nor Storm reads a {first} b {second} c; add brackets")
    return None


def grouped(chain: Chain) -> Tree:
    if len(chain) == 3 and not isinstance(chain[0], str):
        return joined(chain[1], chain[0], chain[2])
    return _climbed(chain[::-1], 0)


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


def _climbed(rest: Chain, least: int) -> Tree:
    """Precedence climbing, over the operators that bind at least as tightly as `least`. `rest` is read from its end."""
    left: Tree = rest.pop()
    if isinstance(left, str):
        prefix = "!" if left == "!" else "neg"
        left = Apply(prefix, (_climbed(rest, BINDING[prefix]),))
    while rest and BINDING[op := rest[-1]] >= least:
        rest.pop()
        right = _climbed(rest, BINDING[op] if op in TO_THE_RIGHT else BINDING[op] + 1)
        left = joined(op, left, right)
        if rest and left.op in ASSOCIATIVE:
            left = Apply(left.op, (*left.args, *_further(rest, left.op)))
    return left


def _further(rest: Chain, op: str) -> list[Tree]:
    """The operands that `op` goes on to join."""
    signs = ("+", "-") if op == "+" else (op,)
    operands = []
    while rest and rest[-1] in signs:
        sign = rest.pop()
        operand = _climbed(rest, BINDING[op] + 1)
        operands.append(Apply("neg", (operand,)) if sign == "-" else operand)
    return operands
