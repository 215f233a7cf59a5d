import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from audit_logs import MODEL
from hypothesis import HealthCheck, settings
from plain_builds import choose_kernels

from exactbwr.cli.app import run

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("EXACTBWR_DATA", ROOT.parent / "shared" / "data"))

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXACTBWR_EXAMPLES", 200)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments):
        status = run([str(argument) for argument in arguments])
        return Result(status, *capfd.readouterr())

    return invoke


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write_file


@pytest.fixture
def data():
    if not DATA.is_dir():
        pytest.skip("the public models are not here; EXACTBWR_DATA names their folder")
    return DATA


@pytest.fixture
def stormpy():
    return pytest.importorskip("stormpy", reason='it needs the extra "storm"')


@pytest.fixture
def audit(cli, write):
    """Audits the text of a log, by default about the model of `audit_logs`."""

    def run(log, *options, name="log.txt", model=MODEL):
        return cli("audit", write("m.prism", model), write(name, log), *options)

    return run


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"])
def kernels(request, monkeypatch):
    """Runs the explorer in each way."""
    choose_kernels(monkeypatch, compiled=request.param)
