"""Second opinions in plain Fractions, which share nothing with the package."""

import hashlib
import math
from fractions import Fraction
from itertools import accumulate

from flint import fmpq, fmpq_mat

SIGNS = {"white": 1, "black": -1, "random": 0}


def table(game):
    """Per position: its sign, and its choices as lists of (target, reward, probability)."""
    index = {name: v for v, name in enumerate(game.names)}
    rows = [(SIGNS[owner], {}) for owner in game.positions.values()]
    for move in game.moves():
        rows[index[move.source]][1].setdefault(move.choice, []).append((index[move.target], *move[3:]))
    return [(sign, list(choices.values())) for sign, choices in rows]


def digest(game):
    """As docs/certificates.md specifies it."""
    rows = table(game)
    choices = [choice for _, own in rows for choice in own]
    moves = [move for choice in choices for move in choice]
    weights = [int(p * math.lcm(*(q.denominator for *_, q in choice))) for choice in choices for *_, p in choice]
    sequences = [
        [sign for sign, _ in rows],
        [0, *accumulate(len(own) for _, own in rows)],
        [0, *accumulate(map(len, choices))],
        [target for target, *_ in moves],
        weights,
        [reward.numerator for _, reward, _ in moves],
        [reward.denominator for _, reward, _ in moves],
    ]
    data = b""
    for sequence in sequences:
        if all(-(2**63) <= entry < 2**63 for entry in sequence):
            data += f"i{len(sequence)}:".encode() + b"".join(x.to_bytes(8, "little", signed=True) for x in sequence)
        else:
            data += (f"x{len(sequence)}:" + "".join(f"{entry:x}," for entry in sequence)).encode()
    return "sha256:" + hashlib.sha256(data).hexdigest()


def obeys_the_rules(game, proof):
    """Rules (a) and (b) for the JSON proof of `value`."""
    for sign, side in ((1, "lower"), (-1, "upper")):
        bound = proof.get("both") or proof[side]
        g, h = ([Fraction(text) for text in bound[key]] for key in ("gain", "bias"))
        for v, (owner, choices) in enumerate(table(game)):
            for choice in [choices[bound["strategy"][v]]] if owner == sign else choices:
                drift = sum(p * g[t] for t, _, p in choice) - g[v]
                if sign * (drift or sum(p * (r + h[t]) for t, r, p in choice) - g[v] - h[v]) < 0:
                    return False
    return True


def matrix(chain):
    rows = [[Fraction(0)] * chain.size for _ in range(chain.size)]
    for v, (_, (choice,)) in enumerate(table(chain)):
        for target, _, p in choice:
            rows[v][target] += p
    return rows


def is_cesaro_limit(limit, transitions):
    """S is that of P exactly if PS = SP = SS = S and rank(I - P) + rank S = n."""
    s, p = (fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in m]) for m in (limit, transitions))
    size = len(limit)
    identity = fmpq_mat([[int(i == j) for j in range(size)] for i in range(size)])
    return p * s == s * p == s * s == s and (identity - p).rank() + s.rank() == size


def zielonka(vertices):
    """The regions of Even and Odd in {id: (priority, owner, successors)}."""

    def attractor(region, target, player):
        found = set(target)
        while more := {
            v
            for v in region - found
            if (any if vertices[v][1] == player else all)(u in found for u in vertices[v][2] if u in region)
        }:
            found |= more
        return found

    def regions(region):
        won = [set(), set()]
        while region:
            top = max(vertices[v][0] for v in region)
            player = top % 2
            lost = regions(region - attractor(region, {v for v in region if vertices[v][0] == top}, player))[1 - player]
            taken, winner = (attractor(region, lost, 1 - player), 1 - player) if lost else (region, player)
            won[winner] |= taken
            region = region - taken
        return won

    return regions(set(vertices))
