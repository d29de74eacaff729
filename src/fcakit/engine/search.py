"""What a kind of search provides, so that threads, checkpoints and a cluster can run it."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

from fcakit.engine.tasks import Frontier, Task

Snapshot = tuple[dict[str, Any], dict[str, Any]]
"""A header that JSON can hold, and arrays."""


class Outcome(NamedTuple):
    leftover: Task | None
    work: int  # in units of which a millisecond holds some 300,000
    found: Any


class Worker(Protocol):
    def run(self, task: Task, budget: int, briefing: Any) -> Outcome:
        """Work on a task until about `budget` units are spent."""

    def hurry(self) -> None:
        """From another thread: ask for the running task back soon, so that it can be shared."""


class Job(Protocol):
    """All that a worker needs. It is pickled for a cluster."""

    def worker(self) -> Worker: ...


class Ledger(ABC):
    """All that a search has found and has yet to do. The crew holds `lock` for every call."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self.frontier = Frontier(tasks)
        self.lock = threading.Condition()

    def briefing(self, task: Task) -> Any:
        """What a worker should know of the findings so far."""
        return None

    @abstractmethod
    def absorb(self, task: Task, briefing: Any, found: Any) -> None: ...

    @abstractmethod
    def share(self) -> float:
        """Roughly how much of the search is done. The lock is not held."""

    def identity(self) -> dict[str, Any]:
        """What a checkpoint must agree on. Only a search that can be resumed needs these three."""
        raise NotImplementedError

    def snapshot(self) -> Snapshot:
        raise NotImplementedError

    def restore(self, header: dict[str, Any], arrays: dict[str, Any]) -> None:
        raise NotImplementedError
