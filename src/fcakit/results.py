"""What all results have in common: they are read-only sequences that can be shown and saved."""

import contextlib
import copy
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, overload

import numpy as np

from fcakit.arrays import Bools, Ints
from fcakit.errors import optional
from fcakit.files import Location
from fcakit.options import Limits, watching, within
from fcakit.watch import Watch, salvaging

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from fcakit.sheet import Columns, Sheet

Record = TypeVar("Record")
Done = TypeVar("Done")

RECORDS_AT_ONCE = 4096
ROWS_SHOWN = 12


class Result(Sequence[Record]):
    """A view of some rows of a subclass's arrays, so that slicing and sorting copy little."""

    kind: ClassVar[str]

    def __init__(self, length: int) -> None:
        self._length = length
        self._chosen: Ints | None = None
        self.complete = True
        """False if a limit cut the run short, or the result could be mistaken for more than it is."""
        self.notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, key: int) -> Record: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | Ints | Bools) -> Self: ...
    def __getitem__(self, key: Any) -> Record | Self:
        """One record; or, for a slice, positions or a mask, a result of the same type."""
        if isinstance(key, int | np.integer):
            if not -len(self) <= key < len(self):
                raise IndexError(f"There is no position {key} among {len(self):,} {self.kind}.")
            position = int(key) % len(self)
            return self._records(self._rows(position, position + 1))[0]
        if isinstance(key, slice):
            return self.take(np.arange(*key.indices(len(self))))
        if (positions := np.arange(len(self))[key]).ndim != 1:
            raise IndexError("Give a position, a slice, a list of positions or a mask.")
        return self.take(positions)

    def take(self, positions: Ints) -> Self:
        """The records at some positions, none of them negative."""
        if len(positions) and not 0 <= positions.min() <= positions.max() < len(self):
            raise IndexError(f"A position lies outside the {len(self):,} {self.kind}.")
        part = self._subset()
        part._chosen = positions if self._chosen is None else self._chosen[positions]
        part._length = len(positions)
        return part

    def __iter__(self) -> Iterator[Record]:
        for start in range(0, len(self), RECORDS_AT_ONCE):
            yield from self._records(self._rows(start, min(start + RECORDS_AT_ONCE, len(self))))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        from fcakit.views.tables import as_text

        return as_text(self.sheet(), ROWS_SHOWN)

    def _repr_html_(self) -> str:
        from fcakit.views.tables import as_html

        return as_html(self.sheet(), ROWS_SHOWN)

    def to_polars(self, **options: Any) -> "pl.DataFrame":
        """One row a record, with sets as lists of names."""
        with self._sheet_within(options) as sheet:
            return sheet.frame()

    def to_pandas(self, **options: Any) -> "pd.DataFrame":
        """One row a record, with sets as plain lists of names."""
        from fcakit.names import NameSets

        pandas = optional("pandas", "pandas")

        def cells(column: Any) -> Any:
            is_sets = isinstance(column, NameSets)
            return pandas.Series(column.lists(), dtype=object) if is_sets else column

        with self._sheet_within(options) as sheet:
            parts = [
                pandas.DataFrame({name: cells(column) for name, column in columns.items()})
                for columns in sheet.batches()
            ]
        frame: pd.DataFrame = pandas.concat(parts, ignore_index=True)
        frame.attrs["complete"] = self.complete
        return frame

    def save(self, path: Location, format: str | None = None, **options: Any) -> None:
        """Write CSV, JSON, Parquet, Excel or a table as text; by default, as the name ends."""
        from fcakit.saving import save

        with self._sheet_within(options) as sheet:
            save(sheet, path, format)

    @contextlib.contextmanager
    def _sheet_within(self, options: dict[str, Any]) -> Iterator["Sheet"]:
        limits = {name: options.pop(name) for name in Limits.__annotations__ if name in options}
        with watching(limits):
            yield self.sheet(**options)

    def sheet(self, **extras: bool) -> "Sheet":
        """The result as plain columns, from which every kind of output is made."""
        from fcakit.sheet import Sheet

        header = {"complete": self.complete, "notes": list(self.notes), **self._header()}
        return Sheet(
            self.kind,
            len(self),
            lambda start, stop: self._columns(self._rows(start, stop), **extras),
            lambda start, stop: self._names_in(self._rows(start, stop), **extras),
            header,
        )

    def marked_incomplete(self, reason: str) -> Self:
        marked = copy.copy(self)
        marked.complete, marked.notes = False, (*self.notes, reason)
        return marked

    def _within(self, limits: Limits, work: Callable[[Watch], Done]) -> Done:
        """If a limit stops the work, the error carries this result as it is."""
        with salvaging(lambda error: self.marked_incomplete(str(error))):
            return within(limits, work)

    def _flagged_as(self, source: "Result[Any]") -> Self:
        """What is made from an incomplete result is incomplete too."""
        self.complete &= source.complete
        self.notes = tuple(dict.fromkeys(source.notes + self.notes))
        return self

    def _rows(self, start: int = 0, stop: int | None = None) -> Ints:
        stop = len(self) if stop is None else stop
        return np.arange(start, stop) if self._chosen is None else self._chosen[start:stop]

    def _subset(self) -> Self:
        return copy.copy(self)

    def _header(self) -> dict[str, Any]:
        return {}

    @abstractmethod
    def _columns(self, rows: Ints) -> "Columns": ...

    @abstractmethod
    def _names_in(self, rows: Ints) -> Ints: ...

    @abstractmethod
    def _records(self, rows: Ints) -> list[Record]: ...


def values(columns: "Columns") -> Iterator[tuple[Any, ...]]:
    """The rows of some columns as Python values."""
    from fcakit.names import NameSets

    lists = (
        column.tuples() if isinstance(column, NameSets) else column.tolist()
        for column in columns.values()
    )
    return zip(*lists, strict=True)
