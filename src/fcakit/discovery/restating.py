"""Columns that say the same as another, and so would crowd out everything else."""

from collections import defaultdict

import numpy as np

from fcakit.data.arrays import Bools, Floats, Ints
from fcakit.discovery.terms import Terms, ranks_of
from fcakit.scaling.conditions import points_of

SAMPLE = 20_000
SLIPS = 0.01  # of the rows that always guessing the commonest value gets wrong
ROWS_A_VALUE = 4
LEAST_ROWS = 20  # in fewer, columns agree by chance
SAME_ORDER = 0.999  # correlation of ranks
NARROW_GAP = 0.1  # in standard deviations: wider, and the classes are apart by nature


def of_target(terms: Terms, rows: Ints, target: Ints | Floats, own: int) -> list[int]:
    """The columns that merely restate the classes or numbers that these rows have."""
    chosen = np.sort(np.random.default_rng(0).permutation(len(rows))[:SAMPLE])
    rows, target, ordered = rows[chosen], target[chosen], terms.ordered()
    if len(rows) < LEAST_ROWS:
        return []
    found, values = [], terms.origin.values
    if not values.keys() >= set(terms.columns):  # items, each of which is a column of its own
        held = terms.table.rows.take(rows)
        twins = _twins(held.members, target[held.owners], target, terms.column_of, own)
        found = [place for place in twins if terms.columns[place] not in values]
    for place, name in enumerate(terms.columns):
        if place != own and name in values:
            column = values[name]._replace(codes=values[name].codes[rows])
            points = points_of(column) if name in ordered else None
            if _restates(ranks_of(column), points, target):
                found.append(place)
    return found


def alike(terms: Terms) -> list[list[str]]:
    """Sets of columns each of which determines the others."""
    by_pattern = defaultdict(list)
    for name, column in terms.origin.values.items():
        ranks = ranks_of(column) + 1
        _, firsts, counts = np.unique(ranks[:SAMPLE], return_index=True, return_counts=True)
        if len(ranks) < LEAST_ROWS or len(ranks[:SAMPLE]) - counts.max() < LEAST_ROWS / 2:
            continue
        if len(firsts) * ROWS_A_VALUE <= len(ranks[:SAMPLE]):  # name each value by its first row
            names = np.zeros(ranks.max() + 1, np.int32)
            names[ranks[::-1]] = np.arange(len(ranks))[::-1]
            by_pattern[hash(names[ranks].tobytes())].append(name)
        else:  # nearly all differ, so only the same or the opposite order is no chance
            turned = np.where(ranks > 0, ranks.max() + 1 - ranks, 0).astype(ranks.dtype)
            by_pattern[min(hash(ranks.tobytes()), hash(turned.tobytes()))].append(name)
    return [names for names in by_pattern.values() if len(names) > 1]


def _twins(
    members: Ints, classes: Ints | Floats, target: Ints | Floats, column_of: Ints, own: int
) -> list[int]:
    """Attributes that all rows of one of two classes have, and no others."""
    width, positives = len(column_of), target.sum()
    both, covered = np.bincount(members, classes, width), np.bincount(members, minlength=width)
    slips = np.minimum(wrong := covered + positives - 2 * both, len(target) - wrong)
    is_twin: Bools = slips <= SLIPS * min(positives, len(target) - positives)
    return sorted(set(column_of[is_twin].tolist()) - {own})


def _restates(ranks: Ints, points: Floats | None, target: Ints | Floats) -> bool:
    is_known = ranks >= 0
    if is_known.mean() < 0.9:
        return False
    ranks, target = ranks[is_known], target[is_known]
    values = len(np.unique(ranks))
    if values < 2 or np.ptp(target) == 0:
        return False
    if target.dtype.kind == "f":
        if (
            points is not None
            and abs(np.corrcoef(ranks, np.unique(target, return_inverse=True)[1])[0, 1])
            >= SAME_ORDER
        ):
            return True
        return values * ROWS_A_VALUE <= len(ranks) and _are_ranges(ranks, target)
    classes = target.astype(np.int64)
    if points is not None and values * ROWS_A_VALUE**2 > len(ranks):
        return _are_ranges(classes, points[is_known])
    cells, counts = np.unique(ranks.astype(np.int64) * len(ranks) + classes, return_counts=True)
    right = np.maximum.reduceat(
        counts, np.flatnonzero(np.diff(cells // len(ranks), prepend=-1))
    ).sum()
    allowed = SLIPS * (len(ranks) - np.bincount(classes).max())
    return bool(values * ROWS_A_VALUE <= len(ranks) and len(ranks) - right <= allowed)


def _are_ranges(classes: Ints, points: Floats | Ints) -> bool:
    """Whether the classes were cut from the numbers: each is one range, and the ranges touch."""
    order = np.lexsort((classes, points))
    borders = np.flatnonzero(np.diff(classes[order]))
    gaps = np.diff(points[order])[borders]
    steps = np.diff(np.unique(points))
    narrow = max(NARROW_GAP * points.std(), float(np.median(steps)))
    return len(borders) == len(np.unique(classes)) - 1 and bool(
        np.all((gaps > 0) & (gaps <= narrow))
    )
