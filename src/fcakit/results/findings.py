"""Findings: a few rules worth reading."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from fcakit.algorithms import significance
from fcakit.algorithms.extents import matches_of
from fcakit.data.arrays import Bools, Floats, Ints
from fcakit.data.names import Names, NameSets
from fcakit.data.setlist import SetList
from fcakit.data.sheet import Columns, Sheet
from fcakit.results.origin import Origin
from fcakit.results.predictions import Claims, Predictions, mentioned
from fcakit.results.recasting import recast
from fcakit.scaling.conditions import points_of
from fcakit.views.numbers import amount, chance, percent
from fcakit.words import plural

NOTHING = "Nothing stands out from chance."


@dataclass(frozen=True, slots=True)
class Finding:
    """A group of rows that differs from the rest. Rows whose conclusion is unknown are left out.

    For a target of numbers the conclusion is the column's name, `mean` and `base_mean` are given,
    and `count`, `confidence` and `base_rate` are `None`.

    Attributes
    ----------
    premise, conclusion
        Names of attributes or conditions, such as "gain>=7000".
    covered, count
        The rows with the premise, and those of them with the conclusion.
    confidence, base_rate
        The share with the conclusion among those rows, and among all.
    mean, base_mean
        The target's mean among those rows, and among all.
    lift
        The first of these over the second.
    interval_low, interval_high
        A 95% interval for the confidence or the mean. It does not allow for the search.
    p_value
        At least the chance that the search would find so strong a group in pure noise; never below
        1e-300.
    missing
        The rows with the premise that were left out.
    mutual
        Whether the rule holds about as well the other way round.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.Context.from_baskets([["pasta", "sauce"]] * 20 + [["pasta"]] + [["tea"]] * 60)
    >>> finding = ctx.findings()[0]
    >>> finding.premise, finding.conclusion, finding.count, finding.covered
    (('sauce',), ('pasta',), 20, 20)
    """

    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    covered: int
    lift: float
    interval_low: float
    interval_high: float
    p_value: float
    count: int | None = None
    confidence: float | None = None
    base_rate: float | None = None
    mean: float | None = None
    base_mean: float | None = None
    missing: int = 0
    mutual: bool = False

    @classmethod
    def _of_counts(
        cls,
        premise: tuple[str, ...],
        conclusion: str,
        counts: tuple[int, int, int, int],
        p_value: float,
        missing: int,
    ) -> "Finding":
        count, covered, holders, rows = counts
        low, high = map(float, significance.interval(count, covered))
        shares = count / covered, holders / rows
        return cls(
            premise,
            (conclusion,),
            covered,
            shares[0] / shares[1],
            low,
            high,
            p_value,
            count,
            *shares,
            missing=missing,
        )

    @classmethod
    def _of_cells(
        cls, premise: tuple[str, ...], conclusion: tuple[str, ...], cells: dict[str, Any]
    ) -> "Finding":
        is_mutual = str(cells.pop("mutual")).strip().lower() == "true"
        numbers: dict[str, Any] = {
            name: np.nan if cell is None else _KINDS.get(name, float)(cell)
            for name, cell in cells.items()
        }
        return cls(premise, conclusion, mutual=is_mutual, **numbers)

    @property
    def interval(self) -> tuple[float, float]:
        """The two ends of the interval."""
        return self.interval_low, self.interval_high

    def __str__(self) -> str:
        sides = (
            f"{', '.join(self.premise)} {'↔' if self.mutual else '→'} {', '.join(self.conclusion)}"
        )
        rows = plural(self.covered, "row")
        if self.mean is not None:
            return f"{sides}: mean {amount(self.mean)} in {rows} ({amount(self.base_mean or 0)} overall)"
        return (
            f"{sides}: {percent(self.confidence or 0)} of {rows} ({percent(self.base_rate or 0)} "
            "overall)"
        )

    def _evidence(self) -> str:
        low, high = map(percent if self.mean is None else amount, self.interval)
        left_out = f"; {self.missing:,} more unknown" if self.missing else ""
        return f"{low} to {high}, {chance(self.p_value)}{left_out}"


_KINDS: dict[str, type] = {"covered": int, "count": int, "missing": int, "mutual": bool}
SHARE_FIELDS = ("covered", "count", "confidence", "base_rate")
MEAN_FIELDS = ("covered", "mean", "base_mean")
COMMON_FIELDS = ("lift", "interval_low", "interval_high", "p_value", "missing", "mutual")


class Findings(Predictions[Finding]):
    """A sequence of `Finding`s, from `Context.findings` or `fcakit.load`; the most telling first.

    Its `notes` say what was left out or set aside, and which columns determine each other.

    Examples
    --------
    >>> import fcakit as fca
    >>> fca.Context.from_baskets([["pasta", "sauce"]] * 20 + [["tea"]] * 60).findings()
    sauce ↔ pasta: 100.0% of 20 rows (25.0% overall)  83.9% to 100.0%, p=8e-18
    1 finding.
    """

    _kind = "findings"

    def __init__(self, origin: Origin, found: Sequence[Finding], notes: Sequence[str] = ()) -> None:
        super().__init__(len(found))
        self._found, self.notes = list(found), (*notes,)
        mentioned = dict.fromkeys(name for each in found for name in each.premise + each.conclusion)
        self._origin, self._names = origin, Names("attribute", mentioned)

    def _premises(self) -> NameSets:
        return NameSets(self._side(self._rows(), "premise"), self._names)

    def _claims(self) -> Claims:
        counts, known, shares, lifts = (
            np.array([getattr(each, name) or 0 for each in self])
            for name in ("count", "covered", "confidence", "lift")
        )
        return Claims(self._side(self._rows(), "conclusion"), counts, known, shares, lifts, True)

    def _evaluated(self, data: Any) -> tuple[Columns, Bools, Floats]:
        if not self or self[0].mean is None:
            return super()._evaluated(data)
        (target,), premises = self[0].conclusion, self._premises()
        new = recast(data, self._origin, mentioned(premises), target)
        points = points_of(new.values[target])
        is_known, (placed,) = np.isfinite(points), self._recast(new, premises)[1]
        groups = [points[is_known & each] for each in matches_of(new.data().rows, placed).T]
        covered = np.array(list(map(len, groups)))
        means = np.array([each.mean() if len(each) else np.nan for each in groups])
        before, base, high, rows, lifts = (
            np.array([getattr(each, name) for each in self])
            for name in ("mean", "base_mean", "interval_high", "covered", "lift")
        )
        error = (high - before) / significance.NORMAL_95 * np.sqrt(1 + rows / covered.clip(1))
        weakened = np.sign(before - base) * (before - means) > error * NormalDist().inv_cdf(
            1 - significance.LEVEL / len(self)
        )
        sides: Columns = {
            "premise": premises,
            "conclusion": premises._replace(sets=self._claims().conclusions),
        }
        figures = {
            "covered": covered,
            "mean": means,
            "mean_before": before,
            "lift": means / points[is_known].mean(),
            "lift_before": lifts,
        }
        return sides | figures, weakened, covered.astype(float)

    def _header(self) -> dict[str, Any]:
        return self._origin.header()

    def _sheet(self, stability: bool | None = None, extent: bool = False) -> Sheet:
        sentences = [(str(each), each._evidence()) for each in self]
        return dataclasses.replace(super()._sheet(stability, extent), sentences=sentences)

    def _side(self, rows: Ints, side: str) -> SetList:
        """In the order in which they were named."""
        names = (getattr(self._found[row], side) for row in rows)
        return SetList.from_lists(
            [[self._names.positions[name] for name in each] for each in names], len(self._names)
        )

    def _columns(self, rows: Ints) -> Columns:
        is_numeric = any(each.mean is not None for each in self._found)
        columns: Columns = {
            side: NameSets(self._side(rows, side), self._names)
            for side in ("premise", "conclusion")
        }
        for name in (*(MEAN_FIELDS if is_numeric else SHARE_FIELDS), *COMMON_FIELDS):
            columns[name] = np.array(
                [getattr(self._found[row], name) for row in rows], _KINDS.get(name, float)
            )
        return columns

    def _names_in(self, rows: Ints) -> Ints:
        return self._side(rows, "premise").sizes

    def _records(self, rows: Ints) -> list[Finding]:
        return [self._found[row] for row in rows]
