"""Ganter's Next Closure, with the savings of Bazhanov and Obiedkov (2014).

A saturation stops at the first attribute that disqualifies it. After a pseudo-intent the search
jumps to its closure, or past every set that would contain that closure.
"""

from fcakit.data.arrays import Sets
from fcakit.kernels.bits import before, get, last, nothing, only, put, size, up_to
from fcakit.kernels.compilation import kernel
from fcakit.kernels.derivation import OBJECTS, Trail, descend
from fcakit.kernels.propagation import Index, is_full, remember, saturate
from fcakit.kernels.walk import Thresholds

INTENT, UNTRIED = range(2)  # places in the state


@kernel
def advance(trail: Trail, index: Index, thresholds: Thresholds, state: Sets, most: int) -> int:
    """Go on from the state for at most so many saturations. Returns how many were made."""
    intent, untried, top = get(state, INTENT), get(state, UNTRIED), get(trail.intents, 0)
    everything, saturations = up_to(top, trail.tables.width), 0
    while bool(untried) and saturations < most and not is_full(index):
        attribute = last(untried)
        untried -= only(top, attribute)
        prefix = (intent & before(top, attribute)) | top
        earlier = before(top, attribute) - prefix
        candidate = prefix | only(top, attribute)
        candidate = saturate(index, nothing(state), candidate, everything, 0, earlier, attribute)
        saturations += 1
        if candidate & earlier or size(candidate) > thresholds.max_size:
            continue
        depth = descend(trail, candidate)
        closure, count = get(trail.intents, depth), trail.nodes[depth, OBJECTS]
        if count < thresholds.min_count:
            continue
        if closure != candidate:
            remember(index, candidate, closure - candidate, count)
        if not closure & earlier:
            intent, untried = closure, everything - closure
    put(state, INTENT, intent)
    put(state, UNTRIED, untried)
    return saturations
