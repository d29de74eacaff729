"""Minimal generators: of one closed set, of every concept, and the shortest inside a premise."""

from collections.abc import Callable, Iterator

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.concepts import ConceptTree
from fcakit.algorithms.covers import Order
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList
from fcakit.engine.watch import watch
from fcakit.kernels import transversals
from fcakit.kernels.transversals import FOUND, IDLE, ITEM, WORK, Hitting, Transversals

TURN = 20_000_000  # words read
ROOM = 1 << 14  # transversals a turn
BATCH = 8192  # sets a task

Batch = tuple[Ints, SetList]
"""Transversals, and for each the set that it generates."""


def minimal_generators(holders: SetList, closed: Ints) -> Iterator[Ints]:
    """The minimal subsets of a set that have the same derivation, lazily.

    `holders` gives each member's derivation: rows for a set of objects, columns for attributes.
    """
    whole = SetList.whole(len(closed))
    for _, found in _within(_lacks(holders.take(closed)), whole):
        for each in range(len(found)):
            yield closed[np.sort(found[each])]


def shortest_generators(columns: SetList, sets: SetList) -> SetList:
    """For each set of attributes, a smallest subset that the same objects have."""
    used = np.flatnonzero(packing.frequencies(sets.members, sets.universe))
    faces, local = _lacks(columns.take(used)), sets.restricted(used).sorted()

    def shorten(start: int) -> SetList:
        part = local.part(start, start + BATCH // 8)
        items, found = _joined(list(_within(faces, part, shrinking=True)), len(used))
        return found.take(np.flatnonzero(np.diff(items, append=-1)))

    parts = watch.map(shorten, range(0, len(sets), BATCH // 8), "Shortening premises")
    return SetList.concatenate(parts, len(used)).renamed(used, sets.universe)


def lattice_keys(concepts: ConceptTree, order: Order) -> Batch:
    """The keys of every concept, by position."""
    watch.reserve(12 * len(order.covers))
    uppers, universe = order.nodes.take(order.covers[:, 0]), concepts.added.universe

    def find(start: int) -> Batch:
        nodes = order.nodes[start : start + BATCH]
        offsets = order.offsets[start : start + BATCH + 1]
        words = int(np.diff(offsets).max()) // 64 + 1
        search = _search(
            np.empty(universe * words, np.int64), int(concepts.sizes[nodes].max()), words
        )

        def run(output: Transversals) -> None:
            transversals.of_concepts(search, output, concepts.nodes, nodes, offsets, uppers)

        items, keys = _joined(list(_turns(search, run, len(nodes), universe)), universe)
        return items + start, keys

    return _joined(
        list(watch.map(find, range(0, len(order.nodes), BATCH), "Finding keys")), universe
    )


def _lacks(holders: SetList) -> Ints:
    """For each set, the bits of what it lacks."""
    watch.reserve(len(holders) * holders.universe // 4)
    everything = SetList.whole(holders.universe)
    return packing.bitmaps(holders) ^ packing.bitmaps(everything)


def _within(faces: Ints, sets: SetList, *, shrinking: bool = False) -> Iterator[Batch]:
    search = _search(faces.reshape(-1), int(sets.sizes.max()), faces.shape[1])

    def run(output: Transversals) -> None:
        transversals.within_sets(search, output, sets.offsets, sets.members, shrinking)

    return _turns(search, run, len(sets), sets.universe)


def _search(faces: Ints, vertices: int, words: int) -> Hitting:
    depths = min(vertices, 64 * words) + 2
    missed, once = np.empty((2, depths * words), np.int64)
    state = np.array([0, IDLE, 0, words, 0, 0, 0])
    return Hitting(
        faces,
        np.empty(vertices, np.int64),
        np.empty(vertices, np.int64),
        np.empty(depths, np.int64),
        missed,
        once,
        state,
    )


def _turns(
    search: Hitting, run: Callable[[Transversals], None], items: int, universe: int
) -> Iterator[Batch]:
    members = np.empty(8 * ROOM + len(search.vertices), np.int32)
    output = Transversals(np.empty(ROOM, np.int32), np.zeros(ROOM + 1, np.int64), members)
    while search.state[ITEM] < items:
        watch.check()
        search.state[WORK], search.state[FOUND] = TURN, 0
        run(output)
        offsets = output.offsets[: search.state[FOUND] + 1].copy()
        yield (
            output.items[: len(offsets) - 1].copy(),
            SetList(offsets, members[: offsets[-1]].copy(), universe),
        )


def _joined(batches: list[Batch], universe: int) -> Batch:
    watch.reserve(sum(24 * len(sets) + sets.members.nbytes for _, sets in batches))
    items = np.concatenate([np.zeros(0, np.int32), *(items for items, _ in batches)])
    return items, SetList.concatenate((sets for _, sets in batches), universe)
