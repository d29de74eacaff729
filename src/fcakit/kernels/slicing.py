"""Cutting a wide context into narrow ones, each of which serves a range of top branches."""

from typing import NamedTuple

from fcakit.data.arrays import Ints
from fcakit.kernels.bits import at, shift_right
from fcakit.kernels.compilation import inlined, kernel
from fcakit.kernels.setlists import look_ahead


class Sparse(NamedTuple):
    """A context by rows and by columns. Attributes are ranked; rows are sorted by `keys`."""

    row_offsets: Ints
    row_members: Ints
    column_offsets: Ints
    column_members: Ints
    keys: Ints  # each row's last 64 attributes


class Counters(NamedTuple):
    """Scratch space with one entry an attribute."""

    support: Ints
    in_group: Ints
    touched: Ints
    slice_of: Ints


@inlined
def _group_end(context: Sparse, branch: int, entry: int) -> int:
    """Where the run of rows ends that are known to agree on every attribute after the branch."""
    hidden = branch - max(len(context.column_offsets) - 1 - 64, 0)
    end = entry + 1
    if hidden >= 0:
        later = shift_right(context.keys[context.column_members[entry]], hidden)
        while end < context.column_offsets[branch + 1] and (
            shift_right(context.keys[context.column_members[end]], hidden) == later
        ):
            end += 1
    return end


@inlined
def _crosses(context: Sparse, entry: int) -> range:
    """Where the members are of the row at an entry of the columns."""
    look_ahead(context.row_offsets, context.row_members, context.column_members, entry)
    row = context.column_members[at(entry)]
    return range(context.row_offsets[at(row)], context.row_offsets[at(row + 1)])


@inlined
def _credit(counters: Counters, touched: int, attribute: int, objects: int) -> int:
    counters.touched[at(touched)] = attribute
    touched += counters.support[at(attribute)] == 0
    counters.support[at(attribute)] += objects
    return touched


@inlined
def _credit_shared(context: Sparse, counters: Counters, touched: int, start: int, end: int) -> int:
    """Credit the attributes that all rows of a run have."""
    for cross in _crosses(context, start):
        counters.in_group[at(context.row_members[at(cross)])] = 0
    for entry in range(start + 1, end):
        for cross in _crosses(context, entry):
            counters.in_group[at(context.row_members[at(cross)])] += 1
    for cross in _crosses(context, start):
        attribute = context.row_members[at(cross)]
        if counters.in_group[at(attribute)] == end - start - 1:
            touched = _credit(counters, touched, attribute, end - start)
    return touched


@inlined
def _count_companions(context: Sparse, counters: Counters, branch: int) -> int:
    """Count the objects with which each attribute could be in an intent of the branch.

    An extent holds a run of rows whole or not at all, so only what the run shares counts.
    Returns the number of attributes touched.
    """
    touched = 0
    start = context.column_offsets[branch]
    while start < context.column_offsets[branch + 1]:
        end = _group_end(context, branch, start)
        if end > start + 1:
            touched = _credit_shared(context, counters, touched, start, end)
        else:
            for cross in _crosses(context, start):
                touched = _credit(counters, touched, context.row_members[at(cross)], 1)
        start = end
    return touched


@kernel
def gather_slice(
    context: Sparse, counters: Counters, stop: int, min_count: int, width: int, attributes: Ints
) -> tuple[int, int]:
    """Take branches downward from `stop` while `width` attributes serve them all.

    Returns the first branch taken and the number of `attributes` listed.
    """
    listed = 0
    for branch in range(stop - 1, -1, -1):
        needed = listed
        for each in range(_count_companions(context, counters, branch)):
            attribute = counters.touched[each]
            if counters.support[attribute] >= min_count and counters.slice_of[attribute] != stop:
                counters.slice_of[attribute] = stop
                attributes[needed] = attribute
                needed += 1
            counters.support[attribute] = 0
        if needed > width and listed:
            return branch + 1, listed
        listed = needed
    return 0, listed
