"""The command line that a log repeats."""

import re
import shlex
from fractions import Fraction
from typing import NamedTuple

from exactbwr.core.errors import InputError
from exactbwr.model.messages import located
from exactbwr.model.numbers import fraction

_SWITCH = re.compile(r"--?([A-Za-z][\w+:-]*)(?:[=,].*)?")


class Switch(NamedTuple):
    name: str  # without its dashes
    arguments: list[str]

    @property
    def argument(self) -> str:
        """The first one, or the empty string."""
        return self.arguments[0] if self.arguments else ""


def parse_switches(command_line: str) -> list[Switch]:
    """The switches in order, each with the words that follow it."""
    try:
        words = shlex.split(command_line)
    except ValueError:  # early versions do not quote
        words = command_line.split()
    switches: list[Switch] = []
    for word in words:
        if match := _SWITCH.fullmatch(word):
            switches.append(Switch(match[1], []))
        elif switches:
            switches[-1].arguments.append(word)
    return switches


def parse_precision(switch: Switch) -> Fraction:
    """The number that a switch gives.

    Raises:
        InputError: It is not a number, or it is negative.
    """
    with located(f"the run's {switch.name}"):
        precision = fraction(switch.argument)
        if precision < 0:
            raise InputError("it is negative")
    return precision


def parse_assignments(text: str) -> dict[str, str]:
    """The constants in `K=2,p=0.5`."""
    parts = (part.partition("=") for part in text.split(",") if part.strip())
    return {name.strip(): value.strip() for name, _, value in parts}
