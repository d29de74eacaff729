"""Concepts and implications whose attributes have degrees."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

import numpy as np

from fcakit.algorithms.extents import holders_of
from fcakit.data.arrays import Floats, Ints
from fcakit.data.names import Names, NameSets
from fcakit.data.setlist import SetList
from fcakit.data.sheet import Columns
from fcakit.engine.options import Limits, all_or_nothing
from fcakit.errors import InputError
from fcakit.files import Location
from fcakit.results.base import Result
from fcakit.results.concepts import Concepts
from fcakit.results.diagram import MOST, Diagram, picture_of
from fcakit.results.implications import Implications
from fcakit.results.lattice import Lattice


class Grading(NamedTuple):
    """Names with degrees above 0. The pair of name n and degree d has the number n · len(degrees) + d."""

    names: Names
    degrees: Floats

    @property
    def pairs(self) -> Names:
        return Names(
            self.names.kind,
            (
                spelt({name: degree})[1:-1]
                for name in self.names.all
                for degree in self.degrees.tolist()
            ),
        )

    def highest(self, sets: SetList) -> SetList:
        """Of each name, only its highest degree."""
        sets = sets.sorted()
        keys = sets.owners.astype(np.int64) * len(self.names) + sets.members // len(self.degrees)
        return sets.keep(np.diff(keys, append=-1) != 0)

    def mappings(self, sets: SetList) -> list[dict[str, float]]:
        sets = self.highest(sets)
        names, places = np.divmod(sets.members, len(self.degrees))
        return list(
            map(
                dict,
                sets.cut(
                    list(zip(self.names.of(names), self.degrees[places].tolist(), strict=True))
                ),
            )
        )


def spelt(degrees: dict[str, float]) -> str:
    return (
        "{"
        + ", ".join(
            name if degree == 1 else f"{name}: {degree:.10g}" for name, degree in degrees.items()
        )
        + "}"
    )


@dataclass(frozen=True)
class GradedConcept:
    """A concept of a `GradedContext`. A name of degree 0 is left out.

    Attributes
    ----------
    extent
        For each object, the degree to which it has the intent.
    intent
        For each attribute, the degree to which the extent shares it.

    Examples
    --------
    >>> import fcakit as fca
    >>> print(fca.GradedContext([[1, 0.5]], ["owl"], ["flies", "sings"]).concepts()[0])
    ({owl}, {flies, sings: 0.5})
    """

    extent: dict[str, float]
    intent: dict[str, float]

    def __str__(self) -> str:
        return f"({spelt(self.extent)}, {spelt(self.intent)})"


@dataclass(frozen=True)
class GradedImplication:
    """Every graded intent that has at least the premise has at least the conclusion.

    Attributes
    ----------
    premise, conclusion
        Attributes with their degrees; the conclusion has those that it raises.

    Examples
    --------
    >>> import fcakit as fca
    >>> print(fca.GradedContext([[1, 0.5]], ["owl"], ["flies", "sings"]).implications()[0])
    {} → {flies, sings: 0.5}
    """

    premise: dict[str, float]
    conclusion: dict[str, float]

    def __str__(self) -> str:
        return f"{spelt(self.premise)} → {spelt(self.conclusion)}"


class GradedConcepts(Result[GradedConcept]):
    """A sequence of `GradedConcept`s, the greatest first.

    Examples
    --------
    >>> import fcakit as fca
    >>> len(fca.GradedContext([[1, 0.5], [0, 1]]).concepts())
    4
    """

    _kind = "concepts"

    def __init__(self, crisp: Concepts, objects: Grading, attributes: Grading) -> None:
        super().__init__(len(crisp))
        self._crisp, self._objects, self._attributes = crisp, objects, attributes

    def _sides(self, rows: Ints) -> tuple[SetList, SetList]:
        intents = self._crisp._take(rows)._intents()
        return holders_of(self._crisp._family.table.rows, intents), intents

    def _columns(self, rows: Ints) -> Columns:
        table, (extents, intents) = self._crisp._family.table, self._sides(rows)
        return {
            "intent": NameSets(self._attributes.highest(intents), table.attributes),
            "extent": NameSets(self._objects.highest(extents), table.objects),
        }

    def _names_in(self, rows: Ints) -> Ints:
        return self._crisp._names_in(rows, extent=True)

    def _records(self, rows: Ints) -> list[GradedConcept]:
        extents, intents = self._sides(rows)
        return list(
            map(GradedConcept, self._objects.mappings(extents), self._attributes.mappings(intents))
        )


class GradedLattice(GradedConcepts):
    """All graded concepts with their covers. Position 0 is the top.

    Examples
    --------
    >>> import fcakit as fca
    >>> len(fca.GradedContext([[1, 0.5], [0, 1]]).lattice().covers)
    4
    """

    _crisp: Lattice

    @property
    def covers(self) -> Ints:
        """The (upper, lower) positions of neighbouring concepts, by rising lower."""
        return self._crisp.covers

    @all_or_nothing
    def draw(self, path: Location | None = None, **limits: Unpack[Limits]) -> Diagram:
        """The line diagram, in which a name stands once for each degree.

        Parameters
        ----------
        path
            Where to save it, as for `Context.draw`.

        Returns
        -------
        Diagram
            Without stability, which is not defined here.

        Examples
        --------
        >>> import fcakit as fca
        >>> fca.GradedContext([[1, 0.5], [0, 1]]).lattice().draw()
        Diagram(4 concepts)
        """
        if len(self) > MOST:
            raise InputError(
                f"There are {len(self):,} concepts, and a diagram holds {MOST}. Round the degrees."
            )
        crisp = self._crisp
        picture = picture_of(
            crisp._family.table,
            crisp._intents(),
            crisp.counts,
            None,
            "reduced",
            f"All {len(self):,} graded concepts.",
        )
        diagram = Diagram(self, picture)
        if path is not None:
            diagram.save(path)
        return diagram

    def _subset(self) -> Any:
        return GradedConcepts(self._crisp, self._objects, self._attributes)


class GradedImplications(Result[GradedImplication]):
    """A sequence of `GradedImplication`s.

    Examples
    --------
    >>> import fcakit as fca
    >>> len(fca.GradedContext([[1, 0.5], [0, 1]]).implications())
    2
    """

    _kind = "implications"

    def __init__(self, crisp: Implications, attributes: Grading) -> None:
        super().__init__(len(crisp))
        self._crisp, self._attributes = crisp, attributes

    def _sides(self, rows: Ints) -> tuple[SetList, SetList]:
        premises, conclusions = self._crisp._take(rows)._sides()
        rest = (
            SetList.whole(premises.universe)
            .take(np.zeros(len(rows), np.int64))
            .emptied(conclusions.sizes > 0)
        )
        return premises, conclusions.sorted().union(rest.difference(premises.sorted()))

    def _columns(self, rows: Ints) -> Columns:
        names = self._crisp._origin.attributes
        return {
            side: NameSets(self._attributes.highest(sets), names)
            for side, sets in zip(("premise", "conclusion"), self._sides(rows), strict=True)
        }

    def _names_in(self, rows: Ints) -> Ints:
        return np.full(len(rows), len(self._crisp._origin.attributes))

    def _records(self, rows: Ints) -> list[GradedImplication]:
        return list(map(GradedImplication, *map(self._attributes.mappings, self._sides(rows))))
