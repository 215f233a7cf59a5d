"""Pictures of small games, through Graphviz."""

import re
from pathlib import Path
from typing import Any

import graphviz

from exactbwr.core import limits
from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import InputError, LimitError
from exactbwr.formats import files
from exactbwr.model.game import Game
from exactbwr.model.numbers import decimal_text, exact_text
from exactbwr.model.sets import ends_of
from exactbwr.results.solution import Solution
from exactbwr.solver.solving import solve

_STYLES = {
    WHITE: {"shape": "box", "fillcolor": "white"},
    BLACK: {"shape": "box", "fillcolor": "gray15", "fontcolor": "white"},
    RANDOM: {"shape": "ellipse", "fillcolor": "gray88"},
}
_OPTIMAL = {"color": "#0072b2", "fontcolor": "#0072b2", "penwidth": "2.5"}
_REFUTED = {"color": "#d55e00", "fontcolor": "#d55e00", "penwidth": "2.5", "style": "dashed"}
IMAGES = ("svg", "png", "pdf")


def draw(game: Game, verdict: Any = None) -> Any:
    """A `graphviz.Digraph`, which a notebook shows inline: owners, values, optimal moves and a refuted one.

    Where a choice has a set of distributions, its moves show that set and what nature picks.

    Args:
        game: A small game.
        verdict: What `verify` returned for it.

    Raises:
        LimitError: The game is too large to draw.

    >>> draw(exactbwr.load("examples/licence.json")).source.startswith("digraph")
    True
    """
    if game.size > limits.DRAWN_POSITIONS or game.move_count > 10 * limits.DRAWN_POSITIONS:
        raise LimitError(f"a drawing takes at most {limits.DRAWN_POSITIONS} positions and ten times as many moves")
    game.require_rational("a drawing")
    solution, witness = solve(game), None if verdict is None else verdict.witness
    refuted = witness.choices[0] if witness and witness.choices else None
    legend = "white box: maximiser    black box: minimiser    oval: chance    blue: optimal"
    is_decided = game.decided_positions
    legend += "    orange: refuted" * (witness is not None) + "    double border: the play ends" * bool(
        is_decided.any()
    )
    policy = None if solution.needs_memory else solution.policy
    graph = graphviz.Digraph(
        graph_attr={
            "rankdir": "LR",
            "label": _text(" ", game.question_text if game.nature else game.question or "", legend),
            "fontname": "Helvetica",
            "fontsize": "10",
        },
        node_attr={"style": "filled", "fontname": "Helvetica"},
        edge_attr={"fontname": "Helvetica", "fontsize": "11"},
    )
    chances = _chances(solution)
    for v, owner in enumerate(game.owners.tolist()):
        value = f"{solution.winners.entry(v)} wins" if game.is_parity else f"value {_value(solution, v)}"
        marks = {"color": _REFUTED["color"], "penwidth": "3"} if witness and witness.position == game.names[v] else {}
        marks |= {"peripheries": "2"} if is_decided[v] else {}
        graph.node(
            f"p{v}", _text(game.describe(v), "start" * (v == game.start_position), value), **_STYLES[owner], **marks
        )
        for choice in game.choices(v):
            is_optimal = owner != RANDOM and policy is not None and choice == policy[v] and not is_decided[v]
            style = _REFUTED if choice == refuted else _OPTIMAL if is_optimal else {}
            source, name, moves = f"p{v}", game.label(choice) or "", game.moves_of(choice)
            if len(moves) > 1 and owner != RANDOM:
                graph.node(f"c{choice}", "", shape="point")
                graph.edge(source, f"c{choice}", _text(name), arrowhead="none", **style)
                source, name = f"c{choice}", ""
            for move in moves:
                reward = _number(game.rewards.at(move)) if game.objective.uses_rewards else ""
                chance = chances[move] if len(moves) > 1 else []
                graph.edge(source, f"p{game.targets[move]}", _text(name, reward, *chance), **style)
    return graph


def _chances(solution: Solution) -> list[list[str]]:
    """Per move, the lines that give its probability or its set, and what nature picks from that."""
    game = solution.game
    lows, highs, slacks = ends_of(game)
    picks = solution.picked_probabilities if solution.has_distributions else None
    chances = []
    for move, (low, high, slack) in enumerate(zip(lows, highs, slacks[game.move_choices], strict=True)):
        if slack:
            lines = [f"p = {_number(high)}, L1 radius {_number(2 * slack)}"]
        else:
            lines = [f"p = {_number(low)}" if low == high else f"p in [{_number(low)}, {_number(high)}]"]
        if picks is not None and low != high:
            lines.append(f"nature picks {_number(picks.at(move))}")
        chances.append(lines)
    return chances


def _value(solution: Solution, position: int) -> str:
    low, high = solution.enclosure.ends(position)
    return _number(low) if low == high else f"~{decimal_text((low + high) / 2, 6)}"


def _number(value: Any) -> str:
    return text if len(text := exact_text(value)) <= 20 else f"~{decimal_text(value)}"


def _text(*lines: str) -> Any:
    """A label in which nothing of the user's is markup: no escape, entity or HTML."""
    plain = (
        re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", line).replace("\\", "\\\\").replace("&", "&amp;") for line in lines
    )
    return graphviz.nohtml("\\n".join(filter(None, plain)))


def save_drawing(graph: Any, path: files.PathLike) -> None:
    """As DOT, or as an image, by the file's ending."""
    format = Path(path).suffix.lower()[1:]
    if format not in ("dot", "gv", *IMAGES):
        raise InputError(f"{path}: a drawing ends in .dot, .{', .'.join(IMAGES)}")
    try:
        files.write({Path(path): graph.pipe(format=format, quiet=True) if format in IMAGES else graph.source})
    except graphviz.ExecutableNotFound:
        raise InputError("an image needs the program Graphviz (graphviz.org); a .dot file does not") from None
