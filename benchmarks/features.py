"""The features that have no peer, each at a usual size and at ten times that. One run each, with kernels compiled."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import exactbwr
from benchmarks.races import EXACTBWR, Row, Setting
from benchmarks.timing import command, once
from exactbwr import Game


def _refereeing(game: Game, setting: Setting) -> dict[str, Callable[[], Any]]:
    solution, (proof, as_json, as_tra) = exactbwr.solve(game), (setting.folder / n for n in ("p", "g.json", "g.tra"))
    answer = {"strategies": solution.strategies.to_json(), "values": solution.values.vector.floats()}
    prop = '<<1>> R{"reward"}max=? [LRA]'
    return {
        "`solve`": partial(exactbwr.solve, game),
        "`verify`, a right answer": partial(exactbwr.verify, game, answer, epsilon="1e-6"),
        "`verify`, wrong strategies": lambda: exactbwr.verify(game, {"strategies": [0] * game.size}).witness,
        "writing a certificate": partial(exactbwr.save_certificate, solution.certificate, proof),
        "`check`, from the file": partial(exactbwr.check, game, proof),
        "`analyze`, as JSON": lambda: exactbwr.analyze(game, answer).to_json(),
        "writing JSON": partial(exactbwr.save, game, as_json),
        "reading JSON": partial(exactbwr.load, as_json),
        "writing `.tra`": partial(exactbwr.save, game, as_tra),
        "reading `.tra`": partial(exactbwr.load, as_tra, prop=prop),
        "`exactbwr solve GAME.json --json`, the whole command": partial(
            command, [EXACTBWR, "solve", as_json, "--json"], setting.folder / "log"
        ),
    }


def _approximating(game: Game, setting: Setting) -> dict[str, Callable[[], Any]]:
    sure = exactbwr.generate("mean-payoff", game.size, seed=setting.seed)
    games = {
        "absolute": game.with_rewards(game.rewards / 1000),
        "relative": game.with_rewards(game.rewards + 1000),
        "uniform": sure.with_rewards(sure.rewards + 1000),
    }
    return {
        f"the {scheme} scheme, ε = 1/100": partial(exactbwr.approximate, game, scheme, Fraction(1, 100))
        for scheme, game in games.items()
    }


def features(setting: Setting) -> Iterator[Row]:
    """`theirs` is the time at ten times the size."""
    for jobs, size in ((_refereeing, 100_000), (_approximating, 10_000)):
        games = [setting.generate("few-random", count) for count in (size, size, 10 * size)]
        _, usual, large = ({work: once(job).seconds for work, job in jobs(game, setting).items()} for game in games)
        for work in usual:
            yield Row("features", work, usual[work], large[work], None, f"{games[0].size:,}")
