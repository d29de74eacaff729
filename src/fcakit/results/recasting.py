"""New data in the terms of old rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fcakit.data.crosstable import CrossTable
from fcakit.errors import InputError
from fcakit.results.origin import FromData, Origin
from fcakit.scaling import conditions, matrices
from fcakit.scaling.frames import RawTable, raw_table
from fcakit.scaling.scaling import Scaling, scale_table
from fcakit.words import some, unknown


def recast(data: Any, old: Origin, names: Sequence[str], *columns: str) -> Origin:
    """A context, a raw table, an array or baskets, with every one of some attributes or conditions."""
    if isinstance(data, FromData | Origin):
        new = data if isinstance(data, Origin) else data._origin
    elif hasattr(data, "columns"):
        table, needed = raw_table(data), [*names, *columns]
        new = Origin.of(
            *scale_table(table, scaling_for(old, needed))
            if old.scaling is not None
            else _by_default(table, needed)
        )
    elif hasattr(data, "shape") and len(data.shape) == 2:
        new = Origin.of(matrices.from_matrix(data, None, old.attributes.all))
    else:
        new = Origin.of(matrices.from_baskets(data, None))
    new = new.including(names, is_strict=False)
    for name in set(columns) - new.values.keys():
        raise unknown("column", name, list(new.values))
    absent = [name for name in names if name not in new.attributes.positions]
    has_items = (
        new.scaling is not None
        and all(map(new.scaling._could_make, absent))
        and bool(new.scaling._shape.items)
    )
    if (
        absent
        and not has_items
        and (new.scaling is not None or old.scaling is not None or len(absent) == len(names) > 2)
    ):
        raise InputError(
            f"The rules use {some(absent)}, which the data does not have. "
            f"{unknown('attribute', absent[0], new.attributes.all)}"
        )
    none: list[Any] = [np.zeros(0, np.int32)] * len(absent)  # items that are in no basket this time
    return (
        Origin.of(new.data().extended(absent, none, none), new.scaling, new.values)
        if absent
        else new
    )


def scaling_for(old: Origin, names: Sequence[str]) -> Scaling | None:
    """The part of a scaling that some attributes or conditions need, with the objects' names."""
    if old.scaling is None:
        return None
    wanted = {
        *names,
        *(found.column for name in names if (found := conditions.parse(name, old.scaling))),
    }
    scales = old.scaling.values()
    kept = [
        each for each in scales if each.kind == "labels" or wanted & {each.column, *each.attributes}
    ]
    return old.scaling._part(kept)


def _by_default(
    table: RawTable, names: Sequence[str]
) -> tuple[CrossTable, Scaling, dict[str, Any]]:
    columns = table.frame.columns
    used = {*names, *(found.column for name in names if (found := conditions.parse(name, columns)))}
    return scale_table(table, {name: "ignore" for name in columns if name not in used})
