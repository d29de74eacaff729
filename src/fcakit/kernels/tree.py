"""Concepts as a tree in which each stores only what it adds to its parent's intent."""

from typing import NamedTuple

from fcakit.data.arrays import Ints
from fcakit.kernels.bits import at, lowest_bit
from fcakit.kernels.compilation import inlined, kernel

NO_NODE = -1


class Nodes(NamedTuple):
    """A parent comes before its children."""

    parents: Ints
    offsets: Ints
    added: Ints


@kernel
def link(depths: Ints, offsets: Ints, path: Ints, parents: Ints, sizes: Ints, ends: Ints) -> None:
    """From depths in preorder: each node's parent, its intent's size and where its subtree ends."""
    path[0] = NO_NODE
    for node in range(len(depths)):
        parent = parents[node] = path[at(depths[node])]
        path[at(depths[node] + 1)] = node
        sizes[node] = (
            offsets[node + 1] - offsets[node] + (sizes[at(parent)] if parent != NO_NODE else 0)
        )
        ends[node] = node + 1
    for node in range(len(depths) - 1, 0, -1):
        ends[at(parents[node])] = max(ends[at(parents[node])], ends[node])


@inlined
def _toggle(nodes: Nodes, node: int, words: Ints) -> None:
    while node != NO_NODE:
        for entry in range(nodes.offsets[at(node)], nodes.offsets[at(node + 1)]):
            attribute = nodes.added[at(entry)]
            words[at(attribute >> 6)] ^= 1 << (attribute & 63)
        node = nodes.parents[at(node)]


@kernel
def differences(nodes: Nodes, lowers: Ints, uppers: Ints, words: Ints, members: Ints) -> None:
    """List, rising, what each lower intent has beyond its upper one, which may be `NO_NODE`."""
    entry = 0
    for each in range(len(lowers)):
        _toggle(nodes, lowers[each], words)
        _toggle(nodes, uppers[each], words)
        for place in range(len(words)):
            word, words[place] = words[place], 0
            while word:
                members[at(entry)] = place * 64 + lowest_bit(word)
                entry += 1
                word &= word - 1


@kernel
def keep_greatest(
    nodes: Nodes, place: int, words: Ints, offsets: Ints, rivals: Ints, left: Ints
) -> None:
    """Of each group's first `left` rivals, keep those that are lectically greatest in one word."""
    for node in range(len(nodes.parents)):
        word = words[at(nodes.parents[node])] if nodes.parents[node] != NO_NODE else 0
        for entry in range(nodes.offsets[node], nodes.offsets[node + 1]):
            attribute = nodes.added[at(entry)]
            word |= (attribute // 63 == place) << (62 - attribute % 63)
        words[node] = word
    for group in range(len(left)):
        start, best, kept = offsets[group], 0, 0
        if left[group] < 2:
            continue
        for entry in range(start, start + left[group]):
            best = max(best, words[at(rivals[at(entry)])])
        for entry in range(start, start + left[group]):
            rivals[at(start + kept)] = rival = rivals[at(entry)]
            kept += words[at(rival)] == best
        left[group] = kept
