"""The canonical basis and the Luxenburger tree in one pass (Bazin and Ganascia, CLA 2013).

Sets of one size do not depend on each other, so each level is shared among threads. The tree
depends on the attributes' own order; for the basis alone, the rarest go first, which prunes more.
"""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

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
from fcakit.kernels.levelwise import Candidates
from fcakit.kernels.walk import Thresholds

BATCH = 16_384  # candidates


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
        self._waiting: defaultdict[int, list[Candidates]] = defaultdict(list)
        self._idle_trails: list[Trail] = []

    def levels(self) -> Iterator[Layer]:
        """Algorithm 2."""
        plan, rows = self._plan, self._plan.rows
        top, everything = self._packed(plan.top), self._packed(np.arange(self._width))
        intents = Candidates(
            top, top, everything, np.full(1, len(rows), np.int32), np.zeros(1, np.int32)
        )
        basis = Basis.of_top(plan.attributes[plan.top], len(rows), rows.universe)
        yield Layer(0, basis, self._edges(top[:0], intents.counts[:0]))
        for size in range(len(plan.top) + 1, min(self._width, self._thresholds.max_size) + 1):
            if not len(intents.counts) and not self._waiting:
                break
            members, saturations = watch.aside(partial(self._settle_level, size, intents))
            watch.reserve(2 * sum(column.nbytes for column in members))
            is_intent = packing.sizes_of(members.closures) == size
            intents = _take(members, is_intent)
            found = self._admit(_take(members, ~is_intent))
            basis = Basis.unpacked(found, plan.attributes, rows.universe)._replace(
                saturations=saturations
            )
            yield Layer(size, basis, self._edges(intents.sets, intents.counts))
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

    def _settle_level(self, size: int, intents: Candidates) -> tuple[Candidates, int]:
        """The intents and pseudo-intents of a size, given the intents that are one smaller."""
        tries = np.cumsum(packing.sizes_of(intents.to_try)) // BATCH
        cuts = np.flatnonzero(np.diff(tries, prepend=-1, append=-1)).tolist()
        jobs = [
            partial(self._successors, _part(intents, *pair)) for pair in itertools.pairwise(cuts)
        ]
        due = _joined([_part(intents, 0, 0), *self._waiting.pop(size, [])])
        jobs += [
            partial(self._resettle, _part(due, at, at + BATCH))
            for at in range(0, len(due.counts), BATCH)
        ]
        results = list(watch.map(lambda job: job(), jobs, f"Level {size} of at most {self._width}"))
        self._wait(_joined([_part(due, 0, 0), *(candidates for candidates, _ in results)]))
        members = _joined([_part(due, 0, 0), *self._waiting.pop(size, [])])
        return members, sum(saturations for _, saturations in results)

    def _successors(self, intents: Candidates) -> tuple[Candidates, int]:
        room = int(packing.sizes_of(intents.to_try).sum()) + 1
        sets = [packing.unset_sets(room, self._words) for _ in range(3)]
        found = Candidates._make([*sets, *np.empty((2, room), np.int32)])
        with self._trail() as trail:
            kept, saturations = levelwise.successors(
                trail, self._store.for_thread(), self._thresholds, intents, found
            )
        return _joined([_part(found, 0, kept)]), saturations

    def _resettle(self, due: Candidates) -> tuple[Candidates, int]:
        saturations = np.count_nonzero(packing.sizes_of(due.sets) != packing.sizes_of(due.closures))
        kept = np.empty(len(due.counts), np.uint8)
        levelwise.resettle(self._store.for_thread(), self._thresholds, due, kept)
        return _take(due, kept.view(bool)), int(saturations)

    def _admit(self, pseudo: Candidates) -> Found:
        """Store the new implications, and queue each closure that is its premise's successor."""
        gains = packing.sets_of(packing.words_of(pseudo.closures) & ~packing.words_of(pseudo.sets))
        known = len(self._store)
        self._store.extend(Found(pseudo.sets, gains, pseudo.counts))
        supported = np.flatnonzero(pseudo.counts)
        gained = packing.unpack(packing.take(gains, supported), np.arange(self._width), self._width)
        follows = supported[gained.members[gained.offsets[:-1]] > pseudo.generators[supported]]
        self._wait(_take(pseudo._replace(sets=pseudo.closures), follows))
        return self._store.since(
            known
        )  # one without objects may come twice, and is then struck out

    def _wait(self, candidates: Candidates) -> None:
        watch.reserve(2 * sum(column.nbytes for column in candidates))
        sizes = packing.sizes_of(candidates.sets)
        ordered, start = _take(candidates, packing.rising_order(sizes)), 0
        for size, number in enumerate(np.bincount(sizes).tolist()):
            if number:
                self._waiting[size].append(_joined([_part(ordered, start, start + number)]))
                start += number

    def _edges(self, intents: Sets, counts: Ints) -> Edges:
        length = len(counts) * self._with_tree
        parents, parent_counts = packing.unset_sets(length, self._words), np.empty(length, np.int32)

        def find_parents(start: int) -> None:
            part = slice(start, start + BATCH // 4)
            with self._trail() as trail:
                greatest_subintents(trail, intents[part], parents[part], parent_counts[part])

        list(watch.map(find_parents, range(0, length, BATCH // 4), "Finding parents"))
        lowers, uppers = (
            packing.unpack(sets[:length], self._plan.attributes, self._plan.rows.universe)
            for sets in (intents, parents)
        )
        return Edges(lowers, counts[:length], uppers, parent_counts)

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
    return Candidates._make(column[start:stop] for column in candidates)


def _take(candidates: Candidates, chosen: Any) -> Candidates:
    positions = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
    sets = [packing.take(column, positions) for column in candidates[:3]]
    return Candidates._make([*sets, *(column.take(positions) for column in candidates[3:])])


def _joined(parts: Sequence[Candidates]) -> Candidates:
    watch.reserve(sum(column.nbytes for part in parts for column in part))
    columns = list(zip(*parts, strict=True))
    return Candidates._make([*map(packing.joined, columns[:3]), *map(np.concatenate, columns[3:])])
