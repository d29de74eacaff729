"""The canonical basis and the Luxenburger tree in one pass (Bazin and Ganascia, CLA 2013).

Sets of one size do not depend on each other, so each level is shared among threads. The tree
depends on the attributes' own order; for the basis alone, the rarest go first, which prunes more.
"""

import contextlib
import itertools
import operator
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.derivation import new_trail
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.index import Found, Store
from fcakit.algorithms.plan import prepare
from fcakit.data.arrays import Ints, Sets
from fcakit.data.setlist import SetList
from fcakit.engine.watch import watch
from fcakit.kernels import levelwise
from fcakit.kernels.derivation import Trail, greatest_subintents
from fcakit.kernels.levelwise import (
    CLOSURE,
    COUNT,
    NUMBERS,
    ROUTE,
    SET,
    SETS,
    SHELF,
    TRIES,
    Candidates,
)
from fcakit.kernels.walk import Thresholds

BATCH = 32_768  # candidates, at most
LEAST_BATCH, SHARES_EACH = 2048, 2
ROWS_EACH = 128  # so many rows cost as much as a candidate


class _Batch(NamedTuple):
    """Candidates as plain matrices, which NumPy copies fastest."""

    words: Ints
    numbers: Ints

    @property
    def candidates(self) -> Candidates:
        return Candidates(
            packing.sets_of(self.words.reshape(-1, self.words.shape[1] // SETS)), self.numbers
        )

    def column(self, which: int) -> Sets:
        return packing.sets_of(np.hsplit(self.words, SETS)[which])

    def part(self, start: int, stop: int) -> "_Batch":
        return _Batch(self.words[start:stop], self.numbers[start:stop])

    def take(self, chosen: Ints) -> "_Batch":
        return _Batch(self.words.take(chosen, 0), self.numbers.take(chosen, 0))


Shelved = list[tuple[int, _Batch]]


class Edges(NamedTuple):
    """Intents, each with its parent in the Luxenburger tree."""

    intents: SetList
    counts: Ints
    parents: SetList
    parent_counts: Ints


class Layer(NamedTuple):
    """The implications whose premise, and the edges whose lower intent, has one size."""

    size: int
    basis: Basis
    edges: Edges


class Levelwise:
    def __init__(self, rows: SetList, min_count: int, max_size: int, *, with_tree: bool) -> None:
        self._plan = prepare(rows, min_count, as_given=with_tree, is_whole=True)
        self._thresholds = Thresholds(min_count, max_size)
        self._with_tree = with_tree
        self._words, self._width = self._plan.words(0), len(self._plan.attributes)
        self._store = Store(self._words)
        self._shelves: defaultdict[int, list[_Batch]] = defaultdict(list)
        self._no_basis = Basis.join([], rows.universe)
        self._idle_trails: list[Trail] = []

    def levels(self) -> Iterator[Layer]:
        """Algorithm 2."""
        plan, rows = self._plan, self._plan.rows
        top, everything = self._packed(plan.top), self._packed(np.arange(self._width))
        numbers = np.array([[len(rows), 0, 0, self._width - len(plan.top), 0]], np.int32)
        others = self._packed(np.delete(np.arange(self._width), plan.top))
        intents = _Batch(
            packing.words_of(packing.joined([top, top, others])).reshape(1, -1), numbers
        )
        basis = Basis.of_top(plan.attributes[plan.top], len(rows), rows.universe)
        no_edges = self._edges(top[:0], numbers[:0, COUNT])
        yield Layer(0, basis, no_edges)
        for size in range(len(plan.top) + 1, min(self._width, self._thresholds.max_size) + 1):
            if not len(intents.numbers) and not self._shelves:
                break
            saturations = watch.aside(partial(self._settle_level, size, intents))
            basis = self._admit(self._unshelved(2 * size))._replace(saturations=saturations)
            intents = self._unshelved(2 * size + 1)
            edges = (
                self._edges(intents.column(SET), intents.numbers[:, COUNT].copy())
                if self._with_tree
                else no_edges
            )
            yield Layer(size, basis, edges)
        if (
            self._with_tree
            and not self._thresholds.min_count
            and 0 <= rows.sizes.max(initial=-1) < self._width
        ):
            yield Layer(self._width, self._no_basis, self._edges(everything, np.zeros(1, np.int32)))

    def _settle_level(self, size: int, intents: _Batch) -> int:
        """Shelve all sets of a size, given the intents that are one smaller. Returns the saturations."""
        due = self._unshelved(2 * size)
        weights = 1 + intents.numbers[:, COUNT].astype(np.int64) // ROWS_EACH
        jobs = [
            partial(self._successors, part)
            for part in _shares(intents, weights * intents.numbers[:, TRIES])
        ]
        jobs += [
            partial(self._resettled, part)
            for part in _shares(due, np.ones(len(due.numbers), np.int64))
        ]
        saturations = 0
        for shelved, made in watch.map(
            operator.call, jobs, f"Level {size} of at most {self._width}"
        ):
            self._shelve(shelved)
            saturations += made
        return saturations

    def _successors(self, intents: _Batch) -> tuple[Shelved, int]:
        stage, found = self._stage(int(intents.numbers[:, TRIES].sum()))
        blocked = packing.blank_sets(self._width, self._words)
        with self._trail() as trail:
            kept, saturations = levelwise.successors(stage, trail, intents.candidates, blocked)
        return _by_shelf(found.part(0, kept)), saturations

    def _resettled(self, due: _Batch) -> tuple[Shelved, int]:
        stage, found = self._stage(len(due.numbers))
        return _by_shelf(found.part(0, levelwise.resettle(stage, due.candidates))), len(due.numbers)

    def _admit(self, pseudo: _Batch) -> Basis:
        """Store the new implications, and shelve each closure that is its premise's successor."""
        if not len(pseudo.numbers):
            return self._no_basis
        known, premises = len(self._store), pseudo.column(SET)
        gains = packing.without(pseudo.column(CLOSURE), premises)
        # One without objects may come twice, and is then struck out.
        self._store.extend(Found(premises, gains, pseudo.numbers[:, COUNT].copy()))
        stage, found = self._stage(len(pseudo.numbers))
        self._shelve(_by_shelf(found.part(0, levelwise.close_premises(stage, pseudo.candidates))))
        return Basis.unpacked(
            self._store.since(known), self._plan.attributes, self._plan.rows.universe
        )

    def _stage(self, room: int) -> tuple[levelwise.Stage, _Batch]:
        found = self._unset(room + 1)
        return levelwise.Stage(
            self._store.for_thread(), self._thresholds, self._with_tree, found.candidates
        ), found

    def _unset(self, room: int) -> _Batch:
        watch.reserve(2 * room * SETS * 8 * self._words)
        return _Batch(
            np.empty((room, SETS * self._words), np.int64), np.empty((room, NUMBERS), np.int32)
        )

    def _shelve(self, shelved: Shelved) -> None:
        for shelf, batch in shelved:
            self._shelves[shelf].append(batch)

    def _unshelved(self, shelf: int) -> _Batch:
        parts = self._shelves.pop(shelf, None) or [self._unset(0)]
        if len(parts) == 1:
            return parts[0]
        watch.reserve(2 * sum(part.words.nbytes for part in parts))
        joined = _Batch(*map(np.concatenate, zip(*parts, strict=True)))
        return joined.take(np.argsort(joined.numbers[:, ROUTE], kind="stable"))

    def _edges(self, intents: Sets, counts: Ints) -> Edges:
        length = len(counts)
        parents, parent_counts = packing.unset_sets(length, self._words), np.empty(length, np.int32)

        def find_parents(start: int) -> None:
            part = slice(start, start + BATCH // 4)
            with self._trail() as trail:
                greatest_subintents(trail, intents[part], parents[part], parent_counts[part])

        list(watch.map(find_parents, range(0, length, BATCH // 4), "Finding parents"))
        lowers, uppers = (
            packing.unpack(sets, self._plan.attributes, self._plan.rows.universe)
            for sets in (intents, parents)
        )
        return Edges(lowers, counts, uppers, parent_counts)

    @contextlib.contextmanager
    def _trail(self) -> Iterator[Trail]:
        try:
            trail = self._idle_trails.pop()
        except IndexError:
            trail = new_trail(self._plan)
        yield trail
        self._idle_trails.append(trail)

    def _packed(self, attributes: Ints) -> Sets:
        return packing.pack(SetList.from_lists([attributes], self._width), self._words)


def _shares(batch: _Batch, costs: Ints) -> list[_Batch]:
    """Runs of about equal cost, a few for each thread."""
    totals = np.cumsum(costs)
    if not len(totals):
        return []
    share = min(max(int(totals[-1]) // (SHARES_EACH * watch.threads) + 1, LEAST_BATCH), BATCH)
    return [batch.part(*pair) for pair in packing.runs(totals, share)]


def _by_shelf(batch: _Batch) -> Shelved:
    """As copies, so that each shelf's memory is freed when its level is done."""
    shelves = batch.numbers[:, SHELF].astype(np.uint16)
    order, sizes = np.argsort(shelves, kind="stable"), np.bincount(shelves).tolist()
    ends = itertools.accumulate(sizes)
    return [
        (shelf, batch.take(order[end - size : end]))
        for shelf, (size, end) in enumerate(zip(sizes, ends, strict=True))
        if size
    ]
