"""The covers of a lattice, and the steps from which they and stability come."""

import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.concepts import ConceptTree, DualTree
from fcakit.data.arrays import Ints
from fcakit.data.setlist import offsets_of, places_of
from fcakit.engine.watch import watch
from fcakit.kernels import steps, tree
from fcakit.kernels.covers import allot_covers, confident, count_covers, file_covers

STEP_ROOM = 1 << 20
OUTSIDE_EACH = 4  # the first room for steps into a branch, for each of its nodes
LEAST_TASK = 2048  # nodes
TASKS_EACH = 6  # for each thread


class Order(NamedTuple):
    """Concepts by position, most supported first, and the covers between positions."""

    nodes: Ints  # for each position, its node in the tree
    covers: Ints  # (upper, lower), by rising lower
    offsets: Ints  # where each lower concept's covers start


def lattice_order(concepts: ConceptTree, sweep: Callable[[Ints], None] | None = None) -> Order:
    """`sweep` is given all steps as they are found, by rising attribute."""
    if isinstance(concepts, DualTree):
        return _turned_over(concepts, lattice_order(concepts.extents))
    watch.reserve(48 * len(concepts))
    uppers, has_lower = np.zeros(len(concepts), np.int32), np.zeros(len(concepts), np.uint8)
    finder, (nodes, positions) = watch.side_by_side(
        len(concepts), lambda: _StepFinder(concepts), lambda: _positions(concepts)
    )

    # Tasks have different lower concepts, so threads never count or file the same one's covers.
    def find(task: slice) -> tuple[list[Ints], list[Ints]]:
        found, kept = [], []
        for some_steps, some_covers in finder.find(task, with_covers=True):
            count_covers(some_covers, uppers, has_lower)
            found += [some_steps.copy()] if sweep else []
            kept.append(some_covers.copy())
        return found, kept

    unfiled = []
    for found, kept in watch.map(find, finder.tasks()[::-1], "Linking concepts"):
        while sweep and found:
            sweep(found.pop())
        unfiled.append(kept[::-1])
    if len(nodes) and not concepts.counts[-1]:
        atoms = np.flatnonzero(has_lower[:-1] == 0).astype(np.int32)
        unfiled.append([np.column_stack([atoms, np.full_like(atoms, len(nodes) - 1)])])
        uppers[-1] = len(atoms)
    offsets = np.empty(len(nodes) + 1, np.int64)
    allot_covers(uppers, nodes, offsets)
    watch.reserve(8 * int(offsets[-1]))
    covers, cursors = np.empty((offsets[-1], 2), np.int32), offsets.copy()

    def file(chunks: list[Ints]) -> None:
        while chunks:
            file_covers(chunks.pop(), positions, cursors, covers)

    list(watch.map(file, unfiled, "Sorting covers"))
    return Order(nodes, covers, offsets)


def _positions(concepts: ConceptTree) -> tuple[Ints, Ints]:
    """The node at each position, and the position of each node."""
    nodes = packing.falling_order(concepts.counts)
    return nodes.astype(np.int32), places_of(nodes, len(nodes))


def _turned_over(concepts: DualTree, dual: Order) -> Order:
    watch.reserve(16 * len(dual.covers))
    nodes = packing.falling_order(concepts.counts).astype(np.int32)
    positions = places_of(concepts.kept[nodes], len(dual.nodes))[dual.nodes]
    covers = (
        dual.covers
        if len(nodes) == len(positions)
        else dual.covers[positions[dual.covers[:, 0]] >= 0]
    )
    turned, offsets = (
        np.empty_like(covers),
        offsets_of(packing.frequencies(positions.take(covers[:, 0]), len(nodes))),
    )
    file_covers(np.ascontiguousarray(covers[:, ::-1]), positions, offsets.copy(), turned)
    return Order(nodes, turned, offsets)


def confident_covers(
    concepts: ConceptTree, order: Order, min_confidence: float
) -> tuple[Ints, Ints]:
    """The upper and lower nodes of the covers that keep at least a share of the objects."""
    watch.reserve(8 * len(order.covers))
    uppers, lowers = np.empty((2, len(order.covers) + 1), np.int32)
    counts = concepts.counts.take(order.nodes)
    kept = confident(order.covers, order.nodes, counts, min_confidence, uppers, lowers)
    return uppers[:kept], lowers[:kept]


def spanning_tree(concepts: ConceptTree, order: Order) -> Ints:
    """For each position but the top, the node of its lectically greatest proper sub-intent."""
    watch.reserve(12 * len(order.covers) + 20 * len(concepts))
    rivals, left = order.nodes.take(order.covers[:, 0]), np.diff(order.offsets)
    words, place = np.empty(len(concepts), np.int64), 0
    while left.max(initial=0) > 1:
        tree.keep_greatest(concepts.nodes, place, words, order.offsets, rivals, left)
        place += 1
    return rivals[order.offsets[1:-1]]


def all_steps(concepts: ConceptTree, *, rising: bool) -> Iterator[Ints]:
    """Chunks of (upper, lower) nodes, without the steps to a concept that has no objects.

    Where it matters, attributes fall inside a chunk, and rise or fall from chunk to chunk.
    """
    finder, direction = _StepFinder(concepts), -1 if rising else 1

    def find(task: slice) -> list[Ints]:
        return [found.copy() for found, _ in finder.find(task, with_covers=False)]

    for chunks in watch.map(find, finder.tasks()[::direction], "Linking concepts"):
        yield from chunks[::direction]


class _StepFinder:
    def __init__(self, concepts: ConceptTree) -> None:
        depths, ends, added = concepts.depths, concepts.ends, concepts.added
        assert depths is not None
        assert ends is not None
        generators, postorder = np.empty((2, len(depths)), np.int32)
        self._tree = steps.Tree(concepts.nodes, depths, ends, generators, postorder)
        self._starts = np.flatnonzero(depths == 1)
        self._starts = self._starts[concepts.counts[self._starts] > 0]
        self._sizes = ends[self._starts] - self._starts
        self._widths = np.empty_like(self._starts)
        steps.survey(self._tree, self._starts, np.zeros(added.universe, np.int32), self._widths)
        self._universe = added.universe
        self._words = packing.words_for(self._widths.max(initial=0))
        self._local = threading.local()

    def tasks(self) -> list[slice]:
        """Runs of top branches, in the order of the walk."""
        share = min(len(self._tree.depths) // (TASKS_EACH * watch.threads), 1 << 17) + LEAST_TASK
        return [slice(*pair) for pair in packing.runs(self._starts, share)]

    def find(self, task: slice, *, with_covers: bool) -> Iterator[tuple[Ints, Ints]]:
        """Steps and covers, in buffers that the next ones overwrite."""
        starts, sizes = self._starts[task], self._sizes[task]
        branch = self._branch(int(sizes.max()), int(self._widths[task].max()))
        if not hasattr(self._local, "steps"):
            self._local.steps = np.empty((2, STEP_ROOM + len(self._tree.depths), 2), np.int32)
        buffer = steps.Buffer(
            self._local.steps[0],
            self._local.steps[1],
            STEP_ROOM,
            np.array([starts[0] - 1, 0, 0, 0]),
        )
        stop = int(starts[-1] + sizes[-1] - 1)
        while buffer.state[steps.NEXT] < stop:
            watch.check()
            steps.find_steps(self._tree, branch, buffer, stop, with_covers)
            yield (
                buffer.steps[: buffer.state[steps.STEPS]],
                buffer.covers[: buffer.state[steps.COVERS]],
            )
            if needed := int(buffer.state[steps.CRAMPED]):
                buffer.state[steps.CRAMPED] = 0
                outside = packing.unset_sets(2 * needed, self._words)
                branch = branch._replace(
                    outside=outside, earlier_cover=np.empty(2 * needed, np.int32)
                )

    def _branch(self, size: int, width: int) -> steps.Branch:
        words, depths = self._words, width + 2
        if len(getattr(self._local, "targets", ())) < size * width:
            watch.reserve(size * (4 * width + 16 * words))
            self._local.targets = np.empty(size * width, np.int32)
        return steps.Branch(
            places=np.empty(self._universe, np.int32),
            intents=packing.unset_sets(size, words),
            resolved=packing.unset_sets(size, words),
            targets=self._local.targets,
            width=width,
            images=np.empty(depths, np.int32),
            path=packing.unset_sets(depths, words),
            outside=packing.unset_sets(OUTSIDE_EACH * size, words),
            latest_cover=np.empty(size, np.int32),
            earlier_cover=np.empty(OUTSIDE_EACH * size, np.int32),
        )
