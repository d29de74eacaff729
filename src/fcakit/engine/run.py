"""Running a search where it was asked to run."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from fcakit.engine.checkpoint import Checkpoint
from fcakit.engine.checks import at_least_zero
from fcakit.engine.cluster import remote_workers
from fcakit.engine.crew import Crew
from fcakit.engine.search import Job, Ledger, Worker
from fcakit.engine.watch import watch
from fcakit.files import Location

LONGEST_TURN = 20_000_000  # in units of work: about 70 ms


class Venue(NamedTuple):
    """Where a search runs, and where it keeps its state."""

    executor: Any = None  # a Dask client
    checkpoint: Location | None = None
    checkpoint_every: float | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Venue":
        every = at_least_zero("checkpoint_every", options.get("checkpoint_every"))
        return cls(options.get("executor"), options.get("checkpoint"), every)


HERE = Venue()


class Run:
    """Making one resumes the ledger from the venue's checkpoint, if there is one."""

    def __init__(
        self,
        job: Job,
        ledger: Ledger,
        venue: Venue = HERE,
        between_turns: Callable[[], None] = lambda: None,
    ) -> None:
        self._job, self._ledger, self._observe = job, ledger, between_turns
        self._remote = None if venue.executor is None else remote_workers(venue.executor, job)
        self._checkpoint = None
        if venue.checkpoint is not None:
            self._checkpoint = Checkpoint(venue.checkpoint, venue.checkpoint_every, ledger)

    def finish(self, *, is_last: bool = True) -> Worker:
        """Do all tasks of the ledger. Returns a local worker, which may remember some findings."""
        local = [self._job.worker() for _ in range(1 if self._remote else watch.threads)]
        crew = Crew(self._ledger, self._remote or local, LONGEST_TURN, self._between_turns)
        try:
            crew.run(takes_part=self._remote is None)
        finally:
            if self._checkpoint is not None and (is_last or self._ledger.frontier.unfinished):
                self._checkpoint.save()
        return local[0]

    def _between_turns(self) -> None:
        if self._checkpoint is not None:
            self._checkpoint.save_if_due()
        self._observe()
        watch.advance("Searching (estimate)", self._ledger.share)
