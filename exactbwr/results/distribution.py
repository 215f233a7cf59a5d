"""What `Model.transient` returns."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactbwr.core.integers import Array
from exactbwr.results.views import Values, views_table


@dataclass(frozen=True)
class Distribution:
    """Proven bounds on the probability of being in each state at one time. Both are mappings by the states' names."""

    time: Fraction
    lower: Values
    upper: Values

    def to_numpy(self) -> Array:
        """The middle of each state's bounds as a float, in the order of the states."""
        return np.asarray((self.lower.to_numpy() + self.upper.to_numpy()) / 2)

    def _repr_html_(self) -> str:
        return views_table(self.lower.game, {"lower": self.lower, "upper": self.upper}, f"At time {self.time}")
