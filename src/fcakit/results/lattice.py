"""The concept lattice: concepts with their order."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

import numpy as np

from fcakit.algorithms.covers import Order
from fcakit.algorithms.generators import lattice_keys
from fcakit.data.arrays import Ints
from fcakit.data.names import NameSets, Selection
from fcakit.data.setlist import SetList
from fcakit.data.sheet import Columns
from fcakit.engine.options import Limits, all_or_nothing
from fcakit.errors import InputError, optional
from fcakit.results.base import Result, records
from fcakit.results.concept import Concept, concept_of
from fcakit.results.concepts import Concepts, Family


class Labels(NamedTuple):
    """What a line diagram writes at a concept: each name stands at just one.

    Attributes
    ----------
    attributes
        Those that no concept above it has.
    objects
        Those that no concept below it has.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.lattice().labels(0)
    Labels(attributes=('needs water',), objects=())
    """

    attributes: tuple[str, ...]
    objects: tuple[str, ...]


class Lattice(Concepts):
    """All concepts, or the frequent ones, with their covers. Position 0 is the top.

    Get one from `Context.lattice`. A slice of it is a plain sequence of concepts.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.lattice().covers.shape
    (32, 2)
    """

    def __init__(self, family: Family, order: Order) -> None:
        super().__init__(family)
        self._order = order

    @property
    def covers(self) -> Ints:
        """The (upper, lower) positions of neighbouring concepts, by rising lower."""
        return np.asarray(memoryview(self._order.covers.reshape(-1).data).toreadonly()).reshape(
            -1, 2
        )

    @property
    def top(self) -> Concept:
        """The concept of all objects."""
        return self[0]

    @property
    def bottom(self) -> Concept:
        """The concept of all attributes, which a support threshold may have left out."""
        return self.concept(attributes=self._family.table.attributes.all)

    def concept(
        self, *, objects: Selection | None = None, attributes: Selection | None = None
    ) -> Concept:
        """The least concept that has the objects, or the greatest that has the attributes.

        Parameters
        ----------
        objects, attributes
            Names; give one of the two.

        Returns
        -------
        Concept
            It may lie under the lattice's support threshold.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.lattice().concept(objects=["dog", "frog"]).count
        2
        """
        return concept_of(self._family.table, objects, attributes)

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        """Find a concept in the lattice.

        Parameters
        ----------
        value
            The concept.
        start, stop
            The range of positions to look in.

        Returns
        -------
        int
            Its position.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.lattice().index(ctx.concept(attributes="can move"))
        3
        """
        counts = self._counts
        first, last = (
            len(counts) - np.searchsorted(counts, value.count, side) for side in ("right", "left")
        )
        attributes = self._family.table.attributes.find(value.intent)
        rivals = first + np.flatnonzero(
            self._family.tree.sizes[self._family.nodes[first:last]] == len(attributes)
        )
        for position in rivals[
            self._take(rivals)._intents().overlaps(attributes) == len(attributes)
        ].tolist():
            if position in range(len(self))[start:stop]:
                return int(position)
        raise InputError(
            f"{value!r} is not in the lattice; it may lie under the support threshold."
        )

    def upper_neighbours(self, concept: Concept | int) -> Concepts:
        """The concepts directly above one.

        Parameters
        ----------
        concept
            A concept or its position.

        Returns
        -------
        Concepts
            In the lattice's order.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.lattice().upper_neighbours(1)[0]
        Concept(intent=('needs water',), count=8)
        """
        position = self._position(concept)
        start, stop = self._order.offsets[position : position + 2]
        return self._take(np.sort(self.covers[start:stop, 0]))

    def lower_neighbours(self, concept: Concept | int) -> Concepts:
        """The concepts directly below one.

        Parameters
        ----------
        concept
            A concept or its position.

        Returns
        -------
        Concepts
            Those in this lattice, which under a support threshold may not be all.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> len(ctx.lattice().lower_neighbours(0))
        4
        """
        return self._take(self.covers[self._covers_below[self._position(concept)], 1])

    def meet(self, *concepts: Concept | int) -> Concept:
        """The greatest concept below some.

        Parameters
        ----------
        *concepts
            Concepts or their positions.

        Returns
        -------
        Concept
            That of the objects they share.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.lattice().meet(1, 2).extent
        ('frog', 'reed')
        """
        return self.top.meet(*map(self._concept, concepts))

    def join(self, *concepts: Concept | int) -> Concept:
        """The least concept above some.

        Parameters
        ----------
        *concepts
            Concepts or their positions.

        Returns
        -------
        Concept
            That of the attributes they share.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.lattice().join(1, 2).intent
        ('needs water',)
        """
        return self.bottom.join(*map(self._concept, concepts))

    def labels(self, concept: Concept | int) -> Labels:
        """The reduced labels of a concept.

        Parameters
        ----------
        concept
            A concept or its position.

        Returns
        -------
        Labels
            The attributes and the objects that stand at it.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.lattice().labels(ctx.concept(objects="dog"))
        Labels(attributes=('suckles its offspring',), objects=('dog',))
        """
        own = self._concept(concept)
        above = {name for upper in self.upper_neighbours(concept) for name in upper.intent}
        below = {name for lower in self.lower_neighbours(concept) for name in lower.extent}
        return Labels(
            tuple(name for name in own.intent if name not in above),
            tuple(name for name in own.extent if name not in below),
        )

    @all_or_nothing
    def keys(self, **limits: Unpack[Limits]) -> "Keys":
        """The minimal generators of every intent.

        Returns
        -------
        Keys
            In the order of their concepts.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> len(ctx.lattice().keys())
        34
        """
        return Keys(self._family, *lattice_keys(self._family.tree, self._order))

    def to_networkx(self) -> Any:
        """The lattice as a graph.

        Returns
        -------
        networkx.DiGraph
            Its nodes are the positions, with `intent` and `count`; edges point downward.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.lattice().to_networkx().number_of_edges()
        32
        """
        graph = optional("networkx", "networkx").DiGraph()
        graph.add_nodes_from(
            (position, {"intent": ", ".join(each.intent), "count": each.count})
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
        return SetList(np.arange(len(uppers) + 1), uppers, len(self)).transposed()

    def _position(self, concept: Concept | int) -> int:
        return self.index(concept) if isinstance(concept, Concept) else range(len(self))[concept]

    def _concept(self, concept: Concept | int) -> Concept:
        return concept if isinstance(concept, Concept) else self[concept]

    def _subset(self) -> Any:
        return Concepts(self._family)


@dataclass(frozen=True, slots=True)
class Key:
    """A minimal set of attributes that picks out the objects of a concept.

    Attributes
    ----------
    attributes
        Their names.
    concept, count
        The concept's position in the lattice, and its number of objects.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.lattice().keys()[1]
    Key(attributes=('lives on land',), concept=1, count=5)
    """

    attributes: tuple[str, ...]
    concept: int
    count: int


class Keys(Result[Key]):
    """A sequence of `Key`s, from `Lattice.keys`, in the order of their concepts.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.lattice(min_count=5).keys().to_polars()["count"].to_list()
    [8, 5, 5]
    """

    _kind = "keys"

    def __init__(self, family: Family, positions: Ints, keys: SetList) -> None:
        super().__init__(len(keys))
        self._family, self._positions, self._keys = family, positions, keys

    def _columns(self, rows: Ints) -> Columns:
        family, positions = self._family, self._positions[rows]
        return {
            "attributes": NameSets(self._keys.take(rows).sorted(), family.table.attributes),
            "concept": positions,
            "count": family.tree.counts[family.nodes[positions]],
        }

    def _names_in(self, rows: Ints) -> Ints:
        return self._keys.sizes_at(rows)

    def _records(self, rows: Ints) -> list[Key]:
        return records(Key, self._columns(rows))
