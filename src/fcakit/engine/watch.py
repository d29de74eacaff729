"""Keeping a call inside its limits of time and memory, and telling how far it is."""

import contextlib
import contextvars
import copy
import itertools
import math
import operator
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, TypeVar, cast

from fcakit.engine import clock, machine
from fcakit.engine.helpers import offer
from fcakit.errors import LimitError, MemoryLimitError, TimeLimitError
from fcakit.words import is_command, lower_the_size, option

Item = TypeVar("Item")
Done = TypeVar("Done")
Report = Callable[[str, float], None]

QUIET_SECONDS = 1.0  # shorter runs report no progress
MEMORY_INTERVAL = 0.02
BATCH_SECONDS, FIRST_BATCH = 0.05, 256
WORTH_THREADS = 20_000  # items, at some ten nanoseconds each
SMALL_BYTES = 4 << 20  # not worth asking the system about
DEFAULT_SHARE = 0.8  # of what the process could get
WORKING_SHARE = 0.9  # of the memory allowed; the rest is for handing over a partial result
SPARE_ADDRESSES = 200_000_000  # under ulimit, as Polars aborts where an allocation fails
OVERTIME_SHARE, LEAST_OVERTIME = 0.1, 0.5  # of the time limit, and in seconds

_current = contextvars.ContextVar["Watch"]("watch")


def current() -> "Watch":
    """The watch over the call in progress; outside any, one with the default limits."""
    return _current.get(None) or Watch()


def overlooked() -> AbstractContextManager["Watch"]:
    """Lift the limits, for a small step that hands over what was found after they fell."""
    return _Blind(current()).applied()


class _Current:
    def __getattr__(self, name: str) -> Any:
        return getattr(current(), name)


watch = cast("Watch", _Current())
"""Stands for the watch over the call in progress, in whichever thread."""


class Watch:
    """Drivers call `check` between kernel calls, and `reserve` before they allocate much.

    A call inside another keeps the outer limits as well as its own.
    """

    def __init__(
        self,
        threads: int | None = None,
        time_limit: float | None = None,
        max_memory: int | None = None,
        outer: "Watch | None" = None,
    ) -> None:
        self.threads: int = threads or (outer.threads if outer else machine.cores())
        self.progress: bool | None = outer.progress if outer else None
        self.report: Report | None = outer.report if outer else None
        self._started = clock.now()
        self._time_limit: float = math.inf if time_limit is None else time_limit
        self._deadline: float = self._started + self._time_limit
        self._max_memory: float = math.inf if max_memory is None else max_memory
        if outer is not None:
            self._max_memory = min(self._max_memory, outer._max_memory)
            if outer._deadline < self._deadline:
                self._deadline, self._time_limit = outer._deadline, outer._time_limit
        self.is_limited = min(self._deadline, self._max_memory) < math.inf
        self._memory_due = self._started + (0.0 if self.is_limited else MEMORY_INTERVAL)
        self._allowed = self._max_memory
        self._working_share = WORKING_SHARE
        self._alarms: list[tuple[float, Callable[[], None]]] = (
            outer._alarms if outer and is_command() else []
        )
        self._is_abandoned, self._outer = False, outer

    @property
    def elapsed(self) -> float:
        return clock.now() - self._started

    @contextlib.contextmanager
    def applied(self) -> Iterator["Watch"]:
        """Make this the current watch."""
        token = _current.set(self)
        try:
            yield self
        finally:
            _current.reset(token)

    def stepping(self, items: Iterator[Item]) -> Iterator[Item]:
        """Be the current watch while each item is made, but not while the caller uses it."""
        while True:
            with self.applied():
                step = list(itertools.islice(items, 1))
            if not step:
                return
            yield step[0]

    def check(self) -> None:
        now = clock.now()
        if now > self._deadline or self._is_given_up():
            raise TimeLimitError(
                f"Stopped at the time limit of {self._time_limit:g} s. "
                f"{lower_the_size()}, or allow more time."
            )
        if now >= self._memory_due:
            self._memory_due = now + MEMORY_INTERVAL
            self._require(0)
        if any(now >= moment for moment, _ in self._alarms):
            due, self._alarms[:] = self._alarms[:], []
            for _, alarm in due:
                alarm()

    def after(self, seconds: float, alarm: Callable[[], None]) -> None:
        """Have something done at the first check after a while, in place of any earlier wish.

        In a command that may be while the result is written.
        """
        self._alarms[:] = [(clock.now() + seconds, alarm)]

    @property
    def is_heard(self) -> bool:
        """Whether a person waits: in the command always, and in Python beside a progress bar."""
        return is_command() or self.report is not None

    def say(self, message: str) -> None:
        if self.is_heard:
            print(f"fcakit: {message}", file=sys.stderr, flush=True)

    def lacks_room_for(self, size: float) -> bool:
        """Whether the memory would run out before the time does."""
        return self._deadline == math.inf and size > self._allowance()

    def reserve(self, size: int) -> None:
        """Raise unless this many more bytes fit."""
        if size > SMALL_BYTES:
            self._require(size)

    def advance(self, stage: str, share: Callable[[], float]) -> None:
        """Check the limits and, on a long run, report the share of a stage that is done."""
        self.check()
        if self.report is not None and self.elapsed > QUIET_SECONDS:
            self.report(stage, share())

    def in_batches(
        self, length: int, work: Callable[[slice], object], stage: str = "Closing sets"
    ) -> None:
        """Cover `range(length)` with slices that each take a moment."""
        done, batch = 0, FIRST_BATCH
        while done < length:
            self.advance(stage, lambda: done / length)  # noqa: B023
            started = time.monotonic()
            work(slice(done, done + batch))
            done += batch
            batch = batch * 4 if time.monotonic() - started < BATCH_SECONDS / 4 else batch

    def map(
        self, work: Callable[[Item], Done], items: Iterable[Item], stage: str
    ) -> Iterator[Done]:
        """Work on items in this thread and others, a few ahead of the results, which come in order."""
        queue = list(items)
        futures: list[Future[Done]] = []
        shared = copy.copy(self)  # so that the helpers can be called off alone
        shared._outer = self

        def help_with(item: Item) -> Done:
            with shared.applied():
                return work(item)

        try:
            for done, item in enumerate(queue):
                self.advance(stage, lambda: done / len(queue))  # noqa: B023
                if self.threads == 1 or len(queue) == 1:
                    yield work(item)
                    continue
                ahead = queue[done + len(futures) : done + 2 * self.threads]
                futures += [offer(partial(help_with, each), self.threads - 1) for each in ahead]
                for place, future in enumerate(futures):
                    if not futures[0].done() and future.cancel():  # no helper has begun it
                        own: Future[Done] = Future()
                        own.set_result(work(queue[done + place]))
                        futures[place] = own
                yield futures.pop(0).result()
        finally:
            shared._is_abandoned = True
            wait([future for future in futures if not future.cancel()])

    def side_by_side(self, size: int, *steps: Callable[[], Any]) -> list[Any]:
        """Independent steps over so many items each; in threads, if that is worth waking them."""
        if size < WORTH_THREADS:
            return [step() for step in steps]
        return list(self.map(operator.call, steps, "Sorting"))

    def aside(self, work: Callable[[], Done], *, always: bool = False) -> Done:
        """Keep given limits through library calls that cannot be stopped, by waiting elsewhere.

        Work that is given up ends at its next check.
        """
        if not (always or self.is_limited):
            return work()
        outcome: Future[Done] = Future()

        def run() -> None:
            _current.set(self)
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        self.check()
        thread = threading.Thread(target=run, name="fcakit-aside")
        thread.start()
        try:
            while wait([outcome], MEMORY_INTERVAL).not_done:
                self.check()
        except BaseException:
            self._is_abandoned = True
            raise
        thread.join()
        return outcome.result()

    def overtime(self) -> "Watch":
        """The limits for handing over what a stopped run has found."""
        extra = Watch(self.threads, max(OVERTIME_SHARE * self._time_limit, LEAST_OVERTIME))
        extra._allowed, extra._working_share = self._allowed, 1.0
        return extra

    def affords(self, bytes_each: float, a_second: float) -> int:
        """How many things a stopped run can still hand over, given what they cost."""
        overtime = self.overtime()
        spare = max(overtime._room(), self._allowance() * (1 - WORKING_SHARE) / 4)
        return int(min(spare / 2 / bytes_each, overtime._time_limit / 2 * a_second))

    def _is_given_up(self) -> bool:
        return self._is_abandoned or (self._outer is not None and self._outer._is_given_up())

    def _allowance(self) -> float:
        if self._allowed == math.inf:
            self._allowed = DEFAULT_SHARE * machine.memory()
        return self._allowed

    def _room(self) -> float:
        resident, addresses = machine.usage()
        return min(
            self._working_share * self._allowance() - resident,
            addresses - SPARE_ADDRESSES * (1 if self._working_share == 1 else 2),
        )

    def _require(self, size: int) -> None:
        if size > self._room():
            resident, addresses = machine.usage()
            limit = (
                "memory than ulimit allows"
                if resident + addresses - 2 * SPARE_ADDRESSES < self._allowance()
                else f"than the {self._allowance() / 1e6:,.0f} MB allowed"
            )
            raise MemoryLimitError(
                f"The job needs more {limit}. {lower_the_size()}, or raise {option('max_memory')}."
            )


class _Blind(Watch):
    def __init__(self, stopped: Watch) -> None:
        super().__init__(stopped.threads)
        self.affords = stopped.affords  # type: ignore[method-assign]

    def _require(self, size: int) -> None:
        pass


@contextlib.contextmanager
def salvaging(found: Callable[[LimitError], object]) -> Iterator[None]:
    """If a limit stops the block, attach what was found to the error."""
    try:
        yield
    except LimitError as error:
        with overlooked():
            error.partial = found(error)
        raise
