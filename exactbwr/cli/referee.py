"""solve, verify and check."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import click

import exactbwr
from exactbwr.cli import options
from exactbwr.cli.terminal import ROWS, say, say_json, say_notes, say_table, working
from exactbwr.formats.files import require_writable
from exactbwr.model.errors import located
from exactbwr.model.game import OWNER_NAMES, RANDOM, Game
from exactbwr.model.integers import Array
from exactbwr.model.numbers import fraction, readable
from exactbwr.model.views import ByPosition


def say_positions(game: Game, columns: dict[str, Callable[[int], str]], policy: Array | None = None) -> None:
    """A row per position, the start first."""
    shown = list(dict.fromkeys([game.start_position or 0, *range(min(game.size, ROWS))]))[:ROWS]
    columns = {
        "position": lambda v: game.describe(v) + " (start)" * (v == game.start_position),
        "owner": lambda v: OWNER_NAMES[game.owners.item(v)],
    } | columns
    if policy is not None and game.owners.any():
        columns["choice"] = lambda v: "" if game.owners[v] == RANDOM else game.describe_choice(policy[v])
    say_table(list(columns), [[cell(v) for cell in columns.values()] for v in shown], game.size)


def column(values: ByPosition[Any]) -> Callable[[int], str]:
    return lambda position: readable(values.entry(position))


@click.command()
@options.reads_game()
@click.option("--precision", metavar="E", help="Give proven bounds at most E apart, instead of exact values.")
@options.certificate
@options.as_json
def solve(game: Game, precision: str | None, certificate: str | None, as_json: bool) -> None:
    """Exact values and optimal strategies."""
    if certificate:
        require_writable(certificate)
    with working():
        solution = exactbwr.solve(game, precision=precision)
    if certificate:
        exactbwr.save_certificate(solution.certificate, certificate)
    if as_json:
        return say_json(solution.document())
    if game.is_parity:
        columns = {"winner": solution.winners.entry}
    elif precision is None:
        columns = {"value": column(solution.values)}
    else:
        columns = {"lower": column(solution.lower), "upper": column(solution.upper)}
    say(*[game.question] if game.question else ())
    say_positions(game, columns, solution.policy)
    return say_notes(game.notes)


@click.command()
@options.reads_game()
@click.argument("answer", required=False)
@click.option("--value", metavar="X", help="Judge this one number at the start position, instead of an ANSWER file.")
@click.option(
    "--epsilon", metavar="E", default="0", show_default=True, help="The error allowed, such as 1e-6 or 1/100."
)
@options.notion
@click.option("--start", metavar="V", help="Judge from this position only.  [default: from all]")
@click.option(
    "--method", type=options.choice("iteration", "enumerate"), default="iteration", help="How best replies are found."
)
@click.option("--exact", is_flag=True, help="Give the exact least epsilon even where bounds settle the verdict.")
@options.states
@options.certificate
@options.as_json
def verify(
    game: Game, answer: str | None, states: str | None, certificate: str | None, as_json: bool, **how: str
) -> int:
    """Judge another solver's strategies, values or winners."""
    from exactbwr.verification.verdict import interval_text

    if states and not answer:
        raise click.UsageError("--states goes with an ANSWER file")
    with working():
        claimed = None if answer is None else exactbwr.load_answer(answer, game, states=states)
        if certificate:
            require_writable(certificate)
        with located(answer) if answer else nullcontext():
            verdict = exactbwr.verify(game, claimed, **how)  # type: ignore[arg-type]
    if certificate:
        exactbwr.save_certificate(verdict.certificate, certificate)
    if as_json:
        say_json(verdict.to_json())
    else:
        say(*verdict.lines())
        if rows := [(key, interval_text(*pair)) for key, pair in verdict.least_epsilon_bounds.items() if pair]:
            say("")
            say_table(["measure", "least epsilon"], rows)
        say_notes(verdict.notes)
    return 0 if verdict.holds else 1


def _claimed(game: Game, part: dict[str, Any]) -> Callable[[int], str]:
    def cell(position: int) -> str:
        entry = part.get(game.names[position], "")
        return str(entry) if entry in ("", "white", "black") else readable(fraction(entry))

    return cell


@click.command()
@options.reads_game()
@click.argument("certificate")
@options.as_json
def check(game: Game, certificate: str, as_json: bool) -> int:
    """Re-check a certificate, without solving."""
    with working():
        result = exactbwr.check(game, certificate)
    if as_json:
        say_json(vars(result))
    elif result.claim is None or result.lower is None or result.upper is None:
        say(f"INVALID: {result.reason}")
    else:
        claim, columns = result.claim, {"lower": column(result.lower), "upper": column(result.upper)}
        columns = {"value": columns["lower"]} if result.lower.vector is result.upper.vector else columns
        if claim["type"] == "verdict":
            scope = "at all positions" if claim["start"] is None else f"from {claim['start']}"
            outcome = f"{'holds' if claim['holds'] else 'is refuted'} {scope}"
            standard = f"at epsilon = {claim['epsilon']} ({claim['notion']})"
            proved = f"that its answer ({', '.join(claim['judged'])}) {outcome} {standard}"
            columns |= {f"claimed {key}": _claimed(game, part) for key, part in claim["answer"].items()}
        else:
            proved = f"these {claim['type']}"
        say(f"VALID: the certificate proves {proved}{f' for {game.question}' if game.question else ''}.")
        say_positions(game, columns)
        say_notes(game.notes)
    return 0 if result.valid else 1
