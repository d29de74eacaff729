"""The formal context, from which everything else is computed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from fcakit import matrices, mining
from fcakit.algorithms import concepts, packing, reduction
from fcakit.algorithms.causes import minimal_premises
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.most_stable import most_stable
from fcakit.answer import Answer
from fcakit.arrays import Bools
from fcakit.concept import Concept, concept_of
from fcakit.concepts import Concepts, Family
from fcakit.crosstable import CrossTable
from fcakit.errors import InputError
from fcakit.estimate import Estimate, estimate
from fcakit.files import Location
from fcakit.implications import Implications
from fcakit.lattice import Lattice
from fcakit.names import Selection, plural
from fcakit.options import (
    Limits,
    ResumableOptions,
    WalkOptions,
    fraction,
    least_count,
    one_of,
    venue_of,
    watch_of,
    watching,
    whole_number,
    within,
)
from fcakit.origin import Origin
from fcakit.rules import Rules
from fcakit.setlist import SetList

if TYPE_CHECKING:
    from fcakit.drawing import Diagram
    from fcakit.scaling.fitted import Scaling
    from fcakit.scaling.scales import Scale


class Context:
    """Objects, attributes, and which objects have which attributes. It never changes.

    `min_support` is a fraction of the objects and `min_count` a number of them. Both are
    inclusive and prune the search. Long operations also take the options in `fcakit.options`.
    """

    def __init__(
        self,
        matrix: Any,
        objects: Iterable[Any] | None = None,
        attributes: Iterable[Any] | None = None,
    ) -> None:
        """From a Boolean array, a SciPy sparse matrix or a frame, with one row an object."""
        self._origin = self._origin_of(matrices.from_matrix(matrix, objects, attributes), None)

    @classmethod
    def from_baskets(
        cls, baskets: Iterable[Iterable[Any]], objects: Iterable[Any] | None = None
    ) -> Self:
        """From one collection of items an object."""
        return cls.of_cross_table(matrices.from_baskets(baskets, objects))

    @classmethod
    def from_table(
        cls,
        frame: Any,
        scales: "Mapping[str, Scale | str] | Scaling | None" = None,
        *,
        missing: Sequence[str] | None = None,
        keep_missing: bool = False,
        **limits: Unpack[Limits],
    ) -> Self:
        """From a pandas, Polars or Arrow table of raw values.

        `scales` overrides the default for some columns, or is the `scaling` of another context.
        `missing` lists texts that mean no value; `keep_missing` makes that an attribute.
        """
        from fcakit.scaling.frames import raw_table
        from fcakit.scaling.tables import scale_table

        return cls.of_cross_table(
            *within(limits, lambda _: scale_table(raw_table(frame), scales, missing, keep_missing))
        )

    @classmethod
    def of_cross_table(cls, table: CrossTable, scaling: "Scaling | None" = None) -> Self:
        context = cls.__new__(cls)
        context._origin = cls._origin_of(table, scaling)
        return context

    @staticmethod
    def _origin_of(table: CrossTable, scaling: "Scaling | None") -> Origin:
        return Origin(table.attributes, scaling, table)

    @property
    def table(self) -> CrossTable:
        """The plain data behind the context."""
        return self._origin.data()

    @property
    def objects(self) -> tuple[str, ...]:
        return self.table.objects.all

    @property
    def attributes(self) -> tuple[str, ...]:
        return self.table.attributes.all

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.table.rows), self.table.rows.universe

    @property
    def crosses(self) -> int:
        return len(self.table.rows.members)

    @property
    def scaling(self) -> "Scaling | None":
        """What each column of a raw table became."""
        return self._origin.scaling

    @property
    def notes(self) -> tuple[str, ...]:
        """What was skipped, renamed or left out on reading."""
        return self.table.notes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Context) and self.table.difference(other.table) is None

    def __hash__(self) -> int:
        return hash((self.shape, self.crosses))

    def __repr__(self) -> str:
        sizes = zip((*self.shape, self.crosses), ("object", "attribute", "cross"), strict=True)
        return f"Context({', '.join(plural(*size) for size in sizes)})"

    def to_numpy(self) -> Bools:
        return self.table.rows.to_dense()

    def save(
        self,
        path: Location,
        format: str | None = None,
        *,
        drop_names: bool = False,
        **limits: Unpack[Limits],
    ) -> None:
        """Write cxt, cex, CSV, FIMI or JSON; refused if the file would not read back the same."""
        from fcakit.formats.contexts import write_context

        with watching(limits):
            write_context(self.table, path, format, drop_names=drop_names)

    def extent(self, attributes: Selection) -> tuple[str, ...]:
        """The objects that have all the attributes."""
        return self.table.objects.of(self.table.extent(self.table.attributes.find(attributes)))

    def intent(self, objects: Selection) -> tuple[str, ...]:
        """The attributes that all the objects have."""
        return self.table.attributes.of(self.table.intent(self.table.objects.find(objects)))

    def closure(self, attributes: Selection) -> tuple[str, ...]:
        """The attributes and all that follow from them."""
        return self.concept(attributes=attributes).intent

    def object_closure(self, objects: Selection) -> tuple[str, ...]:
        """The objects that have everything that these have in common."""
        return self.concept(objects=objects).extent

    def concept(
        self, *, objects: Selection | None = None, attributes: Selection | None = None
    ) -> Concept:
        """The least concept that has the objects, or the greatest that has the attributes."""
        return concept_of(self.table, objects, attributes)

    def transpose(self) -> Self:
        return self.of_cross_table(self.table.transposed())

    def subcontext(
        self, objects: Selection | None = None, attributes: Selection | None = None
    ) -> Self:
        """Some objects and attributes, in their present order; by default, all."""
        chosen = [
            np.arange(len(names)) if wanted is None else names.find(wanted)
            for names, wanted in (
                (self.table.objects, objects),
                (self.table.attributes, attributes),
            )
        ]
        return self.of_cross_table(self.table.part(*chosen))

    def clarify(self) -> Self:
        """Keep the first of equal rows and of equal columns. Counts and stability change."""
        table = self.table
        return self.of_cross_table(
            table.part(*map(reduction.first_of_each, (table.rows, table.columns)))
        )

    def reduce(self, **limits: Unpack[Limits]) -> Self:
        """The smallest context whose lattice has the same shape."""
        table = self.clarify().table
        with watching(limits) as watch:
            return self.of_cross_table(
                table.part(
                    *(reduction.irreducible(sets, watch) for sets in (table.rows, table.columns))
                )
            )

    def implications(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        max_premise: int | None = None,
        method: str = "auto",
        **options: Unpack[ResumableOptions],
    ) -> Implications:
        """The canonical (Duquenne-Guigues) basis, or its part with frequent and short premises.

        `method` is "auto", "levelwise" or "next-closure"; all give the same result.
        """
        one_of("method", method, ("auto", "levelwise", "next-closure"))
        with watching(options, ResumableOptions) as watch:
            count, size = self._least(min_support, min_count), _max_size(max_premise)
            return mining.implications(self._origin, count, size, method, watch, venue_of(options))

    def rules(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        min_confidence: float | None = None,
        basis: str = "covers",
        method: str = "auto",
        **options: Unpack[WalkOptions],
    ) -> Rules:
        """The Luxenburger basis, over the lattice's "covers" or over a spanning "tree" of them."""
        one_of("basis", basis, ("covers", "tree"))
        if one_of("method", method, ("auto", "levelwise")) == "levelwise" and basis != "tree":
            raise InputError('The level-wise method gives the spanning tree: ask for basis="tree".')
        count = self._least(min_support, min_count)
        confidence = fraction("min_confidence", min_confidence)
        with watching(options, WalkOptions) as watch:
            return mining.rules(
                self._origin, count, confidence, basis, method, watch, venue_of(options)
            )

    def levels(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **limits: Unpack[Limits],
    ) -> Iterator[mining.Level]:
        """The canonical basis and the Luxenburger tree in one pass, each size as it is finished."""
        count, watch = self._least(min_support, min_count), watch_of(limits)
        yield from watch.stepping(mining.levels(self._origin, count, watch))

    def count_concepts(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **options: Unpack[ResumableOptions],
    ) -> int:
        with watching(options, ResumableOptions) as watch:
            return concepts.count_concepts(
                self.table.rows, self._least(min_support, min_count), watch, venue_of(options)
            )

    def concepts(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **options: Unpack[WalkOptions],
    ) -> Concepts:
        """Most supported first."""
        with watching(options, WalkOptions) as watch:
            return mining.all_concepts(
                self._origin, self._least(min_support, min_count), watch, venue_of(options)
            )

    def iter_concepts(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **limits: Unpack[Limits],
    ) -> Iterator[Concept]:
        """One after another in constant memory, each after all the concepts above it."""
        count, watch = self._least(min_support, min_count), watch_of(limits)
        for tree, nodes in watch.stepping(concepts.stream_concepts(self.table.rows, count, watch)):
            yield from Concepts(Family(self.table, tree, nodes, None))

    def lattice(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **options: Unpack[WalkOptions],
    ) -> Lattice:
        """The concepts with their covers; with a threshold, the iceberg lattice."""
        with watching(options, WalkOptions) as watch:
            return mining.lattice(
                self._origin, self._least(min_support, min_count), watch, venue_of(options)
            )

    def most_stable(
        self,
        k: int,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **limits: Unpack[Limits],
    ) -> Concepts:
        """The k concepts with an object that have the greatest log-stability, without the lattice."""
        table, number = self.table, whole_number("k", k, 1) or 1
        with watching(limits) as watch:
            return Concepts.ranked(
                table,
                *most_stable(
                    table.rows, table.columns, number, self._least(min_support, min_count), watch
                ),
            )

    def estimate(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        budget_seconds: float | None = None,
        budget_concepts: int | None = None,
        **limits: Unpack[Limits],
    ) -> Estimate:
        """The number of concepts and the time to count them; with a budget, a threshold for it."""
        with watching(limits) as watch:
            return estimate(
                self.table.rows,
                self._least(min_support, min_count),
                budget_seconds,
                budget_concepts,
                watch,
            )

    def check(self, premise: Selection, conclusion: Selection, **limits: Unpack[Limits]) -> Answer:
        """Whether the premise implies the conclusion, with a proof or the counterexamples."""
        return within(limits, lambda _: Answer(self._origin, premise, conclusion, limits))

    def leads_to(
        self,
        attribute: str,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        max_premise: int | None = None,
        **limits: Unpack[Limits],
    ) -> Implications:
        """The minimal premises that imply an attribute and that some object has, most supported first.

        With `min_count=0`, those that no object has are listed too.
        """
        table, (target,) = self.table, self.table.attributes.find([attribute])
        count = self._least(min_support, 1 if min_count is None else min_count)
        size = _max_size(max_premise)
        premises, counts = within(
            limits,
            lambda watch: minimal_premises(table.rows, table.columns, target, count, size, watch),
        )
        conclusions = SetList.from_sizes(
            np.ones_like(counts), np.full(len(counts), target), premises.universe
        )
        return Implications.of_basis(self._origin, Basis(premises, conclusions, counts))

    def draw(self, path: Location | None = None, **options: Any) -> "Diagram":
        """The line diagram, or that of the most stable concepts. See `fcakit.drawing.draw`."""
        from fcakit.drawing import draw_context

        return draw_context(self, path, **options)

    def _least(self, min_support: float | None, min_count: int | None) -> int:
        return least_count(len(self.table.rows), min_support, min_count)


def _max_size(max_premise: int | None) -> int:
    size = whole_number("max_premise", max_premise, 0)
    return packing.MAX_WIDTH if size is None else min(size, packing.MAX_WIDTH)
