"""Keeping a run inside its limits of time and memory, and telling how far it is."""

import contextlib
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import psutil

from fcakit.errors import LimitError, MemoryLimitError, TimeLimitError

Item = TypeVar("Item")
Result = TypeVar("Result")
Report = Callable[[str, float], None]

QUIET_SECONDS = 1.0  # shorter runs report no progress
MEMORY_INTERVAL = 0.05
BATCH_SECONDS = 0.05
SMALL_BYTES = 16 << 20  # not worth asking the system about
SAFE_SHARE = 0.8
CONTAINER_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


def default_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_memory() -> int:
    """Most of what this process could get from the machine or from its container."""
    limits = [psutil.virtual_memory().available + psutil.Process().memory_info().rss]
    stated = (file.read_text().strip() for file in CONTAINER_LIMITS if file.exists())
    limits += [int(text) for text in stated if text.isdigit()]
    return int(SAFE_SHARE * min(limits))


class Watch:
    """Drivers call `check` between kernel calls, and `reserve` before they allocate much."""

    def __init__(
        self,
        threads: int | None = None,
        time_limit: float | None = None,
        max_memory: int | None = None,
        report: Report | None = None,
    ) -> None:
        self.threads = threads or default_threads()
        self._time_limit = math.inf if time_limit is None else time_limit
        self._max_memory = max_memory
        self._report = report
        self._started = time.monotonic()
        self._memory_due = MEMORY_INTERVAL if max_memory is None else 0.0

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def check(self) -> None:
        elapsed = self.elapsed
        if elapsed > self._time_limit:
            raise TimeLimitError(
                f"Stopped at the time limit of {self._time_limit:g} s. "
                "Allow more time, or set or raise min_support or min_count."
            )
        if elapsed >= self._memory_due:
            self._memory_due = elapsed + MEMORY_INTERVAL
            self._require(0)

    def reserve(self, size: int) -> None:
        """Raise unless this many more bytes fit."""
        if size > SMALL_BYTES:
            self._require(size)

    def advance(self, stage: str, share: Callable[[], float]) -> None:
        """Check the limits and, on a long run, report the share of a stage that is done."""
        self.check()
        if self._report is not None and self.elapsed > QUIET_SECONDS:
            self._report(stage, share())

    def in_batches(
        self, length: int, work: Callable[[slice], object], stage: str = "Closing sets"
    ) -> None:
        """Cover `range(length)` with slices that each take a moment."""
        done, batch = 0, 256
        while done < length:
            self.advance(stage, lambda: done / length)  # noqa: B023
            started = time.monotonic()
            work(slice(done, done + batch))
            done += batch
            batch = batch * 4 if time.monotonic() - started < BATCH_SECONDS / 4 else batch

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], stage: str
    ) -> Iterator[Result]:
        """Work on items in threads, only a few ahead of the results, which come in order."""
        queue = list(items)
        ahead = 2 * self.threads
        with ThreadPoolExecutor(self.threads) as pool:
            shared = self.threads > 1 and len(queue) > 1
            futures = [pool.submit(work, item) for item in queue[:ahead]] if shared else []
            try:
                for done, item in enumerate(queue):
                    self.advance(stage, lambda: done / len(queue))  # noqa: B023
                    if shared and done + ahead < len(queue):
                        futures.append(pool.submit(work, queue[done + ahead]))
                    yield futures.pop(0).result() if shared else work(item)
            finally:
                pool.shutdown(cancel_futures=True)

    def headroom(self) -> int:
        """The bytes that a run which has been stopped may still use to hand over what it found."""
        return int(self._allowed() * (1 - SAFE_SHARE) / 2)

    def _allowed(self) -> int:
        if self._max_memory is None:
            self._max_memory = default_memory()
        return self._max_memory

    def _require(self, size: int) -> None:
        if psutil.Process().memory_info().rss + size > self._allowed():
            raise MemoryLimitError(
                f"The result needs more than the {self._allowed() / 1e6:,.0f} MB allowed. "
                "Set or raise min_support or min_count, or raise max_memory."
            )


@contextlib.contextmanager
def salvaging(partial: Callable[[], object]) -> Iterator[None]:
    """If a limit stops the block, attach what was found to the error."""
    try:
        yield
    except LimitError as error:
        error.partial = partial()
        raise
