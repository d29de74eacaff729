"""The fast Möbius transform that gives every concept its stability."""

from typing import NamedTuple

from fcakit.data.arrays import Floats, Ints
from fcakit.kernels.bits import at
from fcakit.kernels.compilation import kernel
from fcakit.kernels.steps import LOWER, UPPER

SHARE, LOSS, DELTA, SIZE = range(4)
UNBOUNDED = 2.0**40


class Sums(NamedTuple):
    """One row a concept. 1 - `SHARE` is summed on its own, as `LOSS` · 2^-`DELTA`, for accuracy."""

    rows: Floats
    halvings: Floats  # 2^-i, ending in 0


@kernel
def start(sums: Sums, sizes: Ints, is_dual: bool) -> None:
    """Each set has all its subsets; but of objects, the empty one belongs to the bottom."""
    rows, halvings = sums
    for each in range(len(sizes)):
        size = rows[each, SIZE] = sizes[each]
        rows[each, SHARE] = 1.0 if is_dual else 1 - halvings[min(size, len(halvings) - 1)]
        rows[each, LOSS], rows[each, DELTA] = (0.0, UNBOUNDED) if is_dual else (1.0, float(size))


@kernel
def sweep(sums: Sums, steps: Ints, is_dual: bool) -> None:
    """For each step, take from the larger set's share the subsets that lie in the smaller set.

    Extents are swept from the last step to the first, and dually intents from the first.
    """
    rows, halvings, tiny = sums.rows, sums.halvings, len(sums.halvings) - 1
    for each in range(len(steps)):
        step = at(each if is_dual else len(steps) - 1 - each)
        upper, lower = at(steps[step, UPPER]), at(steps[step, LOWER])
        target, source = (lower, upper) if is_dual else (upper, lower)
        lost, delta = int(rows[target, SIZE] - rows[source, SIZE]), int(rows[target, DELTA])
        least = min(lost, delta)
        part = rows[source, SHARE] * halvings[at(min(lost - least, tiny))]
        rows[target, LOSS] = rows[target, LOSS] * halvings[at(min(delta - least, tiny))] + part
        rows[target, SHARE] -= part * halvings[at(min(least, tiny))]
        rows[target, DELTA] = least


@kernel
def read_out(sums: Sums, nodes: Ints, shares: Floats, losses: Floats, deltas: Floats) -> None:
    for each in range(len(nodes)):
        row = at(nodes[each])
        shares[each], losses[each] = sums.rows[row, SHARE], sums.rows[row, LOSS]
        deltas[each] = sums.rows[row, DELTA]
