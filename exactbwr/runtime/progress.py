"""Long work says what it is doing to whoever listens. The library itself never prints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def report(message: str) -> None:
    if listener := _listener.get():
        listener(message)


@contextmanager
def on_progress(listener: Callable[[str], None]) -> Iterator[None]:
    """Call `listener` with a short line of text at each step of the work done inside."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
