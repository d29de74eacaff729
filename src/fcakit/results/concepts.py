"""A sequence of concepts, with their stability."""

import functools
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np

from fcakit.algorithms import packing, stability
from fcakit.algorithms.concepts import ConceptTree
from fcakit.algorithms.extents import holders_of
from fcakit.algorithms.most_stable import Ranking, by_stability
from fcakit.algorithms.stability import StabilityBounds
from fcakit.data.arrays import Floats, Ints
from fcakit.data.crosstable import CrossTable
from fcakit.data.names import NameSets
from fcakit.data.setlist import SetList
from fcakit.data.sheet import Columns, Sheet
from fcakit.engine.checks import whole_number
from fcakit.engine.options import Limits, all_or_nothing, watched
from fcakit.engine.watch import salvaging, watch
from fcakit.errors import InputError
from fcakit.files import Location
from fcakit.results.concept import Concept, exactly
from fcakit.results.diagram import Diagram, Labelling, picture_of, sizes_for
from fcakit.results.origin import Origin
from fcakit.results.predictions import Patterns
from fcakit.words import option, plural


@dataclass(eq=False)
class Family:
    """The concepts that one run found, which all views of them share."""

    origin: Origin
    tree: ConceptTree
    nodes: Ints  # by position
    min_count: int | None  # if these are all concepts with such a count, in the standard order
    known: dict[bool, StabilityBounds] = field(default_factory=dict)  # by whether extensional
    transform: stability.Transform | None = None  # if it was swept while the covers were found

    @classmethod
    def of(cls, origin: Origin, tree: ConceptTree, min_count: int | None) -> "Family":
        watch.reserve(16 * len(tree))
        return cls(origin, tree, packing.falling_order(tree.counts), min_count)

    @property
    def table(self) -> CrossTable:
        return self.origin.data()

    def stability(self, extensional: bool = False) -> StabilityBounds:
        if extensional not in self.known:
            self.known[extensional] = self._stability(extensional)
        return self.known[extensional]

    def _stability(self, extensional: bool) -> StabilityBounds:
        if (transform := self.transform) is not None and not extensional:
            bounds, self.transform = transform.of(self.nodes), None
            return bounds
        if self.min_count is not None and (extensional or self.min_count <= 1):
            return stability.of_lattice(self.tree, self.nodes, extensional=extensional)
        rows, columns, intents = self.table.rows, self.table.columns, self.tree.intents(self.nodes)
        if extensional:
            return stability.of_concepts(columns, rows, holders_of(rows, intents), intents.sizes)
        return stability.of_concepts(rows, columns, intents, self.tree.counts[self.nodes])


class Concepts(Patterns[Concept]):
    """A sequence of `Concept`s of one context; most supported first, unless ranked by stability.

    Get one from `Context.concepts` or `Context.most_stable`.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.concepts(min_count=5)[1]
    Concept(intent=('needs water', 'lives on land'), count=5)
    """

    _kind = "concepts"
    _priorities = ("count", "log_stability", "stability", "support", "delta")

    def __init__(self, family: Family) -> None:
        super().__init__(len(family.nodes))
        self._family, self._origin = family, family.origin
        self._is_ranked = False

    @property
    def counts(self) -> Ints:
        """The number of objects of each concept."""
        return self._family.tree.counts[self._family.nodes[self._rows()]]

    @watched
    def stability(self, *, extensional: bool = False, **limits: Unpack[Limits]) -> Floats:
        """The stability of each concept in the whole context, also where these are only some.

        Parameters
        ----------
        extensional
            Whether to give the dual.

        Returns
        -------
        numpy.ndarray
            Accurate to a relative 1e-9.

        Raises
        ------
        InexactError
            If for some only `stability_bounds` are within reach.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concepts(min_count=5).stability()
        array([0.71875, 0.625  , 0.625  ])
        """
        return np.asarray(exactly(self.stability_bounds(extensional=extensional)).lower)

    @watched
    def log_stability(self, *, extensional: bool = False, **limits: Unpack[Limits]) -> Floats:
        """-log₂(1 - stability) of each concept, accurate even where stability rounds to 1.

        Parameters
        ----------
        extensional
            Whether to give the dual.

        Returns
        -------
        numpy.ndarray
            Accurate to a relative 1e-9; as for `stability`, it may be out of reach.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concepts(min_count=5).log_stability().round(2)
        array([1.83, 1.42, 1.42])
        """
        return np.asarray(exactly(self.stability_bounds(extensional=extensional)).log_lower)

    @watched
    def delta(self, **limits: Unpack[Limits]) -> Floats:
        """The Δ-measure of each concept, which is always exact.

        Returns
        -------
        numpy.ndarray
            The fewest objects lost to a lower neighbour.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concepts(min_count=5).delta()
        array([3., 2., 2.])
        """
        return np.asarray(self.stability_bounds().delta)

    @watched
    def stability_bounds(
        self, *, extensional: bool = False, **limits: Unpack[Limits]
    ) -> StabilityBounds:
        """Certified bounds on the stability of each concept, in bounded time.

        Parameters
        ----------
        extensional
            Whether to bound the dual.

        Returns
        -------
        StabilityBounds
            Of arrays.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concepts(min_count=5).stability_bounds().exact
        array([ True,  True,  True])
        """
        return self._or_as_it_is(lambda: self._family.stability(extensional)._take(self._rows()))

    @all_or_nothing
    def most_stable(self, k: int, **limits: Unpack[Limits]) -> "Concepts":
        """The most stable of these concepts that have an object.

        Parameters
        ----------
        k
            How many.

        Returns
        -------
        Concepts
            The most stable first.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concepts().most_stable(1)[0]
        Concept(intent=('needs water',), count=8)
        """
        number, inhabited = whole_number("k", k, 1) or 1, self[self.counts > 0]
        bounds = inhabited.stability_bounds()
        watch.reserve(100 * len(inhabited))
        order, is_certain = by_stability(bounds, np.arange(len(inhabited)), number)
        best = inhabited[order]
        ranking = Ranking(best._intents(), best.counts, bounds._take(order), is_certain)
        return ranked(self._origin, ranking)._flagged_as(self)

    @watched
    def draw(
        self,
        path: Location | None = None,
        *,
        labels: Labelling = "reduced",
        max_concepts: int | None = None,
        **limits: Unpack[Limits],
    ) -> Diagram:
        """The line diagram of these concepts.

        Parameters
        ----------
        path
            Where to save it: an .svg, .png, .pdf, .dot or .tex file.
        labels
            Whether each name stands at one concept, or each concept lists all of its own.
        max_concepts
            Of more than this, the most stable are drawn. By default up to 60 are drawn whole, and
            of more, 25.

        Returns
        -------
        Diagram
            It shows itself in a notebook.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concepts(min_count=3).draw()
        Diagram(9 concepts)
        """
        whole, selected = sizes_for(labels, max_concepts, path)
        if not self:
            raise InputError(
                f"There is no concept to draw. Lower {option('min_support')} or {option('min_count')}."
            )
        shown, scope = self, self._scope()
        with salvaging(lambda _: None):
            if len(self) > whole:
                scope = f"The {selected} most stable of {len(self):,} concepts."
                shown = self.most_stable(selected)
            scope, bounds = " ".join([scope, *shown.notes]), shown.stability_bounds()
        picture = picture_of(
            self._family.table, shown._intents(), shown.counts, bounds, labels, scope
        )
        diagram = Diagram(shown, picture)
        if path is not None:
            diagram.save(path)
        return diagram

    def _scope(self) -> str:
        """In words, which concepts these are."""
        number, min_count = plural(len(self), "concept"), self._family.min_count
        if self._chosen is None and self._is_ranked:
            return f"The {len(self):,} most stable concepts; any others are left out."
        if self._chosen is not None or min_count is None:
            return f"A selection of {number}."
        return (
            f"The {number} with at least {plural(min_count, 'object')}."
            if min_count
            else f"All {number}."
        )

    def _intents(self) -> SetList:
        return self._family.tree.intents(self._family.nodes[self._rows()])

    def _premises(self) -> NameSets:
        return NameSets(self._intents(), self._origin.attributes)

    def _sheet(self, stability: bool | None = None, extent: bool = False) -> Sheet:
        stability = self._is_ranked if stability is None else stability
        loose = int(np.count_nonzero(~self.stability_bounds().exact)) if stability else None
        sheet = self._sheet_of(
            functools.partial(self._columns, extent=extent, loose=loose),
            functools.partial(self._names_in, extent=extent),
        )
        table = self._family.table
        if extent and table.objects.are_numbers and table.lines is not None and len(table.lines):
            sheet.header["notes"].append(
                f"Objects are numbered from 0, which stands on line {table.lines[0]}."
            )
        if loose:
            sheet.header["notes"].append(
                f"The stability of {plural(loose, 'concept')} is only bounded."
            )
        return sheet

    def _columns(self, rows: Ints, *, extent: bool = False, loose: int | None = None) -> Columns:
        """Stability is added if it is known for how many of the concepts it is `loose`."""
        table, tree, nodes = self._family.table, self._family.tree, self._family.nodes[rows]
        intents, counts = tree.intents(nodes), tree.counts[nodes]
        columns: Columns = {
            "intent": NameSets(intents, table.attributes),
            "count": counts,
            "support": counts / max(len(table.rows), 1),
        }
        if extent:
            columns["extent"] = NameSets(holders_of(table.rows, intents), table.objects)
        if loose is not None:  # a value that is only bounded is left empty
            bounds = self._family.stability()._take(rows)
            shown = bounds._as_shown()
            columns["stability"] = np.where(bounds.exact, shown.lower, np.nan)
            columns["log_stability"] = np.where(bounds.exact, shown.log_lower, np.nan)
            columns["delta"] = bounds.delta
        if loose:
            names = (
                "stability_lower",
                "stability_upper",
                "log_stability_lower",
                "log_stability_upper",
            )
            columns |= dict(zip(names, shown, strict=False))
        return columns

    def _names_in(self, rows: Ints, *, extent: bool = False) -> Ints:
        tree, nodes = self._family.tree, self._family.nodes[rows]
        return tree.sizes[nodes] + tree.counts[nodes] * extent

    def _records(self, rows: Ints) -> list[Concept]:
        table, tree, nodes = self._family.table, self._family.tree, self._family.nodes[rows]
        intents = NameSets(tree.intents(nodes), table.attributes).tuples()
        return [
            Concept(*pair, table) for pair in zip(intents, tree.counts[nodes].tolist(), strict=True)
        ]


def ranked(origin: Origin, ranking: Ranking) -> Concepts:
    tree = ConceptTree.flat(ranking.intents, ranking.counts)
    concepts = Concepts(Family(origin, tree, np.arange(len(tree)), None, {False: ranking.bounds}))
    concepts._is_ranked = True
    doubt = "Some stabilities are only bounded, so the ranking, by lower bound, is not certain."
    return concepts if ranking.is_certain else concepts._marked_incomplete(doubt)
