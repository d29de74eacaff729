"""Cross tables in CSV or a workbook."""

import numpy as np
import polars as pl

from fcakit.data.crosstable import CrossTable
from fcakit.data.setlist import SetList
from fcakit.errors import at_line
from fcakit.formats import guessing
from fcakit.formats.grid import Grid, guarded, names_in
from fcakit.scaling.values import CROSSES
from fcakit.words import option

CELLS_AT_ONCE = 1 << 21


def read(grid: Grid, header: bool | None) -> CrossTable:
    notes = list(grid.notes)
    has_header = guessing.has_header(grid.sample, "cross-table", grid.lines[0], header, notes)
    has_names = guessing.names_objects(grid, has_header=has_header)
    body, lines = grid.cells[int(has_header) :], grid.lines[int(has_header) :]
    marks = body.get_columns()[has_names:]
    attributes = list(map(str, range(len(marks))))
    if has_header:
        attributes = names_in(pl.Series([column[0] for column in grid.sample[has_names:]]))
    matrix = np.empty((len(marks), body.height), bool)
    step = CELLS_AT_ONCE // (body.height + 1) + 1
    for start in range(0, len(marks) if body.height else 0, step):
        cells = pl.concat(marks[start : start + step]).fill_null("")
        meanings = {cell: cell.strip().lower() for cell in cells.unique()}
        if strays := [cell for cell, mark in meanings.items() if mark not in guessing.MARKS]:
            entry = int(cells.is_in(strays).arg_true()[0])
            column, row = divmod(entry, body.height)
            raise at_line(
                int(lines[row]),
                f"{cells[entry].strip()!r} in column {attributes[start + column]!r} is neither a "
                "cross (X, 1, true) nor a blank. Correct it, or read the file as a raw table with "
                f"{option('input_format', 'table')}.",
            )
        crosses = [cell for cell, mark in meanings.items() if mark in CROSSES]
        matrix[start : start + step] = cells.is_in(crosses).to_numpy().reshape(-1, body.height)
    if has_names:
        return CrossTable.mended(
            SetList.from_dense(matrix.T), names_in(body[:, 0]), attributes, notes, lines
        )
    # Where a blank is an empty cell, a line of bare separators is an object without attributes.
    blanks = grid.blank_lines[grid.blank_lines > grid.lines[0]]
    places = np.searchsorted(lines, blanks) if any(map(pl.Series.has_nulls, marks)) else []
    rows = SetList.from_dense(np.insert(matrix.T, places, False, axis=0))
    return CrossTable.mended(
        rows, None, attributes, notes, np.insert(lines, places, blanks[: len(places)])
    )


def write(table: CrossTable, *, crosses: bool = True) -> bytes:
    """An empty corner, then X or nothing, which the most tools read; or else 1 and 0."""
    header = pl.DataFrame([[None, *guarded(table.attributes.series)]], orient="row")
    body = pl.DataFrame(table.rows.to_dense(), orient="row")
    body = (
        body.select(pl.when(pl.all()).then(pl.lit("X")).name.keep())
        if crosses
        else body.cast(pl.UInt8)
    )
    body.insert_column(0, guarded(table.objects.series).alias("object"))
    return "".join(part.write_csv(include_header=False) for part in (header, body)).encode()
