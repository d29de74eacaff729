"""Implications and rules, read back from CSV, JSON, Parquet and Excel."""

import io
import json
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from fcakit.data.setlist import SetList
from fcakit.data.sheet import listed_sets
from fcakit.errors import InputError, at_line
from fcakit.formats import json_contexts
from fcakit.formats.delimited import separator_of
from fcakit.formats.grid import unguarded
from fcakit.formats.results import METADATA_KEY, VERSION
from fcakit.formats.source import Source
from fcakit.formats.workbooks import workbook
from fcakit.scaling.values import as_numbers

RECORDS_AT_ONCE = 1 << 13
OPENING = 4096  # bytes in which the header must stand
_SIDES = ("premise", "conclusion")
_ALWAYS_FILLED = ("conclusion", "count", "never_together")
_NAME = r"(?s)(\\.|[^,\\\s])((\\.|[^,\\])*(\\.|[^,\\\s]))?"  # up to a comma, and trimmed
_FIELD = rb'(?=(.*[,;\t])? *"?%b"? *([,;\t]|\r?$))'
_CSV_HEADER = re.compile(b"(?im)^" + _FIELD % b"premise" + _FIELD % b"conclusion")

Saved = tuple[pl.DataFrame, dict[str, Any]]


def read_rules(source: Source, measures: Iterable[str]) -> Saved | None:
    """The rules, with both sides as lists, and their header; None for any other text."""
    try:
        if (saved := _open(source)) is None:
            return None
        frame, header = saved
        if header.get("version", VERSION) > VERSION:
            raise InputError("it was written by a newer fcakit.")
        if "complete" in frame.columns:
            header["complete"] = False
        numbers = [_numbers(frame[name]) for name in measures if name in frame.columns]
        return frame.with_columns(pl.col(_SIDES).cast(pl.List(pl.String)), *numbers), header
    except (pl.exceptions.PolarsError, KeyError, TypeError, AttributeError) as error:
        cause = str(error).splitlines()[0]
        problem = f"these are not implications or rules as fcakit saves them ({cause})."
        raise InputError(problem) from None


def _open(source: Source) -> Saved | None:
    if source.data.startswith(b"PAR1"):
        metadata = pl.read_parquet_metadata(io.BytesIO(source.data))
        return pl.read_parquet(io.BytesIO(source.data)), json.loads(
            metadata.get(METADATA_KEY, "{}")
        )
    if source.data.startswith(b"PK\x03\x04"):
        with workbook(source) as book:
            cells = book.load_sheet(0, dtypes="string").to_polars()
        return _from_cells(cells, 2, is_guarded=False), {}
    first = source.text.lstrip()[:1]
    if not first:  # as a failed export leaves it; any data would pass against it
        raise InputError("the file is empty.")
    if first == "{":
        return _from_json(source)
    if header := _CSV_HEADER.search(source.utf8, 0, OPENING):
        titles, text = source.utf8[: header.start()], source.utf8[header.start() :]
        separator = separator_of(Source(text.partition(b"\n")[0]))
        cells = pl.read_csv(text, separator=separator, infer_schema=False)
        return _from_cells(cells, titles.count(b"\n") + 2, is_guarded=True), {}
    return None


def _from_json(source: Source) -> Saved:
    """Records become frames as they are parsed, since dictionaries take many times the memory."""
    frames: list[pl.DataFrame] = []
    records: list[dict[str, Any]] = []

    def collect(entry: dict[str, Any]) -> dict[str, Any] | None:
        if "premise" not in entry:
            return entry
        if len(records) == RECORDS_AT_ONCE:
            frames.append(_framed(records, records[0]))
            records.clear()
        records.append(entry)
        return None

    document = json_contexts.parse(source, collect)
    frames.append(_framed(records, records[0] if records else document.get("columns", _SIDES)))
    frame = pl.concat(frames, how="diagonal")
    if (
        len(
            document.pop(
                next((kind for kind in ("findings", "rules") if kind in document), "implications")
            )
        )
        != frame.height
    ):
        raise InputError("every rule needs a premise, and only a rule can have one.")
    return frame, document


def _framed(records: list[dict[str, Any]], columns: Iterable[str]) -> pl.DataFrame:
    def series(name: str) -> pl.Series:
        cells = [record.get(name) for record in records]
        if name not in _SIDES:
            return pl.Series(
                cells, dtype=pl.Boolean if name in ("never_together", "mutual") else pl.Float64
            )
        return _name_lists(cells)

    return pl.DataFrame({name: series(name) for name in columns})


def _name_lists(cells: list[Any]) -> pl.Series:
    if set(map(type, cells)) - {list}:
        raise InputError("a premise or conclusion must be a list of names.")
    names = pl.Series(list(chain.from_iterable(cells)), dtype=pl.String)
    sizes = np.fromiter(map(len, cells), np.int64, len(cells))
    return listed_sets(SetList.from_sizes(sizes, np.arange(len(names)), len(names)), names)


def _from_cells(cells: pl.DataFrame, first_line: int, *, is_guarded: bool) -> pl.DataFrame:
    cells = cells.rename(lambda name: name.strip().lower().replace(" ", "_"))
    is_blank = pl.all_horizontal(pl.all().fill_null("").str.strip_chars() == "")
    for name in _ALWAYS_FILLED:
        if name in cells.columns:
            is_stray = cells.select(pl.col(name).is_null() & ~is_blank).to_series()
            if (row := is_stray.index_of(True)) is not None:
                problem = f"this row has no {name}, so it is cut short or is no rule."
                raise at_line(first_line + row, problem)
    if len(cells) and cells["conclusion"].fill_null("[]").str.contains(r"^\[('.*')?\]$").all():
        raise InputError("its cells are lists as Python prints them. Write rules with save().")
    cells = cells.filter(~is_blank)
    frame = cells.with_columns(_names(cells[side], is_guarded) for side in _SIDES)
    conclusion = pl.col("conclusion")
    return frame.with_columns(
        conclusion=pl.when(_never_together(frame))
        .then(conclusion.list.head(0))
        .otherwise(conclusion)
    )


def _numbers(cells: pl.Series) -> pl.Series:
    """As they were written, or as a spreadsheet with decimal commas saved them again."""
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars()
        if cells.str.contains(",", literal=True).any():
            return as_numbers(cells, ",", cells.name).fill_null(np.nan)
    return cells.cast(pl.Float64)


def _names(cells: pl.Series, is_guarded: bool) -> pl.Series:
    name = pl.element()
    if is_guarded:
        name = name.map_batches(unguarded, pl.String, is_elementwise=True)
    unescaped = name.str.replace_all(r"(?s)\\(.)", "$1")
    return cells.fill_null("").str.extract_all(_NAME).list.eval(unescaped)


def _never_together(frame: pl.DataFrame) -> pl.Expr:
    """Told from the other columns, since an attribute might be called "never together"."""
    if "never_together" in frame.columns:
        return pl.col("never_together").str.strip_chars().str.to_lowercase() == "true"
    return pl.lit(_numbers(frame["coverage"]) == 0 if "coverage" in frame.columns else False)
