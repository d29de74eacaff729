"""Minimal transversals of a family of sets, by MMCS (Murakami and Uno, 2014).

A minimal generator of a closed set is a minimal transversal of its *faces*: what it has beyond
each of its smaller closed neighbours. That holds for extents and intents alike. Each vertex has
one bit for every face that holds it; faces that are not minimal may be there too.
"""

from typing import NamedTuple

from fcakit.data.arrays import Ints
from fcakit.kernels.bits import at
from fcakit.kernels.compilation import inlined, kernel
from fcakit.kernels.tree import NO_NODE, Nodes

# Places in Hitting.state. ITEM is the family in hand; its search has not begun while DEPTH is IDLE.
ITEM, DEPTH, VERTICES, WORDS, MOST, WORK, FOUND = range(7)
IDLE = FRESH = -1


class Hitting(NamedTuple):
    faces: Ints  # for each member of the universe, `WORDS` words: the faces that hold it
    vertices: Ints
    held: Ints  # for each vertex, 1 + the depth at which it waits for its turn, or 0
    chosen: Ints  # for each depth, a place in `vertices`
    missed: Ints  # for each depth, the faces that no chosen vertex is in
    once: Ints  # and those that exactly one is in
    state: Ints


class Transversals(NamedTuple):
    items: Ints
    offsets: Ints
    members: Ints


@inlined
def _faces_of(search: Hitting, place: int, word: int) -> int:
    return search.faces[at(search.vertices[at(place)] * search.state[WORDS] + word)]


@inlined
def _begin(search: Hitting, vertices: int, words: int) -> None:
    search.state[DEPTH], search.state[VERTICES], search.state[WORDS] = 0, vertices, words
    search.state[MOST] = vertices
    search.chosen[0] = FRESH
    for word in range(words):
        search.missed[word] = search.once[word] = 0
    for place in range(vertices):
        search.held[place] = 0
        for word in range(words):
            search.missed[word] |= _faces_of(search, place, word)


@inlined
def _hold_a_face(search: Hitting, depth: int, words: int) -> bool:
    """Choose a small missed face, whose vertices are tried in turn. Returns whether there is one."""
    choices, any_missed = (depth + 1) * words, 0
    for word in range(words):
        search.missed[at(choices + word)] = search.missed[at(depth * words + word)]
        any_missed |= search.missed[at(choices + word)]
    for place in range(search.state[VERTICES] if any_missed else 0):
        if search.held[at(place)]:
            continue
        avoiding = 0
        for word in range(words):
            avoiding |= search.missed[at(choices + word)] & ~_faces_of(search, place, word)
        search.held[at(place)] = 0 if avoiding else depth + 1
        for word in range(words if avoiding else 0):
            search.missed[at(choices + word)] &= ~_faces_of(search, place, word)
    return any_missed != 0


@inlined
def _stays_minimal(search: Hitting, depth: int, words: int) -> bool:
    """Add the vertex chosen at a depth. Each earlier one must keep a face of its own."""
    here, below = depth * words, (depth + 1) * words
    for word in range(words):
        faces = _faces_of(search, search.chosen[at(depth)], word)
        missed = search.missed[at(here + word)]
        search.once[at(below + word)] = search.once[at(here + word)] & ~faces | missed & faces
        search.missed[at(below + word)] = missed & ~faces
    for earlier in range(depth):
        own = 0
        for word in range(words):
            own |= search.once[at(below + word)] & _faces_of(
                search, search.chosen[at(earlier)], word
            )
        if not own:
            return False
    return True


@inlined
def _next_size(search: Hitting, words: int) -> int:
    """The size of the next transversal, now in `chosen`; -1 at the end or when work runs out."""
    state, size = search.state, -1
    depth, vertices = state[DEPTH], state[VERTICES]
    while depth != IDLE and size < 0 and state[WORK] > 0:
        place = search.chosen[at(depth)]
        state[WORK] -= (vertices if place == FRESH else depth + 1) * words + 1
        if place != FRESH:
            search.held[at(place)] = 0
        elif depth > state[MOST] or not _hold_a_face(search, depth, words):
            size = depth if depth <= state[MOST] else -1
            depth -= 1
            continue
        place += 1
        while place < vertices and search.held[at(place)] != depth + 1:
            place += 1
        if place == vertices:
            depth -= 1
            continue
        search.chosen[at(depth)] = place
        if _stays_minimal(search, depth, words):
            depth += 1
            search.chosen[at(depth)] = FRESH
    state[DEPTH] = depth
    return size


@inlined
def _collect(search: Hitting, output: Transversals, shrinking: bool) -> bool:
    """Write the family's transversals; if `shrinking`, each smaller than the last.

    Returns whether the family is finished.
    """
    state = search.state
    while state[DEPTH] != IDLE:
        found = state[FOUND]
        start = output.offsets[at(found)]
        if (
            state[WORK] <= 0
            or found == len(output.items)
            or start + state[VERTICES] > len(output.members)
        ):
            return False
        # With the constant, the compiler drops every loop over words in the usual case.
        size = _next_size(search, 1) if state[WORDS] == 1 else _next_size(search, state[WORDS])
        if size >= 0:
            for each in range(size):
                output.members[at(start + each)] = search.vertices[at(search.chosen[at(each)])]
            output.items[at(found)], output.offsets[at(found + 1)] = state[ITEM], start + size
            state[FOUND] += 1
            state[MOST] = size - 1 if shrinking else state[MOST]
    state[ITEM] += 1
    return True


@kernel
def within_sets(
    search: Hitting, output: Transversals, offsets: Ints, members: Ints, shrinking: bool
) -> None:
    """For each set, the transversals of the faces that meet it, from its own members."""
    while search.state[ITEM] < len(offsets) - 1:
        if search.state[DEPTH] == IDLE:
            start, end = offsets[search.state[ITEM]], offsets[search.state[ITEM] + 1]
            for entry in range(start, end):
                search.vertices[entry - start] = members[entry]
            _begin(search, end - start, search.state[WORDS])
        if not _collect(search, output, shrinking):
            return


@inlined
def _load_concept(
    search: Hitting, nodes: Nodes, node: int, uppers: Ints, start: int, end: int
) -> None:
    words, vertices = (end - start) // 64 + 1, 0
    while node != NO_NODE:
        for entry in range(nodes.offsets[at(node)], nodes.offsets[at(node + 1)]):
            attribute = search.vertices[at(vertices)] = nodes.added[at(entry)]
            vertices += 1
            for word in range(words - 1):
                search.faces[at(attribute * words + word)] = -1
            search.faces[at((attribute + 1) * words - 1)] = (1 << ((end - start) & 63)) - 1
        node = nodes.parents[at(node)]
    for face in range(end - start):
        node = uppers[at(start + face)]
        while node != NO_NODE:
            for entry in range(nodes.offsets[at(node)], nodes.offsets[at(node + 1)]):
                search.faces[at(nodes.added[at(entry)] * words + (face >> 6))] ^= 1 << (face & 63)
            node = nodes.parents[at(node)]
    _begin(search, vertices, words)


@kernel
def of_concepts(
    search: Hitting, output: Transversals, nodes: Nodes, concepts: Ints, offsets: Ints, uppers: Ints
) -> None:
    """The keys of each concept, from its upper neighbours."""
    while search.state[ITEM] < len(concepts):
        item = search.state[ITEM]
        if search.state[DEPTH] == IDLE:
            _load_concept(search, nodes, concepts[item], uppers, offsets[item], offsets[item + 1])
        if not _collect(search, output, False):
            return
