"""The objects that have arbitrary sets of attributes, such as the conclusions of rules."""

from collections.abc import Iterator

import numpy as np

from fcakit.algorithms import packing
from fcakit.data.arrays import Bools, Ints, Sets
from fcakit.data.setlist import SetList, places_of
from fcakit.engine.watch import watch
from fcakit.kernels import extents

OBJECTS = 1 << 14  # whose columns are held as bits at one time
SETS = 1 << 9


def counts_of(rows: SetList, sets: SetList) -> Ints:
    distinct, positions = packing.distinct(sets)
    counts = np.zeros(len(distinct), np.int64)
    for _, first, bits in _blocks(rows, [distinct]):
        counts[first : first + SETS] += packing.sizes_of(bits)
    return counts[positions]


def matches_of(rows: SetList, sets: SetList) -> Bools:
    """For each object and each set, whether the object has it."""
    watch.reserve(len(rows) * len(sets))
    matches = np.empty((len(sets), len(rows)), bool)
    for start, first, bits in _blocks(rows, [sets]):
        block = matches[first : first + SETS, start : start + OBJECTS]
        octets = packing.words_of(bits).view(np.uint8)
        block[:] = np.unpackbits(octets, axis=1, count=block.shape[1], bitorder="little").view(bool)
    return matches.T


def holders_of(rows: SetList, sets: SetList, unless: SetList | None = None) -> SetList:
    """For each set, the objects that have it; with `unless`, only those that lack its match there."""
    owners: list[Ints] = [np.zeros(0, np.int32)]
    members = list(owners)
    for start, first, bits in _blocks(rows, [sets] if unless is None else [sets, unless]):
        found = packing.unpack(bits, np.arange(start, start + OBJECTS, dtype=np.int32), len(rows))
        owners.append(found.owners + first)
        members.append(found.members)
    watch.reserve(40 * sum(map(len, members)))
    return SetList.from_pairs(np.concatenate(owners), np.concatenate(members), len(sets), len(rows))


def _blocks(rows: SetList, lists: list[SetList]) -> Iterator[tuple[int, int, Sets]]:
    """The first object, the first set, and who has the first list's sets but not the second's."""
    used = np.flatnonzero(sum(packing.frequencies(sets.members, rows.universe) for sets in lists))
    wanted, *unwanted = (sets.renamed(places_of(used, rows.universe), len(used)) for sets in lists)
    for start in range(0, len(rows), OBJECTS):
        block = rows.part(start, start + OBJECTS)
        columns = packing.column_bitmaps(block, used)
        everyone = packing.bitmaps(SetList.whole(len(block)))[0]
        for first in range(0, len(wanted), SETS):
            watch.check()
            bits = _intersections(columns, everyone, wanted.part(first, first + SETS))
            for sets in unwanted:
                bits &= ~_intersections(columns, everyone, sets.part(first, first + SETS))
            yield start, first, packing.sets_of(bits)


def _intersections(columns: Ints, everyone: Ints, sets: SetList) -> Ints:
    bits = np.empty((len(sets), len(everyone)), np.int64)
    extents.intersect(columns, sets.offsets, sets.members, everyone, bits)
    return bits
