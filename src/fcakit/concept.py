"""One formal concept."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, Unpack

from fcakit.algorithms import exact_stability, stability
from fcakit.algorithms.generators import minimal_generators
from fcakit.algorithms.stability import Bounds
from fcakit.arrays import Ints
from fcakit.crosstable import CrossTable
from fcakit.errors import InexactError, InputError
from fcakit.names import Selection
from fcakit.options import Limits, one_of, watch_of, watching, within
from fcakit.setlist import SetList
from fcakit.watch import current

FALLBACK_CONCEPTS = 3_000_000


class StabilityBounds(NamedTuple):
    """Certified bounds. They are deliberately not a number."""

    lower: float
    upper: float
    log_lower: float
    log_upper: float
    exact: bool
    """Whether they fix both values to a relative 1e-9."""


class Concept:
    """A set of attributes, the intent, and the objects that have them, the extent.

    Concepts compare as their extents do: `a <= b` if a is the more special.
    """

    __slots__ = ("_table", "count", "intent")

    def __init__(self, table: CrossTable, intent: tuple[str, ...], count: int) -> None:
        self._table = table
        self.intent = intent
        self.count = count

    @classmethod
    def of_objects(cls, table: CrossTable, objects: Ints) -> "Concept":
        intent = table.intent(objects)
        return cls(table, table.attributes.of(intent), len(table.extent(intent)))

    @property
    def extent(self) -> tuple[str, ...]:
        """Worked out on each use, not stored."""
        return self._table.objects.of(self._objects())

    @property
    def support(self) -> float:
        return self.count / max(len(self._table.rows), 1)

    def __repr__(self) -> str:
        return f"Concept(intent={self.intent!r}, count={self.count})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Concept) and self.intent == other.intent and self.count == other.count
        )

    def __hash__(self) -> int:
        return hash(self.intent)

    def __le__(self, other: "Concept") -> bool:
        return set(other.intent) <= set(self.intent)

    def __lt__(self, other: "Concept") -> bool:
        return set(other.intent) < set(self.intent)

    def meet(self, *others: "Concept") -> "Concept":
        """The greatest concept below all: that of the objects they share."""
        attributes = self._table.attributes.find(
            set(self.intent).union(*(other.intent for other in others))
        )
        return self.of_objects(self._table, self._table.extent(attributes))

    def join(self, *others: "Concept") -> "Concept":
        """The least concept above all: that of the attributes they share."""
        attributes = self._table.attributes.find(
            set(self.intent).intersection(*(other.intent for other in others))
        )
        return self.of_objects(self._table, self._table.extent(attributes))

    __and__, __or__ = meet, join

    def object_generators(self, **limits: Unpack[Limits]) -> Iterator[tuple[str, ...]]:
        """The minimal sets of objects that have just the intent in common; lazily."""
        return map(
            self._table.objects.of,
            minimal_generators(self._table.rows, self._objects(), watch_of(limits)),
        )

    def attribute_generators(self, **limits: Unpack[Limits]) -> Iterator[tuple[str, ...]]:
        """The keys: the minimal sets of attributes that pick out just the extent; lazily."""
        return map(
            self._table.attributes.of,
            minimal_generators(self._table.columns, self._attributes(), watch_of(limits)),
        )

    def stability(self, *, extensional: bool = False, **limits: Unpack[Limits]) -> float:
        """The share of the extent's subsets that have just the intent in common.

        Raises `InexactError` where only `stability_bounds` are within reach.
        """
        return within(limits, lambda _: self._exact_bounds(extensional)).lower

    def log_stability(self, *, extensional: bool = False, **limits: Unpack[Limits]) -> float:
        """-log₂(1 - stability), which tells apart values that round to 1."""
        return within(limits, lambda _: self._exact_bounds(extensional)).log_lower

    def stability_bounds(self, *, extensional: bool = False) -> StabilityBounds:
        """Certified bounds, in about a second at most."""
        return _first(self._bounds(extensional))

    def delta(self) -> float:
        """The Δ-measure: the fewest objects whose removal would change the intent."""
        return float(self._bounds(extensional=False, effort=0).delta[0])

    def exact_stability(
        self, method: str = "auto", *, extensional: bool = False, **limits: Unpack[Limits]
    ) -> Fraction:
        """Stability as a fraction. The problem is #P-hard, so consider a `time_limit`.

        "generators" is Zhi's method. "faces", which "auto" picks, needs no generators.
        """
        one_of("method", method, ("auto", "faces", "generators"))
        compute = (
            exact_stability.by_generators if method == "generators" else exact_stability.by_faces
        )
        with watching(limits) as watch:
            if extensional:
                return compute(self._table.columns, self._attributes(), watch)
            return compute(self._table.rows, self._objects(), watch)

    def _attributes(self) -> Ints:
        return self._table.attributes.find(self.intent)

    def _objects(self) -> Ints:
        return self._table.extent(self._attributes())

    def _roles(self, extensional: bool) -> tuple[SetList, SetList, Ints]:
        """Rows, columns and intent; or their duals."""
        rows, columns = self._table.rows, self._table.columns
        return (
            (columns, rows, self._objects()) if extensional else (rows, columns, self._attributes())
        )

    def _bounds(self, extensional: bool, effort: int | None = None) -> Bounds:
        rows, columns, closed = self._roles(extensional)
        return stability.of_concepts(
            rows, columns, SetList.from_lists([closed], rows.universe), current(), effort
        )

    def _exact_bounds(self, extensional: bool) -> StabilityBounds:
        bounds = self.stability_bounds(extensional=extensional)
        if bounds.exact:
            return bounds
        rows, columns, closed = self._roles(extensional)
        below = stability.of_context(
            rows.take(columns.common(closed)), FALLBACK_CONCEPTS, current()
        )
        if below is None:
            raise InexactError(
                f"The stability lies in [{bounds.lower!r}, {bounds.upper!r}], "
                "and its exact value is out of reach. "
                "Use stability_bounds(), or exact_stability() with a time_limit."
            )
        return _first(below)


def concept_of(
    table: CrossTable, objects: Selection | None, attributes: Selection | None
) -> Concept:
    if objects is not None and attributes is None:
        return Concept.of_objects(table, table.objects.find(objects))
    if attributes is not None and objects is None:
        return Concept.of_objects(table, table.extent(table.attributes.find(attributes)))
    raise InputError("Give either objects or attributes.")


def _first(bounds: Bounds) -> StabilityBounds:
    return StabilityBounds._make(column[0].item() for column in (*bounds[:4], bounds.exact))
