"""What comes of minimal premises: the canonical basis, the direct basis, one attribute's causes."""

import functools
from collections.abc import Callable

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.extents import counts_of
from fcakit.algorithms.implications import Basis, affordable
from fcakit.algorithms.index import Found, Store
from fcakit.algorithms.plan import ranking
from fcakit.algorithms.premises import PremiseLedger, PremiseSearch
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList
from fcakit.engine.run import HERE, Run, Venue
from fcakit.engine.watch import salvaging, watch


class Causes:
    """A context's frequent attributes by rising support, and its rows, merged if counts may be."""

    def __init__(self, rows: SetList, min_count: int, max_premise: int) -> None:
        self._whole, self._min_count, self._max_premise = rows, min_count, max_premise
        order, supports = ranking(rows), packing.frequencies(rows.members, rows.universe)
        self._attributes = order[supports[order] >= min_count]
        self._rows = rows.restricted(self._attributes).sorted()
        if min_count <= 1:
            self._rows = packing.distinct(self._rows)[0]
        self._rows = self._rows.take(packing.lectic_order(self._rows.offsets, self._rows.members))
        self._width, self._is_top = len(self._attributes), supports[self._attributes] == len(rows)
        packing.words_for(self._width)
        self._columns = self._rows.transposed()

    def search(self, *, is_direct: bool) -> PremiseSearch:
        width, implied, is_target = self._width, None, ~self._is_top
        if not is_direct:
            closures, twins = (
                self._closures,
                packing.firsts_among(self._columns.offsets, self._columns.members),
            )
            is_first = twins == np.arange(width)
            is_target = is_target & is_first
            implied = closures.keep(
                (twins[closures.members] != twins[closures.owners]) | ~is_first[closures.owners]
            )
        never = (
            [width]
            if not self._min_count and len(self._rows) and self._rows.sizes.max() < width
            else []
        )
        targets = np.array([*never, *np.flatnonzero(is_target)[::-1]], np.int64)
        return PremiseSearch(
            self._rows,
            targets[: len(targets) * bool(self._max_premise)],
            self._min_count,
            self._max_premise,
            implied,
        )

    def direct_basis(self, venue: Venue) -> Basis:
        """If a limit stops the run, the error carries proper premises with some of what follows."""
        return self._run(self.search(is_direct=True), venue, self._merged)

    def canonical_basis(self, venue: Venue) -> Basis:
        """If a limit stops the run, the error carries implications that hold."""
        return self._run(self.search(is_direct=False), venue, self._sifted)

    def _run(
        self, job: PremiseSearch, venue: Venue, finish: Callable[[list[Basis]], Basis]
    ) -> Basis:
        ledger = PremiseLedger(job)

        def some(_: object) -> Basis:
            sizes = np.cumsum([len(each.counts) for each in ledger.found])
            ledger.found = ledger.found[: np.searchsorted(sizes, affordable() // 8, "right")]
            return self._named(self._merged(ledger.found))

        with salvaging(some):
            Run(job, ledger, venue).finish()
            return watch.aside(lambda: self._named(finish(ledger.found)))

    @functools.cached_property
    def _closures(self) -> SetList:
        """Of each attribute alone."""
        bits, closures = packing.bitmaps(self._columns), []
        for attribute, column in enumerate(bits):
            watch.check()
            holders = self._columns[attribute]
            likely = self._rows[holders[0]] if len(holders) else np.arange(self._width)
            closures.append(likely[~(column & ~bits[likely]).any(axis=1)])
        return SetList.from_arrays(closures, self._width)

    def _top(self) -> Basis:
        return Basis.of_top(np.flatnonzero(self._is_top), len(self._rows), self._width)

    def _merged(self, batches: list[Basis]) -> Basis:
        """Each premise once."""
        found = Basis.join(batches, self._width)
        premises, places = packing.distinct(found.premises.sorted())
        gains = found.conclusions.keep(found.counts[found.conclusions.owners] > 0)
        counts = np.zeros(len(premises), np.int32)
        counts[places] = found.counts
        conclusions = SetList.from_pairs(
            places[gains.owners], gains.members, len(premises), self._width
        )
        return Basis.join([self._top(), Basis(premises, conclusions, counts)], self._width)

    def _sifted(self, batches: list[Basis]) -> Basis:
        width, words = self._width, packing.words_for(self._width)
        each = np.arange(width)
        firsts = Basis(
            SetList.from_sizes(np.append(0, np.ones(width, np.int64)), each, width),
            SetList.concatenate(
                [SetList.from_lists([each[self._is_top]], width), self._closures], width
            ),
            np.append(len(self._rows), self._columns.sizes).astype(np.int32),
        )
        found = Found.join(
            [
                Found(
                    packing.pack(each.premises, words),
                    packing.pack(each.conclusions, words),
                    each.counts,
                )
                for each in (firsts, *batches)
            ],
            words,
        )
        halves = found.premises.view(np.int32)
        order = packing.firsts_among(np.arange(0, len(halves) + 1, 2 * words), halves)
        order = np.flatnonzero(order == np.arange(len(order)))  # each premise once
        order = order[packing.rising_order(packing.sizes_of(found.premises)[order])]
        store = Store(words)
        store.extend(found.take(order[packing.falling_order(found.counts[order])]), sifted=True)
        # A premise can be too large only beside a later one with the same closure.
        kept = store.since(0)
        closures = packing.sets_of(packing.words_of(kept.premises) | packing.words_of(kept.gains))
        classes = packing.distinct(packing.unpack(closures, each, width))[1]
        suspects = np.flatnonzero(np.bincount(classes)[classes] > 1)
        return Basis.unpacked(store.minimised(suspects), each, width)._replace(
            saturations=len(order) + len(suspects)
        )

    def _named(self, basis: Basis) -> Basis:
        if len(self._rows) < len(self._whole):
            counts = counts_of(
                self._whole, basis.premises.renamed(self._attributes, self._whole.universe)
            )
            basis = basis._replace(counts=counts.astype(np.int32))
        return basis.arranged(self._attributes, self._whole.universe, self._max_premise)


def minimal_premises(
    rows: SetList, columns: SetList, target: int, min_count: int, max_size: int
) -> tuple[SetList, Ints]:
    """Those of one attribute, with their counts: most supported first, then shortest."""
    holders = rows.take(columns[target])
    if len(holders) < min_count or len(holders) == len(rows) or not max_size:
        is_free = len(holders) == len(rows) >= min_count
        return SetList.from_lists([[]] * is_free, rows.universe), np.full(int(is_free), len(rows))
    kept = np.flatnonzero(packing.frequencies(holders.members, rows.universe) >= min_count)
    others = rows.take(np.delete(np.arange(len(rows)), columns[target])).restricted(kept)
    local = SetList.concatenate([packing.distinct(others)[0], holders.restricted(kept)], len(kept))
    job = PremiseSearch(
        local, np.flatnonzero(kept == target), min_count, max_size, needs_rows=False
    )
    Run(job, ledger := PremiseLedger(job), HERE).finish()
    found = Basis.join(ledger.found, len(kept))
    premises = found.premises.sorted()
    order = packing.lectic_order(premises.offsets, premises.members)[::-1]
    order = order[np.lexsort((premises.sizes[order], -found.counts[order]))]
    return premises.take(order).renamed(kept, rows.universe), found.counts[order]
