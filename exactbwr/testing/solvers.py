"""The solver under test: a Python function, or a program."""

import os
import shlex
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from exactbwr.core.errors import InputError
from exactbwr.formats import files
from exactbwr.formats.answers.alignment import Alignment
from exactbwr.formats.answers.reading import parse_answer
from exactbwr.formats.loading import save
from exactbwr.model.answer import Answer
from exactbwr.model.game import Game
from exactbwr.model.names import Indices

_LONGEST_OUTPUT = 1 << 24  # bytes


@dataclass(frozen=True)
class Run:
    """What a solver did with one game: an answer, or else a fault ("crash", "timeout" or "unreadable")."""

    output: str
    answer: Answer | None = None
    fault: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Function:
    solve: Callable[[Game], Any]

    def presented(self, game: Game) -> Game:
        return game

    def __call__(self, game: Game) -> Run:
        try:
            output = self.solve(game)
        except Exception as error:
            return Run("", fault="crash", detail=f"{type(error).__name__}: {error}")
        try:
            return Run(repr(output), Answer.of(game, output))
        except InputError as error:
            return Run(repr(output), fault="unreadable", detail=str(error))


@dataclass(frozen=True)
class Program:
    """`{game}` in a word of the command stands for the game's file, and `{prop}` for its property, if it needs one."""

    command: tuple[str, ...]
    format: str = "json"
    timeout: float = 10.0

    def __post_init__(self) -> None:
        if not any("{game}" in word for word in self.command):
            raise InputError("the command must contain {game}, where the game's file goes")

    def presented(self, game: Game) -> Game:
        """Only JSON keeps names."""
        return game if self.format == "json" else game.renamed(Indices(game.size))

    def prepare(self, game: Game, folder: Path) -> list[str]:
        """Write the game into `folder`, and return the command that solves it."""
        prop = save(game, path := folder / f"game.{self.format}")
        return [word.replace("{prop}", prop or "").replace("{game}", str(path)) for word in self.command]

    def __call__(self, game: Game) -> Run:
        with TemporaryDirectory(prefix="exactbwr-") as name:
            out, err = Path(name, "stdout"), Path(name, "stderr")
            status = self._run(self.prepare(game, Path(name)), out, err)
            output, complaint = (_head(path) for path in (out, err))
            if _is_flooding(out, err):
                return Run(output[:10_000], fault="unreadable", detail=f"it printed over {_LONGEST_OUTPUT:,} bytes")
            if status is None:
                return Run(output, fault="timeout", detail=f"no answer within {self.timeout:g} s")
            if status:
                how = f"exit status {status}" if status > 0 else f"ended by signal {-status}"
                return Run(output, fault="crash", detail=": ".join([how, *complaint.strip().splitlines()[-1:]])[:500])
            try:
                return Run(output, parse_answer(files.read_text(out), Alignment(game)))
            except InputError as error:
                return Run(output, fault="unreadable", detail=str(error))

    def _run(self, command: list[str], out: Path, err: Path) -> int | None:
        """The exit status, or None if the program had to be stopped. Its whole process group is ended either way."""
        with out.open("wb") as stdout, err.open("wb") as stderr:
            try:
                process = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, start_new_session=True
                )
            except OSError as error:
                raise InputError(f"cannot run {shlex.quote(command[0])}: {error.strerror}") from None
        try:
            started = time.monotonic()
            while process.poll() is None and (spent := time.monotonic() - started) < self.timeout:
                if _is_flooding(out, err):
                    break
                time.sleep(min(0.001 + spent / 20, 0.02))
            return process.returncode
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
            process.wait()


def _is_flooding(*paths: Path) -> bool:
    return any(path.stat().st_size > _LONGEST_OUTPUT for path in paths)


def _head(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(_LONGEST_OUTPUT).decode(errors="replace")
