"""A scaling that has been fitted to a table, and so can be applied to new rows."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias, Unpack

import polars as pl

from fcakit.data.crosstable import CrossTable
from fcakit.data.names import Selection
from fcakit.engine.options import Limits, all_or_nothing
from fcakit.errors import InputError
from fcakit.scaling import shaping
from fcakit.scaling.fitted import FittedScale
from fcakit.scaling.frames import RawTable, raw_table
from fcakit.scaling.scales import Scale
from fcakit.scaling.shapes import Shape
from fcakit.scaling.values import Column
from fcakit.views.markup import html_table
from fcakit.words import listed, unknown


class Scaling(Mapping[str, FittedScale]):
    """For each column of a raw table, the `FittedScale` that it got.

    Pass it as `scales` to give new rows the same attributes.

    Attributes
    ----------
    markers
        The texts that were read as missing values.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> fca.Context.from_table(pl.DataFrame({"age": [8, 40]}), {"age": "cuts:18"}).scaling
    age: bins: age<18, age>=18
    """

    def __init__(
        self, scales: list[FittedScale], markers: tuple[str, ...], shape: Shape | None = None
    ) -> None:
        self._scales = {scale.column: scale for scale in scales}
        self.markers, self._shape = markers, shape or Shape()

    def __getitem__(self, column: str) -> FittedScale:
        if column not in self._scales:
            raise KeyError(str(unknown("column", column, list(self._scales))))
        return self._scales[column]

    def __iter__(self) -> Iterator[str]:
        return iter(self._scales)

    def __len__(self) -> int:
        return len(self._scales)

    def __repr__(self) -> str:
        return "\n".join(
            f"{column}: {kind}: {became}" + (f" ({missing:,} missing)" if missing else "")
            for column, kind, missing, became in self._summary()
        )

    def _repr_html_(self) -> str:
        return html_table(("column", "scale", "missing", "became"), self._summary())

    @all_or_nothing
    def transform(
        self, frame: Any, columns: Selection | None = None, **limits: Unpack[Limits]
    ) -> pl.DataFrame:
        """Scale new rows as the table was scaled.

        Parameters
        ----------
        frame
            A pandas, Polars or Arrow table. It needs only the columns that are asked for.
        columns
            Which columns to scale; by default, all.

        Returns
        -------
        polars.DataFrame
            A Boolean column for each of their attributes. `Context` takes it.

        Examples
        --------
        >>> import polars as pl
        >>> import fcakit as fca
        >>> table = pl.DataFrame({"age": [8, 40], "town": ["Ely", "Ely"]})
        >>> scaling = fca.Context.from_table(table, {"age": "cuts:18"}).scaling
        >>> scaling.transform(pl.DataFrame({"age": [70]}), "age").to_dicts()
        [{'age<18': False, 'age>=18': True}]
        """
        wanted = list(self) if columns is None else list(listed(columns))
        if strays := [name for name in wanted if name not in self]:
            raise unknown("column", strays[0], list(self))
        table, *_ = scale_table(raw_table(frame), self._part([self[name] for name in wanted]))
        return pl.DataFrame(table.rows.to_dense(), table.attributes.all, orient="row")

    def _part(self, scales: list[FittedScale]) -> "Scaling":
        return Scaling(scales, self.markers, self._shape)

    def _summary(self) -> list[tuple[str, str, int, str]]:
        """For each column: its name, its scale, its missing values, and what it became."""
        return [(each.column, each.kind, each.missing, each._outcome) for each in self.values()]

    def _could_make(self, attribute: str) -> bool:
        """Whether an attribute is a category that these rows merely happen to lack."""
        return any(
            scale.kind == "items"
            or (scale.kind in ("nominal", "split") and attribute.startswith(f"{column}="))
            for column, scale in self.items()
        )

    def _to_json(self) -> dict[str, Any]:
        return {
            "markers": list(self.markers),
            "columns": [dataclasses.asdict(scale) for scale in self.values()],
            "shape": dataclasses.asdict(self._shape),
        }

    @classmethod
    def _from_json(cls, data: dict[str, Any]) -> "Scaling":
        try:
            columns = [{**column, "levels": tuple(column["levels"])} for column in data["columns"]]
            return cls(
                [FittedScale(**column) for column in columns],
                tuple(data["markers"]),
                Shape.of(**data.get("shape", {})),
            )
        except (KeyError, TypeError) as error:
            raise InputError(f"the saved scaling is damaged ({error}).") from None


Scales: TypeAlias = Mapping[str, Scale | str] | Scaling | None


def scale_table(
    table: RawTable,
    scales: Scales,
    missing: Sequence[str] | None = None,
    keep_missing: bool = False,
    shape: Shape | None = None,
) -> tuple[CrossTable, Scaling, dict[str, Column]]:
    """The context, the scaling, and the values of the columns that became attributes."""
    if not isinstance(scales, Mapping | None):
        raise InputError("scales must map column names to scales, as {'mass': fca.bins(3)} does.")
    shape = shape_of(scales, shape or Shape())
    table = table.skipping(shape.skip)
    if isinstance(scales, Scaling):
        made = shaping.again(table, shape, list(scales.values()), scales.markers)
    else:
        made = shaping.afresh(table, shape, scales or {}, missing, keep_missing)
    return made.table, Scaling(made.scales, made.markers, shape), made.values


def shape_of(scales: Scales, given: Shape) -> Shape:
    return given.over(scales._shape) if isinstance(scales, Scaling) else given
