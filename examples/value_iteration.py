"""A plausible solver in floats, with the usual faulty stopping rule. Usage: python value_iteration.py GAME.json"""

import json
import sys
from fractions import Fraction
from pathlib import Path

game = json.loads(Path(sys.argv[1]).read_bytes())
owners = game["positions"]
moves = {v: [move for move in game["moves"] if move["from"] == v] for v in owners}
totals, gains, strategies = dict.fromkeys(owners, 0.0), dict.fromkeys(owners, float("inf")), {}

for _ in range(2000):
    earned = {}
    for v, owner in owners.items():
        worth = [float(Fraction(move.get("reward", 0))) + totals[move["to"]] - totals[v] for move in moves[v]]
        if owner == "random":
            earned[v] = sum(float(Fraction(m["probability"])) * x for m, x in zip(moves[v], worth, strict=True))
        else:
            earned[v] = max(worth) if owner == "white" else min(worth)
            strategies[v] = worth.index(earned[v])
    totals = {v: totals[v] + earned[v] / 2 for v in owners}  # half a step breaks periods
    change, gains = max(abs(earned[v] - gains[v]) for v in owners), earned
    if change < 1e-6:  # the fault: a small step does not mean a small error
        break

print(json.dumps({"values": gains, "strategies": strategies}))
