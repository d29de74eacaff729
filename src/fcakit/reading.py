"""Opening files: contexts, and saved implications or rules."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, Unpack

import numpy as np
import polars as pl

from fcakit.context import Context
from fcakit.crosstable import CrossTable
from fcakit.errors import InputError
from fcakit.files import Location
from fcakit.formats.contexts import read_context
from fcakit.formats.saved_rules import read_rules
from fcakit.formats.source import Source, read_bytes
from fcakit.implications import Implications
from fcakit.names import Names
from fcakit.options import Limits, within
from fcakit.origin import Origin
from fcakit.rules import MEASURES, Rules, Stored
from fcakit.scaling.fitted import Scaling
from fcakit.scaling.tables import Scales, scale_table
from fcakit.setlist import SetList
from fcakit.watch import Watch

_ONLY_MENTIONED = (
    'This file lists no attributes, so "never together" concludes just those that it mentions.'
)


def read(
    path: Location,
    format: str | None = None,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    scales: Scales = None,
    missing: Sequence[str] | None = None,
    keep_missing: bool = False,
    **limits: Unpack[Limits],
) -> Context:
    """A context from any supported file, gzipped or not; "-" is standard input.

    The format is told from the content and the ending. A raw table is scaled as by
    `Context.from_table`. Where a file is ambiguous, the error names the option that settles it.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")

    def work(_: Watch) -> Context:
        source = Source(*read_bytes(path), encoding, separator, header, decimal, sheet)
        content = read_context(source, format, has_scales=bool(scales))
        del source  # its text may be as large as the table
        if not isinstance(content, CrossTable):
            return Context.of_cross_table(*scale_table(content, scales, missing, keep_missing))
        if scales:
            raise InputError("this is a context already, so it has no columns to scale.")
        return Context.of_cross_table(content)

    with naming(path):
        return within(limits, work)


def load(
    path: Location, *, encoding: str | None = None, **limits: Unpack[Limits]
) -> Implications | Rules:
    """Implications or rules that were saved, or implications typed as `a, b -> c`, one a line."""
    return within(limits, lambda _: _load(path, encoding))


def _load(path: Location, encoding: str | None) -> Implications | Rules:
    with naming(path):
        source = Source(*read_bytes(path), encoding)
        saved = read_rules(source, MEASURES)
        if saved is None:
            return Implications.parse(source.text)
        frame, header = saved
        result = _result(frame, header)
    result.complete, result.notes = header.get("complete", True), tuple(header.get("notes", ()))
    if "attributes" not in header and (frame["conclusion"].list.len() == 0).any():
        result.notes += (_ONLY_MENTIONED,)
    return result


@contextlib.contextmanager
def naming(path: Location) -> Iterator[None]:
    """Put the file's name before whatever is wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{'standard input' if path == '-' else path}: {error}") from None


def _result(frame: pl.DataFrame, header: dict[str, Any]) -> Implications | Rules:
    sides = pl.concat([frame["premise"], frame["conclusion"]])
    mentioned = sides.explode().drop_nulls().unique(maintain_order=True)
    names = Names("attribute", header.get("attributes", mentioned))
    names.find(mentioned)  # refuses a name that the header lacks
    origin = Origin(names, Scaling.from_json(header["scaling"]) if "scaling" in header else None)
    premises, conclusions = (_sets(frame[side], names) for side in ("premise", "conclusion"))
    measures = {
        name: frame[name].cast(pl.Int64 if name == "count" else pl.Float64).to_numpy()
        for name in MEASURES
        if name in frame.columns
    }
    if len(measures) == len(MEASURES):
        is_exact = measures["confidence"] == 1  # JSON has null for their infinite conviction
        measures["conviction"] = np.where(is_exact, np.inf, measures["conviction"])
        return Rules(origin, Stored(premises, conclusions, measures))
    if "confidence" in measures:
        raise InputError(f"rules need the columns {', '.join(MEASURES)}.")
    return Implications(
        origin, premises, conclusions, measures.get("count"), measures.get("support")
    )


def _sets(lists: pl.Series, names: Names) -> SetList:
    members = lists.explode().drop_nulls().cast(pl.Enum(names.series)).to_physical().to_numpy()
    return SetList.from_sizes(lists.list.len().fill_null(0).to_numpy(), members, len(names))
