"""Closing a set under implications, which are kept in a Patricia trie of their premises.

Each node sums up the implications below it, and a search enters only the nodes whose summary
could fire. Searching changes nothing in the trie, so threads can share one, and nothing has to
be undone on backtracking.
"""

from typing import NamedTuple

from fcakit.data.arrays import Bools, Ints, Sets
from fcakit.kernels.bits import (
    Bits,
    at,
    before,
    first,
    folded,
    get,
    last,
    nothing,
    ones,
    only,
    put,
    size,
    up_to,
    word,
    word_of,
    words_in,
)
from fcakit.kernels.compilation import inlined, kernel

# A node's summaries: what all premises below share, what any uses, and what any implication adds.
# Those of wide sets are folded into fewer words, which keeps every test on them safe.
SHARED, USED, GAINED = range(3)
SUMMARIES = 3
# A node's numbers: the greatest count below, its first child, the implication whose premise ends
# here, where its children's keys are, any implication below, and the last attribute up to which
# all premises below are alike.
MOST, CHILDREN, OWN, KEYS, SAMPLE, DECIDED = range(6)
NUMBERS = 6
IMPLICATIONS, NODES, KEY_SETS = range(3)  # places in Index.lengths
NONE = -1
NO_KEYS = 0  # the one empty set of keys, which all leaves share
TOPICS = 4096


class Index(NamedTuple):
    premises: Sets
    gains: Sets  # conclusion less premise; empty once an implication is struck out
    counts: Ints  # objects that have the premise
    summaries: Sets
    numbers: Ints
    keys: Sets  # the attributes by which a node's children go on
    lengths: Ints
    # Scratch space, which threads must not share:
    pending: Ints
    recent: Ints  # for each topic, the two implications that fired last
    fired: Ints  # how many fired in the last saturation, then which


@inlined
def is_full(index: Index) -> bool:
    widest_block = 2 * 64 * words_in(index.premises)
    no_nodes = index.lengths[NODES] + widest_block + 1 > len(index.numbers)
    return bool(no_nodes | (index.lengths[IMPLICATIONS] == len(index.counts)))


@inlined
def _claim(index: Index, kind: int, number: int) -> int:
    index.lengths[kind] += number
    return index.lengths[kind] - number


@inlined
def _copy_node(index: Index, source: int, target: int) -> None:
    for each in range(SUMMARIES):
        summary = get(index.summaries, SUMMARIES * source + each)
        put(index.summaries, SUMMARIES * target + each, summary)
    for each in range(NUMBERS):
        index.numbers[at(target), each] = index.numbers[at(source), each]


@inlined
def _include(index: Index, node: int, premise: Bits, gain: Bits, count: int) -> None:
    sets, entry = index.summaries, SUMMARIES * node
    put(sets, entry + SHARED, get(sets, entry + SHARED) & folded(sets, premise))
    put(sets, entry + USED, get(sets, entry + USED) | folded(sets, premise))
    put(sets, entry + GAINED, get(sets, entry + GAINED) | folded(sets, gain))
    index.numbers[at(node), MOST] = max(index.numbers[at(node), MOST], count)


@inlined
def _add_leaf(index: Index, node: int, key: int, implication: int) -> int:
    """Siblings lie in falling order of key, in a block that moves and doubles when full."""
    numbers, keys = index.numbers, get(index.keys, index.numbers[at(node), KEYS])
    if not keys:
        numbers[node, KEYS] = _claim(index, KEY_SETS, 1)
    put(index.keys, numbers[at(node), KEYS], keys | only(keys, key))
    siblings, rank = size(keys), size(keys - before(keys, key))
    old = new = numbers[at(node), CHILDREN]
    if not siblings & (siblings - 1):
        new = numbers[at(node), CHILDREN] = _claim(index, NODES, max(1, 2 * siblings))
    for sibling in range(siblings - 1, (rank if new == old else 0) - 1, -1):
        _copy_node(index, old + sibling, new + sibling + (sibling >= rank))
    leaf, empty = new + rank, nothing(index.summaries)
    for each in range(SUMMARIES):
        put(index.summaries, SUMMARIES * leaf + each, ~empty if each == SHARED else empty)
    numbers[leaf, MOST], numbers[leaf, OWN], numbers[leaf, KEYS] = 0, NONE, NO_KEYS
    numbers[leaf, SAMPLE] = implication
    numbers[leaf, DECIDED] = last(get(index.premises, implication))
    return leaf


@inlined
def _fork(index: Index, node: int, premise: Bits) -> Bits:
    """Split a node where a new premise departs from it. Returns the prefix that it stands for."""
    numbers = index.numbers
    decided = up_to(premise, numbers[at(node), DECIDED] + 1)
    prefix = get(index.premises, numbers[at(node), SAMPLE]) & decided
    if prefix == premise & decided:
        return prefix
    kept = prefix & before(prefix, first(prefix ^ (premise & decided)))
    moved = _claim(index, NODES, 1)
    _copy_node(index, node, moved)
    numbers[node, CHILDREN], numbers[node, OWN], numbers[node, DECIDED] = moved, NONE, last(kept)
    numbers[node, KEYS] = _claim(index, KEY_SETS, 1)
    put(index.keys, numbers[node, KEYS], only(prefix, first(prefix - kept)))
    return kept


@inlined
def remember(index: Index, premise: Bits, gain: Bits, count: int) -> None:
    """Append an implication. One whose premise is known already is merged into the first."""
    implication = _claim(index, IMPLICATIONS, 1)
    put(index.premises, implication, premise)
    put(index.gains, implication, nothing(index.gains))
    index.counts[implication] = count
    node, prefix = 0, nothing(index.gains)
    while True:
        _include(index, node, premise, gain, count)
        if premise == prefix:
            break
        key, keys = first(premise - prefix), get(index.keys, index.numbers[at(node), KEYS])
        if key in keys:
            node = index.numbers[at(node), CHILDREN] + size(keys - before(keys, key)) - 1
            prefix = _fork(index, node, premise)
        else:
            node, prefix = _add_leaf(index, node, key, implication), premise
    if index.numbers[node, OWN] == NONE:
        index.numbers[node, OWN] = implication
    own = index.numbers[node, OWN]
    put(index.gains, own, get(index.gains, own) | gain)


@kernel
def remember_all(index: Index, premises: Sets, gains: Sets, counts: Ints) -> int:
    """Returns how many there was room for."""
    for each in range(len(counts)):
        if is_full(index):
            return each
        remember(index, get(premises, each), get(gains, each), counts[each])
    return len(counts)


@inlined
def _fires(index: Index, implication: int, current: Bits) -> bool:
    applies = get(index.premises, implication) <= current
    if not applies & bool(get(index.gains, implication) - current):
        return False
    index.fired[0] += 1
    index.fired[index.fired[0]] = implication
    return True


@inlined
def _queue_children(
    index: Index, node: int, waiting: int, current: Bits, fresh: Bits, wanted: Bits, count: int
) -> int:
    """Stack the children below which an implication may fire. Returns the stack's height."""
    sets, numbers = index.summaries, index.numbers
    siblings = numbers[at(node), CHILDREN]
    for place in range(words_in(index.keys) - 1, -1, -1):
        keys = word_of(index.keys, numbers[at(node), KEYS], place)
        matching = keys & word(current, place)
        while matching:
            child = siblings + ones(keys & ~(matching ^ (matching - 1)))
            matching &= matching - 1
            index.pending[at(waiting)] = child
            waiting += (
                (get(sets, SUMMARIES * child + SHARED) <= folded(sets, current))
                & bool(get(sets, SUMMARIES * child + USED) & folded(sets, fresh))
                & bool(get(sets, SUMMARIES * child + GAINED) & folded(sets, wanted))
                & (numbers[at(child), MOST] >= count)
            )
        siblings += ones(keys)
    return waiting


@inlined
def recall(index: Index, current: Bits, topic: int) -> Bits:
    """Apply the two implications that last fired for a topic."""
    index.fired[0] = 0
    for entry in range(2 * (topic % TOPICS), 2 * (topic % TOPICS) + 2):
        if _fires(index, index.recent[at(entry)], current):
            current |= get(index.gains, index.recent[at(entry)])
    return current


@inlined
def saturate(
    index: Index, closed: Bits, current: Bits, closure: Bits, count: int, stop: Bits, topic: int
) -> Bits:
    """Apply implications to `current` until none adds anything, it holds `closure` or meets `stop`.

    What the caller knows narrows the search: `closed` is a part of the set that respects every
    implication (or is empty), and `closure` and `count` are the set's in the context (or all
    attributes and 0). Calls with the same `topic` first try what fired in the last ones.
    """
    current, recent = recall(index, current, topic), 2 * (topic % TOPICS)
    if closure <= current or current & stop:
        return current
    while True:
        fresh, closed = current - closed, current
        index.pending[0], waiting = 0, 1
        while waiting:
            node = index.pending[at(waiting - 1)]
            own = index.numbers[at(node), OWN]
            if own != NONE and _fires(index, own, current):
                current |= get(index.gains, own)
                index.recent[recent], index.recent[recent + 1] = own, index.recent[recent]
                if closure <= current or current & stop:
                    return current
            waiting = _queue_children(
                index, node, waiting - 1, current, fresh, closure - current, count
            )
        if current == closed:
            return current


@kernel
def close_all(index: Index, sets: Sets, goal: Sets) -> None:
    """Saturate each set in place, stopping early at one that holds the goal."""
    empty = nothing(sets)
    for each in range(len(sets)):
        put(sets, each, saturate(index, empty, get(sets, each), get(goal, 0), 0, empty, 0))


@kernel
def sift(index: Index, premises: Sets, gains: Sets, counts: Ints) -> int:
    """Remember each implication, saturated, unless it follows. Returns how many there was room for."""
    empty = nothing(premises)
    for each in range(len(counts)):
        if is_full(index):
            return each
        closure = get(premises, each) | get(gains, each)
        premise = saturate(index, empty, get(premises, each), closure, counts[each], empty, 0)
        if not closure <= premise:
            remember(index, premise, closure - premise, counts[each])
    return len(counts)


@kernel
def confirm(index: Index, suspects: Ints, unsettled: Sets, is_confirmed: Bools) -> None:
    """Whether each suspect may break an implication whose premise starts with an unsettled attribute.

    Such a premise lies in the suspect's tail, which has far fewer subsets to search than the whole.
    """
    empty = nothing(unsettled)
    for each in range(len(suspects)):
        premise, gain = get(index.premises, suspects[each]), get(index.gains, suspects[each])
        tail = premise - before(premise, first(premise & get(unsettled, each)))
        count = index.counts[suspects[each]]
        is_confirmed[each] = tail == premise or bool(
            saturate(index, empty, tail, tail | gain, count, gain, 0) & gain
        )


@kernel
def minimise(index: Index, suspects: Ints, start: int, saturated: Sets) -> None:
    """Saturate each suspect's premise with the other implications (Day, 1992).

    Every conclusion must be a full closure. A suspect is struck out if it follows from the others
    or gains an attribute before `start`; for the rest, `saturated` receives its pseudo-intent.
    """
    empty = nothing(saturated)
    outside = before(empty, start)
    for each in range(len(suspects)):
        suspect = suspects[each]
        premise, gain = get(index.premises, suspect), get(index.gains, suspect)
        put(index.gains, suspect, empty)
        closure = premise | gain
        premise = saturate(index, empty, premise, closure, index.counts[suspect], outside, suspect)
        put(saturated, each, premise)
        if not closure <= premise and not premise & outside:
            put(index.gains, suspect, gain)
