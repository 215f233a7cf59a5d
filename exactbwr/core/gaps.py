"""How much strategies lose against optimal play. `claims.py` names the quantities."""

from collections.abc import Mapping

import numpy as np

from exactbwr.core.enclosure import Enclosure
from exactbwr.core.rationals import Rationals


def gaps(known: Mapping[str, Enclosure]) -> Enclosure:
    """Per position, the larger of `value - lo` and `hi - value`, as far as `known` has these. It is never negative."""
    value = known["value"]
    largest = Enclosure.exactly(Rationals.full(len(value), 0))
    if "lo" in known:
        largest = _larger(largest, value.minus(known["lo"]))
    if "hi" in known:
        largest = _larger(largest, known["hi"].minus(value))
    return largest


def _larger(a: Enclosure, b: Enclosure) -> Enclosure:
    """Entry by entry. No entry may be minus infinity."""
    infinite = np.maximum(a.infinite, b.infinite)
    low = a.low.where(a.low > b.low, b.low)
    high = a.high.where(a.high > b.high, b.high)
    return Enclosure.between(low.masked(infinite == 0), high.masked(infinite == 0), infinite)
