"""Telling from its first rows what a grid of cells is."""

import re
from collections import Counter
from typing import Literal

import numpy as np

from fcakit.errors import at_line
from fcakit.formats.grid import Grid
from fcakit.scaling.values import BLANKS, CROSSES, FALSE_WORDS, NO_VALUE, decimal_marks
from fcakit.words import option

Kind = Literal["cross-table", "table", "baskets", "pairs", "items"]

STRAY_SHARE = 0.01
MARKS = frozenset((*CROSSES, *BLANKS))
_YEAR = re.compile(r"(19|20)\d\d")
_HEADING = re.compile(
    r"(?i)(.*[ _])?(t?id|name|object|attribute|item|product|transaction|order|"
    r"basket|customer|user|tag|feature|property)s?"
)


def has_header(
    columns: list[list[str]], kind: Kind, line: int, header: bool | None, notes: list[str]
) -> bool:
    """As the user says; or else if the first row is unlike the rest, in the way of its kind of table."""
    verdict = header if header is not None else _is_unlike(columns, kind)
    if verdict is None:
        choices = f"{option('header', True)} or {option('header', False)}"
        raise at_line(line, f"this may be a header or data. Say which with {choices}.")
    if kind in ("baskets", "pairs"):
        notes += ["Skipped the first line as a header."] * verdict
    elif header is None and not verdict:
        notes.append(
            "The first line looks like data, so columns are numbered; "
            f"{option('header', True)} says otherwise."
        )
    return verdict


def _is_unlike(columns: list[list[str]], kind: Kind) -> bool | None:
    top = [column[0] for column in columns]
    recurs = [column[0] in column[1:] for column in columns]
    if kind == "baskets":
        others = {cell for column in columns for cell in column[1:]}
        return bool(others) and is_numbered(top, others)
    if kind == "items":
        others = {cell for column in columns for cell in column[1:]}
        is_headed = not top[0] or is_numbered(top[1:], others) or any(map(_HEADING.fullmatch, top))
        return is_headed or (None if others.isdisjoint(filter(None, top)) else False)
    if kind == "pairs":
        return False if any(recurs) else any(map(_HEADING.fullmatch, top)) or None
    if not top[0]:
        return True
    if kind == "cross-table":
        marked = columns[len(columns) > 1 :]
        used = {cell.lower() for column in marked for cell in column[1:]} | {"", "0", "1"}
        return not {column[0].lower() for column in marked} <= used & MARKS
    numeric = [column for column in columns if is_numeric(column[1:])]
    over_numbers = [column[0] for column in numeric]
    are_years = [[bool(_YEAR.fullmatch(cell)) for cell in column] for column in numeric]
    if _counts_up(over_numbers) or (
        len(numeric) > 1 and all(y[0] and not all(y) for y in are_years)
    ):
        return True
    if not all(decimal_marks(cell) or cell in NO_VALUE for cell in over_numbers):
        return True
    texts = [
        flag for flag, column in zip(recurs, columns, strict=True) if not is_numeric(column[1:])
    ]
    if not texts or 2 * sum(texts) > len(texts):
        return False
    return None if over_numbers else True


def is_numbered(top: list[str], others: set[str]) -> bool:
    """Such as `0,1,2` or `Item 1,Item 2`, over cells that are none of these."""
    headings = list(filter(None, top))
    stem = re.sub(r"\d+$", "", next(iter(headings), ""))
    runs = ([f"{stem}{start + place}" for place in range(len(headings))] for start in (0, 1))
    is_taken = any(re.fullmatch(re.escape(stem) + r"\d+", cell) for cell in others)
    return len(headings) > 1 and headings in runs and not is_taken


def _counts_up(cells: list[str]) -> bool:
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 19]
    return len(numbers) == len(cells) > 2 and set(np.diff(numbers)) == {1}


def is_cross_table(grid: Grid) -> bool:
    """Crosses and blanks, perhaps after a column of names, bar a few strays that are then errors."""
    columns = [column[1:] for column in grid.sample]
    has_names = names_objects(grid, has_header=True)
    if has_names and grid.sample[0][0] and not _could_be_names(columns[0]):
        return False
    strays = [_strays(column) for column in columns[has_names:]]
    cells = len(strays) * len(columns[0])
    is_few = all(len(each) <= 1 + STRAY_SHARE * len(columns[0]) for each in strays)
    allowed = max(STRAY_SHARE * cells, len(strays) > 1 and len(columns[0]) > 2)
    has_gaps = any(cell in NO_VALUE for each in strays for cell in each)
    # Where "no" is spelt out, an empty cell is an unanswered question.
    has_gaps |= any(
        "" in column and not set(FALSE_WORDS).isdisjoint(map(str.lower, column))
        for column in columns[has_names:]
    )
    # A whole row of strays at the top is a second line of headings, which reading then reports.
    is_headed_twice = (
        len(columns[0]) > 3
        and len(strays) > 1
        and strays == [column[:1] for column in columns[has_names:]]
    )
    return is_few and (sum(map(len, strays)) <= allowed or is_headed_twice) and not has_gaps


def has_quantities(grid: Grid) -> bool:
    """Whether all columns but a first are small counts, a good part of which are 0."""
    columns = [column[1:] for column in grid.sample[1:]]
    cells = Counter(cell or "0" for column in columns for cell in column)
    return (
        len(columns) > 1
        and all(map(str.isdecimal, cells))
        and all(len(set(column) - {""}) > 2 for column in columns[:2])
        and cells["0"] > 0.3 * cells.total()
    )


def _strays(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.lower() not in MARKS]


def names_objects(grid: Grid, *, has_header: bool) -> bool:
    first = grid.sample[0]
    if has_header and not first[0]:
        return True
    return (
        len(grid.sample) > 1 and 2 * len(_strays(first[has_header:])) >= len(first[has_header:]) > 0
    )


def _could_be_names(cells: list[str]) -> bool:
    """Mostly different texts, or numbers that count the rows; not a category or a measurement."""
    if all(map(decimal_marks, filter(None, cells))):
        return _counts_up(cells)
    return len(set(cells)) > 0.7 * len(cells)


def is_numeric(cells: list[str]) -> bool:
    values = [cell for cell in cells if cell not in NO_VALUE]
    return bool(values) and all(map(decimal_marks, values))
