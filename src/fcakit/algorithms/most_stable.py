"""The k most stable concepts, without the lattice. Log-stability is at most the Δ-measure."""

import math
from typing import NamedTuple

import numpy as np

from fcakit.algorithms import packing, stability
from fcakit.algorithms.concepts import standard_order
from fcakit.algorithms.stability import StabilityBounds
from fcakit.data.arrays import Floats, Ints
from fcakit.data.setlist import SetList
from fcakit.engine.watch import watch
from fcakit.kernels import robust

TURN = 50_000_000  # words read
ROOM = 1 << 14
LOWERING = 0.8
DIGITS = 9  # log-stabilities that agree to so many places are tied
FIRST_EFFORT = 10**6


class Ranking(NamedTuple):
    intents: SetList
    counts: Ints
    bounds: StabilityBounds
    is_certain: bool  # false if bounds that overlap leave the choice or the order open


def most_stable(rows: SetList, columns: SetList, k: int, min_count: int) -> Ranking:
    """Lower a threshold on Δ until k concepts beat all that lie under it."""
    min_count, threshold, bar = max(min_count, 1), len(rows) + 1, 0.0
    while True:
        threshold = max(1, int(threshold * LOWERING), math.ceil(bar))
        intents, counts, ceilings = _robust_concepts(rows, columns, threshold, min_count)
        if len(counts) < k and threshold > 1:
            continue
        chosen, bounds = _contenders(rows, columns, intents, ceilings, k)
        bar = _bar(bounds.log_lower, k)
        if threshold == 1 or bar > threshold - 1:
            return _ranked(rows, columns, intents.take(chosen), counts[chosen], bounds, k)


def _bar(log_stabilities: Floats, k: int) -> float:
    """What a concept must reach to have a chance of a place among the first k."""
    if len(log_stabilities) < k:
        return 0.0
    return float(np.partition(log_stabilities, -k)[-k]) - 10.0 ** (1 - DIGITS)


def _contenders(
    rows: SetList, columns: SetList, intents: SetList, ceilings: Floats, k: int
) -> tuple[Ints, StabilityBounds]:
    """Bound concepts by falling ceiling, for as long as they can still matter."""
    order = np.argsort(-ceilings, kind="stable")
    parts = [stability.by_faces(rows, columns, intents.take(order[:k]), FIRST_EFFORT)]
    done = len(parts[0].lower)
    while True:
        bounds = StabilityBounds._make(map(np.concatenate, zip(*parts, strict=True)))
        bar = _bar(bounds.log_lower, k)
        following = order[done : 2 * done]
        following = following[ceilings[following] >= bar]
        if not len(following):
            kept = np.flatnonzero(bounds.log_upper >= bar)
            return order[kept], bounds._take(kept)
        parts.append(stability.by_faces(rows, columns, intents.take(following), FIRST_EFFORT))
        done += len(following)


def _ranked(
    rows: SetList, columns: SetList, intents: SetList, counts: Ints, bounds: StabilityBounds, k: int
) -> Ranking:
    loose = np.flatnonzero(~bounds.exact)
    for column, tighter in zip(
        bounds,
        stability.of_concepts(rows, columns, intents.take(loose), counts[loose]),
        strict=True,
    ):
        column[loose] = tighter
    order, is_certain = by_stability(bounds, standard_order(rows, intents, counts), k)
    return Ranking(intents.take(order), counts[order], bounds._take(order), is_certain)


def by_stability(bounds: StabilityBounds, order: Ints, k: int) -> tuple[Ints, bool]:
    """The first k by falling log-stability, ties in the given order, and whether that is certain."""
    order = order[np.argsort(-bounds.log_lower[order].round(DIGITS), kind="stable")]
    ranked = bounds._take(order)
    highest = np.where(ranked.exact, ranked.log_lower, ranked.log_upper).round(DIGITS)
    best_later = np.maximum.accumulate(highest[::-1])[::-1][1 : k + 1]
    return order[:k], bool(np.all(best_later <= ranked.log_lower[: len(best_later)].round(DIGITS)))


def _robust_concepts(
    rows: SetList, columns: SetList, min_delta: int, min_count: int
) -> tuple[SetList, Ints, Floats]:
    """The frequent concepts whose Δ may reach the threshold, with their counts and ceilings."""
    floor, supports = max(min_delta, min_count), columns.sizes
    frequent = np.argsort(-supports, kind="stable")[: np.count_nonzero(supports >= floor)]
    descent = _descent(rows, columns.take(frequent))
    hits = robust.Hits(
        np.empty(ROOM),
        np.empty(ROOM, np.int64),
        np.zeros(ROOM + 1, np.int64),
        np.empty(16 * ROOM + len(descent.intent), np.int32),
    )
    names, parts, ceilings = np.append(-1, frequent), [], [np.zeros(0)]
    counts: list[Ints] = [np.zeros(0, np.int64)]
    while len(rows) >= floor and descent.state[robust.DEPTH] >= 0:
        watch.advance(
            f"Searching for Δ ≥ {min_delta:,}",
            lambda: descent.nodes[1, robust.NEXT] / max(descent.nodes[1, robust.END], 1),
        )
        robust.descend(descent, hits, min_delta, floor, TURN)
        found = descent.state[robust.FOUND]
        sets = SetList(
            hits.offsets[: found + 1].copy(), hits.members[: hits.offsets[found]], len(names)
        )
        parts.append(sets.renamed(names, rows.universe))
        counts.append(hits.counts[:found].copy())
        ceilings.append(np.where(parts[-1].sizes == rows.universe, math.inf, hits.ceilings[:found]))
    full_rows = np.count_nonzero(rows.sizes == rows.universe)
    if min_count <= full_rows < floor:  # the bottom has no neighbour to lose objects to
        parts.append(SetList.whole(rows.universe))
        counts.append(np.array([full_rows]))
        ceilings.append(np.array([math.inf]))
    return (
        SetList.concatenate(parts, rows.universe),
        np.concatenate(counts),
        np.concatenate(ceilings),
    )


def _descent(rows: SetList, columns: SetList) -> robust.Descent:
    """A made-up first attribute that every object has leads from depth 0 to the top concept."""
    everyone = SetList.whole(len(rows))
    columns = SetList.concatenate([everyone, columns], len(rows))
    watch.reserve(len(columns) * len(rows) // 8)
    bits, width = packing.bitmaps(columns), len(columns)
    depths = min(width, int(rows.sizes.max(initial=0)), len(rows)) + 4
    places, extents = np.empty((2, depths, bits.shape[1] + 1), np.int64)
    attributes, counts = np.empty((2, depths, width), np.int64)
    places[0, :-1], extents[0, :-1] = np.arange(bits.shape[1]), bits[0]
    attributes[0], counts[0] = np.arange(width), columns.sizes
    nodes = np.zeros((depths, 5), np.int64)
    nodes[0] = len(rows), bits.shape[1], 0, width, 0
    return robust.Descent(
        bits,
        places,
        extents,
        attributes,
        counts,
        nodes,
        np.empty(width, np.int64),
        np.zeros(2, np.int64),
    )
