"""Seeded small games with sets of distributions, and their values by enumeration over listed vertices."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain, combinations, product
from typing import NamedTuple

import brute_force
import numpy as np
from test_objectives import COSTS, GAINS, MIXED, OBJECTIVES, some

from exactbwr import Game, UnsupportedError, solve
from exactbwr.core import objectives as o
from exactbwr.core.rationals import Rationals
from exactbwr.formats.certificates.writing import to_document
from exactbwr.graphs.premises import require_premises
from exactbwr.model.sets import with_sets
from exactbwr.testing.sketches import Place, Step, to_game

KINDS = {**OBJECTIVES, "mean payoff": (MIXED, lambda rng, game: o.MeanPayoff())}
IF_REACHED = {
    "gains if reached": (GAINS, lambda rng, game: o.RewardIfReached(some(rng, game, 0.35))),
    "costs if reached": (COSTS, lambda rng, game: o.RewardIfReached(some(rng, game, 0.35))),
}
RADII = [Fraction(text) for text in ("0", "1/6", "1/3", "1/2", "1/2", "1", "3")]
MOST_COMBINATIONS = 40


class Drawn(NamedTuple):
    game: Game
    rows: list  # per position: its sign, and for each choice its vertices, as lists of (target, reward, probability)


def interval_vertices(ends):
    """All probabilities but one are at an end."""
    for free in range(len(ends)):
        for others in product(*ends[:free], *ends[free + 1 :]):
            if ends[free][0] <= 1 - sum(others) <= ends[free][1]:
                yield (*others[:free], 1 - sum(others), *others[free:])


def ball_vertices(centre, radius):
    """One move gains; some others lose all, and one more loses the rest. This lists a few inner points too."""
    yield tuple(centre)
    for gainer in range(len(centre)):
        others, moved = set(range(len(centre))) - {gainer}, min(radius / 2, 1 - centre[gainer])
        for last in others:
            for emptied in chain.from_iterable(combinations(others - {last}, count) for count in range(len(others))):
                point = [0 if move in emptied else p for move, p in enumerate(centre)]
                point[gainer] += moved
                point[last] += 1 - sum(point)
                if 0 <= point[last] <= centre[last]:
                    yield tuple(point)


def drawn_set(rng, centre):
    """The lower ends, the upper ends, the slack, and the vertices."""
    if rng.random() < 0.3 and (radius := rng.choice(RADII)):
        return [0] * len(centre), centre, radius / 2, set(ball_vertices(centre, radius))
    ends = [(max(p - rng.choice(RADII), 0), min(p + rng.choice(RADII), 1)) for p in centre]
    return *zip(*ends, strict=True), 0, set(interval_vertices(ends))


def drawn(rng, rewards):
    size = rng.randint(1, 4)

    def choice():
        count = rng.choice((1, 1, 2, 2, 3, 3, 4))
        return [Step(rng.randrange(size), rng.choice(rewards), rng.choice((1, 1, 2))) for _ in range(count)]

    owners = rng.choices(rng.choice([(1, -1, 0), (1, -1), (1, 0), (-1, 0), (0,)]), k=size)
    plain = to_game([Place(owner, [choice() for _ in range(rng.choice((1, 2)) if owner else 1)]) for owner in owners])
    lows, highs, slacks, rows = [], [], [], []
    for sign, choices in brute_force.table(plain):
        rows.append((sign, []))
        for moves in choices:
            low, high, slack, vertices = drawn_set(rng, [p for _, _, p in moves])
            lows, highs, slacks = [*lows, *low], [*highs, *high], [*slacks, slack]
            listed = [
                [(t, r, Fraction(p)) for (t, r, _), p in zip(moves, vertex, strict=True) if p]
                for vertex in sorted(vertices)
            ]
            rows[-1][1].append(listed)
    return Drawn(with_sets(plain, *map(Rationals.of, (lows, highs, slacks)), rng.choice((1, -1))), rows)


def seeded(kind, count):
    """Uncertain games on which the objective is defined, each with the generator that made it."""
    rng, (rewards, objective) = random.Random(kind), (KINDS | IF_REACHED)[kind]
    while count:
        game, rows = drawn(rng, rewards)
        if game.uncertainty is None or math.prod(sum(map(len, own)) for _, own in rows) > MOST_COMBINATIONS:
            continue
        game = replace(game, objective=objective(rng, game))
        try:
            require_premises(game)
        except UnsupportedError:
            continue
        count -= 1
        yield Drawn(game, rows), rng


def positional_values(game, rows):
    """Nature's opponent commits to a strategy. Then the other player and nature pick choices and vertices together."""
    nature, outcomes = game.nature, {}
    picks = [[(index, vertex) for index, vertices in enumerate(own) for vertex in vertices] for _, own in rows]
    for picked in product(*picks):
        strategy, moves = zip(*picked, strict=True)
        committed = tuple(index for (sign, _), index in zip(rows, strategy, strict=True) if sign == -nature)
        outcomes.setdefault(committed, []).append(brute_force.payoffs(game, moves, game.first_choices + strategy))
    natures, opponents = (max, min) if nature > 0 else (min, max)
    conceded = [list(map(natures, zip(*replies, strict=True))) for replies in outcomes.values()]
    return list(map(opponents, zip(*conceded, strict=True)))


def best(row, nature, worth):
    sign, choices = row
    natures, owners = (max if side > 0 else min for side in (nature, sign))
    return owners(natures(sum(p * worth(t, r) for t, r, p in vertex) for vertex in vertices) for vertices in choices)


def stepwise_values(game, rows):
    objective = game.objective
    if isinstance(objective, o.Reach) and objective.last is None:
        later = positional_values(replace(game, objective=replace(objective, first=0)), rows)

    @cache
    def worth(v, step):
        if isinstance(objective, o.Horizon):
            if step == objective.steps:
                return objective.final.at(v)
            return best(rows[v], game.nature, lambda t, r: r + worth(t, step + 1))
        if step == objective.first and objective.last is None:
            return later[v]
        if objective.goal[v] and step >= objective.first:
            return int(not objective.is_negated)
        if not objective.stay[v] or step == objective.last:
            return int(objective.is_negated)
        return best(rows[v], game.nature, lambda t, r: worth(t, step + 1))

    return [worth(v, 0) for v in range(game.size)]


def values(game, rows):
    objective = game.objective
    is_bounded = isinstance(objective, o.Reach) and not objective.is_unbounded
    return (
        stepwise_values(game, rows) if is_bounded or isinstance(objective, o.Horizon) else positional_values(game, rows)
    )


def with_listed_vertices(game, rows):
    """The ordinary game in which each choice leads to a position of nature's side. Only a sum's values stay."""
    places, further = [], []
    for sign, choices in rows:
        places.append(Place(sign, [[Step(len(rows) + len(further) + i, 0, 1)] for i in range(len(choices))]))
        for vertices in choices:
            scales = [math.lcm(*(p.denominator for *_, p in vertex)) for vertex in vertices]
            steps = [[Step(t, r, int(p * scale)) for t, r, p in v] for v, scale in zip(vertices, scales, strict=True)]
            further.append(Place(game.nature, steps))
    listed = to_game(places + further)
    goal = np.append(game.objective.goal, [False] * len(further))
    return replace(listed, objective=replace(game.objective, goal=goal))


def certified_for_one_distribution(game, rng):
    """A certificate that is true of one vertex of each set, and is passed off as one of the whole game."""
    preferences = np.array([rng.randrange(4) for _ in game.targets])
    document = to_document(solve(game.resolved(preferences)).certificate)
    genuine = to_document(solve(game).certificate)
    for proof, own in zip(document["proofs"]["value"], genuine["proofs"]["value"], strict=True):
        if "nature" in own:
            proof["nature"] = own["nature"] if len(own["nature"]) > game.move_count else preferences.tolist()
    return document | {"game": game.digest}
