"""A scaling that has been fitted to a table, and so can be applied to new rows."""

import dataclasses
import itertools
from dataclasses import dataclass

import numpy as np
import polars as pl

from fcakit.data.arrays import Ints
from fcakit.scaling.values import as_texts

FEW_ITEMS = 10
MISSING_SUFFIX = " is missing"


@dataclass(frozen=True)
class FittedScale:
    """What one column of a raw table became.

    Attributes
    ----------
    column, kind
        The column's name, and that of its scale.
    reading
        Whether its values are read as text, number, date or truth.
    levels
        The categories, cut points or thresholds, rising.
    keeps_missing, missing
        Whether a missing value is an attribute, and how many there were.
    reason
        Why the column was left out, if it was.
    is_chosen
        Whether the user asked for this scale.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> ctx = fca.Context.from_table(pl.DataFrame({"age": [8, 40]}), {"age": "cuts:18"})
    >>> ctx.scaling["age"].attributes
    ('age<18', 'age>=18')
    """

    column: str
    kind: str
    reading: str = "text"
    levels: tuple[str, ...] = ()
    keeps_missing: bool = False
    missing: int = 0
    reason: str = ""
    is_chosen: bool = dataclasses.field(default=False, compare=False)
    separator: str = ""

    @property
    def attributes(self) -> tuple[str, ...]:
        """The names of the attributes that it became."""
        name, levels = self.column, self.levels
        equal = [f"{name}={level}" for level in levels]
        at_least = [f"{name}>={level}" for level in levels]
        at_most = [f"{name}<={level}" for level in levels]
        between = [f"{low}<={name}<{high}" for low, high in itertools.pairwise(levels)]
        names = {
            "boolean": [name],
            "nominal": equal,
            "split": equal,
            "items": list(levels),
            "bins": [*(f"{name}<{level}" for level in levels[:1]), *between, *at_least[-1:]],
            "ordinal": at_least,
            "interordinal": at_most + at_least,
        }.get(self.kind, [])
        return (*names, name + MISSING_SUFFIX) if self.keeps_missing else tuple(names)

    @property
    def _outcome(self) -> str:
        """What the column became, in words."""
        if self.kind == "labels":
            return "the objects' names"
        if self.kind == "items" and len(self.levels) > FEW_ITEMS:
            return f"{', '.join(self.levels[:FEW_ITEMS])} and {len(self.levels) - FEW_ITEMS:,} more"
        return ", ".join(self.attributes) or f"left out: {self.reason}"

    def _ranges(self, values: pl.Series) -> tuple[Ints, Ints]:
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
