"""The canonical basis by the Close-by-One walk: the default method."""

import dataclasses

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.execution import Execution, Venue
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.index import Found
from fcakit.algorithms.plan import Plan, Slice, prepare, ranking
from fcakit.algorithms.search import Search
from fcakit.algorithms.tasks import Frontier
from fcakit.algorithms.walker import Job, Walker
from fcakit.algorithms.watch import Watch, salvaging
from fcakit.arrays import Ints
from fcakit.setlist import SetList, places_of


def canonical_basis(
    rows: SetList, min_count: int, max_premise: int, watch: Watch, venue: Venue
) -> Basis:
    """If a limit stops the run, the error carries the implications known to be in the basis."""
    return _basis(rows, prepare(rows, min_count), max_premise, watch, venue)


def basis_within(rows: SetList, inside: Ints, watch: Watch) -> Basis:
    """The implications of the basis whose premise lies in a set that holds the top intent.

    Their counts are of distinct traces on that set, so they only tell 0 from more.
    """
    traces, groups = packing.distinct(rows.restricted(inside))
    cells, repeats = np.unique(
        groups[rows.owners] * rows.universe + rows.members, return_counts=True
    )
    group, attribute = np.divmod(cells, rows.universe)
    is_shared = repeats == np.bincount(groups)[group]
    merged = SetList.from_pairs(group[is_shared], attribute[is_shared], len(traces), rows.universe)
    # Attributes outside go first, where the walk stops before them. One is enough to show
    # that a set without objects is not closed; of the rest, only those of some closure matter.
    outside = np.setdiff1d(np.arange(rows.universe), inside)
    outside = np.union1d(outside[:1], np.setdiff1d(merged.members, inside))
    order = np.concatenate([outside, inside[ranking(traces)]])
    local = merged.restricted(order)
    plan = prepare(local, 0, as_given=True)
    plan = dataclasses.replace(
        plan, slices=[Slice(np.arange(len(order)), len(outside), len(order))]
    )
    basis = _basis(local, plan, packing.MAX_WIDTH, watch, Venue())
    premises, conclusions = (sets.renamed(order, rows.universe) for sets in basis[:2])
    return basis._replace(premises=premises, conclusions=conclusions)


def _basis(rows: SetList, plan: Plan, max_premise: int, watch: Watch, venue: Venue) -> Basis:
    job, width = Job(plan, "basis", max_premise), len(plan.attributes)
    tasks, execution = job.tasks(), Execution(rows, job, watch, venue)
    search = execution.begin(Search(Frontier(tasks[:1])))

    def finished(latest: Basis) -> Basis:
        whole = Basis.join(
            [Basis.of_top(plan.top, len(rows), width), search.settled, latest], width
        )
        return whole._replace(saturations=search.saturations).arranged(
            plan.attributes, rows.universe, max_premise
        )

    known = _known_in_slice(plan, search.slice, search.settled)
    with salvaging(lambda: finished(_certain(plan, search, len(known.counts)))):
        while True:
            is_last = search.slice + 1 == len(tasks)
            latest = _settle(
                plan, search, execution.run(search, is_last=is_last), len(known.counts)
            )
            if is_last:
                return finished(latest)
            number, settled = search.slice + 1, Basis.join([search.settled, latest], width)
            known = _known_in_slice(plan, number, settled)
            search = Search(
                Frontier([tasks[number]]),
                number,
                search.concepts,
                search.saturations,
                found=[known],
                suspects=[np.zeros(0, np.int64)],
                settled=settled,
            )


def _known_in_slice(plan: Plan, number: int, settled: Basis) -> Found:
    """The implications of earlier slices that could fire in this one, in its numbering."""
    ranks, words = plan.slices[number].ranks, plan.words(number)
    if not len(settled.counts):
        return Found.join([], words)
    inside = np.flatnonzero(settled.premises.overlaps(ranks) == settled.premises.sizes)
    places = places_of(ranks, len(plan.attributes))
    premises, gains = (packing.pack(sets, words, places, inside) for sets in settled[:2])
    return Found(premises, gains, settled.counts[inside])


def _settle(plan: Plan, search: Search, walker: Walker, known: int) -> Basis:
    store = walker.learn(search.slice, search.found)
    suspects = [
        marks + walker.learned[id(batch)]
        for batch, marks in zip(search.found, search.suspects, strict=True)
    ]
    found = store.minimised(np.concatenate([np.zeros(0, np.int64), *suspects]), known)
    return Basis.unpacked(found, plan.slices[search.slice].ranks, len(plan.attributes))


def _certain(plan: Plan, search: Search, known: int) -> Basis:
    batches = [
        batch.take(np.delete(np.arange(len(batch.counts)), marks))
        for batch, marks in zip(search.found, search.suspects, strict=True)
    ]
    found = Found.join(batches, plan.words(search.slice)).take(slice(known, None))
    return Basis.unpacked(found, plan.slices[search.slice].ranks, len(plan.attributes))
