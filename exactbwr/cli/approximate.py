"""approximate."""

import click

import exactbwr
from exactbwr.cli import options
from exactbwr.cli.positions import say_positions
from exactbwr.cli.terminal import say, say_json, say_notes, say_table, working
from exactbwr.model.game import Game
from exactbwr.model.numbers import readable
from exactbwr.paper.discounting import solve_by_discounting
from exactbwr.paper.energy import solve_by_energy
from exactbwr.paper.schemes import SCHEMES, Oracle
from exactbwr.results.tables import ROWS

_ALGORITHMS: dict[str, Oracle] = {
    "solver": exactbwr.solve,
    "discounting": solve_by_discounting,
    "energy": solve_by_energy,
}


@click.command()
@options.reads_game()
@click.option("--scheme", type=options.choice(*SCHEMES), required=True, help="Lemma 5, Algorithm 1 or Algorithm 2.")
@click.option("--epsilon", metavar="E", required=True, help="The error allowed.")
@click.option("--start", metavar="V", help="For the relative scheme.  [default: the game's start]")
@click.option(
    "--algorithm",
    type=options.choice(*_ALGORITHMS),
    default="solver",
    show_default=True,
    help="The paper's exact algorithm; discounting is pseudo-polynomial, and so is energy, for games without chance.",
)
@click.option(
    "--rounds", is_flag=True, help="Add the rounds to the JSON, which is then no longer an answer for verify."
)
@options.as_json
def approximate(
    game: Game, scheme: str, epsilon: str, start: str | None, algorithm: str, rounds: bool, as_json: bool
) -> None:
    """Strategies from one of the paper's approximation schemes."""
    with working():
        result = exactbwr.approximate(game, scheme, epsilon, start=start, oracle=_ALGORITHMS[algorithm])
    if as_json:
        return say_json(result.to_json() | ({"rounds": [r.to_json() for r in result.rounds]} if rounds else {}))
    say(f"Strategies with {result.guarantee}.", str(result.size), "")
    rows = [
        [
            str(number + 1),
            f"{r.source.size:,}",
            readable(r.source.largest_reward),
            readable(r.unit),
            f"{r.settled.sum():,}",
        ]
        for number, r in enumerate(result.rounds)
    ]
    say_table(
        ["round", "positions", "largest reward", "unit K", "settled"],
        rows if rounds or len(rows) <= ROWS else [*rows[:5], ["..."], *rows[-5:]],
    )
    say("")
    say_positions(game, {}, result.policy)
    return say_notes(game.notes)
