"""Fisher's exact test, one-sided."""

import math

from fcakit.data.arrays import Floats, Ints
from fcakit.kernels.bits import at
from fcakit.kernels.compilation import inlined, kernel


@inlined
def _log_choices(factorials: Floats, among: int, chosen: int) -> float:
    return factorials[at(among)] - factorials[at(chosen)] - factorials[at(among - chosen)]


@inlined
def log_fisher(factorials: Floats, both: int, covered: int, holders: int, objects: int) -> float:
    """The log of the chance that `covered` objects, drawn at random, have at least `both` holders.

    `factorials` holds logarithms. The tail that leads away from the mean is summed, as it ends soon.
    """
    if both <= max(0, covered + holders - objects):
        return 0.0
    is_upper = both * objects > covered * holders
    if not is_upper:
        both, holders = covered - both + 1, objects - holders
    first = _log_choices(factorials, holders, both) - _log_choices(factorials, objects, covered)
    first += _log_choices(factorials, objects - holders, covered - both)
    total = term = 1.0
    while term > 1e-13 * total:
        term *= (covered - both) * (holders - both)
        both += 1
        term /= both * (objects - covered - holders + both)
        total += term
    tail = min(first + math.log(total), 0.0)
    return tail if is_upper else math.log(max(1 - math.exp(tail), 1e-300))


@kernel
def log_fishers(factorials: Floats, counts: Ints, logarithms: Floats) -> None:
    for each in range(len(logarithms)):
        both, covered, holders, objects = (
            counts[each, 0],
            counts[each, 1],
            counts[each, 2],
            counts[each, 3],
        )
        logarithms[each] = log_fisher(factorials, both, covered, holders, objects)
