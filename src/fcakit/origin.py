"""What a set of rules remembers of the data that it came from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fcakit.crosstable import CrossTable
from fcakit.errors import InputError
from fcakit.names import Names

if TYPE_CHECKING:
    from fcakit.scaling.fitted import Scaling


@dataclass(frozen=True)
class Origin:
    attributes: Names
    scaling: "Scaling | None" = None
    table: CrossTable | None = None  # not kept in a saved result

    def header(self) -> dict[str, Any]:
        scaling = {} if self.scaling is None else {"scaling": self.scaling.to_json()}
        return {"attributes": list(self.attributes.all), **scaling}

    def data(self) -> CrossTable:
        if self.table is None:
            raise InputError(
                "This needs the data, which rules that were loaded or typed do not have."
            )
        return self.table
