"""One worker's memory for the walk, and the running of one task in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.index import Found, Store
from fcakit.algorithms.plan import Packed, Plan
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList
from fcakit.engine.search import Outcome
from fcakit.engine.tasks import Task
from fcakit.engine.watch import watch
from fcakit.kernels import walk

SHORTEST_TURN = 100_000
LISTING_ROOM = 1 << 18
FIRST_DEPTHS, SPARE_ROWS = 16, 1024  # the room that a walker starts with


@dataclass(frozen=True)
class Walk:
    plan: Plan
    goal: Literal["count", "concepts", "basis"]
    max_premise: int = packing.MAX_WIDTH

    def tasks(self) -> list[Task]:
        return [Task(n, ((part.first, part.stop),)) for n, part in enumerate(self.plan.slices)]

    def worker(self) -> "Walker":
        return Walker(self)


class Listed(NamedTuple):
    """Concepts in the order of the walk, each with the ranks that it adds to its parent."""

    depths: Ints
    counts: Ints
    added: SetList


class Walked(NamedTuple):
    concepts: int
    saturations: int
    found: Found | None
    listed: Listed | None


class News(NamedTuple):
    """The implications found so far, and as bits the top branches that may hold more."""

    batches: Sequence[Found] = ()
    unsettled: int = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """To a cluster they travel as one batch."""
        words = self.batches[0].premises.itemsize // 8 if self.batches else 0
        return News, ([Found.join(self.batches, words)] if words else [],)


NO_NEWS = News()


class Walker:
    def __init__(self, job: Walk) -> None:
        self._job = job
        self._slice = -1
        self._tally = np.zeros(walk.BUDGET + 1, np.int64)
        self._listing = None
        if job.goal == "concepts":
            self._listing = walk.Listing(*np.empty((4, LISTING_ROOM + packing.MAX_WIDTH), np.int32))
        self.store: Store | None = None
        self.learned: dict[int, int] = {}  # by a batch's id: its position in the store

    def hurry(self) -> None:
        self._tally[walk.BUDGET] = min(self._tally[walk.BUDGET], SHORTEST_TURN)

    def learn(self, number: int, news: Sequence[Found]) -> Store:
        """Store those of a slice's batches of implications that this walker has not seen."""
        self.enter(number)
        if self.store is None:
            self.store = Store(self._words)
        for found in news:
            if id(found) not in self.learned:
                self.learned[id(found)] = len(self.store)
                self.store.extend(found)
        self.store.make_room()
        return self.store

    def run(
        self, task: Task, budget: int, briefing: News = NO_NEWS, sampler: walk.Sampler | None = None
    ) -> Outcome:
        tally = self._tally
        tally[:] = 0
        tally[walk.BUDGET] = budget // max(1, self._job.plan.words(task.part) // 4)
        self.enter(task.part)
        store = self.learn(task.part, briefing.batches) if self._job.goal == "basis" else None
        known = 0 if store is None else len(store)
        leftover, work = self._advance(task, sampler), int(tally[walk.WORK])
        while leftover is not None and self._made_room():
            leftover = self._advance(leftover, sampler)
            work += int(tally[walk.WORK])
        found = None
        if store is not None and len(store) > known:
            found = store.since(known).take(slice(None))
            self.learned[id(found)] = known
        concepts, attributes, saturations, *_ = tally.tolist()
        listed = self._listed(concepts, attributes)
        return Outcome(leftover, work, Walked(concepts, saturations, found, listed))

    def _advance(self, task: Task, sampler: walk.Sampler | None) -> Task | None:
        """Walk until the budget or some buffer runs out. Returns what is left of the task."""
        ranges = np.empty((len(self._path.spans) + len(task.ranges), 2), np.int64)
        ranges[: len(task.ranges)] = task.ranges
        self._tally[walk.WORK] = self._tally[walk.CRAMPED] = 0
        room = LISTING_ROOM + self._tables.width
        left = walk.walk(
            self._tables,
            self._path,
            walk.Thresholds(self._job.plan.min_count, self._job.max_premise),
            ranges,
            len(task.ranges),
            self._tally,
            None if self.store is None else self.store.index,
            self._listing and self._listing._replace(added=self._listing.added[:room]),
            sampler,
        )
        self._tally[walk.BUDGET] -= self._tally[walk.WORK]
        return Task(task.part, tuple(map(tuple, ranges[:left].tolist()))) if left else None

    def _made_room(self) -> bool:
        """Enlarge what cut the last walk short. A full listing ends the turn instead."""
        if not self._tally[walk.CRAMPED]:
            return False
        if self._tally[walk.ATTRIBUTES] > LISTING_ROOM:
            return False
        if not self._tally[walk.WORK]:  # not even the task's own path fitted
            self._allocate(2 * self._scale)
        if self.store is not None:
            self.store.make_room()
        return True

    def _listed(self, concepts: int, attributes: int) -> Listed | None:
        if self._listing is None:
            return None
        depths, counts, ends, added = self._listing
        plan = self._job.plan
        ranks = plan.slices[self._slice].ranks.astype(np.int32).take(added[:attributes])
        offsets = np.concatenate([np.zeros(1, np.int64), ends[:concepts]])
        return Listed(
            depths[:concepts].copy(),
            counts[:concepts].copy(),
            SetList(offsets, ranks, len(plan.attributes)),
        )

    def enter(self, number: int) -> None:
        if number != self._slice:
            self._slice = number
            self._packed: Packed = self._job.plan.packed(number)
            self._words = self._job.plan.words(number)
            self._allocate(1)

    def _allocate(self, scale: int) -> None:
        rows, _, top, width = self._packed
        depths, words = FIRST_DEPTHS * scale, self._words
        watch.reserve(depths * width * 8 * words)
        self._scale = scale
        self._tables = self._packed.tables((3 * len(rows) + SPARE_ROWS) * scale, depths)
        self._path = walk.Lineage(
            intents=packing.unset_sets(depths, words),
            candidates=packing.unset_sets(depths, words),
            untried=packing.unset_sets(depths, words),
            live=packing.unset_sets(depths, words),
            derived=packing.unset_sets((depths + 1) * width, words),
            spans=np.empty((depths, 4), np.int64),
        )
        walk.open_root(self._tables, self._path, len(rows), top)
