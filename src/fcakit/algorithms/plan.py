"""A context made ready for a search: attributes ranked, rows packed, sorted and merged."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fcakit.algorithms import packing
from fcakit.data.arrays import Ints, Sets
from fcakit.data.setlist import SetList, places_of
from fcakit.engine.watch import watch
from fcakit.kernels import setlists, slicing
from fcakit.kernels.tables import Tables

WIDE = 1024  # with more frequent attributes than this, the context is cut into slices
SLICE_WIDTH = LONG_ROW = 512
SCAN_ROWS = 32
KEY_WIDTH = 64  # rows are first sorted by one word, of their last attributes
FULL_SORT_WIDTH = 256  # wider rows are sparse, and their last 64 attributes order them well enough


class Slice(NamedTuple):
    """The attributes that the concepts in a range of top branches can have."""

    ranks: Ints  # rising; an attribute's place here is its number inside the slice
    first: int
    stop: int


class Packed(NamedTuple):
    """The distinct rows of a slice, as bits."""

    rows: Sets
    weights: Ints
    top: Sets  # one set: what all objects share
    width: int

    def tables(self, room: int, depths: int) -> Tables:
        """Space for so many rows of conditional tables, starting with these."""
        words, length = self.rows.itemsize // 8, len(self.rows)
        watch.reserve(room * 16 * words)
        columns = np.empty((room // 64 + depths + 1) * self.width, np.int64)
        tables = Tables(
            packing.unset_sets(room, words),
            np.empty(room, np.int32),
            columns,
            self.width,
            SCAN_ROWS,
        )
        packing.words_of(tables.rows)[:length] = packing.words_of(self.rows)
        tables.weights[:length] = self.weights
        return tables


@dataclass(frozen=True)
class Plan:
    """The frequent attributes ranked by rising support, and the slices that cover the search."""

    min_count: int
    attributes: Ints  # by rank
    top: Ints  # the ranks of the attributes that all objects share
    slices: list[Slice]  # in the order of the walk
    rows: SetList
    ranks: Ints  # for each member of a row, its rank or -1
    row_order: Ints
    columns: SetList | None  # of a plan with several slices: the rows that have each rank

    def words(self, number: int) -> int:
        least = 0 if self.columns is None else SLICE_WIDTH
        return packing.words_for(max(least, len(self.slices[number].ranks)))

    def packed(self, number: int) -> Packed:
        return self._whole if self.columns is None else self._pack(number)

    @functools.cached_property
    def _whole(self) -> Packed:
        return self._pack(0)

    def _pack(self, number: int) -> Packed:
        ranks, first, stop = self.slices[number]
        places = np.append(places_of(ranks, len(self.attributes)), np.int32(-1))
        words = self.words(number)
        chosen = self.row_order
        if self.columns is not None:
            start, end = self.columns.offsets[[ranks[first], ranks[stop - 1] + 1]]
            uses = packing.frequencies(self.columns.members[start:end], len(self.rows))
            chosen = np.flatnonzero(uses > 0)
        watch.reserve(len(chosen) * 24 * words)
        packed = packing.words_of(packing.pack(self.rows, words, places[self.ranks], chosen))
        order: Ints = np.arange(len(packed))
        if KEY_WIDTH < len(ranks) <= FULL_SORT_WIDTH and self.columns is None:
            last_word_first = np.ascontiguousarray(packed[:, ::-1]).view(np.uint64).reshape(-1)
            order = packing.lectic_order(np.arange(len(packed) + 1) * words, last_word_first)
        rows, weights = packing.unset_sets(len(packed), words), np.zeros(len(packed), np.int32)
        distinct = setlists.merge_repeats(packed, order, packing.words_of(rows), weights)
        top = packing.pack(SetList.from_lists([self.top], len(places)), words, places)
        return Packed(rows[:distinct], weights[:distinct], top, len(ranks))


def ranking(rows: SetList) -> Ints:
    """All attributes by rising support. Its lectic order breaks ties in every result."""
    return np.argsort(packing.frequencies(rows.members, rows.universe), kind="stable")


def prepare(
    rows: SetList,
    min_count: int,
    *,
    as_given: bool = False,
    is_whole: bool = False,
    cuts_dense: bool = False,
) -> Plan:
    """With `as_given`, the attributes keep their own order. With that or `is_whole`, there is one slice.

    With `cuts_dense`, a wide context is cut even where its rows are too long for that to pay.
    """
    watch.reserve(40 * len(rows))
    supports = packing.frequencies(rows.members, rows.universe)
    attributes = np.arange(rows.universe) if as_given else np.argsort(supports, kind="stable")
    attributes = attributes[supports[attributes] >= min_count]
    width = len(attributes)
    ranks = places_of(attributes, rows.universe)
    top = np.flatnonzero(supports[attributes] == len(rows))
    last_places = np.maximum(ranks - max(width - 64, 0), -1)
    keys = packing.pack(rows, 1, last_places).view(np.int64)
    row_order = np.argsort(~keys.view(np.uint64))
    slices, columns = [Slice(np.arange(width), 0, width)], None
    is_wide = width > max(WIDE, len(top)) and min_count and not (as_given or is_whole)
    if is_wide and (cuts_dense or width > packing.MAX_WIDTH or _is_sparse(rows, attributes)):
        watch.reserve(24 * len(rows.members))
        rows = packing.gather(rows, row_order, ranks, width)
        rows = rows.keep(rows.members >= 0)
        ranks, columns = np.arange(width, dtype=np.int32), rows.transposed()
        sparse = slicing.Sparse(
            rows.offsets, rows.members, columns.offsets, columns.members, keys[row_order]
        )
        slices = _cut(sparse, width - len(top), min_count)
    else:
        packing.words_for(width)
    return Plan(min_count, attributes, top, slices, rows, ranks, row_order, columns)


def _is_sparse(rows: SetList, frequent: Ints) -> bool:
    """Whether the usual cross lies in a row that a slice can hold."""
    lengths = rows.sizes if rows.sizes.max() <= LONG_ROW else rows.overlaps(frequent)
    return bool(np.square(lengths, dtype=float).sum() <= LONG_ROW * lengths.sum())


def _cut(context: slicing.Sparse, stop: int, min_count: int) -> list[Slice]:
    width = len(context.column_offsets) - 1
    counters = slicing.Counters(*np.zeros((4, width + 1), np.int32))
    attributes = np.empty(width, np.int64)
    slices = []
    while stop:
        watch.advance("Planning", lambda: 1 - stop / width)  # noqa: B023
        first, listed = slicing.gather_slice(
            context, counters, stop, min_count, SLICE_WIDTH, attributes
        )
        packing.words_for(listed)
        ranks = np.sort(attributes[:listed])
        start = int(np.searchsorted(ranks, first))
        slices.append(Slice(ranks, start, start + stop - first))
        stop = first
    return slices
