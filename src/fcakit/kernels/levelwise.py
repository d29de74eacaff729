"""One level of Bazin and Ganascia's walk through the intents and pseudo-intents, by size."""

from typing import NamedTuple

from fcakit.data.arrays import Ints, Sets
from fcakit.kernels.bits import (
    Bits,
    at,
    before,
    first,
    get,
    last,
    nothing,
    only,
    put,
    size,
    up_to,
    when,
)
from fcakit.kernels.compilation import inlined, kernel
from fcakit.kernels.derivation import Trail, descend, span_at
from fcakit.kernels.propagation import Index, recall, saturate
from fcakit.kernels.tables import Span, index_columns, select
from fcakit.kernels.walk import Thresholds

# A candidate's sets: itself, its closure, and the attributes with which that may have successors.
SET, CLOSURE, TO_TRY = range(3)
SETS = 3
# Its numbers. A set that gains an attribute before its generator is another set's successor.
COUNT, GENERATOR, TRIES, SHELF = range(4)
NUMBERS = 4


class Candidates(NamedTuple):
    """Sets A ⊕ i, saturated as far as the smaller pseudo-intents found so far allow.

    Each waits on the shelf 2 · size, or on the next if it is closed.
    """

    sets: Sets
    numbers: Ints


class Level(NamedTuple):
    index: Index
    thresholds: Thresholds
    keeps_leaves: bool  # the intents without successors, which the basis does not need
    found: Candidates


@inlined
def _keep(
    level: Level, kept: int, current: Bits, closure: Bits, to_try: Bits, count: int, generator: int
) -> bool:
    """Write a candidate. Returns whether it is of any use."""
    sets, numbers = level.found.sets, level.found.numbers
    put(sets, SETS * kept + SET, current)
    put(sets, SETS * kept + CLOSURE, closure)
    put(sets, SETS * kept + TO_TRY, to_try - closure)
    numbers[at(kept), COUNT], numbers[at(kept), GENERATOR] = count, generator
    numbers[at(kept), TRIES] = size(to_try - closure)
    numbers[at(kept), SHELF] = 2 * size(current) + (current == closure)
    has_future = (count > 0) & (level.keeps_leaves | bool(to_try - closure))
    return (size(current) <= level.thresholds.max_size) & ((current != closure) | has_future)


@kernel
def resettle(level: Level, due: Candidates) -> int:
    """Saturate again the candidates whose level has come. Returns how many are kept."""
    kept = 0
    for each in range(len(due.numbers)):
        current, closure = get(due.sets, SETS * each + SET), get(due.sets, SETS * each + CLOSURE)
        count, generator = due.numbers[each, COUNT], due.numbers[each, GENERATOR]
        earlier = before(current, generator) - current
        current = saturate(
            level.index, nothing(due.sets), current, closure, count, earlier, generator
        )
        if not current & earlier:
            kept += _keep(
                level, kept, current, closure, get(due.sets, SETS * each + TO_TRY), count, generator
            )
    return kept


@kernel
def close_premises(level: Level, pseudo: Candidates) -> int:
    """List the closures that are their pseudo-intent's successor. Returns how many there are."""
    kept = 0
    for each in range(len(pseudo.numbers)):
        premise, closure = (
            get(pseudo.sets, SETS * each + SET),
            get(pseudo.sets, SETS * each + CLOSURE),
        )
        count, generator = pseudo.numbers[each, COUNT], pseudo.numbers[each, GENERATOR]
        if first(closure - premise) > generator:
            kept += _keep(
                level,
                kept,
                closure,
                closure,
                get(pseudo.sets, SETS * each + TO_TRY),
                count,
                generator,
            )
    return kept


@kernel
def successors(level: Level, trail: Trail, intents: Candidates, blocked: Sets) -> tuple[int, int]:
    """Make A ⊕ i for each intent A. Returns how many are kept, and how many were saturated.

    `blocked` is blank between intents. It lists for each k the later attributes that lead to k.
    """
    tables, empty, kept, saturations = trail.tables, nothing(blocked), 0, 0
    for each in range(len(intents.numbers)):
        intent, untried = (
            get(intents.sets, SETS * each + SET),
            get(intents.sets, SETS * each + TO_TRY),
        )
        reachable, depth, span = intent | untried, -1, span_at(trail, 0)
        # The first saving: a successor by i inherits A ⊕ j for j < i, and tries only later ones.
        later = empty
        while untried:
            attribute = last(untried)
            alone, earlier = only(intent, attribute), before(intent, attribute) - intent
            untried -= alone
            later |= get(blocked, attribute)
            put(blocked, attribute, empty)
            saturations += 1
            topic = attribute + tables.width * intents.numbers[each, GENERATOR]
            current = recall(level.index, intent | alone, topic)
            if not current & earlier:
                if depth < 0:
                    depth = trail.depth[0] = descend(trail, intent)
                    span = span_at(trail, depth)
                    if depth:
                        span = Span(
                            span.start,
                            span.end,
                            index_columns(tables, span.start, span.end, depth, untried | alone),
                        )
                child = select(tables, span, attribute, empty)
                if child.objects < level.thresholds.min_count:
                    continue
                closure = child.closure & up_to(intent, tables.width)
                if current != closure:
                    current = saturate(
                        level.index, intent, current, closure, child.objects, earlier, topic
                    )
                if not current & earlier:
                    # The second saving: an attribute that no object of A has is not tried below A.
                    # Its one candidate must then be followed even where it gains earlier attributes.
                    generator = attribute if child.objects else 0
                    to_try = later & child.occurring if level.thresholds.min_count else later
                    kept += _keep(level, kept, current, closure, to_try, child.objects, generator)
                    later |= when(child.objects > 0, alone)
                    continue
            if current <= reachable:
                needed = first(current & earlier)
                put(blocked, needed, get(blocked, needed) | alone)
    return kept, saturations
