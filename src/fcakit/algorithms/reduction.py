"""Which rows of a context the lattice can do without."""

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.extents import holders_of
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList

BATCH = 512


def first_of_each(rows: SetList) -> Ints:
    """The positions of the rows that repeat no earlier one."""
    return np.unique(packing.distinct(rows)[1], return_index=True)[1]


def irreducible(rows: SetList) -> Ints:
    """Among distinct rows, those that are not the intersection of the rows that strictly hold them."""
    sizes, kept = rows.sizes, []
    for start in range(0, len(rows), BATCH):
        supersets = holders_of(rows, rows.part(start, start + BATCH))
        for each, row in enumerate(range(start, start + len(supersets))):
            larger = supersets[each][supersets[each] != row]
            shared = len(rows.common(larger)) if len(larger) else rows.universe
            if shared > sizes[row]:
                kept.append(row)
    return np.array(kept, np.int64)
