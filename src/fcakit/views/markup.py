"""Plain HTML for notebooks, in which users' text stays text."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

LONGEST_CELL = 400


def clipped(cell: str) -> str:
    return cell if len(cell) <= LONGEST_CELL else cell[:LONGEST_CELL] + "…"


def html_table(heading: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        return "".join(f"<{tag}>{html.escape(clipped(str(cell)))}</{tag}>" for cell in cells)

    lines = [line("th", heading), *(line("td", row) for row in rows)]
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


def paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{html.escape(line)}</p>" for line in lines)
