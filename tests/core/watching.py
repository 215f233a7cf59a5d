"""Ways to watch a long pass: what it reports, and that it ends."""

import time
from itertools import count

import pytest

from exactbwr.core.stepping import stepper
from exactbwr.runtime.progress import on_progress


def rationed(function, most):
    """The same function, but a call too many fails the test. So a loop without end fails, and does not hang."""
    calls = count(1)

    def counted(*arguments):
        assert next(calls) <= most
        return function(*arguments)

    return counted


def reports_of(work):
    reports = []
    with on_progress(reports.append):
        work()
    return reports


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    """A module that imports this never compiles the kernel. Numba would be slow, and would cache a mutant."""
    monkeypatch.setattr(stepper, "is_compiling", lambda: False)
    monkeypatch.setattr(stepper, "INTERPRETED_ENTRIES", float("inf"))
    monkeypatch.setattr(time, "sleep", rationed(time.sleep, 0))  # the one thread has nobody to wait for
