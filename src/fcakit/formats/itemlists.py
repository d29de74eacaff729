"""Baskets, one a line, and object-attribute pairs."""

import re
from itertools import chain

import numpy as np
import polars as pl

from fcakit.arrays import Ints
from fcakit.crosstable import CrossTable
from fcakit.errors import InputError, at_line
from fcakit.formats.grid import Grid, records, separator_of
from fcakit.formats.source import Source
from fcakit.names import case_notes
from fcakit.scaling.values import tidied
from fcakit.setlist import SetList

_SKIPPED_HEADER = "Skipped the first line as a header."
_HEADING = re.compile(
    r"(?i)(.*[ _])?(t?id|name|object|attribute|item|product|transaction|order|"
    r"basket|customer|user|tag|feature|property)s?"
)


def read_baskets(source: Source) -> CrossTable:
    lines, notes = [fields for _, fields in records(source)], []
    if lines and lines[0][0].startswith("sep="):  # Excel's hint
        lines = lines[1:]
    separator = separator_of(source)
    if lines and all(len(fields) == 1 for fields in lines):  # whole lines in quotes
        lines = [fields[0].split(separator) for fields in lines]
    lines = [fields for fields in lines if "".join(fields).strip()]
    if source.header or (source.header is None and _has_numbered_header(lines)):
        notes.append(_SKIPPED_HEADER)
        lines = lines[1:]
    items = tidied(pl.Series(list(chain.from_iterable(lines)), dtype=pl.String))
    owners = np.repeat(np.arange(len(lines)), list(map(len, lines)))
    rows, attributes = _rows(owners, items, len(lines))
    return CrossTable.mended(rows, None, attributes, notes + case_notes(attributes))


def read_pairs(grid: Grid, header: bool | None) -> CrossTable:
    """An object with an empty second field has no attribute there."""
    if grid.cells.width != 2:
        raise InputError(
            f"pairs need two columns, object and attribute, and there are {grid.cells.width}."
        )
    cells = pl.DataFrame([tidied(column).fill_null("") for column in grid.cells])
    notes = list(grid.notes)
    has_header = _has_pair_header(cells, int(grid.lines[0])) if header is None else header
    if has_header:
        notes.append(_SKIPPED_HEADER)
    left, right = cells[int(has_header) :]
    if (row := left.index_of("")) is not None:
        problem = "the pair has no object. Fill it in, or remove the line."
        raise at_line(int(grid.lines[row + has_header]), problem)
    owners, objects = _numbered(left)
    rows, attributes = _rows(owners, right, len(objects))
    notes += case_notes(objects) + case_notes(attributes)
    return CrossTable.mended(rows, objects, attributes, notes)


def _rows(owners: Ints, items: pl.Series, objects: int) -> tuple[SetList, list[str]]:
    """With the attributes' names. An empty item is none."""
    is_item = (items != "").to_numpy()
    members, attributes = _numbered(items.filter(is_item))
    return SetList.from_pairs(owners[is_item], members, objects, len(attributes)), attributes


def _numbered(names: pl.Series) -> tuple[Ints, list[str]]:
    """Each name's place among the distinct ones, in order of first appearance."""
    distinct = names.unique(maintain_order=True)
    places = names.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32)
    return places.to_numpy(), distinct.to_list()


def _has_numbered_header(lines: list[list[str]]) -> bool:
    """Such as `0,1,2` or `Item 1,Item 2`, over baskets that have none of these."""
    if len(lines) < 2 or len(lines[0]) < 2:
        return False
    stems, numbers = zip(*(re.split(r"(\d*)$", cell.strip())[:2] for cell in lines[0]), strict=True)
    counts_up = any(
        numbers == tuple(map(str, range(start, start + len(numbers)))) for start in (0, 1)
    )
    others = {item.strip() for fields in lines[1:1000] for item in fields if item.strip()}
    return (
        counts_up
        and len(set(stems)) == 1
        and not any(re.fullmatch(re.escape(stems[0]) + r"\d+", item) for item in others)
    )


def _has_pair_header(cells: pl.DataFrame, line: int) -> bool:
    if any((column[1:] == column[0]).any() for column in cells):
        return False
    if any(_HEADING.fullmatch(cell) for cell in cells.row(0)):
        return True
    raise at_line(line, Grid.HEADER_OR_NOT)
