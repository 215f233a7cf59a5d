"""The one result of a question, as PRISM would print it."""

from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from exactbwr.core.enclosure import Enclosure, Extended
from exactbwr.core.rationals import Rationals
from exactbwr.model.numbers import exact_text, extended, readable

Single: TypeAlias = bool | int | Fraction | float
Printed: TypeAlias = Single | tuple[Single, Single]  # a pair is the range over several states


class Outcome(NamedTuple):
    """Bounds on a result, which are equal if it is known exactly."""

    low: Printed
    high: Printed

    @staticmethod
    def over(values: Enclosure) -> "Outcome":
        """The value that all entries have, or else their range."""
        low = _range(values.low, values)
        return Outcome(low, low if values.is_exact else _range(values.high, values))

    @property
    def bounds(self) -> tuple[Single, Single]:
        return ends(self.low)[0], ends(self.high)[1]

    def to_json(self, as_bounds: bool) -> dict[str, Any]:
        if isinstance(self.low, bool) or not as_bounds:
            return {"result": printed_json(self.low)}
        return {"bounds": printed_json(self.bounds)}


def _range(numbers: Rationals, values: Enclosure) -> Printed:
    finite = numbers[values.infinite == 0]
    found: list[Extended] = [finite.min(), finite.max()] if len(finite) else []
    found += [float("inf") * sign for sign in (1, -1) if sign in values.infinite]
    return min(found) if min(found) == max(found) else (min(found), max(found))


def ends(result: Printed) -> tuple[Any, Any]:
    return result if isinstance(result, tuple) else (result, result)


def printed_json(result: Printed) -> Any:
    if isinstance(result, tuple):
        return list(map(printed_json, result))
    return result if isinstance(result, bool) else exact_text(result)


def printed_text(result: Printed) -> str:
    if isinstance(result, tuple):
        return f"from {printed_text(result[0])} to {printed_text(result[1])}"
    return str(result).lower() if isinstance(result, bool) else readable(result)


def parse_printed(value: Any) -> Printed:
    """A number, an infinity, true or false, or a range as `[low, high]`."""
    word = str(value).strip().lower() if isinstance(value, str | bool | np.bool_) else ""
    if word in ("true", "false"):
        return word == "true"
    pair = word[1:-1].split(",") if word.startswith("[") and word.endswith("]") else value
    if isinstance(pair, list | tuple) and len(pair) == 2:
        return extended(pair[0]), extended(pair[1])
    return extended(value)
