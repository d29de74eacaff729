"""From a raw table to a cross table."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from fcakit.data.arrays import Ints
from fcakit.data.crosstable import CrossTable
from fcakit.data.gaps import Gaps
from fcakit.data.setlist import SetList, offsets_of
from fcakit.engine.watch import watch
from fcakit.errors import InputError
from fcakit.scaling import fitting
from fcakit.scaling.fitted import FittedScale
from fcakit.scaling.frames import RawTable
from fcakit.scaling.scales import Scale
from fcakit.scaling.values import (
    ALWAYS_MISSING,
    MAYBE_MISSING,
    NO_VALUE,
    Column,
    as_texts,
    is_scalable,
)
from fcakit.words import case_notes, listed, plural, some, unknown

Scaled = tuple[FittedScale, Column]
Item = TypeVar("Item")
Done = TypeVar("Done")


def fitted(
    table: RawTable,
    wanted: dict[str, Scale],
    others: Scale | None,
    missing: Sequence[str] | None,
    keep_missing: bool,
) -> tuple[list[Scaled], tuple[str, ...]]:
    """Every column with its scale, and the texts that were read as missing values."""
    columns = _side_by_side(partial(Column.of, trim=table.lines is not None), table.frame)
    markers = _markers(columns, table) if missing is None else ("", *listed(missing))
    return [
        (dataclasses.replace(scale, keeps_missing=keep_missing and scale.missing > 0), column)
        for scale, column in _fit_all(
            [column.without(markers) for column in columns], table, wanted, others
        )
    ], markers


def reapplied(
    table: RawTable, scales: Collection[FittedScale], markers: tuple[str, ...]
) -> list[Scaled]:
    def reapply(scale: FittedScale) -> Scaled:
        column = Column.of(table.frame.get_column(scale.column), trim=table.lines is not None)
        return _reapply(scale, column.without(markers), table)

    _require(table, [scale.column for scale in scales if scale.attributes])
    return [reapply(scale) for scale in scales if scale.column in table.frame.columns]


def _require(table: RawTable, names: Iterable[str]) -> None:
    for name in names:
        if name not in table.frame.columns:
            raise unknown("column", name, table.frame.columns)


def _side_by_side(work: Callable[[Item], Done], items: Iterable[Item]) -> list[Done]:
    return list(watch.map(work, items, "Scaling columns"))


def _markers(columns: list[Column], table: RawTable) -> tuple[str, ...]:
    """The texts that mean no value in this table."""
    markers = set(ALWAYS_MISSING if table.lines is not None else ("", "nan", "NaN"))
    for column in columns if table.lines is not None else ():
        if (found := set(column.values.filter(column.values.is_in(MAYBE_MISSING)))) - markers:
            rest = column.without(NO_VALUE)
            if rest.values.count() and fitting.reading_of(rest, table, None) != "text":
                markers |= found
    return tuple(sorted(markers))


def _fit_all(
    columns: list[Column], table: RawTable, wanted: dict[str, Scale], others: Scale | None
) -> list[Scaled]:
    dtypes = table.frame.schema  # Polars builds it anew on each use

    def reading_of(column: Column) -> str | None:
        is_known = is_scalable(dtypes[column.name])
        return fitting.reading_of(column, table, wanted.get(column.name)) if is_known else None

    readings = dict(zip(table.frame.columns, _side_by_side(reading_of, columns), strict=True))
    if (labels := _label_column(columns, readings, table, wanted)) is not None:
        wanted = {**wanted, labels: Scale("labels")}
    if others is not None:
        wanted = dict.fromkeys(readings, others) | wanted
        readings = dict(zip(readings, _side_by_side(reading_of, columns), strict=True))
    alike = fitting.shared_scale(
        [
            column
            for column in columns
            if readings[column.name] == "number" and column.name not in wanted
        ],
        table,
    )

    def fit(column: Column) -> Scaled:
        name, dtype = column.name, dtypes[column.name]
        reading, scale = readings[name], wanted.get(name)
        if reading is None:
            return FittedScale(name, "ignore", reason=f"it holds values of type {dtype}"), column
        if scale is not None and scale.kind in ("labels", "ignore"):
            return FittedScale(name, scale.kind, reading, reason="as asked"), column
        column = fitting.read_as(column, reading, table)
        order = dtype.categories.to_list() if isinstance(dtype, pl.Enum) else None
        if scale is not None and scale.kind.endswith("ordinal"):
            order = table.orders.get(name, order)
        made = dataclasses.replace(
            fitting.fit(column, reading, scale or alike.get(name), order),
            is_chosen=scale is not None,
        )
        return _counting_gaps(made, column), column

    return _side_by_side(fit, columns)


def _label_column(
    columns: list[Column],
    readings: dict[str, str | None],
    table: RawTable,
    wanted: dict[str, Scale],
) -> str | None:
    """The first column that could name the objects, unless they have names."""
    # Row numbers, such as are left in a filtered frame, give way to a column of real names.
    has_labels = table.labels is not None and not all(map(str.isdecimal, table.labels[:100]))
    if (
        has_labels
        or table.is_named
        or len(columns) < 2
        or any(scale.kind == "labels" for scale in wanted.values())
    ):
        return None
    for place, column in enumerate(columns):
        reading = None if column.name in wanted else readings[column.name]
        if reading and fitting.is_label(column, reading, is_first=place == 0):
            return column.name
    return None


def _reapply(scale: FittedScale, column: Column, table: RawTable) -> Scaled:
    if not scale.attributes:
        return scale, column
    column = fitting.read_as(column, scale.reading, table)
    if scale.kind == "nominal" or (scale.reading == "text" and scale.levels):
        new = sorted(set(as_texts(column.values.drop_nulls().unique())) - set(scale.levels))
        if new and scale.kind != "nominal":
            raise InputError(
                f"Column {column.name!r} holds {some(new)}, "
                f"which its {scale.kind} scale does not order."
            )
        if new:
            table.notes.append(
                f"In column {column.name!r}, {some(new)} got no attribute: "
                "the scaling does not have it."
            )
    return _counting_gaps(scale, column), column


def _counting_gaps(scale: FittedScale, column: Column) -> FittedScale:
    # Weka's baskets have t for an item and a missing value for its lack.
    has_gaps = scale.attributes and not (scale.kind == "nominal" and scale.levels == ("t",))
    return dataclasses.replace(scale, missing=len(column.gaps()) if has_gaps else 0)


def crosses(table: RawTable, fitted: list[Scaled], markers: tuple[str, ...]) -> CrossTable:
    labels = next(
        (
            as_texts(column.values).gather(column.codes).fill_null("").to_list()
            for scale, column in fitted
            if scale.kind == "labels"
        ),
        table.labels,
    )
    used = [(scale, column) for scale, column in fitted if scale.attributes]
    names = [name for scale, _ in used for name in scale.attributes]
    widths = np.array([len(scale.attributes) for scale, _ in used], np.int64)
    watch.reserve(14 * len(used) * table.frame.height)
    firsts, sizes = np.empty((2, len(used), table.frame.height), np.int32)
    starts = offsets_of(widths).tolist()

    def spread(place: int) -> None:
        scale, column = used[place]
        first, stop = scale._ranges(column.values)
        np.take(first + starts[place], column.codes, out=firsts[place], mode="clip")
        np.take(stop - first, column.codes, out=sizes[place], mode="clip")

    _side_by_side(spread, range(len(used)))
    rows = SetList.from_sizes(sizes.sum(axis=0), _runs(firsts.T, sizes.T), len(names))
    made = CrossTable.mended(
        rows,
        labels,
        names,
        table.notes + _notes([scale for scale, _ in fitted], markers),
        table.lines,
    )
    made.attributes.orders = tuple(
        (scale.column, scale.levels) for scale, _ in used if scale.kind.endswith("ordinal")
    )
    if not any(scale.missing for scale, _ in used):
        return made
    gaps = [column.gaps() if scale.missing else np.zeros(0, np.int64) for scale, column in used]
    gaps.append(np.zeros(0, np.int64))  # that a value is missing is never unknown
    objects = SetList.from_sizes(np.array(list(map(len, gaps))), np.concatenate(gaps), len(rows))
    columns = np.repeat(np.arange(len(used)), widths)
    columns[offsets_of(widths)[1:][[scale.keeps_missing for scale, _ in used]] - 1] = len(used)
    return dataclasses.replace(made, gaps=Gaps(objects, columns))


def _runs(firsts: Ints, sizes: Ints) -> Ints:
    """The numbers of all runs, one after another."""
    if sizes.max(initial=0) <= 1:
        return firsts[sizes > 0]
    offsets = offsets_of(sizes.ravel())
    watch.reserve(24 * int(offsets[-1]))
    return np.repeat(firsts.ravel() - offsets[:-1], sizes.ravel()) + np.arange(offsets[-1])


def _notes(scales: list[FittedScale], markers: tuple[str, ...]) -> list[str]:
    left_out = [scale for scale in scales if scale.kind != "labels" and not scale.attributes]
    notes = [
        f"Left out column {scale.column!r}: {scale.reason}."
        for scale in left_out
        if scale.reason != "as asked"
    ]
    notes += case_notes([name for scale in scales for name in scale.attributes])
    notes += [
        f"Objects are named by column {scale.column!r}."
        for place, scale in enumerate(scales)
        if scale.kind == "labels" and (place or scale.reading == "number")
    ]
    if missing := sum(scale.missing for scale in scales):
        words = [marker for marker in markers if marker not in ALWAYS_MISSING]
        notes.append(
            f"{plural(missing, 'value')} missing" + (f", counting {some(words)}." if words else ".")
        )
    return notes
