"""A right solver in floats, and the same with faults planted. As a program: planted.py NAME GAME.json"""

import json
import sys
from fractions import Fraction
from itertools import product

import numpy as np


def table(document, number=float):
    """Per position: its owner, and its choices as lists of (target, reward, probability)."""
    names = list(document["positions"])
    rows = []
    for name, owner in document["positions"].items():
        moves = [m for m in document["moves"] if m["from"] == name]
        steps = [
            (names.index(m["to"]), number(Fraction(m["reward"])), Fraction(m.get("probability", 1))) for m in moves
        ]
        rows.append((owner, [steps] if owner == "random" else [[step] for step in steps]))
    return rows


def limit(chain, discount=1 - Fraction(1, 10**200)):
    """The discounted average, exactly; so near 1 it is the mean."""
    size = len(chain)
    rows = [[Fraction(u == v) for v in range(size)] + [Fraction(0)] for u in range(size)]
    for row, choice in zip(rows, chain, strict=True):
        for target, reward, p in choice:
            row[target] -= discount * p
            row[-1] += (1 - discount) * p * Fraction(reward)
    for i, pivot in enumerate(rows):
        for row in rows:
            if row is not pivot and (factor := row[i] / pivot[i]):
                row[:] = [a - factor * b for a, b in zip(row, pivot, strict=True)]
    return [row[-1] / row[i] for i, row in enumerate(rows)]


def right(rows, **how):
    """Discounted strategy iteration."""
    policy, discount = [0] * len(rows), how.get("discount", 1 - Fraction(1, 10**200))
    while True:
        values = limit([choices[c] for (_, choices), c in zip(rows, policy, strict=True)], discount)
        for (player, sign), (v, (owner, choices)) in product((("black", -1), ("white", 1)), enumerate(rows)):
            worth = [
                sign * sum(p * ((1 - discount) * Fraction(r) + discount * values[t]) for t, r, p in c) for c in choices
            ]
            if owner == player and max(worth) > worth[policy[v]]:
                policy[v] = worth.index(max(worth))
                break
        else:
            return {"values": [float(value) for value in values], "strategies": policy}


def iterated(rows, damping=0.5, tolerance=0.0):
    totals, earned = np.zeros(len(rows)), np.full(len(rows), np.inf)
    for _ in range(500):
        worth = [[sum(float(p) * (r + totals[t]) for t, r, p in c) for c in choices] for _, choices in rows]
        best = np.array([min(w) if owner == "black" else max(w) for w, (owner, _) in zip(worth, rows, strict=True)])
        change, earned = np.abs(best - totals - earned).max(), best - totals
        totals = totals + damping * earned
        if change <= tolerance:
            break
    return {"values": earned.tolist()}


def mapped(rows, change):
    return [(owner, [[change(*step) for step in choice] for choice in choices]) for owner, choices in rows]


def tied_loop(rows):
    values = [round(value, 9) for value in right(rows)["values"]]
    worth = [[(-1 if owner == "black" else 1) * values[c[0][0]] for c in choices] for owner, choices in rows]
    return {"strategies": [w.index(max(w)) for w in worth]}


def merged(rows):
    return {
        "values": right([(owner, list({c[0][0]: c for c in choices}.values())) for owner, choices in rows])["values"]
    }


def overflowing(rows):
    doubled = mapped(rows, lambda t, r, p: (t, min(r + r, sys.float_info.max), p))
    return {"values": [value / 2 for value in right(doubled)["values"]]}


def uniform_chance(rows):
    return right(
        [(owner, [[(t, r, Fraction(1, len(c))) for t, r, _ in c] for c in choices]) for owner, choices in rows]
    )


FAULTY = {
    "early stopping": lambda rows: iterated(rows, tolerance=1e-6),
    "periodicity ignored": lambda rows: iterated(rows, damping=1),
    "unichain assumed": lambda rows: {"values": right(rows)["values"][:1] * len(rows)},
    "parallel moves merged": merged,
    "discounting for averaging": lambda rows: right(rows, discount=1 - Fraction(1, 10**9)),
    "a tied loop chosen": tied_loop,
    "float overflow": overflowing,
    "32-bit rewards": lambda rows: right(mapped(rows, lambda t, r, p: (t, min(max(r, -(2**31)), 2**31), p))),
    "small probabilities lost": lambda rows: right(
        mapped(rows, lambda t, r, p: (t, r, Fraction(round(p * 2**53), 2**53)))
    ),
    "values clipped at 0": lambda rows: {"values": [max(value, 0) for value in right(rows)["values"]]},
    "black maximises": lambda rows: right([(owner.replace("black", "white"), choices) for owner, choices in rows]),
    "probabilities ignored": uniform_chance,
    "a third choice missed": lambda rows: right([(owner, choices[:2]) for owner, choices in rows]),
}

if __name__ == "__main__":
    with open(sys.argv[2]) as file:
        print(json.dumps(FAULTY.get(sys.argv[1], right)(table(json.load(file)))))
