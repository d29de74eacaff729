"""A sequence of concepts, with their stability."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fcakit.algorithms import packing, stability
from fcakit.algorithms.concepts import ConceptTree
from fcakit.algorithms.extents import holders_of
from fcakit.algorithms.most_stable import by_stability
from fcakit.algorithms.stability import Bounds
from fcakit.arrays import Floats, Ints
from fcakit.concept import Concept
from fcakit.crosstable import CrossTable
from fcakit.errors import InexactError
from fcakit.files import Location
from fcakit.names import NameSets, plural
from fcakit.options import Limits, whole_number, within
from fcakit.results import Result
from fcakit.setlist import SetList
from fcakit.watch import Watch, current, salvaging

if TYPE_CHECKING:
    from fcakit.drawing import Diagram
    from fcakit.sheet import Columns, Sheet

# An iceberg's stability comes from the whole lattice if that is small, or not so much larger.
SMALL_LATTICE, LARGER_BY, LARGEST_LATTICE = 500_000, 200, 20_000_000


@dataclass(eq=False)
class Family:
    """The concepts that one run found, which all views of them share."""

    table: CrossTable
    tree: ConceptTree
    nodes: Ints  # by position
    min_count: int | None  # if these are all concepts with such a count, in the standard order
    bounds: Bounds | None = None
    dual_bounds: Bounds | None = None

    def stability(self, watch: Watch) -> Bounds:
        if self.bounds is None:
            self.bounds = self._stability(watch)
        return self.bounds

    def dual_stability(self, watch: Watch) -> Bounds:
        if self.dual_bounds is None and self.min_count is not None:
            self.dual_bounds = stability.of_lattice(self.tree, watch, extensional=True).take(
                self.nodes
            )
        elif self.dual_bounds is None:
            extents = holders_of(self.table.rows, self.tree.intents(self.nodes), watch)
            self.dual_bounds = stability.of_concepts(
                self.table.columns, self.table.rows, extents, watch
            )
        return self.dual_bounds

    def _stability(self, watch: Watch) -> Bounds:
        if self.min_count is not None and self.min_count <= 1:
            return stability.of_lattice(self.tree, watch).take(self.nodes)
        if self.min_count is not None:
            most = min(max(SMALL_LATTICE, LARGER_BY * len(self.nodes)), LARGEST_LATTICE)
            whole = stability.of_context(self.table.rows, most, watch)
            if whole is not None:  # an iceberg is the start of the order
                return whole.take(np.arange(len(self.nodes)))
        return stability.of_concepts(
            self.table.rows, self.table.columns, self.tree.intents(self.nodes), watch
        )


class Concepts(Result[Concept]):
    """Concepts of one context; most supported first, unless ranked by stability.

    `to_pandas`, `to_polars` and `save` take `stability=True` and `extent=True` for more columns.
    """

    kind = "concepts"

    def __init__(self, family: Family) -> None:
        """Use `Context.concepts` or `Context.most_stable` to get one."""
        super().__init__(len(family.nodes))
        self.family = family
        self._shows_stability = False

    @classmethod
    def of_tree(cls, table: CrossTable, tree: ConceptTree, min_count: int | None) -> "Concepts":
        current().reserve(16 * len(tree))
        return Concepts(Family(table, tree, packing.falling_order(tree.counts), min_count))

    @classmethod
    def ranked(
        cls, table: CrossTable, intents: SetList, counts: Ints, bounds: Bounds, is_certain: bool
    ) -> "Concepts":
        ranked = Concepts(
            Family(table, ConceptTree.flat(intents, counts), np.arange(len(counts)), None, bounds)
        )
        ranked._shows_stability = True
        doubt = "Some stabilities are only bounded, so the ranking, by lower bound, is not certain."
        return ranked if is_certain else ranked.marked_incomplete(doubt)

    @property
    def counts(self) -> Ints:
        return self.family.tree.counts[self.family.nodes[self._rows()]]

    @property
    def scope(self) -> str:
        """In words, which concepts these are."""
        number, min_count = plural(len(self), "concept"), self.family.min_count
        if self._chosen is None and self._shows_stability:
            return f"The {len(self):,} most stable concepts; any others are left out."
        if self._chosen is not None or min_count is None:
            return f"A selection of {number}."
        return (
            f"The {number} with at least {plural(min_count, 'object')}."
            if min_count
            else f"All {number}."
        )

    def intents(self) -> SetList:
        """By attribute position."""
        return self.family.tree.intents(self.family.nodes[self._rows()])

    def stability(self, *, extensional: bool = False, **limits: Unpack[Limits]) -> Floats:
        """Of each concept in the whole context, to a relative 1e-9.

        Raises `InexactError` if for some only `stability_bounds` are within reach.
        """
        return _exact(self.stability_bounds(extensional=extensional, **limits)).lower

    def log_stability(self, *, extensional: bool = False, **limits: Unpack[Limits]) -> Floats:
        """-log₂(1 - stability), accurate even where stability rounds to 1."""
        return _exact(self.stability_bounds(extensional=extensional, **limits)).log_lower

    def delta(self, **limits: Unpack[Limits]) -> Floats:
        """The Δ-measure, which is always exact: the fewest objects lost to a lower neighbour."""
        return self.stability_bounds(**limits).delta

    def stability_bounds(self, *, extensional: bool = False, **limits: Unpack[Limits]) -> Bounds:
        """Arrays `lower`, `upper`, `log_lower`, `log_upper` and `exact`, in bounded time."""
        compute = self.family.dual_stability if extensional else self.family.stability
        return self._within(limits, compute).take(self._rows())

    def most_stable(self, k: int, **limits: Unpack[Limits]) -> "Concepts":
        """The k most stable of these concepts that have an object, the most stable first."""
        number = whole_number("k", k, 1) or 1

        def rank(watch: Watch) -> Concepts:
            inhabited = self[self.counts > 0]
            bounds = inhabited.stability_bounds()
            watch.reserve(100 * len(inhabited))
            order, is_certain = by_stability(bounds, np.arange(len(inhabited)), number)
            best = inhabited[order]
            return self.ranked(
                self.family.table, best.intents(), best.counts, bounds.take(order), is_certain
            )

        with salvaging(lambda _: None):
            return within(limits, rank)._flagged_as(self)

    def draw(self, path: Location | None = None, **options: Any) -> "Diagram":
        """Their line diagram, saved if a path is given. See `fcakit.drawing.draw` for options."""
        from fcakit.drawing import draw

        return draw(self, path, **options)

    def sheet(self, **extras: bool) -> "Sheet":
        extras = {"stability": self._shows_stability, **extras}
        sheet = super().sheet(**extras)
        if extras["stability"] and (loose := np.count_nonzero(~self.stability_bounds().exact)):
            sheet.header["notes"].append(
                f"The stability of {plural(int(loose), 'concept')} is only bounded."
            )
        return sheet

    def _columns(self, rows: Ints, *, stability: bool = False, extent: bool = False) -> "Columns":
        table, tree, nodes = self.family.table, self.family.tree, self.family.nodes[rows]
        intents, counts = tree.intents(nodes), tree.counts[nodes]
        columns: Columns = {
            "intent": NameSets(intents, table.attributes),
            "count": counts,
            "support": counts / max(len(table.rows), 1),
        }
        if extent:
            columns["extent"] = NameSets(holders_of(table.rows, intents, current()), table.objects)
        return columns | (
            _stability_columns(self.family.stability(current()), rows) if stability else {}
        )

    def _names_in(self, rows: Ints, *, stability: bool = False, extent: bool = False) -> Ints:
        tree, nodes = self.family.tree, self.family.nodes[rows]
        return tree.sizes[nodes] + tree.counts[nodes] * extent

    def _records(self, rows: Ints) -> list[Concept]:
        table, tree, nodes = self.family.table, self.family.tree, self.family.nodes[rows]
        intents = NameSets(tree.intents(nodes), table.attributes).tuples()
        return [
            Concept(table, *pair) for pair in zip(intents, tree.counts[nodes].tolist(), strict=True)
        ]


def _exact(bounds: Bounds) -> Bounds:
    if loose := int(np.count_nonzero(~bounds.exact)):
        raise InexactError(
            f"The exact stability of {plural(loose, 'concept')} is out of reach. "
            "Use stability_bounds()."
        )
    return bounds


def _stability_columns(everyone: Bounds, rows: Ints) -> "Columns":
    """A value that is only bounded is left empty, and all get columns for the bounds."""
    is_exact, bounds = everyone.take(rows).exact, everyone.take(rows).as_shown()
    columns: Columns = {
        "stability": np.where(is_exact, bounds.lower, np.nan),
        "log_stability": np.where(is_exact, bounds.log_lower, np.nan),
        "delta": bounds.delta,
    }
    if everyone.lower is not everyone.upper and not everyone.exact.all():
        names = ("stability_lower", "stability_upper", "log_stability_lower", "log_stability_upper")
        columns |= dict(zip(names, bounds, strict=False))
    return columns
