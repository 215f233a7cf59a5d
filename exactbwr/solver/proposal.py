"""The float stage. Nothing here is trusted: a bad proposal only costs time."""

import zlib
from contextlib import suppress

import numpy as np

from exactbwr.chains.arithmetic import Floats
from exactbwr.chains.float_solvers import Singular
from exactbwr.model.integers import Array
from exactbwr.runtime.progress import report
from exactbwr.solver.iteration import Evaluation, iterate
from exactbwr.solver.sweeps import Sweeps

_WARM_SWEEPS = 100
_LARGEST_NOISE = 1e-5
_PATIENCE = 500  # evaluations at one level of noise


def warm_start(numbers: Floats, gap: float) -> Sweeps:
    """Sweep until the strategies settle; or, while that goes fast, until the earnings are within `gap`."""
    sweeps, spans, calm = Sweeps(numbers), [np.inf] * 20, 0
    while (span := sweeps.high - sweeps.low) > gap or not gap:
        is_closing = gap and span < 0.7 * spans[-20]
        if not is_closing and (sweeps.count >= _WARM_SWEEPS or calm >= 3 or not numbers.game.players):
            break
        spans.append(span)
        sweeps.sweep()
        calm = 0 if sweeps.switches else calm + 1
        report(f"value iteration, sweep {sweeps.count:,}")
    return sweeps


def propose(numbers: Floats, policy: Array) -> tuple[Array, Evaluation | None]:
    """The best policy that floats find, and its evaluation unless floats broke down."""
    seen: set[int] = set()
    with suppress(Singular), np.errstate(all="ignore"):
        for count, evaluation in enumerate(iterate(numbers, policy)):
            policy = evaluation.chain.policy
            report(f"strategy iteration in floats, round {count + 1:,}")
            if not np.isfinite(evaluation.bias.sum()) or numbers.noise > _LARGEST_NOISE:
                return policy, None
            if (key := zlib.crc32(policy.data)) in seen or len(seen) > _PATIENCE:  # rounding leads in circles
                numbers.noise *= 30
                seen.clear()
            seen.add(key)
        return policy, evaluation
    return policy, None
