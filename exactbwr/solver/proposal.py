"""Strategy iteration in floats. Nothing here is trusted: a bad proposal only costs time."""

import math
import zlib
from contextlib import suppress

import numpy as np

from exactbwr.chains.arithmetic import Floats, RelativeFloats
from exactbwr.chains.float_solvers import Singular
from exactbwr.core.integers import Array
from exactbwr.runtime.progress import report
from exactbwr.solver.iteration import Evaluation, Rule, iterate, no_shortcut
from exactbwr.solver.propagation import Propagation
from exactbwr.solver.tuning import TUNING


class BiasTooLarge(ArithmeticError):
    """Iteration met a policy whose bias is past the limit that it was given."""


def propose(
    numbers: Floats,
    policy: Array,
    *,
    widenings: int = TUNING.widenings,
    largest_bias: float = math.inf,
) -> tuple[Array, Evaluation[Array] | None]:
    """The best policy that floats find, and its evaluation unless floats broke down.

    Whenever iteration goes in circles it turns to a more careful rule, and then to wider tolerances.
    White switches only against a best reply, and only for a strict gain, so a progressive strategy stays so.

    Raises:
        BiasTooLarge: Some policy's bias exceeds `largest_bias`.
    """
    for rule in [Rule.IN_TURN] + [Rule.THREE_TERMS] * widenings:
        policy, evaluation = _until_circling(numbers, policy, rule, largest_bias)
        if evaluation is not None:
            return policy, evaluation
        if rule is Rule.THREE_TERMS:
            numbers.noise *= TUNING.widening
    return policy, None


def _until_circling(
    numbers: Floats, policy: Array, rule: Rule, largest_bias: float
) -> tuple[Array, Evaluation[Array] | None]:
    """The last policy, with its evaluation if iteration came to its end."""
    shortcut = Propagation(numbers).carried_on if rule is Rule.IN_TURN else no_shortcut
    seen: set[int] = set()
    last_bias = None
    with suppress(Singular), np.errstate(all="ignore"):
        for evaluation in iterate(numbers, policy, rule, shortcut):
            if largest_bias < math.inf and not np.abs(evaluation.bias).max() <= largest_bias:
                raise BiasTooLarge
            if isinstance(numbers, RelativeFloats) and last_bias is not None:
                numbers.learn_noise(last_bias, evaluation.bias)
            last_bias = evaluation.bias
            report(f"strategy iteration in floats, round {len(seen) + 1:,}")
            policy = np.asarray(evaluation.chain.policy)
            checksum = zlib.crc32(policy.data)
            if checksum in seen or len(seen) > TUNING.rounds + len(policy) or not np.isfinite(evaluation.bias.sum()):
                return policy, None
            seen.add(checksum)
        return policy, evaluation
    return policy, None
