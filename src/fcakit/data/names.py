"""The names of objects and attributes, which are looked up only when needed."""

import contextlib
import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList
from fcakit.errors import InputError
from fcakit.words import listed, plural, some, unknown

if TYPE_CHECKING:
    import polars as pl

NEVER_TOGETHER = "never together"

Selection: TypeAlias = str | Iterable[str]
"""Names; a bare string is one name, not its letters."""


class Names:
    """Distinct names that are not empty. Without any given, they are the positions."""

    orders: tuple[tuple[str, tuple[str, ...]], ...] = ()  # of scaled columns: their values, rising

    def __init__(self, kind: str, names: int | Iterable[Any]) -> None:
        self.kind = kind
        self._given = None if isinstance(names, int) else tuple(map(str, listed(names)))
        self._length = names if isinstance(names, int) else len(self._given or ())
        if self._given is not None and len({"", *self._given}) <= self._length:
            name = "" if "" in self._given else Counter(self._given).most_common(1)[0][0]
            problem = (
                f"The {kind} name {name!r} is repeated" if name else f"An {kind} name is empty"
            )
            raise InputError(f"{problem}. Give each {kind} a name of its own.")

    @classmethod
    def mended(cls, kind: str, names: Sequence[str], notes: list[str]) -> "Names":
        """Names from a file: repeated and empty ones are renamed, with a note, never merged."""
        with contextlib.suppress(InputError):
            return cls(kind, names)
        taken = set(names)
        uses, mended, changes = Counter[str](), [], []
        for position, name in enumerate(names, 1):
            stem = new = name or f"{kind} {position}"
            uses[stem] += 1
            while (not name or uses[stem] > 1) and new in taken:
                uses[stem] += new != stem or uses[stem] == 1
                new = f"{stem} ({uses[stem]})"
            taken.add(new)
            mended.append(new)
            if new != name:
                changes.append(new)
        notes.append(
            f"Renamed {plural(len(changes), kind)} with a repeated or empty name: {some(changes)}."
        )
        return cls(kind, mended)

    def __len__(self) -> int:
        return self._length

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Names) and (
            self.all == other.all if self._given or other._given else len(self) == len(other)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Names, (self.kind, self._length if self._given is None else self._given)

    @property
    def are_numbers(self) -> bool:
        return self._given is None

    @functools.cached_property
    def all(self) -> tuple[str, ...]:
        return tuple(map(str, range(self._length))) if self._given is None else self._given

    @functools.cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.all)}

    @functools.cached_property
    def series(self) -> "pl.Series":
        import polars as pl

        if self._given is None:
            return pl.int_range(self._length, eager=True).cast(pl.String)
        return pl.Series(self._given, dtype=pl.String)

    @functools.cached_property
    def _array(self) -> Any:
        return np.array(self.all, dtype=object)

    def of(self, positions: Ints) -> tuple[str, ...]:
        if self._given is None and len(positions) < self._length:
            return tuple(map(str, positions.tolist()))
        return tuple(self._array[positions].tolist())

    def take(self, positions: Ints) -> "Names":
        return Names(self.kind, self.of(positions))

    def called(self, kind: str) -> "Names":
        return Names(kind, self._length if self._given is None else self._given)

    def find(self, names: Selection) -> Ints:
        """Their positions, rising."""
        return np.unique(np.array(self._numbers(names), np.int64))

    def find_all(self, sets: Iterable[Selection]) -> SetList:
        return SetList.from_lists([self._numbers(names) for names in sets], len(self)).sorted()

    def _numbers(self, names: Selection) -> list[int]:
        positions = self.positions
        try:
            return [positions[str(name)] for name in listed(names)]
        except KeyError as error:
            raise unknown(self.kind, error.args[0], self.all) from None


class DistinctNames(Names):
    """Names that are known to be distinct. Millions of them become Python's texts only if needed."""

    def __init__(self, kind: str, series: "pl.Series") -> None:
        self.kind, self._length, self.series = kind, len(series), series

    @functools.cached_property
    def _given(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self.series.to_list())


class NameSets(NamedTuple):
    """A column of a result whose cells are sets of names."""

    sets: SetList  # with rising members
    names: Names
    if_empty: str = ""  # what an empty set reads as

    def tuples(self) -> list[tuple[str, ...]]:
        return self.sets.cut(self.names.of(self.sets.members))

    def lists(self) -> list[list[str]]:
        return self.sets.cut(list(self.names.of(self.sets.members)))
