"""The canonical basis and the Luxenburger tree in one pass (Bazin and Ganascia, CLA 2013).

Sets of one size do not depend on each other, so each level is shared among threads. The tree
depends on the attributes' own order; for the basis alone, the rarest go first, which prunes more.
"""

import contextlib
import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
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
from fcakit.kernels.levelwise import CLOSURE, COUNT, NUMBERS, SET, SETS, SHELF, TRIES, Candidates
from fcakit.kernels.walk import Thresholds

BATCH = 16_384  # candidates, at most
LEAST_BATCH = 1024
ROWS_EACH = 32  # so many rows cost as much as a candidate

Shelved = list[tuple[int, Candidates]]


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
        self._shelves: defaultdict[int, list[Candidates]] = defaultdict(list)
        self._idle_trails: list[Trail] = []

    def levels(self) -> Iterator[Layer]:
        """Algorithm 2."""
        plan, rows = self._plan, self._plan.rows
        top, everything = self._packed(plan.top), self._packed(np.arange(self._width))
        numbers = np.array([[len(rows), 0, self._width - len(plan.top), 0]], np.int32)
        others = self._packed(np.delete(np.arange(self._width), plan.top))
        intents = Candidates(packing.joined([top, top, others]), numbers)
        basis = Basis.of_top(plan.attributes[plan.top], len(rows), rows.universe)
        no_edges = self._edges(top[:0], numbers[:0, COUNT])
        yield Layer(0, basis, no_edges)
        for size in range(len(plan.top) + 1, min(self._width, self._thresholds.max_size) + 1):
            if not len(intents.numbers) and not self._shelves:
                break
            saturations = watch.aside(partial(self._settle_level, size, intents))
            found = self._admit(self._unshelved(2 * size))
            basis = Basis.unpacked(found, plan.attributes, rows.universe)._replace(
                saturations=saturations
            )
            intents = self._unshelved(2 * size + 1)
            edges = (
                self._edges(_column(intents, SET), intents.numbers[:, COUNT].copy())
                if self._with_tree
                else no_edges
            )
            yield Layer(size, basis, edges)
        if (
            self._with_tree
            and not self._thresholds.min_count
            and 0 <= rows.sizes.max(initial=-1) < self._width
        ):
            yield Layer(
                self._width,
                Basis.join([], rows.universe),
                self._edges(everything, np.zeros(1, np.int32)),
            )

    def _settle_level(self, size: int, intents: Candidates) -> int:
        """Shelve all sets of a size, given the intents that are one smaller. Returns the saturations."""
        due = self._unshelved(2 * size)
        costs = intents.numbers[:, TRIES] * (
            1 + intents.numbers[:, COUNT].astype(np.int64) // ROWS_EACH
        )
        jobs = [partial(self._successors, part) for part in _shares(intents, costs)]
        jobs += [
            partial(self._resettled, part)
            for part in _shares(due, np.ones(len(due.numbers), np.int64))
        ]
        saturations = len(due.numbers)
        for shelved, made in watch.map(
            operator.call, jobs, f"Level {size} of at most {self._width}"
        ):
            self._shelve(shelved)
            saturations += made
        return saturations

    def _successors(self, intents: Candidates) -> tuple[Shelved, int]:
        level = self._level(int(intents.numbers[:, TRIES].sum()))
        with self._trail() as trail:
            kept, saturations = levelwise.successors(
                level, trail, intents, packing.blank_sets(self._width, self._words)
            )
        return _by_shelf(_part(level.found, 0, kept)), saturations

    def _resettled(self, due: Candidates) -> tuple[Shelved, int]:
        return self._passed(levelwise.resettle, due), 0

    def _admit(self, pseudo: Candidates) -> Found:
        """Store the new implications, and shelve each closure that is its premise's successor."""
        known = len(self._store)
        if len(pseudo.numbers):
            premises, closures = _column(pseudo, SET), _column(pseudo, CLOSURE)
            gains = packing.sets_of(packing.words_of(closures) & ~packing.words_of(premises))
            self._store.extend(Found(premises, gains, pseudo.numbers[:, COUNT].copy()))
            self._shelve(self._passed(levelwise.close_premises, pseudo))
        return self._store.since(
            known
        )  # one without objects may come twice, and is then struck out

    def _passed(
        self, step: Callable[[levelwise.Level, Candidates], int], candidates: Candidates
    ) -> Shelved:
        level = self._level(len(candidates.numbers))
        return _by_shelf(_part(level.found, 0, step(level, candidates)))

    def _level(self, room: int) -> levelwise.Level:
        return levelwise.Level(
            self._store.for_thread(), self._thresholds, self._with_tree, self._unset(room + 1)
        )

    def _unset(self, room: int) -> Candidates:
        watch.reserve(2 * room * SETS * 8 * self._words)
        return Candidates(
            packing.unset_sets(SETS * room, self._words), np.empty((room, NUMBERS), np.int32)
        )

    def _shelve(self, shelved: Shelved) -> None:
        for shelf, candidates in shelved:
            self._shelves[shelf].append(candidates)

    def _unshelved(self, shelf: int) -> Candidates:
        parts = self._shelves.pop(shelf, None) or [self._unset(0)]
        if len(parts) == 1:
            return parts[0]
        sets, numbers = zip(*parts, strict=True)
        watch.reserve(2 * sum(each.nbytes for each in sets))
        return Candidates(packing.joined(sets), np.concatenate(numbers))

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


def _part(candidates: Candidates, start: int, stop: int) -> Candidates:
    return Candidates(candidates.sets[SETS * start : SETS * stop], candidates.numbers[start:stop])


def _column(candidates: Candidates, which: int) -> Sets:
    return packing.sets_of(packing.words_of(candidates.sets)[which::SETS])


def _shares(candidates: Candidates, costs: Ints) -> list[Candidates]:
    """Runs of about equal cost, a few for each thread."""
    totals = np.cumsum(costs)
    if not len(totals):
        return []
    share = min(max(int(totals[-1]) // (2 * watch.threads) + 1, LEAST_BATCH), BATCH)
    cuts = np.searchsorted(totals, np.arange(share, totals[-1], share)).tolist()
    return [
        _part(candidates, *pair) for pair in itertools.pairwise(sorted({0, *cuts, len(totals)}))
    ]


def _by_shelf(candidates: Candidates) -> Shelved:
    """As copies, so that each shelf's memory is freed when its level is done."""
    shelves = candidates.numbers[:, SHELF].copy()
    order, start, shelved = packing.rising_order(shelves), 0, []
    rows = candidates.sets.view(np.int64).reshape(len(order), SETS * candidates.sets.itemsize // 8)
    for shelf, number in enumerate(np.bincount(shelves).tolist()):
        if number:
            chosen, start = order[start : start + number], start + number
            sets = rows.take(chosen, axis=0).reshape(-1).view(candidates.sets.dtype)
            shelved.append((shelf, Candidates(sets, candidates.numbers.take(chosen, axis=0))))
    return shelved
