"""The minimal premises of one attribute, the *target*: transversals of the rows that lack it.

This is MMCS (Murakami and Uno, 2014) on columns of bits, among premises that enough rows have.
Rows come in blocks, those without the target first. docs/algorithms.md says why it may prune.
"""

from typing import NamedTuple

from fcakit.data.arrays import Floats, Ints, Sets
from fcakit.kernels.bits import at, first, get, nothing, put, size, word_of
from fcakit.kernels.compilation import called, inlined, kernel

BLOCK_WORDS = 8
BUDGET, WORK, FOUND, MEMBERS, GAINS, DIE = range(6)  # places in the tally
FIRST, STOP = range(2)  # of a range of children
COUNT, PREMISE_SIZE, GAIN_SIZE = range(3)


class Columns(NamedTuple):
    holders: Sets  # for each attribute its blocks
    witnesses: Sets  # likewise: the rows that can show that a premise needs the attribute
    lacking: int  # how many blocks lack the target
    blocks: int
    width: int
    min_count: int
    max_size: int
    is_never: bool  # whether the target is a contradiction, which no row has
    is_direct: bool  # or else a premise comes with all that its parts imply


class Growth(NamedTuple):
    chosen: Ints
    extents: Sets  # for each depth, the rows with all chosen above it
    candidates: Ints  # for each depth; depth 0 is set up by the caller, as its extent is
    lengths: Ints
    edges: Ints  # for each depth, a row without the target: a child adds a candidate that it lacks
    private: Sets  # for each chosen attribute, the rows that lack it alone
    closure: Ints


class Premises(NamedTuple):
    sizes: Ints  # for each premise, as numbered above
    members: Ints
    gains: Ints


class Thinning(NamedTuple):
    """For a sample of the search, which enters each child by chance."""

    chance: float
    dice: Floats
    totals: Floats  # estimates: of the work, and of the premises


@inlined
def _has(columns: Columns, row: int, attribute: int) -> int:
    word = word_of(columns.holders, attribute * columns.blocks + (row >> 9), row >> 6 & 7)
    return word >> (row & 63) & 1


@inlined
def _list_private(columns: Columns, path: Growth, depth: int, is_strict: bool) -> None:
    """If strict, just the witnesses without the target."""
    blocks = columns.blocks
    for block in range(columns.lacking if is_strict else blocks):
        later = ~nothing(path.extents)
        for each in range(depth - 1, -1, -1):
            entry = path.chosen[at(each)] * blocks + block
            holders = get(columns.holders, entry)
            own = get(columns.witnesses, entry) if is_strict else ~holders
            put(
                path.private,
                each * blocks + block,
                get(path.extents, each * blocks + block) & later & own,
            )
            later &= holders


@inlined
def _keep_meeting(
    candidates: Ints, length: int, sets: Sets, blocks: int, rows: Sets, span: tuple[int, int, int]
) -> int:
    """Keep the candidates whose set meets some rows, within a range of blocks."""
    base, start, stop = span
    kept = 0
    for place in range(length):
        candidate, shared = candidates[at(place)], nothing(rows)
        for block in range(start, stop):
            shared |= get(rows, base + block) & get(sets, candidate * blocks + block)
        candidates[at(kept)] = candidate
        kept += bool(shared)
    return kept


@inlined
def _keep_frequent(columns: Columns, path: Growth, depth: int, length: int) -> int:
    candidates, blocks, kept = path.candidates[depth], columns.blocks, 0
    if columns.min_count == 1:
        span = depth * blocks, columns.lacking, blocks
        return _keep_meeting(candidates, length, columns.holders, blocks, path.extents, span)
    for place in range(length):
        candidate, count = candidates[at(place)], 0
        for block in range(columns.lacking, blocks if columns.min_count else 0):
            count += size(
                get(path.extents, depth * blocks + block)
                & get(columns.holders, candidate * blocks + block)
            )
        candidates[at(kept)] = candidate
        kept += count >= columns.min_count
    return kept


@inlined
def _smallest_edge(columns: Columns, path: Growth, depth: int) -> int:
    """The row of the extent that lacks the target and the fewest candidates, counted in binary."""
    best, fewest = 0, 32
    for block in range(columns.lacking):
        rows = get(path.extents, depth * columns.blocks + block)
        if not rows:
            continue
        ones = twos = fours = eights = more = nothing(path.extents)
        for place in range(path.lengths[depth]):
            carry = ~get(
                columns.holders, path.candidates[depth, at(place)] * columns.blocks + block
            )
            ones, carry = ones ^ carry, ones & carry
            twos, carry = twos ^ carry, twos & carry
            fours, carry = fours ^ carry, fours & carry
            eights, more = eights ^ carry, more | (eights & carry)
        lacks = 0
        for digits in (more, eights, fours, twos, ones):
            lacks = 2 * lacks + (not rows - digits)
            rows = rows - digits if rows - digits else rows
        if lacks < fewest:
            best, fewest = 512 * block + first(rows), lacks
    return best


@inlined
def _open(columns: Columns, path: Growth, depth: int) -> int:
    """Keep the candidates that leave every chosen attribute needed. Returns the work."""
    candidates, length, blocks = path.candidates[depth], path.lengths[depth], columns.blocks
    work = length * (blocks + 2)
    length = _keep_meeting(
        candidates,
        length,
        columns.witnesses,
        blocks,
        path.extents,
        (depth * blocks, 0, columns.lacking),
    )
    length = _keep_frequent(columns, path, depth, length)
    _list_private(columns, path, depth if length else 0, True)
    for each in range(depth):
        work += (length + 2) * columns.lacking
        length = _keep_meeting(
            candidates,
            length,
            columns.holders,
            blocks,
            path.private,
            (each * blocks, 0, columns.lacking),
        )
    path.lengths[depth] = length
    path.edges[depth] = _smallest_edge(columns, path, depth)
    return work


@inlined
def _enter(columns: Columns, path: Growth, depth: int, child: int) -> bool:
    """Add an attribute. Returns whether the target now follows."""
    blocks, against = columns.blocks, nothing(path.extents)
    path.chosen[depth] = child
    for block in range(blocks):
        rows = get(path.extents, depth * blocks + block) & get(
            columns.holders, child * blocks + block
        )
        put(path.extents, (depth + 1) * blocks + block, rows)
        if block < columns.lacking:
            against |= rows
    length = 0
    for place in range(path.lengths[depth] if against else 0):
        candidate = path.candidates[depth + 1, at(length)] = path.candidates[depth, at(place)]
        length += (candidate < child) | _has(columns, path.edges[depth], candidate)
    path.lengths[depth + 1] = length
    return not against


@inlined
def _follows_from_a_part(columns: Columns, path: Growth, depth: int, attribute: int) -> bool:
    for each in range(depth):
        block = 0
        while block < columns.blocks and get(path.private, each * columns.blocks + block) <= get(
            columns.holders, attribute * columns.blocks + block
        ):
            block += 1
        if block == columns.blocks:
            return True
    return False


@inlined
def _has_a_weaker_twin(
    columns: Columns, path: Growth, depth: int, implied: Ints, length: int
) -> bool:
    """Whether the premise, with what its parts imply, could spare a member that it does not imply."""
    blocks = columns.blocks
    for block in range(blocks):
        rows = ~nothing(path.extents)
        for place in range(length):
            rows &= get(columns.holders, implied[at(place)] * blocks + block)
        for each in range(depth):
            put(
                path.private, each * blocks + block, get(path.private, each * blocks + block) & rows
            )
    for each in range(depth):
        block = 0
        while block < blocks and not get(path.private, each * blocks + block):
            block += 1
        if columns.lacking <= block < blocks:
            return True
    return False


@inlined
def _close(columns: Columns, path: Growth, depth: int) -> int:
    """List the closure of the premise, less the premise. Returns its length."""
    closure, length = path.closure, 0
    for attribute in range(columns.width):
        closure[attribute] = attribute
    for each in range(depth):
        closure[at(path.chosen[each])] = -1
    for attribute in range(columns.width):
        closure[at(length)] = kept = closure[attribute]
        length += kept >= 0
    for block in range(columns.lacking, columns.blocks):
        rows, before = get(path.extents, depth * columns.blocks + block), length
        if rows:
            length = 0
            for place in range(before):
                closure[at(length)] = attribute = closure[at(place)]
                length += rows <= get(columns.holders, attribute * columns.blocks + block)
    return length


@called
def _record(columns: Columns, path: Growth, depth: int, out: Premises, tally: Ints) -> None:
    count = implied = length = 0
    for block in range(columns.lacking, columns.blocks):
        count += size(get(path.extents, depth * columns.blocks + block))
    closure = path.closure
    if not columns.is_direct or columns.is_never:
        length = _close(columns, path, depth)
        _list_private(columns, path, depth, False)
        for place in range(length):
            if _follows_from_a_part(columns, path, depth, closure[place]):
                closure[place], closure[implied] = closure[implied], closure[place]
                implied += 1
        tally[WORK] += 2 * columns.width + depth * (length + 2 * columns.blocks)
        if columns.is_direct:  # only to learn that a set without rows is no proper premise
            if implied == length:
                return
            implied = length = 0
        elif (
            implied == length
            or depth + implied > columns.max_size
            or _has_a_weaker_twin(columns, path, depth, closure, implied)
        ):
            return
    found, start = tally[FOUND], tally[MEMBERS]
    out.sizes[found, COUNT] = count
    out.sizes[found, PREMISE_SIZE], out.sizes[found, GAIN_SIZE] = depth + implied, length - implied
    for place in range(depth + implied):
        out.members[start + place] = path.chosen[place] if place < depth else closure[place - depth]
    for place in range(implied, length):
        out.gains[tally[GAINS] + place - implied] = closure[place]
    tally[FOUND], tally[MEMBERS] = found + 1, start + depth + implied
    tally[GAINS] += length - implied


@inlined
def _next_child(columns: Columns, path: Growth, depth: int, stop: int) -> int:
    for place in range(path.lengths[depth] - 1, -1, -1):
        candidate = path.candidates[depth, at(place)]
        if (candidate < stop) & (not _has(columns, path.edges[depth], candidate)):
            return int(candidate)
    return -1


@kernel
def search(
    columns: Columns,
    path: Growth,
    ranges: Ints,
    given: int,
    out: Premises,
    tally: Ints,
    thinning: Thinning,
) -> int:
    """Do a task of so many ranges until budget or room runs out. Returns how many are left."""
    depth, weight, is_new = 0, 1.0, True
    while depth >= 0:
        work, found = tally[WORK], tally[FOUND]
        if is_new:
            tally[WORK] += _open(columns, path, depth)
        is_new = is_resumed = depth + 1 < given  # on the way down to where the task stands
        given *= is_resumed
        is_full = found == len(out.sizes) or max(
            tally[MEMBERS], tally[GAINS]
        ) + columns.width > len(out.members)
        if not is_resumed and (is_full or work > tally[BUDGET]):
            return depth + 1
        child = (
            ranges[depth, STOP]
            if is_resumed
            else _next_child(columns, path, depth, ranges[depth, STOP])
        )
        is_back = child < ranges[depth, FIRST] and not is_resumed
        if not is_back:
            ranges[depth, STOP] = child
            tally[DIE] = tally[DIE] + 1 if tally[DIE] + 1 < len(thinning.dice) else 0
            if thinning.dice[tally[DIE]] < thinning.chance:
                tally[WORK] += columns.blocks + 2 * path.lengths[depth]
                if _enter(columns, path, depth, child):
                    _record(columns, path, depth + 1, out, tally)
                else:
                    is_new = depth + 1 < columns.max_size
        weight *= 1 / thinning.chance if is_new else thinning.chance if is_back else 1.0
        thinning.totals[0] += weight * (tally[WORK] - work)
        thinning.totals[1] += weight * (tally[FOUND] - found) / thinning.chance
        depth += is_new - is_back
        if is_new and not is_resumed:
            ranges[depth, FIRST], ranges[depth, STOP] = 0, columns.width
    return 0
