"""A result as plain columns, ready to be shown or written."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fcakit.names import NameSets
from fcakit.setlist import SetList

Columns: TypeAlias = dict[str, NDArray[Any] | NameSets]

BATCH = 1 << 16
SEPARATOR = ", "


@dataclass(frozen=True)
class Sheet:
    kind: str  # the plural noun for its rows
    length: int
    columns: Callable[[int, int], Columns]  # of a range of rows
    header: dict[str, Any]  # "complete", "notes", and what else a saved result keeps

    def batches(self) -> Iterator[Columns]:
        """At least one, so that an empty result has its columns."""
        for start in range(0, max(self.length, 1), BATCH):
            yield self.columns(start, min(start + BATCH, self.length))

    def frame(self) -> pl.DataFrame:
        return pl.concat(map(list_frame, self.batches()))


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
    def series(column: NDArray[Any] | NameSets) -> pl.Series:
        if isinstance(column, NameSets):
            return convert(column)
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
