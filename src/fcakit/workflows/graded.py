"""Contexts with degrees, answered by the crisp engine through a double scaling."""

import functools
from collections.abc import Iterable, Mapping
from typing import IO, Any, Literal, Self, Unpack

import numpy as np
import polars as pl

from fcakit.context import Context
from fcakit.data.arrays import Floats
from fcakit.data.names import Names
from fcakit.data.setlist import SetList
from fcakit.engine.checks import one_of
from fcakit.engine.options import Limits, all_or_nothing
from fcakit.engine.watch import watch
from fcakit.errors import InputError
from fcakit.files import Location
from fcakit.formats.contexts import read_context
from fcakit.formats.source import Source, read_bytes
from fcakit.results.graded import GradedConcepts, GradedImplications, GradedLattice, Grading
from fcakit.results.implications import Implications
from fcakit.scaling.frames import RawTable, raw_table
from fcakit.scaling.shapes import Shape
from fcakit.scaling.values import as_numbers, as_texts
from fcakit.workflows.reading import naming

Logic = Literal["godel", "lukasiewicz"]

MOST_STEPS = 100
DIGITS = 9
NEAR = 5e-4  # so that 0.333 is a third


class GradedContext:
    """A table of degrees from 0 to 1: how far each object has each attribute.

    Parameters
    ----------
    matrix
        An array, or a frame, whose first column may name the objects.
    objects, attributes
        Their names.
    logic
        Gödel's, whose conjunction is the minimum, or Łukasiewicz's, whose is max(0, a + b - 1).
    degrees
        The degrees of truth. By default they are those that occur, with 0 and 1; for Łukasiewicz,
        the fewest equal steps that hold them.

    Examples
    --------
    >>> import fcakit as fca
    >>> birds = fca.GradedContext([[1, 0.5], [0, 1]], ["owl", "lark"], ["hunts", "sings"])
    >>> birds.count_concepts()
    4
    """

    def __init__(
        self,
        matrix: Any,
        objects: Iterable[Any] | None = None,
        attributes: Iterable[Any] | None = None,
        logic: Logic = "godel",
        *,
        degrees: Iterable[float] | None = None,
    ) -> None:
        self.logic = one_of("logic", logic, Logic)
        if hasattr(matrix, "columns") or isinstance(matrix, RawTable):
            matrix, labels, headings = _of_table(
                matrix if isinstance(matrix, RawTable) else raw_table(matrix)
            )
            objects, attributes = (
                labels if objects is None else objects,
                headings if attributes is None else attributes,
            )
        try:
            values = np.array(matrix, float)
            height, width = values.shape
        except (TypeError, ValueError):
            raise InputError(
                "A graded context needs rows of equal length, with numbers from 0 to 1."
            ) from None
        rows, columns = (
            Names("object", height if objects is None else objects),
            Names("attribute", width if attributes is None else attributes),
        )
        if (len(rows), len(columns)) != values.shape:
            raise InputError(
                f"The table is {height:,} by {width:,}, and the names are {len(rows):,} by "
                f"{len(columns):,}."
            )
        for row, column in np.argwhere(~((values >= 0) & (values <= 1)))[:1]:
            raise InputError(
                f"Object {rows.all[row]!r} has {values[row, column]:g} for "
                f"{columns.all[column]!r}, which is no degree from 0 to 1."
            )
        scale = _degrees(np.unique(values.round(DIGITS)), logic, degrees)
        self.degrees = tuple(scale.tolist())
        self._ranks = _nearest(values, scale).astype(np.int16)
        self._objects, self._attributes = Grading(rows, scale[1:]), Grading(columns, scale[1:])

    @classmethod
    def read(
        cls,
        path: Location | IO[Any],
        logic: Logic = "godel",
        *,
        degrees: Iterable[float] | None = None,
        **options: Any,
    ) -> Self:
        r"""A graded context from a table in a file.

        Parameters
        ----------
        path
            As for `fcakit.read`.
        logic, degrees
            As for the class.
        **options
            `encoding`, `separator`, `header`, `decimal` and `sheet`, as for `fcakit.read`.

        Returns
        -------
        GradedContext
            A first column of text names the objects.

        Examples
        --------
        >>> import fcakit as fca
        >>> import io
        >>> fca.GradedContext.read(io.StringIO("bird,hunts,sings\nowl,1,0.5\nlark,0,1")).degrees
        (0.0, 0.5, 1.0)
        """
        with naming(path):
            table, _ = read_context(
                Source(*read_bytes(path), **options), None, Shape(), has_scales=True
            )
            if not isinstance(table, RawTable):
                raise InputError("this is a context of crosses, not a table of degrees.")
            return cls(table, logic=logic, degrees=degrees)

    def __repr__(self) -> str:
        return (
            f"GradedContext({self._ranks.shape[0]:,} by {self._ranks.shape[1]:,}, {len(self.degrees)} "
            f"degrees, {self.logic})"
        )

    @all_or_nothing
    def count_concepts(self, **limits: Unpack[Limits]) -> int:
        """Count the graded concepts.

        Returns
        -------
        int
            Their number.

        Examples
        --------
        >>> import fcakit as fca
        >>> fca.GradedContext([[1, 0.5], [0, 1]], logic="lukasiewicz").count_concepts()
        6
        """
        return self._scaled.count_concepts()

    @all_or_nothing
    def concepts(self, **limits: Unpack[Limits]) -> GradedConcepts:
        """List the graded concepts.

        Returns
        -------
        GradedConcepts
            Each has a graded extent and a graded intent.

        Examples
        --------
        >>> import fcakit as fca
        >>> fca.GradedContext([[1, 0.5], [0, 1]], None, ["a", "b"]).concepts()[0].intent
        {'b': 0.5}
        """
        return GradedConcepts(self._scaled.concepts(), self._objects, self._attributes)

    @all_or_nothing
    def lattice(self, **limits: Unpack[Limits]) -> GradedLattice:
        """The graded concepts with their covers.

        Returns
        -------
        GradedLattice
            It can be drawn.

        Examples
        --------
        >>> import fcakit as fca
        >>> len(fca.GradedContext([[1, 0.5], [0, 1]]).lattice())
        4
        """
        return GradedLattice(self._scaled.lattice(), self._objects, self._attributes)

    @all_or_nothing
    def implications(self, **limits: Unpack[Limits]) -> GradedImplications:
        """The canonical basis, with globalisation as the hedge.

        Returns
        -------
        GradedImplications
            The fewest whose models are just the graded intents.

        Examples
        --------
        >>> import fcakit as fca
        >>> print(fca.GradedContext([[1, 0.5], [0, 1]], None, ["a", "b"]).implications()[0])
        {} → {b: 0.5}
        """
        names, steps = self._scaled.attributes, len(self.degrees) - 1
        order = Implications.from_pairs(
            [(names[each], names[each - 1]) for each in range(len(names)) if each % steps], names
        )
        return GradedImplications(self._scaled.implications(background=order), self._attributes)

    def closure(self, attributes: Mapping[str, float]) -> dict[str, float]:
        """The least graded intent that holds some attributes to some degrees.

        Parameters
        ----------
        attributes
            Their degrees, each one of `degrees`.

        Returns
        -------
        dict
            Without the attributes of degree 0.

        Examples
        --------
        >>> import fcakit as fca
        >>> fca.GradedContext([[1, 0.5], [0, 1]], None, ["a", "b"]).closure({"a": 0.5})
        {'a': 1.0, 'b': 0.5}
        """
        table, steps, scale = self._scaled._table, len(self.degrees) - 1, np.array(self.degrees)
        ranks = _ranks_of(np.array(list(attributes.values()), float), scale)
        places = np.array([self._attributes.names.find(name)[0] for name in attributes], np.int64)
        intent = table.intent(table.extent((places * steps + ranks - 1)[ranks > 0]))
        return self._attributes.mappings(SetList.from_lists([intent], len(table.attributes)))[0]

    def one_sided(self) -> Context:
        """The context of whole objects and graded attributes, whose concepts have a stability.

        Returns
        -------
        Context
            An object has `a>=0.5` if its degree is at least that.

        Examples
        --------
        >>> import fcakit as fca
        >>> fca.GradedContext([[1, 0.5], [0, 1]], None, ["a", "b"]).one_sided().lattice().stability()
        array([0.25, 0.5 , 0.5 , 1.  ])
        """
        names = [
            f"{name}>={degree:.10g}"
            for name in self._attributes.names.all
            for degree in self.degrees[1:]
        ]
        has = self._ranks[:, :, None] >= np.arange(1, len(self.degrees))
        return Context(has.reshape(len(has), len(names)), self._objects.names.all, names)

    @functools.cached_property
    def _scaled(self) -> Context:
        """(g, α) has (m, β) when α ⊗ β ≤ I(g, m)."""
        ranks, steps = np.arange(1, len(self.degrees), dtype=np.int16), len(self.degrees) - 1
        product = (
            np.minimum.outer(ranks, ranks)
            if self.logic == "godel"
            else np.add.outer(ranks, ranks) - steps
        )
        watch.reserve(6 * self._ranks.size * steps**2)
        has = product[None, :, None, :] <= self._ranks[:, None, :, None]
        return Context(
            has.reshape(np.multiply(self._ranks.shape, steps)),
            self._objects.pairs.all,
            self._attributes.pairs.all,
        )


def _degrees(values: Floats, logic: str, given: Iterable[float] | None) -> Floats:
    scale: Floats | None = np.union1d(
        values if given is None else np.array(list(given), float), [0.0, 1.0]
    )
    assert scale is not None
    if scale[0] < 0 or not scale[-1] <= 1:
        raise InputError("Degrees lie from 0 to 1.")
    if logic == "lukasiewicz":
        needed, ladders = (
            scale,
            (np.arange(steps + 1) / steps for steps in range(len(scale) - 1, MOST_STEPS + 1)),
        )
        scale = next(
            (
                each
                for each in ladders
                if np.abs(needed - np.rint(needed * (len(each) - 1)) / (len(each) - 1)).max()
                <= NEAR
            ),
            None,
        )
        if given is not None and (scale is None or len(scale) != len(needed)):
            raise InputError(
                "Łukasiewicz's logic needs degrees in equal steps, such as 0, 0.25, 0.5, 0.75, 1."
            )
    if scale is None or len(scale) > MOST_STEPS + 1:
        raise InputError(
            f"This needs more than {MOST_STEPS + 1} degrees. Round the values, to one decimal say."
        )
    _ranks_of(values, scale)
    return scale


def _nearest(values: Floats, scale: Floats) -> Any:
    return np.searchsorted((scale[1:] + scale[:-1]) / 2, values)


def _ranks_of(values: Floats, scale: Floats) -> Any:
    ranks = _nearest(values, scale)
    for stray in values[~(np.abs(values - scale[ranks]) <= NEAR)][:1]:
        raise InputError(
            f"{stray:g} is not among the degrees, {', '.join(f'{each:g}' for each in scale)}."
        )
    return ranks


def _of_table(table: RawTable) -> tuple[Floats, list[str] | None, list[str]]:
    labels, columns = table.labels, {}
    for place, cells in enumerate(table.frame):
        is_text = not cells.dtype.is_numeric() and not cells.dtype.is_(pl.Boolean)
        numbers = (
            as_numbers(as_texts(cells).str.strip_chars(), table.decimal, cells.name)
            if is_text
            else cells.cast(pl.Float64)
        )
        if not place and is_text and not numbers.count():
            labels = as_texts(cells).to_list()
            continue
        for row in numbers.is_null().arg_true()[:1]:
            raise InputError(
                f"{table.place(row)}: column {cells.name!r} needs a degree from 0 to 1, not "
                f"{cells[row] or ''!r}."
            )
        columns[cells.name] = numbers.to_numpy()
    return (
        np.array(list(columns.values())).reshape(len(columns), table.frame.height).T,
        labels,
        list(columns),
    )
