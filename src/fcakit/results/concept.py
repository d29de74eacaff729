"""One formal concept."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, Unpack

import numpy as np

from fcakit.algorithms import exact_stability, stability
from fcakit.algorithms.generators import minimal_generators
from fcakit.algorithms.stability import StabilityBounds
from fcakit.data.arrays import Ints
from fcakit.data.crosstable import CrossTable
from fcakit.data.folding import fold
from fcakit.data.names import Selection
from fcakit.data.setlist import SetList
from fcakit.engine.checks import one_of
from fcakit.engine.options import Limits, all_or_nothing, watched
from fcakit.errors import InexactError, InputError
from fcakit.words import plural

StabilityMethod = Literal["auto", "faces", "generators"]


@dataclass(frozen=True, slots=True)
class Concept:
    """A set of attributes, the intent, and the objects that have them, the extent.

    Concepts compare as their extents do: `a <= b` if a is the more special. `a & b` is their meet,
    and `a | b` their join.

    Attributes
    ----------
    intent
        The names of the attributes.
    count
        The number of objects.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.concept(attributes="has limbs") <= ctx.concept(attributes="can move")
    True
    """

    intent: tuple[str, ...]
    count: int
    _table: CrossTable = field(repr=False, compare=False)

    @property
    def extent(self) -> tuple[str, ...]:
        """The names of the objects, worked out on each use."""
        return self._table.objects.of(self._objects())

    @property
    def support(self) -> float:
        """The share of all objects that it has."""
        return self.count / max(len(self._table.rows), 1)

    def __str__(self) -> str:
        return f"{', '.join(fold(self.intent)) or '∅'}: {plural(self.count, 'object')}"

    def __le__(self, other: "Concept") -> bool:
        return set(other.intent) <= set(self.intent)

    def __lt__(self, other: "Concept") -> bool:
        return set(other.intent) < set(self.intent)

    def meet(self, *others: "Concept") -> "Concept":
        """The greatest concept below this and others.

        Parameters
        ----------
        *others
            Concepts of the same context.

        Returns
        -------
        Concept
            That of the objects they share.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concept(attributes="has limbs").meet(ctx.concept(objects="leech")).extent
        ('bream', 'frog')
        """
        return concept_of(self._table, None, set(self.intent).union(*(c.intent for c in others)))

    def join(self, *others: "Concept") -> "Concept":
        """The least concept above this and others.

        Parameters
        ----------
        *others
            Concepts of the same context.

        Returns
        -------
        Concept
            That of the attributes they share.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concept(objects="dog").join(ctx.concept(objects="leech")).intent
        ('needs water', 'can move')
        """
        shared = set(self.intent).intersection(*(other.intent for other in others))
        return concept_of(self._table, None, shared)

    __and__, __or__ = meet, join

    @watched
    def object_generators(self, **limits: Unpack[Limits]) -> Iterator[tuple[str, ...]]:
        """The minimal sets of objects that have just the intent in common, lazily.

        Yields
        ------
        tuple of str
            Names of objects.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> list(ctx.concept(attributes="has limbs").object_generators())
        [('bream', 'dog')]
        """
        table = self._table
        yield from map(table.objects.of, minimal_generators(table.rows, self._objects()))

    @watched
    def attribute_generators(self, **limits: Unpack[Limits]) -> Iterator[tuple[str, ...]]:
        """The keys: the minimal sets of attributes that pick out just the extent, lazily.

        Yields
        ------
        tuple of str
            Names of attributes.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> list(ctx.concept(objects="leech").attribute_generators())
        [('lives in water', 'can move')]
        """
        table = self._table
        yield from map(table.attributes.of, minimal_generators(table.columns, self._attributes()))

    @watched
    def stability(self, *, extensional: bool = False, **limits: Unpack[Limits]) -> float:
        """The share of the extent's subsets that have just the intent in common.

        Parameters
        ----------
        extensional
            Whether to give the dual, over the subsets of the intent.

        Returns
        -------
        float
            Accurate to a relative 1e-9.

        Raises
        ------
        InexactError
            Where only `stability_bounds` are within reach.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concept(attributes="lives in water").stability()
        0.625
        """
        return float(exactly(self.stability_bounds(extensional=extensional)).lower)

    @watched
    def log_stability(self, *, extensional: bool = False, **limits: Unpack[Limits]) -> float:
        """-log₂(1 - stability), which tells apart values that round to 1.

        Parameters
        ----------
        extensional
            Whether to give the dual.

        Returns
        -------
        float
            Accurate to a relative 1e-9; as for `stability`, it may be out of reach.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concept(objects="dog").log_stability()
        1.0
        """
        return float(exactly(self.stability_bounds(extensional=extensional)).log_lower)

    @all_or_nothing
    def stability_bounds(
        self, *, extensional: bool = False, **limits: Unpack[Limits]
    ) -> StabilityBounds:
        """Certified bounds on stability, in a few seconds at most.

        Parameters
        ----------
        extensional
            Whether to bound the dual.

        Returns
        -------
        StabilityBounds
            Of numbers.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concept(objects="dog").stability_bounds().exact
        True
        """
        rows, columns, closed, holders = self._roles(extensional)
        sets = SetList.from_lists([closed], rows.universe)
        bounds = stability.of_concepts(rows, columns, sets, np.array([len(holders)]))
        return StabilityBounds._make(column.item() for column in bounds)

    def delta(self) -> float:
        """The Δ-measure, which is always exact.

        Returns
        -------
        float
            The fewest objects whose removal would change the intent; infinite for the bottom.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concept(attributes="lives in water").delta()
        2.0
        """
        rows, columns = self._table.rows, self._table.columns
        sets = SetList.from_lists([self._attributes()], rows.universe)
        return float(stability.by_faces(rows, columns, sets, effort=0).delta[0])

    @all_or_nothing
    def exact_stability(
        self,
        method: StabilityMethod = "auto",
        *,
        extensional: bool = False,
        **limits: Unpack[Limits],
    ) -> Fraction:
        """Stability as a fraction. The problem is #P-hard, so consider a `time_limit`.

        Parameters
        ----------
        method
            "generators" is Zhi's method. "faces", which "auto" picks, needs no generators.
        extensional
            Whether to give the dual.

        Returns
        -------
        fractions.Fraction
            The exact value.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concept(attributes=[]).exact_stability()
        Fraction(23, 32)
        """
        is_zhi = one_of("method", method, StabilityMethod) == "generators"
        rows, _, _, holders = self._roles(extensional)
        return (exact_stability.by_generators if is_zhi else exact_stability.by_faces)(
            rows, holders
        )

    def _attributes(self) -> Ints:
        return self._table.attributes.find(self.intent)

    def _objects(self) -> Ints:
        return self._table.extent(self._attributes())

    def _roles(self, extensional: bool) -> tuple[SetList, SetList, Ints, Ints]:
        """Rows, columns, intent and extent; or their duals."""
        rows, columns = self._table.rows, self._table.columns
        intent, extent = self._attributes(), self._objects()
        return (columns, rows, extent, intent) if extensional else (rows, columns, intent, extent)


def concept_of(
    table: CrossTable, objects: Selection | None, attributes: Selection | None
) -> Concept:
    if objects is not None and attributes is None:
        intent = table.intent(table.objects.find(objects))
    elif attributes is not None and objects is None:
        intent = table.intent(table.extent(table.attributes.find(attributes)))
    else:
        raise InputError("Give either objects or attributes.")
    return Concept(table.attributes.of(intent), len(table.extent(intent)), table)


def exactly(bounds: StabilityBounds) -> StabilityBounds:
    if loose := int(np.count_nonzero(np.logical_not(bounds.exact))):
        raise InexactError(
            f"The exact stability of {plural(loose, 'concept')} is out of reach. "
            "Use stability_bounds(), or a concept's exact_stability() with a time_limit."
        )
    return bounds
