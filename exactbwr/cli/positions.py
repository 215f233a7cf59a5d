"""Tables with a row for each position."""

from collections.abc import Callable
from typing import Any

from exactbwr.cli.terminal import ROWS, say_table
from exactbwr.model.arena import OWNER_NAMES, RANDOM
from exactbwr.model.game import Game
from exactbwr.model.integers import Array
from exactbwr.model.numbers import readable
from exactbwr.model.views import ByPosition

Column = Callable[[int], str]


def say_positions(game: Game, columns: dict[str, Column], policy: Array | None = None) -> None:
    """The start comes first."""
    shown = list(dict.fromkeys([game.start_position or 0, *range(min(game.size, ROWS))]))[:ROWS]
    columns = {
        "position": lambda v: game.describe(v) + " (start)" * (v == game.start_position),
        "owner": lambda v: OWNER_NAMES[game.owners.item(v)],
    } | columns
    if policy is not None and game.owners.any():
        columns["choice"] = lambda v: "" if game.owners[v] == RANDOM else game.describe_choice(policy[v])
    say_table(list(columns), [[cell(v) for cell in columns.values()] for v in shown], game.size)


def column(values: ByPosition[Any]) -> Column:
    return lambda position: readable(values.entry(position))
