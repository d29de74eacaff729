"""The minimal premises that imply one attribute."""

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.extents import counts_of
from fcakit.algorithms.generators import frequent_transversals
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList
from fcakit.engine.watch import watch


def minimal_premises(
    rows: SetList, columns: SetList, target: int, min_count: int, max_size: int
) -> tuple[SetList, Ints]:
    """With their counts: most supported first, then shortest.

    A premise implies the target if each object without the target lacks a part of it.
    """
    holders = rows.take(columns[target])
    others, _ = packing.distinct(rows.take(np.delete(np.arange(len(rows)), columns[target])))
    is_frequent = packing.frequencies(holders.members, rows.universe) >= min_count
    candidates = np.flatnonzero(is_frequent & (np.arange(rows.universe) != target))
    found = SetList.from_lists([], len(candidates))
    if len(holders) >= min_count:
        against, supporting = (
            part.restricted(candidates).transposed() for part in (others, holders)
        )
        found = frequent_transversals(against, supporting, min_count, max_size)
    watch.reserve(48 * (len(found.members) + len(found)))
    found = found.sorted()
    order = packing.lectic_order(found.offsets, found.members)[::-1]
    premises = found.take(order).renamed(candidates, rows.universe)
    counts = counts_of(holders, premises)
    order = np.lexsort((premises.sizes, -counts))
    return premises.take(order), counts[order]
