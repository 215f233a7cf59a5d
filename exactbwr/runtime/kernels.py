"""One source for each inner loop, run plain on lists and exact numbers, or compiled by Numba on machine numbers.

Loading Numba takes a second, so kernels are interpreted until they have done about that much work. Both ways give
the same results. A kernel returns what it computes, since it may have been given copies.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np

from exactbwr.model.integers import integers

Vector = Any  # a list, or an array

_patience = 3_000_000  # array entries that may still be handed to interpreted kernels
_LONG = 30_000  # an array of this length uses up all patience


def filled(count: int, value: Any) -> Vector:
    """How a kernel allocates: a list here, an array when compiled."""
    return [value] * count


@cache
def _numba() -> Any:
    import numba

    numba.extending.overload(filled)(lambda count, value: lambda count, value: np.full(count, value))
    return numba


class kernel:
    """Decorates a loop. If its first argument is a list then all vectors are, and it runs as it stands."""

    def __init__(self, source: Callable[..., Any]) -> None:
        self.source = source

    @cached_property
    def compiled(self) -> Any:
        try:
            return _numba().njit(self.source, cache=True, nogil=True)
        except RuntimeError:  # there is no folder that Numba may write to
            return _numba().njit(self.source, nogil=True)

    def run_compiled(self, *arguments: Any) -> Any:
        try:
            return self.compiled(*arguments)
        except SystemError as error:  # how Numba passes on a Ctrl-C that arrives while it returns an array
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__:
                cause = cause.__cause__
            raise cause from None

    def __call__(self, *arguments: Any) -> Any:
        global _patience
        if type(arguments[0]) is list:
            return self.source(*arguments)
        arrays = [argument for argument in arguments if type(argument) is np.ndarray]
        if not any(array.dtype == object for array in arrays):
            sizes = [array.size for array in arrays]
            _patience = 0 if max(sizes) >= _LONG else _patience - sum(sizes)
            if _patience <= 0:
                return self.run_compiled(*arguments)
        results = self.source(*(a.tolist() if type(a) is np.ndarray else a for a in arguments))
        return tuple(map(_as_array, results)) if type(results) is tuple else _as_array(results)


def _as_array(result: Any) -> Any:
    if type(result) is not list:
        return result
    return np.array(result) if result and type(result[0]) in (float, bool) else integers(result)
