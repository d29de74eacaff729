"""One level of Bazin and Ganascia's walk through the intents and pseudo-intents, by size."""

from typing import NamedTuple

from fcakit.data.arrays import Ints, Sets
from fcakit.kernels.bits import Bits, at, before, get, last, nothing, only, put, size, up_to, when
from fcakit.kernels.compilation import inlined, kernel
from fcakit.kernels.derivation import Trail, descend, span_at
from fcakit.kernels.propagation import Index, saturate
from fcakit.kernels.tables import Span, index_columns, select
from fcakit.kernels.walk import Thresholds


class Candidates(NamedTuple):
    """Sets A ⊕ i, saturated as far as the smaller pseudo-intents found so far allow."""

    sets: Sets
    closures: Sets
    to_try: Sets  # the attributes with which the closure may have successors
    counts: Ints
    generators: Ints  # i; a set that gains an attribute before it is another set's successor


@inlined
def _settle(
    index: Index,
    thresholds: Thresholds,
    candidates: Candidates,
    place: int,
    closed: Bits,
    topic: int,
) -> bool:
    """Saturate a candidate in place. Returns whether it is still one."""
    current, closure = get(candidates.sets, place), get(candidates.closures, place)
    count = candidates.counts[at(place)]
    earlier = before(current, candidates.generators[at(place)]) - current
    if current != closure:
        current = saturate(index, closed, current, closure, count, earlier, topic)
        put(candidates.sets, place, current)
    return (
        not current & earlier
        and size(current) <= thresholds.max_size
        and (count > 0 or current != closure)
    )


@kernel
def resettle(index: Index, thresholds: Thresholds, candidates: Candidates, kept: Ints) -> None:
    """Saturate again the candidates whose level has come, since smaller premises have appeared."""
    for each in range(len(kept)):
        kept[each] = _settle(
            index,
            thresholds,
            candidates,
            each,
            nothing(candidates.sets),
            candidates.generators[each],
        )


@kernel
def successors(
    trail: Trail, index: Index, thresholds: Thresholds, intents: Candidates, found: Candidates
) -> tuple[int, int]:
    """Make A ⊕ i for each intent A. Returns how many are kept, and how many were saturated."""
    tables, kept, saturations = trail.tables, 0, 0
    for each in range(len(intents.counts)):
        intent = get(intents.sets, each)
        untried = get(intents.to_try, each) - intent
        if not untried:
            continue
        depth = trail.depth[0] = descend(trail, intent)
        span = span_at(trail, depth)
        if depth:
            span = Span(
                span.start, span.end, index_columns(tables, span.start, span.end, depth, untried)
            )
        # The first saving: a successor by i inherits A ⊕ j for j < i, and tries only later ones.
        later = nothing(found.sets)
        while untried:
            attribute = last(untried)
            alone = only(intent, attribute)
            untried -= alone
            child = select(tables, span, attribute, nothing(found.sets))
            if child.objects < thresholds.min_count:
                continue
            put(found.sets, kept, intent | alone)
            put(found.closures, kept, child.closure & up_to(intent, tables.width))
            put(found.to_try, kept, later)
            found.counts[at(kept)] = child.objects
            # The second saving: an attribute that no object of A has is not tried below A. Its
            # one candidate must then be followed even where it gains earlier attributes.
            found.generators[at(kept)] = attribute if child.objects else 0
            later |= when(child.objects > 0, alone)
            topic = attribute + tables.width * intents.generators[each]
            kept += _settle(index, thresholds, found, kept, intent, topic)
            saturations += 1
    return kept, saturations
