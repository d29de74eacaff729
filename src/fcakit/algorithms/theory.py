"""Reasoning with implications alone, without a context."""

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.index import Found, Store
from fcakit.data.arrays import Bools, Ints, Sets
from fcakit.data.setlist import SetList
from fcakit.engine.watch import watch
from fcakit.kernels.propagation import Index, close_all


class Theory:
    """An empty conclusion stands for a contradiction, from which every attribute follows."""

    def __init__(self, premises: SetList, conclusions: SetList) -> None:
        # Only the attributes that are mentioned get a bit; the last bit marks a contradiction.
        self._universe = premises.universe
        self._used = np.union1d(premises.members, conclusions.members)
        self._words = packing.words_for(len(self._used) + 1)
        self._everything = packing.pack(SetList.whole(len(self._used) + 1), self._words)
        self._premises, gains = self._packed(premises), self._packed(conclusions)
        packing.words_of(gains)[conclusions.sizes == 0] = packing.words_of(self._everything)
        self._store = self._stored(self._premises, gains)

    def close(self, sets: SetList) -> tuple[SetList, Bools]:
        """What each set implies beyond itself; nothing is listed where it is contradictory."""
        given = self._packed(sets)
        closed = self._closed(given)
        is_contradictory = self._is_contradictory(closed)
        gains = (packing.words_of(closed) ^ packing.words_of(given)) * ~is_contradictory[:, None]
        return packing.unpack(packing.sets_of(gains), self._used, self._universe), is_contradictory

    def trace(self, start: Ints) -> Ints:
        """The implications that add something while a set is closed, in the order they fire."""
        index = self._store.for_thread()
        self._closed(self._packed(SetList.from_lists([start], self._universe)), index)
        return index.fired[1 : 1 + index.fired[0]]

    def canonical(self) -> Basis:
        """The canonical basis of the implications; counts are 1, or 0 for a contradiction."""
        store = self._stored(self._premises, self._closed(self._premises))
        found = store.minimised(np.arange(len(store)))
        found = found._replace(counts=(~self._is_contradictory(found.gains)).astype(np.int32))
        return Basis.unpacked(found, self._used, self._universe)

    def _stored(self, premises: Sets, conclusions: Sets) -> Store:
        store = Store(self._words)
        gains = packing.without(conclusions, premises)
        store.extend(Found(premises, gains, np.zeros(len(premises), np.int32)))
        return store

    def _packed(self, sets: SetList) -> Sets:
        return packing.pack(sets.restricted(self._used), self._words)

    def _closed(self, sets: Sets, index: Index | None = None) -> Sets:
        """Each call has scratch space of its own, so that threads can share a theory."""
        closed, index = packing.joined([sets]), index or self._store.for_thread()
        watch.in_batches(len(closed), lambda part: close_all(index, closed[part], self._everything))
        return closed

    def _is_contradictory(self, sets: Sets) -> Bools:
        word, bit = divmod(len(self._used), 64)
        return (packing.words_of(sets)[:, word] >> bit & 1).astype(bool)
