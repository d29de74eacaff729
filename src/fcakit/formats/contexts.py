"""Which reader or writer a file needs."""

import dataclasses
import functools
import gzip
import os
import re
from collections.abc import Callable
from typing import Literal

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
    itemlists,
    json_contexts,
    parquet,
    slf,
    tabular,
    workbooks,
)
from fcakit.formats.source import Source, ending_of
from fcakit.scaling.frames import RawTable
from fcakit.scaling.shapes import Shape
from fcakit.words import option

InputFormat = Literal[
    "cxt", "cex", "slf", "fimi", "json", "arff", "csv", "cross-table", "table", "baskets", "pairs"
]
ContextFormat = Literal["cxt", "cex", "csv", "binary-csv", "fimi", "json"]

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
    "fimi": r"(?>[#%@].*\n?|[\d ]+:\d+:[\d ]+ [\d \r]*\n?|(?:\d+ |-1 )+-2\s*|[\d \r]+\n?|\n)*$",
}
_DENSE = ("cxt", "csv", "binary-csv")
_KINDS = {"csv": None, "cross-table": "cross-table", "table": "table"}
_WRITERS: dict[str, Callable[[CrossTable], bytes]] = {
    "cxt": cxt.write,
    "cex": cex.write,
    "csv": crosses.write,
    "binary-csv": functools.partial(crosses.write, crosses=False),
    "fimi": fimi.write,
    "json": json_contexts.write,
}


READERS: dict[str, Callable[[Source], CrossTable | RawTable]] = {
    "cxt": cxt.read,
    "cex": cex.read,
    "slf": slf.read,
    "fimi": fimi.read,
    "json": json_contexts.read,
    "arff": arff.read,
    "csv": lambda source: tabular.read(source, None, Shape())[0],
    "baskets": itemlists.read_baskets,
    "pairs": lambda source: itemlists.read_pairs(tabular.grid_of(source), source.header),
}


def read_context(
    source: Source, format: str | None, shape: Shape, *, has_scales: bool
) -> tuple[CrossTable | RawTable, Shape]:
    """Scales, objects or items show that a table is raw, even if it could pass for something else."""
    if format is None and has_scales and source.ending not in _ENDINGS:
        format = "table"
    format = one_of("input_format", format or _format_of(source), InputFormat)
    if (shape.objects or shape.items) and format in ("csv", "baskets", "pairs", "fimi"):
        if format == "fimi":
            source = dataclasses.replace(source, separator=" ", header=bool(source.header))
        format = "table"
    if format in _KINDS:
        return tabular.read(source, _KINDS[format], shape)
    return READERS[format](source), shape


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
    if format in _DENSE and len(table.objects) * len(table.attributes) > MAX_DENSE_CELLS:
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
    cells = len(table.objects) * len(table.attributes) * (format in _DENSE)
    watch.reserve(4 * cells + 24 * len(table.rows.members))
    data = _WRITERS[format](table)
    watch.reserve(2 * len(data))
    try:
        written = READERS[format.removeprefix("binary-")](Source(data, encoding="utf-8"))
    except InputError:
        return data, "this context"
    return data, table.difference(written) if isinstance(written, CrossTable) else "this context"


def _format_of(source: Source) -> str:
    """What a file opens with outranks its ending, except that bare numbers could be anything."""
    if source.data.startswith((*workbooks.OPENINGS, parquet.OPENING)):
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
