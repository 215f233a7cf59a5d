"""check."""

from typing import Any

import click

from exactbwr.certificates.certificate import Check
from exactbwr.cli import options
from exactbwr.cli.positions import Column, column, say_positions
from exactbwr.cli.terminal import say, say_json, say_notes, working
from exactbwr.core.objectives import MeanPayoff
from exactbwr.model.describing import question_of
from exactbwr.model.game import Game
from exactbwr.model.numbers import extended, readable
from exactbwr.model.outcome import parse_printed, printed_text
from exactbwr.questions.model import Model


@click.command()
@options.reads_model()
@click.argument("certificate")
@options.as_json
def check(model: Model, prop: str | None, certificate: str, as_json: bool) -> int:
    """Re-check a certificate, without solving."""
    with working():
        result = model.check(certificate, prop)
    if as_json:
        say_json(vars(result))
    elif result.claim is None:
        say(f"INVALID: {result.reason}")
    elif result.lower is None:
        say(f"VALID: the certificate proves that {_about_result(result.claim)} for {result.claim['question']}.")
    else:
        _say_about_game(result, result.claim, result.lower.game)
    return 0 if result.valid else 1


def _about_result(claim: dict[str, Any]) -> str:
    if claim["type"] == "stationary":
        return f"the claim {'holds' if claim['holds'] else 'is refuted'} {_standard(claim)}"
    if claim["type"] == "verdict":
        outcome = "holds" if claim["holds"] else "is refuted"
        return f"the claim {printed_text(parse_printed(claim['claimed']))} {outcome} {_standard(claim)}"
    if "bounds" in claim:
        return f"the result lies {printed_text(parse_printed(claim['bounds']))}"
    return f"the result is {printed_text(parse_printed(claim['result']))}"


def _standard(claim: dict[str, Any]) -> str:
    slack = "" if claim.get("slack", "0") == "0" else f", with {claim['slack']} more for rounding"
    return f"at epsilon = {claim['epsilon']} ({claim['notion']}{slack})"


def _say_about_game(result: Check, claim: dict[str, Any], game: Game) -> None:
    assert result.lower is not None
    assert result.upper is not None
    columns = {"lower": column(result.lower), "upper": column(result.upper)}
    if result.lower.vector.equals(result.upper.vector):
        columns = {"value": columns["lower"]}
    proved = f"these {claim['type']}"
    if claim["type"] == "verdict":
        judged = [part if game.words.is_game or "'s " not in part else "the policy" for part in claim["judged"]]
        scope = f"at all {game.words.position}s" if claim["start"] is None else f"from {claim['start']}"
        outcome = "holds" if claim["holds"] else "is refuted"
        proved = f"that its answer ({', '.join(judged)}) {outcome} {scope} {_standard(claim)}"
        columns |= {f"claimed {key}": _claimed(game, part) for key, part in claim["answer"].items()}
    is_plain = game.question is None and isinstance(game.objective, MeanPayoff)
    say(f"VALID: the certificate proves {proved}{'' if is_plain else f' for {question_of(game)}'}.")
    say_positions(game, columns)
    say_notes(game.notes)


def _claimed(game: Game, part: dict[str, Any]) -> Column:
    def cell(position: int) -> str:
        entry = part.get(game.names[position], "")
        if isinstance(entry, dict):
            return ", ".join(f"{choice}: {readable(extended(number))}" for choice, number in entry.items())
        return str(entry) if entry in ("", "white", "black") else readable(extended(entry))

    return cell
