"""A formal context as plain data: what readers return and results refer to."""

import functools
import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fcakit.data.arrays import Bools, Ints
from fcakit.data.gaps import Gaps
from fcakit.data.names import Names
from fcakit.data.setlist import SetList, places_of
from fcakit.errors import InputError
from fcakit.words import plural

MAX_OBJECTS = 2**31 - 1


class Knowledge(NamedTuple):
    """The rows with one more attribute for each column that has gaps: that its value is known."""

    rows: SetList
    marks: Ints  # for each attribute, that of its column; or -1


@dataclass(frozen=True, eq=False)
class CrossTable:
    rows: SetList  # with rising members
    objects: Names
    attributes: Names
    notes: tuple[str, ...] = ()
    gaps: Gaps | None = None
    lines: Ints | None = None  # where each object stands in its file

    def __post_init__(self) -> None:
        if len(self.rows) > MAX_OBJECTS:
            raise InputError(
                f"There are {len(self.rows):,} objects, and the limit is {MAX_OBJECTS:,}."
            )
        for names, needed in (
            (self.objects, len(self.rows)),
            (self.attributes, self.rows.universe),
        ):
            if len(names) != needed:
                raise InputError(
                    f"There are {needed:,} {names.kind}s but {len(names):,} names for them."
                )

    @classmethod
    def mended(
        cls,
        rows: SetList,
        objects: list[str] | None,
        attributes: list[str],
        notes: list[str] | None = None,
        lines: Ints | None = None,
    ) -> "CrossTable":
        notes = list(notes or ())
        object_names = (
            Names("object", len(rows))
            if objects is None
            else Names.mended("object", objects, notes)
        )
        attribute_names = Names.mended("attribute", attributes, notes)
        return cls(rows, object_names, attribute_names, tuple(notes), lines=lines)

    @functools.cached_property
    def columns(self) -> SetList:
        return self.rows.transposed()

    @functools.cached_property
    def knowledge(self) -> Knowledge | None:
        if self.gaps is None:
            return None
        gappy, width = np.flatnonzero(self.gaps.objects.sizes), self.rows.universe
        known = SetList.from_dense(~self.gaps.objects.take(gappy).to_dense().T)
        marked = SetList(known.offsets, known.members + np.int32(width), width + len(gappy))
        places = places_of(gappy, len(self.gaps.objects))[self.gaps.columns]
        return Knowledge(marked.union(self.rows), np.where(places >= 0, places + width, -1))

    def places(self, objects: Ints) -> list[str]:
        """How a person finds each object: by its name, and by its line if it came from a file."""
        names = self.objects.of(objects)
        if self.lines is None:
            return [f"row {name}" if self.objects.are_numbers else repr(name) for name in names]
        lines = (f"line {line}" for line in self.lines[objects].tolist())
        return [
            line if self.objects.are_numbers else f"{name!r} ({line})"
            for name, line in zip(names, lines, strict=True)
        ]

    @property
    def size(self) -> str:
        numbers = len(self.rows), self.rows.universe, len(self.rows.members)
        return ", ".join(map(plural, numbers, ("object", "attribute", "cross")))

    def difference(self, other: "CrossTable") -> str | None:
        """In words, the first way in which another table differs."""
        for own, others in ((self.attributes, other.attributes), (self.objects, other.objects)):
            if own != others:
                pairs = itertools.zip_longest(own.all, others.all)
                name = next(mine for mine, theirs in pairs if mine != theirs)
                return f"the {own.kind} {name!r}" if name else f"the number of {own.kind}s"
        return None if self.rows == other.rows else "the crosses"

    def extent(self, attributes: Ints) -> Ints:
        return self.columns.common(attributes)

    def intent(self, objects: Ints) -> Ints:
        return self.rows.common(objects)

    def transposed(self) -> "CrossTable":
        return CrossTable(
            self.columns, self.attributes.called("object"), self.objects.called("attribute")
        )

    def part(self, objects: Ints, attributes: Ints) -> "CrossTable":
        gaps = self.gaps and self.gaps.part(objects, attributes)
        rows = self.rows.take(objects).restricted(attributes)
        lines = None if self.lines is None else self.lines[objects]
        return CrossTable(
            rows, self.objects.take(objects), self.attributes.take(attributes), (), gaps, lines
        )

    def extended(self, names: list[str], extents: list[Ints], unknown: list[Ints]) -> "CrossTable":
        """With more attributes, each with the objects that have it and those of which it is not known."""
        objects, width = len(self.rows), self.rows.universe
        columns = SetList.concatenate(
            [self.columns, SetList.from_arrays(extents, objects)], objects
        )
        known = self.gaps or Gaps(SetList.from_lists([[]], objects), np.zeros(width, np.int64))
        gaps = Gaps(
            SetList.concatenate([known.objects, SetList.from_arrays(unknown, objects)], objects),
            np.append(known.columns, len(known.objects) + np.arange(len(names))),
        )
        attributes = Names("attribute", [*self.attributes.all, *names])
        gaps_if_any = gaps if len(gaps.objects.members) else None
        return CrossTable(
            columns.transposed(), self.objects, attributes, self.notes, gaps_if_any, self.lines
        )

    def excused(self, objects: Ints, attributes: Ints) -> Bools:
        """For objects that lack some of the attributes: whether each such lack is a missing value."""
        is_excused = np.full(len(objects), self.gaps is not None)
        if self.gaps is not None:
            for attribute in attributes.tolist():
                is_excused &= np.isin(objects, self.columns[attribute]) | self.gaps.hide(
                    attribute, objects
                )
        return is_excused
