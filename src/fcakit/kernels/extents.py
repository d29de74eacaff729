"""Which objects have each of many sets of attributes."""

from fcakit.data.arrays import Ints
from fcakit.kernels.bits import at
from fcakit.kernels.compilation import kernel


@kernel
def intersect(columns: Ints, offsets: Ints, members: Ints, everyone: Ints, extents: Ints) -> None:
    """For each set, the bits that its members' columns have in common."""
    for each in range(len(extents)):
        extent = extents[each]
        for word in range(len(extent)):
            extent[word] = everyone[word]
        for entry in range(offsets[each], offsets[each + 1]):
            column = columns[at(members[entry])]
            for word in range(len(extent)):
                extent[word] &= column[word]
