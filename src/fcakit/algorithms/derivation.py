"""What the level-wise method and Next Closure need to close sets in the context."""

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.plan import Plan
from fcakit.kernels.derivation import Trail, start_trail


def new_trail(plan: Plan) -> Trail:
    """For a plan of one slice."""
    packed = plan.packed(0)
    rows = len(packed.rows)
    depths = min(rows, int(packing.sizes_of(packed.rows).max(initial=0))) + 3
    tables = packed.tables((rows + 1) * depths, depths)
    intents = packing.unset_sets(depths, plan.words(0))
    trail = Trail(tables, intents, np.zeros((depths, 4), np.int64), np.zeros(1, np.int64))
    start_trail(trail, rows, len(plan.rows), packed.top)
    return trail
