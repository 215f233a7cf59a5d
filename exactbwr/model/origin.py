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
    has_mean_rewards: bool = False  # a choice's reward is a mean under its probabilities, of what its outcomes earn
    assumes_no_miss: bool = False  # the sign of a missed target was chosen since no play from the start misses it
    is_filtered: bool = False  # the property's result is not the value at the start
    program: ProgramFile | None = None  # if it has several initial states, whose order is any tool's own choice

    def unasked(self) -> "Origin":
        """For a game with other rewards, which no longer answers the question."""
        return replace(self, question=None, has_mean_rewards=False, assumes_no_miss=False, is_filtered=False)

    def noting(self, *notes: str) -> "Origin":
        return replace(self, notes=(*self.notes, *notes))
