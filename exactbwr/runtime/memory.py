"""Hints on how a kernel reaches its arrays. They do nothing unless it is compiled."""

from typing import TypeVar

from exactbwr.core.integers import Array

T = TypeVar("T")


def by_reference(arrays: T) -> T:
    """How a kernel hands a named tuple to its helpers. Its arrays then take no negative index and no open slice."""
    return arrays


def prefetch(array: Array, index: int | tuple[int, int]) -> None:
    """Have an entry brought into the processor's cache, without waiting for it. The array must come `by_reference`."""
