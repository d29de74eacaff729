"""The conditions that findings are made of: a context's attributes, and cuts of its numeric columns."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from fcakit.data.arrays import Floats, Ints
from fcakit.data.crosstable import CrossTable
from fcakit.results.origin import Origin
from fcakit.scaling import conditions
from fcakit.scaling.values import Column

BINS, ROWS_A_BIN = 16, 12
TAILS = (1 / 64, 63 / 64)
_SCALED_NAME = re.compile(r"(?s)(?:[^<=]+<=(?=[^<=]+<))?([^<>=]+)(?:=|>=|<=|<).+")


class Terms(NamedTuple):
    """A context in which the no of each yes/no column is an attribute too."""

    origin: Origin
    columns: list[str]
    column_of: Ints  # for each attribute

    @classmethod
    def of(cls, origin: Origin, *more: str) -> "Terms":
        scales = [origin.scales[name] for name in origin.values]
        wider = origin.including(
            [f"{each.column}=no" for each in scales if each.kind == "boolean"], more
        )
        owners = {name: each.column for each in scales for name in each.attributes}
        owners |= {
            name: name
            for each in origin.scales.values()
            if each.kind in ("items", "split")
            for name in each.attributes
        }

        def owner(name: str) -> str:
            if name in owners or not (scales or "=" in name or "<" in name):
                return owners.get(name, name)
            if condition := conditions.parse(name, origin.values):
                return condition.column
            return found[1] if (found := _SCALED_NAME.fullmatch(name)) else name  # scaled elsewhere

        places: dict[str, int] = {}
        numbers = [places.setdefault(owner(name), len(places)) for name in wider.attributes.all]
        return cls(wider, list(places), np.array(numbers, np.int64))

    @property
    def table(self) -> CrossTable:
        return self.origin.data()

    def unknown(self, attribute: int) -> Ints:
        """The rows of which it is not known whether they have an attribute."""
        gaps = self.table.gaps
        return np.zeros(0, np.int32) if gaps is None else gaps.objects[gaps.columns[attribute]]

    def ordered(self) -> list[str]:
        """The columns of numbers or dates for which the user chose no scale."""
        scales = [self.origin.scales[name] for name in self.origin.values]
        return [
            each.column
            for each in scales
            if each.reading in ("number", "date")
            and not each.is_chosen
            and (each.kind == "bins" or len(each.levels) > 2)
        ]


class Ladder(NamedTuple):
    """An ordered column, with the cuts that the search tries."""

    column: str
    reading: str
    points: Floats  # of each row
    cuts: Floats

    @classmethod
    def of(cls, column: str, reading: str, points: Floats) -> "Ladder":
        """Cuts lie near quantiles, at round numbers. A value that fills many rows counts for few."""
        distinct, counts = np.unique(points[np.isfinite(points)], return_counts=True)
        bins, weights = int(np.clip(counts.sum() // ROWS_A_BIN, 6, BINS)), counts.astype(float)
        if len(distinct) <= bins:
            places = [np.array([place]) for place in range(1, len(distinct))]
            return cls(
                column,
                reading,
                points,
                np.array(
                    [conditions.roundest(distinct, each, np.ones(1), reading) for each in places]
                ),
            )
        while weights.max() > 1.01 * (most := weights.sum() / bins):
            weights = np.minimum(weights, most)
        before, cuts = np.cumsum(weights)[:-1] / weights.sum(), set()
        tails = TAILS if counts.sum() * TAILS[0] >= ROWS_A_BIN else ()
        for share in (*np.arange(1, bins) / bins, *tails):
            slack = min(1 / bins, share, 1 - share) / 4
            start, middle, stop = np.searchsorted(before, [share - slack, share, share + slack])
            near = np.unique(
                np.linspace(
                    min(start, middle, len(before) - 1),
                    min(max(stop - 1, start), len(before) - 1),
                    200,
                ).astype(int)
            )
            cuts.add(
                conditions.roundest(distinct, near + 1, -np.abs(before[near] - share), reading)
            )
        return cls(column, reading, points, np.array(sorted(cuts)))

    def codes(self) -> Ints:
        codes = np.zeros(len(self.points), np.uint8)
        for cut in self.cuts:
            codes += self.points >= cut
        codes[np.isnan(self.points)] = len(self.cuts) + 1
        return codes


def ranks_of(column: Column) -> Ints:
    """For each row, how many different values are below its own; -1 where it is missing."""
    ranks = column.values.rank("dense").cast(pl.Int32).fill_null(0).to_numpy() - 1
    return np.asarray(ranks[column.codes])
