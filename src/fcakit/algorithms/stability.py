"""Stability in floating point: of a whole lattice at once, or bounded concept by concept."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.concepts import ConceptTree, DualTree, has_few_concepts, list_concepts
from fcakit.algorithms.covers import all_steps
from fcakit.algorithms.extents import holders_of
from fcakit.data.arrays import Floats, Ints
from fcakit.data.setlist import SetList, places_of
from fcakit.engine.watch import salvaging, watch
from fcakit.kernels import faces, moebius
from fcakit.kernels.moebius import UNBOUNDED

ACCURACY = 1e-9
ROUNDING = 1e-12  # bounds are widened by this, for their own rounding errors
# In words read, of which a second holds some 300 million.
TOTAL_EFFORT, LEAST_EFFORT, MOST_EFFORT = 3 * 10**9, 10**5, 10**8
HALVINGS = np.append(0.5 ** np.arange(1075.0), 0.0)
ROWS_A_CROSS = 32  # a column this full is no larger as a bitmap than as a list
FEW_CONCEPTS, READ_AT_ONCE = 200, 1 << 15
# The lattice below some concepts is listed if it is small, or not so much larger than they are many.
SMALL_LATTICE, LARGER_BY, LARGEST_LATTICE = 3_000_000, 200, 20_000_000


class StabilityBounds(NamedTuple):
    """Certified bounds on stability: numbers for one concept, and arrays for several.

    Attributes
    ----------
    lower, upper
        Bounds on stability.
    log_lower, log_upper
        Bounds on log-stability.
    delta
        The Δ-measure, which is exact.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> bounds = ctx.concept(attributes="has limbs").stability_bounds()
    >>> bounds.lower, bounds.upper, bounds.exact
    (0.25, 0.25, True)
    """

    lower: Any
    upper: Any
    log_lower: Any
    log_upper: Any
    delta: Any

    @property
    def exact(self) -> Any:
        """Whether the bounds fix both values to a relative 1e-9."""
        if self.lower is self.upper and self.log_lower is self.log_upper and np.ndim(self.lower):
            return np.ones(len(self.lower), bool)
        return (self.upper <= self.lower * (1 + ACCURACY)) & (
            self.log_upper <= self.log_lower * (1 + ACCURACY)
        )

    def _as_shown(self) -> "StabilityBounds":
        """Stability is never 0, and is 1 only where Δ is infinite, though a float may round to them."""
        most = np.where(np.isfinite(self.delta), np.nextafter(1.0, 0.0), 1.0)
        least = np.where(self.exact, np.finfo(float).tiny, 0.0)
        return self._replace(
            lower=np.clip(self.lower, least, most), log_lower=np.maximum(self.log_lower, least)
        )

    def _take(self, positions: Ints) -> "StabilityBounds":
        lower = self.lower[positions]
        log_lower = self.log_lower[positions]
        delta = self.delta[positions]
        if self.lower is self.upper:  # from the transform: values, not intervals
            return StabilityBounds(lower, lower, log_lower, log_lower, delta)
        return StabilityBounds(
            lower, self.upper[positions], log_lower, self.log_upper[positions], delta
        )


class Transform:
    """The stability of all concepts, once it has been given all steps in their order."""

    def __init__(self, concepts: ConceptTree, *, extensional: bool = False) -> None:
        watch.reserve(32 * len(concepts))
        self._concepts, self._is_dual = concepts, extensional

    @functools.cached_property
    def _sums(self) -> moebius.Sums:
        """Made at the first sweep, when other threads have steps to find."""
        concepts, sums = self._concepts, moebius.Sums(np.empty((len(self._concepts), 4)), HALVINGS)
        moebius.start(sums, concepts.sizes if self._is_dual else concepts.counts, self._is_dual)
        return sums

    def sweep(self, steps: Ints) -> None:
        moebius.sweep(self._sums, steps, self._is_dual)

    def of(self, nodes: Ints) -> StabilityBounds:
        watch.reserve(32 * len(nodes))
        concepts, sums = self._concepts, self._sums
        share, logarithm, delta = np.empty((3, len(nodes)))

        def read_out(start: int) -> None:
            part = slice(start, start + READ_AT_ONCE)
            moebius.read_out(
                sums, nodes[part].astype(np.int32), share[part], logarithm[part], delta[part]
            )
            is_full = concepts.sizes[nodes[part]] == concepts.added.universe
            certain = start + np.flatnonzero(delta[part] == UNBOUNDED if self._is_dual else is_full)
            share[certain], logarithm[certain], delta[certain] = 1.0, 1.0, math.inf
            logarithm[part] = _log_stability(share[part], logarithm[part], delta[part])

        list(watch.map(read_out, range(0, len(nodes), READ_AT_ONCE), "Finding stability"))
        return StabilityBounds(share, share, logarithm, logarithm, delta)


def of_lattice(concepts: ConceptTree, nodes: Ints, *, extensional: bool = False) -> StabilityBounds:
    """The tree must hold every concept, or for extensional stability an upper set."""
    if isinstance(concepts, DualTree):
        return of_lattice(concepts.extents, concepts.kept[nodes], extensional=not extensional)
    transform = Transform(concepts, extensional=extensional)
    for steps in all_steps(concepts, rising=not extensional):
        transform.sweep(steps)
    if extensional and len(concepts) and not concepts.counts[-1]:
        # A bottom without objects has no steps; the rest share out its subsets.
        others = np.arange(len(concepts) - 1, dtype=np.int32)
        transform.sweep(np.column_stack([others, np.full_like(others, len(others))]))
    return transform.of(nodes)


def of_concepts(rows: SetList, columns: SetList, intents: SetList, counts: Ints) -> StabilityBounds:
    """From their faces or from the lattice below them. A few try the faces first, many the lattice."""
    if len(intents) > FEW_CONCEPTS:
        return _by_lattice(rows, intents, counts) or by_faces(rows, columns, intents)
    bounds = by_faces(rows, columns, intents)
    loose = np.flatnonzero(~bounds.exact)
    if len(loose):
        objects = np.unique(holders_of(rows, intents.take(loose)).members)
        exact = _by_lattice(rows.take(objects), intents.take(loose), counts[loose])
        for column, values in zip(bounds, exact or (), strict=False):
            column[loose] = values
    return bounds


def _by_lattice(rows: SetList, intents: SetList, counts: Ints) -> StabilityBounds | None:
    most = min(max(SMALL_LATTICE, LARGER_BY * len(intents)), LARGEST_LATTICE)
    if not has_few_concepts(rows, most):
        return None
    with salvaging(lambda _: None):
        concepts = list_concepts(rows, 0)
    rivals = np.flatnonzero(np.isin(concepts.counts, counts))
    _, places = packing.distinct(
        SetList.concatenate([concepts.intents(rivals), intents.sorted()], rows.universe)
    )
    return of_lattice(concepts, rivals[places[len(rivals) :]])


def by_faces(
    rows: SetList, columns: SetList, intents: SetList, effort: int | None = None
) -> StabilityBounds:
    """In time that is bounded for each concept; by default, less the more concepts there are."""
    if effort is None:
        effort = min(max(TOTAL_EFFORT // max(len(intents), 1), LEAST_EFFORT), MOST_EFFORT)
    context = _incidence(rows, columns, intents)
    watch.reserve(160 * len(intents))
    unsure = np.flatnonzero(intents.sizes < rows.universe)
    batch = max(
        1, min(MOST_EFFORT // (effort + len(rows.members) + 1), len(unsure) // (4 * watch.threads))
    )

    def bound(start: int) -> Floats:
        part = intents.take(unsure[start : start + batch])
        results = np.tile([0.0, 1.0, 1.0, math.inf, 0.0], (len(part), 1))
        faces.bound_stabilities(
            context, *_scratch(rows), part.offsets, part.members, effort, results
        )
        return results

    results = np.tile([1.0, 1.0, 1.0, 1.0, math.inf], (len(intents), 1))
    results[unsure] = np.concatenate(
        [results[:0], *watch.map(bound, range(0, len(unsure), batch), "Bounding stability")]
    )
    low, high, loss_low, loss_high, delta = results.T
    values = StabilityBounds(
        low,
        high,
        _log_stability(low, loss_high, delta),
        _log_stability(high, loss_low, delta),
        delta.copy(),
    )
    margin = np.where(values.exact, 0.0, ROUNDING)
    return values._replace(
        lower=low * (1 - margin),
        upper=np.minimum(high * (1 + margin), 1.0),
        log_lower=values.log_lower * (1 - margin),
        log_upper=values.log_upper * (1 + margin),
    )


def _incidence(rows: SetList, columns: SetList, intents: SetList) -> faces.Incidence:
    is_used = packing.frequencies(intents.members, rows.universe) > 0
    dense = np.flatnonzero(is_used & (ROWS_A_CROSS * columns.sizes >= len(rows)))
    words = len(rows) // 64 + 1
    bitmaps = packing.words_of(packing.pack(columns, words, None, dense))
    return faces.Incidence(
        rows.offsets,
        rows.members,
        columns.offsets,
        columns.members,
        np.vstack([np.full(words, -1), bitmaps]),
        places_of(dense, rows.universe) + 1,
    )


def _scratch(rows: SetList) -> tuple[faces.Census, faces.Recursion]:
    attributes, words, depths = rows.universe + 1, len(rows) // 64 + 1, faces.DEPTHS + 1
    census = faces.Census(np.empty(len(rows) + 1, np.int32), *np.zeros((3, attributes), np.int32))
    listed, sizes = np.empty((2, (depths + 1) * attributes), np.int32)
    remaining, seen = np.empty((2, depths * words), np.int64)
    return census, faces.Recursion(
        bits=np.empty(attributes * words, np.int64),
        faces=listed,
        sizes=sizes,
        spans=np.empty((depths, 3), np.int64),
        chances=np.empty((depths, 3)),
        remaining=remaining,
        seen=seen,
        effort=np.empty(1, np.int64),
    )


def _log_stability(share: Floats, loss: Floats, delta: Floats) -> Floats:
    """From whichever of σ and 1 - σ is the smaller, and so the more accurate."""
    logarithm = delta - np.log2(loss)
    small = np.flatnonzero(share < 0.25)
    logarithm[small] = -np.log1p(-share[small]) / math.log(2)
    return logarithm
