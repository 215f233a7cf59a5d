"""perturb."""

from pathlib import Path

import click

import exactbwr
from exactbwr.cli import options
from exactbwr.cli.terminal import say, say_json, say_notes, say_table, working
from exactbwr.formats import files
from exactbwr.formats.writing import to_json
from exactbwr.model.game import Game
from exactbwr.model.numbers import exact_text, readable
from exactbwr.paper import sweep


@click.command()
@options.reads_game(required=False)
@click.option("--epsilon", metavar="E", help="How far each probability may move; at most p_min/2.")
@click.option(
    "--sweep",
    "stem",
    type=Path,
    metavar="NAME",
    help="Write NAME.csv and NAME.png: over epsilon for GAME, or without one over epsilon, n, k and p_min.",
)
@click.option(
    "--sensitivity", metavar="V", help="Give the payoff from the start as a function of each probability at V."
)
@options.seed
@options.as_json
def perturb(
    game: Game | None, epsilon: str | None, stem: Path | None, sensitivity: str | None, seed: int, as_json: bool
) -> int:
    """The paper's bound δ, beside the real change in the values."""
    if [epsilon, stem, sensitivity].count(None) != 2 or (game is None and stem is None):
        raise click.UsageError("give GAME with --epsilon or --sensitivity, or else --sweep")
    if stem is not None:
        return _sweep(game, stem, seed, as_json)
    assert game is not None
    if epsilon is None:
        return _sensitivity(game, str(sensitivity), as_json)
    with working():
        result = exactbwr.perturb(game, epsilon)
    notes = [*game.notes, *["δ exceeds the range of the rewards, so here it says nothing"] * result.is_vacuous]
    if as_json:
        say_json(result.to_json() | {"worst": to_json(result.worst), "notes": notes})
    else:
        say(
            f"Lemma 2 {'holds' if result.holds else 'FAILS'} here: {result.size}, epsilon = {readable(result.epsilon)}",
            "",
        )
        search = "the most that any perturbation does" if result.is_exhaustive else "the most that climbing found"
        rows = [
            ["δ", readable(result.delta), "equation (6)"],
            ["linear bound", readable(result.linear_bound), "S1, which is not the paper's"],
            ["measured", readable(result.measured), f"at {result.position}; {search}"],
            [
                "strategy error",
                readable(result.strategy_error),
                f"of pairs optimal in {result.strategies_tried:,} perturbed games; at most 2δ",
            ],
        ]
        say_table(["quantity", "size", "what it is"], rows)
        say_notes(notes)
    return 0 if result.holds else 1


def _sweep(game: Game | None, stem: Path, seed: int, as_json: bool) -> int:
    stem = stem.with_suffix("") if stem.suffix in (".csv", ".png") else stem
    table, picture = Path(f"{stem}.csv"), Path(f"{stem}.png")
    files.require_writable(table)
    with working():
        points = sweep.sweep(game, seed)
    files.write({table: sweep.as_csv(points), picture: sweep.plot(points)})
    if as_json:
        say_json(
            {"files": [str(table), str(picture)], "points": [{"varied": p.varied} | p.result.to_json() for p in points]}
        )
    else:
        say(f"Wrote {table} and {picture}.")
    return 0 if all(point.result.holds for point in points) else 1


def _sensitivity(game: Game, position: str, as_json: bool) -> int:
    from exactbwr.paper.symbolic import sensitivities

    start = game.start or position
    with working():
        found = sensitivities(game, position, start)
    rows = [
        [move.target, exact_text(move.probability), str(payoff), exact_text(slope)] for move, payoff, slope in found
    ]
    if as_json:
        say_json(
            {
                "start": start,
                "moves": [dict(zip(("to", "probability", "payoff", "derivative"), row, strict=True)) for row in rows],
            }
        )
    else:
        say(f"The payoff from {start} under the optimal strategies, if a move of {position} has probability t:")
        say_table(["move to", "t now", "payoff", "derivative now"], rows)
    return 0
