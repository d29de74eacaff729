"""Minimal generators: of one closed set, of every concept, and the shortest inside a premise."""

from collections.abc import Callable, Iterator

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.concepts import ConceptTree
from fcakit.algorithms.covers import Order
from fcakit.arrays import Ints
from fcakit.kernels import transversals
from fcakit.kernels.transversals import FOUND, IDLE, ITEM, WORK, Limits, Output, Search
from fcakit.setlist import SetList
from fcakit.watch import Watch, current

TURN = 20_000_000  # words read
ROOM = 1 << 14  # transversals a turn
BATCH = 8192  # sets a task
NO_LIMITS = Limits(2**31, 0, np.zeros((0, 0), np.int64), np.zeros((0, 0), np.int64))

Batch = tuple[Ints, SetList]
"""Transversals, and for each the set that it generates."""


def minimal_generators(holders: SetList, closed: Ints, watch: Watch) -> Iterator[Ints]:
    """The minimal subsets of a set that have the same derivation, lazily.

    `holders` gives each member's derivation: rows for a set of objects, columns for attributes.
    """
    whole = SetList.whole(len(closed))
    for _, found in _within(_lacks(holders.take(closed), watch), whole, watch):
        for each in range(len(found)):
            yield closed[np.sort(found[each])]


def frequent_transversals(
    against: SetList, supporting: SetList, min_count: int, max_size: int, watch: Watch
) -> SetList:
    """The minimal sets of attributes that no object of one group has, and enough of another do.

    Both groups are given by their columns.
    """
    width, faces = len(against), _lacks(against, watch)
    if np.any(np.bincount(against.members, minlength=against.universe) == width):
        return SetList.from_lists([], width)  # an object has them all
    holders = packing.bitmaps(supporting)
    shared = np.full((min(width, max_size) + 2, holders.shape[1]), -1, np.int64)
    limits = Limits(max_size, min_count, holders, shared)
    return _joined(list(_within(faces, SetList.whole(width), watch, limits=limits)), width)[1]


def shortest_generators(columns: SetList, sets: SetList, watch: Watch) -> SetList:
    """For each set of attributes, a smallest subset that the same objects have."""
    used = np.flatnonzero(packing.frequencies(sets.members, sets.universe))
    faces, local = _lacks(columns.take(used), watch), sets.restricted(used).sorted()

    def shorten(start: int) -> SetList:
        part = local.part(start, start + BATCH // 8)
        items, found = _joined(list(_within(faces, part, watch, shrinking=True)), len(used))
        return found.take(np.flatnonzero(np.diff(items, append=-1)))

    parts = watch.map(shorten, range(0, len(sets), BATCH // 8), "Shortening premises")
    return SetList.concatenate(parts, len(used)).renamed(used, sets.universe)


def lattice_keys(concepts: ConceptTree, order: Order, watch: Watch) -> Batch:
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

        def run(output: Output) -> None:
            transversals.of_concepts(search, output, concepts.nodes, nodes, offsets, uppers)

        items, keys = _joined(list(_turns(search, run, len(nodes), universe, watch)), universe)
        return items + start, keys

    return _joined(
        list(watch.map(find, range(0, len(order.nodes), BATCH), "Finding keys")), universe
    )


def _lacks(holders: SetList, watch: Watch) -> Ints:
    """For each set, the bits of what it lacks."""
    watch.reserve(len(holders) * holders.universe // 4)
    everything = SetList.whole(holders.universe)
    return packing.bitmaps(holders) ^ packing.bitmaps(everything)


def _within(
    faces: Ints, sets: SetList, watch: Watch, *, shrinking: bool = False, limits: Limits = NO_LIMITS
) -> Iterator[Batch]:
    search = _search(faces.reshape(-1), int(sets.sizes.max()), faces.shape[1])._replace(
        limits=limits
    )

    def run(output: Output) -> None:
        transversals.within_sets(search, output, sets.offsets, sets.members, shrinking)

    return _turns(search, run, len(sets), sets.universe, watch)


def _search(faces: Ints, vertices: int, words: int) -> Search:
    depths = min(vertices, 64 * words) + 2
    missed, once = np.empty((2, depths * words), np.int64)
    state = np.array([0, IDLE, 0, words, 0, 0, 0])
    return Search(
        faces,
        np.empty(vertices, np.int64),
        np.empty(vertices, np.int64),
        np.empty(depths, np.int64),
        missed,
        once,
        state,
        NO_LIMITS,
    )


def _turns(
    search: Search, run: Callable[[Output], None], items: int, universe: int, watch: Watch
) -> Iterator[Batch]:
    members = np.empty(8 * ROOM + len(search.vertices), np.int32)
    output = Output(np.empty(ROOM, np.int32), np.zeros(ROOM + 1, np.int64), members)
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
    current().reserve(sum(24 * len(sets) + sets.members.nbytes for _, sets in batches))
    items = np.concatenate([np.zeros(0, np.int32), *(items for items, _ in batches)])
    return items, SetList.concatenate((sets for _, sets in batches), universe)
