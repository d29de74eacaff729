"""A list of sets of numbers, the form in which rows, premises and intents are stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, TypeVar, cast

import numpy as np

from fcakit.data.arrays import Bools, Ints
from fcakit.engine.watch import watch

Entries = TypeVar("Entries", bound=Sequence[Any])


def offsets_of(sizes: Ints | Bools) -> Ints:
    """Where each of the runs with these sizes starts, and where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


@dataclass(frozen=True, eq=False)
class SetList:
    """Set i is `members[offsets[i]:offsets[i + 1]]`; members are below `universe`."""

    offsets: Ints  # int64
    members: Ints  # int32
    universe: int

    @classmethod
    def from_sizes(cls, sizes: Ints, members: Ints, universe: int) -> "SetList":
        return cls(offsets_of(sizes), np.require(members, np.int32, ["C", "W"]), universe)

    @classmethod
    def from_lists(cls, sets: Sequence[Sequence[int] | Ints], universe: int) -> "SetList":
        sizes = np.fromiter(map(len, sets), np.int64, len(sets))
        return cls.from_sizes(sizes, np.fromiter(chain.from_iterable(sets), np.int32), universe)

    @classmethod
    def from_arrays(cls, sets: Sequence[Ints], universe: int) -> "SetList":
        sizes = np.fromiter(map(len, sets), np.int64, len(sets))
        return cls.from_sizes(sizes, np.concatenate([np.zeros(0, np.int32), *sets]), universe)

    @classmethod
    def whole(cls, universe: int) -> "SetList":
        """One set, of everything."""
        return cls.from_sizes(np.array([universe]), np.arange(universe), universe)

    @classmethod
    def from_dense(cls, matrix: Bools) -> "SetList":
        columns = np.broadcast_to(np.arange(matrix.shape[1], dtype=np.int32), matrix.shape)
        return cls.from_sizes(matrix.sum(axis=1), columns[matrix], matrix.shape[1])

    @classmethod
    def from_pairs(cls, owners: Ints, members: Ints, length: int, universe: int) -> "SetList":
        """Sets with rising members, from (set, member) pairs in any order and with any repeats."""
        watch.reserve(28 * len(members))
        base = max(universe, 1)
        cells = owners.astype(np.int64) * base + members
        cells.sort()
        cells = cells[np.diff(cells, prepend=-1) != 0]
        offsets = np.searchsorted(cells, np.arange(length + 1) * base).astype(np.int64)
        return cls(offsets, (cells % base).astype(np.int32), universe)

    @classmethod
    def concatenate(cls, parts: Iterable["SetList"], universe: int) -> "SetList":
        lists = list(parts) or [cls.from_lists([], universe)]
        if len(lists) == 1:
            return cls(lists[0].offsets, lists[0].members, universe)
        sizes = np.concatenate([part.sizes for part in lists])
        return cls.from_sizes(sizes, np.concatenate([part.members for part in lists]), universe)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, position: int) -> Ints:
        return self.members[self.offsets[position] : self.offsets[position + 1]]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, SetList)
            and np.array_equal(self.offsets, other.offsets)
            and np.array_equal(self.members, other.members)
        )

    @property
    def sizes(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> Ints:
        """For each entry of `members`, the set that it belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    def sizes_at(self, positions: Ints) -> Ints:
        return self.offsets[1:][positions] - self.offsets[positions]

    def take(self, positions: Ints) -> "SetList":
        starts, sizes = self.offsets[positions], self.sizes_at(positions)
        offsets = offsets_of(sizes)
        watch.reserve(20 * int(offsets[-1]))
        entries = np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])
        return SetList(offsets, self.members[entries], self.universe)

    def part(self, start: int, stop: int) -> "SetList":
        offsets = self.offsets[start : stop + 1]
        return SetList(offsets - offsets[0], self.members[offsets[0] : offsets[-1]], self.universe)

    def keep(self, entries: Bools) -> "SetList":
        """The same sets with only the marked entries of `members`."""
        return SetList(offsets_of(entries)[self.offsets], self.members[entries], self.universe)

    def renamed(self, names: Ints, universe: int) -> "SetList":
        """Replace each member by its entry in `names`, and leave it out where that is -1."""
        renamed = SetList(self.offsets, names.astype(np.int32).take(self.members), universe)
        return renamed.keep(renamed.members >= 0) if (names < 0).any() else renamed

    def restricted(self, chosen: Ints) -> "SetList":
        """Keep the chosen members alone, numbered by their place among the chosen."""
        return self.renamed(places_of(chosen, self.universe), len(chosen))

    def sorted(self) -> "SetList":
        """With rising members, each once."""
        may_fall = np.zeros(len(self.members) + 1, bool)
        may_fall[self.offsets] = True
        if np.all((self.members[:-1] < self.members[1:]) | may_fall[1:-1]):
            return self
        return self.from_pairs(self.owners, self.members, len(self), self.universe)

    def transposed(self) -> "SetList":
        watch.reserve(20 * len(self.members))
        cells = np.left_shift(self.members, 32, dtype=np.int64)
        cells |= self.owners
        cells.sort()
        offsets = np.searchsorted(cells, np.arange(self.universe + 1) << 32)
        return SetList(offsets, cells.astype(np.int32), len(self))

    def union(self, other: "SetList") -> "SetList":
        owners = np.concatenate([self.owners, other.owners])
        members = np.concatenate([self.members, other.members])
        return self.from_pairs(owners, members, len(self), self.universe)

    def difference(self, other: "SetList") -> "SetList":
        cells, unwanted = (
            sets.owners.astype(np.int64) * self.universe + sets.members for sets in (self, other)
        )
        return self.keep(~np.isin(cells, unwanted))

    def emptied(self, sets: Bools) -> "SetList":
        return self.keep(np.repeat(~sets, self.sizes))

    def overlaps(self, chosen: Ints) -> Ints:
        """How many of the chosen members each set holds."""
        marked = np.zeros(self.universe, bool)
        marked[chosen] = True
        return np.diff(offsets_of(marked[self.members])[self.offsets])

    def common(self, positions: Ints) -> Ints:
        """What the sets at these distinct positions share; everything, if there are none."""
        held = np.bincount(self.take(positions).members, minlength=self.universe)
        return np.flatnonzero(held == len(positions))

    def to_lists(self) -> list[list[int]]:
        return self.cut(self.members.tolist())

    def cut(self, entries: Entries) -> list[Entries]:
        """Part what lies beside `members` into one run for each set."""
        bounds = pairwise(self.offsets.tolist())
        return cast(list[Entries], [entries[start:stop] for start, stop in bounds])

    def to_dense(self) -> Bools:
        matrix = np.zeros((len(self), self.universe), bool)
        matrix[self.owners, self.members] = True
        return matrix


def places_of(chosen: Ints, universe: int) -> Ints:
    """For each number below `universe`, its place in `chosen`, or -1."""
    places = np.full(universe, -1, np.int32)
    places[chosen] = np.arange(len(chosen))
    return places
