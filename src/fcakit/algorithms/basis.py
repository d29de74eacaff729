"""The canonical basis by the Close-by-One walk: the default method.

Slices are settled one after another. Call a set *reached* if it has no attribute before the
current slice's first branch. After each slice, the settled implications are exactly those of the
basis whose premise is reached; docs/algorithms.md has the proof.
"""

import dataclasses
import functools
from collections.abc import Callable
from typing import cast

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.implications import Basis, affordable
from fcakit.algorithms.index import Found, Store
from fcakit.algorithms.ledger import WalkLedger, plan_for
from fcakit.algorithms.plan import Plan, Slice, prepare, ranking
from fcakit.algorithms.walker import Walk, Walker
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList, places_of
from fcakit.engine.run import HERE, Run, Venue
from fcakit.engine.tasks import Frontier
from fcakit.engine.watch import salvaging, watch

Observer = Callable[[float], None]
"""Between turns, it is told the share of the top branches that is left."""


def canonical_basis(
    rows: SetList, min_count: int, max_premise: int, venue: Venue, observer: Observer | None = None
) -> Basis:
    """If a limit stops the run, the error carries the implications known to be in the basis."""
    return _basis(rows, plan_for(rows, min_count, venue), max_premise, venue, observer)


def basis_within(rows: SetList, inside: Ints) -> Basis:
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
    basis = _basis(local, plan, packing.MAX_WIDTH, HERE)
    premises, conclusions = (sets.renamed(order, rows.universe) for sets in basis[:2])
    return basis._replace(premises=premises, conclusions=conclusions)


def _basis(
    rows: SetList, plan: Plan, max_premise: int, venue: Venue, observer: Observer | None = None
) -> Basis:
    job, width = Walk(plan, "basis", max_premise), len(plan.attributes)
    tasks, ledger = job.tasks(), WalkLedger(rows, job)

    def tell() -> None:
        if observer is not None and len(tasks) == 1 and (left := ledger.frontier.unfinished):
            observer(max(task.ranges[0][1] for task in left) / max(width, 1))

    run = Run(job, ledger, venue, tell)
    if ledger.is_of_version_1 and ledger.slice:
        _mend(plan, ledger)

    def finished(*parts: Basis) -> Basis:
        whole = Basis.join([Basis.of_top(plan.top, len(rows), width), *parts], width)
        return whole._replace(saturations=ledger.saturations).arranged(
            plan.attributes, rows.universe, max_premise
        )

    def certain(_: object) -> Basis:
        most, settled = affordable(), ledger.settled
        earlier = settled.take(np.arange(min(most, len(settled.counts))))
        return finished(earlier, _certain(plan, ledger, known, most - len(earlier.counts)))

    known = len(_known_in_slice(plan, ledger.slice, ledger.settled).counts)
    with salvaging(certain):
        while True:
            is_last = ledger.slice + 1 == len(tasks)
            latest = _settle(plan, ledger, cast(Walker, run.finish(is_last=is_last)), known)
            if is_last:
                return watch.aside(functools.partial(finished, ledger.settled, latest))
            number, settled = ledger.slice + 1, Basis.join([ledger.settled, latest], width)
            inherited = _known_in_slice(plan, number, settled)
            ledger.frontier, ledger.slice, ledger.settled = (
                Frontier([tasks[number]]),
                number,
                settled,
            )
            ledger.found, ledger.suspects = [inherited], [np.zeros(0, np.int64)]
            ledger.unsettled = [0]
            known = len(inherited.counts)


def _known_in_slice(plan: Plan, number: int, settled: Basis) -> Found:
    """The implications of earlier slices that could fire in this one, in its numbering."""
    ranks, words = plan.slices[number].ranks, plan.words(number)
    if not len(settled.counts):
        return Found.join([], words)
    inside = np.flatnonzero(settled.premises.overlaps(ranks) == settled.premises.sizes)
    places = places_of(ranks, len(plan.attributes))
    premises, gains = (packing.pack(sets, words, places, inside) for sets in settled[:2])
    return Found(premises, gains, settled.counts[inside])


def _settle(plan: Plan, ledger: WalkLedger, walker: Walker, known: int) -> Basis:
    store = walker.learn(ledger.slice, ledger.found)
    suspects = [
        marks + walker.learned[id(batch)]
        for batch, marks in zip(ledger.found, ledger.suspects, strict=True)
    ]
    unsettled = [packing.from_bits(bits, store.words) for bits in ledger.unsettled]
    confirmed = store.confirmed(
        np.concatenate([np.zeros(0, np.int64), *suspects]),
        packing.sets_of(
            np.repeat(np.reshape(unsettled, (-1, store.words)), list(map(len, suspects)), axis=0)
        ),
    )
    ranks, first, _ = plan.slices[ledger.slice]
    found = store.minimised(confirmed, known, first)
    return Basis.unpacked(found, ranks, len(plan.attributes))


def _certain(plan: Plan, ledger: WalkLedger, known: int, most: int) -> Basis:
    batches, room = [], known + most
    for batch, marks in zip(ledger.found, ledger.suspects, strict=True):
        batches.append(batch.take(np.delete(np.arange(len(batch.counts)), marks)[:room]))
        room -= len(batches[-1].counts)
    found = Found.join(batches, plan.words(ledger.slice)).take(slice(known, None))
    return Basis.unpacked(found, plan.slices[ledger.slice].ranks, len(plan.attributes))


def _mend(plan: Plan, ledger: WalkLedger) -> None:
    """A checkpoint of version 1, whose settled premises may have outgrown their slices.

    They are valid and complete all the same, and later slices relied on them. So each is a
    suspect again, in every slice until the one where its premise stops growing.
    """
    width, (walked,), (marks,) = len(plan.attributes), ledger.found, ledger.suspects
    waiting, settled = ledger.settled, Basis.join([], len(plan.attributes))
    stale = len(_known_in_slice(plan, ledger.slice, waiting).counts)
    for number, (ranks, first, _) in enumerate(plan.slices[: ledger.slice + 1]):
        is_due = waiting.premises.members[waiting.premises.offsets[:-1]] >= ranks[first]
        due, waiting = (waiting.take(np.flatnonzero(mask)) for mask in (is_due, ~is_due))
        known, doubtful = (_known_in_slice(plan, number, each) for each in (settled, due))
        if number == ledger.slice:
            break
        store = Store(plan.words(number))
        store.extend(Found.join([known, doubtful], store.words))
        kept = store.minimised(np.arange(len(known.counts), len(store)), len(known.counts))
        latest = Basis.unpacked(kept, ranks, width)
        stays = latest.premises.members[latest.premises.offsets[:-1]] >= ranks[first]
        settled = Basis.join([settled, latest.take(np.flatnonzero(stays))], width)
        waiting = Basis.join([waiting, latest.take(np.flatnonzero(~stays))], width)
    ledger.settled, ledger.found = settled, [known, doubtful, walked.take(slice(stale, None))]
    ledger.suspects = [marks[:0], np.arange(len(doubtful.counts)), marks - stale]
    ledger.unsettled = [-1] * 3
