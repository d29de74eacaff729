"""The canonical basis by Ganter's Next Closure, on one thread and in the attributes' own order."""

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.derivation import new_trail
from fcakit.algorithms.implications import Basis, affordable
from fcakit.algorithms.index import Found, Store
from fcakit.algorithms.plan import prepare, ranking
from fcakit.data.setlist import SetList
from fcakit.engine.watch import salvaging, watch
from fcakit.kernels import next_closure
from fcakit.kernels.walk import Thresholds

TURN = 20_000  # saturations


def canonical_basis(rows: SetList, min_count: int, max_premise: int) -> Basis:
    plan = prepare(rows, min_count, as_given=True)
    width, words = len(plan.attributes), plan.words(0)
    trail, store, saturations = new_trail(plan), Store(words), 0
    state = packing.pack(
        SetList.from_lists([plan.top, np.delete(np.arange(width), plan.top)], width), words
    )

    def finished(found: Found) -> Basis:
        top = Basis.of_top(plan.attributes[plan.top], len(rows), rows.universe)
        return (
            Basis.join([top, Basis.unpacked(found, plan.attributes, rows.universe)], rows.universe)
            ._replace(saturations=saturations)
            .standardised(ranking(rows))
        )

    def share() -> float:
        """Of all sets of attributes, those that come before the current one in lectic order."""
        return float(np.sum(0.5 ** (packing.unpack(state, np.arange(width), width)[0] + 1.0)))

    with salvaging(lambda _: finished(store.since(0).take(slice(affordable())))):
        while packing.sizes_of(state)[next_closure.UNTRIED]:
            watch.advance("Searching (share of all sets)", share)
            store.make_room()
            saturations += next_closure.advance(
                trail, store.index, Thresholds(min_count, max_premise), state, max(TURN // words, 1)
            )
        return watch.aside(lambda: finished(store.since(0)))
