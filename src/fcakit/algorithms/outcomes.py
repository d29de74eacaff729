"""An outcome with a small model of it: one term for each group found so far."""

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.significance import log_factorials
from fcakit.data.arrays import Bools, Floats, Ints, Sets
from fcakit.kernels.groups import OUTCOME, RESIDUAL, RIDGE, ROWS, UNIT, WEIGHT, Court

PLANES = 12
GRID = 1024
SLOPES = np.geomspace(1e-4, 50, 96)
NEWTON_STEPS = 30
FEW_ROWS = 300


class Model:
    """Logistic for a yes/no outcome, and least squares for numbers."""

    def __init__(self, values: Bools | Floats, *, both_sides: bool) -> None:
        self._is_numeric = values.dtype != bool
        self._values, digits, spread = values.astype(float), values[None], 0.0
        cumulants = np.zeros((0, 3))
        if self._is_numeric:
            self._values = (values - values.mean()) / values.std()
            steps = (self._values - self._values.min()) / np.ptp(self._values) * (2**PLANES - 1)
            digits = (
                np.rint(steps).astype(np.int16) >> np.arange(PLANES, dtype=np.int16)[:, None] & 1
            )
            spread, cumulants = float(steps.std()), _cumulants(self._values)
        planes, rows = packing.dense_bitmaps(digits), len(values)
        self.court = Court(
            bitmaps=planes,  # this and the other fields of the search are filled in by it
            known=planes,
            known_of=planes[0],
            planes=planes,
            earlier=planes,
            sizes=planes[0],
            factorials=log_factorials(rows),
            cumulants=cumulants,
            drawn=_drawn(self._values)
            if self._is_numeric and rows <= FEW_ROWS
            else np.zeros((0, 1)),
            rows=rows,
            positives=int(np.count_nonzero(values)),
            spread=spread,
            needed=0.0,
            earned=0.0,
            side=int(not both_sides),
        )
        self._cells: Ints = np.zeros(rows, np.int64)  # rows that are in the same groups share one
        self._terms = np.ones((1, 1))
        self.sums = self._fitted()

    def add(self, group: Bools) -> None:
        split = 2 * self._cells + group
        kept = np.flatnonzero(np.bincount(split))
        self._cells = np.searchsorted(kept, np.arange(kept[-1] + 1))[split]
        self._terms = np.column_stack([self._terms[kept // 2], kept % 2])
        self.sums = self._fitted()

    def _fitted(self) -> Sets:
        """What each row adds to a group's sums."""
        terms, sizes = self._terms, np.bincount(self._cells)
        totals, slopes = np.bincount(self._cells, self._values), np.zeros(terms.shape[1])
        ridge = np.append(0.0, np.full(len(slopes) - 1, 1e-9 if self._is_numeric else RIDGE / 4))
        for _ in range(NEWTON_STEPS):
            expected = terms @ slopes if self._is_numeric else 1 / (1 + np.exp(-terms @ slopes))
            weights = np.ones(len(sizes)) if self._is_numeric else expected * (1 - expected)
            curvature = terms.T @ (terms * (sizes * weights)[:, None]) + np.diag(ridge)
            step = np.linalg.solve(
                curvature, terms.T @ (totals - sizes * expected) - ridge * slopes
            )
            if np.abs(step).max() < 1e-9:
                break
            slopes += step / (1 if self._is_numeric else max(np.abs(step).max() / 2, 1))
        residuals = self._values - expected[self._cells]
        if self._is_numeric:
            residuals /= max(float(residuals.std()), 1e-3)
        sums = np.empty((len(residuals), 4), np.int64)
        sums[:, RESIDUAL], sums[:, ROWS] = np.rint(residuals * UNIT), 1
        sums[:, WEIGHT] = np.ceil(weights * UNIT + 1e-6)[self._cells]
        sums[:, OUTCOME] = np.rint(self._values * UNIT) if self._is_numeric else self._values
        return packing.sets_of(sums)


def _cumulants(values: Floats) -> Floats:
    """Upper bounds: each value is shared between its two neighbours on a grid, which keeps the mean."""
    grid = np.linspace(values.min(), values.max(), GRID)
    upper, below = np.modf((values - grid[0]) / (grid[1] - grid[0]))
    shares = np.bincount(below.astype(int), 1 - upper, GRID + 1) + np.bincount(
        below.astype(int) + 1, upper, GRID + 1
    )
    logarithms = np.log(shares[:GRID] / len(values) + 1e-300)
    sides = (
        np.logaddexp.reduce(logarithms + sign * np.outer(SLOPES, grid), axis=1) for sign in (1, -1)
    )
    return np.column_stack([SLOPES, *sides])


def _drawn(values: Floats) -> Floats:
    """Exact, by the recurrence of the elementary symmetric polynomials."""
    sums = np.full((len(values) + 1, len(SLOPES)), -np.inf)
    sums[0] = 0.0
    for seen, value in enumerate(values, 1):
        sums[1 : seen + 1] = np.logaddexp(sums[1 : seen + 1], sums[:seen] + value * SLOPES)
    factorials = log_factorials(len(values))[: len(values) + 1]
    return np.asarray(sums - (factorials[-1] - factorials - factorials[::-1])[:, None])
