"""Results in CSV, JSON, Parquet and Excel, and read back from them."""

import io
import json
from typing import IO, Any

import polars as pl

from fcakit.errors import InputError, optional
from fcakit.formats import json_contexts
from fcakit.formats.grid import guarded, separator_of, unguarded
from fcakit.formats.source import Source
from fcakit.sheet import SEPARATOR, Sheet, list_frame, text_frame

VERSION = 1
EXCEL_ROWS, EXCEL_CHARACTERS = 1_048_575, 32_767
_METADATA = "fcakit"
_SIDES = ("premise", "conclusion")


def write_csv(sheet: Sheet, stream: IO[bytes]) -> None:
    for number, columns in enumerate(sheet.batches()):
        frame = _marked(text_frame(columns, lambda names: guarded(_escaped(names))), sheet)
        stream.write(frame.write_csv(include_header=not number).encode())


def write_json(sheet: Sheet, stream: IO[bytes]) -> None:
    """One record a line. Infinite and undefined numbers are null, as JSON has no others."""
    stream.write(
        f'{json.dumps(_header(sheet), ensure_ascii=False)[:-1]}, "{sheet.kind}": ['.encode()
    )
    for number, columns in enumerate(sheet.batches()):
        records = list_frame(columns).write_ndjson().encode()[:-1].replace(b"\n", b",\n")
        stream.write((b",\n" if number else b"\n") + records)
    stream.write(b"\n]}\n")


def write_parquet(sheet: Sheet, stream: IO[bytes]) -> None:
    content = io.BytesIO()
    _marked(sheet.frame(), sheet).write_parquet(
        content, metadata={_METADATA: json.dumps(_header(sheet))}
    )
    stream.write(content.getbuffer())


def write_excel(sheet: Sheet, stream: IO[bytes]) -> None:
    writer = optional("xlsxwriter", "excel")
    if sheet.length > EXCEL_ROWS:
        raise InputError(
            f"Excel holds {EXCEL_ROWS:,} rows, and there are {sheet.length:,}. Use CSV or Parquet."
        )
    frame = _marked(pl.concat(text_frame(columns, _escaped) for columns in sheet.batches()), sheet)
    if any(
        (column.str.len_chars() > EXCEL_CHARACTERS).any()
        for column in frame
        if column.dtype == pl.String
    ):
        raise InputError(
            f"An Excel cell holds {EXCEL_CHARACTERS:,} characters, and a list of names is longer. "
            "Use CSV or Parquet."
        )
    content = io.BytesIO()
    with writer.Workbook(content, {"constant_memory": True}) as book:
        page = book.add_worksheet(sheet.kind)
        # Left to itself, the library would make formulas and links of some names.
        page.add_write_handler(str, lambda page, *cell: page.write_string(*cell))
        page.add_write_handler(
            float,
            lambda page, row, column, value, *_: (
                page.write_string(row, column, "inf") if value == float("inf") else None
            ),
        )
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, frame.height, frame.width - 1)
        for place, column in enumerate(frame):
            page.set_column(place, place, 50 if column.dtype == pl.String else 15)
        page.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
        for number, row in enumerate(frame.iter_rows(), 1):
            page.write_row(number, 0, row)
    stream.write(content.getbuffer())


def read_rules(source: Source) -> tuple[pl.DataFrame, dict[str, Any]] | None:
    """Saved implications or rules, with both sides as lists, and their header; None for other text."""
    try:
        frame, header = _frame(source)
        if frame is None:
            return None
        if header.get("version", VERSION) > VERSION:
            raise InputError("it was written by a newer fcakit.")
        if frame.schema["premise"] == pl.String:
            frame = _from_text(frame, is_guarded=not source.data.startswith(b"PK"))
        if "complete" in frame.columns:
            header["complete"] = False
        return frame.with_columns(pl.col(_SIDES).cast(pl.List(pl.String))), header
    except (pl.exceptions.PolarsError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            "these are not implications or rules as fcakit saves them "
            f"({str(error).splitlines()[0]})."
        ) from None


def _frame(source: Source) -> tuple[pl.DataFrame | None, dict[str, Any]]:
    if source.data.startswith(b"PAR1"):
        header = json.loads(pl.read_parquet_metadata(io.BytesIO(source.data)).get(_METADATA, "{}"))
        return pl.read_parquet(io.BytesIO(source.data)), header
    if source.data.startswith(b"PK\x03\x04"):
        return optional("fastexcel", "excel").read_excel(source.data).load_sheet(
            0, dtypes="string"
        ).to_polars(), {}
    if source.text.lstrip().startswith("{"):
        header = json_contexts.parse(source)
        kind = "rules" if "rules" in header else "implications"
        names = header.get("columns") or list(header[kind][0] if header[kind] else _SIDES)
        kinds = {
            name: pl.List(pl.String)
            if name in _SIDES
            else pl.Boolean
            if name == "never_together"
            else pl.Float64
            for name in names
        }
        return pl.DataFrame(header.pop(kind), kinds), header
    if (
        source.text.lstrip('"').lower().startswith("premise")
        and "conclusion" in source.text[:30].lower()
    ):
        frame = pl.read_csv(
            source.text.encode(),
            separator=separator_of(Source(source.text.partition("\n")[0].encode())),
            infer_schema=False,
        )
        return frame.rename(str.lower).filter(~pl.all_horizontal(pl.all().is_null())), {}
    return None, {}


def _from_text(frame: pl.DataFrame, *, is_guarded: bool) -> pl.DataFrame:
    def split(cells: pl.Series) -> pl.Series:
        names = (cells + SEPARATOR).fill_null("").str.extract_all(r"(?s)(\\.|[^,\\])+, ?")
        name = pl.element().str.replace(", ?$", "").str.replace_all(r"(?s)\\(.)", "$1")
        return names.list.eval(
            name.map_batches(unguarded, pl.String, is_elementwise=True) if is_guarded else name
        )

    numbers = (
        pl.exclude(*_SIDES, "never_together", "complete").str.replace(",", ".").cast(pl.Float64)
    )
    frame = frame.with_columns(numbers, *(split(frame[side]) for side in _SIDES))
    never = (
        pl.col("never_together").str.to_lowercase() == "true"
        if "never_together" in frame.columns
        else pl.col("coverage") == 0
        if "coverage" in frame.columns
        else pl.lit(False)
    )
    return frame.with_columns(
        pl.col("conclusion").list.head(
            pl.when(never).then(0).otherwise(pl.col("conclusion").list.len())
        )
    )


def _header(sheet: Sheet) -> dict[str, Any]:
    return {"version": VERSION, **sheet.header, "columns": list(sheet.columns(0, 0))}


def _escaped(names: pl.Series) -> pl.Series:
    return names.str.replace_all(r"([\\,])", r"\$1")


def _marked(frame: pl.DataFrame, sheet: Sheet) -> pl.DataFrame:
    """A table has no header to say that it is incomplete, so every row says it."""
    return (
        frame
        if sheet.header["complete"]
        else frame.with_columns(pl.repeat(False, pl.len()).alias("complete"))
    )
