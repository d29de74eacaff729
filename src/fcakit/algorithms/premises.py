"""The search for minimal premises, as a job that threads, checkpoints and a cluster can run."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.implications import Basis
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList, offsets_of
from fcakit.engine import clock
from fcakit.engine.checkpoint import digest
from fcakit.engine.search import Ledger, Outcome, Snapshot
from fcakit.engine.tasks import Task
from fcakit.engine.watch import watch
from fcakit.kernels import premises
from fcakit.kernels.premises import (
    BLOCK_WORDS,
    BUDGET,
    COUNT,
    DIE,
    FOUND,
    GAIN_SIZE,
    PREMISE_SIZE,
    WORK,
    Columns,
    Growth,
    Premises,
    Thinning,
)

ROOM = 1 << 14  # premises in a turn
SHORTEST_TURN = 100_000
BLOCK = 64 * BLOCK_WORDS
SAMPLED_TARGETS, DICE = 16, 20_011
WARM = 0.6  # the pace of the whole search, beside that of a sample with cold caches
SIFTING = 1.2e-6  # seconds for each premise found


@dataclass(frozen=True)
class PremiseSearch:
    """The target `rows.universe` is a contradiction, whose premises are the sets that never occur."""

    rows: SetList
    targets: Ints
    min_count: int
    max_size: int
    # Unless the search is for the direct basis: for each attribute, what a row must hold to show
    # that it is needed. That of an attribute which is to stand in no premise holds itself.
    implied: SetList | None = None
    needs_rows: bool = True  # whether premises that no row has are left to the contradiction

    def tasks(self) -> list[Task]:
        return [Task(part, ((0, self.rows.universe),)) for part in range(len(self.targets))]

    def worker(self) -> "PremiseFinder":
        return PremiseFinder(self)

    @functools.cached_property
    def holders(self) -> SetList:
        """With an empty column for the contradiction."""
        return SetList(self.rows.offsets, self.rows.members, self.rows.universe + 1).transposed()

    def columns(self, target: int) -> tuple[Columns, Ints]:
        """With the words of all rows."""
        rows, width, having = self.rows, self.rows.universe, self.holders[target]
        lacking = np.delete(np.arange(len(rows)), having)
        blocks = -(-len(lacking) // BLOCK), -(-len(having) // BLOCK)
        places = np.empty(len(rows), np.int32)
        places[lacking], places[having] = (
            np.arange(len(lacking)),
            BLOCK * blocks[0] + np.arange(len(having)),
        )
        words = BLOCK_WORDS * sum(blocks)
        holders = packing.bitmaps(self.holders, words, places)
        everyone = holders[width] = packing.bitmaps(SetList.whole(len(rows)), words, places)[0]
        watch.reserve(holders.nbytes)
        witnesses = everyone & ~holders[:width]
        if self.implied is not None and len(some := np.flatnonzero(self.implied.sizes)):
            watch.reserve(8 * words * len(self.implied.members))
            witnesses[some] &= np.bitwise_and.reduceat(
                holders[self.implied.members], self.implied.offsets[some]
            )
        least = max(self.min_count, self.needs_rows and target < width)
        sets = (packing.sets_of(each.reshape(-1, BLOCK_WORDS)) for each in (holders, witnesses))
        return Columns(
            next(sets),
            next(sets),
            blocks[0],
            sum(blocks),
            width,
            least,
            self.max_size,
            target == width,
            self.implied is None,
        ), everyone


class PremiseFinder:
    def __init__(self, job: PremiseSearch) -> None:
        self._job, self._part = job, -1
        self._tally = np.zeros(DIE + 1, np.int64)
        width = job.rows.universe
        self._out = Premises(
            np.empty((ROOM, 3), np.int32), *np.empty((2, 16 * ROOM + width), np.int32)
        )
        depths = min(job.max_size, len(job.rows), int(job.rows.sizes.max(initial=0)) + 1) + 2
        blocks = len(job.rows) // BLOCK + 2
        self._ranges = np.empty((depths, 2), np.int64)
        self._path = Growth(
            chosen=np.empty(depths, np.int64),
            extents=packing.unset_sets(depths * blocks, BLOCK_WORDS),
            candidates=np.empty((depths, width + 1), np.int32),
            lengths=np.empty(depths, np.int64),
            edges=np.empty(depths, np.int64),
            private=packing.unset_sets(depths * blocks, BLOCK_WORDS),
            closure=np.empty(width + 1, np.int32),
        )
        self.spent = np.zeros(2)  # seconds in the kernel, and its work
        self.thinning = Thinning(1.0, np.zeros(1), np.zeros(2))

    def hurry(self) -> None:
        self._tally[BUDGET] = min(self._tally[BUDGET], SHORTEST_TURN)

    def enter(self, part: int) -> None:
        if part != self._part:
            self._part = part
            self._columns, everyone = self._job.columns(int(self._job.targets[part]))
            packing.words_of(self._path.extents)[: self._columns.blocks] = everyone.reshape(
                -1, BLOCK_WORDS
            )

    def run(self, task: Task, budget: int, briefing: None = None) -> Outcome:
        self.enter(task.part)
        tally, width, target = self._tally, self._columns.width, int(self._job.targets[task.part])
        tally[:DIE] = budget, 0, 0, 0, 0
        others = np.flatnonzero(np.arange(width) != target)
        self._path.candidates[0, : len(others)], self._path.lengths[0] = others, len(others)
        self._ranges[: len(task.ranges)] = task.ranges
        started = clock.now()
        left = premises.search(
            self._columns,
            self._path,
            self._ranges,
            len(task.ranges),
            self._out,
            tally,
            self.thinning,
        )
        self.spent += clock.now() - started, tally[WORK]
        leftover = (
            Task(task.part, tuple(map(tuple, self._ranges[:left].tolist()))) if left else None
        )
        sizes = self._out.sizes[: tally[FOUND]]
        sides = [
            SetList.from_sizes(sizes[:, side], members[: sizes[:, side].sum()].copy(), width)
            for side, members in ((PREMISE_SIZE, self._out.members), (GAIN_SIZE, self._out.gains))
        ]
        if self._columns.is_direct and target < width:
            sides[1] = SetList.from_sizes(
                np.ones(len(sizes), np.int64), np.full(len(sizes), target), width
            )
        return Outcome(
            leftover, int(tally[WORK]), Basis(sides[0], sides[1], sizes[:, COUNT].copy())
        )


class PremiseLedger(Ledger):
    def __init__(self, job: PremiseSearch) -> None:
        super().__init__(job.tasks())
        self._job = job
        self.found: list[Basis] = []

    def absorb(self, task: Task, briefing: None, found: Basis) -> None:
        watch.reserve(8 * (len(found.premises.members) + len(found.conclusions.members)))
        self.found.append(found)

    def share(self) -> float:
        return 1 - len({task.part for task in self.frontier.unfinished}) / len(self._job.targets)

    def identity(self) -> dict[str, Any]:
        job = self._job
        return {
            "data": digest(job.rows.offsets, job.rows.members, np.array([job.rows.universe])),
            "options": [
                "direct" if job.implied is None else "premises",
                job.min_count,
                job.max_size,
            ],
            "layout": digest(job.targets),
        }

    def snapshot(self) -> Snapshot:
        found = Basis.join(self.found, self._job.rows.universe)
        sizes = np.array([side.sizes for side in found[:2]])
        return {}, {
            "sizes": sizes,
            "premises": found.premises.members,
            "gains": found.conclusions.members,
            "counts": found.counts,
        }

    def restore(self, header: dict[str, Any], arrays: dict[str, Any]) -> None:
        sides = (
            SetList(offsets_of(sizes), arrays[name], self._job.rows.universe)
            for sizes, name in zip(arrays["sizes"], ("premises", "gains"), strict=True)
        )
        self.found = [Basis(next(sides), next(sides), arrays["counts"])]


class Forecast(NamedTuple):
    searching: float  # seconds on one thread
    sifting: float

    @property
    def seconds(self) -> float:
        return self.searching / watch.threads + self.sifting


def forecast(job: PremiseSearch, seconds: float) -> Forecast:
    """From a sample of about so long: some targets, with each child entered by chance."""
    finder, tasks, random = PremiseFinder(job), job.tasks(), np.random.default_rng(0)
    if not tasks:
        return Forecast(0.0, 0.0)
    has_never = int(job.targets[0] == job.rows.universe)  # it comes first, and is like no other
    runs = [[0]] * has_never + np.array_split(np.arange(has_never, len(tasks)), SAMPLED_TARGETS)
    totals, preparing = np.zeros(2), 0.0
    for run in filter(len, runs):
        task, started = tasks[run[len(run) // 2]], clock.now()
        finder.enter(task.part)
        preparing += (clock.now() - started) * len(run)
        started, chance, last = clock.now(), 0.15, np.zeros(2)
        while chance < 1 and (clock.now() < started + seconds / len(runs) / 2 or not last[0]):
            watch.check()
            chance = min(1.3 * chance, 1.0)
            finder.thinning = Thinning(chance, random.random(DICE), last := np.zeros(2))
            if (
                finder.run(task, 50 * SHORTEST_TURN).leftover is not None
            ):  # too large even to sample
                return Forecast(np.inf, np.inf)
        totals += last * len(run)
    return Forecast(
        preparing + totals[0] * WARM * finder.spent[0] / max(finder.spent[1], 1),
        totals[1] * SIFTING,
    )
