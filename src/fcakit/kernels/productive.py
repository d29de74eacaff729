"""Rules with one conclusion that beat every part of their premise, one size of premise at a time.

A tier lists premises, each with the conclusions that it or a longer premise may still lead to. A
longer premise keeps only those that all its parts have kept. Items are numbered by rising support,
and counts come from bitmaps over just the rows of a premise's first item, which are few.
"""

import math
from typing import NamedTuple

from fcakit.data.arrays import Bools, Floats, Ints
from fcakit.kernels.bits import at, lowest_bit, ones
from fcakit.kernels.compilation import inlined, kernel
from fcakit.kernels.setlists import look_ahead

CONCLUSION, BOTH, REACH = range(
    3
)  # columns of Tier.entries; REACH is 0 if no longer premise can help
BEST, PRIOR, GAIN = range(3)  # columns of Tier.shares; GAIN is NO_RULE unless the entry is a rule
NEXT, PREMISES, ENTRIES, ITEM, ITEMS, WORDS, NEEDED = range(7)  # places in Local.state
NO_RULE, ABSENT = -1.0, -1


class Ranked(NamedTuple):
    row_offsets: Ints
    row_members: Ints
    column_offsets: Ints
    column_members: Ints
    has_given: Ints  # for each row, 1 or 0


class Wanted(NamedTuple):
    floors: Ints  # for each conclusion, the least count; it rises as good rules are found
    limits: Ints  # the least of the floors, and the least number of rows with the premise
    columns: Ints  # for each item; a rule concludes nothing about a column of its premise
    confidences: Floats  # for each conclusion, the least
    is_given: Bools
    given: int
    longest: int
    least_gain: float


class Tier(NamedTuple):
    premises: Ints  # one row each, rising, in lexicographic order
    covered: Ints
    offsets: Ints
    entries: Ints  # for each premise, by rising conclusion
    shares: Floats  # the best confidence with and without the premise, and the evidence for the gap


class Local(NamedTuple):
    """The items that occur often enough with one, and their rows among its rows."""

    tallies: Ints  # rows in the lower half of a word, and those with the given items in the upper
    touched: Ints  # a bitmap of items
    items: Ints
    places: Ints  # for each item, its place in `items`
    bitmaps: Ints  # those of the items; then of the given ones, of a parent and of a premise
    premise: Ints
    conclusions: Ints
    bests: Floats
    state: Ints


@inlined
def _row(data: Ranked, entry: int) -> range:
    look_ahead(data.row_offsets, data.row_members, data.column_members, entry)
    row = data.column_members[at(entry)]
    return range(data.row_offsets[at(row)], data.row_offsets[at(row + 1)])


@inlined
def _count_companions(data: Ranked, wanted: Wanted, local: Local, item: int) -> None:
    for each in range(local.state[ITEMS]):
        local.places[local.items[each]], local.tallies[local.items[each]] = ABSENT, 0
    for entry in range(data.column_offsets[item], data.column_offsets[item + 1]):
        weight = 1 + (data.has_given[at(data.column_members[at(entry)])] << 32)
        for cross in _row(data, entry):
            other = data.row_members[at(cross)]
            local.tallies[at(other)] += weight
            local.touched[at(other >> 6)] |= 1 << (other & 63)
    found, least = 0, wanted.limits[0]
    for place in range(len(local.touched)):
        bits, local.touched[place] = local.touched[place], 0
        while bits:
            other, bits = place * 64 + lowest_bit(bits), bits & (bits - 1)
            if local.tallies[at(other)] >> 32 >= least:
                local.items[found], local.places[at(other)] = other, found
                found += 1
            else:
                local.tallies[at(other)] = 0
    local.state[ITEM], local.state[ITEMS] = item, found


@inlined
def _map_companions(data: Ranked, local: Local, item: int) -> bool:
    """Returns whether there was room."""
    start, rows = (
        data.column_offsets[item],
        data.column_offsets[item + 1] - data.column_offsets[item],
    )
    words = local.state[WORDS] = (rows + 63) >> 6
    local.state[NEEDED] = (local.state[ITEMS] + 3) * words
    if local.state[NEEDED] > len(local.bitmaps):
        local.state[ITEM] = ABSENT
        return False
    for place in range(local.state[NEEDED]):
        local.bitmaps[place] = 0
    for row in range(rows):
        given = data.has_given[at(data.column_members[at(start + row)])]
        local.bitmaps[at(local.state[ITEMS] * words + (row >> 6))] |= given << (row & 63)
        for cross in _row(data, start + row):
            place = local.places[at(data.row_members[at(cross)])]
            if place != ABSENT:
                local.bitmaps[at(place * words + (row >> 6))] |= 1 << (row & 63)
    return True


@inlined
def _gain(both: int, covered: int, share: float) -> float:
    """The log-likelihood ratio of a confidence over a lower share."""
    if both <= share * covered:
        return 0.0
    misses = covered - both
    hits = both * math.log(both / (covered * share))
    return hits + misses * math.log(misses / (covered * (1 - share))) if misses else hits


@inlined
def _record(
    data: Ranked,
    wanted: Wanted,
    local: Local,
    out: Tier,
    entry: tuple[int, int, int],
    covered: int,
    best: float,
    lacks: int,
) -> None:
    """Keep a conclusion of the premise in hand if it makes a rule, or if a longer premise may."""
    conclusion, both, reach = entry
    confidence, gain, share = both / covered, 0.0, best
    is_rule = (
        (lacks == 0) & (confidence > best) & (confidence >= wanted.confidences[at(conclusion)])
    )
    goes_on = (len(local.premise) < wanted.longest) & (both < covered)
    if wanted.least_gain > 0:
        holders = data.column_offsets[conclusion + 1] - data.column_offsets[conclusion]
        share = max(best, holders / len(data.has_given))
        gain = _gain(both, covered, share) if is_rule else 0.0
        is_rule &= gain >= wanted.least_gain
        goes_on = goes_on and -reach * math.log(max(share, confidence)) >= wanted.least_gain
    if is_rule | goes_on:
        place = at(local.state[ENTRIES])
        out.entries[place, CONCLUSION], out.entries[place, BOTH] = conclusion, both
        out.entries[place, REACH] = reach if goes_on else 0
        out.shares[place, BEST], out.shares[place, GAIN] = (
            max(best, confidence),
            gain if is_rule else NO_RULE,
        )
        out.shares[place, PRIOR] = share
        local.state[ENTRIES] += 1


@inlined
def _close_premise(local: Local, out: Tier, covered: int) -> None:
    number = local.state[PREMISES]
    if local.state[ENTRIES] > out.offsets[number]:
        for each in range(len(local.premise)):
            out.premises[number, each] = local.premise[each]
        out.covered[number], out.offsets[number + 1] = covered, local.state[ENTRIES]
        local.state[PREMISES] += 1


@inlined
def _lacking(wanted: Wanted, premise: Ints) -> int:
    """How many of the given items a premise lacks."""
    lacks = wanted.given
    for item in premise:
        lacks -= wanted.is_given[at(item)]
    return lacks


@kernel
def first_tier(data: Ranked, wanted: Wanted, local: Local, out: Tier, stop: int) -> None:
    """Go on with the premises of one item, up to `stop` or until `out` is full."""
    state = local.state
    while state[NEXT] < stop and state[ENTRIES] + len(local.places) <= len(out.entries):
        item = local.premise[0] = state[NEXT]
        state[NEXT] += 1
        covered, lacks = (
            data.column_offsets[item + 1] - data.column_offsets[item],
            _lacking(wanted, local.premise),
        )
        if covered < max(wanted.limits[0], wanted.limits[1]) or 1 + lacks > wanted.longest:
            continue
        _count_companions(data, wanted, local, item)
        for other in local.items[: state[ITEMS]]:
            both, reach = local.tallies[at(other)] & 0xFFFFFFFF, local.tallies[at(other)] >> 32
            if (
                reach >= wanted.floors[at(other)]
                and wanted.columns[at(other)] != wanted.columns[item]
            ):
                _record(data, wanted, local, out, (other, both, reach), covered, 0.0, lacks)
        _close_premise(local, out, covered)


@inlined
def _slot(slots: Ints, premise: Ints, without: int) -> int:
    code = 0
    for each in range(len(premise)):
        code = code if each == without else (code + premise[each] + 1) * 0x2545F4914F6CDD1D
    return (code >> 30) & (len(slots) - 1)


@kernel
def file_premises(tier: Tier, slots: Ints) -> None:
    """Fill a hash table whose length is a power of 2."""
    for number in range(len(tier.premises)):
        slot = _slot(slots, tier.premises[number], ABSENT)
        while slots[at(slot)] != ABSENT:
            slot = (slot + 1) & (len(slots) - 1)
        slots[at(slot)] = number


@inlined
def _find(tier: Tier, slots: Ints, premise: Ints, without: int) -> int:
    slot = _slot(slots, premise, without)
    while slots[at(slot)] != ABSENT:
        is_same = True
        for each in range(len(premise) - 1):
            is_same &= tier.premises[at(slots[at(slot)]), each] == premise[each + (each >= without)]
        if is_same:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slots[at(slot)]


@inlined
def _inherit(tier: Tier, slots: Ints, wanted: Wanted, local: Local, parent: int) -> tuple[int, int]:
    """List the conclusions that all parts have kept. Returns their number, and the parts' fewest rows."""
    kept, fewest = 0, tier.covered[parent]
    for entry in range(tier.offsets[parent], tier.offsets[parent + 1]):
        conclusion = local.conclusions[at(kept)] = tier.entries[at(entry), CONCLUSION]
        local.bests[at(kept)] = tier.shares[at(entry), BEST]
        kept += (tier.entries[at(entry), REACH] >= wanted.floors[at(conclusion)]) & (
            local.places[at(conclusion)] != ABSENT
        )
    for without in range(len(local.premise) - 2, -1, -1):
        part = _find(tier, slots, local.premise, without) if kept else ABSENT
        if part == ABSENT:
            return 0, 0
        low, end, listed, kept = tier.offsets[part], tier.offsets[part + 1], kept, 0
        fewest = min(fewest, tier.covered[part])
        for each in range(listed):
            conclusion, step = local.conclusions[each], 1
            while low < end and tier.entries[at(low), CONCLUSION] < conclusion:  # galloping
                is_short = (
                    low + step < end and tier.entries[at(low + step), CONCLUSION] < conclusion
                )
                low, step = (low + step + 1, 2 * step) if is_short else (low + 1, max(step // 2, 1))
            if (
                low < end
                and tier.entries[at(low), CONCLUSION] == conclusion
                and tier.entries[at(low), REACH] >= wanted.floors[at(conclusion)]
            ):
                local.conclusions[at(kept)] = conclusion
                local.bests[at(kept)] = max(local.bests[each], tier.shares[at(low), BEST])
                kept += 1
    return kept, fewest


@inlined
def _intersect(local: Local, target: int, one: int, other: int) -> int:
    """Of the bitmaps at three places. Returns the number of rows."""
    bitmaps, words, count = local.bitmaps, local.state[WORDS], 0
    into, left, right = bitmaps[target * words :], bitmaps[one * words :], bitmaps[other * words :]
    for place in range(words):
        into[place] = left[place] & right[place]
        count += ones(into[place])
    return count


@inlined
def _shared(local: Local, one: int, other: int, third: int) -> int:
    bitmaps, words, count = local.bitmaps, local.state[WORDS], 0
    left, middle, right = bitmaps[one * words :], bitmaps[other * words :], bitmaps[third * words :]
    for place in range(words):
        count += ones(left[place] & middle[place] & right[place])
    return count


@inlined
def _extend(
    data: Ranked, wanted: Wanted, local: Local, tier: Tier, slots: Ints, out: Tier, parent: int
) -> bool:
    """List the premises that add a later item to a parent. Returns whether there was room."""
    size, items = len(local.premise), local.state[ITEMS]
    given, shared, own = items, items + 1, items + 2
    for each in range(size - 1):
        item = local.premise[each] = tier.premises[parent, each]
        if local.places[item] == ABSENT:
            return True
        _intersect(local, shared, shared if each else local.places[item], local.places[item])
    for other in range(
        local.places[local.premise[0]] + 1 if size == 2 else parent + 1,
        items if size == 2 else len(tier.premises),
    ):
        is_sibling = True
        for each in range(size - 2):
            is_sibling &= tier.premises[other, each] == local.premise[each]
        if not is_sibling:
            break
        item = local.premise[size - 1] = (
            local.items[other] if size == 2 else tier.premises[other, size - 2]
        )
        lacks = _lacking(wanted, local.premise)
        if local.places[item] == ABSENT or size + lacks > wanted.longest:
            continue
        covered = _intersect(local, own, shared, local.places[item])
        if covered < max(wanted.limits[0], wanted.limits[1]):
            continue
        kept, fewest = _inherit(tier, slots, wanted, local, parent)
        if local.state[ENTRIES] + kept > len(out.entries):
            return False
        for each in range(kept if covered < fewest else 0):  # else a part has the very same rows
            conclusion = local.conclusions[each]
            holders = local.places[conclusion]
            both = _shared(local, own, holders, holders)
            reach = _shared(local, own, holders, given) if lacks else both
            if reach >= wanted.floors[conclusion]:
                _record(
                    data,
                    wanted,
                    local,
                    out,
                    (conclusion, both, reach),
                    covered,
                    local.bests[each],
                    lacks,
                )
        _close_premise(local, out, covered)
    return True


@kernel
def next_tier(
    data: Ranked, wanted: Wanted, local: Local, tier: Tier, slots: Ints, out: Tier, stop: int
) -> None:
    """Go on extending the premises of a tier, up to `stop` or until a buffer is full."""
    state = local.state
    while state[NEXT] < stop:
        item, premises, entries = tier.premises[state[NEXT], 0], state[PREMISES], state[ENTRIES]
        if tier.covered[state[NEXT]] > max(wanted.limits[0], wanted.limits[1]):
            if item != state[ITEM]:
                _count_companions(data, wanted, local, item)
                if not _map_companions(data, local, item):
                    return
            if not _extend(data, wanted, local, tier, slots, out, state[NEXT]):
                state[PREMISES], state[ENTRIES] = premises, entries
                return
        state[NEXT] += 1
