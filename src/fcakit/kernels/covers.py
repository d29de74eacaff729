"""Putting covers in the order of their concepts, and choosing among them."""

from fcakit.data.arrays import Ints
from fcakit.kernels.bits import at
from fcakit.kernels.compilation import kernel
from fcakit.kernels.steps import LOWER, UPPER


@kernel
def count_covers(covers: Ints, uppers: Ints, has_lower: Ints) -> None:
    for cover in range(len(covers)):
        uppers[at(covers[cover, LOWER])] += 1
        has_lower[at(covers[cover, UPPER])] = 1


@kernel
def allot_covers(uppers: Ints, nodes: Ints, offsets: Ints) -> None:
    """Where the run of each position's covers starts, and where the last one ends."""
    offsets[0] = total = 0
    for position in range(len(nodes)):
        offsets[position + 1] = total = total + uppers[at(nodes[position])]


@kernel
def file_covers(steps: Ints, positions: Ints, cursors: Ints, covers: Ints) -> None:
    """Put each cover, as positions, next in the run of its lower concept."""
    for step in range(len(steps)):
        lower = positions[at(steps[step, LOWER])]
        cover = at(cursors[at(lower)])
        cursors[at(lower)] += 1
        covers[cover, UPPER], covers[cover, LOWER] = positions[at(steps[step, UPPER])], lower


@kernel
def confident(
    covers: Ints, nodes: Ints, counts: Ints, least: float, uppers: Ints, lowers: Ints
) -> int:
    kept = 0
    for cover in range(len(covers)):
        upper, lower = at(covers[cover, UPPER]), at(covers[cover, LOWER])
        uppers[at(kept)], lowers[at(kept)] = nodes[upper], nodes[lower]
        kept += counts[lower] / counts[upper] >= least
    return kept
