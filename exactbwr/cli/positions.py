"""Tables with a row for each position."""

from collections.abc import Callable
from typing import Any

from exactbwr.cli.terminal import say_table
from exactbwr.core.arena import OWNER_NAMES, RANDOM
from exactbwr.core.integers import Array
from exactbwr.model.game import Game
from exactbwr.model.numbers import readable
from exactbwr.results.tables import ROWS
from exactbwr.results.views import ByPosition

Column = Callable[[int], str]


def say_positions(
    game: Game, columns: dict[str, Column], policy: Array | None = None, last: dict[str, Column] | None = None
) -> None:
    """The start comes first. The `last` columns follow the policy's."""
    shown = list(dict.fromkeys([game.start_position or 0, *range(min(game.size, ROWS))]))[:ROWS]
    words = game.words
    owners = {"owner": lambda v: OWNER_NAMES[game.owners.item(v)]} if words.is_game else {}
    columns = {
        words.position: lambda v: game.describe(v) + " (start)" * (v == game.start_position),
        **owners,
        **columns,
    }
    if policy is not None and game.owners.any():
        columns[words.choice] = lambda v: "" if game.owners[v] == RANDOM else game.describe_choice(policy[v])
    columns |= last or {}
    say_table(list(columns), [[cell(v) for cell in columns.values()] for v in shown], game.size)


def column(values: ByPosition[Any]) -> Column:
    return lambda position: readable(values.entry(position))
