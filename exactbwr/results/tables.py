"""Results as tables in a notebook. Users' text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

ROWS = 20  # of a long table


def html_table(headings: Sequence[str], rows: Iterable[Sequence[str]], caption: str = "", total: int = 0) -> str:
    """`total` counts the rows before they were abridged."""
    lines = [_row("th", headings), *(_row("td", row) for row in rows)]
    if total >= len(lines):
        lines.append(_row("td", [f"... and {total - len(lines) + 1:,} more"]))
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in caption.splitlines() if line)
    return f'<div class="tex2jax_ignore mathjax_ignore">{paragraphs}<table>{"".join(lines)}</table></div>'


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
