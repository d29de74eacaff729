"""Stumme's basis relative to background knowledge, from the canonical basis."""

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.index import Found, Store
from fcakit.data.arrays import Ints, Sets
from fcakit.data.setlist import SetList, places_of
from fcakit.engine.watch import watch
from fcakit.kernels.propagation import close_all


def relative_basis(
    basis: Basis, premises: SetList, conclusions: SetList, max_premise: int
) -> Basis:
    """The background must hold in the data. An empty conclusion of it means every attribute."""
    universe = premises.universe
    is_used = (
        sum(
            packing.frequencies(sets.members, universe)
            for sets in (*basis[:2], premises, conclusions)
        )
        > 0
    )
    used = np.union1d(
        np.flatnonzero(is_used), np.flatnonzero(~is_used)[:1]
    )  # one stands for all the rest
    words, places = packing.words_for(len(used)), places_of(used, universe)
    everything = packing.pack(SetList.whole(len(used)), words)

    def packed(left: SetList, right: SetList) -> tuple[Sets, Ints]:
        gains = packing.words_of(packing.pack(right, words, places))
        gains[right.sizes == 0] = packing.words_of(everything)
        return packing.pack(left, words, places), gains

    def found(sets: Sets, gains: Ints, counts: Ints) -> Found:
        made = Found(sets, packing.without(packing.sets_of(gains), sets), counts.astype(np.int32))
        return made.take(packing.sizes_of(made.gains) > 0)

    store = Store(words)
    store.extend(
        found(*packed(premises, conclusions), np.full(len(premises), np.iinfo(np.int32).max))
    )
    known, (sets, gains) = len(store), packed(*basis[:2])
    # Once they respect the background, no premise can be merged with one of its own.
    watch.in_batches(len(sets), lambda part: close_all(store.index, sets[part], everything))
    store.extend(found(sets, gains, basis.counts))
    kept = Basis.unpacked(store.minimised(np.arange(known, len(store)), known), used, universe)
    return kept._replace(saturations=basis.saturations + len(sets)).arranged(
        np.arange(universe), universe, max_premise
    )
