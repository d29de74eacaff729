"""Conditional tables: the rows of one concept, as in LCM (Uno, Kiyomi and Arimura, 2004).

Rows are sorted with the last attribute most significant. Those that agree on every attribute
still open are then neighbours, and merge into their intersection as they are selected.
"""

from typing import NamedTuple

from fcakit.data.arrays import Ints, Sets
from fcakit.kernels.bits import (
    Bits,
    at,
    get,
    lowest_bit,
    nothing,
    put,
    size,
    when,
    word_of,
    words_in,
)
from fcakit.kernels.compilation import inlined

UNINDEXED = -1


class Tables(NamedTuple):
    """The tables of the nodes on the current path, each directly after its parent's."""

    rows: Sets
    weights: Ints  # objects merged into each row
    columns: Ints  # of large tables: for each block of 64 rows and each attribute, who has it
    width: int
    scan_rows: int  # a table with no more rows than this is not transposed


class Span(NamedTuple):
    """Where one table lies."""

    start: int
    end: int
    columns: int  # or UNINDEXED


class Selection(NamedTuple):
    """What the rows with one more attribute have in common, and where their table ends."""

    closure: Bits
    occurring: Bits  # in some object
    recurring: Bits  # in at least two
    objects: int
    end: int


@inlined
def index_columns(tables: Tables, start: int, end: int, depth: int, attributes: Bits) -> int:
    """Transpose a table if that is cheaper than scanning it once for each attribute."""
    if end - start <= tables.scan_rows or 4 * size(attributes) <= tables.scan_rows:
        return UNINDEXED
    columns = ((start >> 6) + depth) * tables.width
    for entry in range(columns, columns + ((end - start + 63) >> 6) * tables.width):
        tables.columns[at(entry)] = 0
    put(tables.rows, end, attributes)  # a free slot, from which to read them word by word
    for row in range(end - start):
        block = columns + (row >> 6) * tables.width
        for place in range(words_in(tables.rows)):
            word = word_of(tables.rows, start + row, place) & word_of(tables.rows, end, place)
            while word:
                tables.columns[at(block + place * 64 + lowest_bit(word))] |= 1 << (row & 63)
                word &= word - 1
    return columns


@inlined
def _holders(tables: Tables, span: Span, block: int, attribute: int) -> int:
    """One bit for each row of the block that has the attribute."""
    if span.columns != UNINDEXED:
        return tables.columns[at(span.columns + block * tables.width + attribute)]
    start = span.start + block * 64
    row = min(span.end, start + 64)
    holders = 0
    while row > start:
        row -= 1
        holders = holders << 1 | word_of(tables.rows, row, attribute >> 6) >> (attribute & 63) & 1
    return holders


@inlined
def select(tables: Tables, span: Span, attribute: int, still_open: Bits) -> Selection:
    """Write the table of the rows that have an attribute, directly after their own."""
    occurring = recurring = nothing(tables.rows)
    closure = merged = previous = ~occurring
    objects = weight = 0
    slot = span.end - 1
    for block in range((span.end - span.start + 63) >> 6):
        holders = _holders(tables, span, block, attribute)
        while holders:
            position = span.start + block * 64 + lowest_bit(holders)
            holders &= holders - 1
            row = get(tables.rows, position)
            # Not compared with `merged`, or each row would wait for the one before.
            differs = bool((row ^ previous) & still_open) | (objects == 0)
            slot, previous = slot + differs, row
            merged = row - when(not differs, ~merged)
            weight = tables.weights[at(position)] + (weight & (differs - 1))
            objects += tables.weights[at(position)]
            closure &= row
            recurring |= row - when(tables.weights[at(position)] == 1, ~occurring)
            occurring |= row
            put(tables.rows, slot, merged)
            tables.weights[at(slot)] = weight
    return Selection(closure, occurring, recurring, objects, slot + 1)
