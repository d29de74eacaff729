"""Delimited text, workbooks and Parquet: from cells to what they most likely are."""

import contextlib
import dataclasses
from typing import Any

import numpy as np
import polars as pl

from fcakit.data.crosstable import CrossTable
from fcakit.data.names import Names
from fcakit.formats import crosses, grid, guessing, parquet, readings, workbooks
from fcakit.formats.delimited import schema_of
from fcakit.formats.grid import SAMPLE_ROWS, Grid, UnevenError, names_in
from fcakit.formats.source import Source
from fcakit.scaling.frames import RawTable
from fcakit.scaling.shapes import POSITIONS, Shape
from fcakit.scaling.values import tidied
from fcakit.words import asking_which, option, plural

GUESSED_WIDTH = 12  # of a ragged file, enough to tell what it is


def grid_of(source: Source, spills_after: int = 0) -> Grid:
    is_workbook = source.data.startswith(workbooks.OPENINGS)
    return workbooks.read(source) if is_workbook else grid.from_text(source, spills_after)


def read(source: Source, kind: str | None, shape: Shape) -> tuple[CrossTable | RawTable, Shape]:
    """Without a kind, the content tells it, and perhaps the shape."""
    if source.data.startswith(parquet.OPENING):
        table = parquet.read(source)
        if kind is None and not shape.columns and (likely := readings.of_typed(_opening(table))):
            raise _unsettled(likely)
        return table, shape
    positions = [
        int(span[1]) for each in shape.objects + shape.items if (span := POSITIONS.fullmatch(each))
    ]
    try:
        cells = grid_of(source, max(positions, default=1) * bool(shape.items))
    except UnevenError as error:
        if kind is not None:
            raise
        likely = readings.readings(grid_of(source, GUESSED_WIDTH), is_ragged=True)
        if not likely[0].is_settled:
            raise asking_which(str(error), [each[:2] for each in likely]) from None
        return _as(source, likely[0], shape)
    if skipped := shape.skip or (source.header is not False and readings.extra_headers(cells)):
        cells = cells.skipping(skipped)
        cells.notes.extend(
            [f"Skipped {plural(skipped, 'more line')} of headings."] * (not shape.skip)
        )
        source = dataclasses.replace(source, header=True)
    if kind == "cross-table" or (kind is None and guessing.is_cross_table(cells)):
        return crosses.read(cells, source.header), shape
    if kind is None and not shape.columns and (likely := readings.readings(cells)):
        if not likely[0].is_settled:
            raise _unsettled(likely)
        return _as(source, likely[0], shape)
    if kind is None and guessing.has_quantities(cells):
        cells.notes.append(
            f"If the numbers are quantities, {option('scales', {'*': 'positive'})} makes each "
            "above 0 a cross."
        )
    has_names = len(positions) < len(shape.objects + shape.items)
    return _raw(
        cells,
        True if has_names and source.header is None else source.header,
        "items" if shape.items else "table",
    ), shape


def _unsettled(likely: list[readings.Reading]) -> Exception:
    choices = [each[:2] for each in (*likely, readings.TABLE)]
    return asking_which("it can be read in more than one way. Say which.", choices)


def _as(
    source: Source, reading: readings.Reading, shape: Shape
) -> tuple[CrossTable | RawTable, Shape]:
    options: dict[str, Any] = dict(reading.options)
    header = options.pop("header")
    source = dataclasses.replace(source, header=header if source.header is None else source.header)
    table, shape = read(source, "table", Shape.of(**options).over(shape))
    assert isinstance(table, RawTable)
    table.notes.append(
        f"Read each line as {reading.meaning}; {option('input_format')} says otherwise."
    )
    return table, shape


def _opening(table: RawTable) -> Grid:
    """The first rows of a typed table, as a file of text would have them."""
    columns = {}
    for column in table.frame.head(200 * SAMPLE_ROWS):
        with contextlib.suppress(pl.exceptions.PolarsError):  # lists have no text
            columns[column.name] = pl.Series([column.name]).append(column.cast(pl.String))
    cells = pl.DataFrame(columns or {"": [""]})
    return Grid(cells, np.arange(cells.height), np.arange(0), ".", [])


def _raw(grid: Grid, header: bool | None, kind: guessing.Kind) -> RawTable:
    notes, labels = list(grid.notes), None
    has_header = guessing.has_header(grid.sample, kind, grid.lines[0], header, notes)
    body, lines = grid.cells[int(has_header) :], grid.lines[int(has_header) :]
    headings = (
        tidied(pl.Series([column[0] for column in grid.sample])).to_list()
        if has_header
        else list(schema_of(body.width))
    )
    if not headings[0] and kind == "items":
        headings[0] = "id"
    elif not headings[0]:
        labels, body, headings = names_in(body[:, 0]), body[:, 1:], headings[1:]
    body.columns = list(Names.mended("column", headings, notes).all)
    spill = grid.spill and (np.searchsorted(lines, grid.spill[0]), grid.spill[1])
    return RawTable(body, labels, notes, lines, grid.decimal, spill)
