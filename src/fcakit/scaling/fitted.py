"""A scaling that has been fitted to a table, and so can be applied to new rows."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fcakit.arrays import Ints
from fcakit.errors import InputError
from fcakit.names import unknown
from fcakit.scaling.values import as_texts

MISSING_SUFFIX = " is missing"


@dataclass(frozen=True)
class FittedScale:
    """What one column becomes."""

    column: str
    kind: str
    reading: str = "text"  # or "number", "date" or "truth"
    levels: tuple[str, ...] = ()  # the categories, cut points or thresholds, rising
    keeps_missing: bool = False
    missing: int = 0  # cells without a value
    reason: str = ""  # why it was left out

    @property
    def attributes(self) -> tuple[str, ...]:
        name, levels = self.column, self.levels
        at_least = [f"{name}>={level}" for level in levels]
        at_most = [f"{name}<={level}" for level in levels]
        between = [f"{low}<={name}<{high}" for low, high in itertools.pairwise(levels)]
        names = {
            "boolean": [name],
            "nominal": [f"{name}={level}" for level in levels],
            "bins": [*(f"{name}<{level}" for level in levels[:1]), *between, *at_least[-1:]],
            "ordinal": at_least,
            "interordinal": at_most + at_least,
        }.get(self.kind, [])
        return (*names, name + MISSING_SUFFIX) if self.keeps_missing else tuple(names)

    @property
    def outcome(self) -> str:
        """What the column became, in words."""
        if self.kind == "labels":
            return "the objects' names"
        return ", ".join(self.attributes) or f"left out: {self.reason}"

    def ranges(self, values: pl.Series) -> tuple[Ints, Ints]:
        """For each value, the first of its attributes and the end of them: they are always a run."""
        size, is_missing = len(self.levels), values.is_null().to_numpy()
        first: Ints
        if self.kind == "boolean":
            first, stop = np.zeros(len(values), np.int32), values.fill_null(False).to_numpy()
        elif self.kind == "nominal":
            first = self._places(as_texts(values))
            stop = first + (first < size)
        else:
            below, up_to = self._ranks(values)
            first, stop = {
                "bins": (up_to, up_to + 1),
                "ordinal": (np.zeros_like(up_to), up_to),
                "interordinal": (below, size + up_to),
            }[self.kind]
        last = len(self.attributes) - self.keeps_missing
        first = np.where(is_missing, last, first)
        stop = np.where(is_missing, last + self.keeps_missing, stop)
        return first.astype(np.int32), stop.astype(np.int32)

    def _places(self, texts: pl.Series) -> Ints:
        places = texts.cast(pl.Enum(self.levels), strict=False).to_physical().cast(pl.Int32)
        return places.fill_null(len(self.levels)).to_numpy()

    def _ranks(self, values: pl.Series) -> tuple[Ints, Ints]:
        """How many levels are below each value, and how many are at most it."""
        if self.reading == "text":
            places = self._places(values)
            return places, places + 1
        levels = parse_levels(self.levels, self.reading).to_physical().to_numpy()
        points = values.to_physical().fill_null(0).to_numpy()
        up_to = np.searchsorted(levels, points, "right")
        below = np.searchsorted(levels, points, "left") if self.kind == "interordinal" else up_to
        return below, up_to


def parse_levels(levels: tuple[str, ...], reading: str) -> pl.Series:
    if reading == "date":
        return pl.Series(np.array(levels, "datetime64[us]"))
    return pl.Series(np.array(levels, np.float64))


class Scaling(Mapping[str, FittedScale]):
    """For each column of a raw table, what it became. Pass it as `scales` to scale new rows alike."""

    def __init__(self, scales: list[FittedScale], markers: tuple[str, ...]) -> None:
        self._scales = {scale.column: scale for scale in scales}
        self.markers = markers
        """The texts that were read as missing values."""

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
            for column, kind, missing, became in self.summary()
        )

    def summary(self) -> list[tuple[str, str, int, str]]:
        """For each column: its name, its scale, its missing values, and what it became."""
        return [(each.column, each.kind, each.missing, each.outcome) for each in self.values()]

    def could_make(self, attribute: str) -> bool:
        """Whether an attribute is a category that these rows merely happen to lack."""
        return any(
            scale.kind == "nominal" and attribute.startswith(f"{column}=")
            for column, scale in self.items()
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "markers": list(self.markers),
            "columns": [dataclasses.asdict(scale) for scale in self.values()],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Scaling":
        try:
            columns = [{**column, "levels": tuple(column["levels"])} for column in data["columns"]]
            return cls([FittedScale(**column) for column in columns], tuple(data["markers"]))
        except (KeyError, TypeError) as error:
            raise InputError(f"the saved scaling is damaged ({error}).") from None
