"""Loops over lists of sets, stored as one array of members and the offsets into it."""

from typing import Any

from numpy.typing import NDArray

from fcakit.data.arrays import Ints
from fcakit.kernels.bits import at, lowest_bit, ones, prefetch
from fcakit.kernels.compilation import inlined, kernel

AHEAD = 8


@inlined
def look_ahead(offsets: Ints, members: Ints, chosen: Ints, place: int) -> None:
    """Fetch the sets that come up soon, since scattered ones are each a wait for memory."""
    if place + 2 * AHEAD < len(chosen):
        prefetch(offsets, chosen[at(place + 2 * AHEAD)])
        start = offsets[at(chosen[at(place + AHEAD)])]
        prefetch(members, start)
        prefetch(members, start + 16)


@kernel
def tally(members: Ints, counts: Ints) -> None:
    for each in range(len(members)):
        counts[at(members[each])] += 1


@kernel
def pack(offsets: Ints, members: Ints, chosen: Ints, places: Ints, words: Ints) -> None:
    """Set bit `places[member]` of one row of `words` for each chosen set; -1 leaves a member out."""
    for row in range(len(chosen)):
        look_ahead(offsets, members, chosen, row)
        source = at(chosen[row])
        lowest_word = 0  # in a register, as most contexts have no other
        for entry in range(offsets[source], offsets[at(source + 1)]):
            place = places[at(members[at(entry)])]
            if place >= 64:
                words[row, at(place >> 6)] |= 1 << (place & 63)
            elif place >= 0:
                lowest_word |= 1 << place
        words[row, 0] = lowest_word


@kernel
def merge_repeats(words: Ints, order: Ints, merged: Ints, weights: Ints) -> int:
    """Copy rows in the given order, counting equal neighbours as one. Returns how many remain."""
    row = -1
    for each in range(len(order)):
        differs = row < 0
        for place in range(words.shape[1]):
            merged[row + 1, place] = words[at(order[each]), place]
            differs |= merged[row + 1, place] != merged[max(row, 0), place]
        row += differs
        weights[at(row)] += 1
    return row + 1


@kernel
def count_members(words: Ints, sizes: Ints) -> None:
    for row in range(len(words)):
        size = 0
        for place in range(words.shape[1]):
            size += ones(words[row, place])
        sizes[row] = size


@kernel
def unpack(words: Ints, chosen: Ints, names: Ints, members: Ints) -> None:
    entry = 0
    for each in range(len(chosen)):
        for place in range(words.shape[1]):
            word = words[at(chosen[each]), place]
            while word:
                members[at(entry)] = names[at(place * 64 + lowest_bit(word))]
                entry += 1
                word &= word - 1


@kernel
def gather(offsets: Ints, members: Ints, chosen: Ints, renamed: Ints, gathered: Ints) -> None:
    """Copy the chosen sets one after another, renaming their members."""
    target = 0
    for each in range(len(chosen)):
        look_ahead(offsets, members, chosen, each)
        for entry in range(offsets[chosen[each]], offsets[chosen[each] + 1]):
            gathered[at(target)] = renamed[at(members[at(entry)])]
            target += 1


@kernel
def pack_columns(offsets: Ints, members: Ints, places: Ints, words: Ints) -> None:
    """Set one bit for each set in the row `places[member]` of `words`; -1 leaves a member out."""
    for each in range(len(offsets) - 1):
        for entry in range(offsets[each], offsets[each + 1]):
            place = places[at(members[at(entry)])]
            if place >= 0:
                words[at(place), at(each >> 6)] |= 1 << (each & 63)


@kernel
def place_by_key(keys: Ints, cursors: Ints, order: Ints) -> None:
    """The second half of a counting sort."""
    for each in range(len(keys)):
        key = at(keys[each])
        order[at(cursors[key])] = each
        cursors[key] += 1


@inlined
def _precedes(offsets: Ints, values: NDArray[Any], left: int, right: int) -> bool:
    """At the first difference the greater value goes first; a prefix goes before the whole."""
    one, other = offsets[at(left)], offsets[at(right)]
    length, other_length = offsets[at(left + 1)] - one, offsets[at(right + 1)] - other
    for step in range(min(length, other_length)):
        if values[at(one + step)] != values[at(other + step)]:
            return bool(values[at(one + step)] > values[at(other + step)])
    return bool(length < other_length)


@inlined
def _merge_runs(offsets: Ints, values: NDArray[Any], order: Ints, spare: Ints, run: int) -> None:
    """One round of a merge sort, which touches only what is out of order."""
    for middle in range(run, len(order), 2 * run):
        left, target = middle - 1, min(middle + run, len(order)) - 1
        if not _precedes(offsets, values, order[at(middle)], order[at(left)]):
            continue
        right = target - middle
        for step in range(right + 1):
            spare[at(step)] = order[at(middle + step)]
        while right >= 0:
            if left >= middle - run and _precedes(
                offsets, values, spare[at(right)], order[at(left)]
            ):
                order[at(target)] = order[at(left)]
                left -= 1
            else:
                order[at(target)] = spare[at(right)]
                right -= 1
            target -= 1


@kernel
def sort_lectically(offsets: Ints, values: NDArray[Any], order: Ints, spare: Ints) -> None:
    run = 1
    while run < len(order):
        _merge_runs(offsets, values, order, spare, run)
        run *= 2


@kernel
def first_equals(offsets: Ints, members: Ints, slots: Ints, firsts: Ints) -> None:
    """For each set, the first that equals it. `slots` is a hash table whose length is a power of 2."""
    for each in range(len(firsts)):
        code = 0
        for entry in range(offsets[each], offsets[each + 1]):
            code = (code + members[at(entry)] + 1) * 0x2545F4914F6CDD1D
        slot = (code >> 30) & (len(slots) - 1)
        while slots[at(slot)] >= 0 and (
            _precedes(offsets, members, each, slots[at(slot)])
            or _precedes(offsets, members, slots[at(slot)], each)
        ):
            slot = (slot + 1) & (len(slots) - 1)
        if slots[at(slot)] < 0:
            slots[at(slot)] = each
        firsts[each] = slots[at(slot)]
