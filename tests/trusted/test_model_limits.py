"""Each limit is the one that docs/limits.md states."""

from pathlib import Path

import pytest

from exactbwr.core import limits

STATED = (Path(__file__).parents[2] / "docs/limits.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "words",
    [
        f"| Digits in one number | {limits.DIGITS:,} |",
        f"| The exponent of a decimal | ±{limits.EXPONENT:,} |",
        f"| One file, after decompression | {limits.FILE_BYTES / 2**30:g} GiB |",
        f"| Positions | {limits.POSITIONS:,} |",
        f"| {limits.UNLISTED_POSITIONS:,} more than it has transitions |",
        f"| The weights of a parity game | {limits.EXACT_BYTES / 2**30:g} GiB |",
        f"| {limits.ENUMERATED_PAIRS:,} strategy pairs",
        f"; {limits.ENUMERATED_POSITIONS:,} positions |",
        f"| `draw` | {limits.DRAWN_POSITIONS:,} positions",
        f"states, or {limits.MODEL_BYTES / 2**30:g} GiB |",
        f"| {limits.NESTING:,} levels, and {limits.EXPRESSION_NODES:,} nodes |",
        f"| {limits.INDUCTION_MOVES / 10**11 * 10:g}^11 steps times moves",
        f"exactly, {limits.INDUCTION_WORK / 10**13:g}·10^13 of those times bits",
        f"| {limits.COUNTER_MOVES:,} moves in the game that counts",
        f"| `--schedule` | {limits.SCHEDULED_CHOICES:,} choices |",
        f"| {limits.CONSTANT_SETS:,} sets of constants |",
    ],
)
def test_the_docs_state_the_limit(words):
    assert words in STATED
