import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import planted
import pytest
from conftest import ROOT

import exactbwr
from exactbwr.testing import check_solver

PYTHON = [sys.executable, "-S", "-c"]
FLOATS = [sys.executable, "-S", ROOT / "examples/value_iteration.py", "{game}"]


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("waited a minute in vain")


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_a_finding_can_be_replayed_judged_and_checked(cli):
    result = cli("test-solver", "--json", "--", sys.executable, planted.__file__, "periodicity ignored", "{game}")
    (finding,) = result.json["findings"]
    assert (result.status, result.json["holds"], len(result.json["game"]["positions"])) == (1, False, 2)
    assert subprocess.run(shlex.split(finding["replay"]), capture_output=True, text=True).stdout == finding["output"]
    assert [cli(*shlex.split(finding[key])[1:]).status for key in ("judge", "check")] == [1, 0]


@pytest.mark.parametrize(("format", "kind"), [("json", "ssg"), ("drn", "mdp"), ("tra", "game")])
def test_a_right_program_passes(cli, format, kind):
    command = [sys.executable, "-m", "exactbwr", "solve", "{game}", "--json", *["--prop={prop}"] * (format != "json")]
    limits = ["--examples", 3, "--max-positions", 3 if kind == "ssg" else 1]
    assert cli("test-solver", "--class", kind, "--format", format, *limits, "--", *command).status == 0


@pytest.mark.parametrize(
    ("script", "kind", "detail"),
    [
        ("1/0", "crash", "ZeroDivisionError"),
        ("import os; os.abort()", "crash", "signal"),
        ("print('hello; $(ls)')", "unreadable", "begins no JSON"),
        ("print('{}')", "unreadable", "claims nothing"),
        ("while True: print('x' * 99999)", "unreadable", "printed over"),
    ],
)
def test_faults_are_told_apart(cli, script, kind, detail):
    (finding,) = cli("test-solver", "--json", "--", *PYTHON, script, "{game}").json["findings"]
    assert finding["kind"] == kind
    assert detail in finding["detail"]


@pytest.mark.parametrize("command", [["no-such-program", "{game}"], ["true"]])
def test_a_command_that_cannot_run_is_bad_usage(cli, command):
    assert cli("test-solver", "--", *command).status == 2


HANGS = "import os, time; os.fork(); open('pids', 'a').write(f'{os.getpid()} '); time.sleep(100)"


def test_a_time_out_leaves_no_process_behind(cli):
    result = cli("test-solver", "--json", "--timeout", 0.5, "--", *PYTHON, HANGS, "{game}")
    assert result.json["findings"][0]["kind"] == "timeout"
    pids = Path("pids").read_text().split()
    assert len(pids) >= 2
    wait_for(lambda: not any(map(is_running, pids)))


@pytest.mark.parametrize(("jobs", "stop"), [(1, signal.SIGINT), (2, signal.SIGTERM)])
def test_an_interrupted_run_keeps_what_it_found(tmp_path, jobs, stop):
    script = f"import os\nif not os.path.exists('exactbwr-findings'): raise SystemExit(9)\n{HANGS}"
    command = [sys.executable, "-m", "exactbwr", "test-solver", "--jobs", str(jobs), "--", *PYTHON, script, "{game}"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: (tmp_path / "pids").exists() and (tmp_path / "exactbwr-findings/crash-1/report.txt").exists())
        time.sleep(0.3)
        process.send_signal(stop)
        assert process.wait() == 130
    assert exactbwr.load(tmp_path / "exactbwr-findings/crash-1/game.json").size == 1
    wait_for(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))


def findings(result):
    return [(finding["origin"], finding["game"]) for finding in result.json["findings"]]


HUNT = ["test-solver", "--json", "--findings", 3, "--seed", 7]


def test_findings_do_not_depend_on_the_jobs(cli):
    alone = findings(cli(*HUNT, "--", *FLOATS))
    assert len(alone) == 3
    assert findings(cli(*HUNT, "--jobs", 2, "--", *FLOATS)) == alone
    assert len(os.listdir("exactbwr-findings")) == 6


def test_a_function_runs_in_other_processes():
    with pytest.raises(AssertionError, match="Wrong answer"):
        check_solver(lambda game: {"values": [0] * game.size}, jobs=2)


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers on loopback."""
    pytest.importorskip("distributed", reason='it needs the extra "dask"')
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", str(port)], *[["worker", address, "--nthreads", "1", "--no-nanny"]] * 2]
    quiet = {"cwd": tmp_path, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    processes = [subprocess.Popen([*dask, *command, *local], **quiet) for command in commands]
    yield address, processes[1:]
    for process in processes:
        process.kill()
        process.wait()


def test_a_cluster_that_loses_a_worker_finds_the_same(cli, cluster, write, tmp_path):
    address, workers = cluster
    script = f"""import os, runpy, sys
if os.getppid() in {[worker.pid for worker in workers]} and not os.path.exists({str(tmp_path / "struck")!r}):
    os.mkdir({str(tmp_path / "struck")!r})
    os.kill(os.getppid(), 9)
runpy.run_path({str(FLOATS[2])!r})
"""
    command = [sys.executable, "-S", write("solver.py", script), "{game}"]
    assert findings(cli(*HUNT, "--scheduler", address, "--", *command)) == findings(cli(*HUNT, "--", *command))
    assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]
    lemmas = ["lemmas", "L2", "X6", "--examples", 120, "--json"]
    assert cli(*lemmas, "--scheduler", address).json == cli(*lemmas, "--jobs", 1).json
