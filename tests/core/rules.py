"""The rules (a) to (f) as docs/certificates.md specifies them, in plain Fractions; and the parts of drawn proofs.

A *breach* is a side, a rule's letter, a position and the index of a choice.
"""

import re

import numpy as np
from small_games import choices_of, sign, vector

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import BrokenProof

SIDES = {WHITE: "lower", BLACK: "upper"}


def live(rows, strategy, player):
    """The number, the position, the index and the moves of each live choice."""
    indices = [index for _, choices in rows for index in range(len(choices))]
    for c, (v, moves) in enumerate(choices_of(rows)):
        if rows[v][0] != player or indices[c] == strategy[v]:
            yield c, v, indices[c], moves


def breaches_of_an_average(rows, problem, bound, player):
    g, h = list(bound.gain), list(bound.bias)
    for c, v, index, moves in live(rows, bound.strategy, player):
        duration = 1 if problem.durations is None else problem.durations.at(c)
        ahead = sum(p * g[t] for t, _, p in moves)
        if player * ahead < player * g[v]:
            yield SIDES[player], "a", v, index
        if ahead == g[v] and player * sum(p * (r + h[t]) for t, r, p in moves) < player * (duration * g[v] + h[v]):
            yield SIDES[player], "b", v, index


def gainer_of(rows, problem):
    final = problem.is_final
    moves = [move for v, choice in choices_of(rows) if not final[v] for move in choice]
    signs = {problem.missed} | {sign(r) for t, r, _ in moves if not (problem.missed and final[t])}
    return WHITE if -1 not in signs else BLACK if 1 not in signs else RANDOM


def breaches_of_a_sum(rows, problem, bound, player, all_moves=None):
    """The gainer is that of `all_moves`, if `rows` have only some of them."""
    x, ranks, levels = list(bound.values), bound.ranks.tolist(), bound.levels.tolist()
    final, gainer = problem.is_final, gainer_of(all_moves or rows, problem)
    for _, v, index, moves in live(rows, bound.strategy, player):
        ahead = [t for t, _, _ in moves]
        earns, descends = any(r for _, r, _ in moves), any(ranks[t] < ranks[v] for t in ahead)
        if problem.missed:
            makes_progress = player == gainer or descends
        elif gainer == RANDOM:
            makes_progress = descends or (not earns and all(ranks[u] == x[u] == 0 for u in [v, *ahead]))
        elif player == gainer:
            makes_progress = earns or descends or sign(x[v]) in (0, -gainer)
        else:
            makes_progress = sign(x[v]) in (0, gainer)

        obeys = {"c": not ((final[v] or levels[v]) and x[v]) and not (levels[v] and (final[v] or gainer == RANDOM))}
        if levels[v] and player == gainer:
            stays = all(0 < levels[t] <= levels[v] for t in ahead) and (earns or descends or problem.missed)
            obeys["f"] = stays or any(0 < levels[t] < levels[v] for t in ahead)
        elif not levels[v] and not final[v]:
            if any(levels[t] for t in ahead):
                obeys["d"] = player == gainer
            else:
                obeys["d"] = player * sum(p * (r + x[t]) for t, r, p in moves) >= player * x[v]
                obeys["e"] = makes_progress
        yield from ((SIDES[player], rule, v, index) for rule, is_obeyed in obeys.items() if not is_obeyed)


def drawn_strategy(rng, rows):
    return np.array([rng.randrange(len(choices)) for _, choices in rows])


def drawn_vector(rng, rows, options):
    return vector([rng.choice(options) for _ in rows], shared=rng.random() < 0.5)


def reported(problem, proof):
    """The breach that the checker names, or None."""
    try:
        problem.proved(proof)
    except BrokenProof as error:
        side, rule, text = re.match(r"the (\w+) bound on value breaks rule \((.)\)(.*)", str(error)).groups()
        if "E[" in text:
            assert {"lower": ">=", "upper": "<="}[side] in text
        return side, rule, error.position, error.choice
    return None
