"""The closure of any set in the context, by the conditional tables that the walk uses.

The tables of the last set stay in place, so sets that come in lectic order share most work.
"""

from typing import NamedTuple

from fcakit.data.arrays import Ints, Sets
from fcakit.kernels.bits import Bits, at, before, first, get, only, put, up_to
from fcakit.kernels.compilation import inlined, kernel
from fcakit.kernels.tables import UNINDEXED, Span, Tables, index_columns, select

END, COLUMNS, GENERATOR, OBJECTS = range(4)  # columns of Trail.nodes


class Trail(NamedTuple):
    """The concepts on the way from the top to the last closure, one a depth."""

    tables: Tables
    intents: Sets
    nodes: Ints
    depth: Ints  # one number: how far the trail is valid


@kernel
def start_trail(trail: Trail, rows: int, objects: int, top: Sets) -> None:
    intent = get(top, 0)
    put(trail.intents, 0, intent)
    trail.nodes[0, END], trail.nodes[0, OBJECTS] = rows, objects
    trail.nodes[0, COLUMNS] = index_columns(
        trail.tables, 0, rows, 0, up_to(intent, trail.tables.width) - intent
    )


@inlined
def span_at(trail: Trail, depth: int) -> Span:
    start = trail.nodes[at(depth - 1), END] if depth else 0
    return Span(start, trail.nodes[at(depth), END], trail.nodes[at(depth), COLUMNS])


@inlined
def descend(trail: Trail, attributes: Bits) -> int:
    """The depth at which the trail now holds the closure of the attributes."""
    depth = 0
    while not attributes <= get(trail.intents, depth):
        attribute = first(attributes - get(trail.intents, depth))
        depth += 1
        if depth > trail.depth[0] or trail.nodes[at(depth), GENERATOR] != attribute:
            child = select(
                trail.tables, span_at(trail, depth - 1), attribute, ~before(attributes, attribute)
            )
            put(trail.intents, depth, child.closure & up_to(attributes, trail.tables.width))
            trail.nodes[at(depth), END], trail.nodes[at(depth), COLUMNS] = child.end, UNINDEXED
            trail.nodes[at(depth), GENERATOR] = attribute
            trail.nodes[at(depth), OBJECTS] = child.objects
            trail.depth[0] = depth
    return depth


@kernel
def greatest_subintents(trail: Trail, intents: Sets, parents: Sets, counts: Ints) -> None:
    """Algorithm 3 of Bazin and Ganascia, corrected, for intents other than the top.

    From the top, each attribute is added in order unless the closure would become the target.
    The descent to the target does just that, up to its last step.
    """
    for each in range(len(intents)):
        target = get(intents, each)
        depth = descend(trail, target)
        parent, count = get(trail.intents, depth - 1), trail.nodes[depth - 1, OBJECTS]
        untried = target - parent - only(target, trail.nodes[depth, GENERATOR])
        while untried:
            attribute = only(target, first(untried))
            depth = descend(trail, parent | attribute)
            if get(trail.intents, depth) != target:
                parent, count = get(trail.intents, depth), trail.nodes[depth, OBJECTS]
            untried -= attribute | parent
        put(parents, each, parent)
        counts[each] = count
