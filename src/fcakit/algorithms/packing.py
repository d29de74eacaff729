"""Between lists of sets and bit sets, and the orders in which both are kept."""

import functools
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fcakit.data.arrays import Floats, Ints, Sets
from fcakit.data.setlist import SetList, offsets_of, places_of
from fcakit.engine.watch import watch
from fcakit.errors import InputError
from fcakit.kernels import setlists
from fcakit.words import lower_the_size

WORD_COUNTS = (1, 2, 4, 8, 16, 64, 256)  # few, since each is compiled on its own
MAX_WIDTH = 64 * WORD_COUNTS[-1]


def words_for(width: int) -> int:
    if width > MAX_WIDTH:
        raise InputError(
            f"This job would hold {width:,} attributes at once, and the limit is {MAX_WIDTH:,}. "
            f"{lower_the_size()}, or leave out rare attributes."
        )
    return next(words for words in WORD_COUNTS if 64 * words >= width)


@functools.cache
def _dtype(words: int) -> np.dtype[np.void]:
    return np.dtype([("words", np.int64, (words,))])


def blank_sets(length: int, words: int) -> Sets:
    return np.zeros(length, _dtype(words))


def unset_sets(length: int, words: int) -> Sets:
    return np.empty(length, _dtype(words))


def words_of(sets: Sets) -> NDArray[np.int64]:
    """The same memory as a matrix of words, which NumPy copies far faster than records."""
    return sets.view(np.int64).reshape(len(sets), sets.itemsize // 8)


def sets_of(words: Ints) -> Sets:
    return np.ascontiguousarray(words, np.int64).reshape(-1).view(_dtype(words.shape[1]))


def from_bits(bits: int, words: int) -> NDArray[np.int64]:
    """The words of one set, from a Python integer; -1 is everything."""
    return np.frombuffer((bits % (1 << 64 * words)).to_bytes(8 * words, "little"), "<i8")


def joined(parts: Iterable[Sets]) -> Sets:
    return sets_of(np.concatenate([words_of(part) for part in parts]))


def take(sets: Sets, positions: Ints) -> Sets:
    return sets_of(words_of(sets).take(positions, axis=0))


def without(sets: Sets, others: Sets) -> Sets:
    """Each set less the other in its position."""
    return sets_of(words_of(sets) & ~words_of(others))


def sizes_of(sets: Sets) -> Ints:
    sizes = np.empty(len(sets), np.int64)
    setlists.count_members(words_of(sets), sizes)
    return sizes


def pack(sets: SetList, words: int, places: Ints | None = None, chosen: Ints | None = None) -> Sets:
    """The chosen sets as bits, with each member at its place; -1 leaves a member out."""
    places = np.arange(sets.universe, dtype=np.int32) if places is None else places
    chosen = np.arange(len(sets)) if chosen is None else chosen
    watch.reserve(8 * words * len(chosen))
    packed = blank_sets(len(chosen), words)
    setlists.pack(sets.offsets, sets.members, chosen, places, words_of(packed))
    return packed


def bitmaps(sets: SetList, words: int = 0, places: Ints | None = None) -> NDArray[np.int64]:
    """Each set as a row of words; by default, just as many as its universe needs."""
    return words_of(pack(sets, words or max(1, -(-sets.universe // 64)), places))


def dense_bitmaps(matrix: NDArray[Any]) -> NDArray[np.int64]:
    """Each row of a matrix as words."""
    octets = np.packbits(matrix, axis=1, bitorder="little")
    return np.pad(octets, [(0, 0), (0, -octets.shape[1] % 8)]).view(np.int64)


def unpack(sets: Sets, names: Ints, universe: int, chosen: Ints | None = None) -> SetList:
    """The chosen bit sets as lists, with bit i called `names[i]`."""
    chosen = np.arange(len(sets)) if chosen is None else chosen
    offsets = offsets_of(sizes_of(sets).take(chosen))
    watch.reserve(4 * int(offsets[-1]))
    members = np.empty(offsets[-1], np.int32)
    setlists.unpack(words_of(sets), chosen, names.astype(np.int32, copy=False), members)
    return SetList(offsets, members, universe)


def gather(sets: SetList, chosen: Ints, names: Ints, universe: int) -> SetList:
    """The chosen sets, with each member m called `names[m]`."""
    offsets = offsets_of(sets.sizes[chosen])
    members = np.empty(offsets[-1], np.int32)
    setlists.gather(sets.offsets, sets.members, chosen, names.astype(np.int32, copy=False), members)
    return SetList(offsets, members, universe)


def frequencies(members: Ints, universe: int) -> Ints:
    counts = np.zeros(universe, np.int64)
    setlists.tally(members, counts)
    return counts


def column_bitmaps(sets: SetList, chosen: Ints) -> NDArray[np.int64]:
    """For each chosen member, a row with one bit for every set that holds it."""
    watch.reserve(len(chosen) * len(sets) // 8)
    bits = np.zeros((len(chosen), max(1, -(-len(sets) // 64))), np.int64)
    setlists.pack_columns(sets.offsets, sets.members, places_of(chosen, sets.universe), bits)
    return bits


def runs(totals: Ints | Floats, share: float) -> list[tuple[int, int]]:
    """The starts and stops that cut running totals into stretches of about a share each."""
    cuts = np.flatnonzero(np.diff(totals // share, prepend=-1, append=-1)).tolist()
    return list(itertools.pairwise(cuts))


def rising_order(keys: Ints) -> Ints:
    """A stable argsort for keys that are small and not negative."""
    keys = keys.astype(np.int32, copy=False)
    order = np.empty(len(keys), np.int64)
    setlists.place_by_key(keys, offsets_of(frequencies(keys, keys.max(initial=0) + 1)), order)
    return order


def falling_order(keys: Ints) -> Ints:
    return rising_order(keys.max(initial=0) - keys)


def lectic_order(offsets: Ints, values: NDArray[Any], order: Ints | None = None) -> Ints:
    """Sort sets with rising members in lectic order; quickly, if `order` is nearly right."""
    order = np.arange(len(offsets) - 1) if order is None else order
    setlists.sort_lectically(offsets, values, order, np.empty_like(order))
    return order


def firsts_among(offsets: Ints, values: Ints) -> Ints:
    """For each run of values, the position of the first that equals it."""
    firsts = np.empty(len(offsets) - 1, np.int64)
    slots = np.full(2 << len(firsts).bit_length(), -1, np.int32)
    setlists.first_equals(offsets, values, slots, firsts)
    return firsts


def distinct(sets: SetList) -> tuple[SetList, Ints]:
    """The different ones among sets with rising members, and for each set its place among them."""
    firsts = firsts_among(sets.offsets, sets.members)
    is_first = firsts == np.arange(len(sets))
    return sets.take(np.flatnonzero(is_first)), offsets_of(is_first)[firsts]
