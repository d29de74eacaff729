"""The formal context, from which everything else is computed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, Self, Unpack

import numpy as np

from fcakit.algorithms import concepts, packing, reduction
from fcakit.algorithms.causes import minimal_premises
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.most_stable import most_stable
from fcakit.data.arrays import Bools
from fcakit.data.crosstable import CrossTable
from fcakit.data.names import Selection
from fcakit.data.setlist import SetList
from fcakit.discovery.relationships import relationships
from fcakit.discovery.suspects import suspect_rows
from fcakit.discovery.targeted import about_target
from fcakit.engine.checks import at_least_zero, fraction, least_count, one_of, whole_number
from fcakit.engine.options import ClusterOptions, Limits, ResumableOptions, all_or_nothing, watched
from fcakit.engine.run import Venue
from fcakit.engine.watch import salvaging
from fcakit.errors import InputError
from fcakit.files import Location
from fcakit.formats.contexts import ContextFormat, write_context
from fcakit.results import forecast, mining
from fcakit.results.answer import Answer
from fcakit.results.background import Background, checked, relative
from fcakit.results.concept import Concept, concept_of
from fcakit.results.concepts import Concepts, Family, ranked
from fcakit.results.diagram import Diagram, Labelling, sizes_for
from fcakit.results.estimate import Estimate, estimate
from fcakit.results.findings import Findings
from fcakit.results.implications import Implications
from fcakit.results.lattice import Lattice
from fcakit.results.measures import MeasureName
from fcakit.results.origin import FromData, Origin
from fcakit.results.rules import Rules
from fcakit.results.searching import Query, search_rules
from fcakit.results.suspects import Suspects
from fcakit.scaling import matrices
from fcakit.scaling.frames import raw_table
from fcakit.scaling.scaling import Scales, scale_table
from fcakit.scaling.shapes import Columns, Shape
from fcakit.views.tables import crosses_as_html
from fcakit.words import listed, option

BasisMethod = Literal["auto", "walk", "premises", "levelwise", "next-closure"]
RuleBasis = Literal["covers", "tree"]
RuleMethod = Literal["auto", "levelwise"]

MOST_FINDINGS, LONGEST_FINDING = 1000, 8


class Context(FromData):
    """Objects, attributes, and which objects have which attributes. It never changes.

    Wherever names are asked for, a bare string is one name. A context made from a raw table keeps
    its values, so questions to it take any condition on them, such as "age>=50".

    Parameters
    ----------
    matrix
        A Boolean array, a SciPy sparse matrix or a frame, with one row an object. Any value but
        true, false, 1 and 0 is an error.
    objects, attributes
        Distinct names; by default a frame's own, or the positions.

    Examples
    --------
    >>> import fcakit as fca
    >>> fca.Context([[1, 0], [1, 1]], ["owl", "duck"], ["flies", "swims"])
    Context(2 objects, 2 attributes, 3 crosses)
    """

    def __init__(
        self,
        matrix: Any,
        objects: Iterable[Any] | None = None,
        attributes: Iterable[Any] | None = None,
    ) -> None:
        self._origin = Origin.of(matrices.from_matrix(matrix, objects, attributes))

    @classmethod
    def from_baskets(
        cls, baskets: Iterable[Iterable[Any]], objects: Iterable[Any] | None = None
    ) -> Self:
        """A context from baskets, which stays sparse.

        Parameters
        ----------
        baskets
            One collection of items an object, or a mapping from names to those.
        objects
            Their names; by default the positions.

        Returns
        -------
        Context
            Its attributes are the items, in order of first appearance.

        Examples
        --------
        >>> import fcakit as fca
        >>> fca.Context.from_baskets([["tea", "jam"], ["tea"]]).closure("jam")
        ('tea', 'jam')
        """
        return cls._of(matrices.from_baskets(baskets, objects))

    @classmethod
    @all_or_nothing
    def from_table(
        cls,
        frame: Any,
        scales: Scales = None,
        *,
        missing: Sequence[str] | None = None,
        keep_missing: bool = False,
        objects: Columns = None,
        items: Columns = None,
        columns: Columns = None,
        without: Selection | None = None,
        skip: int = 0,
        **limits: Unpack[Limits],
    ) -> Self:
        """A context from a table of raw values, each column of which is scaled into attributes.

        Parameters
        ----------
        frame
            A pandas, Polars or Arrow table.
        scales
            Scales for some columns, by name or glob; or the `scaling` of another context.
        missing
            The texts that mean no value.
        keep_missing
            Whether a missing value becomes an attribute.
        objects
            The columns whose values make an object; rows with the same values merge. Here and
            below, a column is a name, a glob, a position from 1, or a range such as "2-".
        items
            The columns whose values are attributes. Others then count only if `columns` or
            `scales` names them.
        columns
            The only columns to scale.
        without
            Attributes to leave out, by name or glob; or all those of a column, by its name.
        skip
            How many rows under the header are no data.

        Returns
        -------
        Context
            Its `scaling` says what each column became.

        Examples
        --------
        >>> import polars as pl
        >>> import fcakit as fca
        >>> people = pl.DataFrame({"age": [8, 40], "town": ["Ely", "Ely"]})
        >>> fca.Context.from_table(people, {"age": fca.bins([18])}).attributes
        ('age<18', 'age>=18', 'town=Ely')
        """
        shape = Shape.of(objects, items, columns, without, skip)
        return cls._of(*scale_table(raw_table(frame), scales, missing, keep_missing, shape))

    @classmethod
    def _of(cls, table: CrossTable, *scaled: Any) -> Self:
        """From a cross table; or from what `scale_table` returns."""
        context = cls.__new__(cls)
        context._origin = Origin.of(table, *scaled)
        return context

    @property
    def _table(self) -> CrossTable:
        return self._origin.data()

    @property
    def objects(self) -> tuple[str, ...]:
        """The names of the objects, in their order."""
        return self._table.objects.all

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of objects and of attributes."""
        return len(self._table.rows), self._table.rows.universe

    @property
    def crosses(self) -> int:
        """How often an object has an attribute."""
        return len(self._table.rows.members)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was skipped, renamed or left out on reading."""
        return self._table.notes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Context) and self._table.difference(other._table) is None

    def __hash__(self) -> int:
        return hash((self.shape, self.crosses))

    def __repr__(self) -> str:
        return f"Context({self._table.size})"

    def _repr_html_(self) -> str:
        return crosses_as_html(self._table)

    def to_numpy(self) -> Bools:
        """The crosses as a dense array.

        Returns
        -------
        numpy.ndarray
            A Boolean copy, with one row an object.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.to_numpy().shape
        (8, 9)
        """
        return self._table.rows.to_dense()

    @watched
    def save(
        self,
        path: Location,
        format: ContextFormat | None = None,
        *,
        drop_names: bool = False,
        **limits: Unpack[Limits],
    ) -> None:
        """Write the context to a file. It is refused if the file would not read back the same.

        Parameters
        ----------
        path
            The file; with .gz it is compressed, and "-" is standard output.
        format
            By default, as the name ends: .cxt, .cex, .csv, .dat for FIMI, or .json.
        drop_names
            Whether to number the objects, as FIMI needs.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.save("beings.cxt")
        >>> fca.read("beings.cxt") == ctx
        True
        """
        write_context(self._table, path, format, drop_names=drop_names)

    def extent(self, attributes: Selection) -> tuple[str, ...]:
        """Who has some attributes.

        Parameters
        ----------
        attributes
            One name or several.

        Returns
        -------
        tuple of str
            The objects that have them all.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.extent("has limbs")
        ('bream', 'frog', 'dog')
        """
        table = self._origin.including(names := list(listed(attributes))).data()
        return table.objects.of(table.extent(table.attributes.find(names)))

    def intent(self, objects: Selection) -> tuple[str, ...]:
        """What some objects have in common.

        Parameters
        ----------
        objects
            One name or several.

        Returns
        -------
        tuple of str
            The attributes that they all have.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.intent(["dog", "leech"])
        ('needs water', 'can move')
        """
        return self._table.attributes.of(self._table.intent(self._table.objects.find(objects)))

    def closure(self, attributes: Selection) -> tuple[str, ...]:
        """What follows from some attributes.

        Parameters
        ----------
        attributes
            One name or several.

        Returns
        -------
        tuple of str
            All that the objects with those attributes have in common.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.closure("has limbs")
        ('needs water', 'can move', 'has limbs')
        """
        return self.concept(attributes=attributes).intent

    def object_closure(self, objects: Selection) -> tuple[str, ...]:
        """Who is like some objects.

        Parameters
        ----------
        objects
            One name or several.

        Returns
        -------
        tuple of str
            The objects that have everything that those have in common.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.object_closure(["bream", "dog"])
        ('bream', 'frog', 'dog')
        """
        return self.concept(objects=objects).extent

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
            With its intent and its extent.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concept(attributes="can move")
        Concept(intent=('needs water', 'can move'), count=4)
        """
        names = None if attributes is None else list(listed(attributes))
        return concept_of(self._origin.including(names or ()).data(), objects, names)

    def transpose(self) -> Self:
        """Swap objects and attributes.

        Returns
        -------
        Context
            Its lattice is this one's, upside down.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.transpose().shape
        (9, 8)
        """
        return self._of(self._table.transposed())

    def subcontext(
        self, objects: Selection | None = None, attributes: Selection | None = None
    ) -> Self:
        """A part of the context.

        Parameters
        ----------
        objects, attributes
            The names to keep; by default, all.

        Returns
        -------
        Context
            With those in their present order.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.subcontext(attributes=["can move", "has limbs"]).shape
        (8, 2)
        """
        pairs = (self._table.objects, objects), (self._table.attributes, attributes)
        chosen = [
            np.arange(len(names)) if wanted is None else names.find(wanted)
            for names, wanted in pairs
        ]
        if attributes is None:
            part = self._origin.of_objects(chosen[0])
            return self._of(part.data(), part.scaling, part.values)
        return self._of(self._table.part(*chosen))

    def clarify(self) -> Self:
        """Keep the first of equal rows and of equal columns.

        Returns
        -------
        Context
            Its lattice has the same shape, but other counts and stabilities.

        Examples
        --------
        >>> import fcakit as fca
        >>> fca.Context([[1, 1], [1, 1], [0, 0]]).clarify().shape
        (2, 1)
        """
        table = self._table
        return self._of(table.part(*map(reduction.first_of_each, (table.rows, table.columns))))

    @all_or_nothing
    def reduce(self, **limits: Unpack[Limits]) -> Self:
        """Leave out every row and column that the lattice can do without.

        Returns
        -------
        Context
            The smallest whose lattice has the same shape. Counts and stabilities change.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.reduce().shape
        (8, 8)
        """
        table = self.clarify()._table
        return self._of(table.part(*map(reduction.irreducible, (table.rows, table.columns))))

    @watched
    def findings(
        self,
        target: str | None = None,
        *,
        top: int = 10,
        max_premise: int = 3,
        **limits: Unpack[Limits],
    ) -> Findings:
        """A few short rules worth knowing: each true, each new, and none of them chance.

        Parameters
        ----------
        target
            An attribute or a condition; or a column of categories or of numbers. Without one, the
            strongest distinct relationships are found.
        top
            The most findings.
        max_premise
            The most conditions in a premise. A range counts as two.

        Returns
        -------
        Findings
            The most telling first. It is empty if nothing stands out.

        Examples
        --------
        >>> import polars as pl
        >>> import fcakit as fca
        >>> ages = pl.DataFrame({"age": range(100)})
        >>> ctx = fca.Context.from_table(ages.with_columns(buys=pl.col("age") % 70 < 30))
        >>> print(ctx.findings("buys")[0])
        30<=age<70 → buys=no: 100.0% of 40 rows (40.0% overall)
        """
        number = whole_number("top", top, 1, MOST_FINDINGS) or 10
        size = whole_number("max_premise", max_premise, 1, LONGEST_FINDING) or 3
        if target is None:
            return relationships(self._origin, number, size)
        return about_target(self._origin, str(target), number, size)

    @all_or_nothing
    def suspects(
        self, *, top: int = 20, max_premise: int = 3, **limits: Unpack[Limits]
    ) -> Suspects:
        """The rows that break what holds almost without exception, and why.

        Parameters
        ----------
        top
            The most rows.
        max_premise
            The most attributes in the premise of a broken rule.

        Returns
        -------
        Suspects
            The most surprising first, each row once.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.Context.from_baskets([["car", "wheels"]] * 300 + [["boat"]] * 300 + [["car"]])
        >>> print(ctx.suspects()[0])
        row 600: no wheels, but 300 of 301 rows with car have wheels
        """
        size = whole_number("max_premise", max_premise, 1, LONGEST_FINDING) or 3
        return suspect_rows(self._origin, whole_number("top", top, 1) or 20, size)

    @watched
    def implications(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        max_premise: int | None = None,
        method: BasisMethod = "auto",
        basis: Literal["canonical", "direct"] = "canonical",
        background: Background | None = None,
        short: bool = False,
        **options: Unpack[ResumableOptions],
    ) -> Implications:
        """The canonical (Duquenne-Guigues) basis: the fewest rules from which all exact ones follow.

        Parameters
        ----------
        min_support, min_count
            The least share, and the least number, of objects. They are inclusive, and prune the
            search.
        max_premise
            The most attributes in a premise.
        method
            All give the same result. "auto" takes the faster of "walk" and "premises".
        basis
            "direct" gives each proper premise instead, with what follows from it and from no part
            of it. That is more rules, with the shortest premises, and closes a set in one pass.
        background
            Implications that are known already, or "scales" for what the scaling itself says.
            The result is then the fewest that are complete together with them (Stumme).
        short
            Whether to cut each premise to a shortest subset with the same closure.

        Returns
        -------
        Implications
            The basis, or its part with frequent and short premises; most supported first.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> print(ctx.implications(min_count=3)[1])
        needs water, has limbs → can move
        """
        one_of("method", method, BasisMethod)
        count, size = self._least(min_support, min_count), _max_size(max_premise)
        if one_of("basis", basis, ("canonical", "direct")) == "direct" and method not in (
            "auto",
            "premises",
        ):
            raise InputError(f"The direct basis comes of {option('method', 'premises')} alone.")
        if basis == "direct" and background is not None:
            raise InputError(f"{option('background')} goes with the canonical basis alone.")
        known = None if background is None else checked(self._origin, background)
        # Part of the canonical basis need not be part of the relative one.
        with salvaging(
            lambda error: error.partial[:0] if known and error.partial else error.partial
        ):
            found = mining.implications(
                self._origin,
                count,
                size,
                "direct" if basis == "direct" else method,
                Venue.of(options),
            )
        with salvaging(lambda error: found[:0]._marked_incomplete(str(error))):
            found = found if known is None else relative(found, known, size)
        found = mining.explained(
            found,
            self._origin,
            min_support=min_support,
            min_count=min_count,
            max_premise=max_premise,
        )
        return found.short() if short else found

    @watched
    def rules(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        min_confidence: float | None = None,
        basis: RuleBasis = "covers",
        method: RuleMethod = "auto",
        exact: bool = False,
        concludes: Selection = (),
        given: Selection = (),
        max_premise: int | None = None,
        min_lift: float | None = None,
        significant: float | None = None,
        top: int | None = None,
        mentions: Selection = (),
        short: bool = False,
        sort: MeasureName | None = None,
        **options: Unpack[ClusterOptions],
    ) -> Rules:
        """The Luxenburger basis: the rules that mostly hold, without redundancy. Or a search.

        Any of `concludes`, `given`, `max_premise`, `min_lift`, `significant` and `top` makes it a
        search for every rule with one conclusion and a non-empty premise that passes the thresholds,
        exact ones too, and whose confidence beats that of every non-empty part of its premise.

        Parameters
        ----------
        min_support, min_count
            The least share, and the least number, of objects. They are inclusive, and prune the
            search.
        min_confidence
            The least confidence. At 1 that leaves the exact rules.
        basis
            Over all covers of the lattice, or over a spanning tree of them.
        method
            "levelwise" gives only the tree.
        exact
            Whether to list the implications too.
        concludes, given
            Attributes or conditions: a rule concludes any one of the first, from all of the second.
        max_premise, min_lift
            The most attributes in a premise, and the least lift.
        significant
            Keep the rules whose p-value is at most this once it is corrected for the search.
        top
            Keep only the best by `sort`, by default by leverage. It needs no other threshold.
        mentions
            Keep only the rules that have all these attributes, on either side.
        short
            Whether to cut each premise to a shortest subset that the same objects have.
        sort
            A measure by which to order them, in place of the count.

        Returns
        -------
        Rules
            Most supported first.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> print(ctx.rules(min_confidence=0.7)[0])
        needs water, can move → lives in water (75.0%)
        """
        one_of("basis", basis, RuleBasis)
        one_of("by", sort or "count", MeasureName)
        if one_of("method", method, RuleMethod) == "levelwise" and basis != "tree":
            raise InputError(
                f"The level-wise method gives the spanning tree: ask for {option('basis', 'tree')}."
            )
        count, venue = self._least(min_support, min_count), Venue.of(options)
        confidence = fraction("min_confidence", min_confidence)
        names = [
            list(listed(each)) for each in (self._origin.spelled_out(concludes), given, mentions)
        ]
        if (
            names[0]
            or names[1]
            or any(each is not None for each in (max_premise, min_lift, significant, top))
        ):
            if basis != "covers" or venue.executor is not None:
                raise InputError(
                    f"A search for rules goes with neither {option('basis')} nor {option('executor')}."
                )
            origin = self._origin.including(*names)
            query = Query(
                origin.attributes.find(names[0]),
                origin.attributes.find(names[1]),
                origin.attributes.find(names[2]),
                min_count=count,
                min_confidence=confidence,
                min_lift=at_least_zero("min_lift", min_lift) or 0.0,
                max_premise=_max_size(max_premise),
                significant=None if significant is None else fraction("significant", significant),
                top=whole_number("top", top, 1),
                sort=sort or ("leverage" if top else "count"),
            )
            return search_rules(origin, query)
        found = mining.rules(self._origin, count, confidence, basis, method, venue)
        found = mining.explained(found, self._origin, min_support=min_support, min_count=min_count)
        if exact or confidence == 1:  # no rule of the basis has confidence 1
            found.notes = () if found.complete else found.notes
            with salvaging(lambda error: found._marked_incomplete(str(error))):
                found = found.with_exact(
                    self.implications(min_count=count, executor=venue.executor)
                )
        found = found.where(mentions=names[2]) if names[2] else found
        found = found.short() if short else found
        return found.sort(sort) if sort else found

    @watched
    def levels(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **limits: Unpack[Limits],
    ) -> Iterator[mining.Level]:
        """The canonical basis and the Luxenburger tree in one pass, by Bazin and Ganascia's method.

        Parameters
        ----------
        min_support, min_count
            The least share, and the least number, of objects. They are inclusive, and prune the
            search.

        Yields
        ------
        Level
            Each size of set, as it is finished.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> print(next(ctx.levels()).implications[0])
        ∅ → needs water
        """
        yield from mining.levels(self._origin, self._least(min_support, min_count))

    @watched
    def count_concepts(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **options: Unpack[ResumableOptions],
    ) -> int:
        """Count the concepts, in constant memory.

        Parameters
        ----------
        min_support, min_count
            The least share, and the least number, of objects. They are inclusive, and prune the
            search.

        Returns
        -------
        int
            Without a threshold, the top and the bottom are among them.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.count_concepts()
        19
        """
        count = self._least(min_support, min_count)
        forecast.foresee(self._table.rows, count, forecast.COUNTING)
        return concepts.count_concepts(self._table.rows, count, Venue.of(options))

    @watched
    def concepts(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **options: Unpack[ClusterOptions],
    ) -> Concepts:
        """List the concepts, without their order.

        Parameters
        ----------
        min_support, min_count
            The least share, and the least number, of objects. They are inclusive, and prune the
            search.

        Returns
        -------
        Concepts
            Most supported first.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.concepts(min_support=0.5).counts
        array([8, 5, 5, 4, 4], dtype=int32)
        """
        found = mining.all_concepts(
            self._origin, self._least(min_support, min_count), Venue.of(options)
        )
        return mining.explained(found, self._origin, min_support=min_support, min_count=min_count)

    @watched
    def iter_concepts(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **limits: Unpack[Limits],
    ) -> Iterator[Concept]:
        """Go through the concepts in constant memory.

        Parameters
        ----------
        min_support, min_count
            The least share, and the least number, of objects. They are inclusive, and prune the
            search.

        Yields
        ------
        Concept
            Each after all the concepts above it.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> next(ctx.iter_concepts())
        Concept(intent=('needs water',), count=8)
        """
        for tree, nodes in concepts.stream_concepts(
            self._table.rows, self._least(min_support, min_count)
        ):
            yield from Concepts(Family(self._origin, tree, nodes, None))

    @watched
    def lattice(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **options: Unpack[ClusterOptions],
    ) -> Lattice:
        """The concepts with their covers.

        Parameters
        ----------
        min_support, min_count
            The least share, and the least number, of objects. They are inclusive, and prune the
            search.

        Returns
        -------
        Lattice
            With a threshold, the iceberg lattice.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> len(ctx.lattice().covers)
        32
        """
        return mining.lattice(self._origin, self._least(min_support, min_count), Venue.of(options))

    @all_or_nothing
    def most_stable(
        self,
        k: int,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        **limits: Unpack[Limits],
    ) -> Concepts:
        """The concepts with an object that have the greatest log-stability, without the lattice.

        Parameters
        ----------
        k
            How many.
        min_support, min_count
            The least share, and the least number, of objects. They are inclusive, and prune the
            search.

        Returns
        -------
        Concepts
            The most stable first. Not `complete` if bounds leave the order open.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.most_stable(2)[1]
        Concept(intent=('needs water', 'lives on land'), count=5)
        """
        table, number, count = (
            self._table,
            whole_number("k", k, 1) or 1,
            self._least(min_support, min_count),
        )
        return ranked(self._origin, most_stable(table.rows, table.columns, number, count))

    @all_or_nothing
    def estimate(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        budget_seconds: float | None = None,
        budget_concepts: int | None = None,
        **limits: Unpack[Limits],
    ) -> Estimate:
        """Tell the size of a job before starting it, in about a second.

        Parameters
        ----------
        min_support, min_count
            The least share, and the least number, of objects. They are inclusive, and prune the
            search.
        budget_seconds, budget_concepts
            A time to count in, or a number of concepts, for which to suggest a threshold.

        Returns
        -------
        Estimate
            The number of concepts and the time to count them.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.estimate(budget_concepts=5).suggested_min_count
        4
        """
        count = self._least(min_support, min_count)
        return estimate(self._table.rows, count, budget_seconds, budget_concepts)

    @all_or_nothing
    def check(self, premise: Selection, conclusion: Selection, **limits: Unpack[Limits]) -> Answer:
        """Whether some attributes imply others.

        Parameters
        ----------
        premise, conclusion
            One name or several.

        Returns
        -------
        Answer
            With a proof, or the counterexamples.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.check("has limbs", "can move").holds
        True
        """
        premise, conclusion = list(listed(premise)), list(listed(conclusion))
        return Answer(self._origin.including(premise, conclusion), premise, conclusion, limits)

    @all_or_nothing
    def leads_to(
        self,
        attribute: str,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        max_premise: int | None = None,
        **limits: Unpack[Limits],
    ) -> Implications:
        """The minimal premises that imply an attribute.

        Parameters
        ----------
        attribute
            The one to be implied.
        min_support, min_count
            The least share, and the least number, of objects. Premises that no object has are
            listed only with `min_count=0`.
        max_premise
            The most attributes in a premise.

        Returns
        -------
        Implications
            Most supported first.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> print(ctx.leads_to("can move")[0])
        has limbs → can move
        """
        origin = self._origin.including([attribute])
        table, (target,) = origin.data(), origin.attributes.find([attribute])
        count = self._least(min_support, 1 if min_count is None else min_count)
        premises, counts = minimal_premises(
            table.rows, table.columns, target, count, _max_size(max_premise)
        )
        conclusions = SetList.from_sizes(
            np.ones_like(counts), np.full(len(counts), target), premises.universe
        )
        found = Implications._of_basis(origin, Basis(premises, conclusions, counts))
        if not found:
            found.notes = (
                f"Nothing implies it without exception. {option('concludes')} searches for rules "
                "that mostly hold.",
            )
        return found

    @watched
    def draw(
        self,
        path: Location | None = None,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        labels: Labelling = "reduced",
        max_concepts: int | None = None,
        **limits: Unpack[Limits],
    ) -> Diagram:
        """The line diagram. A lattice that is too large to draw is never built.

        Parameters
        ----------
        path
            Where to save it: an .svg, .png, .pdf, .dot or .tex file.
        min_support, min_count
            The least share, and the least number, of objects. They are inclusive, and prune the
            search.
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
        >>> ctx.draw()
        Diagram(19 concepts)
        """
        count, (whole, selected) = (
            self._least(min_support, min_count),
            sizes_for(labels, max_concepts, path),
        )
        with salvaging(lambda _: None):
            is_small = concepts.has_few_concepts(self._table.rows, whole, count)
            shown = (
                self.concepts(min_count=count)
                if is_small
                else self.most_stable(selected, min_count=count)
            )
        return shown.draw(path, labels=labels, max_concepts=max_concepts)

    def _least(self, min_support: float | None, min_count: int | None) -> int:
        return least_count(len(self._table.rows), min_support, min_count)


def _max_size(max_premise: int | None) -> int:
    size = whole_number("max_premise", max_premise, 0)
    return packing.MAX_WIDTH if size is None else min(size, packing.MAX_WIDTH)
