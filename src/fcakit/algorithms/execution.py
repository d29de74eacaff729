"""Where a walk runs and how it is followed: the part that counting, listing and the basis share."""

import copy
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fcakit.algorithms import estimation
from fcakit.algorithms.checkpoint import Checkpoint, fits
from fcakit.algorithms.cluster import remote_workers
from fcakit.algorithms.plan import Plan, prepare
from fcakit.algorithms.search import Crew, Search, Worker
from fcakit.algorithms.walker import LONGEST_TURN, Job, Walker
from fcakit.files import Location
from fcakit.setlist import SetList
from fcakit.watch import Watch, current

ESTIMATE_SECONDS = 0.25


@dataclass(frozen=True)
class Venue:
    """Where a walk runs, and where it keeps its state."""

    executor: Any = None  # a Dask client
    checkpoint: Location | None = None
    checkpoint_every: float = 60.0

    def plan(self, rows: SetList, min_count: int) -> Plan:
        """A run that began under version 1 of checkpoints goes on in the slices it had."""
        plan = current().aside(lambda: prepare(rows, min_count))
        if self.checkpoint is None or fits(self.checkpoint, plan):
            return plan
        return prepare(rows, min_count, cuts_dense=True)


class Execution:
    def __init__(self, rows: SetList, job: Job, watch: Watch, venue: Venue) -> None:
        self._rows, self._job, self._watch = rows, job, watch
        self._remote = None
        if venue.executor is not None:
            self._remote = remote_workers(venue.executor, job)
        self._checkpoint = None
        if venue.checkpoint is not None:
            self._checkpoint = Checkpoint(venue.checkpoint, venue.checkpoint_every, rows, job)

    def begin(self, fresh: Search, upgrade: Callable[[Search], Search] = copy.copy) -> Search:
        return fresh if self._checkpoint is None else self._checkpoint.open(fresh, upgrade)

    def run(self, search: Search, *, is_last: bool = True) -> Walker:
        """Finish a search. Returns a local walker, which may know some of what was found."""
        walkers = [
            Walker(self._job, self._watch)
            for _ in range(1 if self._remote else self._watch.threads)
        ]
        workers: list[Worker] = [*(self._remote or walkers)]
        crew = Crew(search, workers, LONGEST_TURN, functools.partial(self._between_turns, search))
        try:
            crew.run(takes_part=self._remote is None)
        finally:
            if self._checkpoint is not None and (is_last or search.frontier.unfinished):
                self._checkpoint.save(search)
        return walkers[0]

    def _between_turns(self, search: Search) -> None:
        if self._checkpoint is not None:
            self._checkpoint.save_if_due(search)
        if search.frontier.unfinished or self._job.goal == "basis":
            self._watch.advance(
                "Searching (estimate)", lambda: min(search.concepts / self._expected, 0.99)
            )

    @functools.cached_property
    def _expected(self) -> float:
        plan = self._job.plan if self._job.plan.min_count else prepare(self._rows, 1)
        return 1 + float(estimation.sample(plan, ESTIMATE_SECONDS, self._watch).concepts.mean())
