"""Audit every Storm log in a checkout of QVBS, up to a number of states: python -m benchmarks.audit_qvbs FOLDER."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import TextIO

import click

import exactbwr
from exactbwr.formats.logs.reading import read_log

_ORIGINALS = {  # Storm was given a rewritten copy of these models, which QVBS does not hold
    "polling-system.3-3_removed-disc-nondet.jani": ("polling-system.jani", "JOB_TYPES=3,C=3,TIME_BOUND=5"),
    "reentrant-queues.3-3-3_removed-disc-nondet.jani": (
        "reentrant-queues.jani",
        "JOB_TYPES=3,C_LEFT=3,C_RIGHT=3,TIME_BOUND=5",
    ),
}


def _model_of(log: Path) -> tuple[Path, str | None]:
    """The file, and the constants that the log lacks."""
    words = shlex.split(re.findall(r"Command line arguments:(.*)", log.read_text())[0])
    name = Path(words[words.index("--jani") + 1]).name.replace("..", ".")  # one log has that slip
    name, constants = _ORIGINALS.get(name, (name, None))
    return log.parents[1] / name, constants


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--states", default=1_000_000, show_default=True)
@click.option("--timeout", default=600.0, show_default=True, help="Seconds for one result.")
@click.option("--kind", default="*", help="Only the models in this folder, such as ctmc.")
@click.option("--skip", type=click.File(), help="The output of an interrupted run, whose logs are not audited again.")
def main(folder: Path, states: int, timeout: float, kind: str, skip: TextIO | None) -> None:
    """Print each result's row as one line of JSON, smallest models first."""
    sys.set_int_max_str_digits(0)
    done = {json.loads(line)["log"] for line in skip or ()}
    paths = sorted(folder.glob(f"benchmarks/{kind}/*/results/Storm*.txt"))
    logs = {
        log: read_log(log) for log in paths if str(log) not in done and "Model checking property" in log.read_text()
    }
    for log, results in sorted(logs.items(), key=lambda item: item[1][0].states or 0):
        if (results[0].states or 0) > states:
            break
        model, constants = _model_of(log)
        try:
            audit = exactbwr.audit(model, log, constants=constants, timeout=timeout)
            if audit.is_interrupted:
                raise KeyboardInterrupt
            rows = audit.to_json()["results"]
        except exactbwr.InputError as error:
            rows = [{"log": str(log), "name": result.name, "holds": None, "reason": str(error)} for result in results]
        for row in rows:
            print(json.dumps(row | {"states": results[0].states}), flush=True)


main()
