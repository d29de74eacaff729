"""A growing store of implications, with the trie that closes sets under them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcakit.algorithms import packing
from fcakit.data.arrays import Bools, Ints, Sets
from fcakit.engine.watch import watch
from fcakit.kernels import propagation
from fcakit.kernels.propagation import (
    IMPLICATIONS,
    KEY_SETS,
    NODES,
    NONE,
    NUMBERS,
    OWN,
    SUMMARIES,
    TOPICS,
    Index,
)

AT_ONCE, SUSPECTS_AT_ONCE = 1 << 17, 8192
FIRST_CAPACITY = 32768  # implications of one word
NODES_EACH = 4  # the room kept in the trie for each implication
UNFOLDED_WORDS, FOLDED_WORDS = 4, 2  # wider sets are sparse, and lose little by folding


class Found(NamedTuple):
    """Implications as bit sets."""

    premises: Sets
    gains: Sets
    counts: Ints

    def take(self, chosen: Ints | Bools | slice) -> "Found":
        """A copy of some."""
        positions = np.arange(len(self.counts))[chosen]
        premises, gains = (packing.take(sets, positions) for sets in self[:2])
        return Found(premises, gains, self.counts[positions])

    @classmethod
    def join(cls, batches: Sequence["Found"], words: int) -> "Found":
        blank = cls(
            packing.blank_sets(0, words), packing.blank_sets(0, words), np.zeros(0, np.int32)
        )
        premises, gains, counts = zip(blank, *batches, strict=True)
        return cls(packing.joined(premises), packing.joined(gains), np.concatenate(counts))


class Store:
    def __init__(self, words: int) -> None:
        self.words = words
        root_numbers = np.zeros((1, NUMBERS), np.int32)
        root_numbers[0, OWN] = NONE
        # The blank first entries are what `recent` points to before anything has fired.
        self.index = Index(
            premises=packing.blank_sets(1, words),
            gains=packing.blank_sets(1, words),
            counts=np.zeros(1, np.int32),
            summaries=packing.blank_sets(
                SUMMARIES, words if words <= UNFOLDED_WORDS else FOLDED_WORDS
            ),
            keys=packing.blank_sets(1, words),
            numbers=root_numbers,
            lengths=np.array([0, 1, 1]),
            **self._scratch(1),
        )
        self._resize(max(FIRST_CAPACITY // min(words, 8), 1))

    def __len__(self) -> int:
        return int(self.index.lengths[IMPLICATIONS])

    def since(self, start: int) -> Found:
        """The implications from a position on, as views."""
        part = slice(start, len(self))
        return Found(self.index.premises[part], self.index.gains[part], self.index.counts[part])

    def extend(self, found: Found, *, sifted: bool = False) -> None:
        """If `sifted`, each is saturated by those before it, and left out if it follows."""
        done, add = 0, propagation.sift if sifted else propagation.remember_all
        while done < len(found.counts):
            if done:
                watch.check()
            self.make_room()
            part = slice(done, done + (AT_ONCE // 16 + 1 if sifted else AT_ONCE))
            done += add(self.index, found.premises[part], found.gains[part], found.counts[part])

    def make_room(self) -> None:
        capacity = len(self.index.counts)
        while len(self) == capacity or self.index.lengths[NODES] >= NODES_EACH * capacity:
            capacity *= 4 if capacity * self.words < 1 << 20 else 2
            self._resize(capacity)

    def for_thread(self) -> Index:
        """The same implications with scratch space of their own, valid until more are added."""
        return self.index._replace(**self._scratch(len(self.index.pending)))

    def confirmed(self, suspects: Ints, unsettled: Sets) -> Ints:
        """The suspects that may break a premise which starts in their own set of `unsettled`."""
        is_confirmed = np.empty(len(suspects), bool)

        def confirm(start: int) -> None:
            part = slice(start, start + SUSPECTS_AT_ONCE)
            propagation.confirm(
                self.for_thread(), suspects[part], unsettled[part], is_confirmed[part]
            )

        list(watch.map(confirm, range(0, len(suspects), SUSPECTS_AT_ONCE), "Closing sets"))
        return suspects[is_confirmed]

    def minimised(self, suspects: Ints, known: int = 0, start: int = 0) -> Found:
        """The basis after the `known` ones, if all but the suspects belong to it.

        Every conclusion must be a full closure. Premises that turn out to hold an attribute before
        `start`, or follow from the others, are struck out: they gain nothing. The store is spent
        afterwards.
        """
        saturated = packing.unset_sets(len(suspects), self.words)
        watch.in_batches(
            len(suspects),
            lambda part: propagation.minimise(self.index, suspects[part], start, saturated[part]),
        )
        found = self.since(0)
        premises, gains = packing.words_of(found.premises), packing.words_of(found.gains)
        premises[suspects] = packing.words_of(saturated)
        gains[suspects] &= ~premises[suspects]
        return self.since(known)

    def _scratch(self, capacity: int) -> dict[str, Any]:
        return {
            "pending": np.empty(capacity + 1, np.int32),
            "recent": np.zeros(2 * TOPICS, np.int32),
            "fired": np.zeros(64 * self.words + 1, np.int32),
        }

    def _resize(self, capacity: int) -> None:
        watch.reserve(capacity * 3 * (8 * self.words + NODES_EACH * self.index.summaries.itemsize))
        old, used, nodes = self.index, max(len(self), 1), self.index.lengths[NODES]
        room = NODES_EACH * capacity + 2 * 64 * self.words + 1  # with the widest block of siblings
        self.index = old._replace(
            premises=_enlarged(old.premises, used, capacity),
            gains=_enlarged(old.gains, used, capacity),
            counts=_enlarged(old.counts, used, capacity),
            summaries=_enlarged(old.summaries, SUMMARIES * nodes, SUMMARIES * room),
            keys=_enlarged(old.keys, old.lengths[KEY_SETS], capacity + 2),
            numbers=_enlarged(old.numbers, nodes, room),
            pending=np.empty(capacity + 1, np.int32),
        )


def _enlarged(array: NDArray[Any], used: int, length: int) -> NDArray[Any]:
    larger = np.empty((length, *array.shape[1:]), array.dtype)
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)
    return larger
