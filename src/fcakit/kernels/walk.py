"""The Close-by-One walk that counts concepts, lists them and finds pseudo-intents.

Children go from the last attribute to the first. That is lectic order, so the pseudo-intents
inside a set are known before the set is reached. For each open attribute j a node keeps what was
seen to follow from its intent and j; its children start from that, which settles most of them
without a look at any implication.

A call walks one *task* and leaves in it what it did not get to. Row d of a task is a range of
attributes: the children still to visit at depth d. The path goes down through each row's stop.
"""

from typing import NamedTuple

from fcakit.data.arrays import Floats, Ints, Sets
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
from fcakit.kernels.propagation import Index, is_full, remember, saturate
from fcakit.kernels.tables import Span, Tables, index_columns, select

START, END, COLUMNS, GENERATOR = range(4)  # columns of Lineage.spans
FIRST, STOP = range(2)  # columns of a task
CONCEPTS, ATTRIBUTES, SATURATIONS, WORK, CRAMPED, BUDGET = range(6)  # places in the tally
CANDIDATE_WORK, SATURATION_WORK = 8, 100  # in rows read


class Lineage(NamedTuple):
    """One entry a depth, for the nodes from the root to the current one."""

    intents: Sets
    candidates: Sets  # attributes that may still be added below the node
    untried: Sets
    live: Sets  # tried attributes that the node's later children must try again
    derived: Sets  # one a depth and attribute: what is known to follow from the intent and it
    spans: Ints


class Thresholds(NamedTuple):
    min_count: int
    max_size: int


class Listing(NamedTuple):
    """Concepts in the order of the walk, each with what it adds to its parent's intent."""

    depths: Ints
    counts: Ints
    ends: Ints
    added: Ints


class Sampler(NamedTuple):
    """Russian roulette: a subtree is entered with a chance that follows its likely size."""

    dice: Floats
    stakes: Floats  # one a depth: the weight times likely size at which a subtree is sure to be
    growth: float  # of a stake with each subtree entered, which thresholds a sample of any tree
    weights: Floats  # one a depth: how many nodes like it each node stands for
    totals: Floats  # concepts and work, weighted


@kernel
def open_root(tables: Tables, path: Lineage, rows: int, top: Sets) -> None:
    intent = get(top, 0)
    for attribute in range(tables.width):
        put(path.derived, attribute, intent)
        put(path.derived, tables.width + attribute, intent)
    _open(tables, path, 0, 0, rows, intent, up_to(intent, tables.width) - intent)
    path.spans[0, GENERATOR] = 0


@inlined
def _open(
    tables: Tables, path: Lineage, depth: int, start: int, end: int, intent: Bits, candidates: Bits
) -> None:
    put(path.intents, depth, intent)
    put(path.candidates, depth, candidates)
    put(path.untried, depth, candidates)
    put(path.live, depth, nothing(path.live))
    path.spans[at(depth), START] = start
    path.spans[at(depth), END] = end
    path.spans[at(depth), COLUMNS] = index_columns(tables, start, end, depth, candidates)


@inlined
def _span(path: Lineage, depth: int) -> Span:
    spans = path.spans
    return Span(spans[at(depth), START], spans[at(depth), END], spans[at(depth), COLUMNS])


@inlined
def _has_room_below(tables: Tables, path: Lineage, depth: int) -> bool:
    span = _span(path, depth)
    return 2 * span.end - span.start < len(tables.rows) and depth + 1 < len(path.spans)


@inlined
def _narrow(path: Lineage, width: int, depth: int, start: int, stop: int) -> None:
    """Leave a range of a node's children to try, as if the later ones had just been tried."""
    candidates = get(path.candidates, depth)
    earlier = up_to(candidates, stop)
    put(path.untried, depth, (candidates & earlier) - up_to(candidates, start))
    put(path.live, depth, candidates - earlier)
    if depth:
        for attribute in range(stop, width):
            inherited = get(path.derived, depth * width + attribute)
            put(path.derived, (depth + 1) * width + attribute, inherited)


@inlined
def _resume(tables: Tables, path: Lineage, task: Ints, depths: int) -> bool:
    """Rebuild the nodes on a task's path. Returns whether there was room."""
    for depth in range(depths):
        if not _has_room_below(tables, path, depth):
            return False
        attribute = task[depth, STOP]
        _narrow(path, tables.width, depth, task[depth, FIRST], attribute)
        if depth + 1 < depths:
            live = get(path.live, depth)
            span = _span(path, depth)
            child = select(tables, span, attribute, live)
            _open(tables, path, depth + 1, span.end, child.end, child.closure, live - child.closure)
            path.spans[depth + 1, GENERATOR] = attribute
    return True


@inlined
def _suspend(path: Lineage, task: Ints, depth: int) -> None:
    for level in range(depth + 1):
        untried = get(path.untried, level)
        if level < depth:
            task[level, STOP] = path.spans[level + 1, GENERATOR]
        elif untried:
            task[level, STOP] = last(untried) + 1
        task[level, FIRST] = first(untried) if untried else task[level, STOP]


@inlined
def _list(listing: Listing, tally: Ints, depth: int, count: int, added: Bits) -> None:
    end = tally[ATTRIBUTES]
    while added:
        attribute = first(added)
        listing.added[at(end)] = attribute
        end += 1
        added -= only(added, attribute)
    concept = at(tally[CONCEPTS])
    listing.depths[concept] = depth
    listing.counts[concept] = count
    listing.ends[concept] = tally[ATTRIBUTES] = end


@inlined
def _survives(sampler: Sampler, tally: Ints, depth: int, rows: int, attributes: int) -> bool:
    likely_size = min(2.0 ** min(attributes, 500), float(rows * attributes) ** 2)
    weight = sampler.weights[depth]
    chance = min(1.0, weight * likely_size / sampler.stakes[depth])
    sampler.weights[depth + 1] = weight / chance
    survives = sampler.dice[tally[CONCEPTS] % len(sampler.dice)] < chance
    sampler.stakes[depth] *= sampler.growth if survives else 1.0
    return survives


@kernel
def walk(
    tables: Tables,
    path: Lineage,
    thresholds: Thresholds,
    task: Ints,
    depths: int,
    tally: Ints,
    index: Index | None,
    listing: Listing | None,
    sampler: Sampler | None,
) -> int:
    """Walk a task of `depths` rows, and return how many rows are left of it.

    Pseudo-intents go to `index` and concepts to `listing`, where given. The walk returns early
    when a buffer is nearly full or its work passes the budget, which another thread may lower.
    """
    if not _resume(tables, path, task, depths):
        tally[CRAMPED] = 1
        return depths
    depth = depths - 1
    width = tables.width
    work = 0
    while depth >= 0:
        untried = get(path.untried, depth)
        if not untried:
            depth -= 1
            continue
        if work > tally[BUDGET] or tally[CRAMPED]:
            _suspend(path, task, depth)
            break
        intent = get(path.intents, depth)
        reachable = intent | get(path.candidates, depth)
        live = get(path.live, depth)
        span = _span(path, depth)
        inherited, bequeathed = depth * width, (depth + 1) * width

        # Pass over the attributes that lead to an earlier one, as far as the parent saw.
        while True:
            attribute = last(untried)
            alone = only(intent, attribute)
            untried -= alone
            earlier = before(intent, attribute) - intent
            derived = get(path.derived, inherited + attribute) | intent | alone
            put(path.derived, bequeathed + attribute, derived)
            is_new = (derived <= reachable) & (not derived & earlier)
            if is_new or not untried:
                break
            live |= when(derived <= reachable, alone)
        put(path.untried, depth, untried)
        put(path.live, depth, live | when(derived <= reachable, alone))
        if not is_new:
            continue

        child = select(tables, span, attribute, live)
        cost = CANDIDATE_WORK + min(span.end - span.start, 4 * child.objects)
        closure = child.closure & up_to(intent, width)
        is_wanted = child.objects >= thresholds.min_count
        if index is None:
            derived = closure
        elif is_wanted and derived != closure:
            tally[SATURATIONS] += 1
            cost += SATURATION_WORK
            topic = attribute + width * path.spans[at(depth), GENERATOR]
            derived = saturate(index, intent, derived, closure, child.objects, earlier, topic)
            is_wanted = size(derived) <= thresholds.max_size or derived == closure
            if is_wanted and derived != closure and not derived & earlier:
                remember(index, derived, closure - derived, child.objects)
                derived = closure
                tally[CRAMPED] |= is_full(index)
        work += cost
        if sampler is not None:
            sampler.totals[1] += sampler.weights[depth] * cost
        put(path.derived, bequeathed + attribute, derived)
        put(path.live, depth, live | when(is_wanted & (derived <= reachable), alone))
        if not is_wanted or derived & earlier or not child.objects:
            continue

        if listing is not None:
            _list(listing, tally, depth + 1, child.objects, closure - intent)
            tally[CRAMPED] |= tally[ATTRIBUTES] + width > len(listing.added)
        tally[CONCEPTS] += 1
        candidates = live - closure
        if thresholds.min_count:
            candidates &= child.recurring if thresholds.min_count > 1 else child.occurring
        if sampler is not None:
            sampler.totals[0] += sampler.weights[depth]
            if candidates and not _survives(
                sampler, tally, depth, child.end - span.end, size(candidates)
            ):
                continue
        if candidates and (index is None or size(closure) < thresholds.max_size):
            depth += 1
            _open(tables, path, depth, span.end, child.end, closure, candidates)
            path.spans[at(depth), GENERATOR] = attribute
            tally[CRAMPED] |= not _has_room_below(tables, path, depth)
    tally[WORK] = work
    return depth + 1
