"""Implications: the canonical basis of a context, or any set of them."""

import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.generators import shortest_generators
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.theory import Theory
from fcakit.arrays import Floats, Ints
from fcakit.names import NEVER_TOGETHER, Names, NameSets, Selection, listed
from fcakit.options import Limits, watching, within
from fcakit.origin import Origin
from fcakit.results import Result, values
from fcakit.setlist import SetList
from fcakit.watch import Watch

if TYPE_CHECKING:
    from fcakit.sheet import Columns
    from fcakit.violations import Violations


@dataclass(frozen=True, slots=True)
class Implication:
    """Every object that has the premise also has the conclusion."""

    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    """Without the premise. If no object has the premise, every other attribute."""
    count: int | None = None
    support: float | None = None
    never_together: bool = False

    def __str__(self) -> str:
        premise = ", ".join(self.premise) or "∅"
        return (
            f"{premise}: {NEVER_TOGETHER}"
            if self.never_together
            else f"{premise} → {', '.join(self.conclusion)}"
        )


class Implications(Result[Implication]):
    """A sequence of implications, which can close sets, prove things and check new data."""

    kind = "implications"

    def __init__(
        self,
        origin: Origin,
        premises: SetList,
        conclusions: SetList,
        counts: Ints | None = None,
        supports: Floats | None = None,
    ) -> None:
        """Use `Context.implications`, `parse`, `from_pairs` or `fcakit.load` to get one."""
        super().__init__(len(premises))
        self.origin = origin
        self._premises = premises
        self._conclusions = conclusions  # empty for "never together"
        self._counts, self._supports = counts, supports
        self.saturations = 0
        """How many sets the method closed under implications."""

    @classmethod
    def of_basis(cls, origin: Origin, basis: Basis) -> Self:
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
        """From (premise, conclusion) pairs; a conclusion of `None` means "never together".

        Pairs that say nothing are left out. By default the attributes are those mentioned.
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
        """From lines such as `a, b -> c` and `a, d -> never together`."""
        from fcakit.formats.typed_rules import parse

        return cls.from_pairs(parse(text), attributes)

    @property
    def attributes(self) -> tuple[str, ...]:
        return self.origin.attributes.all

    @property
    def is_typed(self) -> bool:
        """Whether these were stated by someone, not found in data, and so have no counts."""
        return self._counts is None

    def close(self, attributes: Selection) -> tuple[str, ...]:
        """The attributes and all that follows from them."""
        return self._closed([attributes])[0]

    def close_all(
        self, sets: Iterable[Selection], **limits: Unpack[Limits]
    ) -> list[tuple[str, ...]]:
        """Close many sets in one call."""
        with watching(limits):
            return self._closed(sets)

    def _closed(self, sets: Iterable[Selection]) -> list[tuple[str, ...]]:
        names = self.origin.attributes
        given = names.find_all(sets)
        gains, is_contradictory = self._theory.close(given)
        closed = NameSets(given.union(gains), names).tuples()
        return [
            names.all if flag else each
            for each, flag in zip(closed, is_contradictory.tolist(), strict=True)
        ]

    def entails(self, premise: "Selection | Implications", conclusion: Selection = ()) -> bool:
        """Whether an implication follows from these; or whether all of another set do."""
        if isinstance(premise, Implications):
            return self._entails_all(premise)
        names = self.origin.attributes
        return set(names.of(names.find(conclusion))) <= set(self.close(premise))

    def equivalent(self, other: "Implications") -> bool:
        return self.entails(other) and other.entails(self)

    def canonical(self, **limits: Unpack[Limits]) -> "Implications":
        """The canonical basis that says the same, shortest premises first and without counts."""
        basis = within(limits, lambda _: self._theory.canonical())
        premises, conclusions = basis.premises, basis.conclusions
        order = packing.lectic_order(premises.offsets, premises.members)[::-1]
        order = order[packing.rising_order(premises.sizes[order])]
        return Implications(self.origin, premises.take(order), conclusions.take(order))._flagged_as(
            self
        )

    def short(self, **limits: Unpack[Limits]) -> "Implications":
        """The same basis with each premise cut to a shortest subset that has the same closure."""
        return self._within(limits, self._short)

    def _short(self, watch: Watch) -> "Implications":
        premises, conclusions = self.sides()
        keys = shortest_generators(self.origin.data().columns, premises, watch)
        conclusions = premises.union(conclusions).difference(keys).emptied(conclusions.sizes == 0)
        counts = None if self._counts is None else self._counts[self._rows()]
        supports = None if self._supports is None else self._supports[self._rows()]
        return Implications(self.origin, keys, conclusions, counts, supports)._flagged_as(self)

    def violations(self, data: Any, **limits: Unpack[Limits]) -> "Violations":
        """The implications that new data breaks, each with the objects that break it.

        `data` is a context, or a raw table that is scaled as the implications' own was.
        """
        from fcakit.violations import find_violations

        return within(limits, lambda watch: find_violations(self, data, watch))

    def sides(self) -> tuple[SetList, SetList]:
        """Premises and conclusions by attribute position; "never together" concludes nothing."""
        if self._chosen is None:
            return self._premises, self._conclusions
        return self._premises.take(self._chosen), self._conclusions.take(self._chosen)

    def sides_among(self, names: Names) -> tuple[SetList, SetList]:
        """By position among other attributes, which must include all that are mentioned."""
        sides = self.sides()
        mentioned = np.union1d(sides[0].members, sides[1].members)
        names.find(self.origin.attributes.of(mentioned))
        places = np.array([names.positions.get(name, -1) for name in self.attributes], np.int32)
        premises, conclusions = (sets.renamed(places, len(names)).sorted() for sets in sides)
        return premises, conclusions

    @functools.cached_property
    def _theory(self) -> Theory:
        return Theory(*self.sides())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_theory"}

    def _entails_all(self, other: "Implications") -> bool:
        names = Names("attribute", dict.fromkeys(self.attributes + other.attributes))
        places = np.array([names.positions[name] for name in other.attributes], np.int32)
        premises, conclusions = other.sides_among(names)
        gains, is_contradictory = Theory(*self.sides_among(names)).close(premises)
        closures = premises.union(gains)
        is_reached = conclusions.difference(closures).sizes == 0
        has_all = closures.overlaps(places) == len(places)
        return bool(np.all(is_contradictory | np.where(conclusions.sizes > 0, is_reached, has_all)))

    def _header(self) -> dict[str, Any]:
        return self.origin.header()

    def _columns(self, rows: Ints) -> "Columns":
        names, conclusions = self.origin.attributes, self._conclusions.take(rows).sorted()
        columns: Columns = {
            "premise": NameSets(self._premises.take(rows).sorted(), names),
            "conclusion": NameSets(conclusions, names, NEVER_TOGETHER),
        }
        if self._counts is not None and self._supports is not None:
            columns |= {"count": self._counts[rows], "support": self._supports[rows]}
        return columns | {"never_together": conclusions.sizes == 0}

    def _names_in(self, rows: Ints) -> Ints:
        return self._premises.sizes_at(rows) + self._conclusions.sizes_at(rows)

    def _records(self, rows: Ints) -> list[Implication]:
        records, everything = [], self.attributes
        for premise, conclusion, *numbers, never in values(self._columns(rows)):
            count, support = numbers or (None, None)
            gained = _others(everything, premise) if never else conclusion
            records.append(Implication(premise, gained, count, support, never))
        return records


def _others(everything: tuple[str, ...], premise: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(itertools.filterfalse(set(premise).__contains__, everything))
