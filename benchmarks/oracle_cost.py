"""Plot the pseudo-polynomial algorithm's steps beside its bound."""

import math
import statistics
from fractions import Fraction
from pathlib import Path

from matplotlib.figure import Figure

import exactbwr
from exactbwr.paper.discounting import last_phase, solve_by_discounting, steps_in

_USUAL = {"n": 100, "k": 2, "1/ε": 10}
_SWEEPS = {"n": (10, 30, 100, 300, 1000), "k": (0, 1, 2, 3, 5), "1/ε": (2, 10, 100, 1000, 10_000)}


def _exponents(setting: dict[str, int], seed: int) -> tuple[float, float]:
    """Of the steps that were run, and of their bound."""
    game = exactbwr.generate("few-random", setting["n"], random=setting["k"], seed=seed)
    game, messages = game.with_rewards(game.rewards / 1000), []
    with exactbwr.on_progress(messages.append):
        result = exactbwr.approximate(game, "absolute", Fraction(1, setting["1/ε"]), oracle=solve_by_discounting)
    run = sum(message.startswith("value iteration, phase") for message in messages)
    totals = (sum(map(steps_in, range(1, last + 1))) for last in (run, last_phase(result.rounds[0].scaled)))
    return tuple(map(math.log2, totals))


figure = Figure(figsize=(10, 3.2), layout="constrained")
for axes, (name, values) in zip(figure.subplots(1, 3, sharey=True), _SWEEPS.items(), strict=True):
    runs = [[_exponents(_USUAL | {name: value}, seed) for seed in range(5)] for value in values]
    for side, label in enumerate(("measured", "bound")):
        axes.plot(values, [statistics.median(run[side] for run in own) for own in runs], marker="o", label=label)
    axes.set(xlabel=name, xscale="linear" if name == "k" else "log", yscale="log")
figure.axes[0].set(ylabel="log2 of the steps")
figure.axes[0].legend()
figure.savefig(Path(__file__).parents[1] / "proofs_notes/oracle-cost.png", dpi=90)
