"""Implications: the canonical basis of a context, or any set of them."""

import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self, Unpack

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.extents import counts_of
from fcakit.algorithms.generators import shortest_generators
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.theory import Theory
from fcakit.data.arrays import Floats, Ints
from fcakit.data.folding import fold
from fcakit.data.names import NEVER_TOGETHER, Names, NameSets, Selection
from fcakit.data.setlist import SetList
from fcakit.data.sheet import Columns
from fcakit.engine.options import Limits, all_or_nothing, watched
from fcakit.formats.typed_rules import parse
from fcakit.results.base import records
from fcakit.results.origin import Origin
from fcakit.results.predictions import Claims, Predictions
from fcakit.results.violations import Violations, find_violations
from fcakit.words import listed


@dataclass(frozen=True, slots=True)
class Implication:
    """Every object that has the premise also has the conclusion.

    Attributes
    ----------
    premise, conclusion
        Names of attributes. The conclusion leaves out the premise; if no object has the premise, it
        is every other attribute.
    count, support
        The number and the share of the objects that have the premise; `None` if it was typed.
    never_together
        Whether no object has the premise.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> print(ctx.implications()[1])
    needs water, has limbs → can move
    """

    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    count: int | None = None
    support: float | None = None
    never_together: bool = False

    def __str__(self) -> str:
        premise = ", ".join(fold(self.premise)) or "∅"
        return (
            f"{premise}: {NEVER_TOGETHER}"
            if self.never_together
            else f"{premise} → {', '.join(fold(self.conclusion))}"
        )


class Implications(Predictions[Implication]):
    """A sequence of `Implication`s, which can close sets, prove things and check new data.

    Get one from `Context.implications`, `parse`, `from_pairs` or `fcakit.load`.

    Attributes
    ----------
    saturations
        How many sets the method closed under implications.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.implications().entails("has limbs", "can move")
    True
    """

    _kind = "implications"

    def __init__(
        self,
        origin: Origin,
        premises: SetList,
        conclusions: SetList,
        counts: Ints | None = None,
        supports: Floats | None = None,
    ) -> None:
        super().__init__(len(premises))
        self._origin = origin
        self._all_premises = premises
        self._all_conclusions = conclusions  # empty for "never together"
        self._counts, self._supports = counts, supports
        self.saturations = 0

    @classmethod
    def _of_basis(cls, origin: Origin, basis: Basis) -> Self:
        supports = basis.counts / max(len(origin.data().rows), 1)
        implications = cls(origin, basis.premises, basis.conclusions, basis.counts, supports)
        implications.saturations = basis.saturations
        return implications

    @classmethod
    def from_pairs(
        cls,
        pairs: Iterable[tuple[Selection, Selection | None]],
        attributes: Iterable[str] | None = None,
    ) -> Self:
        """Implications from pairs of sets.

        Parameters
        ----------
        pairs
            Each a premise and a conclusion; `None` concludes "never together". Pairs that say
            nothing are left out.
        attributes
            All attributes; by default, those mentioned.

        Returns
        -------
        Implications
            Without counts.

        Examples
        --------
        >>> import fcakit as fca
        >>> print(fca.Implications.from_pairs([(["bird", "flies"], "light")])[0])
        bird, flies → light
        """
        sides = [
            (list(listed(left)), None if right is None else list(listed(right)))
            for left, right in pairs
        ]
        mentioned = dict.fromkeys(name for left, right in sides for name in (*left, *(right or ())))
        names = Names("attribute", mentioned if attributes is None else attributes)
        gains = [
            (left, [name for name in right or () if name not in left], right)
            for left, right in sides
        ]
        kept = [(left, gain) for left, gain, right in gains if gain or right is None]
        return cls(
            Origin(names),
            names.find_all(left for left, _ in kept),
            names.find_all(gain for _, gain in kept),
        )

    @classmethod
    def parse(cls, text: str, attributes: Iterable[str] | None = None) -> Self:
        """Implications as a person types them.

        Parameters
        ----------
        text
            Lines such as `a, b -> c` and `a, d -> never together`.
        attributes
            All attributes; by default, those mentioned.

        Returns
        -------
        Implications
            Without counts.

        Examples
        --------
        >>> import fcakit as fca
        >>> print(fca.Implications.parse("fish, bird -> never together")[0])
        fish, bird: never together
        """
        return cls.from_pairs(parse(text), attributes)

    def close(self, attributes: Selection) -> tuple[str, ...]:
        """Close a set under these implications, without the data.

        Parameters
        ----------
        attributes
            One name or several.

        Returns
        -------
        tuple of str
            The attributes and all that follows from them.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.implications().close("has limbs")
        ('needs water', 'can move', 'has limbs')
        """
        return self._closed([attributes])[0]

    @all_or_nothing
    def close_all(
        self, sets: Iterable[Selection], **limits: Unpack[Limits]
    ) -> list[tuple[str, ...]]:
        """Close many sets in one call, which is far quicker than one by one.

        Parameters
        ----------
        sets
            Each one name or several.

        Returns
        -------
        list of tuple of str
            For each set, what `close` gives.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.implications().close_all([[], ["can move"]])
        [('needs water',), ('needs water', 'can move')]
        """
        return self._closed(sets)

    def _closed(self, sets: Iterable[Selection]) -> list[tuple[str, ...]]:
        names = self._origin.attributes
        given = names.find_all(sets)
        gains, is_contradictory = self._theory.close(given)
        closed = NameSets(given.union(gains), names).tuples()
        return [
            names.all if flag else each
            for each, flag in zip(closed, is_contradictory.tolist(), strict=True)
        ]

    def entails(self, premise: "Selection | Implications", conclusion: Selection = ()) -> bool:
        """Whether an implication follows from these, or all of another set do.

        Parameters
        ----------
        premise
            Names of attributes, or the other `Implications`.
        conclusion
            Names of attributes.

        Returns
        -------
        bool
            Whether it follows.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.implications().entails("can move", "has limbs")
        False
        """
        if isinstance(premise, Implications):
            return self._entails_all(premise)
        names = self._origin.attributes
        return set(names.of(names.find(conclusion))) <= set(self.close(premise))

    def equivalent(self, other: "Implications") -> bool:
        """Whether two sets of implications say the same.

        Parameters
        ----------
        other
            They are matched by the names of their attributes.

        Returns
        -------
        bool
            Whether each set entails the other.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.implications().equivalent(ctx.implications().short())
        True
        """
        return self.entails(other) and other.entails(self)

    @all_or_nothing
    def canonical(self, **limits: Unpack[Limits]) -> "Implications":
        r"""The canonical basis that says the same as these implications.

        Returns
        -------
        Implications
            Shortest premises first, and without counts.

        Examples
        --------
        >>> import fcakit as fca
        >>> len(fca.Implications.parse("a -> b\na -> c").canonical())
        1
        """
        basis = self._theory.canonical()
        premises, conclusions = basis.premises, basis.conclusions
        order = packing.lectic_order(premises.offsets, premises.members)[::-1]
        order = order[packing.rising_order(premises.sizes[order])]
        return Implications(
            self._origin, premises.take(order), conclusions.take(order)
        )._flagged_as(self)

    @watched
    def short(self, **limits: Unpack[Limits]) -> "Implications":
        """The same basis with each premise cut to a shortest subset that has the same closure.

        Returns
        -------
        Implications
            In the same order. A complete basis stays complete.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> print(ctx.implications().short()[1])
        has limbs → needs water, can move
        """
        return self._or_as_it_is(self._short)

    def _short(self) -> "Implications":
        premises, conclusions = self._sides()
        keys = shortest_generators(self._origin.data().columns, premises)
        conclusions = premises.union(conclusions).difference(keys).emptied(conclusions.sizes == 0)
        counts = None if self._counts is None else self._counts[self._rows()]
        supports = None if self._supports is None else self._supports[self._rows()]
        short = Implications(self._origin, keys, conclusions, counts, supports)
        short.saturations = self.saturations
        return short._flagged_as(self)

    @all_or_nothing
    def violations(self, data: Any, **limits: Unpack[Limits]) -> Violations:
        """Check new data against these implications.

        Parameters
        ----------
        data
            A context, or a raw table, which is scaled as the implications' own was.

        Returns
        -------
        Violations
            The implications that the data breaks, each with the objects that break it.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> fca.Implications.parse("can move -> has limbs").violations(ctx)[0].objects
        ('leech',)
        """
        return find_violations(self._origin, *self._sides(), data, is_typed=self._counts is None)

    def _premises(self) -> NameSets:
        return NameSets(self._sides()[0].sorted(), self._origin.attributes)

    def _claims(self) -> Claims:
        conclusions, lifts = self._sides()[1].sorted(), np.full(len(self), np.nan)
        if self._origin.table is not None:
            rows = self._origin.table.rows
            lifts = np.where(
                conclusions.sizes > 0, len(rows) / counts_of(rows, conclusions).clip(1), lifts
            )
        return Claims(conclusions, None, lifts, np.ones(len(self)), lifts)

    def _sides(self) -> tuple[SetList, SetList]:
        """Premises and conclusions by attribute position; "never together" concludes nothing."""
        if self._chosen is None:
            return self._all_premises, self._all_conclusions
        return self._all_premises.take(self._chosen), self._all_conclusions.take(self._chosen)

    def _sides_among(self, names: Names) -> tuple[SetList, SetList]:
        """By position among other attributes, which must include all that are mentioned."""
        sides = self._sides()
        mentioned = np.union1d(sides[0].members, sides[1].members)
        names.find(self._origin.attributes.of(mentioned))
        places = np.array([names.positions.get(name, -1) for name in self.attributes], np.int32)
        premises, conclusions = (sets.renamed(places, len(names)).sorted() for sets in sides)
        return premises, conclusions

    @functools.cached_property
    def _theory(self) -> Theory:
        return Theory(*self._sides())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_theory"}

    def _entails_all(self, other: "Implications") -> bool:
        names = Names("attribute", dict.fromkeys(self.attributes + other.attributes))
        places = np.array([names.positions[name] for name in other.attributes], np.int32)
        premises, conclusions = other._sides_among(names)
        gains, is_contradictory = Theory(*self._sides_among(names)).close(premises)
        closures = premises.union(gains)
        is_reached = conclusions.difference(closures).sizes == 0
        has_all = closures.overlaps(places) == len(places)
        return bool(np.all(is_contradictory | np.where(conclusions.sizes > 0, is_reached, has_all)))

    def _header(self) -> dict[str, Any]:
        return self._origin.header()

    def _columns(self, rows: Ints) -> Columns:
        names, conclusions = self._origin.attributes, self._all_conclusions.take(rows).sorted()
        columns: Columns = {
            "premise": NameSets(self._all_premises.take(rows).sorted(), names),
            "conclusion": NameSets(conclusions, names, NEVER_TOGETHER),
        }
        if self._counts is not None and self._supports is not None:
            columns |= {"count": self._counts[rows], "support": self._supports[rows]}
        return columns | {"never_together": conclusions.sizes == 0}

    def _names_in(self, rows: Ints) -> Ints:
        return self._all_premises.sizes_at(rows) + self._all_conclusions.sizes_at(rows)

    def _records(self, rows: Ints) -> list[Implication]:
        def record(
            premise: tuple[str, ...], conclusion: tuple[str, ...], **rest: Any
        ) -> Implication:
            return Implication(premise, conclusion or _others(self.attributes, premise), **rest)

        return records(record, self._columns(rows))


def _others(everything: tuple[str, ...], premise: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(itertools.filterfalse(set(premise).__contains__, everything))
