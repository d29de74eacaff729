"""The concepts whose Δ-measure reaches a threshold, as in Sofia (Buzmakov and others, 2015).

The objects that lack an attribute only get fewer further down. So once a branch has passed over
an attribute that too few of its objects lack, nothing below it can reach the threshold. Trying
the most frequent attributes first makes that happen soon.
"""

import math
from typing import NamedTuple

from fcakit.data.arrays import Floats, Ints
from fcakit.kernels.bits import at, ones
from fcakit.kernels.compilation import inlined, kernel

OBJECTS, WORDS, NEXT, END, SIZE = range(5)  # columns of Descent.nodes
DEPTH, FOUND = range(2)  # places in Descent.state
REFUSED = -1
SMALL_FACES = 3  # sizes, from Δ on


class Descent(NamedTuple):
    """One row a depth. A node lists the attributes passed over, then the open ones."""

    columns: Ints  # one row of bits an attribute
    places: Ints  # which words of the extent are not zero
    extents: Ints  # those words
    attributes: Ints
    counts: Ints  # in the extent, for each listed attribute
    nodes: Ints
    intent: Ints  # the attributes gained along the path
    state: Ints


class Hits(NamedTuple):
    ceilings: Floats  # on log-stability
    counts: Ints
    offsets: Ints
    members: Ints


@inlined
def _restrict(descent: Descent, depth: int, attribute: int) -> int:
    words = 0
    for each in range(descent.nodes[depth, WORDS]):
        place = descent.places[depth, each]
        word = descent.extents[depth, each] & descent.columns[attribute, at(place)]
        descent.places[depth + 1, at(words)], descent.extents[depth + 1, at(words)] = place, word
        words += word != 0
    return words


@inlined
def _count(descent: Descent, depth: int, words: int, attribute: int) -> int:
    count = 0
    for each in range(words):
        count += ones(
            descent.extents[at(depth), each]
            & descent.columns[at(attribute), at(descent.places[at(depth), each])]
        )
    return count


@inlined
def _open_child(descent: Descent, depth: int, chosen: int, min_delta: int, min_count: int) -> int:
    """Fill in the node one deeper. Returns a bound on its Δ, or REFUSED for its whole subtree."""
    attributes, counts, child = descent.attributes, descent.counts, depth + 1
    objects = delta = counts[depth, chosen]
    words = _restrict(descent, depth, attributes[depth, chosen])
    size, passed, end = descent.nodes[depth, SIZE], 0, 0
    for entry in range(descent.nodes[depth, END]):
        attribute = attributes[depth, entry]
        count = _count(descent, child, words, attribute)
        if entry < chosen and objects - count < min_delta:
            return REFUSED
        if count == objects:
            descent.intent[size] = attribute
            size += 1
            continue
        delta = min(delta, objects - count)
        if count >= min_count:
            passed += entry < chosen
            place = end
            while place > passed and counts[child, place - 1] < count:
                attributes[child, place] = attributes[child, place - 1]
                counts[child, place] = counts[child, place - 1]
                place -= 1
            attributes[child, place], counts[child, place] = attribute, count
            end += 1
    nodes = descent.nodes
    nodes[child, OBJECTS], nodes[child, WORDS], nodes[child, SIZE] = objects, words, size
    nodes[child, NEXT], nodes[child, END] = passed, end
    return delta


@inlined
def _ceiling(descent: Descent, depth: int, delta: int) -> float:
    """On log-stability: a subset must meet each of some small, disjoint faces, by independent chances."""
    words, objects, loss = descent.nodes[depth, WORDS], descent.nodes[depth, OBJECTS], 0.0
    unused = descent.extents[depth + 1]  # the objects in none of the faces taken
    for each in range(words):
        unused[each] = descent.extents[depth, each]
    for excess in range(SMALL_FACES):
        for entry in range(descent.nodes[depth, END]):
            if objects - descent.counts[depth, entry] == delta + excess:
                column, fresh = descent.columns[descent.attributes[depth, entry]], 0
                for each in range(words):
                    fresh += ones(unused[each] & ~column[at(descent.places[depth, each])])
                if fresh == delta + excess:
                    for each in range(words):
                        unused[each] &= column[at(descent.places[depth, each])]
                    loss += (1 - loss * 0.5 ** float(delta)) / (1 << excess)  # in units of 2^-Δ
    return delta - math.log2(loss) + 1e-9 if loss > 1 else float(delta)


@kernel
def descend(descent: Descent, hits: Hits, min_delta: int, min_count: int, budget: int) -> None:
    """Go on until the search ends at depth -1, the budget of words is spent or `hits` is full."""
    nodes, depth, found = descent.nodes, descent.state[DEPTH], 0
    while depth >= 0 and budget > 0 and found < len(hits.counts):
        chosen, start = nodes[depth, NEXT], hits.offsets[found]
        if start + len(descent.intent) > len(hits.members):
            break
        if chosen == nodes[depth, END]:
            depth -= 1
            continue
        may_pass_over = nodes[depth, OBJECTS] - descent.counts[depth, chosen] >= min_delta
        nodes[depth, NEXT] = chosen + 1 if may_pass_over else nodes[depth, END]
        delta = _open_child(descent, depth, chosen, min_delta, min_count)
        budget -= nodes[depth, END] * (min(nodes[depth, WORDS], descent.counts[depth, chosen]) + 4)
        depth += delta != REFUSED
        if delta >= min_delta:
            for each in range(nodes[depth, SIZE]):
                hits.members[start + each] = descent.intent[each]
            hits.ceilings[found] = _ceiling(descent, depth, delta)
            hits.counts[found] = nodes[depth, OBJECTS]
            found += 1
            hits.offsets[found] = start + nodes[depth, SIZE]
    descent.state[DEPTH], descent.state[FOUND] = depth, found
