"""Where a raw table had no value."""

from typing import NamedTuple

import numpy as np

from fcakit.data.arrays import Bools, Ints
from fcakit.data.setlist import SetList


class Gaps(NamedTuple):
    """The values that were missing from a raw table."""

    objects: SetList  # for each column of the table, the objects without a value
    columns: Ints  # for each attribute, its column

    def part(self, objects: Ints, attributes: Ints) -> "Gaps":
        return Gaps(self.objects.restricted(objects), self.columns[attributes])

    def hide(self, attribute: int, objects: Ints) -> Bools:
        """For each object, whether it is unknown if it has the attribute."""
        return np.isin(objects, self.objects[self.columns[attribute]])
