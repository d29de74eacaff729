"""The steps of the lattice, from the tree of the walk alone: no row is read, no intent hashed.

A *step* goes from an intent B by an attribute k to C = (B ∪ {k})″, where C adds nothing before k.
Every cover is a step, and stability is a sweep over the steps.

Take a node that the walk made by adding k. The intents that have a step by k into its subtree are
its parent and the subtrees of its elder siblings, which together come directly before it. The
parent's step leads to the node itself. If A's step leads to D, then that of A's child by i leads
to (D ∪ {i})″, which is known from earlier steps, as long as nodes are taken in postorder. So each
step costs one look-up, and each top branch is a task of its own.
"""

from typing import NamedTuple

from fcakit.data.arrays import Ints, Sets
from fcakit.kernels.bits import (
    Bits,
    at,
    get,
    lowest_bit,
    nothing,
    only,
    put,
    word,
    word_of,
    words_in,
)
from fcakit.kernels.compilation import inlined, kernel
from fcakit.kernels.tree import Nodes

ABSENT = -1
UPPER, LOWER = range(2)  # columns of steps and covers
NEXT, STEPS, COVERS, CRAMPED = range(4)  # places in Buffer.state


class Tree(NamedTuple):
    nodes: Nodes
    depths: Ints
    ends: Ints
    generators: Ints
    postorder: Ints


class Branch(NamedTuple):
    """Scratch space for one top branch, whose nodes and attributes are numbered from 0."""

    places: Ints  # for each attribute, its number in the branch or ABSENT
    intents: Sets
    resolved: Sets  # for each node, the attributes i for which `targets` holds (B ∪ {i})″
    targets: Ints
    width: int
    images: Ints  # one a depth: where the step of the node on the path leads
    path: Sets  # one a depth: the intent of the node on the path
    outside: Sets  # for each step from outside the branch, its upper intent
    latest_cover: Ints  # for each node, the head of its list of covers from outside
    earlier_cover: Ints


class Buffer(NamedTuple):
    steps: Ints  # holds `room` steps, and one more for each node
    covers: Ints  # as large
    room: int
    state: Ints


@kernel
def survey(tree: Tree, starts: Ints, seen: Ints, widths: Ints) -> None:
    """Fill in the tree's generators and postorder, and count the attributes of each top branch."""
    nodes = tree.nodes
    for node in range(1, len(tree.depths)):
        tree.postorder[at(tree.ends[node] - 1 - tree.depths[node])] = node
        tree.generators[node] = nodes.added[at(nodes.offsets[node])]
    for branch in range(len(starts)):
        start, width = starts[branch], 0
        for entry in range(nodes.offsets[start], nodes.offsets[tree.ends[start]]):
            width += seen[at(nodes.added[at(entry)])] != start
            seen[at(nodes.added[at(entry)])] = start
        widths[branch] = width


@inlined
def _with_added(nodes: Nodes, branch: Branch, node: int, intent: Bits) -> Bits:
    for entry in range(nodes.offsets[at(node)], nodes.offsets[at(node + 1)]):
        intent |= only(intent, branch.places[at(nodes.added[at(entry)])])
    return intent


@inlined
def _enter(tree: Tree, branch: Branch, start: int) -> None:
    nodes, empty, width = tree.nodes, nothing(branch.intents), 0
    branch.places[:] = ABSENT
    for entry in range(nodes.offsets[start], nodes.offsets[tree.ends[start]]):
        attribute = at(nodes.added[at(entry)])
        if branch.places[attribute] == ABSENT:
            branch.places[attribute] = width
            width += 1
    for node in range(start, tree.ends[start]):
        inherited = get(branch.intents, nodes.parents[at(node)] - start) if node > start else empty
        intent = _with_added(nodes, branch, node, inherited)
        put(branch.intents, node - start, intent)
        put(branch.resolved, node - start, intent)
        for place in range(words_in(branch.intents)):
            members, row = word(intent, place), (node - start) * branch.width + 64 * place
            while members:
                branch.targets[at(row + lowest_bit(members))] = node - start
                members &= members - 1
        branch.latest_cover[at(node - start)] = ABSENT


@inlined
def _trace(tree: Tree, branch: Branch, start: int, child: int, steps: Ints, written: int) -> int:
    """Write the steps by a child's generator into its subtree. Returns the new number written."""
    upper, lower = tree.nodes.parents[at(child)], child - start
    while True:
        branch.images[at(tree.depths[at(upper)])] = lower
        steps[at(written), UPPER] = upper
        steps[at(written), LOWER] = lower + start
        written += 1
        upper += 1
        while upper < child:
            lower = branch.images[at(tree.depths[at(upper)] - 1)]
            attribute = branch.places[at(tree.generators[at(upper)])]
            if (
                attribute != ABSENT
                and word_of(branch.resolved, lower, attribute >> 6) >> (attribute & 63) & 1
            ):
                lower = branch.targets[at(lower * branch.width + attribute)]
                break
            upper = tree.ends[at(upper)]
        if upper >= child:
            return written


@inlined
def _resolve(branch: Branch, start: int, steps: Ints, covers: Ints, kept: int) -> int:
    """Learn from new steps inside the branch. One is a cover if no earlier step ends above it.

    If (B ∪ {i})″ is still unknown at the step from B to C, it holds C, and so is (C ∪ {i})″.
    """
    for step in range(len(steps)):
        upper, lower = steps[step, UPPER], steps[step, LOWER]
        above, below = upper - start, lower - start
        resolved = get(branch.resolved, above)
        gained = get(branch.resolved, below) - resolved
        put(branch.resolved, above, resolved | gained)
        for place in range(words_in(branch.intents)):
            members = word(gained, place)
            while members:
                attribute, members = 64 * place + lowest_bit(members), members & (members - 1)
                target = branch.targets[at(below * branch.width + attribute)]
                branch.targets[at(above * branch.width + attribute)] = target
        covers[at(kept), UPPER], covers[at(kept), LOWER] = upper, lower
        kept += not (get(branch.intents, below) & resolved) - get(branch.intents, above)
    return kept


@inlined
def _keep_maximal(
    tree: Tree, branch: Branch, start: int, steps: Ints, covers: Ints, kept: int
) -> int:
    """Of the steps from outside into one intent, the covers are those from maximal intents."""
    put(branch.path, 0, nothing(branch.path))
    put(branch.outside, 0, nothing(branch.path))
    for step in range(1, len(steps)):
        upper = steps[step, UPPER]
        depth = tree.depths[at(upper)]
        intent = _with_added(tree.nodes, branch, upper, get(branch.path, depth - 1))
        put(branch.path, depth, intent)
        put(branch.outside, step, intent)
    for step in range(len(steps) - 1, -1, -1):  # so that supersets come first
        lower = at(steps[at(step), LOWER] - start)
        rival = branch.latest_cover[lower]
        while rival != ABSENT and not get(branch.outside, step) <= get(branch.outside, rival):
            rival = branch.earlier_cover[at(rival)]
        if rival == ABSENT:
            branch.earlier_cover[at(step)] = branch.latest_cover[lower]
            branch.latest_cover[lower] = step
            covers[at(kept), UPPER], covers[at(kept), LOWER] = (
                steps[at(step), UPPER],
                steps[at(step), LOWER],
            )
            kept += 1
    return kept


@kernel
def find_steps(tree: Tree, branch: Branch, buffer: Buffer, stop: int, with_covers: bool) -> None:
    """Go on through the postorder, up to the place `stop` or until the buffer is full."""
    place, written, kept = buffer.state[NEXT], 0, 0
    start = tree.postorder[place]
    while tree.depths[start] > 1:
        start = tree.nodes.parents[start]
    while place < stop and written < buffer.room:
        child = tree.postorder[at(place)]
        if place + 1 == tree.ends[start]:
            start = tree.ends[start]
        if place + 1 == start:
            _enter(tree, branch, start)
        end = _trace(tree, branch, start, child, buffer.steps, written)
        if child != start:
            kept = _resolve(branch, start, buffer.steps[written:end], buffer.covers, kept)
        elif with_covers:
            if end - written > len(branch.outside):
                buffer.state[CRAMPED] = end - written
                break
            kept = _keep_maximal(
                tree, branch, start, buffer.steps[written:end], buffer.covers, kept
            )
        place, written = place + 1, end
    buffer.state[NEXT], buffer.state[STEPS], buffer.state[COVERS] = place, written, kept
