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
from fcakit.kernels.derivation import GENERATOR as STEP
from fcakit.kernels.derivation import Trail, descend, span_at
from fcakit.kernels.propagation import Index, recall, saturate
from fcakit.kernels.tables import Span, index_columns, select
from fcakit.kernels.walk import Thresholds

# A candidate's sets: itself, its closure, and the attributes with which that may have successors.
SET, CLOSURE, TO_TRY = range(3)
SETS = 3
COUNT, GENERATOR, ROUTE, TRIES, SHELF = range(5)  # its numbers
NUMBERS = 5
ROUTE_BITS, NO_ROUTE = 31, -1


class Candidates(NamedTuple):
    """Sets A ⊕ i, saturated as far as the smaller pseudo-intents found so far allow.

    Each waits on the shelf 2 · size, or on the next if it is closed.
    """

    sets: Sets
    numbers: Ints


class Heritage(NamedTuple):
    """What stays the same as a candidate grows."""

    closure: Bits
    to_try: Bits
    objects: int
    generator: int  # i; a set that gains an attribute before it is another set's successor
    route: int  # the first attributes on the way to A, as digits; like routes share their tables


class Stage(NamedTuple):
    known: Index
    thresholds: Thresholds
    keeps_leaves: bool  # the intents without successors, which the basis does not need
    found: Candidates


@inlined
def _read(candidates: Candidates, place: int) -> tuple[Bits, Heritage]:
    sets, numbers = candidates
    closure, to_try = get(sets, SETS * place + CLOSURE), get(sets, SETS * place + TO_TRY)
    count, generator, route = (
        numbers[place, COUNT],
        numbers[place, GENERATOR],
        numbers[place, ROUTE],
    )
    return get(sets, SETS * place + SET), Heritage(closure, to_try, count, generator, route)


@inlined
def _keep(stage: Stage, place: int, current: Bits, heritage: Heritage) -> bool:
    """Write a candidate. Returns whether it is of any use."""
    (sets, numbers), row = stage.found, at(place)
    to_try, is_closed = heritage.to_try - heritage.closure, current == heritage.closure
    put(sets, SETS * place + SET, current)
    put(sets, SETS * place + CLOSURE, heritage.closure)
    put(sets, SETS * place + TO_TRY, to_try)
    numbers[row, COUNT], numbers[row, GENERATOR] = heritage.objects, heritage.generator
    numbers[row, ROUTE], numbers[row, TRIES] = heritage.route, size(to_try)
    numbers[row, SHELF] = 2 * size(current) + is_closed
    has_future = (heritage.objects > 0) & (stage.keeps_leaves | bool(to_try))
    return (size(current) <= stage.thresholds.max_size) & ((not is_closed) | has_future)


@kernel
def resettle(stage: Stage, due: Candidates) -> int:
    """Saturate again the candidates whose level has come. Returns how many are kept."""
    kept, empty = 0, nothing(due.sets)
    for each in range(len(due.numbers)):
        current, heritage = _read(due, each)
        earlier, topic = before(current, heritage.generator) - current, heritage.generator
        current = saturate(
            stage.known, empty, current, heritage.closure, heritage.objects, earlier, topic
        )
        if not current & earlier:
            kept += _keep(stage, kept, current, heritage)
    return kept


@kernel
def close_premises(stage: Stage, pseudo: Candidates) -> int:
    """List the closures that are their pseudo-intent's successor. Returns how many there are."""
    kept = 0
    for each in range(len(pseudo.numbers)):
        premise, heritage = _read(pseudo, each)
        if first(heritage.closure - premise) > heritage.generator:
            kept += _keep(stage, kept, heritage.closure, heritage)
    return kept


@inlined
def _table_of(trail: Trail, intent: Bits, untried: Bits) -> tuple[Span, int]:
    """The rows of an intent, and its route."""
    tables, digit, route = trail.tables, 1, 0
    depth = trail.depth[0] = descend(trail, intent)
    start, end, columns = span_at(trail, depth)
    while 1 << digit <= tables.width:
        digit += 1
    for step in range(1, min(depth, ROUTE_BITS // digit) + 1):
        route |= (tables.width - trail.nodes[step, STEP]) << (ROUTE_BITS - step * digit)
    return Span(
        start, end, index_columns(tables, start, end, depth, untried) if depth else columns
    ), route


@kernel
def successors(stage: Stage, trail: Trail, intents: Candidates, blocked: Sets) -> tuple[int, int]:
    """Make A ⊕ i for each intent A. Returns how many are kept, and how many were saturated.

    `blocked` is blank between intents. It lists for each k the later attributes that lead to k,
    which can have a successor only once k is there.
    """
    index, tables, empty, kept, saturations = stage.known, trail.tables, nothing(blocked), 0, 0
    for each in range(len(intents.numbers)):
        intent, parent = _read(intents, each)
        untried, span, route = parent.to_try, span_at(trail, 0), NO_ROUTE
        # The first saving: a successor by i inherits A ⊕ j for j < i, and tries only later ones.
        later = empty
        while untried:
            attribute = last(untried)
            alone, earlier = only(intent, attribute), before(intent, attribute) - intent
            untried -= alone
            later |= get(blocked, attribute)
            put(blocked, attribute, empty)
            saturations += 1
            topic = attribute + tables.width * parent.generator
            current = recall(index, intent | alone, topic)
            if not current & earlier:
                if route == NO_ROUTE:
                    span, route = _table_of(trail, intent, untried | alone)
                child = select(tables, span, attribute, empty)
                closure, count = child.closure & up_to(intent, tables.width), child.objects
                if count < stage.thresholds.min_count:
                    continue
                if current != closure:
                    current = saturate(index, intent, current, closure, count, earlier, topic)
                if not current & earlier:
                    # The second saving: an attribute that no object of A has is not tried below A.
                    # Its one candidate must then be followed even where it gains earlier attributes.
                    heritage = Heritage(closure, later, count, attribute if count else 0, route)
                    kept += _keep(stage, kept, current, heritage)
                    later |= when(count > 0, alone)
                    continue
            if current <= intent | parent.to_try:
                needed = first(current & earlier)
                put(blocked, needed, get(blocked, needed) | alone)
    return kept, saturations
