"""Sharing a search among workers."""

import contextvars
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from functools import partial

from fcakit.engine.helpers import offer
from fcakit.engine.search import Ledger, Worker

PATIENCE = 0.05  # seconds that an idle worker waits before it looks at the limits again


class Crew:
    """Runs a search to its end."""

    def __init__(
        self,
        ledger: Ledger,
        workers: Sequence[Worker],
        turn: int,
        between_turns: Callable[[], None],
    ) -> None:
        self._ledger = ledger
        self._workers = workers
        self._turn = turn
        self._between_turns = between_turns
        self._changed = ledger.lock
        self._batch = 8  # children of the root to hand out at once
        self._failure: BaseException | None = None

    def run(self, *, takes_part: bool) -> None:
        """With `takes_part`, the calling thread is the first worker; else it only minds the others."""
        unstarted, started = list(self._workers[takes_part:]), []

        def lead() -> None:
            if takes_part:  # first alone, as that turn may compile the kernel or finish the job
                self._take_turn(self._workers[0])
            while unstarted and self._ledger.frontier.waiting:
                turn = partial(self._take_turn, unstarted.pop())
                work = partial(contextvars.copy_context().run, self._until_done, turn)
                if takes_part:
                    started.append(offer(work, len(self._workers) - 1))
                else:  # it may wait for ever on a lost worker
                    threading.Thread(target=work, daemon=True).start()
            if not takes_part:
                with self._changed:
                    self._changed.wait(PATIENCE)
            self._between_turns()

        self._until_done(lead)
        self._hurry()
        wait(
            [each for each in started if not each.cancel()],
            None if self._failure is None else 4 * PATIENCE,
        )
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
        frontier = self._ledger.frontier
        with self._changed:
            return self._failure is not None or not (frontier.waiting or frontier.running)

    def _hurry(self) -> None:
        for worker in self._workers:
            worker.hurry()

    def _take_turn(self, worker: Worker) -> None:
        ledger, frontier = self._ledger, self._ledger.frontier
        with self._changed:
            if not frontier.waiting:
                self._hurry()
                self._changed.wait_for(lambda: frontier.waiting or self._is_over(), PATIENCE)
                return
            is_alone = len(self._workers) == 1 or frontier.spans_parts
            task = frontier.take(None if is_alone else self._batch)
            briefing = ledger.briefing(task)
            self._changed.notify_all()
        outcome = worker.run(task, self._turn, briefing)
        with self._changed:
            if self._failure is None:
                frontier.settle(task, outcome.leftover)
                ledger.absorb(task, briefing, outcome.found)
            if outcome.work < self._turn // 100:
                self._batch = min(2 * self._batch, 64)
            elif outcome.work > self._turn // 20:
                self._batch = max(self._batch // 2, 1)
            self._changed.notify_all()
