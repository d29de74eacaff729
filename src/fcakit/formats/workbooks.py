"""A sheet of a workbook as a grid of cells."""

import contextlib
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from defusedxml.ElementTree import fromstring

from fcakit.errors import InputError, optional
from fcakit.formats import grid
from fcakit.formats.delimited import SAMPLE_LINES
from fcakit.formats.source import Source
from fcakit.scaling.values import as_texts
from fcakit.words import option, some

OPENINGS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ERROR = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"[^>]*>(?:<f[^>]*/>|<f.*?</f>)?<v>([^<]*)')
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')


@contextlib.contextmanager
def workbook(source: Source) -> Iterator[Any]:
    excel = optional("fastexcel", "excel")
    try:
        yield excel.read_excel(source.data)
    except (excel.FastExcelError, zipfile.BadZipFile) as error:
        raise InputError(f"the workbook cannot be read: {str(error).splitlines()[0]}") from None


def read(source: Source) -> grid.Grid:
    with workbook(source) as book:
        if source.sheet is not None and source.sheet not in book.sheet_names:
            raise InputError(
                f"there is no sheet {source.sheet!r}; there are {some(book.sheet_names)}."
            )
        name, columns, markup = "", {}, b""
        for name in [source.sheet] if source.sheet else book.sheet_names:
            if (found := _markup(source, name)) is not None and (columns := _columns(book, name)):
                markup = found
                break
    for letters, row, error in _ERROR.findall(markup) if b't="e"' in markup else ():
        if (column := columns.get(_place(letters))) is not None and int(row) <= len(column):
            column.scatter(int(row) - 1, error.decode())
    filled = pl.DataFrame([column for column in columns.values() if column.count()])
    head = [[cell or "" for cell in row] for row in filled.head(SAMPLE_LINES).rows()]
    titles = grid.titles_in(head, filled.width)
    _fill_merged(columns, markup, titles)
    cells = pl.DataFrame(list(columns.values()))
    made = grid.tidy(cells[titles:], np.arange(titles + 1, cells.height + 1), ".", head[:titles])
    if len(book.sheet_names) > 1 and source.sheet is None:
        made.notes.append(f"Read the sheet {name!r}; {option('sheet')} picks another.")
    return made


def _columns(book: Any, name: str) -> dict[int, pl.Series]:
    """By their place in the sheet. Numbers are read apart, since their text comes rounded."""
    sheet, numbers = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind)
        for kind in ("string", "float")
    )
    columns = {}
    for info, texts, exact in zip(
        sheet.selected_columns, sheet.to_polars(), numbers.to_polars(), strict=True
    ):
        is_rounded = (texts.cast(pl.Float64, strict=False) != exact).fill_null(False)
        cells = as_texts(exact).zip_with(is_rounded, texts).alias(texts.name)
        # Excel keeps a time as a moment of its day zero, and a date as its midnight.
        cells = cells.str.strip_prefix("1899-12-31 ")
        if not cells.str.contains(r"\d \d\d:\d\d:").sum() > cells.str.ends_with(" 00:00:00").sum():
            cells = cells.str.strip_suffix(" 00:00:00")
        columns[info.absolute_index] = cells
    return columns


def _markup(source: Source, name: str) -> bytes | None:
    """A sheet's XML, which alone tells errors and merged cells; None for a chart."""
    if not source.data.startswith(OPENINGS[0]):
        return b""
    with zipfile.ZipFile(io.BytesIO(source.data)) as parts:
        if "xl/workbook.xml" not in parts.namelist():
            return b""
        sheet = next(
            each
            for each in fromstring(parts.read("xl/workbook.xml")).findall(".//{*}sheet")
            if each.get("name") == name
        )
        links = {
            each.get("Id"): each for each in fromstring(parts.read("xl/_rels/workbook.xml.rels"))
        }
        link = links[next(value for key, value in sheet.items() if key.endswith("}id"))]
        path = posixpath.normpath(posixpath.join("/xl", link.get("Target", ""))).lstrip("/")
        return parts.read(path) if link.get("Type", "").endswith("/worksheet") else None


def _fill_merged(columns: dict[int, pl.Series], markup: bytes, titles: int) -> None:
    sources = {place: np.arange(len(column)) for place, column in columns.items()}
    for left, top, right, bottom in _MERGED.findall(markup):
        first, start = _place(left), int(top) - 1
        if first in columns and titles <= start < len(columns[first]):
            for place in columns.keys() & range(first, _place(right) + 1):
                if place != first:
                    columns[place].scatter(start, columns[first][start])
                if start > titles:  # a heading that is merged downwards is no value
                    sources[place][start : int(bottom)] = start
    for place, rows in sources.items():
        columns[place] = columns[place].gather(rows)


def _place(letters: bytes) -> int:
    return sum(26**power * (letter - 64) for power, letter in enumerate(reversed(letters))) - 1
