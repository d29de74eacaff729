"""What a user says a table is: which columns make an object, and which hold items."""

import dataclasses
import fnmatch
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from fcakit.data.arrays import Ints
from fcakit.data.crosstable import CrossTable
from fcakit.data.gaps import Gaps
from fcakit.data.names import DistinctNames, Names
from fcakit.data.setlist import SetList
from fcakit.errors import InputError
from fcakit.scaling.frames import RawTable
from fcakit.scaling.values import Column, as_texts, tidied
from fcakit.words import listed, option, unknown

Columns: TypeAlias = str | int | Iterable[str | int] | None
POSITIONS = re.compile(r"([1-9]\d*)(-(\d*))?")


@dataclass(frozen=True)
class Shape:
    objects: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    skip: int = 0

    @classmethod
    def of(
        cls,
        objects: Columns = None,
        items: Columns = None,
        columns: Columns = None,
        without: Columns = None,
        skip: int = 0,
    ) -> "Shape":
        if not isinstance(skip, int) or skip < 0:
            raise InputError(f"{option('skip')} must be a number of rows, not {skip!r}.")
        one, two, three, four = (
            () if each is None else tuple(map(str, listed(each)))
            for each in (objects, items, columns, without)
        )
        return cls(one, two, three, four, skip)

    def over(self, saved: "Shape") -> "Shape":
        return dataclasses.replace(
            saved, **{name: each for name, each in vars(self).items() if each}
        )

    def trimmed(self, table: CrossTable) -> CrossTable:
        """For a table whose columns are its attributes."""
        names = list(table.attributes.all)
        unwanted = set(chosen(self.without, names, "attribute", by_position=False))
        kept = [name for name in chosen(self.columns, names) or names if name not in unwanted]
        part = table.part(np.arange(len(table.rows)), table.attributes.find(kept))
        return dataclasses.replace(part, objects=table.objects, notes=table.notes)


def matching(pattern: str, names: list[str]) -> list[str]:
    return (
        [pattern]
        if pattern in names
        else [name for name in names if fnmatch.fnmatchcase(name, pattern)]
    )


def chosen(
    patterns: Iterable[str], names: list[str], kind: str = "column", *, by_position: bool = True
) -> list[str]:
    """Each pattern is a name; or else a position from 1, a range such as 2-5 or 2-, or a glob."""
    found: list[str] = []
    for pattern in patterns:
        matches = matching(pattern, names)
        if by_position and not matches:
            matches = [name for name in names if name.casefold() == pattern.casefold()]
        if by_position and not matches and (span := POSITIONS.fullmatch(pattern)):
            matches = names[
                int(span[1]) - 1 : int(span[3] or len(names)) if span[2] else int(span[1])
            ]
        if not matches:
            raise unknown(kind, pattern, names)
        found += matches
    return list(dict.fromkeys(found))


def numbered(cells: pl.Series) -> tuple[Ints, pl.Series]:
    """Each cell's place among the distinct texts, in order of first appearance; -1 if it is empty."""
    column = Column.of(cells, trim=True)
    distinct = column.values.gather(pl.Series(column.codes).unique(maintain_order=True))
    distinct = distinct.filter(distinct != "").unique(maintain_order=True)
    return places_among(column.values, distinct)[column.codes], distinct


def places_among(texts: pl.Series, known: Any) -> Ints:
    return (
        texts.cast(pl.Enum(known), strict=False)
        .to_physical()
        .cast(pl.Int32)
        .fill_null(-1)
        .to_numpy()
    )


def item_cells(table: RawTable, columns: list[str]) -> tuple[Ints, pl.Series]:
    """The cells of some columns with their rows, row by row. A list stands for its entries."""
    rows = np.arange(table.frame.height, dtype=np.int32)
    parts: list[tuple[Ints, pl.Series]] = []
    for cells in map(table.frame.get_column, columns):
        is_list = cells.dtype == pl.List
        sizes = cells.list.len().fill_null(0).clip(1).to_numpy() if is_list else None
        flat = cells.explode() if is_list else cells
        flat = flat.fill_nan(None) if flat.dtype.is_float() else flat
        parts.append((rows if sizes is None else np.repeat(rows, sizes), as_texts(flat)))
    if table.spill is not None:
        parts.append(table.spill)
    if len(parts) == 1:
        return parts[0]
    owners, cells = (
        np.concatenate([each for each, _ in parts]),
        pl.concat(each for _, each in parts),
    )
    order = np.argsort(owners, kind="stable")
    return owners[order], cells.gather(order)


def rows_of(owners: Ints, members: Ints, length: int, universe: int) -> SetList:
    """A member of -1 is none."""
    if members.min(initial=0) < 0:
        owners, members = owners[members >= 0], members[members >= 0]
    return SetList.from_pairs(owners, members, length, universe)


@dataclass(frozen=True)
class Merger:
    """The object that each row belongs to."""

    owners: Ints
    firsts: Ints  # for each object, its first row
    names: Names

    @classmethod
    def of(cls, table: RawTable, columns: list[str]) -> "Merger":
        keys = table.frame[columns].rename(lambda name: str(columns.index(name)))
        changes = pl.any_horizontal(pl.all().ne_missing(pl.all().shift())) | (
            pl.int_range(pl.len()) == 0
        )
        is_start = keys.select(changes).to_series()  # an object's rows mostly stand together
        starts = np.flatnonzero(is_start.to_numpy())
        texts = pl.DataFrame(
            [tidied(as_texts(each)).fill_null("") for each in keys.filter(is_start)]
        )
        for column, each in zip(columns, texts, strict=True):
            if (run := each.index_of("")) is not None:
                raise InputError(
                    f"{table.place(int(starts[run]))}: column {column!r} is empty, so the row has "
                    "no object. Fill it in, or remove the row."
                )
        first_runs: Ints = np.arange(len(starts), dtype=np.int32)
        runs = first_runs
        if texts.n_unique() < len(starts):
            earliest = (
                texts.with_row_index()
                .select(pl.col("index").min().over(texts.columns))
                .to_series()
                .to_numpy()
            )
            first_runs, runs = (
                np.flatnonzero(earliest == runs),
                (np.cumsum(earliest == runs, dtype=np.int32) - 1)[earliest],
            )
        joined = texts[first_runs].select(pl.concat_str(pl.all(), separator=" / ")).to_series()
        names = (
            DistinctNames("object", joined)
            if len(columns) == 1 or joined.n_unique() == len(joined)
            else Names.mended("object", joined.to_list(), table.notes)
        )
        return cls(np.repeat(runs, np.diff(starts, append=keys.height)), starts[first_runs], names)

    def rows(self, rows: SetList) -> SetList:
        return SetList.from_pairs(
            self.owners[rows.owners], rows.members, len(self.firsts), rows.universe
        )

    def table(self, table: CrossTable) -> CrossTable:
        """A value is missing from an object if it is from all its rows."""
        gaps = table.gaps
        if gaps is not None:
            sizes = np.bincount(self.owners)
            lacks = (
                np.bincount(self.owners[gaps.objects[each]], minlength=len(sizes)) == sizes
                for each in range(len(gaps.objects))
            )
            gaps = Gaps(
                SetList.from_arrays(list(map(np.flatnonzero, lacks)), len(sizes)), gaps.columns
            )
        lines = None if table.lines is None else table.lines[self.firsts]
        return CrossTable(
            self.rows(table.rows), self.names, table.attributes, table.notes, gaps, lines
        )

    def values(self, values: dict[str, Column]) -> dict[str, Column]:
        """Those of the columns in which each object has one value."""
        return {
            name: column._replace(codes=column.codes[self.firsts])
            for name, column in values.items()
            if column.values.gather(column.codes).equals(
                column.values.gather(column.codes[self.firsts][self.owners])
            )
        }
