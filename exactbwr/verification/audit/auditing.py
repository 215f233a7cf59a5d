"""`audit`: group the results of some logs by build, and spread the groups over workers."""

from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor
from typing import Any

from exactbwr.core.errors import InputError
from exactbwr.formats.files import PathLike
from exactbwr.formats.logs import read_log
from exactbwr.model.messages import located
from exactbwr.model.numbers import Number, fraction
from exactbwr.runtime.workers import workers
from exactbwr.verification.audit.constants import parse_ranges, under
from exactbwr.verification.audit.judging import Judge, Numbered
from exactbwr.verification.audit.report import Audit
from exactbwr.verification.audit.rows import Row

TIMEOUT = 600.0


def audit(
    model: PathLike,
    *logs: PathLike,
    props: PathLike | None = None,
    constants: str | Mapping[str, Any] | None = None,
    epsilon: Number | None = None,
    format: str | None = None,
    deadlock_rewards: bool | None = None,
    timeout: float | None = TIMEOUT,
    certificates: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> Audit:
    """Judge each result in some logs. After Ctrl-C, the rows that were finished are still returned.

    Args:
        model: The file that the tool was given.
        logs: Console logs of Storm, Tempest, PRISM or PRISM-games, or CSV files of `property,value`.
        props: A property file, for its names, labels and constants.
        constants: Those that the logs lack, or those to select. A value may be a range, such as "N=2:2:10".
        epsilon: The relative error allowed. By default it is the precision that the log states, or else 1e-6.
        format: Of the model, if its ending does not say.
        deadlock_rewards: By default, what the log's tool does.
        timeout: Seconds for one build or one result, after which that has no verdict.
        certificates: Keep a certificate in each row.
        jobs: Local processes; None for one per core.
        scheduler: The address of a Dask cluster that sees the same files.

    Raises:
        InputError: A file cannot be read, or no log is of this model.

    >>> model, results = "examples/server.prism", "examples/server.results.csv"
    >>> audit(model, results, props="examples/server.props", constants="levels=4,days=5").summary
    '4 result(s): 3 hold, 1 refuted, 0 without a verdict.'
    """
    with located("epsilon"):
        tolerance = None if epsilon is None else fraction(epsilon)
        if tolerance is not None and tolerance < 0:
            raise InputError("it must not be negative")
    results, notes = _selected(logs, constants)
    judge = Judge(model, props, format, deadlock_rewards, tolerance, timeout, certificates)
    groups: dict[object, list[Numbered]] = {}
    for number, result in results:
        build = (frozenset(result.constants.items()), result.family, result.states)
        groups.setdefault(build, []).append((number, result))

    finished: dict[int, Row] = {}
    is_interrupted = False
    try:
        for row in _rows(judge, list(groups.values()), jobs, scheduler):
            finished[row.number] = row
    except KeyboardInterrupt:
        is_interrupted = True
    rows = [finished.get(number) or Row(number, result, reason="interrupted") for number, result in results]
    if all(row.is_misfit for row in rows):
        raise InputError(rows[0].reason)
    return Audit(str(model), tuple(rows), notes, is_interrupted)


def _selected(
    logs: tuple[PathLike, ...], constants: str | Mapping[str, Any] | None
) -> tuple[list[Numbered], tuple[str, ...]]:
    ranges = parse_ranges(constants)
    reported = [result for log in logs for result in read_log(log)]
    variants = [list(under(result, ranges)) for result in reported]
    results = list(enumerate((result for own in variants for result in own), 1))
    if not results:
        raise InputError("the logs have no result under the given constants; they state their own")
    left_out = variants.count([])
    return results, (f"{left_out:,} result(s) have other constants, and were left out",) * bool(left_out)


def _rows(judge: Judge, groups: list[list[Numbered]], jobs: int | None, scheduler: str | None) -> Iterator[Row]:
    if scheduler is None and (jobs == 1 or len(groups) == 1):
        for group in groups:
            yield from judge.rows(group)
        return
    done = 0
    try:
        with workers(jobs, scheduler) as pool:
            for rows in pool.map(judge, groups):
                yield from rows
                done += 1
    except BrokenExecutor:  # any of the running groups may be the cause, so each of the rest gets a pool of its own
        for group in groups[done:]:
            yield from _alone(judge, group)


def _alone(judge: Judge, group: list[Numbered]) -> list[Row]:
    try:
        with workers(2) as pool:
            return next(pool.map(judge, [group]))
    except BrokenExecutor:
        return [Row(number, result, reason="its process was killed; out of memory?") for number, result in group]
