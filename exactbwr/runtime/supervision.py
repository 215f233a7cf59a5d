"""Work in child processes that can be ended at any moment.

Python runs a signal's handler only between instructions, so nothing interrupts a long call of a library. A process that
only waits for its children always hears a signal or a deadline, and can kill them.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, NamedTuple, TypeVar

from exactbwr.runtime.progress import on_progress, report

Item = TypeVar("Item")
Event = TypeVar("Event")

_PR_SET_PDEATHSIG = 1
_LONGEST_REPORT = 200  # characters; the pipe takes such a message in one write, which an alarm cannot cut short
_LONGEST_WAIT = 1.0  # seconds; Windows notices Ctrl-C only between waits


class Lost(NamedTuple):
    """The last event of an item whose process died, or was killed for being silent."""

    was_silent: bool


def can_supervise() -> bool:
    """Whether this process may have children. A worker of a `multiprocessing` pool may not."""
    return not multiprocessing.current_process().daemon


def supervised(
    task: Callable[[Item], Iterable[Event]], waiting: deque[Item], jobs: int, patience: float | None
) -> Generator[tuple[Item, Event | Lost], None, None]:
    """Each event that `task` yields, with its item, as soon as it happens. Closing the generator kills the children.

    Args:
        task: It is called in a child, once for each item. What it raises is raised here.
        waiting: The items. The caller may add more between events.
        jobs: The most children at a time.
        patience: The seconds that a task may take from one event to the next.
    """
    children: list[_Child[Item]] = []
    try:
        while waiting or any(child.is_busy for child in children):
            _hand_out(task, waiting, children, jobs)
            busy = [child for child in children if child.is_busy]
            ready = wait([child.pipe for child in busy], _LONGEST_WAIT)
            for child in busy:
                event = child.receive() if child.pipe in ready else None
                if event is None and child.is_overdue(patience):
                    event = Lost(was_silent=True)
                if isinstance(event, Lost):
                    child.kill()
                    children.remove(child)
                if event is not None:
                    yield child.item, event
    finally:
        for child in children:
            child.kill()


def _hand_out(task: Callable[[Item], Any], waiting: deque[Item], children: list["_Child[Item]"], jobs: int) -> None:
    while waiting:
        idle = next((child for child in children if not child.is_busy), None)
        if idle is None and len(children) >= jobs:
            return
        if idle is None:
            idle = _Child(task)
            children.append(idle)
            idle.start()
        idle.give(waiting.popleft())


class _Child(Generic[Item]):
    item: Item

    def __init__(self, task: Callable[[Item], Any]) -> None:
        self.pipe, self._other_end = multiprocessing.Pipe()
        self._process = _context().Process(target=_serve, args=(task, self._other_end, os.getpid()), daemon=True)
        self.is_busy = False
        self._last_event: float | None = None  # None until the first, since a process may be slow to start

    def start(self) -> None:
        self._process.start()
        self._other_end.close()

    def give(self, item: Item) -> None:
        self.item, self.is_busy, self._last_event = item, True, None
        with suppress(OSError):  # it has died, which `receive` will find
            self.pipe.send(item)

    def receive(self) -> Any:
        """The next message if it is an event, and else None."""
        try:
            kind, content = self.pipe.recv()
        except (EOFError, OSError):
            return Lost(was_silent=False)
        if kind == "event":
            self._last_event = time.monotonic()
            return content
        if kind == "error":
            raise content
        if kind == "progress":
            report(content)
        else:
            self.is_busy = False
        return None

    def is_overdue(self, patience: float | None) -> bool:
        if patience is None or self._last_event is None or not self.is_busy:
            return False
        return time.monotonic() - self._last_event > patience

    def kill(self) -> None:
        if self._process.pid is not None:
            if self._process.is_alive():
                os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            self._process.join()
        self.pipe.close()


def _context() -> Any:
    """Forking starts at once, but is safe only on Linux and without other threads."""
    if sys.platform == "linux" and threading.active_count() == 1:
        return multiprocessing.get_context("fork")
    from loky.backend import get_context  # unlike "spawn", it does not run the caller's script again

    return get_context("loky")


def _serve(task: Callable[[Any], Iterable[Any]], pipe: Connection, parent: int) -> None:
    """A child's whole life."""
    _leave_signals_to(parent)
    with suppress(EOFError, BrokenPipeError), on_progress(lambda text: pipe.send(("progress", text[:_LONGEST_REPORT]))):
        while True:
            item = pipe.recv()
            try:
                for event in task(item):
                    pipe.send(("event", event))
            except Exception as error:
                error.add_note(f"In the child process:\n{traceback.format_exc()}")
                pipe.send(("error", error))
            pipe.send(("done", None))


def _leave_signals_to(parent: int) -> None:
    """Ctrl-C reaches the whole group, and the parent acts on it. On Linux a child also dies with a killed parent."""
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)
