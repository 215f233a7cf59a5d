"""Where a game came from. None of this changes a value."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

Tool: TypeAlias = Literal["prism", "storm", "exactbwr"]

ASSUMED_PARITY = (
    "a value is claimed, but the game was only assumed to be a parity game, which has none; "
    "say what its numbers are with --format weighted or --format parity"
)


class ProgramFile(NamedTuple):
    path: str
    language: str
    constants: tuple[tuple[str, str], ...]  # each name that was given, with its value


@dataclass(frozen=True)
class Origin:
    question: str | None = None  # for people; no logic reads it
    notes: tuple[str, ...] = ()  # what reading changed or assumed
    numbered_by: Tool | None = None  # the tool that numbered the states, where the file says so
    is_rounded: bool = False  # some probabilities were written as decimals, as in a float export
    is_assumed_parity: bool = False  # the file's numbers could as well be weights
    lacks_start: bool = False  # the file marks no start, and position 0 stands in
    is_timed: bool = False  # the model is in continuous time, so a move of the game is one of its jumps
    deadlock_rewards: bool | None = None  # whether deadlocks earn their state rewards, where that can matter
    program: ProgramFile | None = None  # if it has several initial states, whose order is any tool's own choice

    def noting(self, *notes: str) -> "Origin":
        return replace(self, notes=(*self.notes, *notes))
