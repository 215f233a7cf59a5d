"""verify."""

from contextlib import nullcontext
from typing import Any

import click

import exactbwr
from exactbwr.cli import options
from exactbwr.cli.terminal import say, say_json, say_notes, say_table, working
from exactbwr.formats.files import require_writable
from exactbwr.model.messages import located
from exactbwr.questions.model import Model
from exactbwr.questions.results import ResultVerdict
from exactbwr.verification.stationary import StationaryVerdict
from exactbwr.verification.verdict import Verdict


@click.command()
@options.reads_model()
@click.argument("answer", required=False)
@click.option("--value", metavar="X", help="Judge this one result instead of an ANSWER: a number, inf, true or false.")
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
@click.option("--certificate", metavar="OUT", help="Write a proof that `exactbwr check` confirms.")
@options.as_json
def verify(
    model: Model,
    prop: str | None,
    answer: str | None,
    states: str | None,
    certificate: str | None,
    as_json: bool,
    **how: Any,
) -> int:
    """Judge another solver's strategies, values, winners or result."""
    if states and not answer:
        raise click.UsageError("--states goes with an ANSWER file")
    if certificate:
        require_writable(certificate)
    with working():
        is_one_value = answer is None and how["value"] is not None and how["start"] is None
        if is_one_value and not model.is_one_number(prop):
            verdict: Verdict | ResultVerdict | StationaryVerdict = _on_result(model, prop, **how)
        else:
            game = model.game(prop, brief=is_one_value and not certificate)
            claimed = None if answer is None else exactbwr.load_answer(answer, game, states=states)
            with located(answer) if answer else nullcontext():
                verdict = exactbwr.verify(game, claimed, **how)
    if certificate:
        exactbwr.save_certificate(verdict.certificate, certificate)
    if as_json:
        say_json(verdict.to_json())
    else:
        _say_verdict(verdict)
    return 0 if verdict.holds else 1


def _on_result(
    model: Model, prop: str | None, value: str, epsilon: str, notion: str, method: str, exact: bool, start: None
) -> ResultVerdict:
    is_relative = notion.startswith("relative")
    return model.verify(prop, value, epsilon=epsilon, relative=is_relative, exact=exact, method=method)


def _say_verdict(verdict: Verdict | ResultVerdict | StationaryVerdict) -> None:
    say(*verdict.lines())
    if isinstance(verdict, Verdict) and verdict.measures:
        say("")
        say_table(["measure", "least epsilon"], verdict.measures)
    say_notes(verdict.notes)
