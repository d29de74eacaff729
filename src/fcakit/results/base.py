"""What all results have in common: they are read-only sequences that can be shown and saved."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, Unpack, overload

import numpy as np
import polars as pl

from fcakit.data.arrays import Bools, Ints
from fcakit.data.names import NameSets
from fcakit.data.sheet import Columns, Sheet
from fcakit.engine.options import Limits, watched
from fcakit.engine.watch import salvaging, watch
from fcakit.errors import optional
from fcakit.files import Location
from fcakit.formats.saving import ResultFormat, save
from fcakit.views.tables import as_html, as_text

if TYPE_CHECKING:
    import pandas as pd

Record = TypeVar("Record")
Done = TypeVar("Done")

RECORDS_AT_ONCE = 4096
ROWS_SHOWN = 12


class Result(Sequence[Record]):
    """A read-only sequence of records, which can be sliced, shown, framed and saved.

    A slice, a list of positions or a mask gives a result of the same type, and copies little.

    Attributes
    ----------
    complete
        False if a limit cut the run short, or the result could be mistaken for more than it is.
    notes
        Why it is not complete, and what else a reader should know.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> basis = ctx.implications()
    >>> len(basis[:3]), basis.complete
    (3, True)
    """

    _kind: ClassVar[str]
    _priorities: ClassVar[tuple[str, ...]] = ("count",)

    def __init__(self, length: int) -> None:
        self._length = length
        self._chosen: Ints | None = None
        self.complete = True
        self.notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, key: int) -> Record: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | Ints | Bools) -> Self: ...
    def __getitem__(self, key: Any) -> Record | Self:
        if isinstance(key, int | np.integer):
            if not -len(self) <= key < len(self):
                raise IndexError(f"There is no position {key} among {len(self):,} {self._kind}.")
            position = int(key) % len(self)
            return self._records(self._rows(position, position + 1))[0]
        if isinstance(key, slice):
            return self._take(np.arange(*key.indices(len(self))))
        if (positions := np.arange(len(self))[key]).ndim != 1:
            raise IndexError("Give a position, a slice, a list of positions or a mask.")
        return self._take(positions)

    def __iter__(self) -> Iterator[Record]:
        for start in range(0, len(self), RECORDS_AT_ONCE):
            yield from self._records(self._rows(start, min(start + RECORDS_AT_ONCE, len(self))))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        return as_text(self._sheet(), ROWS_SHOWN)

    def _repr_html_(self) -> str:
        return as_html(self._sheet(), ROWS_SHOWN)

    @watched
    def to_polars(
        self, *, stability: bool | None = None, extent: bool = False, **limits: Unpack[Limits]
    ) -> pl.DataFrame:
        """One row a record, with sets as lists of names.

        Parameters
        ----------
        stability, extent
            For concepts: whether to add their stability, and their objects.

        Returns
        -------
        polars.DataFrame
            With the columns of a saved file.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concepts().to_polars(extent=True).columns
        ['intent', 'count', 'support', 'extent']
        """
        return self._sheet(stability, extent).frame()

    @watched
    def to_pandas(
        self, *, stability: bool | None = None, extent: bool = False, **limits: Unpack[Limits]
    ) -> "pd.DataFrame":
        """One row a record, with sets as plain lists of names.

        Parameters
        ----------
        stability, extent
            For concepts: whether to add their stability, and their objects.

        Returns
        -------
        pandas.DataFrame
            Its `attrs["complete"]` says whether the result is.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.implications().to_pandas()["conclusion"][0]
        ['needs water']
        """
        pandas = optional("pandas", "pandas")

        def cells(column: Any) -> Any:
            is_sets = isinstance(column, NameSets)
            return pandas.Series(column.lists(), dtype=object) if is_sets else column

        parts = [
            pandas.DataFrame({name: cells(column) for name, column in columns.items()})
            for columns in self._sheet(stability, extent).batches()
        ]
        frame: pd.DataFrame = pandas.concat(parts, ignore_index=True)
        frame.attrs["complete"] = self.complete
        return frame

    @watched
    def save(
        self,
        path: Location,
        format: ResultFormat | None = None,
        *,
        stability: bool | None = None,
        extent: bool = False,
        **limits: Unpack[Limits],
    ) -> None:
        """Write the result to a file, whole or not at all.

        Parameters
        ----------
        path
            The file; "-" is standard output.
        format
            By default, as the name ends: .csv, .json, .parquet, .xlsx, or .txt for a table.
        stability, extent
            For concepts: whether to add their stability, and their objects.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.implications().save("basis.json")
        >>> len(fca.load("basis.json"))
        10
        """
        save(self._sheet(stability, extent), path, format)

    def _sheet(self, stability: bool | None = None, extent: bool = False) -> Sheet:
        """The result as plain columns, from which every kind of output is made."""
        if stability or extent:
            raise TypeError(f"Only concepts have a stability and an extent, not {self._kind}.")
        return self._sheet_of(self._columns, self._names_in)

    def _sheet_of(self, columns: Callable[[Ints], Columns], names: Callable[[Ints], Ints]) -> Sheet:
        return Sheet(
            self._kind,
            len(self),
            lambda start, stop: columns(self._rows(start, stop)),
            lambda start, stop: names(self._rows(start, stop)),
            {"complete": self.complete, "notes": list(self.notes), **self._header()},
            self._priorities,
        )

    def _take(self, positions: Ints) -> Self:
        part = self._subset()
        part._chosen = positions if self._chosen is None else self._chosen[positions]
        part._length = len(positions)
        return part

    def _marked_incomplete(self, reason: str) -> Self:
        marked = copy.copy(self)
        marked.complete, marked.notes = False, (*self.notes, reason)
        return marked

    def _or_as_it_is(self, work: Callable[[], Done]) -> Done:
        """If a limit stops the work, the error carries this result without it."""
        with salvaging(lambda error: self._marked_incomplete(str(error))):
            return watch.aside(work)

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
    def _columns(self, rows: Ints) -> Columns: ...

    @abstractmethod
    def _names_in(self, rows: Ints) -> Ints: ...

    @abstractmethod
    def _records(self, rows: Ints) -> list[Record]: ...


def records(kind: Callable[..., Record], columns: Columns) -> list[Record]:
    """One for each row, with the columns as its fields."""
    lists = (
        column.tuples() if isinstance(column, NameSets) else column.tolist()
        for column in columns.values()
    )
    return [kind(**dict(zip(columns, row, strict=True))) for row in zip(*lists, strict=True)]


class Tabled(Result[Record]):
    """A result whose columns are all at hand."""

    _record: Callable[..., Record]

    def __init__(self, columns: Columns) -> None:
        super().__init__(
            max(len(each) for each in columns.values() if not isinstance(each, NameSets))
        )
        self._all = columns

    def _columns(self, rows: Ints) -> Columns:
        return {
            name: each._replace(sets=each.sets.take(rows))
            if isinstance(each, NameSets)
            else each[rows]
            for name, each in self._all.items()
        }

    def _names_in(self, rows: Ints) -> Ints:
        sizes = (
            each.sets.sizes_at(rows) for each in self._all.values() if isinstance(each, NameSets)
        )
        return sum(sizes, np.zeros_like(rows))

    def _records(self, rows: Ints) -> list[Record]:
        return records(type(self)._record, self._columns(rows))
