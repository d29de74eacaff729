"""Delimited text and spreadsheets as a grid of cells, before it is known what they mean."""

import contextlib
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from fcakit.arrays import Ints
from fcakit.errors import InputError, at_line, optional
from fcakit.formats.source import Source
from fcakit.names import plural, some

SEPARATORS = ",;\t|"
SAMPLE_LINES = 60
FORMULA = r"('*[=+\-@\t\r])"  # what a spreadsheet would run, after any apostrophes that guard it
_BASKETS = "If each line is a basket of items, use --input-format baskets."


@dataclass(frozen=True)
class Grid:
    """Cells as text, or null where empty, without empty rows and columns."""

    cells: pl.DataFrame
    lines: Ints
    decimal: str | None
    notes: list[str] = field(default_factory=list)
    blank_rows: Ints = field(
        default_factory=lambda: np.zeros(0, np.int64)
    )  # lines of bare separators


def guarded(texts: pl.Series) -> pl.Series:
    """With an apostrophe before what a spreadsheet would take for a formula."""
    return texts.str.replace(f"^{FORMULA}", "'$1")


def unguarded(texts: pl.Series) -> pl.Series:
    return texts.str.replace(f"^'{FORMULA}", "$1")


def records(source: Source) -> Iterator[tuple[int, list[str]]]:
    """The lines that are not empty, each with its number and its fields."""
    text = _text(source)
    reader = csv.reader(
        io.StringIO(text, newline=""),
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
            line, f"the quotes do not match ({error}). Double any quote inside a quoted value."
        ) from None


def separator_of(source: Source) -> str:
    """The one that parts the most lines into the same number of fields."""
    if source.separator is not None:
        separator = {"tab": "\t", "\\t": "\t"}.get(source.separator, source.separator)
        if len(separator.encode()) != 1:
            raise InputError(f"--separator must be one ASCII character, or tab; not {separator!r}.")
        return separator
    sample = re.sub(r'"[^"]*"', "", source.text[:200_000])
    lines = [line for line in sample.splitlines() if line.strip()][:SAMPLE_LINES]

    def fit(separator: str) -> tuple[int, int, bool, int]:
        counts = [
            line.count(separator)
            for line in lines
            if separator in line.strip("\t " + separator)
            or line.startswith(separator)
            or (line.endswith(separator) and separator != "\t")
        ]
        usual, lines_with_it = Counter(counts).most_common(1)[0] if counts else (0, 0)
        return len(counts), lines_with_it, separator != ",", usual

    best = max(SEPARATORS, key=fit)
    return best if 2 * fit(best)[0] >= len(lines) else ","


def from_text(source: Source) -> Grid:
    separator, text = separator_of(source), _text(source)
    head = list(
        itertools.islice(
            records(source if len(text) < 1 << 20 else _head(source, separator)), SAMPLE_LINES
        )
    )
    if not head:
        raise InputError("the file is empty.")
    width = Counter(len(fields) for _, fields in head[::-1]).most_common(1)[0][0]
    titles = _titles([fields for _, fields in head], width)
    (first_line, header), decimal = (
        head[titles],
        source.decimal or {",": ".", ";": ","}.get(separator),
    )
    if width == 1 and _looks_split(head):
        raise at_line(
            first_line,
            "the whole line was read as one column. Name the separator with --separator.",
        )
    lacks_corner = len(header) == width - 1 > 0 and titles + 1 < len(head)
    cells, lines = _parse(source, separator, width, first_line + lacks_corner)
    if lacks_corner:
        cells, lines = (
            pl.concat([pl.DataFrame([[None, *header]], cells.schema, orient="row"), cells]),
            np.append(first_line, lines),
        )
    return _tidied(cells, lines, decimal, [fields for _, fields in head[:titles]])


def from_workbook(source: Source) -> Grid:
    excel = optional("fastexcel", "excel")
    try:
        book = excel.read_excel(source.data)
        if source.sheet is not None and source.sheet not in book.sheet_names:
            raise InputError(
                f"there is no sheet {source.sheet!r}; there are {some(book.sheet_names)}."
            )
        name = source.sheet or book.sheet_names[0]
        cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    except excel.FastExcelError as error:
        raise InputError(f"the workbook cannot be read: {str(error).splitlines()[0]}") from None
    head = [
        [cell or "" for cell in row]
        for row in cells.select(column.name for column in cells if column.count())
        .head(SAMPLE_LINES)
        .rows()
    ]
    titles = _titles(head, len(head[0]) if head else 0)
    grid = _tidied(cells[titles:], np.arange(titles + 1, cells.height + 1), ".", head[:titles])
    if len(book.sheet_names) > 1 and source.sheet is None:
        grid.notes.append(f"Read the sheet {name!r}; --sheet picks another.")
    return grid


def _text(source: Source) -> str:
    text = source.text.removeprefix("\ufeff")
    return text if "\n" in text else text.replace("\r", "\n")


def _head(source: Source, separator: str) -> Source:
    return Source(source.text[: 1 << 20].encode(), encoding="utf-8", separator=separator)


def _looks_split(head: list[tuple[int, list[str]]]) -> bool:
    """Whether lines read as one column fall into equal numbers of fields some other way."""
    lengths = [{len(fields[0].split(other)) for _, fields in head} for other in (None, *SEPARATORS)]
    return len(head) > 1 and any(len(each) == 1 and min(each) > 1 for each in lengths)


def _titles(rows: list[list[str]], width: int) -> int:
    """How many rows at the top are a title, a comment or empty: nothing but a first cell."""

    def is_title(fields: list[str]) -> bool:
        is_remark = fields[0].startswith(("#", "%")) and len(fields) != width
        is_short = not "".join(fields[1:]).strip() and not (
            width == 2
            and len(fields) == 1
            and len(rows[0]) == 1
            and rows[1][-1].strip().lower() in ("0", "1", "x", "")
        )
        return is_remark or is_short

    titles = sum(1 for _ in itertools.takewhile(is_title, rows[:-1])) if width > 1 else 0
    return titles if titles < len(rows) - 1 else 0


def _parse(
    source: Source, separator: str, width: int, first_line: int
) -> tuple[pl.DataFrame, Ints]:
    """Polars reads a clean file. It pads short rows silently, so any doubt goes to `csv`, line by line."""
    text, schema = _text(source), {f"column_{place}": pl.String for place in range(width)}
    body = text.split("\n", first_line - 1)[-1] if first_line > 1 else text
    with contextlib.suppress(pl.exceptions.PolarsError):
        cells = pl.read_csv(body.encode(), has_header=False, separator=separator, schema=schema)
        is_blank = cells.select(pl.all_horizontal(pl.all().is_null())).to_series()
        is_full = cells.to_series(width - 1).null_count() == is_blank.sum()
        is_quoted = '"' in body
        if (
            (
                is_full
                or (
                    not is_quoted
                    and body.count(separator) == (width - 1) * (cells.height - is_blank.sum())
                )
            )
            and not (is_quoted and f'{separator} "' in body)
            and not (is_blank.any() and separator * (width - 1) in body)
        ):
            kept = np.flatnonzero(~is_blank.to_numpy())
            return cells.filter(~is_blank) if is_blank.any() else cells, kept + first_line
    rows = [(line, fields) for line, fields in records(source) if line >= first_line]
    for line, fields in rows:
        if (len(fields) < width and "".join(fields).strip()) or "".join(fields[width:]).strip():
            raise at_line(
                line,
                f"there are {plural(len(fields), 'field')} where other lines have {width}. Quote any value that holds {separator!r}. {_BASKETS}",
            )
    filled = [(fields + [""] * width)[:width] for _, fields in rows]
    return pl.DataFrame(filled, schema, orient="row").select(pl.all().replace("", None)), np.array(
        [line for line, _ in rows], np.int64
    )


def _tidied(cells: pl.DataFrame, lines: Ints, decimal: str | None, titles: list[list[str]]) -> Grid:
    if not cells.width:
        raise InputError("the table is empty.")
    is_blank = cells.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()
    filled = cells.filter(~is_blank) if is_blank.any() else cells
    filled = filled.select(column.name for column in filled if column.count())
    if filled.is_empty():
        raise InputError("the table is empty.")
    shown = [fields[0] for fields in titles if fields[0].strip()]
    notes = [f"Skipped the title above the header: {some(shown)}."] * bool(shown)
    return Grid(filled, lines[~is_blank], decimal, notes, lines[is_blank])
