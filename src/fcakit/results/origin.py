"""What a result remembers of the data that it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fcakit.data.arrays import Ints
from fcakit.data.crosstable import CrossTable
from fcakit.data.names import Names, Selection
from fcakit.errors import InputError
from fcakit.scaling import conditions
from fcakit.scaling.fitted import FittedScale
from fcakit.scaling.scaling import Scaling
from fcakit.scaling.values import Column
from fcakit.words import listed


@dataclass(frozen=True)
class Origin:
    attributes: Names
    scaling: Scaling | None = None
    table: CrossTable | None = None  # not kept in a saved result
    values: dict[str, Column] = field(default_factory=dict)  # of a raw table; nor are these

    @classmethod
    def of(
        cls,
        table: CrossTable,
        scaling: Scaling | None = None,
        values: dict[str, Column] | None = None,
    ) -> "Origin":
        return cls(table.attributes, scaling, table, values or {})

    @property
    def scales(self) -> Mapping[str, FittedScale]:
        return self.scaling or {}

    def including(self, *selections: Selection, is_strict: bool = True) -> "Origin":
        """With an attribute for each name that is a condition on the values, such as `age>=50`.

        A category that no row has is taken for a slip, unless not `is_strict`.
        """
        names = dict.fromkeys(str(name) for each in selections for name in listed(each))
        strangers = (name for name in names if name not in self.attributes.positions)
        found = {name: each for name in strangers if (each := conditions.parse(name, self.values))}
        if not found or self.scaling is None:
            return self
        extents = [
            each.rows(self.scaling[each.column], self.values[each.column], is_strict)
            for each in found.values()
        ]
        unknown = [self.values[each.column].gaps() for each in found.values()]
        table = self.data().extended(list(found), list(map(np.flatnonzero, extents)), unknown)
        return self.of(table, self.scaling, self.values)

    def spelled_out(self, names: Selection) -> list[str]:
        """With a column's attributes in place of its name."""
        scales, known = self.scales, self.attributes.positions

        def own(name: str) -> list[str]:
            is_column = name in scales and name not in known
            return [each for each in scales[name].attributes if each in known] if is_column else []

        return [each for name in map(str, listed(names)) for each in own(name) or [name]]

    def of_objects(self, objects: Ints) -> "Origin":
        values = {
            name: column._replace(codes=column.codes[objects])
            for name, column in self.values.items()
        }
        return self.of(
            self.data().part(objects, np.arange(len(self.attributes))), self.scaling, values
        )

    def header(self) -> dict[str, Any]:
        scaling = {} if self.scaling is None else {"scaling": self.scaling._to_json()}
        return {"attributes": list(self.attributes.all), **scaling}

    def data(self) -> CrossTable:
        if self.table is None:
            raise InputError(
                "This needs the data, which rules that were loaded or typed do not have."
            )
        return self.table


class FromData:
    """A context, or a result that knows the attributes of one."""

    _origin: Origin

    @property
    def attributes(self) -> tuple[str, ...]:
        """The names of all attributes of the data, in their order."""
        return self._origin.attributes.all

    @property
    def scaling(self) -> Scaling | None:
        """What each column of the raw table became; `None` if the data was no such table."""
        return self._origin.scaling
