"""Where the groups of an audit are judged: in child processes, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing

from exactbwr.runtime.progress import timed_out
from exactbwr.runtime.supervision import Lost, can_supervise, supervised
from exactbwr.runtime.workers import workers
from exactbwr.verification.audit.judging import Group, Judge, Step
from exactbwr.verification.audit.rows import Row

_GRACE = 2.0  # seconds past the time-out in which a child can give up by itself, and so keep its build


def judged_rows(
    judge: Judge, groups: list[Group], jobs: int | None, scheduler: str | None
) -> Generator[Row, None, None]:
    """The rows as they are finished, in any order. A later row replaces one of the same number.

    Args:
        judge: The settings.
        groups: The results, by build.
        jobs: Local processes; None for one per core.
        scheduler: The address of a Dask cluster.
    """
    if scheduler is not None:
        with workers(jobs, scheduler) as pool:
            for rows in pool.map(judge.rows, groups):
                yield from rows
    elif can_supervise():
        yield from _in_children(judge, groups, jobs or os.cpu_count() or 1)
    else:
        for group in groups:
            yield from (event for event in judge.events(group) if isinstance(event, Row))


def _in_children(judge: Judge, groups: list[Group], jobs: int) -> Iterator[Row]:
    """If a child is lost, the rows of its step have no verdict, and the rest of its group starts again."""
    waiting = deque(groups)
    steps: dict[int, Step] = {}  # the latest of each group, by the group's first number
    finished: set[int] = set()
    patience = None if judge.timeout is None else judge.timeout + _GRACE
    with closing(supervised(judge.events, waiting, jobs, patience)) as events:
        for group, event in events:
            first = next(iter(group))
            if isinstance(event, Step):
                steps[first] = event
            elif isinstance(event, Lost):
                step = steps.pop(first, Step(tuple(group)))
                for number in set(step.numbers) - finished:
                    finished.add(number)
                    yield Row(number, group[number], reason=_reason(event, judge.timeout))
                if rest := {number: reported for number, reported in group.items() if number not in finished}:
                    waiting.appendleft(rest)
            else:
                finished.add(event.number)
                yield event


def _reason(lost: Lost, timeout: float | None) -> str:
    if lost.was_silent and timeout is not None:
        return str(timed_out(timeout))
    return "its process was killed; out of memory?"
