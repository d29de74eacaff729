"""Cross tables in CSV or a workbook."""

import numpy as np
import polars as pl

from fcakit.crosstable import CrossTable
from fcakit.errors import at_line
from fcakit.formats.grid import Grid, guarded, names_in
from fcakit.scaling.values import BLANKS, CROSSES, FALSE_WORDS, NO_VALUE
from fcakit.setlist import SetList

STRAY_SHARE = 0.01
CELLS_AT_ONCE = 1 << 21
_MARKS = frozenset((*CROSSES, *BLANKS))


def is_cross_table(grid: Grid) -> bool:
    """Crosses and blanks, perhaps after a column of names, bar a few strays that are then errors."""
    columns = [column[1:] for column in grid.sample]
    has_names = _has_names(grid, has_header=True)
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


def read(grid: Grid, header: bool | None) -> CrossTable:
    has_header = _has_header(grid) if header is None else header
    has_names = _has_names(grid, has_header=has_header)
    body, lines = grid.cells[int(has_header) :], grid.lines[int(has_header) :]
    marks, notes = body.get_columns()[has_names:], list(grid.notes)
    attributes = list(map(str, range(len(marks))))
    if has_header:
        attributes = names_in(pl.Series([column[0] for column in grid.sample[has_names:]]))
    elif header is None:
        notes.append(Grid.NO_HEADER)
    matrix = np.empty((len(marks), body.height), bool)
    step = CELLS_AT_ONCE // (body.height + 1) + 1
    for start in range(0, len(marks) if body.height else 0, step):
        cells = pl.concat(marks[start : start + step]).fill_null("")
        meanings = {cell: cell.strip().lower() for cell in cells.unique()}
        if strays := [cell for cell, mark in meanings.items() if mark not in _MARKS]:
            entry = int(cells.is_in(strays).arg_true()[0])
            column, row = divmod(entry, body.height)
            raise at_line(
                int(lines[row]),
                f"{cells[entry].strip()!r} in column {attributes[start + column]!r} is neither a "
                "cross (X, 1, true) nor a blank. Correct it, or read the file as a raw table with "
                "--input-format table.",
            )
        crosses = [cell for cell, mark in meanings.items() if mark in CROSSES]
        matrix[start : start + step] = cells.is_in(crosses).to_numpy().reshape(-1, body.height)
    if has_names:
        return CrossTable.mended(
            SetList.from_dense(matrix.T), names_in(body[:, 0]), attributes, notes
        )
    # Where a blank is an empty cell, a line of bare separators is an object without attributes.
    blanks = grid.blank_lines[grid.blank_lines > grid.lines[0]]
    places = np.searchsorted(lines, blanks) if any(map(pl.Series.has_nulls, marks)) else []
    rows = SetList.from_dense(np.insert(matrix.T, places, False, axis=0))
    return CrossTable.mended(rows, None, attributes, notes)


def write(table: CrossTable) -> bytes:
    """An empty corner, then 1 and 0: what the most tools read."""
    header = pl.DataFrame([[None, *guarded(table.attributes.series)]], orient="row")
    body = pl.DataFrame(table.rows.to_dense().view(np.uint8), orient="row")
    body.insert_column(0, guarded(table.objects.series).alias("object"))
    return "".join(part.write_csv(include_header=False) for part in (header, body)).encode()


def _strays(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.lower() not in _MARKS]


def _has_names(grid: Grid, *, has_header: bool) -> bool:
    first = grid.sample[0]
    if has_header and not first[0]:
        return True
    return (
        len(grid.sample) > 1 and 2 * len(_strays(first[has_header:])) >= len(first[has_header:]) > 0
    )


def _could_be_names(cells: list[str]) -> bool:
    """Mostly different texts, or numbers that count the rows; not a category or a measurement."""
    if all(map(Grid.is_number, filter(None, cells))):
        return Grid.counts_up(cells)
    return len(set(cells)) > 0.7 * len(cells)


def _has_header(grid: Grid) -> bool:
    """Unless the first row is marked just as the others are."""
    used = {cell.lower() for column in grid.sample[-len(grid.sample) + 1 :] for cell in column[1:]}
    top = [column[0].lower() for column in grid.sample[len(grid.sample) > 1 :]]
    return not grid.sample[0][0] or not set(top) <= (used | {"", "0", "1"}) & _MARKS
