"""An objective as JSON: in a game, with the positions' names, and in a certificate, with their numbers."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, assert_never

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import BLACK, OWNER_NAMES, WHITE
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import (
    Discounted,
    Horizon,
    MeanPayoff,
    Objective,
    Parity,
    Reach,
    RewardIfReached,
    RewardUntil,
    TimeAverage,
    Total,
    checked_discount,
)
from exactbwr.core.rationals import Rationals
from exactbwr.formats.files import require_keys
from exactbwr.model.game import Game
from exactbwr.model.messages import quoted
from exactbwr.model.numbers import Number, fraction, read_column

_SUMS: dict[str, Any] = {"total": Total, "reward-if-reached": RewardIfReached}
_KEYS = {  # required, and optional
    "mean-payoff": ((), ("zero_wins",)),
    "time-average": (("durations",), ()),
    "parity": (("priorities",), ()),
    "reach": (("targets",), ("avoid", "first", "last", "negated")),
    "total": ((), ("targets",)),
    "reward-until": (("targets",), ("missed",)),
    "reward-if-reached": (("targets",), ()),
    "discounted": (("discount",), ()),
    "horizon": (("steps",), ("final",)),
}


def objective_to_json(objective: Objective, name: Callable[[Array], Iterable[Any]]) -> dict[str, Any]:
    """`name` gives what to call some positions."""

    def listed(positions: Array) -> list[Any]:
        return list(name(positions.nonzero()[0]))

    match objective:
        case MeanPayoff(zero_wins):
            return {"type": "mean-payoff", "zero_wins": OWNER_NAMES[zero_wins]}
        case TimeAverage(durations):
            return {"type": "time-average", "durations": durations.texts()}
        case Parity(priorities):
            return {"type": "parity", "priorities": priorities.tolist()}
        case Reach(stay, goal, first, last, is_negated):
            sets = {"targets": listed(goal), "avoid": listed(~stay)}
            return {"type": "reach", **sets, "first": first, "last": last, "negated": is_negated}
        case RewardUntil(goal, missed):
            return {"type": "reward-until", "targets": listed(goal), "missed": "inf" if missed > 0 else "-inf"}
        case Total(goal) | RewardIfReached(goal):
            return {
                "type": next(key for key, kind in _SUMS.items() if type(objective) is kind),
                "targets": listed(goal),
            }
        case Discounted(factors):
            texts = factors.texts()
            return {"type": "discounted", "discount": texts if len(set(texts)) > 1 else texts[0]}
        case Horizon(steps, final):
            return {"type": "horizon", "steps": steps, "final": final.texts()}
        case _:
            assert_never(objective)


def objective_from_json(document: Any, game: Game) -> Objective:
    document = {"type": document} if isinstance(document, str) else document
    kind = document.get("type") if isinstance(document, dict) else None
    if not isinstance(kind, str) or (kind := kind.strip().lower()) not in _KEYS:
        raise InputError(f'it needs a "type", one of {", ".join(_KEYS)}')
    require_keys(document, ("type", *_KEYS[kind][0]), _KEYS[kind][1])
    fields = _Fields(document, game)
    match kind:
        case "mean-payoff":
            return MeanPayoff(WHITE if fields.one_of("zero_wins", "white", "black") == "white" else BLACK)
        case "time-average":
            return TimeAverage(fields.numbers("durations", game.choice_count, least=0))
        case "parity":
            return parity_objective(fields.numbers("priorities", game.size), game.has_chance)
        case "reach":
            first = fields.count("first")
            last = None if document.get("last") is None else fields.count("last", least=first)
            is_negated = fields.one_of("negated", False, True)
            return Reach(~fields.positions("avoid"), fields.positions("targets"), first, last, is_negated)
        case "reward-until":
            if "missed" not in document:
                return RewardUntil.like_rewards(game, fields.positions("targets"))
            return RewardUntil(
                fields.positions("targets"), 1 if fields.one_of("missed", "inf", "-inf") == "inf" else -1
            )
        case "discounted":
            return discounted_objective(fields.numbers("discount", game.choice_count))
        case "horizon":
            return Horizon(fields.count("steps"), fields.numbers("final", game.size))
        case _:
            return _SUMS[kind](fields.positions("targets"))  # type: ignore[no-any-return]


def parity_objective(priorities: Rationals, has_chance: bool = False) -> Parity:
    if not priorities.is_integral or (priorities.num < 0).any():
        raise InputError("a priority must be an integer >= 0")
    if has_chance:
        raise InputError("a parity game has no random moves")
    return Parity(ints.integers(priorities.floor()))


def discounted_objective(factors: Rationals) -> Discounted:
    if ((factors < 0) | (factors > 1)).any():
        raise InputError("a discount must lie between 0 and 1")
    return Discounted(factors)


def with_discount(game: Game, discount: Number | None) -> Game:
    """The game whose payoff is the discounted total, if a discount is given."""
    if discount is None:
        return game
    return replace(game, objective=Discounted(Rationals.full(game.choice_count, checked_discount(fraction(discount)))))


class _Fields:
    def __init__(self, document: dict[str, Any], game: Game) -> None:
        self.document, self.game = document, game

    def one_of(self, key: str, *options: Any) -> Any:
        """The first is the default."""
        value = self.document.get(key, options[0])
        if type(value) is not type(options[0]) or value not in options:
            raise InputError(f"{key} is {' or '.join(map(str, options)).lower()}, not {quoted(value)}")
        return value

    def count(self, key: str, least: int = 0) -> int:
        value = self.document.get(key, 0)
        if type(value) is not int or value < least:
            raise InputError(f"{key} must be an integer >= {least}, not {quoted(value)}")
        return value

    def positions(self, key: str) -> Array:
        names = self.document.get(key, [])
        if not isinstance(names, list):
            raise InputError(f"{key} must list positions")
        marked = np.zeros(self.game.size, dtype=bool)
        marked[[self.game.position(name) for name in names]] = True
        return marked

    def numbers(self, key: str, count: int, least: int | None = None) -> Rationals:
        """A list, or one number for all."""
        entries = self.document.get(key, 0)
        entries = entries if isinstance(entries, list) else [entries] * count
        if len(entries) != count:
            raise InputError(f"{key} must be one number, or list {count:,}")
        numbers = read_column(entries, lambda index: f"{key}, entry {index}")[0]
        if least is not None and (numbers < least).any():
            raise InputError(f"{key} must be at least {least}")
        return numbers
