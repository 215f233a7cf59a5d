"""Games as text. Each writer returns the files to write, and the property that reads them back."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from exactbwr.chains.arithmetic import expected_rewards
from exactbwr.formats.question import Question
from exactbwr.model import integers as ints
from exactbwr.model.errors import UnsupportedError
from exactbwr.model.game import BLACK, RANDOM, WHITE, Game

Written = tuple[dict[Path, str], str | None]


def to_json(game: Game) -> dict[str, Any]:
    """The JSON game as plain data."""
    names, rewards, chances = list(game.names), game.rewards.texts(), game.probabilities.texts()
    targets, move_starts, choice_starts = game.targets.tolist(), game.move_starts.tolist(), game.choice_starts.tolist()
    moves = []
    for v, owner in enumerate(game.owners.tolist()):
        choices = range(choice_starts[v], choice_starts[v + 1])
        labels = _distinct_labels(game, choices)
        for choice, label in zip(choices, labels, strict=True):
            is_spread = move_starts[choice + 1] - move_starts[choice] > 1
            if label is None and is_spread and owner != RANDOM:
                label = _unused(str(game.choice_number(choice)), labels)
            for m in range(move_starts[choice], move_starts[choice + 1]):
                moves.append({"from": names[v], "to": names[targets[m]], "reward": rewards[m]})
                if is_spread or owner == RANDOM:
                    moves[-1]["probability"] = chances[m]
                if label is not None:
                    moves[-1]["choice"] = label
    return {"positions": game.positions, "moves": moves} | ({} if game.start is None else {"start": game.start})


def _distinct_labels(game: Game, choices: range) -> list[str | None]:
    """Moves that share a name would form one choice, so a repeated name gets its choice's index.

    A file counts choices from 0, so where an action is absent the others are named by their numbers.
    """
    if game.labels is None:
        is_renumbered = game.action_numbers is not None and game.choice_number(choices[-1]) >= len(choices)
        return [f"action {game.choice_number(choice)}" if is_renumbered else None for choice in choices]
    labels = [game.label(choice) for choice in choices]
    counts = Counter(labels)
    return [x if x is None or counts[x] == 1 else _unused(f"{x}#{i}", labels) for i, x in enumerate(labels)]


def _unused(name: str, taken: list[str | None]) -> str:
    while name in taken:
        name += "'"
    return name


def json_text(game: Game) -> str:
    """One move to a line."""
    document, encode = to_json(game), json.JSONEncoder(ensure_ascii=False).encode
    moves = ",\n  ".join(map(encode, document["moves"]))
    start = f',\n "start": {encode(game.start)}' if "start" in document else ""
    return f'{{"positions": {encode(document["positions"])},\n "moves": [\n  {moves}\n ]{start}}}\n'


def as_json(game: Game, path: Path) -> Written:
    return {path: json_text(game)}, None


class _Row(NamedTuple):
    """A choice as model checkers hold it: one expected reward, and ascending targets that do not repeat."""

    state: int
    number: int
    label: str | None
    reward: str
    branches: list[tuple[int, str]]


def _rows(game: Game) -> Iterator[_Row]:
    keys = ints.segment_of(game.move_starts) * game.size + game.targets
    order = keys.argsort(kind="stable")
    distinct, firsts = np.unique(keys[order], return_index=True)
    chances = game.probabilities[order].sums(np.append(firsts, game.move_count)).texts()
    branches = list(zip((distinct % game.size).tolist(), chances, strict=True))
    starts = distinct.searchsorted(np.arange(game.choice_count + 1) * game.size).tolist()
    numbers = (np.arange(game.choice_count) - game.choice_starts[game.choice_sources]).tolist()
    for choice, (state, reward) in enumerate(
        zip(game.choice_sources.tolist(), expected_rewards(game).texts(), strict=True)
    ):
        label = game.label(choice)
        label = label if label and label.isascii() and label.isidentifier() else None
        yield _Row(state, numbers[choice], label, reward, branches[starts[choice] : starts[choice + 1]])


def _kind(game: Game) -> tuple[str, str]:
    """The type of model, and the property. Only players with a decision count."""
    kind, direction = {(): ("DTMC", None), (WHITE,): ("MDP", "max"), (BLACK,): ("MDP", "min")}.get(
        game.players, ("SMG", "max")
    )
    return kind, str(Question("reward", direction, ("1",) if kind == "SMG" else None, "reward"))


def as_drn(game: Game, path: Path) -> Written:
    kind, prop = _kind(game)
    if kind == "SMG":
        raise UnsupportedError(
            "DRN cannot say who owns a state, so it cannot hold a two-player game; use .json or .tra"
        )
    lines = [f"@type: {kind}\n@value_type: rational\n@parameters\n\n@reward_models\nreward\n@nr_states\n{game.size}"]
    lines.append(f"@nr_choices\n{game.choice_count}\n@model")
    for row in _rows(game):
        if row.number == 0:
            lines.append(f"state {row.state} [0]{' init' * (row.state == (game.start_position or 0))}")
            if game.valuations is not None:
                lines.append(f"//[{game.valuations[row.state][1:-1].replace(',', ' & ')}]")
        lines.append(f"\taction {row.label or row.number} [{row.reward}]")
        lines += [f"\t\t{target} : {chance}" for target, chance in row.branches]
    return {path: "\n".join(lines) + "\n"}, prop


def as_tra(game: Game, path: Path) -> Written:
    """All five files, so that none is left over from an earlier model of the same name."""
    kind, prop = _kind(game)
    transitions, rewards, is_black = [], [], (game.owners == BLACK).tolist()
    for row in _rows(game):
        player = f":{int(is_black[row.state])}" if kind == "SMG" else ""
        number, label = "" if kind == "DTMC" else f" {row.number}", f" {row.label}" if row.label else ""
        for target, chance in row.branches:
            transitions.append(f"{row.state}{player}{number} {target} {chance}{label}\n")
            if row.reward != "0":
                rewards.append(f"{row.state}{number} {target} {row.reward}\n")
    choices, title = "" if kind == "DTMC" else f" {game.choice_count}", '# Reward structure "reward"\n'
    known = game.valuations
    states = [known.assignments(v) if known else {"s": str(v)} for v in range(game.size)]
    contents = {
        ".trew": f"{title}# Transition rewards\n{game.size}{choices} {len(rewards)}\n{''.join(rewards)}",
        ".srew": f"{title}# State rewards\n{game.size} 0\n",
        ".lab": f'# Labels\n0="init" 1="deadlock"\n{game.start_position or 0}: 0\n',
        ".sta": f"# States\n({','.join(states[0])})\n"
        + "".join(f"{v}:({','.join(s.values())})\n" for v, s in enumerate(states)),
    }
    header = f"# Transitions ({kind})\n{game.size}{':2' * (kind == 'SMG')}{choices} {len(transitions)}\n"
    return {path: header + "".join(transitions)} | {path.with_suffix(key): text for key, text in contents.items()}, prop
