"""A CTMC's distribution at some times."""

from collections.abc import Iterable

import numpy as np

from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.core.objectives.timed import require_time
from exactbwr.model.labelled import LabelledModel
from exactbwr.model.messages import located
from exactbwr.model.numbers import Number, fraction
from exactbwr.results.distribution import Distribution
from exactbwr.results.views import Values
from exactbwr.solver.distributions import distributions
from exactbwr.solver.precision import Precision


def transient(
    model: LabelledModel, times: Iterable[Number], start: str | None, precision: Number
) -> list[Distribution]:
    """As `Model.transient`."""
    with located("the times"):
        if isinstance(times, str | bytes) or not np.iterable(times):
            raise InputError("give a list of them, even for one")
        exact_times = list(map(fraction, times))
        for time in exact_times:
            require_time(time)
    wanted = Precision.of(precision, relative=True)
    assert wanted is not None
    assert model.durations is not None
    if model.rounded is not None:
        raise UnsupportedError("a whole distribution needs rational rates; with irrational ones, ask P=? [F=t ..]")
    game = model.bare_game()
    if start is None and len(model.initial) != 1:
        raise InputError(f"the model has {len(model.initial):,} initial states, so name one as start=")
    position = int(model.initial[0]) if start is None else game.position(start)
    found = distributions(game, model.durations, position, exact_times, wanted.gap) if exact_times else []
    return [
        Distribution(time, Values(game, bounds.low), Values(game, bounds.high))
        for time, bounds in zip(exact_times, found, strict=True)
    ]
