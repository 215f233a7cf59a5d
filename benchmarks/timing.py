"""Clocks: for a call, for a peer that may never return, and for a whole command."""

import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

TIME_OUT = 30.0  # seconds; a run that takes longer counts as this
_REPEATS, _ENOUGH = 15, 1.0  # a call is repeated this often, or for this many seconds

# Linux passes a process's peak memory on to its children, so a small process starts the command.
_LAUNCHER = """
import resource, subprocess, sys, threading, time
output, time_out, words = sys.argv[1], float(sys.argv[2]), sys.argv[3:]
start = time.perf_counter()
child = subprocess.Popen(words, stdout=open(output, "wb"))
timer = threading.Timer(time_out, child.kill)
timer.start()
status = child.wait()
seconds = min(time.perf_counter() - start, time_out)
timer.cancel()
print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status if seconds < time_out else 0)
"""


class Timed(NamedTuple):
    seconds: float
    result: Any  # None after a time-out


def once(call: Callable[[], Any]) -> Timed:
    start = time.perf_counter()
    result = call()
    return Timed(time.perf_counter() - start, result)


def median(call: Callable[[], Any]) -> Timed:
    runs = [once(call)]
    while len(runs) < _REPEATS and sum(run.seconds for run in runs) < _ENOUGH:
        runs.append(once(call))
    return Timed(statistics.median(run.seconds for run in runs), runs[0].result)


def limited(call: Callable[[], Any]) -> Timed:
    """As `median`, in a forked process that is ended at the time-out."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run() -> None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Storm warns there
        sender.send(median(call))

    child = context.Process(target=run)
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(TIME_OUT) else Timed(TIME_OUT, None)
    finally:
        child.kill()
        child.join()


def command(words: Sequence[object], output: Path, env: Mapping[str, str] | None = None) -> Timed:
    """The result is the peak memory in MiB."""
    launch = [sys.executable, "-c", _LAUNCHER, *map(str, [output, TIME_OUT, *words])]
    return Timed(*map(float, subprocess.run(launch, stdout=subprocess.PIPE, env=env, check=True).stdout.split()))
