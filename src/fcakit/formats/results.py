"""Results in CSV, JSON, Parquet and Excel."""

import errno
import io
import json
import shutil
import tempfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from fcakit.data.sheet import BATCH, NAMES_EACH, Columns, Sheet, list_frame, text_frame
from fcakit.engine.watch import current
from fcakit.errors import InputError, optional
from fcakit.formats.grid import guarded

VERSION = 1
EXCEL_ROWS, EXCEL_CHARACTERS = 1_048_575, 32_767
EXCEL_BATCH = 2048
METADATA_KEY = "fcakit"


def write_csv(sheet: Sheet, stream: IO[bytes]) -> None:
    for number, columns in enumerate(sheet.batches()):
        frame = _marked(text_frame(columns, lambda names: guarded(_escaped(names))), sheet)
        texts = [
            name
            for name, each in columns.items()
            if isinstance(each, np.ndarray) and each.dtype.kind == "U"
        ]
        frame = frame.with_columns(guarded(frame[name]) for name in texts)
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
    """Polars draws the batches in threads of its own, which would garble an error of ours."""
    caller, failures = current(), list[BaseException]()

    def frames(*_: object) -> Iterator[pl.DataFrame]:
        try:
            for columns in caller.stepping(sheet.batches(rows)):
                yield _marked(list_frame(columns), sheet)
        except BaseException as error:
            failures.append(error)

    schema = _marked(list_frame(sheet.columns(0, 0)), sheet).schema
    names = sheet.names_in(0, min(sheet.length, BATCH))
    rows = max(BATCH // 4, 1)  # as Polars holds a dozen batches and groups at a time
    group = rows * NAMES_EACH * len(names) // max(int(names.sum()), NAMES_EACH * len(names), 1)
    metadata = {METADATA_KEY: json.dumps(_header(sheet))}
    with tempfile.TemporaryFile() as draft:

        def sink() -> None:
            source = register_io_source(frames, schema=schema)
            source.sink_parquet(draft, metadata=metadata, row_group_size=max(group, 1))

        try:
            with sheet.unstopped() as waiting:
                waiting.aside(sink, always=True)
        except pl.exceptions.PolarsError as error:
            raise OSError(errno.EIO, str(error).splitlines()[0]) from None
        if failures:
            raise failures[0]
        draft.seek(0)
        shutil.copyfileobj(draft, stream)


def write_excel(sheet: Sheet, stream: IO[bytes]) -> None:
    writer = optional("xlsxwriter", "excel")
    if sheet.length > EXCEL_ROWS and not sheet.ends_at_limit:
        raise InputError(
            f"Excel holds {EXCEL_ROWS:,} rows, and there are {sheet.length:,}. Use CSV or Parquet."
        )
    content = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:  # the library leaves its drafts if it fails
        book = writer.Workbook(content, {"constant_memory": True, "tmpdir": folder})
        page = book.add_worksheet(sheet.kind)
        # Left to itself, the library would make formulas and links of some names.
        page.add_write_handler(str, lambda page, *cell: page.write_string(*cell))
        page.add_write_handler(float, _write_infinity)
        page.freeze_panes(1, 0)
        heading = _excel_frame(sheet.columns(0, 0), sheet)
        for place, column in enumerate(heading):
            page.set_column(place, place, 50 if column.dtype == pl.String else 15)
        page.write_row(0, 0, heading.columns, book.add_format({"bold": True}))
        frames = (_excel_frame(columns, sheet) for columns in sheet.batches(EXCEL_BATCH))
        rows = (row for frame in frames for row in frame.iter_rows())
        for number, row in zip(range(1, EXCEL_ROWS + 1), rows, strict=False):
            page.write_row(number, 0, row)
        page.autofilter(0, 0, min(sheet.written, EXCEL_ROWS), heading.width - 1)
        try:
            with sheet.unstopped() as waiting:
                waiting.aside(book.close)
        except writer.exceptions.FileCreateError as error:
            raise error.args[0] from None
    stream.write(content.getbuffer())


def _excel_frame(columns: Columns, sheet: Sheet) -> pl.DataFrame:
    frame = _marked(text_frame(columns, _escaped), sheet)
    if any((texts.str.len_chars() > EXCEL_CHARACTERS).any() for texts in frame.select(pl.col(str))):
        raise InputError(
            f"An Excel cell holds {EXCEL_CHARACTERS:,} characters, and a list of names is longer. "
            "Use CSV or Parquet."
        )
    return frame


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
