"""Scaling a table of any shape: its plain columns, its items, and the merging of its rows."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from fcakit.data.arrays import Ints
from fcakit.data.crosstable import CrossTable
from fcakit.data.gaps import Gaps
from fcakit.data.names import Names
from fcakit.data.setlist import SetList
from fcakit.errors import InputError
from fcakit.scaling import shapes, tables
from fcakit.scaling.fitted import FittedScale
from fcakit.scaling.frames import RawTable
from fcakit.scaling.scales import Scale
from fcakit.scaling.shapes import Merger, Shape, chosen
from fcakit.scaling.values import ALWAYS_MISSING, Column, as_texts
from fcakit.words import case_notes, listed, option, some

MOST_LEFT_OUT = 8  # columns named in a note


class Shaped(NamedTuple):
    table: CrossTable
    scales: list[FittedScale]
    markers: tuple[str, ...]
    values: dict[str, Column]

    def attributes_by_column(self) -> dict[str, tuple[str, ...]]:
        """Of the columns that can be left out by name."""
        return {scale.column: scale.attributes for scale in self.scales if scale.kind != "items"}


def afresh(
    table: RawTable,
    shape: Shape,
    scales: Mapping[str, Scale | str],
    missing: Sequence[str] | None,
    keep_missing: bool,
) -> Shaped:
    names = table.frame.columns
    keys, items = _keys_and_items(shape, names)
    patterns = sorted(
        map(str, scales), key=lambda each: (each != "*", each in names)
    )  # a name outranks a glob
    given = {str(name): Scale._of(scale) for name, scale in scales.items()}
    wanted = {
        name: given[pattern]
        for pattern in patterns
        if pattern != "*"
        for name in chosen([pattern], names, by_position=False)
    }
    kept = {*wanted, *(chosen(shape.columns, names) or (() if items else names))} - {*keys, *items}
    if left_out := [
        name for name in names if items and not shape.columns and name not in {*kept, *keys, *items}
    ]:
        table.notes.append(
            f"Left out {some(left_out, MOST_LEFT_OUT)}; {option('columns')} keeps a column beside "
            "the items."
        )
    splits = {name: scale for name, scale in wanted.items() if scale.kind == "split"}
    if items and (first := wanted.get(items[0])) and first.kind == "split":
        kinds = [FittedScale(items[0], "items", separator=str((first.values or ";")[0]))]
    else:
        kinds = [FittedScale(name, "items") for name in items[:1]]
    kinds += [
        FittedScale(name, "split", separator=str((scale.values or ";")[0]))
        for name, scale in splits.items()
        if name in kept
    ]
    plain = _only(
        table, [name for name in names if name in kept - splits.keys()], is_named=bool(keys)
    )
    wanted = {name: scale for name, scale in wanted.items() if name in plain.frame.columns}
    fitted, markers = tables.fitted(plain, wanted, given.get("*"), missing, keep_missing)
    made = _assembled(
        table,
        shape,
        plain,
        (fitted, kinds, markers),
        ("", *listed(missing)) if missing is not None else ALWAYS_MISSING,
    )
    chosen(
        shape.without,
        [*made.table.attributes.all, *made.attributes_by_column()],
        "attribute or column",
        by_position=False,
    )  # refuses a slip
    return _without(made, shape)


def again(
    table: RawTable, shape: Shape, scales: list[FittedScale], markers: tuple[str, ...]
) -> Shaped:
    kinds = [scale for scale in scales if scale.kind in ("items", "split")]
    plain = _only(table, table.frame.columns, is_named=bool(shape.objects))
    fitted = tables.reapplied(plain, [scale for scale in scales if scale not in kinds], markers)
    return _without(_assembled(table, shape, plain, (fitted, kinds, markers), markers), shape)


def _keys_and_items(shape: Shape, names: list[str]) -> tuple[list[str], list[str]]:
    keys = chosen(shape.objects, names)
    return keys, [name for name in chosen(shape.items, names) if name not in keys]


def _only(table: RawTable, columns: list[str], *, is_named: bool) -> RawTable:
    frame = table.frame[columns] if columns else pl.DataFrame(height=table.frame.height)
    return dataclasses.replace(
        table, frame=frame, labels=None if is_named else table.labels, is_named=is_named
    )


def _assembled(
    table: RawTable,
    shape: Shape,
    plain: RawTable,
    parts: tuple[list[tables.Scaled], list[FittedScale], tuple[str, ...]],
    blanks: Sequence[str],
) -> Shaped:
    (fitted, kinds, markers), names = parts, table.frame.columns
    keys, items = _keys_and_items(shape, names)
    if table.spill is not None and names[-1] not in items:
        raise InputError(
            f"{table.place(int(table.spill[0][0]))}: it has more fields than the first line. If "
            f"they are items, end {option('items')} with the last column, as 2- does."
        )
    made = tables.crosses(plain, fitted, markers)
    values = {scale.column: column for scale, column in fitted if scale.attributes}
    scales, merger = [scale for scale, _ in fitted], Merger.of(table, keys) if keys else None
    if merger is not None:
        made, values = merger.table(made), merger.values(values)
    for kind in kinds:
        source = table if kind.kind == "items" else dataclasses.replace(table, spill=None)
        owners, cells = shapes.item_cells(
            source, items if kind.kind == "items" else chosen([kind.column], names)
        )
        if kind.separator:
            lists = as_texts(cells).fill_null("").str.split(kind.separator)
            owners, cells = np.repeat(owners, lists.list.len().to_numpy()), lists.explode()
        notes: list[str] = []
        scale, members = _levelled(kind, cells, blanks, notes)
        rows = shapes.rows_of(
            merger.owners[owners] if merger else owners, members, len(made.rows), len(scale.levels)
        )
        made = _beside(made, rows, scale.attributes, notes)
        scales.append(scale)
    return Shaped(made, scales, markers, values)


def _levelled(
    scale: FittedScale, cells: pl.Series, blanks: Sequence[str], notes: list[str]
) -> tuple[FittedScale, Ints]:
    """The scale with its items, unless it has them already, and each cell's place among them."""
    members, distinct = shapes.numbered(cells)
    present = distinct.filter(~distinct.is_in(list(blanks))).to_list()
    if not scale.is_chosen:
        scale = dataclasses.replace(scale, levels=tuple(present), is_chosen=True)
        notes += case_notes(present)
    elif new := sorted(set(present) - set(scale.levels)):
        notes.append(f"{some(new)} got no attribute: the scaling does not have it.")
    return scale, np.append(shapes.places_among(distinct, scale.levels), np.int32(-1))[members]


def _beside(table: CrossTable, rows: SetList, names: Sequence[str], notes: list[str]) -> CrossTable:
    width, gaps = table.rows.universe, table.gaps
    if width:
        rows = SetList(rows.offsets, rows.members + np.int32(width), width + rows.universe).union(
            table.rows
        )
    if gaps is not None:  # its last column has no gaps
        gaps = Gaps(
            gaps.objects, np.append(gaps.columns, np.full(len(names), len(gaps.objects) - 1))
        )
    attributes = Names.mended("attribute", [*table.attributes.all, *names], notes)
    return CrossTable(rows, table.objects, attributes, (*table.notes, *notes), gaps, table.lines)


def _without(made: Shaped, shape: Shape) -> Shaped:
    names = list(made.table.attributes.all)
    of_column = made.attributes_by_column()
    present = tuple(
        name
        for each in shape.without
        for name in of_column.get(each) or shapes.matching(each, names)
    )
    if not present:
        return made
    table = Shape(without=present).trimmed(made.table)
    # A column that has lost an attribute can no longer stand for all its values.
    whole = {
        scale.column
        for scale in made.scales
        if table.attributes.positions.keys() >= set(scale.attributes)
    }
    return made._replace(
        table=table, values={name: each for name, each in made.values.items() if name in whole}
    )
