"""convert, draw and generate."""

import shlex

import click

import exactbwr
from exactbwr.cli import options
from exactbwr.cli.terminal import say, say_notes
from exactbwr.formats.loading import WRITABLE
from exactbwr.formats.writing import json_text
from exactbwr.generators import FAMILIES
from exactbwr.model.game import Game

_to = click.option("--to", type=options.choice(*WRITABLE), help="The format, if the ending of OUT does not say.")
_out = click.option("-o", "--out", "--output", "option_out", metavar="OUT", help="The same as the argument OUT.")


def _write(game: Game, out: str | None, to: str | None) -> None:
    if out is None:
        if to not in (None, "json"):
            raise click.UsageError(f"the format {to} needs a file OUT")
        return print(json_text(game), end="")
    prop = exactbwr.save(game, out, format=to)
    say(f"Wrote {out}: {repr(game)[7:-1]}." + (f" Read it with --prop {shlex.quote(prop)}" if prop else ""))
    return say_notes(game.notes)


@click.command()
@options.reads_game()
@click.argument("out", required=False)
@_out
@_to
@click.option("--bwr", is_flag=True, help="Write the paper's form, in which each choice of a player is one move.")
def convert(game: Game, out: str | None, option_out: str | None, to: str | None, bwr: bool) -> None:
    """Write a game exactly as JSON, DRN or PRISM's explicit files.

    OUT ends in .json, .drn or .tra. Without it, JSON is printed.
    """
    _write(game.to_bwr() if bwr else game, out or option_out, to)


@click.command()
@options.reads_game()
@click.argument("answer", required=False)
@click.option("-o", "--out", "--output", metavar="OUT", help="A .dot, .svg, .png or .pdf file.  [default: print DOT]")
@click.option("--epsilon", metavar="E", default="0", show_default=True, help="The error allowed to ANSWER.")
@options.states
def draw(game: Game, answer: str | None, out: str | None, epsilon: str, states: str | None) -> None:
    """A picture of a small game, with values and optimal moves.

    With an ANSWER, the move that refutes it is marked.
    """
    from exactbwr.formats.drawing import save_drawing

    claimed = None if answer is None else exactbwr.load_answer(answer, game, states=states)
    graph = exactbwr.draw(game, None if claimed is None else exactbwr.verify(game, claimed, epsilon=epsilon))
    if out is None:
        print(graph.source, end="")
    else:
        save_drawing(graph, out)


@click.command(epilog="\b\nFamilies:\n" + "\n".join(f"  {name:13} {make.__doc__}" for name, make in FAMILIES.items()))
@click.argument("family", type=options.choice(*FAMILIES), metavar="FAMILY")
@click.argument("size", type=int)
@click.argument("out", required=False)
@_out
@_to
@options.seed
@click.option("--random", type=int, metavar="K", help="Random positions, for few-random.  [default: 10]")
@click.option("--reward", type=int, metavar="R", help="The largest absolute reward.")
@click.option("--players", type=int, metavar="1|2", help="An MDP, or a game.")
def generate(
    family: str, size: int, out: str | None, option_out: str | None, to: str | None, **given: int | None
) -> None:
    """A seeded game of about SIZE positions."""
    game = exactbwr.generate(family, size, **{key: value for key, value in given.items() if value is not None})
    _write(game, out or option_out, to)
