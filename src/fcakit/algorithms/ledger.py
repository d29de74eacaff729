"""What a walk has found, as its workers report it.

A worker that looks for pseudo-intents may lack implications that another is still finding. What
it finds is valid all the same, and the union is complete. Those of its implications that the
missing ones could have changed are marked as suspects, and are minimised at the end.
"""

import functools
from typing import Any

import numpy as np

from fcakit.algorithms import estimation, packing
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.index import Found
from fcakit.algorithms.plan import Plan, prepare
from fcakit.algorithms.walker import Listed, News, Walk, Walked
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList, offsets_of
from fcakit.engine.checkpoint import digest, header_of
from fcakit.engine.run import Venue
from fcakit.engine.search import Ledger, Snapshot
from fcakit.engine.tasks import Task
from fcakit.engine.watch import watch

ESTIMATE_SECONDS = 0.25
_SIDES = ("premise", "conclusion")


def plan_for(rows: SetList, min_count: int, venue: Venue) -> Plan:
    """A run that began under version 1 of checkpoints goes on in the slices it had."""
    plan = watch.aside(lambda: prepare(rows, min_count))
    saved = header_of(venue.checkpoint).get("layout")
    return (
        plan
        if saved is None or saved == _layout(plan)
        else prepare(rows, min_count, cuts_dense=True)
    )


class WalkLedger(Ledger):
    def __init__(self, rows: SetList, job: Walk) -> None:
        super().__init__(job.tasks()[: 1 if job.goal == "basis" else None])
        self._rows, self._job = rows, job
        self.slice = 0  # the basis is sought in one slice after another
        self.concepts = self.saturations = 0
        self.found: list[Found] = []
        self.suspects: list[Ints] = []  # for each batch found, positions in it
        self.unsettled: list[int] = []  # likewise, that of its briefing; -1 if it is not known
        self.listed: list[tuple[Task, Listed]] = []
        self.settled = Basis.join([], 0)  # of the earlier slices
        self.is_of_version_1 = False

    def briefing(self, task: Task) -> News:
        unsettled, position = 0, task.position
        for other in self.frontier.running:
            if other.position < position:
                first, stop = other.ranges[0]
                unsettled |= (1 << (stop + (len(other.ranges) > 1))) - (1 << first)
        return News(list(self.found), unsettled)

    def absorb(self, task: Task, briefing: News, found: Walked) -> None:
        self.concepts += found.concepts
        self.saturations += found.saturations
        if found.listed is not None:
            self.listed.append((task, found.listed))
        if found.found is not None:
            self.found.append(found.found)
            self.suspects.append(_meeting(found.found, briefing.unsettled))
            self.unsettled.append(briefing.unsettled)

    def share(self) -> float:
        return min(self.concepts / self._expected, 0.99)

    def identity(self) -> dict[str, Any]:
        rows, job = self._rows, self._job
        return {
            "data": digest(rows.offsets, rows.members, np.array([rows.universe])),
            "options": [job.goal, job.plan.min_count, job.max_premise],
            "layout": _layout(job.plan),
        }

    def snapshot(self) -> Snapshot:
        found = Found.join(self.found, self._job.plan.words(self.slice))
        starts = offsets_of(np.array([len(batch.counts) for batch in self.found], np.int64))
        arrays = {
            "premises": packing.words_of(found.premises),
            "gains": packing.words_of(found.gains),
            "counts": found.counts,
            "suspects": np.concatenate([starts[:0], *map(np.add, self.suspects, starts)]),
            "settled_counts": self.settled.counts,
        }
        for name, sets in zip(_SIDES, self.settled[:2], strict=True):
            arrays |= {f"settled_{name}_offsets": sets.offsets, f"settled_{name}s": sets.members}
        return {name: getattr(self, name) for name in ("slice", "concepts", "saturations")}, arrays

    def restore(self, header: dict[str, Any], arrays: dict[str, Any]) -> None:
        self.slice, self.concepts = header["slice"], header["concepts"]
        self.saturations, self.is_of_version_1 = header["saturations"], header["version"] == 1
        sides = packing.sets_of(arrays["premises"]), packing.sets_of(arrays["gains"])
        self.found, self.suspects = [Found(*sides, arrays["counts"])], [arrays["suspects"]]
        self.unsettled, width = [-1], len(self._job.plan.attributes)
        premises, conclusions = (
            SetList(arrays[f"settled_{name}_offsets"], arrays[f"settled_{name}s"], width)
            for name in _SIDES
        )
        self.settled = Basis(premises, conclusions, arrays["settled_counts"])

    @functools.cached_property
    def _expected(self) -> float:
        plan = self._job.plan if self._job.plan.min_count else prepare(self._rows, 1)
        return 1 + float(estimation.sample(plan, ESTIMATE_SECONDS).concepts.mean())


def _meeting(found: Found, attributes: int) -> Ints:
    if not attributes:
        return np.empty(0, np.int64)
    mask = packing.from_bits(attributes, found.premises.itemsize // 8)
    return np.flatnonzero(
        packing.sizes_of(packing.sets_of(packing.words_of(found.premises) & mask))
    )


def _layout(plan: Plan) -> str:
    return digest(plan.attributes, *(part.ranks for part in plan.slices))
