"""Which reader or writer a file needs."""

import dataclasses
import functools
import gzip
import io
import os
import re
from collections.abc import Callable
from typing import Literal

import polars as pl

from fcakit.data.crosstable import CrossTable
from fcakit.data.names import Names
from fcakit.engine.checks import one_of
from fcakit.engine.forks import require_polars
from fcakit.engine.watch import watch
from fcakit.errors import InputError
from fcakit.files import Location, writing
from fcakit.formats import (
    arff,
    cex,
    crosses,
    cxt,
    fimi,
    grid,
    guessing,
    itemlists,
    json_contexts,
    slf,
    tabular,
)
from fcakit.formats.source import Source, ending_of
from fcakit.scaling.frames import RawTable, raw_table
from fcakit.words import option

InputFormat = Literal[
    "cxt", "cex", "slf", "fimi", "json", "arff", "csv", "cross-table", "table", "baskets", "pairs"
]
ContextFormat = Literal["cxt", "cex", "csv", "fimi", "json"]

MAX_DENSE_CELLS = 4_000_000_000  # for the formats that spell out every blank

_ENDINGS = {
    ".cxt": "cxt", ".ctx": "cxt", ".cex": "cex", ".slf": "slf", ".dat": "fimi", ".fimi": "fimi",
    ".json": "json", ".arff": "arff",
}  # fmt: skip
_OPENINGS = {
    "cex": r"\s*<(\?xml|ConceptualSystem)",
    "cxt": r"\s*B\s*[\r\n](.*\s+)?\d+\s+\d+\s",
    "slf": r"(?i)\s*\[lattice\]",
    "json": r'\s*(\[\s*)?\{\s*"',
    "arff": r"(?i)(\s|%.*\n)*@relation",
    "fimi": r"(?>[#%@].*\n?|[\d \r]+\n?|\n)*$",
}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WRITERS: dict[str, Callable[[CrossTable], bytes]] = {
    "cxt": cxt.write,
    "cex": cex.write,
    "csv": crosses.write,
    "fimi": fimi.write,
    "json": json_contexts.write,
}


def _grid(source: Source) -> grid.Grid:
    is_workbook = source.data.startswith(_WORKBOOKS)
    return grid.from_workbook(source) if is_workbook else grid.from_text(source)


def _tabular(source: Source, kind: str | None) -> CrossTable | RawTable:
    if not source.data.startswith(b"PAR1"):
        cells = _grid(source)
        if kind == "cross-table" or (kind is None and guessing.is_cross_table(cells)):
            return crosses.read(cells, source.header)
        if kind is None:
            guessing.refuse_lookalikes(cells)
        return tabular.read(cells, source.header)
    try:
        return raw_table(pl.read_parquet(io.BytesIO(source.data)))
    except (pl.exceptions.PolarsError, OSError):
        raise InputError("the Parquet data is damaged or cut short.") from None


READERS: dict[str, Callable[[Source], CrossTable | RawTable]] = {
    "cxt": cxt.read,
    "cex": cex.read,
    "slf": slf.read,
    "fimi": fimi.read,
    "json": json_contexts.read,
    "arff": arff.read,
    "csv": lambda source: _tabular(source, None),
    "cross-table": lambda source: _tabular(source, "cross-table"),
    "table": lambda source: _tabular(source, "table"),
    "baskets": itemlists.read_baskets,
    "pairs": lambda source: itemlists.read_pairs(_grid(source), source.header),
}


def read_context(source: Source, format: str | None, *, has_scales: bool) -> CrossTable | RawTable:
    """Scales show that a table is raw, even if it could pass for a cross table."""
    if format is None and has_scales and source.ending not in _ENDINGS:
        format = "table"
    return READERS[one_of("input_format", format or _format_of(source), InputFormat)](source)


def write_context(
    table: CrossTable, path: Location, format: str | None, *, drop_names: bool
) -> None:
    """Whatever would not read back the same is refused, which no list of special cases could ensure."""
    format = format or (_ENDINGS | {".csv": "csv"}).get(ending_of(path))
    if format not in _WRITERS:
        raise InputError(
            f"{path}: contexts are written as .cxt, .cex, .csv, .dat (fimi) or .json. "
            f"Use such an ending, or {option('format')}."
        )
    if format in ("cxt", "csv") and len(table.objects) * len(table.attributes) > MAX_DENSE_CELLS:
        raise InputError(
            f"{path}: the context has over {MAX_DENSE_CELLS:,} cells, too many for {format}. "
            "Use .dat or .json."
        )
    if drop_names:
        table = dataclasses.replace(table, objects=Names("object", len(table.objects)))
    require_polars()
    data, lost = watch.aside(lambda: _written(table, format))
    if lost is not None:
        advice = (
            f", or {option('drop_names', True)} to number the objects"
            if lost.startswith("the object")
            else ""
        )
        raise InputError(f"{path}: the {format} format cannot hold {lost}. Use .json{advice}.")
    if os.fspath(path).lower().endswith(".gz"):
        data = watch.aside(functools.partial(gzip.compress, data))
    with writing(path) as stream:
        stream.write(data)


def _written(table: CrossTable, format: str) -> tuple[bytes, str | None]:
    """The file's bytes, and in words the first thing that reading them would lose."""
    cells = len(table.objects) * len(table.attributes) * (format in ("cxt", "csv"))
    watch.reserve(4 * cells + 24 * len(table.rows.members))
    data = _WRITERS[format](table)
    watch.reserve(2 * len(data))
    try:
        written = READERS[format](Source(data, encoding="utf-8"))
    except InputError:
        return data, "this context"
    return data, table.difference(written) if isinstance(written, CrossTable) else "this context"


def _format_of(source: Source) -> str:
    """What a file opens with outranks its ending, except that bare numbers could be anything."""
    if source.data.startswith((*_WORKBOOKS, b"PAR1")):
        return "csv"
    opening = source.opening(4096)
    by_ending = _ENDINGS.get(source.ending)
    if source.ending in (".csv", ".tsv") or not opening.strip():
        return by_ending or "csv"
    matches = (name for name, pattern in _OPENINGS.items() if re.match(pattern, opening))
    by_opening = next(matches, None)
    if by_opening == "fimi":
        return by_ending or "fimi"
    return by_opening or by_ending or "csv"
