"""The concept lattice: concepts with their order."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.covers import Order
from fcakit.algorithms.generators import lattice_keys
from fcakit.arrays import Ints
from fcakit.concept import Concept, concept_of
from fcakit.concepts import Concepts, Family
from fcakit.errors import InputError, optional
from fcakit.names import NameSets, Selection
from fcakit.options import Limits, within
from fcakit.results import Result, values
from fcakit.setlist import SetList

if TYPE_CHECKING:
    from fcakit.sheet import Columns


class Labels(NamedTuple):
    """What a line diagram writes at a concept: each name stands at just one."""

    attributes: tuple[str, ...]
    """Those that no concept above it has."""
    objects: tuple[str, ...]
    """Those that no concept below it has."""


class Lattice(Concepts):
    """All concepts, or the frequent ones, with their covers. Position 0 is the top.

    Methods take a concept or its position. A slice is a plain sequence of concepts.
    """

    def __init__(self, family: Family, order: Order) -> None:
        """Use `Context.lattice` to get one."""
        super().__init__(family)
        self._order = order

    @property
    def covers(self) -> Ints:
        """The (upper, lower) positions of neighbouring concepts, by rising lower."""
        covers = self._order.covers.view()
        covers.flags.writeable = False
        return covers

    @property
    def top(self) -> Concept:
        return self[0]

    @property
    def bottom(self) -> Concept:
        """The concept of all attributes, which a support threshold may have left out."""
        return self.concept(attributes=self.family.table.attributes.all)

    def concept(
        self, *, objects: Selection | None = None, attributes: Selection | None = None
    ) -> Concept:
        """The least concept that has the objects, or the greatest that has the attributes."""
        return concept_of(self.family.table, objects, attributes)

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        """The position of a concept."""
        counts = self._counts
        first, last = (
            len(counts) - np.searchsorted(counts, value.count, side) for side in ("right", "left")
        )
        attributes = self.family.table.attributes.find(value.intent)
        rivals = first + np.flatnonzero(
            self.family.tree.sizes[self.family.nodes[first:last]] == len(attributes)
        )
        for position in rivals[
            self.take(rivals).intents().overlaps(attributes) == len(attributes)
        ].tolist():
            if position in range(len(self))[start:stop]:
                return int(position)
        raise InputError(
            f"{value!r} is not in the lattice; it may lie under the support threshold."
        )

    def upper_neighbours(self, concept: Concept | int) -> Concepts:
        position = self._position(concept)
        start, stop = self._order.offsets[position : position + 2]
        return self.take(np.sort(self.covers[start:stop, 0]))

    def lower_neighbours(self, concept: Concept | int) -> Concepts:
        """Those in this lattice, which under a support threshold may not be all."""
        return self.take(self.covers[self._covers_below[self._position(concept)], 1])

    def meet(self, *concepts: Concept | int) -> Concept:
        return self.top.meet(*map(self._concept, concepts))

    def join(self, *concepts: Concept | int) -> Concept:
        return self.bottom.join(*map(self._concept, concepts))

    def labels(self, concept: Concept | int) -> Labels:
        """The reduced labels."""
        own = self._concept(concept)
        above = {name for upper in self.upper_neighbours(concept) for name in upper.intent}
        below = {name for lower in self.lower_neighbours(concept) for name in lower.extent}
        return Labels(
            tuple(name for name in own.intent if name not in above),
            tuple(name for name in own.extent if name not in below),
        )

    def keys(self, **limits: Unpack[Limits]) -> "Keys":
        """The minimal generators of every intent."""
        found = within(limits, lambda watch: lattice_keys(self.family.tree, self._order, watch))
        return Keys(self.family, *found)

    def to_networkx(self) -> Any:
        """A `DiGraph` on the positions, with `intent` and `count`; edges point downward."""
        graph = optional("networkx", "networkx").DiGraph()
        graph.add_nodes_from(
            (position, {"intent": each.intent, "count": each.count})
            for position, each in enumerate(self)
        )
        graph.add_edges_from(self.covers.tolist())
        return graph

    @functools.cached_property
    def _counts(self) -> Ints:
        """Rising."""
        return self.counts[::-1].copy()

    @functools.cached_property
    def _covers_below(self) -> SetList:
        uppers = np.ascontiguousarray(self.covers[:, 0])
        return packing.transpose(SetList(np.arange(len(uppers) + 1), uppers, len(self)))

    def _position(self, concept: Concept | int) -> int:
        return self.index(concept) if isinstance(concept, Concept) else range(len(self))[concept]

    def _concept(self, concept: Concept | int) -> Concept:
        return concept if isinstance(concept, Concept) else self[concept]

    def _subset(self) -> Any:
        return Concepts(self.family)


@dataclass(frozen=True, slots=True)
class Key:
    attributes: tuple[str, ...]
    concept: int
    """The position in the lattice of the concept that it generates."""
    count: int


class Keys(Result[Key]):
    """The keys of a lattice, in the order of their concepts."""

    kind = "keys"

    def __init__(self, family: Family, positions: Ints, keys: SetList) -> None:
        super().__init__(len(keys))
        self._family, self._positions, self._keys = family, positions, keys

    def _columns(self, rows: Ints) -> "Columns":
        family, positions = self._family, self._positions[rows]
        return {
            "attributes": NameSets(self._keys.take(rows).sorted(), family.table.attributes),
            "concept": positions,
            "count": family.tree.counts[family.nodes[positions]],
        }

    def _names_in(self, rows: Ints) -> Ints:
        return self._keys.sizes_at(rows)

    def _records(self, rows: Ints) -> list[Key]:
        return [Key(*row) for row in values(self._columns(rows))]
