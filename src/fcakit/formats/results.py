"""Results in CSV, JSON, Parquet and Excel."""

import io
import json
from typing import IO, Any

import polars as pl

from fcakit.errors import InputError, optional
from fcakit.formats.grid import guarded
from fcakit.sheet import Sheet, list_frame, text_frame

VERSION = 1
EXCEL_ROWS, EXCEL_CHARACTERS = 1_048_575, 32_767
METADATA_KEY = "fcakit"


def write_csv(sheet: Sheet, stream: IO[bytes]) -> None:
    for number, columns in enumerate(sheet.batches()):
        frame = _marked(text_frame(columns, lambda names: guarded(_escaped(names))), sheet)
        stream.write(frame.write_csv(include_header=not number).encode())


def write_json(sheet: Sheet, stream: IO[bytes]) -> None:
    """One record a line. Infinite and undefined numbers are null, as JSON has no others."""
    header = json.dumps(_header(sheet), ensure_ascii=False).removesuffix("}")
    stream.write(f'{header}, "{sheet.kind}": ['.encode())
    for number, columns in enumerate(sheet.batches()):
        records = list_frame(columns).write_ndjson().encode()[:-1].replace(b"\n", b",\n")
        stream.write((b",\n" if number else b"\n") + records)
    stream.write(b"\n]}\n")


def write_parquet(sheet: Sheet, stream: IO[bytes]) -> None:
    content = io.BytesIO()
    metadata = {METADATA_KEY: json.dumps(_header(sheet))}
    _marked(sheet.frame(), sheet).write_parquet(content, metadata=metadata)
    stream.write(content.getbuffer())


def write_excel(sheet: Sheet, stream: IO[bytes]) -> None:
    writer = optional("xlsxwriter", "excel")
    if sheet.length > EXCEL_ROWS:
        raise InputError(
            f"Excel holds {EXCEL_ROWS:,} rows, and there are {sheet.length:,}. Use CSV or Parquet."
        )
    frame = _marked(pl.concat(text_frame(columns, _escaped) for columns in sheet.batches()), sheet)
    if any((texts.str.len_chars() > EXCEL_CHARACTERS).any() for texts in frame.select(pl.col(str))):
        raise InputError(
            f"An Excel cell holds {EXCEL_CHARACTERS:,} characters, and a list of names is longer. "
            "Use CSV or Parquet."
        )
    content = io.BytesIO()
    with writer.Workbook(content, {"constant_memory": True}) as book:
        page = book.add_worksheet(sheet.kind)
        # Left to itself, the library would make formulas and links of some names.
        page.add_write_handler(str, lambda page, *cell: page.write_string(*cell))
        page.add_write_handler(float, _write_infinity)
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, frame.height, frame.width - 1)
        for place, column in enumerate(frame):
            page.set_column(place, place, 50 if column.dtype == pl.String else 15)
        page.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
        for number, row in enumerate(frame.iter_rows(), 1):
            page.write_row(number, 0, row)
    stream.write(content.getbuffer())


def _write_infinity(page: Any, row: int, column: int, value: float, *_: Any) -> Any:
    """Excel has no such number. None leaves any other to the library."""
    return page.write_string(row, column, "inf") if value == float("inf") else None


def _header(sheet: Sheet) -> dict[str, Any]:
    return {"version": VERSION, **sheet.header, "columns": list(sheet.columns(0, 0))}


def _escaped(names: pl.Series) -> pl.Series:
    return names.str.replace_all(r"([\\,]|^\s|\s$)", r"\$1")


def _marked(frame: pl.DataFrame, sheet: Sheet) -> pl.DataFrame:
    """A table has no header to say that it is incomplete, so every row says it."""
    if sheet.header["complete"]:
        return frame
    return frame.with_columns(pl.repeat(False, pl.len()).alias("complete"))
