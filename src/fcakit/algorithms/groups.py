"""Searching all short premises for the group whose outcome a model explains worst."""

import math
import threading
from typing import Any, NamedTuple

import numpy as np

from fcakit.algorithms import packing, significance
from fcakit.algorithms.outcomes import Model
from fcakit.data.arrays import Bools, Floats, Ints, Sets
from fcakit.data.gaps import Gaps
from fcakit.data.setlist import SetList, offsets_of
from fcakit.engine.watch import watch
from fcakit.kernels import groups
from fcakit.kernels.groups import (
    MOST_CUTS,
    RESIDUAL,
    RIDGE,
    UNIT,
    WEIGHT,
    Conditions,
    Contest,
    Court,
    Workspace,
)

# A condition costs ln(conditions), less this: neighbouring cuts are nearly one and the same test.
DISCOUNT = 1.0
# One size of premise gets so many additions to a histogram, and so many more for each row.
EFFORT, EFFORT_A_ROW = 4e8, 300
ONE_THREAD = 300_000  # additions that are not worth sharing
HISTOGRAM_CELLS = 1 << 14
TASKS_EACH = 8  # for each thread


class Group(NamedTuple):
    premise: Ints  # the numbers of its conditions
    gain: float  # its score, less its price


class Groups:
    """The conditions on some rows: items, and the cuts between the bins of ordered columns."""

    def __init__(
        self,
        items: SetList,
        codes: list[Ints],
        bins: list[int],
        longest: int,
        outcomes: int,
        gaps: Gaps | None = None,
    ) -> None:
        """`items` has those of each row, and `codes` each column's bins, with one more for missing.

        `gaps` tells in which rows each item is unknown.
        """
        self._items, self._bins = items, np.array([1, *bins], np.int64)
        self._codes = np.column_stack([np.zeros(len(items), np.uint8), *codes])
        self._firsts = items.universe + offsets_of(2 * self._bins - 2)
        self.conditions, self._outcomes = int(self._firsts[-1]), outcomes
        self.longest = min(longest, int(items.sizes.max(initial=0)) + min(MOST_CUTS, 2 * len(bins)))
        watch.reserve(self.conditions * len(items) // 4 + 16 * len(items.members))
        parts = [packing.column_bitmaps(items, np.arange(items.universe))]
        for column, number in zip(codes, bins, strict=True):
            watch.check()
            each_bin = packing.dense_bitmaps(column == np.arange(number, dtype=np.uint8)[:, None])
            parts += [np.bitwise_or.accumulate(some) for some in (each_bin[:0:-1], each_bin[:-1])]
        self._bitmaps = np.concatenate(parts)
        self._known, self._known_of = _knowledge(items, gaps, codes, bins)
        self._closed: set[int] = set()
        entries = packing.rising_order(items.members)
        self._holders, self._entries = items.owners[entries], entries
        self._ends = offsets_of(packing.frequencies(items.members, items.universe))
        self._lengths = np.bincount(items.sizes)
        self.narrowed: dict[int, int] = {}
        """For each size at which not all conditions could be tried, the fewest that were."""

    def cut_of(self, condition: int) -> tuple[int, int, bool] | None:
        """Its column, the bin that starts at it, and whether it means at least; None for an item."""
        if condition < self._items.universe:
            return None
        column = int(np.searchsorted(self._firsts, condition, "right")) - 1
        place, last = int(condition - self._firsts[column]), int(self._bins[column]) - 1
        return (
            (column - 1, last - place, True)
            if place < last
            else (column - 1, place - last + 1, False)
        )

    def opposite(self, cut: int) -> int:
        """The cut at the same place that faces the other way."""
        column = int(np.searchsorted(self._firsts, cut, "right")) - 1
        return int(self._firsts[column] + self._firsts[column + 1] - 1 - cut)

    def rows_of(self, condition: int) -> Bools:
        return np.unpackbits(
            self._bitmaps[condition].view(np.uint8), count=len(self._items), bitorder="little"
        ).view(bool)

    def close(self, column: int) -> None:
        """Try no cut of an ordered column again."""
        self._closed.add(column)

    def price(self, size: int) -> float:
        return size * (math.log(max(self.conditions, 40)) - DISCOUNT)

    def best(self, model: Model, earlier: list[Bools]) -> Group | None:
        """The admissible group with the greatest score less its price, if that is more than 0."""
        best, singles = None, np.zeros(self.conditions)
        weight = float(packing.words_of(model.sums)[:, WEIGHT].sum() / UNIT)
        for size in range(1, self.longest + 1):
            bar = self.price(size) + (best.gain if best else 0.0) + 1e-9
            contest = Contest(model.sums, weight, np.array([bar]), np.zeros(1, np.int64), singles)
            court = self._court(model, earlier, size)._replace(
                bitmaps=self._bitmaps, known_of=self._known_of
            )
            spaces = self._search(size, court, contest)
            winner = min(
                spaces, key=lambda space: (-space.score[0], space.best.tolist()), default=None
            )
            if winner is not None and winner.score[0] >= bar:
                best = Group(winner.best, float(winner.score[0]) - self.price(size))
        return best

    def p_value(
        self, model: Model, earlier: list[Bools], premise: Ints, conditions: list[Bools]
    ) -> float | None:
        """Of a premise whose conditions have these rows, corrected; None if it is not admissible."""
        bitmaps = packing.dense_bitmaps(np.array(conditions))
        court = self._court(model, earlier, len(conditions))._replace(
            bitmaps=bitmaps, known_of=self._known_of[premise]
        )
        rows = packing.take(model.sums, np.flatnonzero(np.all(conditions, axis=0)))
        total = packing.sets_of(np.einsum("ij->j", packing.words_of(rows))[None])
        chance = groups.judge(court, np.arange(len(conditions)), total, np.empty_like(bitmaps[0]))
        return (
            float(significance.p_value(chance + self._log_tests(len(conditions))))
            if chance
            else None
        )

    def _log_tests(self, size: int) -> float:
        return float(significance.log_tests(self.conditions, size, self.longest, self._outcomes))

    def _court(self, model: Model, earlier: list[Bools], size: int) -> Court:
        rows = np.array(earlier, bool).reshape(len(earlier), len(self._items))
        needed = math.log(significance.LEVEL) - self._log_tests(size)
        earned = math.log(significance.LEVEL / max(self.conditions, 5))
        return model.court._replace(
            known=self._known,
            earlier=packing.dense_bitmaps(rows),
            sizes=np.array(list(map(np.count_nonzero, rows)), np.int64),
            needed=needed,
            earned=earned,
        )

    def _search(self, size: int, court: Court, contest: Contest) -> list[Workspace]:
        is_open, columns, effort = self._within_reach(size, contest.singles)
        codes = (
            self._codes if len(columns) == len(self._bins) else self._codes.take(columns, axis=1)
        )
        conditions = Conditions(
            self._items.offsets,
            self._items.members,
            is_open,
            codes,
            self._bins[columns],
            self._firsts[columns],
            int(self._bins.max()) + 1,
        )
        items = np.column_stack([np.arange(len(is_open)), self._ends[:-1], self._ends[1:]])[is_open]
        parts = 1 if effort < ONE_THREAD else TASKS_EACH * watch.threads
        everyone = np.arange(len(codes), dtype=np.int32)
        tasks: list[tuple[Any, ...]] = [
            (self._holders, self._entries, items[part::parts].copy(), 0, 0)
            for part in range(min(parts, len(items)))
        ]
        pieces = min(parts, watch.threads) if size == 1 else len(columns) * (parts > 1)
        leading = np.array_split(np.arange(1, len(columns) * (size <= MOST_CUTS)), max(pieces, 1))
        tasks += [
            (everyone, self._entries, items[:0], int(some[0]), int(some[-1]) + 1)
            for some in leading
            if len(some)
        ]
        spaces: dict[int, Workspace] = {}

        def run(task: tuple[Any, ...]) -> None:
            if (thread := threading.get_ident()) not in spaces:
                spaces[thread] = self._workspace(size, conditions)
            groups.search(conditions, court, contest, spaces[thread], *task)

        try:
            if parts == 1:
                watch.check()
                list(map(run, tasks))
            else:
                watch.aside(
                    lambda: list(watch.map(run, tasks[::-1], "Searching for findings")), always=True
                )
        finally:
            contest.is_stopped[0] = 1
        return list(spaces.values())

    def _within_reach(self, size: int, singles: Floats) -> tuple[Bools, Ints, float]:
        """The items and columns to try: all, or if that is too much, those that score best alone."""
        items, cuts = (
            self._items.universe,
            np.append(np.ones(self._items.universe), 2 * self._bins[1:] - 2),
        )
        starts = np.append(np.arange(items), self._firsts[1:-1])
        order = np.argsort(-np.maximum.reduceat(singles, starts), kind="stable")
        order = order[~np.isin(order - items, list(self._closed))]
        crosses = np.append(np.diff(self._ends), np.zeros(len(self._bins) - 1))
        allowed = (EFFORT + EFFORT_A_ROW * len(self._items)) / max(self._outcomes / 4, 1)

        def effort(chosen: Ints) -> float:
            columns, share = chosen[chosen >= items], crosses[chosen].sum() / max(crosses.sum(), 1)
            lengths = np.arange(len(self._lengths)) * share
            additions = self._lengths @ _choices(lengths + len(columns) + bool(len(columns)), size)
            nodes = (
                min(
                    _choices(len(chosen) - len(columns), depth),
                    self._lengths @ _choices(lengths, depth),
                )
                * _choices(cuts[columns].sum(), size - depth)
                for depth in range(max(size - MOST_CUTS, 0), size)
            )
            return float(additions + sum(nodes))

        kept = len(order)
        while size > 1 and kept > size and effort(order[:kept]) > allowed:
            kept = kept * 9 // 10
        chosen = np.sort(order[:kept])
        if kept < len(order):
            self.narrowed[size] = min(
                int(cuts[chosen].sum()), self.narrowed.get(size, self.conditions)
            )
        return (
            np.isin(np.arange(items), chosen),
            np.append(0, chosen[chosen >= items] - items + 1),
            effort(chosen),
        )

    def _workspace(self, size: int, conditions: Conditions) -> Workspace:
        items, line = self._items.universe, max(HISTOGRAM_CELLS, conditions.widest)
        cells, listed = max(line, conditions.widest**3), len(self._items.members) * (size > 2)
        watch.reserve(12 * listed * max(size - 2, 0) // 4)
        return Workspace(
            premise=np.zeros(size, np.int64),
            best=np.full(size, self.conditions),
            score=np.zeros(1),
            group=np.empty_like(self._bitmaps[0]),
            histogram=packing.unset_sets(cells, 4),
            slab=packing.unset_sets(cells, 4),
            line=packing.unset_sets(line, 4),
            rows=np.empty((size, listed), np.int32),
            entries=np.empty((size, listed), np.int64),
            children=np.empty((size, items + 1, 3), np.int64),
            tallies=np.zeros(items, np.int64),
            totals=packing.blank_sets(items, 4),
            cursors=np.empty((size, 2), np.int64),
        )


def _knowledge(
    items: SetList, gaps: Gaps | None, codes: list[Ints], bins: list[int]
) -> tuple[Ints, Ints]:
    """Bitmaps of the rows where each column with gaps is known, and for each condition its own."""
    bitmaps = [packing.dense_bitmaps(np.ones((1, len(items)), bool))]

    def place_of(is_known: Bools) -> int:
        if is_known.all():
            return 0
        bitmaps.append(packing.dense_bitmaps(is_known[None]))
        return len(bitmaps) - 1

    of_items = np.zeros(items.universe, np.int64)
    if gaps is not None:
        for column in np.unique(gaps.columns).tolist():
            is_known = np.ones(len(items), bool)
            is_known[gaps.objects[column]] = False
            of_items[gaps.columns == column] = place_of(is_known)
    of_cuts = [
        np.full(2 * number - 2, place_of(column < number))
        for column, number in zip(codes, bins, strict=True)
    ]
    return np.concatenate(bitmaps), np.concatenate([of_items, *of_cuts])


def scores(model_sums: Sets, totals: Ints) -> Floats:
    """Those of groups with these sums, as the search scores them."""
    residuals, weights = totals[:, RESIDUAL] / UNIT, totals[:, WEIGHT] / UNIT
    everyone = packing.words_of(model_sums)[:, WEIGHT].sum() / UNIT
    return np.asarray(residuals**2 / (2 * (weights * (1 - weights / everyone) + RIDGE)))


def _choices(among: Any, chosen: int) -> Any:
    """The binomial coefficient, of numbers that need not be whole."""
    return np.prod(
        [np.maximum(among - each, 0.0) / (each + 1) for each in range(chosen)], axis=0
    ) * np.ones_like(among)
