"""A result as plain columns, ready to be shown or written."""

import contextlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fcakit.data.arrays import Ints
from fcakit.data.names import NameSets
from fcakit.data.setlist import SetList
from fcakit.engine.forks import require_polars
from fcakit.engine.watch import Watch, current, overlooked, watch
from fcakit.errors import LimitError

Columns: TypeAlias = dict[str, NDArray[Any] | NameSets]

BATCH = 1 << 16
NAMES_EACH = 8  # rows that hold more go in smaller batches
SEPARATOR = ", "


@dataclass
class Sheet:
    kind: str  # the plural noun for its rows
    length: int
    columns: Callable[[int, int], Columns]  # of a range of rows
    names_in: Callable[[int, int], Ints]  # how many each row of a range holds
    header: dict[str, Any]  # "complete", "notes", and what else a saved result keeps
    priorities: tuple[str, ...]  # the columns that a narrow screen keeps longest
    sentences: list[tuple[str, str]] | None = None  # for people, in place of a table; with details
    ends_at_limit: bool = False  # for what is marked incomplete already
    written: int = 0

    def batches(self, rows: int | None = None) -> Iterator[Columns]:
        """At least one, so that an empty result has its columns."""
        self.written = 0
        most = rows or (BATCH // 8 if self.ends_at_limit else BATCH)
        with self.unstopped():
            first = self._next(most)
        yield first
        with contextlib.suppress(*[LimitError] * self.ends_at_limit):
            while self.written < self.length:
                watch.advance(f"Writing {self.kind}", lambda: self.written / self.length)
                yield self._next(most)

    def unstopped(self) -> AbstractContextManager[Watch]:
        """For the steps without which a sheet that ends at the limit would be no file at all."""
        return overlooked() if self.ends_at_limit else contextlib.nullcontext(current())

    def frame(self) -> pl.DataFrame:
        return pl.concat(map(list_frame, self.batches()))

    def _next(self, rows: int) -> Columns:
        start, stop = self.written, min(self.written + rows, self.length)
        fitting = np.searchsorted(np.cumsum(self.names_in(start, stop)), NAMES_EACH * rows)
        stop = min(start + int(fitting) + 1, stop)
        columns = self.columns(start, stop)
        self.written = stop
        return columns


def list_frame(columns: Columns) -> pl.DataFrame:
    """With each set as a list of names."""
    return _frame(columns, lambda column: listed_sets(column.sets, column.names.series))


def text_frame(
    columns: Columns, spell: Callable[[pl.Series], pl.Series], empty: str = ""
) -> pl.DataFrame:
    """With each set as one string, of its names as `spell` writes them."""

    def joined(column: NameSets) -> pl.Series:
        texts = joined_sets(column.sets, spell(column.names.series), SEPARATOR)
        return texts.scatter(
            np.flatnonzero(column.sets.sizes == 0), column.if_empty or empty or None
        )

    return _frame(columns, joined)


def joined_sets(sets: SetList, texts: pl.Series, separator: str) -> pl.Series:
    """Each set as one string, of its members' texts."""
    return listed_sets(sets, texts).list.join(separator)


def _frame(columns: Columns, convert: Callable[[NameSets], pl.Series]) -> pl.DataFrame:
    require_polars()

    def series(column: NDArray[Any] | NameSets) -> pl.Series:
        if isinstance(column, NameSets):
            return convert(column)
        if column.dtype == object:  # numbers that may be absent
            return pl.Series(column.tolist(), dtype=pl.Int64)
        return pl.Series(
            column.astype(np.int64) if column.dtype.kind == "i" else column, nan_to_null=True
        )

    return pl.DataFrame({name: series(column) for name, column in columns.items()})


def listed_sets(sets: SetList, names: pl.Series) -> pl.Series:
    """Each set as a list of its members' names."""
    cells = pl.DataFrame(
        {"set": pl.Series(sets.owners).set_sorted(), "names": names.gather(sets.members)}
    )
    filled = cells.group_by("set", maintain_order=True).agg("names")["names"]
    is_filled = sets.sizes > 0
    if is_filled.all():
        return filled
    return pl.concat([pl.Series([[]], dtype=filled.dtype), filled]).gather(
        is_filled.cumsum() * is_filled
    )
