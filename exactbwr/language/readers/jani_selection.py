"""JANI's `nondet`, as Modest writes the choice of an integer: such an edge stands for one edge for each value."""

from collections.abc import Callable
from itertools import product
from typing import Any

from exactbwr.core.errors import InputError, LimitError

_MOST_EDGES = 10_000  # that one edge may stand for


def selected_edges(edge: dict[str, Any], integer: Callable[[Any], int]) -> list[dict[str, Any]]:
    """`integer` evaluates a constant. Any other use of `nondet` stays in the edge, and is refused when that is read.

    Only in a silent and instant edge with one destination is it plain that the selection is made before chance acts.
    """
    if edge.get("action") or "rate" in edge or len(edge["destinations"]) != 1:
        return [edge]
    return [edge | {"destinations": destinations} for destinations in _variants(edge["destinations"], integer)]


def _variants(written: Any, integer: Callable[[Any], int]) -> list[Any]:
    """The JSON with each selection made, in every way."""
    if not isinstance(written, dict | list):
        return [written]
    if (bounds := _bounds(written)) is not None:
        low, high = map(integer, bounds)
        if low > high:
            raise InputError("a nondet has no value to select")
        _require_few(high - low + 1)
        return list(range(low, high + 1))
    members = [_variants(member, integer) for member in (written.values() if isinstance(written, dict) else written)]
    count = 1
    for variants in members:
        _require_few(count := count * len(variants))
    if isinstance(written, dict):
        return [dict(zip(written, values, strict=True)) for values in product(*members)]
    return list(map(list, product(*members)))


def _bounds(written: Any) -> tuple[Any, Any] | None:
    """Of `trc(nondet(x, low ≤ x ∧ x ≤ high))`."""
    match written:
        case {"op": "trc" | "floor" | "ceil", "exp": {"op": "nondet", "var": name, "exp": {"op": "∧"} as both}}:
            above, below = both["left"], both["right"]
            if above["op"] == below["op"] == "≤" and above["right"] == below["left"] == name:
                return above["left"], below["right"]
    return None


def _require_few(count: int) -> None:
    if count > _MOST_EDGES:
        raise LimitError(f"its nondet selects among more than {_MOST_EDGES:,} values")
