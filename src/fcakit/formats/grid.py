"""Delimited text and spreadsheets as a grid of cells, before it is known what they mean."""

import functools
import itertools
import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fcakit.data.arrays import Bools, Ints
from fcakit.data.setlist import offsets_of
from fcakit.errors import InputError, at_line
from fcakit.formats.delimited import SAMPLE_LINES, SEPARATORS, Delimited, Fields
from fcakit.formats.source import Source
from fcakit.scaling.values import decimal_marks
from fcakit.words import option, plural, some

SAMPLE_ROWS = 500
FORMULA = r"('*[=+\-@\t\r])"  # what a spreadsheet would run, after any apostrophes that guard it


class UnevenError(InputError):
    """Lines differ in their number of fields."""


@dataclass(frozen=True)
class Grid:
    """Cells as text, or null where empty, without empty rows and columns."""

    cells: pl.DataFrame
    lines: Ints
    blank_lines: Ints  # those of bare separators
    decimal: str | None
    notes: list[str]
    spill: tuple[Ints, pl.Series] | None = None  # the cells past the last column, after their lines

    def skipping(self, rows: int) -> "Grid":
        """Without so many rows under the first, be they blank or not."""
        under = np.union1d(
            self.lines[1 : rows + 1], self.blank_lines[self.blank_lines > self.lines[0]]
        )[:rows]
        is_kept, spill = ~np.isin(self.lines, under), self.spill
        if spill is not None:
            spill = spill[0][~np.isin(spill[0], under)], spill[1].filter(~np.isin(spill[0], under))
        blank_lines = np.setdiff1d(self.blank_lines, under)
        return Grid(
            self.cells.filter(is_kept),
            self.lines[is_kept],
            blank_lines,
            self.decimal,
            self.notes,
            spill,
        )

    @functools.cached_property
    def sample(self) -> list[list[str]]:
        """The first cells of each column, trimmed, from which the kind of table is told."""
        rows = self.cells.head(SAMPLE_ROWS).rows()
        return [[(cell or "").strip() for cell in column] for column in zip(*rows, strict=True)]


def names_in(cells: pl.Series) -> list[str]:
    return unguarded(
        cells.cast(pl.String).fill_null("").str.strip_chars().str.replace_all("\u00a0", " ")
    ).to_list()


def guarded(texts: pl.Series) -> pl.Series:
    """With an apostrophe before what a spreadsheet would take for a formula."""
    return texts.str.replace(f"^{FORMULA}", "'$1")


def unguarded(texts: pl.Series) -> pl.Series:
    return texts.str.replace(f"^'{FORMULA}", "$1")


def from_text(source: Source, spills_after: int = 0) -> Grid:
    """With `spills_after`, lines may have any length, and at least so many fields get columns."""
    text = Delimited.of(source)
    opening = text.head(SAMPLE_LINES).fields()
    numbered = zip(opening.lines.tolist(), opening.rows(), strict=True)
    head = [(line, fields) for line, fields in numbered if fields[1:] or fields[0].strip()]
    if not head:
        raise InputError("the file is empty.")
    rows = [fields for _, fields in head]
    width = Counter(map(len, rows[::-1])).most_common(1)[0][0]
    is_ragged = spills_after > 0 and len(set(map(len, rows[1:]))) > 1
    titles = 0 if is_ragged and len(rows[0][0].split()) < 3 else titles_in(rows, width)
    first_line, header = head[titles]
    if is_ragged:
        return _ragged(
            text.from_line(first_line).fields(), max(len(header), spills_after), rows[:titles]
        )
    width += len(header) == width + 1 > 2 and all(header)  # most rows may lack an empty last field
    if width == 1 and _looks_split(rows):
        raise at_line(
            first_line, f"it reads as one column. Name the separator with {option('separator')}."
        )
    if width == len(rows) == 1:
        raise InputError(
            f"it holds a single cell, so it is no table. Try {option('input_format')}."
        )
    lacks_corner = len(header) == width - 1 > 0 and titles + 1 < len(rows)
    body = text.from_line(first_line + lacks_corner)
    notes: list[str] = []
    cells, lines = body.table(width) or _evened(body.fields(), width, notes)
    if lacks_corner:
        cells = pl.concat([pl.DataFrame([[None, *header]], cells.schema, orient="row"), cells])
        lines = np.append(first_line, lines)
    decimal = source.decimal or _decimal_mark(rows, text.separator)
    grid = tidy(cells, lines, decimal, rows[:titles])
    grid.notes.extend(notes)
    return grid


def _ragged(fields: Fields, width: int, titles: list[list[str]]) -> Grid:
    owners = np.repeat(np.arange(len(fields.sizes)), fields.sizes)
    is_past = np.arange(len(owners)) - offsets_of(fields.sizes)[owners] >= width
    is_past &= fields.cells.is_not_null().to_numpy()
    spill = (fields.lines[owners[is_past]], fields.cells.filter(is_past)) if is_past.any() else None
    return replace(tidy(fields.columns(width), fields.lines, ".", titles), spill=spill)


def _decimal_mark(rows: list[list[str]], separator: str) -> str | None:
    """The one that the first rows show beyond doubt, or else the one that goes with the separator."""
    if separator == ",":
        return "."
    possible = (decimal_marks(cell.strip()) for row in rows for cell in row)
    marks = {min(each) for each in possible if len(each) == 1}
    if len(marks) == 1:
        return marks.pop()
    return "," if separator == ";" else None


def _looks_split(rows: list[list[str]]) -> bool:
    """Whether lines read as one column fall into equal numbers of fields some other way."""
    lengths = [{len(fields[0].split(other)) for fields in rows} for other in (None, *SEPARATORS)]
    return len(rows) > 1 and any(len(each) == 1 and min(each) > 1 for each in lengths)


def titles_in(rows: list[list[str]], width: int) -> int:
    """How many rows at the top are a title, a comment or empty: nothing but a first cell."""
    is_one_column = width == 2 and len(rows) > 1 and rows[1][-1].strip().lower() in ("0", "1", "x")
    if width == 1 or is_one_column:
        return 0  # one name over one column of crosses is a header

    def is_title(fields: list[str]) -> bool:
        is_remark = fields[0].startswith(("#", "%")) and len(fields) != width
        return is_remark or not "".join(fields[1:]).strip()

    titles = len(list(itertools.takewhile(is_title, rows)))
    return titles if titles < len(rows) - 1 else 0


def _evened(fields: Fields, width: int, notes: list[str]) -> tuple[pl.DataFrame, Ints]:
    """A line may lack its last field, or all if it is blank, and have more if those are blank."""
    least = width - (width > 2 and fields.sizes[0] == width)
    owners = np.repeat(np.arange(len(fields.sizes)), fields.sizes)
    filled = np.flatnonzero((fields.cells.str.strip_chars().fill_null("") != "").to_numpy())
    rows = owners[filled]
    is_wrong = (fields.sizes[rows] < least) | (filled - offsets_of(fields.sizes)[rows] >= width)
    for row in rows[is_wrong][:1]:
        raise UnevenError(
            f"line {fields.lines[row]}: it has {plural(int(fields.sizes[row]), 'field')}, and "
            f"other lines have {width}. "
            "If it is a table, quote any value that holds the separator."
        )
    is_kept = fields.sizes >= least
    if len(short := fields.lines[fields.sizes == width - 1]) and least < width:
        notes.append(
            f"Took the last field as empty in {plural(len(short), 'short line')}, such as line "
            f"{short[0]}."
        )
    return fields.columns(width).filter(is_kept), fields.lines[is_kept]


def _is_blank(cells: pl.DataFrame) -> Bools:
    if not all(map(pl.Series.has_nulls, cells)):
        return np.zeros(cells.height, bool)
    return cells.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()


def tidy(cells: pl.DataFrame, lines: Ints, decimal: str | None, titles: list[list[str]]) -> Grid:
    if not cells.width:
        raise InputError("the table is empty.")
    is_blank = _is_blank(cells)
    filled = cells.filter(~is_blank) if is_blank.any() else cells
    filled = filled.select(column.name for column in filled if column.count())
    if filled.is_empty():
        raise InputError("the table is empty.")
    shown = [fields[0] for fields in titles if fields[0].strip()]
    notes = [f"Skipped the title above the header: {some(shown)}."] if shown else []
    grid = Grid(filled, lines[~is_blank], lines[is_blank], decimal, notes)
    return _without_total(grid) if _ends_in_total(filled) else grid


def _ends_in_total(cells: pl.DataFrame) -> bool:
    """Whether the last row is called a total, and some cell of it sums the numbers above."""
    label = (cells.item(-1, 0) or "").strip(": ").lower()
    if label not in ("total", "totals", "grand total", "sum") or cells.height < 4:
        return False
    numbers = cells[1:, 1:].select(pl.all().str.strip_chars().cast(pl.Float64, strict=False))
    return any(
        column[-1] and math.isclose(column[:-1].sum(), column[-1], rel_tol=1e-3)
        for column in numbers
    )


def _without_total(grid: Grid) -> Grid:
    notes = [*grid.notes, f"Skipped the totals on line {grid.lines[-1]}."]
    return Grid(grid.cells[:-1], grid.lines[:-1], grid.blank_lines, grid.decimal, notes)
