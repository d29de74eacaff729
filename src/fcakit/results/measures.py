"""The measures of a rule, in one table."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcakit.algorithms.extents import counts_of
from fcakit.data.arrays import Floats, Ints
from fcakit.data.setlist import SetList

MeasureName = Literal[
    "count", "support", "coverage", "confidence", "lift", "leverage", "conviction"
]
Measures = dict[str, NDArray[Any]]


@dataclass
class Tally:
    """The counts behind some rules. Those of the conclusions cost a pass over the data."""

    data: SetList
    both: Ints
    premise: Floats
    conclusions: Callable[[], SetList]

    @property
    def objects(self) -> float:
        return float(max(len(self.data), 1))

    @functools.cached_property
    def conclusion(self) -> Ints:
        return counts_of(self.data, self.conclusions())

    def measures(self, *names: str) -> Measures:
        """By default, all."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return {name: MEASURES[name].of(self) for name in names or MEASURES}


class Measure(NamedTuple):
    priority: int  # a narrow screen keeps the lowest
    of: Callable[[Tally], NDArray[Any]]
    if_null: float = np.nan  # what a file without a value there means, for an exact rule


def _conviction(n: Tally) -> Floats:
    expected, seen = n.premise * (n.objects - n.conclusion), n.objects * (n.premise - n.both)
    return np.where(seen > 0, expected / seen, np.inf)


MEASURES = {
    "count": Measure(1, lambda n: n.both),
    "support": Measure(3, lambda n: n.both / n.objects),
    "coverage": Measure(5, lambda n: n.premise / n.objects),
    "confidence": Measure(0, lambda n: np.where(n.premise > 0, n.both / n.premise, 1.0)),
    "lift": Measure(2, lambda n: n.both * n.objects / (n.premise * n.conclusion)),
    "leverage": Measure(
        4, lambda n: (n.both * n.objects - n.premise * n.conclusion) / n.objects**2
    ),
    "conviction": Measure(6, _conviction, np.inf),
}
