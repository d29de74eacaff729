"""Raw tables in CSV or a workbook, and telling them from what only looks like one."""

import re
from collections import Counter

from fcakit.errors import InputError, at_line
from fcakit.formats.grid import Grid, names_in
from fcakit.names import Names
from fcakit.scaling.frames import RawTable
from fcakit.scaling.values import NO_VALUE

_YEAR = re.compile(r"(19|20)\d\d")


def read(grid: Grid, header: bool | None) -> RawTable:
    has_header = _has_header(grid) if header is None else header
    body, notes, labels = grid.cells[int(has_header) :], list(grid.notes), None
    headings = [f"column_{place + 1}" for place in range(body.width)]
    if has_header:
        headings = [column[0] for column in grid.sample]
    elif header is None:
        notes.append(Grid.NO_HEADER)
    if not headings[0]:
        labels, body, headings = names_in(body[:, 0]), body[:, 1:], headings[1:]
    body.columns = list(Names.mended("column", headings, notes).all)
    return RawTable(body, labels, notes, grid.lines[int(has_header) :], grid.decimal)


def refuse_lookalikes(grid: Grid) -> None:
    """Baskets of equal length and pairs would be scaled into nonsense."""
    columns = [column[1:] for column in grid.sample]
    rows = [[cell for cell in row if cell] for row in zip(*columns, strict=True)]
    spread = Counter(cell for column in columns for cell in set(column) - {""})
    is_shared = 2 * sum(number for number in spread.values() if number > 1) > spread.total()
    has_no_repeats = all(len(set(row)) == len(row) for row in rows)
    if len(rows) > 2 and is_shared and has_no_repeats and not _is_numeric(list(spread)):
        raise InputError(
            "the same values stand in different columns, as items of baskets do. "
            "Use --input-format baskets, or --input-format table."
        )
    if len(columns) == 2 and len(set(grid.sample[0])) < len(grid.sample[0]):
        could_be_items = not _is_numeric(columns[1]) or all(map(str.isdecimal, spread))
        is_measured = _is_numeric(columns[0]) and not all(map(str.isdecimal, columns[0]))
        if could_be_items and not is_measured and 2 * len(set(map(tuple, rows))) > len(rows):
            raise InputError(
                "two columns may be object-attribute pairs, baskets or a table. "
                "Say which: --input-format pairs, baskets or table."
            )


def _is_numeric(cells: list[str]) -> bool:
    values = [cell for cell in cells if cell not in NO_VALUE]
    return bool(values) and all(map(Grid.is_number, values))


def _is_headed_by_years(grid: Grid) -> bool:
    numeric = [column for column in grid.sample if _is_numeric(column[1:])]
    are_years = [[bool(_YEAR.fullmatch(cell)) for cell in column] for column in numeric]
    return len(numeric) > 1 and all(column[0] and not all(column) for column in are_years)


def _has_header(grid: Grid) -> bool:
    """A heading differs from its column: it is text over numbers, or a text that does not recur."""
    over_numbers = [column[0] for column in grid.sample if _is_numeric(column[1:])]
    texts = [column for column in grid.sample if not _is_numeric(column[1:])]
    if not grid.sample[0][0] or Grid.counts_up(over_numbers) or _is_headed_by_years(grid):
        return True
    if not all(Grid.is_number(cell) or cell in NO_VALUE for cell in over_numbers):
        return True
    if not texts or 2 * sum(column[0] in column[1:] for column in texts) > len(texts):
        return False
    if over_numbers:
        raise at_line(int(grid.lines[0]), Grid.HEADER_OR_NOT)
    return True
