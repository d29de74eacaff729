"""Baskets, one a line, and object-attribute pairs."""

import itertools

import numpy as np
import polars as pl

from fcakit.data.arrays import Ints
from fcakit.data.crosstable import CrossTable
from fcakit.data.setlist import SetList
from fcakit.errors import InputError, at_line
from fcakit.formats import guessing
from fcakit.formats.delimited import Delimited, Fields
from fcakit.formats.grid import SAMPLE_ROWS, Grid
from fcakit.formats.source import Source
from fcakit.scaling.shapes import numbered, rows_of
from fcakit.scaling.values import tidied
from fcakit.words import case_notes


def read_baskets(source: Source) -> CrossTable:
    text, notes = Delimited.of(source), list[str]()
    cells, sizes, lines = text.from_line(1 + text.text.startswith(b"sep=")).fields()  # Excel's hint
    if sizes.max(initial=0) == 1:  # whole lines in quotes
        lists = cells.fill_null("").str.split(text.separator)
        cells, sizes = lists.explode(), lists.list.len().to_numpy().astype(np.int64)
    items = tidied(cells).fill_null("")
    owners = np.repeat(np.arange(len(sizes)), sizes)[(items != "").to_numpy()]
    lines = lines[np.unique(owners)]
    items, owners = items.filter(items != ""), np.cumsum(np.diff(owners, prepend=-1) > 0) - 1
    sizes = np.bincount(owners)
    head = Fields(items[: int(sizes[:SAMPLE_ROWS].sum())], sizes[:SAMPLE_ROWS], sizes).rows()
    columns = list(map(list, itertools.zip_longest(*head, fillvalue="")))
    if len(sizes) and guessing.has_header(columns, "baskets", 1, source.header, notes):
        items, owners, sizes = items[int(sizes[0]) :], owners[sizes[0] :] - 1, sizes[1:]
        lines = lines[1:]
    rows, attributes = _rows(owners, items, len(sizes))
    return CrossTable.mended(rows, None, attributes, notes + case_notes(attributes), lines)


def read_pairs(grid: Grid, header: bool | None) -> CrossTable:
    """An object with an empty second field has no attribute there."""
    if grid.cells.width != 2:
        raise InputError(
            f"pairs need two columns, object and attribute, and there are {grid.cells.width}."
        )
    cells = pl.DataFrame([tidied(column).fill_null("") for column in grid.cells])
    notes = list(grid.notes)
    has_header = guessing.has_header(grid.sample, "pairs", grid.lines[0], header, notes)
    left, right = cells[int(has_header) :]
    if (row := left.index_of("")) is not None:
        problem = "the pair has no object. Fill it in, or remove the line."
        raise at_line(int(grid.lines[row + has_header]), problem)
    owners, distinct = numbered(left)
    objects = distinct.to_list()
    rows, attributes = _rows(owners, right, len(objects))
    notes += case_notes(objects) + case_notes(attributes)
    return CrossTable.mended(rows, objects, attributes, notes)


def _rows(owners: Ints, items: pl.Series, objects: int) -> tuple[SetList, list[str]]:
    """With the attributes' names. An empty item is none."""
    members, attributes = numbered(items)
    return rows_of(owners, members, objects, len(attributes)), attributes.to_list()
