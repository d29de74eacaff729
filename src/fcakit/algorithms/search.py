"""Sharing the walk among workers.

A worker that looks for pseudo-intents may lack implications that another is still finding. What
it finds is valid all the same, and the union is complete. Those of its implications that the
missing ones could have changed are marked as suspects, and are minimised at the end.
"""

import contextvars
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.index import Found
from fcakit.algorithms.tasks import Frontier, Task
from fcakit.algorithms.walker import Listed, Outcome
from fcakit.arrays import Ints

PATIENCE = 0.05  # seconds that an idle worker waits before it looks at the limits again


class Worker(Protocol):
    def run(self, task: Task, budget: int, news: Sequence[Found]) -> Outcome: ...
    def hurry(self) -> None: ...


@dataclass
class Search:
    """All that a walk has found and has yet to do."""

    frontier: Frontier
    slice: int = 0  # the basis is sought in one slice after another
    concepts: int = 0
    saturations: int = 0
    found: list[Found] = field(default_factory=list)
    suspects: list[Ints] = field(default_factory=list)  # for each batch found, positions in it
    listed: list[tuple[Task, Listed]] = field(default_factory=list)
    settled: Basis = field(default_factory=lambda: Basis.join([], 0))  # of the earlier slices
    lock: threading.Condition = field(default_factory=threading.Condition)

    def absorb(self, task: Task, outcome: Outcome, unsettled: int) -> None:
        """Record a task's outcome; `unsettled` are the branches unfinished when it began."""
        self.frontier.settle(task, outcome.leftover)
        self.concepts += outcome.concepts
        self.saturations += outcome.saturations
        if outcome.listed is not None:
            self.listed.append((task, outcome.listed))
        if outcome.found is not None:
            self.found.append(outcome.found)
            self.suspects.append(_meeting(outcome.found, unsettled))


def _meeting(found: Found, attributes: int) -> Ints:
    if not attributes:
        return np.empty(0, np.int64)
    mask = np.frombuffer(attributes.to_bytes(found.premises.itemsize, "little"), "<i8")
    return np.flatnonzero(
        packing.sizes_of(packing.sets_of(packing.words_of(found.premises) & mask))
    )


class Crew:
    """Runs a search to its end."""

    def __init__(
        self,
        search: Search,
        workers: Sequence[Worker],
        turn: int,
        between_turns: Callable[[], None],
    ) -> None:
        self._search = search
        self._workers = workers
        self._turn = turn
        self._between_turns = between_turns
        self._changed = search.lock
        self._batch = 8  # children of the root to hand out at once
        self._failure: BaseException | None = None

    def run(self, *, takes_part: bool) -> None:
        """With `takes_part`, the calling thread is the first worker; else it only minds the others."""
        helpers = [
            threading.Thread(
                target=contextvars.copy_context().run,
                args=[self._until_done, partial(self._take_turn, worker)],
                daemon=not takes_part,
            )
            for worker in self._workers[takes_part:]
        ]
        unstarted = list(helpers)

        def lead() -> None:
            if takes_part:  # first alone, as that turn may compile the kernel or finish the job
                self._take_turn(self._workers[0])
            while unstarted and self._search.frontier.waiting:
                unstarted.pop().start()
            if not takes_part:
                with self._changed:
                    self._changed.wait(PATIENCE)
            self._between_turns()

        self._until_done(lead)
        self._hurry()
        for helper in helpers:
            if takes_part and helper.is_alive():
                helper.join(None if self._failure is None else 4 * PATIENCE)
        if self._failure is not None:
            raise self._failure

    def _until_done(self, step: Callable[[], None]) -> None:
        try:
            while not self._is_over():
                step()
        except BaseException as failure:
            with self._changed:
                self._failure = self._failure or failure
                self._changed.notify_all()

    def _is_over(self) -> bool:
        frontier = self._search.frontier
        with self._changed:
            return self._failure is not None or not (frontier.waiting or frontier.running)

    def _hurry(self) -> None:
        for worker in self._workers:
            worker.hurry()

    def _take_turn(self, worker: Worker) -> None:
        search, frontier = self._search, self._search.frontier
        with self._changed:
            if not frontier.waiting:
                self._hurry()
                self._changed.wait_for(lambda: frontier.waiting or self._is_over(), PATIENCE)
                return
            is_alone = len(self._workers) == 1 or frontier.spans_slices
            task = frontier.take(None if is_alone else self._batch)
            unsettled, news = frontier.unsettled_before(task), list(search.found)
            self._changed.notify_all()
        outcome = worker.run(task, self._turn, news)
        with self._changed:
            if self._failure is None:
                search.absorb(task, outcome, unsettled)
            if outcome.work < self._turn // 100:
                self._batch = min(2 * self._batch, 64)
            elif outcome.work > self._turn // 20:
                self._batch = max(self._batch // 2, 1)
            self._changed.notify_all()
