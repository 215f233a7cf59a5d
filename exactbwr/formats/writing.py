"""Games as text. Each writer returns the files to write, and the property that reads them back."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from exactbwr.formats.objective_json import objective_to_json
from exactbwr.model import integers as ints
from exactbwr.model.arena import BLACK, RANDOM, WHITE
from exactbwr.model.errors import UnsupportedError
from exactbwr.model.game import Game, as_mean_payoff
from exactbwr.model.integers import Array
from exactbwr.model.objectives import Discounted, Horizon, MeanPayoff, Parity, RewardUntil, Total, Until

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
    document: dict[str, Any] = {"positions": game.positions, "moves": moves}
    if game.start is not None and not game.origin.lacks_start:
        document["start"] = game.start
    if game.objective != MeanPayoff():
        document["objective"] = objective_to_json(game.objective, game.names.at)
    return document


def _distinct_labels(game: Game, choices: range) -> list[str | None]:
    """Moves that share a name would form one choice, so a repeated name gets its choice's index.

    A file counts choices from 0, so where an action is absent the others are named by their numbers.
    """
    if game.naming.labels is None:
        is_renumbered = game.naming.action_numbers is not None and game.choice_number(choices[-1]) >= len(choices)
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
    rest = "".join(f',\n "{key}": {encode(document[key])}' for key in ("start", "objective") if key in document)
    return f'{{"positions": {encode(document["positions"])},\n "moves": [\n  {moves}\n ]{rest}}}\n'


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
        zip(game.choice_sources.tolist(), game.expected_rewards.texts(), strict=True)
    ):
        label = game.label(choice)
        label = label if label and label.isascii() and label.isidentifier() else None
        yield _Row(state, numbers[choice], label, reward, branches[starts[choice] : starts[choice + 1]])


class _Posed(NamedTuple):
    """A game as a model checker takes it."""

    game: Game
    kind: str  # only players with a decision count
    prop: str
    labels: dict[str, Array]


def _posed(game: Game) -> _Posed:
    kind, direction = {(): ("DTMC", ""), (WHITE,): ("MDP", "max"), (BLACK,): ("MDP", "min")}.get(
        game.players, ("SMG", "max")
    )
    labels = {"init": np.arange(game.size) == (game.start_position or 0), "deadlock": np.zeros(game.size, dtype=bool)}

    def label(name: str, positions: Array) -> str:
        """A file shows a label only where it holds."""
        if not positions.any():
            return "false"
        labels[name] = positions
        return f'"{name}"'

    operator = 'R{"reward"}'
    match game.objective:
        case MeanPayoff() | Parity() | Until(first=0, last=None):
            game, path = as_mean_payoff(game), "LRA"
        case Until(stay, goal, first, last, is_negated):
            steps = f">={first}" if last is None else f"[{first},{last}]"
            operator, path = "P", f"{'!' * is_negated}({label('stay', stay)} U{steps} {label('goal', goal)})"
        case RewardUntil(goal) if _keeps_signs(game) and game.objective == RewardUntil.like_rewards(game, goal):
            path = f"F {label('goal', goal)}"
        case Total(goal) if _keeps_signs(game):
            path = f"Fc {label('goal', goal)}" if goal.any() else "C"
        case Discounted(factors) if factors.max() == factors.min() < 1:
            path = f"Cdiscount={factors.texts()[0]}"
        case Horizon(steps, final) if not final.num.any():
            path = f"C<={steps}"
        case _:
            raise UnsupportedError("only JSON can hold this objective")
    return _Posed(game, kind, f"{'<<1>> ' * (kind == 'SMG')}{operator}{direction}=? [{path}]", labels)


def _keeps_signs(game: Game) -> bool:
    """Whether the expected rewards, which are what is written, have all the signs that the rewards have."""
    return set(game.rewards.signs().tolist()) - {0} == set(game.expected_rewards.signs().tolist()) - {0}


def _label_text(labels: dict[str, Array]) -> str:
    declared, table = (
        " ".join(f'{number}="{name}"' for number, name in enumerate(labels)),
        np.array(list(labels.values())),
    )
    rows = (f"{v}: {' '.join(map(str, table[:, v].nonzero()[0]))}\n" for v in np.flatnonzero(table.any(axis=0)))
    return f"# Labels\n{declared}\n{''.join(rows)}"


def as_drn(game: Game, path: Path) -> Written:
    game, kind, prop, labels = _posed(game)
    if kind == "SMG":
        raise UnsupportedError(
            "DRN cannot say who owns a state, so it cannot hold a two-player game; use .json or .tra"
        )
    lines = [f"@type: {kind}\n@value_type: rational\n@parameters\n\n@reward_models\nreward\n@nr_states\n{game.size}"]
    lines.append(f"@nr_choices\n{game.choice_count}\n@model")
    for row in _rows(game):
        if row.number == 0:
            lines.append(" ".join([f"state {row.state} [0]", *(name for name in labels if labels[name][row.state])]))
            if game.valuations is not None:
                lines.append(f"//[{game.valuations[row.state][1:-1].replace(',', ' & ')}]")
        lines.append(f"\taction {row.label or row.number} [{row.reward}]")
        lines += [f"\t\t{target} : {chance}" for target, chance in row.branches]
    return {path: "\n".join(lines) + "\n"}, prop


def as_tra(game: Game, path: Path) -> Written:
    """All five files, so that none is left over from an earlier model of the same name."""
    game, kind, prop, labels = _posed(game)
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
        ".lab": _label_text(labels),
        ".sta": f"# States\n({','.join(states[0])})\n"
        + "".join(f"{v}:({','.join(s.values())})\n" for v, s in enumerate(states)),
    }
    header = f"# Transitions ({kind})\n{game.size}{':2' * (kind == 'SMG')}{choices} {len(transitions)}\n"
    return {path: header + "".join(transitions)} | {path.with_suffix(key): text for key, text in contents.items()}, prop
