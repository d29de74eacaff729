"""The fast Möbius transform that gives every concept its stability."""

from typing import NamedTuple

from fcakit.data.arrays import Floats, Ints
from fcakit.kernels.bits import at
from fcakit.kernels.compilation import kernel

SHARE, LOSS, DELTA, SIZE = range(4)


class Sums(NamedTuple):
    """One row a concept. 1 - `SHARE` is summed on its own, as `LOSS` · 2^-`DELTA`, for accuracy."""

    rows: Floats
    halvings: Floats  # 2^-i, ending in 0


@kernel
def sweep(sums: Sums, larger: Ints, smaller: Ints) -> None:
    """For each step, take from the larger set's share the subsets that lie in the smaller set."""
    rows, halvings, tiny = sums.rows, sums.halvings, len(sums.halvings) - 1
    for step in range(len(larger)):
        target, source = at(larger[step]), at(smaller[step])
        lost, delta = int(rows[target, SIZE] - rows[source, SIZE]), int(rows[target, DELTA])
        least = min(lost, delta)
        rows[target, SHARE] -= rows[source, SHARE] * halvings[at(min(lost, tiny))]
        rows[target, LOSS] *= halvings[at(min(delta - least, tiny))]
        rows[target, LOSS] += rows[source, SHARE] * halvings[at(min(lost - least, tiny))]
        rows[target, DELTA] = least
