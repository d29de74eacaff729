"""The measures of a rule, in one table."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcakit.algorithms.extents import counts_of
from fcakit.algorithms.significance import interval, log_p, p_value
from fcakit.data.arrays import Floats, Ints
from fcakit.data.crosstable import CrossTable
from fcakit.data.setlist import SetList

MeasureName = Literal[
    "count", "support", "coverage", "confidence", "lift", "leverage", "conviction", "p_value",
    "interval_low", "interval_high", "missing", "confidence_known",
]  # fmt: skip
Measures = dict[str, NDArray[Any]]


@dataclass
class Tally:
    """The counts behind some rules. All but the first two cost a pass over the data, if needed."""

    table: CrossTable
    both: Ints
    premise: Floats
    premises: Callable[[], SetList]
    conclusions: Callable[[], SetList]

    @classmethod
    def of(cls, table: CrossTable, premises: SetList, conclusions: SetList) -> "Tally":
        """An empty conclusion is one that no object has."""
        both = counts_of(table.rows, premises.union(conclusions)) * (conclusions.sizes > 0)
        return cls(
            table,
            both,
            counts_of(table.rows, premises).astype(float),
            lambda: premises,
            lambda: conclusions,
        )

    @property
    def objects(self) -> float:
        return float(max(len(self.table.rows), 1))

    @functools.cached_property
    def conclusion(self) -> Ints:
        return counts_of(self.table.rows, self.conclusions())

    @functools.cached_property
    def missing(self) -> Ints:
        """The objects with the premise of which a part of the conclusion is unknown."""
        missing = np.zeros(len(self.both), np.int64)
        if (known := self.table.knowledge) is not None:
            needs = self.conclusions().renamed(known.marks, known.rows.universe)
            chosen = np.flatnonzero(needs.sizes)
            informed = needs.take(chosen).union(self.premises().take(chosen))
            missing[chosen] = self.premise[chosen] - counts_of(known.rows, informed)
        return missing

    def measures(self, *names: str) -> Measures:
        """By default, all that apply."""
        usual = (name for name, each in MEASURES.items() if self.table.gaps or not each.needs_gaps)
        with np.errstate(divide="ignore", invalid="ignore"):
            return {name: MEASURES[name].of(self) for name in names or usual}


class Measure(NamedTuple):
    priority: int  # a narrow screen keeps the lowest
    of: Callable[[Tally], NDArray[Any]]
    if_null: float = np.nan  # what a file without a value there means, for an exact rule
    best: int = 1  # the sign of what ranks first
    needs_gaps: bool = False


def _conviction(n: Tally) -> Floats:
    expected, seen = n.premise * (n.objects - n.conclusion), n.objects * (n.premise - n.both)
    return np.where(seen > 0, expected / seen, np.inf)


MEASURES = {
    "count": Measure(1, lambda n: n.both),
    "support": Measure(4, lambda n: n.both / n.objects),
    "coverage": Measure(7, lambda n: n.premise / n.objects),
    "confidence": Measure(0, lambda n: np.where(n.premise > 0, n.both / n.premise, 1.0)),
    "lift": Measure(3, lambda n: n.both * n.objects / (n.premise * n.conclusion)),
    "leverage": Measure(
        6, lambda n: (n.both * n.objects - n.premise * n.conclusion) / n.objects**2
    ),
    "conviction": Measure(8, _conviction, np.inf),
    "p_value": Measure(
        5, lambda n: p_value(log_p(n.both, n.premise, n.conclusion, n.objects)), best=-1
    ),
    "interval_low": Measure(9, lambda n: interval(n.both, n.premise)[0]),
    "interval_high": Measure(9, lambda n: interval(n.both, n.premise)[1]),
    "missing": Measure(2, lambda n: n.missing, needs_gaps=True),
    "confidence_known": Measure(2, lambda n: n.both / (n.premise - n.missing), needs_gaps=True),
}
