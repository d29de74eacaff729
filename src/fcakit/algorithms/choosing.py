"""Which way to the canonical basis is faster: the walk, or the search for minimal premises."""

import contextlib
from pathlib import Path
from typing import Any

from fcakit.algorithms import basis, estimation, packing, premises
from fcakit.algorithms.causes import Causes
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.plan import prepare
from fcakit.data.setlist import SetList
from fcakit.engine.checkpoint import header_of
from fcakit.engine.run import Venue
from fcakit.engine.watch import salvaging, watch

# The walk goes first. It is in doubt after so many seconds with such a share of its top branches left.
DOUBTS = ((0.02, 0.3), (0.2, 0.0))
WALKS = 1.6  # the walk's time for the basis, as a multiple of its time to count
WORTH_A_LOOK = 0.12  # seconds
MARGIN = 1.3  # by which the search must look faster, since the walk has begun
MOST_CELLS = 30_000_000


class _ChangeOver(Exception):
    pass


class Choice:
    def __init__(self, rows: SetList, min_count: int, max_premise: int) -> None:
        self._rows, self._min_count, self._max_premise = rows, min_count, max_premise
        self._is_made, self._started = False, watch.elapsed
        self._ranked: Causes | None = None

    def basis(self, venue: Venue) -> Basis:
        """If a limit stops the run, the error carries only implications of the basis."""
        if saved := header_of(venue.checkpoint).get("options"):
            self._is_made = True
            self._ranked = self._prepared() if saved[0] == "premises" else None
        elif venue.executor is not None:
            self.seconds()
        if self._ranked is None:
            with contextlib.suppress(_ChangeOver):
                return basis.canonical_basis(
                    self._rows, self._min_count, self._max_premise, venue, self._reconsider
                )
            if venue.checkpoint is not None:  # that of the walk, which this very run began
                Path(venue.checkpoint).unlink(missing_ok=True)
        assert self._ranked is not None
        with salvaging(self._certain):
            return self._ranked.canonical_basis(venue)

    def seconds(self, counting: float | None = None) -> float:
        """Make the choice, from samples. Returns how long the faster way looks."""
        rows, self._is_made = self._rows, True
        if counting is None:
            counting = estimation.sample(
                prepare(rows, max(self._min_count, 1)), 0.002, roughly=True
            ).seconds.mean()
        walking = WALKS * float(counting) / watch.threads
        width = int((packing.frequencies(rows.members, rows.universe) >= self._min_count).sum())
        if walking < WORTH_A_LOOK or width > packing.MAX_WIDTH or width * len(rows) > MOST_CELLS:
            return walking
        ranked = self._prepared()
        searching = premises.forecast(
            ranked.search(is_direct=False), min(0.01 + walking / 2000, 0.3)
        ).seconds
        self._ranked = ranked if MARGIN * searching < walking else None
        return min(searching, walking)

    def _prepared(self) -> Causes:
        return Causes(self._rows, self._min_count, self._max_premise)

    def _reconsider(self, share_left: float) -> None:
        spent = watch.elapsed - self._started
        # With short premises the walk ends far sooner than a count of the concepts suggests.
        doubts = DOUBTS if self._max_premise == packing.MAX_WIDTH else DOUBTS[1:]
        if not self._is_made and any(
            spent > seconds and share_left >= share for seconds, share in doubts
        ):
            self.seconds()
            if self._ranked is not None:
                raise _ChangeOver

    def _certain(self, error: Any) -> Basis:
        """What a stopped search has found holds, but may not belong to the basis."""
        return error.partial.take((error.partial.premises.sizes == 0).nonzero()[0])  # type: ignore[no-any-return]
