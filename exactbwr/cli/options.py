"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from exactbwr.certificates.claims import NOTIONS
from exactbwr.cli.terminal import working
from exactbwr.formats.loading import FORMATS, load

Command = Callable[..., Any]


def choice(*words: str) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)


def stacked(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def reads_game(option: str | None = None, required: bool = True, **settings: Any) -> Callable[[Command], Command]:
    """Gives the command `game`, loaded from the argument GAME or from `option`."""

    def decorate(command: Command) -> Command:
        @stacked(
            click.option(option, "game", metavar="FILE", **settings)
            if option
            else click.argument("game", required=required),
            click.option(
                "--prop",
                metavar="TEXT",
                help="""For a model checker's file: 'R{"r"}max=? [LRA]' or 'Pmax=? [F "goal"]'.""",
            ),
            click.option(
                "--const",
                "constants",
                metavar="K=V,...",
                multiple=True,
                help="Open constants of a PRISM or JANI model.",
            ),
            click.option(
                "--format",
                type=choice(*FORMATS),
                metavar="NAME",
                help=f"If the ending does not say: {', '.join(FORMATS)}.",
            ),
            click.option(
                "--deadlock-rewards",
                is_flag=True,
                help="In the PRISM language, deadlocks earn their state rewards, as in PRISM and unlike in Storm.",
            ),
        )
        @wraps(command)
        def with_game(game: str | None, constants: tuple[str, ...], **rest: Any) -> Any:
            how = {key: rest.pop(key) for key in ("prop", "format", "deadlock_rewards")}
            with working():
                loaded = None if game is None else load(game, constants=",".join(constants), **how)
            return command(game=loaded, **rest)

        return with_game

    return decorate


as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document, with exact numbers as strings."
)
certificate = click.option("--certificate", metavar="OUT", help="Write a proof that `exactbwr check` confirms.")
states = click.option(
    "--states", metavar="FILE", help="The tool's .sta file or exported model, if its answer goes by indices."
)
notion = click.option(
    "--notion", type=choice(*NOTIONS), default="absolute", show_default=True, help="What epsilon measures."
)
seed = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="The same seed gives the same result."
)


def spread(jobs: int | None) -> Callable[[Command], Command]:
    return stacked(
        click.option(
            "--jobs",
            type=click.IntRange(1),
            default=jobs,
            metavar="N",
            help=f"Local processes.  [default: {jobs or 'one per core'}]",
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster instead (needs the extra dask)."),
    )
