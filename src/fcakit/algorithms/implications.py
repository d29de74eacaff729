"""Implications as lists of attributes, and the one order in which every method returns them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.index import Found
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList, offsets_of, places_of
from fcakit.engine.watch import watch

BYTES_EACH, A_SECOND = 300, 2_000_000  # to unpack and sort an implication


def affordable() -> int:
    """How many implications a stopped run can hand over."""
    return watch.affords(BYTES_EACH, A_SECOND)


class Basis(NamedTuple):
    """Where the count is 0 the conclusion is every other attribute, and is left empty."""

    premises: SetList
    conclusions: SetList
    counts: Ints
    saturations: int = 0

    @classmethod
    def unpacked(cls, found: Found, names: Ints, universe: int) -> "Basis":
        """Without those that were struck out."""
        kept = np.flatnonzero(packing.sizes_of(found.gains))
        counts = found.counts.take(kept)

        def conclusions() -> SetList:
            stated = packing.unpack(found.gains, names, universe, kept[counts > 0])
            return SetList(stated.offsets.take(offsets_of(counts > 0)), stated.members, universe)

        premises, gains = watch.side_by_side(
            len(kept), partial(packing.unpack, found.premises, names, universe, kept), conclusions
        )
        return cls(premises, gains, counts)

    @classmethod
    def of_top(cls, top: Ints, objects: int, universe: int) -> "Basis":
        """The implication with the empty premise, if all objects share anything."""
        sets = [top if objects else top[:0]][: len(top)]
        premises = SetList.from_lists([[] for _ in sets], universe)
        return cls(
            premises, SetList.from_lists(sets, universe), np.full(len(sets), objects, np.int32)
        )

    @classmethod
    def join(cls, parts: Sequence["Basis"], universe: int) -> "Basis":
        parts = [part for part in parts if len(part.counts)]
        return cls(
            SetList.concatenate((part.premises for part in parts), universe),
            SetList.concatenate((part.conclusions for part in parts), universe),
            np.concatenate([np.zeros(0, np.int32), *(part.counts for part in parts)]),
        )

    def take(self, positions: Ints) -> "Basis":
        return Basis(
            self.premises.take(positions), self.conclusions.take(positions), self.counts[positions]
        )

    def standardised(self, ranking: Ints) -> "Basis":
        """In the order in which the walk over attributes so ranked would return them."""
        ranks = places_of(ranking, len(ranking))
        premises, conclusions = (sets.renamed(ranks, len(ranks)) for sets in self[:2])
        return self._replace(premises=premises.sorted(), conclusions=conclusions).arranged(
            ranking, len(ranks)
        )

    def arranged(
        self, attributes: Ints, universe: int, max_premise: int = packing.MAX_WIDTH
    ) -> "Basis":
        """From rising ranks back to attributes: most supported first, then shortest, then lectic."""
        watch.reserve(4 * sum(len(sets.members) + 14 * len(sets) for sets in self[:2]))
        sizes = self.premises.sizes
        order = packing.lectic_order(self.premises.offsets, self.premises.members)
        order = order[packing.rising_order(sizes[order])][: np.count_nonzero(sizes <= max_premise)]
        order = order[packing.falling_order(self.counts[order])]
        premises, conclusions = watch.side_by_side(
            len(order),
            *(partial(packing.gather, sets, order, attributes, universe) for sets in self[:2]),
        )
        return Basis(premises, conclusions, self.counts[order], self.saturations)
