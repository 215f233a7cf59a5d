"""Many lines of text from a few columns, without formatting each line by itself."""

from collections.abc import Iterable

import numpy as np

from exactbwr.core.integers import Array

_STRETCH = 1 << 16  # lines at once


def texts(entries: Iterable[str]) -> Array:
    """As an array, which can be indexed to make a column."""
    return np.array(list(entries), dtype=object)


def joined_lines(*columns: Array) -> str:
    """The columns' entries, line by line. They bring their own separators."""
    stretches = (slice(first, first + _STRETCH) for first in range(0, len(columns[0]), _STRETCH))
    tables = (np.stack([column[stretch] for column in columns], axis=1) for stretch in stretches)
    return "".join("".join(table.ravel().tolist()) for table in tables)
