"""Mutation testing of the trusted code: `python tests/mutants.py [FILE...]`, such as exactbwr/model/arena.py.

Each mutant is one small change to a copy of the file, and has to fail that file's own tests: here those in
tests/trusted/test_model_arena.py. The run fails if one survives that tests/survivors.toml does not explain.
"""

import compileall
import json
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from mutations import mutants

ROOT = Path(__file__).resolve().parents[1]
TRUSTED = sorted(ROOT.glob("exactbwr/certificates/[a-z]*.py")) + sorted(ROOT.glob("exactbwr/model/[a-z]*.py"))
MEMORY = 4 * 2**30
PYTEST = ["-x", "-q", "--noconftest", "--assert=plain", "--tb=no", "--capture=no", "-p", "no:cacheprovider"]


def work_in_a_copy(copy):
    for folder in ("exactbwr", "tests", "docs"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(copy, quiet=1)
    sys.dont_write_bytecode = True
    sys.path[:0] = [str(copy), str(copy / "tests")]
    os.chdir(copy)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ.pop("EXACTBWR_EXAMPLES", None)


def run_unmutated(tests, copy):
    """The seconds that the tests take. It leaves the libraries imported, so that each mutant starts quickly."""
    started = time.monotonic()
    if pytest.main([*PYTEST, "-q", tests]) != 0:
        sys.exit(f"{tests} fails without a mutant")
    if not Path(sys.modules["exactbwr"].__file__).is_relative_to(copy):
        sys.exit("exactbwr was not imported from the copy")
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(copy)):
            del sys.modules[name]
    return time.monotonic() - started


def outcome_of(tests, seconds):
    """Runs the tests in a child process, which imports the package anew."""
    sys.stdout.flush()
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(seconds)
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            silence = os.open(os.devnull, os.O_WRONLY)
            os.dup2(silence, 1)
            os.dup2(silence, 2)
            os._exit(pytest.main([*PYTEST, tests]))
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {0: "survived", -signal.SIGALRM: "timed out"}.get(status, "killed")


def mutate(file, copy, explained):
    """Counts the outcomes of one file's mutants, and prints those that the list of survivors gets wrong."""
    name = f"{file.parent.name}/{file.name}"
    tests = f"tests/trusted/test_{file.parent.name}_{file.name}"
    seconds = 2 + int(4 * run_unmutated(tests, copy))
    path = copy / "exactbwr" / name
    source = path.read_bytes()
    for compiled in path.parent.glob(f"__pycache__/{path.stem}.*"):
        compiled.unlink()
    listed = {(function, change) for function, changes in explained.get(name, {}).items() for change in changes}
    counts = Counter()
    for function, change, mutant in mutants(source):
        path.write_bytes(mutant)
        outcome = outcome_of(tests, seconds)
        if outcome == "survived":
            outcome = "explained" if (function, change) in listed else "UNEXPLAINED"
            listed.discard((function, change))
        if outcome == "UNEXPLAINED":
            print(f"UNEXPLAINED in {name}, {function}: {json.dumps(change, ensure_ascii=False)}")
        counts[outcome] += 1
    path.write_bytes(source)
    compileall.compile_file(path, quiet=1)
    for function, change in sorted(listed):
        print(f"NO LONGER SURVIVES in {name}, {function}: {change}")
    report(name, counts)
    return counts


def report(name, counts):
    parts = "".join(f", {count} {outcome}" for outcome, count in sorted(counts.items()))
    print(f"{name}: {counts.total()} mutants{parts}")


def main(arguments):
    files = [Path(argument).resolve() for argument in arguments] or TRUSTED
    if not set(files) <= set(TRUSTED):
        sys.exit(__doc__)
    explained = tomllib.loads((ROOT / "tests/survivors.toml").read_text(encoding="utf-8"))
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder).resolve()
        work_in_a_copy(copy)
        for file in files:
            counts += mutate(file, copy, explained)
    report("In all", counts)
    return 1 if counts["UNEXPLAINED"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
