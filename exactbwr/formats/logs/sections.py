"""Dividing a log among the properties that it checks."""

import re


def sections_of(
    lines: list[str], header: re.Pattern[str], end: re.Pattern[str] | None = None
) -> list[tuple[re.Match[str], list[str]]]:
    """Each line that matches `header`, with the lines that follow it, up to the next header or an `end`."""
    sections = []
    body: list[str] = []
    for line in lines:
        if found := header.fullmatch(line):
            body = []
            sections.append((found, body))
        elif end is not None and end.fullmatch(line):
            body = []
        else:
            body.append(line)
    return sections
