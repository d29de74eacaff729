"""What a result remembers of the data that it came from."""

from dataclasses import dataclass
from typing import Any

from fcakit.data.crosstable import CrossTable
from fcakit.data.names import Names
from fcakit.errors import InputError
from fcakit.scaling.scaling import Scaling


@dataclass(frozen=True)
class Origin:
    attributes: Names
    scaling: Scaling | None = None
    table: CrossTable | None = None  # not kept in a saved result

    @classmethod
    def of(cls, table: CrossTable, scaling: Scaling | None = None) -> "Origin":
        return cls(table.attributes, scaling, table)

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
