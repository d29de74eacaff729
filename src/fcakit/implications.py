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
from fcakit.options import Limits, watching
from fcakit.origin import Origin
from fcakit.results import Result, values
from fcakit.setlist import SetList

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
        return self.close_all([attributes])[0]

    def close_all(self, sets: Iterable[Selection]) -> list[tuple[str, ...]]:
        """Close many sets in one call."""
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

    def canonical(self) -> "Implications":
        """The canonical basis that says the same, shortest premises first and without counts."""
        basis = self._theory.canonical()
        premises, conclusions = basis.premises, basis.conclusions
        order = packing.lectic_order(premises.offsets, premises.members)[::-1]
        order = order[packing.rising_order(premises.sizes[order])]
        return Implications(self.origin, premises.take(order), conclusions.take(order))

    def short(self, **limits: Unpack[Limits]) -> "Implications":
        """The same basis with each premise cut to a shortest subset that has the same closure."""
        premises, conclusions = self.sides()
        with watching(limits) as watch:
            keys = shortest_generators(self.origin.data().columns, premises, watch)
        conclusions = premises.union(conclusions).difference(keys).emptied(conclusions.sizes == 0)
        rows = self._rows()
        assert self._counts is not None
        assert self._supports is not None
        short = Implications(
            self.origin, keys, conclusions, self._counts[rows], self._supports[rows]
        )
        short.complete, short.notes = self.complete, self.notes
        return short

    def violations(self, data: Any, **limits: Unpack[Limits]) -> "Violations":
        """The implications that new data breaks, each with the objects that break it.

        `data` is a context, or a raw table that is scaled as the implications' own was.
        """
        from fcakit.violations import find_violations

        with watching(limits) as watch:
            return find_violations(self, data, watch)

    def sides(self) -> tuple[SetList, SetList]:
        """Premises and conclusions by attribute position; "never together" concludes nothing."""
        if self._chosen is None:
            return self._premises, self._conclusions
        return self._premises.take(self._chosen), self._conclusions.take(self._chosen)

    @functools.cached_property
    def _theory(self) -> Theory:
        return Theory(*self.sides())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_theory"}

    def _entails_all(self, other: "Implications") -> bool:
        names = Names("attribute", dict.fromkeys(self.attributes + other.attributes))
        places = np.array([names.positions[name] for name in other.attributes], np.int32)
        premises, conclusions = (sets.renamed(places, len(names)) for sets in other.sides())
        own = (sets.renamed(np.arange(sets.universe), len(names)) for sets in self.sides())
        gains, is_contradictory = Theory(*own).close(premises)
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

    def _records(self, rows: Ints) -> list[Implication]:
        records, everything = [], self.attributes
        for premise, conclusion, *numbers, never in values(self._columns(rows)):
            count, support = numbers or (None, None)
            gained = _others(everything, premise) if never else conclusion
            records.append(Implication(premise, gained, count, support, never))
        return records


def _others(everything: tuple[str, ...], premise: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(itertools.filterfalse(set(premise).__contains__, everything))
