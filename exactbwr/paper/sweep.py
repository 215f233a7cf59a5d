"""How loose δ is, as ε, n, k and p_min vary one at a time."""

import csv
import io
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.model.game import Game
from exactbwr.model.numbers import decimal_text
from exactbwr.paper.constants import Size
from exactbwr.paper.perturbation import Perturbation, perturb
from exactbwr.testing.shapes import Seeded
from exactbwr.testing.sketches import Place, Step, to_game
from exactbwr.verification.extremes import Extremes

_BASE: dict[str, Any] = {"epsilon": Fraction(1, 1000), "n": 8, "k": 2, "p_min": Fraction(1, 4)}
_RANGES: dict[str, list[Any]] = {
    "epsilon": [Fraction(1, 10**power) for power in range(1, 8)],
    "n": [3, 4, 8, 16, 32, 64],
    "k": [1, 2, 3, 4, 5, 6],
    "p_min": [Fraction(1, 2**power) for power in range(1, 8)],
}
_GAMES = 12  # tried at each point


class Point(NamedTuple):
    varied: str
    at: Fraction | int
    result: Perturbation


def sweep(game: Game | None = None, seed: int = 0) -> list[Point]:
    """Over ε on the given game; or else over all four, with the most sensitive of some seeded games at each point."""
    if game is not None:
        most = Size.of(game.to_bwr()).p / 2
        return [Point("epsilon", most / 4**power, perturb(game, most / 4**power, top=0)) for power in range(10)]
    points = []
    for varied, settings in _RANGES.items():
        for at in settings:
            epsilon, n, k, p = (_BASE | {varied: at}).values()
            candidates = list(_candidates(n, k, p, seed))
            changes = [Extremes.of(candidate, epsilon, False, None).largest_change()[0] for candidate in candidates]
            most_sensitive = candidates[changes.index(max(changes))]
            points.append(Point(varied, at, perturb(most_sensitive, epsilon, top=0)))
    return points


def _candidates(n: int, k: int, p: Fraction, seed: int) -> Iterator[Game]:
    """Rewards in [-1, 1]. The first game climbs k coins to a loop, and falls back at each; the others are random."""
    rare, usual = p.numerator, p.denominator - p.numerator
    climb = [Place(RANDOM, [[Step((v + 1) % k, 1 if v == k - 1 else -1, usual), Step(0, -1, rare)]]) for v in range(k)]
    yield to_game(climb + [Place(WHITE, [[Step(0, 0, 1)]])] * (n - k))
    for number in range(_GAMES):
        source = Seeded(seed, number)
        steps = [
            [Step(source.pick(range(n)), source.pick((-1, 1)), weight) for weight in (rare, usual)] for _ in range(n)
        ]
        yield to_game(
            [
                Place(RANDOM, [pair]) if v < k else Place((WHITE, BLACK)[v % 2], [pair[:1], pair[1:]])
                for v, pair in enumerate(steps)
            ]
        )


def as_csv(points: list[Point]) -> str:
    """Numbers are rounded to ten digits."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        ["varied", "epsilon", "n", "k", "p_min", "delta", "linear_bound", "measured", "delta_over_measured"]
    )
    for varied, _, r in points:
        assert r.size is not None and r.delta is not None and r.linear_bound is not None, "the lemma applies"  # noqa: PT018
        numbers = (r.size.p, r.delta, r.linear_bound, r.measured, r.delta / r.measured if r.measured else math.inf)
        writer.writerow([varied, decimal_text(r.epsilon), r.size.n, r.size.k, *map(decimal_text, numbers)])
    return text.getvalue()


def plot(points: list[Point]) -> bytes:
    """As PNG."""
    from matplotlib.figure import Figure

    panels = list(dict.fromkeys(point.varied for point in points))
    figure = Figure(figsize=(2.5 + 2.5 * len(panels), 3.8), layout="constrained")
    series = {
        "delta": ("δ, the paper's bound", "#d55e00"),
        "linear_bound": ("S1, the linear bound", "#0072b2"),
        "measured": ("largest change", "black"),
    }
    for axes, varied in zip(figure.subplots(1, len(panels), sharey=True, squeeze=False)[0], panels, strict=True):
        shown = [point for point in points if point.varied == varied]
        for key, (label, colour) in series.items():
            heights = [_log10(getattr(point.result, key)) for point in shown]
            axes.plot([float(point.at) for point in shown], heights, "o-", color=colour, label=label, markersize=4)
        axes.axhline(
            _log10(max(point.result.reward_range or Fraction(0) for point in shown)),
            color="gray",
            linestyle=":",
            label="range of the rewards",
        )
        axes.set(xlabel=varied, xscale="linear" if varied == "k" else "log")
        axes.minorticks_off()
        if varied == "n":
            axes.set_xticks(_RANGES["n"], map(str, _RANGES["n"]))
    figure.axes[0].set_ylabel("change of value, log10")
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2 * min(len(panels), 2)
    )
    figure.savefig(image := io.BytesIO(), format="png", dpi=110)
    return image.getvalue()


def _log10(number: Fraction) -> float:
    return math.log10(number.numerator) - math.log10(number.denominator) if number else math.nan
