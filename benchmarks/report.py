"""The page of results, and its plot."""

import os
import platform
import re
import subprocess
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure

from benchmarks.races import Row
from benchmarks.timing import TIME_OUT

# group: the peer, and the speed-up aimed at
GROUPS = {
    "exact": ("Storm, exact", "100× in geometric mean, none under 3×"),
    "floats": ("Storm, default floats", "1× in geometric mean, then 2×"),
    "bounds": ("Storm, default floats, against our bounds to 1e-6", "1×"),
    "oink": ("Oink (winners only)", "2×, and half the memory"),
    "flint": ("FLINT, one dense solve", "10×"),
    "small": ("Storm, exact, on small models", "5×"),
    "start": ('`python -c "import numpy"`', "0.33×"),
    "reading": ("Storm, exact reader", "1×"),
}


def _seconds(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def _times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2f}×"


def _table(*rows: Sequence[str]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def _machine() -> str:
    described = subprocess.run(["lscpu"], capture_output=True, text=True).stdout
    processor = re.findall(r"Model name:\s*(.*)", described)[0]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    packages = ", ".join(f"{name} {version(name)}" for name in ("stormpy", "python-flint", "numpy", "scipy", "numba"))
    return (
        f"{processor} ({platform.machine()}), {os.cpu_count()} cores, {memory:.0f} GiB. "
        f"Python {platform.python_version()}, {packages}."
    )


def page(rows: Sequence[Row], seed: int) -> str:
    summary, details = [], []
    for group, (peer, target) in GROUPS.items():
        if members := [row for row in rows if row.group == group]:
            ratios = [row.theirs / row.ours for row in members]
            summary.append((peer, _times(geometric_mean(ratios)), _times(min(ratios)), target))
        for row in members:
            theirs = _seconds(row.theirs) + " (time-out)" * (row.theirs == TIME_OUT)
            answers = {True: "agree", False: "**differ**", None: ""}[row.agree]
            ratio = _times(row.theirs / row.ours)
            details.append((row.work, peer, _seconds(row.ours), theirs, ratio, answers, row.beside))
    games = [(row.work, _seconds(row.ours), row.beside) for row in rows if row.group == "games"]
    parts = [
        "# Benchmark",
        f"Written by `python -m benchmarks`, with seed {seed}. [Speed](speed.md) gives the method.",
        _machine(),
        _table(("Peer", "Our speed-up, geometric mean", "Worst", "Target"), *summary),
        "![The speed-up on each job](benchmark.png)",
        "## Each job",
        _table(("Work", "Peer", "exactbwr", "The peer", "Speed-up", "Answers", "Beside"), *details),
    ]
    if games:
        parts += ["## Stochastic games", "Storm has no long-run average for games, so these have no peer."]
        parts.append(_table(("Game", "exactbwr", "Beside"), *games))
    if alone := [(r.work, r.beside, _seconds(r.ours), _seconds(r.theirs)) for r in rows if r.group == "features"]:
        parts += ["## Other features", "On `few-random` games with ten random positions, or without chance if need be."]
        parts.append(_table(("Feature", "Positions", "Time", "At ten times the size"), *alone))
    return "\n\n".join(parts) + "\n"


def plot(rows: Sequence[Row], path: Path) -> None:
    rows = [row for group in GROUPS for row in rows if row.group == group]
    figure = Figure(figsize=(11, 1.6 + 0.27 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for group, (peer, _) in GROUPS.items():
        if ratios := {place: row.theirs / row.ours for place, row in enumerate(rows) if row.group == group}:
            bars = axes.barh(list(ratios), [ratio - 1 for ratio in ratios.values()], left=1, label=peer.strip("`"))
            axes.bar_label(bars, list(map(_times, ratios.values())), padding=3, fontsize=8)
    axes.set_yticks(range(len(rows)), [row.work.replace("`", "") for row in rows], fontsize=9)
    axes.set(xscale="log", xlim=(0.1, 4e5), ylim=(len(rows), -1), xlabel="the peer's time over exactbwr's")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.legend(title="Peer", loc="lower right", fontsize=8)
    figure.savefig(path, dpi=90)
