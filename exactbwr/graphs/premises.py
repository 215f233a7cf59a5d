"""The searches behind the premises of the objectives. The core checks what they find."""

from dataclasses import replace

import numpy as np

from exactbwr.core.arena import WHITE, Arena
from exactbwr.core.game import BareGame
from exactbwr.core.integers import Array
from exactbwr.core.problems.termination import Termination
from exactbwr.graphs.attractors import Graph
from exactbwr.graphs.nature import ranks_despite_nature


def require_premises(game: BareGame) -> None:
    """Raises UndefinedObjective, naming a position that shows why, unless every play has a payoff."""
    game.require_premises(find_ranks)


def find_ranks(premise: Termination) -> Array:
    """0 where a play is at rest. Where the premise is false, a rank above all others, which cannot fall."""
    arena, graph = premise.arena, Graph(premise.arena)
    is_active = may_take(arena, ~premise.idle, allowed=~premise.exits)
    if arena.uncertainty is None:
        makes_progress = premise.exits | graph.leading_to(~is_active)
        ranks = graph.attractor(None, makes_progress, is_active[arena.choice_sources]).ranks
    else:
        ranks = ranks_despite_nature(arena, premise.exits, is_active)
    return np.where(is_active & (ranks == 0), arena.size + 1, ranks)


def may_take(arena: Arena, choices: Array, allowed: Array) -> Array:
    """The positions from which some play of `allowed` choices takes one of `choices`."""
    cooperating = Graph(replace(arena.arena, owners=np.full(arena.size, WHITE, dtype=np.int8)))
    return cooperating.attractor(WHITE, choices, allowed).region
