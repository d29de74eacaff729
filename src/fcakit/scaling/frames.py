"""Raw tables, whichever library or file they come from."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from fcakit.data.arrays import Ints
from fcakit.data.names import Names
from fcakit.engine.forks import require_polars
from fcakit.errors import InputError, optional

PANDAS_INDEX = "__index_level_0__"


@dataclass(frozen=True)
class RawTable:
    frame: pl.DataFrame
    labels: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    lines: Ints | None = None  # for a file of text, each row's line; types are then inferred
    decimal: str | None = "."  # what a comma or point means where both readings fit; None: unknown
    spill: tuple[Ints, pl.Series] | None = None  # the cells past the last column, after their rows
    orders: dict[str, list[str]] = field(default_factory=dict)  # the values that a file declares
    is_named: bool = False  # whether other columns name the objects

    def skipping(self, rows: int) -> "RawTable":
        """A file of text has lost those rows already, before its kind was told."""
        if not rows or self.lines is not None:
            return self
        return replace(self, frame=self.frame[rows:], labels=self.labels and self.labels[rows:])

    def place(self, row: int) -> str:
        return f"row {row}" if self.lines is None else f"line {self.lines[row]}"


def raw_table(table: Any) -> RawTable:
    return RawTable(*as_polars(table))


def as_polars(table: Any) -> tuple[pl.DataFrame, list[str] | None]:
    """The table, and the labels of a pandas index that is more than the positions."""
    require_polars()
    if isinstance(table, pl.DataFrame):
        return _without_index(table)
    import narwhals

    Names("column", getattr(table, "column_names", None) or getattr(table, "columns", ()))
    try:
        frame = narwhals.from_native(table, eager_only=True)
    except TypeError:
        raise InputError(
            f"A pandas, Polars or Arrow table is needed, not {type(table).__name__}."
        ) from None
    index = narwhals.maybe_get_index(frame)
    if index is None:
        return _without_index(frame.to_polars())
    optional("pyarrow", "pandas")
    columns = {str(name): _from_pandas(column) for name, column in table.items()}
    is_plain = index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
    labels = None if is_plain else list(map(str, index))
    return pl.DataFrame(columns or None, height=len(index)), labels


def _without_index(frame: pl.DataFrame) -> tuple[pl.DataFrame, list[str] | None]:
    """Arrow and Parquet keep a pandas index as a column."""
    if PANDAS_INDEX not in frame.columns:
        return frame, None
    return frame.drop(PANDAS_INDEX), list(map(str, frame[PANDAS_INDEX]))


def _from_pandas(column: Any) -> pl.Series:
    if column.dtype.name.startswith("Sparse"):
        column = column.sparse.to_dense()
    if getattr(column.dtype, "tz", None) is not None:  # the time on the clock there
        column = column.dt.tz_localize(None)
    if column.dtype == "category" and column.cat.ordered:
        order = pl.Enum(list(map(str, column.cat.categories)))
        places = pl.Series(column.cat.codes.to_numpy()).replace(-1, None)
        return order.categories.gather(places).cast(order)
    if column.dtype.name.startswith(("period", "interval", "category", "complex")):
        return _as_text(column)
    try:
        return pl.Series(column)
    except (TypeError, ValueError, OverflowError):  # values of several types
        return _as_text(column)


def _as_text(column: Any) -> pl.Series:
    return pl.Series(list(map(str, column)), dtype=pl.String).scatter(
        column.isna().to_numpy().nonzero()[0], None
    )
