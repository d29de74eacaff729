"""Opening files: contexts, and saved implications or rules."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from typing import IO, Any, Literal, Unpack

import numpy as np
import polars as pl

from fcakit.context import Context
from fcakit.data.crosstable import CrossTable
from fcakit.data.names import Names, NameSets, Selection
from fcakit.data.setlist import SetList
from fcakit.engine.checks import one_of
from fcakit.engine.options import Limits, all_or_nothing
from fcakit.errors import InputError
from fcakit.files import Location
from fcakit.formats.contexts import InputFormat, read_context
from fcakit.formats.saved_rules import read_rules
from fcakit.formats.source import Source, name_of, read_bytes
from fcakit.results.findings import MEAN_FIELDS, SHARE_FIELDS, Finding, Findings
from fcakit.results.implications import Implications
from fcakit.results.measures import MEASURES
from fcakit.results.origin import Origin
from fcakit.results.rules import Rules, Stored
from fcakit.scaling.scaling import Scales, Scaling, scale_table, shape_of
from fcakit.scaling.shapes import Columns, Shape

_ONLY_MENTIONED = (
    'This file lists no attributes, so "never together" concludes just those that it mentions.'
)


@all_or_nothing
def read(
    path: Location | IO[Any],
    format: InputFormat | None = None,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    header: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    sheet: str | None = None,
    scales: Scales = None,
    missing: Sequence[str] | None = None,
    keep_missing: bool = False,
    objects: Columns = None,
    items: Columns = None,
    columns: Columns = None,
    without: Selection | None = None,
    skip: int = 0,
    **limits: Unpack[Limits],
) -> Context:
    r"""A context from any supported file.

    Where a file is ambiguous, the error names the option that settles it.

    Parameters
    ----------
    path
        A file's name, an open file, or "-" for standard input. It may be gzipped.
    format
        By default it is told from the content and the ending.
    encoding
        Such as "latin-1"; by default UTF-8, or what a byte-order mark says.
    separator, header, decimal
        For delimited text: the character between fields, whether the first line names the columns,
        and the decimal mark. By default the content decides.
    sheet
        The sheet of a workbook; by default the first that has cells.
    scales, missing, keep_missing, objects, items, columns, without, skip
        For a raw table, as in `Context.from_table`.

    Returns
    -------
    Context
        Its `notes` say what was skipped or renamed.

    Examples
    --------
    >>> import fcakit as fca
    >>> import io
    >>> fca.read(io.StringIO("name,flies,swims\nowl,x,\nduck,x,x\n")).extent("swims")
    ('duck',)
    """
    one_of("decimal", decimal or ".", (".", ","))
    with naming(path):
        source = Source(*read_bytes(path), encoding, separator, header, decimal, sheet)
        shape = shape_of(scales, Shape.of(objects, items, columns, without, skip))
        content, shape = read_context(source, format, shape, has_scales=bool(scales))
        del source  # its text may be as large as the table
        if not isinstance(content, CrossTable):
            return Context._of(*scale_table(content, scales, missing, keep_missing, shape))
        if scales or shape.objects or shape.items:
            raise InputError("this is a context already, so it has no columns of values.")
        return Context._of(shape.trimmed(content) if shape.columns or shape.without else content)


def example() -> Context:
    """A small context to try things on: living beings and water, from Ganter and Wille.

    Returns
    -------
    Context
        Eight beings and nine attributes.

    Examples
    --------
    >>> import fcakit as fca
    >>> fca.example()
    Context(8 objects, 9 attributes, 34 crosses)
    """
    beings = "leech bream frog dog spike-weed reed bean maize".split()  # noqa: SIM905
    rows = "abg abgh abcgh acghi abdf abcdf acde acdf".split()  # noqa: SIM905
    traits = (
        "needs water,lives in water,lives on land,needs chlorophyll,two seed leaves,"
        "one seed leaf,can move,has limbs,suckles its offspring"
    )
    return Context(
        [[each in row for each in "abcdefghi"] for row in rows], beings, traits.split(",")
    )


@all_or_nothing
def load(
    path: Location | IO[Any], *, encoding: str | None = None, **limits: Unpack[Limits]
) -> Findings | Rules | Implications:
    """Open saved findings, rules or implications; or implications typed as `a, b -> c`, one a line.

    Parameters
    ----------
    path
        A file's name, an open file, or "-" for standard input.
    encoding
        Such as "latin-1"; by default UTF-8.

    Returns
    -------
    Findings, Rules or Implications
        Whichever the file holds.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.rules().save("rules.parquet")
    >>> len(fca.load("rules.parquet"))
    32
    """
    with naming(path):
        source = Source(*read_bytes(path), encoding)
        saved = read_rules(source, {*MEASURES, *SHARE_FIELDS, *MEAN_FIELDS})
        if saved is None:
            return Implications.parse(source.text)
        frame, header = saved
        result = _result(frame, header)
    result.complete, result.notes = header.get("complete", True), tuple(header.get("notes", ()))
    if "attributes" not in header and (frame["conclusion"].list.len() == 0).any():
        result.notes += (_ONLY_MENTIONED,)
    return result


@contextlib.contextmanager
def naming(path: Location | IO[Any]) -> Iterator[None]:
    """Put the file's name before whatever is wrong with it."""
    try:
        yield
    except InputError as error:
        name = "standard input" if path == "-" else name_of(path) or "the open file"
        raise type(error)(f"{name}: {error}") from None


def _result(frame: pl.DataFrame, header: dict[str, Any]) -> Findings | Rules | Implications:
    sides = pl.concat([frame["premise"], frame["conclusion"]])
    mentioned = sides.explode().drop_nulls().unique(maintain_order=True)
    names = attributes = Names("attribute", header.get("attributes", mentioned))
    if "mutual" in frame.columns:  # findings have conditions that are no attributes
        names = Names("attribute", mentioned)
    names.find(mentioned)  # refuses a name that the header lacks
    origin = Origin(
        attributes, Scaling._from_json(header["scaling"]) if "scaling" in header else None
    )
    premises, conclusions = (_sets(frame[side], names) for side in ("premise", "conclusion"))
    if "mutual" in frame.columns:
        fields = [each.name for each in dataclasses.fields(Finding)][2:]
        rows = frame.select(name for name in fields if name in frame.columns).to_dicts()
        named = (NameSets(sets, names).tuples() for sets in (premises, conclusions))
        return Findings(
            origin, [Finding._of_cells(*each) for each in zip(*named, rows, strict=True)]
        )
    measures = {
        name: frame[name].cast(pl.Int64 if name in ("count", "missing") else pl.Float64).to_numpy()
        for name in MEASURES
        if name in frame.columns
    }
    if "confidence" in measures:
        if absent := {"count", "support", "coverage"} - measures.keys():
            raise InputError(f"rules need the column {min(absent)}.")
        for name, column in measures.items():  # JSON has null for what is infinite
            if not np.isnan(MEASURES[name].if_null):
                measures[name] = np.where(
                    measures["confidence"] == 1, MEASURES[name].if_null, column
                )
        return Rules(origin, Stored(premises, conclusions, measures))
    return Implications(
        origin, premises, conclusions, measures.get("count"), measures.get("support")
    )


def _sets(lists: pl.Series, names: Names) -> SetList:
    members = lists.explode().drop_nulls().cast(pl.Enum(names.series)).to_physical().to_numpy()
    return SetList.from_sizes(lists.list.len().fill_null(0).to_numpy(), members, len(names))
