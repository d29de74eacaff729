"""Delimited text and spreadsheets as a grid of cells, before it is known what they mean."""

import contextlib
import csv
import functools
import io
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl

from fcakit.arrays import Bools, Ints
from fcakit.errors import InputError, at_line, optional
from fcakit.formats.source import Source
from fcakit.names import plural, some

SEPARATORS = ",;\t|"
SAMPLE_LINES, SAMPLE_ROWS = 60, 500
FORMULA = r"('*[=+\-@\t\r])"  # what a spreadsheet would run, after any apostrophes that guard it
_NUMBER = re.compile(r"[+-]?[\d.,]*\d([eE][+-]?\d+)?")
_DECIMAL = re.compile(r"[+-]?\d+([.,])(\d\d?|\d{4,})")  # three digits could be thousands

Schema = dict[str, type[pl.String]]


@dataclass(frozen=True)
class Grid:
    """Cells as text, or null where empty, without empty rows and columns."""

    NO_HEADER: ClassVar = (
        "The first line looks like data, so columns are numbered; --header says otherwise."
    )
    HEADER_OR_NOT: ClassVar = (
        "this may be a header or data. Say which with --header or --no-header."
    )

    cells: pl.DataFrame
    lines: Ints
    blank_lines: Ints  # those of bare separators
    decimal: str | None
    notes: list[str]

    @functools.cached_property
    def sample(self) -> list[list[str]]:
        """The first cells of each column, trimmed, from which the kind of table is told."""
        rows = self.cells.head(SAMPLE_ROWS).rows()
        return [[(cell or "").strip() for cell in column] for column in zip(*rows, strict=True)]

    @staticmethod
    def is_number(cell: str) -> bool:
        return _NUMBER.fullmatch(cell) is not None

    @staticmethod
    def counts_up(cells: list[str]) -> bool:
        numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 19]
        return len(numbers) == len(cells) > 2 and set(np.diff(numbers)) == {1}


def names_in(cells: pl.Series) -> list[str]:
    return unguarded(cells.cast(pl.String).fill_null("").str.strip_chars()).to_list()


def guarded(texts: pl.Series) -> pl.Series:
    """With an apostrophe before what a spreadsheet would take for a formula."""
    return texts.str.replace(f"^{FORMULA}", "'$1")


def unguarded(texts: pl.Series) -> pl.Series:
    return texts.str.replace(f"^'{FORMULA}", "$1")


def records(source: Source) -> Iterator[tuple[int, list[str]]]:
    """The lines that are not empty, each with its number and its fields."""
    reader = csv.reader(
        map(bytes.decode, io.BytesIO(source.utf8)),
        delimiter=separator_of(source),
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for fields in reader:
            if len(fields) > 1 or "".join(fields).strip():
                yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise at_line(
            line,
            f"the quotes do not match ({error}). "
            "Double any quote inside a quoted value, or name the separator with --separator.",
        ) from None


def separator_of(source: Source) -> str:
    """The one that parts the most lines into the same number of fields."""
    if source.separator is not None:
        separator = {"tab": "\t", "\\t": "\t"}.get(source.separator, source.separator)
        if len(separator.encode()) != 1:
            raise InputError(f"--separator must be one ASCII character, or tab; not {separator!r}.")
        return separator
    sample = re.sub(r'"[^"]*"', "", source.opening(200_000))
    lines = [line for line in sample.splitlines() if line.strip()][:SAMPLE_LINES]

    def fit(separator: str) -> tuple[int, int, bool, int]:
        trimmed = (line.rstrip("\t") if "," in line else line for line in lines)
        counts = [line.count(separator) for line in trimmed if separator in line]
        usual, lines_with_it = Counter(counts).most_common(1)[0] if counts else (0, 0)
        return len(counts), lines_with_it, separator != ",", usual

    best = max(SEPARATORS, key=fit)
    return best if 2 * fit(best)[0] >= len(lines) else ","


def from_text(source: Source) -> Grid:
    separator = separator_of(source)
    head = list(itertools.islice(records(source), SAMPLE_LINES))
    if not head:
        raise InputError("the file is empty.")
    rows = [fields for _, fields in head]
    width = Counter(map(len, rows[::-1])).most_common(1)[0][0]
    titles = _titles(rows, width)
    first_line, header = head[titles]
    if width == 1 and _looks_split(rows):
        raise at_line(first_line, "it reads as one column. Name the separator with --separator.")
    if width == len(rows) == 1:
        raise InputError("it holds a single cell, so it is no table. Try --input-format.")
    lacks_corner = len(header) == width - 1 > 0 and titles + 1 < len(rows)
    start = first_line + lacks_corner
    schema = {f"column_{place}": pl.String for place in range(width)}
    parsed = _parse_clean(source.utf8, separator, schema, start)
    cells, lines = parsed or _parse_line_by_line(source, schema, start)
    if lacks_corner:
        cells = pl.concat([pl.DataFrame([[None, *header]], schema, orient="row"), cells])
        lines = np.append(first_line, lines)
    decimal = source.decimal or _decimal_mark(rows, separator)
    return _tidied(cells, lines, decimal, rows[:titles])


def _decimal_mark(rows: list[list[str]], separator: str) -> str | None:
    """The one that the first rows show beyond doubt, or else the one that goes with the separator."""
    if separator == ",":
        return "."
    marks = {
        found[1] for row in rows for cell in row if (found := _DECIMAL.fullmatch(cell.strip()))
    }
    if len(marks) == 1:
        return marks.pop()
    return "," if separator == ";" else None


@contextlib.contextmanager
def workbook(source: Source) -> Iterator[Any]:
    excel = optional("fastexcel", "excel")
    try:
        yield excel.read_excel(source.data)
    except excel.FastExcelError as error:
        raise InputError(f"the workbook cannot be read: {str(error).splitlines()[0]}") from None


def from_workbook(source: Source) -> Grid:
    with workbook(source) as book:
        if source.sheet is not None and source.sheet not in book.sheet_names:
            raise InputError(
                f"there is no sheet {source.sheet!r}; there are {some(book.sheet_names)}."
            )
        name = source.sheet or book.sheet_names[0]
        cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    # Excel keeps a time as a moment of its day zero, and a date as its midnight.
    cells = cells.select(pl.all().str.strip_prefix("1899-12-31 ").str.strip_suffix(" 00:00:00"))
    filled = cells.select(column.name for column in cells if column.count())
    head = [[cell or "" for cell in row] for row in filled.head(SAMPLE_LINES).rows()]
    titles = _titles(head, len(head[0]) if head else 0)
    grid = _tidied(cells[titles:], np.arange(titles + 1, cells.height + 1), ".", head[:titles])
    if len(book.sheet_names) > 1 and source.sheet is None:
        grid.notes.append(f"Read the sheet {name!r}; --sheet picks another.")
    return grid


def _looks_split(rows: list[list[str]]) -> bool:
    """Whether lines read as one column fall into equal numbers of fields some other way."""
    lengths = [{len(fields[0].split(other)) for fields in rows} for other in (None, *SEPARATORS)]
    return len(rows) > 1 and any(len(each) == 1 and min(each) > 1 for each in lengths)


def _titles(rows: list[list[str]], width: int) -> int:
    """How many rows at the top are a title, a comment or empty: nothing but a first cell."""
    is_one_column = width == 2 and len(rows) > 1 and rows[1][-1].strip().lower() in ("0", "1", "x")
    if width == 1 or is_one_column:
        return 0  # one name over one column of crosses is a header

    def is_title(fields: list[str]) -> bool:
        is_remark = fields[0].startswith(("#", "%")) and len(fields) != width
        return is_remark or not "".join(fields[1:]).strip()

    titles = len(list(itertools.takewhile(is_title, rows)))
    return titles if titles < len(rows) - 1 else 0


def _parse_clean(
    text: bytes, separator: str, schema: Schema, start: int
) -> tuple[pl.DataFrame, Ints] | None:
    """By Polars, which is quick but pads short rows silently; so None if there is any doubt."""
    text = text.split(b"\n", start - 1)[-1]
    is_quoted = b'"' in text
    if is_quoted and f'{separator} "'.encode() in text:
        return None
    try:
        cells = pl.read_csv(text, has_header=False, separator=separator, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    is_blank, lines = _is_blank(cells), np.arange(start, start + cells.height)
    if not cells[:, -1].has_nulls():
        return cells, lines
    separators = text.count(separator.encode())
    if is_quoted:
        separators -= sum(
            cells.select(pl.all().str.count_matches(separator, literal=True).sum()).row(0)
        )
    if separators != (cells.width - 1) * np.count_nonzero(~is_blank):
        return None
    return cells.filter(~is_blank), lines[~is_blank]


def _parse_line_by_line(source: Source, schema: Schema, start: int) -> tuple[pl.DataFrame, Ints]:
    rows, width = [(line, fields) for line, fields in records(source) if line >= start], len(schema)
    for line, fields in rows:
        if (len(fields) < width and "".join(fields).strip()) or "".join(fields[width:]).strip():
            raise at_line(
                line,
                f"it has {plural(len(fields), 'field')}, and other lines have {width}. "
                "Quote any value that holds the separator. "
                "If each line is a basket, use --input-format baskets.",
            )
    padded = [(fields + [""] * width)[:width] for _, fields in rows]
    cells = pl.DataFrame(padded, schema, orient="row").select(pl.all().replace("", None))
    return cells, np.array([line for line, _ in rows], np.int64)


def _is_blank(cells: pl.DataFrame) -> Bools:
    if not all(map(pl.Series.has_nulls, cells)):
        return np.zeros(cells.height, bool)
    return cells.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()


def _tidied(cells: pl.DataFrame, lines: Ints, decimal: str | None, titles: list[list[str]]) -> Grid:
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
