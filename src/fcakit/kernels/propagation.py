"""Closing a set under implications, which are kept in a Patricia trie of their premises.

Each node sums up the implications below it, and a search enters only the nodes whose summary
could fire. Searching changes nothing in the trie, so threads can share one, and nothing has to
be undone on backtracking.
"""

from typing import NamedTuple

from fcakit.arrays import Ints, Sets
from fcakit.kernels.bits import (
    Bits,
    at,
    before,
    first,
    get,
    last,
    nothing,
    ones,
    only,
    put,
    size,
    word,
    word_of,
    words_in,
)
from fcakit.kernels.compilation import inlined, kernel

# A node's sets: what all premises below share, what any uses, what any implication adds, and the
# attributes by which its children go on. They lie side by side for the cache's sake.
SHARED, USED, GAINED, KEYS = range(4)
# A node's numbers: the greatest count below, its first child, the implication whose premise ends
# here, and the last attribute up to which all premises below are alike.
MOST, CHILDREN, OWN, DECIDED = range(4)
FIELDS = 4
IMPLICATIONS, NODES = range(2)  # places in Index.lengths
NONE = -1
TOPICS = 4096


class Index(NamedTuple):
    premises: Sets
    gains: Sets  # conclusion less premise; empty once an implication is struck out
    counts: Ints  # objects that have the premise
    node_sets: Sets
    node_numbers: Ints
    lengths: Ints
    # Scratch space, which threads must not share:
    pending: Ints
    recent: Ints  # for each topic, the two implications that fired last
    fired: Ints  # how many fired in the last saturation, then which


@inlined
def is_full(index: Index) -> bool:
    widest_block = 2 * 64 * words_in(index.premises)
    no_nodes = index.lengths[NODES] + widest_block + 1 > len(index.node_numbers)
    return bool(no_nodes | (index.lengths[IMPLICATIONS] == len(index.counts)))


@inlined
def _copy_node(index: Index, source: int, target: int) -> None:
    for field in range(FIELDS):
        put(index.node_sets, FIELDS * target + field, get(index.node_sets, FIELDS * source + field))
        index.node_numbers[at(target), field] = index.node_numbers[at(source), field]


@inlined
def _include(index: Index, node: int, premise: Bits, gain: Bits, count: int) -> None:
    sets, entry = index.node_sets, FIELDS * node
    put(sets, entry + SHARED, get(sets, entry + SHARED) & premise)
    put(sets, entry + USED, get(sets, entry + USED) | premise)
    put(sets, entry + GAINED, get(sets, entry + GAINED) | gain)
    index.node_numbers[at(node), MOST] = max(index.node_numbers[at(node), MOST], count)


@inlined
def _add_leaf(index: Index, node: int, key: int, premise: Bits) -> int:
    """Siblings lie in falling order of key, in a block that moves and doubles when full."""
    sets, numbers = index.node_sets, index.node_numbers
    keys = get(sets, FIELDS * node + KEYS)
    put(sets, FIELDS * node + KEYS, keys | only(keys, key))
    siblings, rank = size(keys), size(keys - before(keys, key))
    old = new = numbers[at(node), CHILDREN]
    if not siblings & (siblings - 1):
        new = numbers[at(node), CHILDREN] = index.lengths[NODES]
        index.lengths[NODES] += max(1, 2 * siblings)
    for sibling in range(siblings - 1, (rank if new == old else 0) - 1, -1):
        _copy_node(index, old + sibling, new + sibling + (sibling >= rank))
    leaf: int = new + rank
    for field in range(FIELDS):
        put(sets, FIELDS * leaf + field, premise if field == SHARED else nothing(sets))
    numbers[leaf, MOST] = 0
    numbers[leaf, OWN] = NONE
    numbers[leaf, DECIDED] = last(premise)
    return leaf


@inlined
def _fork(index: Index, node: int, premise: Bits) -> Bits:
    """Split a node where a new premise departs from it. Returns the prefix that it stands for."""
    sets, numbers = index.node_sets, index.node_numbers
    limit = numbers[at(node), DECIDED]
    decided = before(premise, limit) | only(premise, limit)
    prefix = get(sets, FIELDS * node + SHARED) & decided
    if prefix == premise & decided:
        return prefix
    kept = prefix & before(prefix, first(prefix ^ (premise & decided)))
    numbers[node, OWN], own = NONE, numbers[node, OWN]
    moved = index.lengths[NODES]
    index.lengths[NODES] += 1
    _copy_node(index, node, moved)
    numbers[moved, OWN] = own
    put(sets, FIELDS * node + KEYS, only(prefix, first(prefix - kept)))
    numbers[node, CHILDREN] = moved
    numbers[node, DECIDED] = last(kept)
    return kept


@inlined
def remember(index: Index, premise: Bits, gain: Bits, count: int) -> None:
    """Append an implication. One whose premise is known already is merged into the first."""
    implication = index.lengths[IMPLICATIONS]
    index.lengths[IMPLICATIONS] += 1
    put(index.premises, implication, premise)
    put(index.gains, implication, nothing(index.gains))
    index.counts[implication] = count
    node, prefix = 0, nothing(index.gains)
    while True:
        _include(index, node, premise, gain, count)
        if premise == prefix:
            break
        key, keys = first(premise - prefix), get(index.node_sets, FIELDS * node + KEYS)
        if key in keys:
            node = index.node_numbers[at(node), CHILDREN] + size(keys - before(keys, key)) - 1
            prefix = _fork(index, node, premise)
        else:
            node, prefix = _add_leaf(index, node, key, premise), premise
    if index.node_numbers[node, OWN] == NONE:
        index.node_numbers[node, OWN] = implication
    own = index.node_numbers[node, OWN]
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
    sets, numbers = index.node_sets, index.node_numbers
    siblings = numbers[at(node), CHILDREN]
    for place in range(words_in(sets) - 1, -1, -1):
        keys = word_of(sets, FIELDS * node + KEYS, place)
        matching = keys & word(current, place)
        while matching:
            child = siblings + ones(keys & ~(matching ^ (matching - 1)))
            matching &= matching - 1
            index.pending[at(waiting)] = child
            waiting += (
                (get(sets, FIELDS * child + SHARED) <= current)
                & bool(get(sets, FIELDS * child + USED) & fresh)
                & bool(get(sets, FIELDS * child + GAINED) & wanted)
                & (numbers[at(child), MOST] >= count)
            )
        siblings += ones(keys)
    return waiting


@inlined
def saturate(
    index: Index, closed: Bits, current: Bits, closure: Bits, count: int, stop: Bits, topic: int
) -> Bits:
    """Apply implications to `current` until none adds anything, it holds `closure` or meets `stop`.

    What the caller knows narrows the search: `closed` is a part of the set that respects every
    implication (or is empty), and `closure` and `count` are the set's in the context (or all
    attributes and 0). Calls with the same `topic` first try what fired in the last ones.
    """
    index.fired[0] = 0
    recent = 2 * (topic % TOPICS)
    for entry in range(recent, recent + 2):
        if _fires(index, index.recent[at(entry)], current):
            current |= get(index.gains, index.recent[at(entry)])
    if closure <= current or current & stop:
        return current
    while True:
        fresh, closed = current - closed, current
        index.pending[0], waiting = 0, 1
        while waiting:
            node = index.pending[at(waiting - 1)]
            own = index.node_numbers[at(node), OWN]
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
def minimise(index: Index, suspects: Ints, saturated: Sets) -> None:
    """Saturate each suspect's premise with the other implications (Day, 1992).

    Every conclusion must be a full closure. A suspect that follows from the others is struck
    out; for the rest, `saturated` receives the pseudo-intent that it stands for.
    """
    empty = nothing(saturated)
    for each in range(len(suspects)):
        suspect = suspects[each]
        premise, gain = get(index.premises, suspect), get(index.gains, suspect)
        put(index.gains, suspect, empty)
        closure = premise | gain
        premise = saturate(index, empty, premise, closure, index.counts[suspect], empty, suspect)
        put(saturated, each, premise)
        if not closure <= premise:
            put(index.gains, suspect, gain)
