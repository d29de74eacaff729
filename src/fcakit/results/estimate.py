"""Knowing the size of a job before starting it."""

import math
from dataclasses import dataclass

import numpy as np

from fcakit.algorithms import estimation
from fcakit.algorithms.choosing import Choice
from fcakit.algorithms.concepts import extremes, is_short_and_wide
from fcakit.algorithms.packing import MAX_WIDTH
from fcakit.algorithms.plan import prepare
from fcakit.data.setlist import SetList
from fcakit.engine.watch import watch
from fcakit.views.numbers import decimal
from fcakit.words import option

SECONDS = 0.6
SECONDS_A_THRESHOLD = 0.08
SPREAD = 4  # standard errors each way; generous, since the samples have a heavy tail


@dataclass(frozen=True)
class Estimate:
    """The size of a job, from a sample of the search tree; for a small context, from all of it.

    Attributes
    ----------
    concepts, low, high
        The number of concepts, and a generous range around it.
    seconds
        The time to count them on the threads given. The lattice takes longer.
    exact
        Whether all of the tree was walked.
    suggested_min_count, suggested_min_support
        A threshold that should meet the budget; `None` without a budget, or if it is met already.
    basis_seconds
        Roughly how long the canonical basis takes, by the faster method.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.estimate().concepts
    19
    """

    concepts: int
    low: int
    high: int
    seconds: float
    exact: bool
    suggested_min_count: int | None = None
    suggested_min_support: float | None = None
    basis_seconds: float | None = None

    def __str__(self) -> str:
        size = (
            f"{self.concepts:,} concepts"
            if self.exact
            else f"About {self.concepts:,} concepts ({self.low:,} to {self.high:,})"
        )
        advice = (
            f" For the budget, try {option('min_count', self.suggested_min_count)} "
            f"(support {decimal(self.suggested_min_support or 0)})."
            if self.suggested_min_count
            else ""
        )
        basis = (
            "" if self.basis_seconds is None else f", and the basis {duration(self.basis_seconds)}"
        )
        return f"{size}; counting them takes about {duration(self.seconds)}{basis}.{advice}"


def estimate(
    rows: SetList, min_count: int, seconds: float | None, concepts: int | None
) -> Estimate:
    def fits(samples: estimation.Samples) -> bool:
        in_time = seconds is None or samples.seconds.mean() / watch.threads <= seconds
        return bool(in_time and (concepts is None or samples.concepts.mean() < concepts))

    is_turned = min_count <= 1 and is_short_and_wide(rows, min_count)
    walked = rows.transposed() if is_turned else rows
    samples = estimation.sample(prepare(walked, max(min_count, 1)), SECONDS)
    ends = extremes(walked, 0) - extremes(rows, 0) if is_turned else 0
    values, is_exact = (
        samples.concepts + extremes(rows, min_count) + ends,
        len(samples.concepts) == 1,
    )
    mean = float(values.mean())
    factor = (
        1.0
        if is_exact
        else 1.2 + SPREAD * float(values.std()) / math.sqrt(len(values)) / max(mean, 1)
    )
    low, middle, high = (
        round(value if is_exact else float(f"{value:.2g}"))
        for value in (mean / factor, mean, mean * factor)
    )
    suggestion = None
    if not fits(samples):
        suggestion = estimation.least_count_that(
            lambda count: fits(estimation.sample(prepare(rows, count), SECONDS_A_THRESHOLD)),
            max(min_count, 1),
            len(rows),
        )
    time = float(np.mean(samples.seconds)) / watch.threads
    return Estimate(
        middle,
        low,
        high,
        time,
        is_exact,
        suggestion,
        suggestion / len(rows) if suggestion else None,
        None
        if is_turned
        else Choice(rows, min_count, MAX_WIDTH).seconds(float(np.mean(samples.seconds))),
    )


def duration(seconds: float) -> str:
    units = {"years": 365.25 * 86400, "days": 86400, "hours": 3600, "minutes": 60}
    unit = next((unit for unit, length in units.items() if seconds >= 2 * length), "s")
    return f"{float(f'{seconds / units.get(unit, 1):.2g}'):,g} {unit}"
