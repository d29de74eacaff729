"""Counting and listing concepts."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.extents import holders_of
from fcakit.algorithms.ledger import WalkLedger, plan_for
from fcakit.algorithms.plan import Plan, prepare, ranking
from fcakit.algorithms.walker import Listed, Walk, Walked, Walker
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList, offsets_of, places_of
from fcakit.engine.run import HERE, LONGEST_TURN, Run, Venue
from fcakit.engine.tasks import Task
from fcakit.engine.watch import salvaging, watch
from fcakit.errors import InputError, MemoryLimitError
from fcakit.kernels import tree
from fcakit.kernels.tree import NO_NODE
from fcakit.words import lower_the_size, option

MAX_CONCEPTS = 2**31 - 2
BYTES_EACH, A_SECOND = 56, 10_000_000  # to join and sort a listed concept
LEAST_DUAL_WIDTH, WIDER_BY = 512, 8
STREAM_TURN, TURN_A_ROW = LONGEST_TURN // 40, 20


@dataclass(eq=False)
class ConceptTree:
    """Concepts as nodes, each with the attributes that it adds to its parent's intent."""

    parents: Ints
    added: SetList
    counts: Ints
    sizes: Ints  # of the intents
    # Only of a tree that the walk made. Its nodes are in preorder, and each one's first added
    # attribute generates it. A concept without objects comes last, as a child of the root.
    depths: Ints | None = None
    ends: Ints | None = None

    @classmethod
    def flat(cls, intents: SetList, counts: Ints) -> "ConceptTree":
        parents = np.full(len(counts), NO_NODE, np.int32)
        return cls(parents, intents, counts.astype(np.int32), intents.sizes.astype(np.int32))

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def nodes(self) -> tree.Nodes:
        return tree.Nodes(self.parents, self.added.offsets, self.added.members)

    def intents(self, nodes: Ints) -> SetList:
        return self._beyond(nodes, np.full(len(nodes), NO_NODE), self.sizes[nodes])

    def differences(self, lowers: Ints, uppers: Ints) -> SetList:
        return self._beyond(lowers, uppers, self.sizes[lowers] - self.sizes[uppers])

    def _beyond(self, lowers: Ints, uppers: Ints, sizes: Ints) -> SetList:
        offsets = offsets_of(sizes)
        watch.reserve(4 * int(offsets[-1]))
        members = np.empty(offsets[-1], np.int32)
        words = np.zeros(self.added.universe // 64 + 1, np.int64)
        tree.differences(
            self.nodes, lowers.astype(np.int32), uppers.astype(np.int32), words, members
        )
        return SetList(offsets, members, self.added.universe)


class DualTree(ConceptTree):
    """The frequent concepts of a short, wide table, held as the concepts of its transpose.

    Intents are long there, so they are derived when they are asked for.
    """

    def __init__(self, columns: SetList, extents: ConceptTree, min_count: int) -> None:
        self._columns, self.extents = columns, extents
        self.kept = np.flatnonzero(extents.sizes >= min_count)
        self.counts, self.sizes = extents.sizes[self.kept], extents.counts[self.kept]
        self.parents = np.full(len(self.kept), NO_NODE, np.int32)

    @functools.cached_property
    def added(self) -> SetList:  # type: ignore[override]
        return self.intents(np.arange(len(self)))

    def intents(self, nodes: Ints) -> SetList:
        return self._holders(nodes)

    def differences(self, lowers: Ints, uppers: Ints) -> SetList:
        return self._holders(lowers, self.extents.intents(self.kept[uppers]))

    def _holders(self, nodes: Ints, unless: SetList | None = None) -> SetList:
        return holders_of(self._columns, self.extents.intents(self.kept[nodes]), unless)


def is_short_and_wide(rows: SetList, min_count: int, venue: Venue = HERE) -> bool:
    """Whether the transpose is the cheaper side. A threshold on objects cannot prune its walk."""
    if (
        rows.universe < max(LEAST_DUAL_WIDTH, WIDER_BY * len(rows))
        or not 0 < len(rows) <= packing.MAX_WIDTH
    ):
        return False
    width = np.count_nonzero(packing.frequencies(rows.members, rows.universe) >= max(min_count, 1))
    may_choose = venue.checkpoint is None and min_count <= max(len(rows) / 4, 1)
    return bool(width > packing.MAX_WIDTH or (may_choose and width >= WIDER_BY * len(rows)))


def standard_order(rows: SetList, intents: SetList, counts: Ints) -> Ints:
    """Sorts concepts as the walk's are sorted: by falling count, then lectically by rank."""
    ranked = intents.renamed(places_of(ranking(rows), rows.universe), rows.universe).sorted()
    order = packing.lectic_order(ranked.offsets, ranked.members)
    return order[packing.falling_order(counts[order])]


def count_concepts(rows: SetList, min_count: int, venue: Venue) -> int:
    """If a limit stops the run, the error carries the number met so far."""
    if is_short_and_wide(rows, min_count, venue):
        return _count_dually(rows, min_count, venue)
    with salvaging(lambda _: extremes(rows, min_count)):
        job = Walk(plan_for(rows, max(min_count, 1), venue), "count")
    ledger = WalkLedger(rows, job)
    with salvaging(lambda _: extremes(rows, min_count) + ledger.concepts):
        Run(job, ledger, venue).finish()
    return extremes(rows, min_count) + ledger.concepts


def _count_dually(rows: SetList, min_count: int, venue: Venue) -> int:
    met, surplus = 0, min_count * _has_empty_bottom(rows, 0)
    if min_count <= 1:
        with salvaging(lambda error: max((error.partial or 0) - surplus, 0)):
            return count_concepts(rows.transposed(), 0, venue) - surplus
    if venue != HERE:
        raise InputError(
            f"A table this wide has checkpoints and clusters only up to {option('min_count', 1)}."
        )
    with salvaging(lambda _: met):
        for _, nodes in stream_concepts(rows, min_count):
            met += len(nodes)
    return met


def extremes(rows: SetList, min_count: int) -> int:
    """The number of concepts that the walk does not visit: the top, and a bottom without objects."""
    return _has_top(rows, min_count) + _has_empty_bottom(rows, min_count)


def has_few_concepts(rows: SetList, most: int, min_count: int = 0) -> bool:
    """Whether there are at most so many frequent concepts, without counting far past that."""
    if is_short_and_wide(rows, min_count):
        totals = itertools.accumulate(len(nodes) for _, nodes in stream_concepts(rows, min_count))
        return all(total <= most for total in totals)
    met = extremes(rows, min_count)
    for outcome in _alone(Walk(prepare(rows, max(min_count, 1)), "count"), STREAM_TURN):
        met += outcome.concepts
        if met > most:
            return False
    return True


def list_concepts(rows: SetList, min_count: int, venue: Venue = HERE) -> ConceptTree:
    """If a limit stops the run, the error carries the first concepts of the walk."""
    if is_short_and_wide(rows, min_count, venue):
        columns = rows.transposed()
        with salvaging(lambda error: error.partial and DualTree(columns, error.partial, min_count)):
            return DualTree(columns, list_concepts(columns, 0, venue), min_count)
    job = Walk(plan_for(rows, max(min_count, 1), venue), "concepts")
    ledger = WalkLedger(rows, job)

    def in_order() -> list[Listed]:
        """Up to the first task that is not finished."""
        gap = min((task.position for task in ledger.frontier.unfinished), default=(math.inf,))
        pieces = sorted(ledger.listed, key=lambda piece: piece[0].position)
        return _top(rows, job.plan) + [listed for task, listed in pieces if task.position < gap]

    def affordable(_: object) -> ConceptTree:
        chunks, room = [], watch.affords(BYTES_EACH, A_SECOND)
        for depths, counts, added in in_order():
            chunks.append(Listed(depths[:room], counts[:room], added.part(0, room)))
            room -= len(chunks[-1].counts)
        ledger.listed.clear()
        return _tree(rows, job.plan, chunks, with_bottom=False)

    with salvaging(affordable):
        Run(job, ledger, venue).finish()
        if ledger.concepts > MAX_CONCEPTS:
            raise MemoryLimitError(
                f"More than {MAX_CONCEPTS:,} concepts cannot be listed. {lower_the_size()}."
            )
        watch.reserve(BYTES_EACH * ledger.concepts)
        chunks = in_order()
        return watch.aside(
            lambda: _tree(rows, job.plan, chunks, _has_empty_bottom(rows, min_count))
        )


def stream_concepts(rows: SetList, min_count: int) -> Iterator[tuple[ConceptTree, Ints]]:
    """Batches in the order of the walk: a small tree, and the nodes in it that are new."""
    if is_short_and_wide(rows, min_count):
        columns = rows.transposed()
        for extents, new in stream_concepts(columns, 0):
            dual = DualTree(columns, extents, min_count)
            yield dual, np.flatnonzero(dual.kept >= (new[0] if len(new) else len(extents)))
        return
    job = Walk(prepare(rows, max(min_count, 1)), "concepts")
    path, is_first = _top(rows, job.plan), True
    for outcome in _alone(job, STREAM_TURN):
        if path and outcome.listed is not None:
            chunk = _joined([*path, outcome.listed], len(job.plan.attributes))
            batch = _tree(rows, job.plan, [chunk], with_bottom=False)
            yield batch, np.arange(0 if is_first else len(path[0].counts), len(batch))
            assert batch.ends is not None
            last = np.flatnonzero(batch.ends == len(batch))
            path = [Listed(chunk.depths[last], chunk.counts[last], chunk.added.take(last))]
            is_first = False
    if _has_empty_bottom(rows, min_count):
        everything = SetList.whole(rows.universe)
        yield ConceptTree.flat(everything, np.zeros(1, np.int32)), np.arange(1)


def _alone(job: Walk, turn: int) -> Iterator[Walked]:
    walker = Walker(job)
    turn = max(turn, TURN_A_ROW * len(job.plan.rows))  # as each turn selects its path anew
    for task in job.tasks():
        left: Task | None = task
        while left is not None:
            watch.check()
            outcome = walker.run(left, turn)
            left = outcome.leftover
            yield outcome.found


def _has_top(rows: SetList, min_count: int) -> bool:
    return len(rows) >= max(min_count, 1)


def _has_empty_bottom(rows: SetList, min_count: int) -> bool:
    return not min_count and bool(rows.sizes.max(initial=-1) < rows.universe)


def _top(rows: SetList, plan: Plan) -> list[Listed]:
    added = SetList.from_lists([plan.top], len(plan.attributes))
    top = Listed(np.zeros(1, np.int32), np.full(1, len(rows), np.int32), added)
    return [top] if _has_top(rows, plan.min_count) else []


def _joined(chunks: Sequence[Listed], universe: int) -> Listed:
    blank = np.zeros(0, np.int32)
    return Listed(
        np.concatenate([blank, *(chunk.depths for chunk in chunks)]),
        np.concatenate([blank, *(chunk.counts for chunk in chunks)]),
        SetList.concatenate((chunk.added for chunk in chunks), universe),
    )


def _tree(rows: SetList, plan: Plan, chunks: list[Listed], with_bottom: bool) -> ConceptTree:
    names = np.concatenate(
        [plan.attributes, np.setdiff1d(np.arange(rows.universe), plan.attributes, True)]
    )
    if with_bottom:
        rest = np.delete(np.arange(rows.universe), plan.top)
        depth = np.full(1, len(rows) > 0, np.int32)
        chunks = [
            *chunks,
            Listed(depth, np.zeros(1, np.int32), SetList.from_lists([rest], len(names))),
        ]
    depths, counts, added = _joined(chunks, len(names))
    parents, sizes, ends = np.empty((3, len(counts)), np.int32)
    tree.link(depths, added.offsets, np.empty(len(names) + 3, np.int32), parents, sizes, ends)
    return ConceptTree(parents, added.renamed(names, rows.universe), counts, sizes, depths, ends)
