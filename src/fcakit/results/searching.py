"""The search for rules with one conclusion, under thresholds or for the best few."""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from fcakit.algorithms import packing, significance
from fcakit.algorithms.productive import NEVER, Productive, Singles
from fcakit.data.arrays import Bools, Floats, Ints
from fcakit.data.setlist import SetList
from fcakit.engine.watch import salvaging, watch
from fcakit.results.measures import MEASURES, MeasureName
from fcakit.results.origin import Origin
from fcakit.results.rules import Rules, Searched
from fcakit.views.numbers import decimal
from fcakit.words import lower_the_size, option

SCOPE = (
    "Every rule with one conclusion that passes the thresholds and beats each part of its premise"
)
LONG_EFFORT = 2e10  # words read: several seconds


@dataclass(frozen=True)
class Query:
    concludes: Ints  # none means any
    given: Ints
    mentions: Ints
    min_count: int
    min_confidence: float
    min_lift: float
    max_premise: int
    significant: float | None
    top: int | None
    sort: MeasureName


def search_rules(origin: Origin, query: Query) -> Rules:
    search = RuleSearch(origin, query)
    with salvaging(
        lambda error: search.rules(watch.affords(200, 1_000_000))._marked_incomplete(str(error))
    ):
        search.run()
        rules = watch.aside(search.rules)
    best = f"; the best {query.top:,} by {query.sort}" if query.top else ""
    rules.notes = (f"{SCOPE}{best}.",) if rules else (_why_none(origin, query),)
    return rules


class RuleSearch:
    def __init__(self, origin: Origin, query: Query) -> None:
        self._origin, self._query, self._table = origin, query, origin.data()
        rows = self._table.rows
        self._supports = packing.frequencies(rows.members, rows.universe)
        self._longest = min(query.max_premise, int(rows.sizes.max(initial=1)) - 1)
        self._least_confidences = np.maximum(
            query.min_confidence, query.min_lift * (1 - 1e-12) * self._supports / max(len(rows), 1)
        )
        is_frequent = self._supports >= max(query.min_count, 1)
        is_wanted = np.isin(np.arange(rows.universe), query.concludes) | (not len(query.concludes))
        self._floors = np.where(
            is_frequent & is_wanted & (self._least_confidences <= 1), max(query.min_count, 1), NEVER
        )
        self._tests = int(is_frequent.sum()), int((is_frequent & is_wanted).sum())
        self._parts: list[Singles] = []

    def run(self) -> None:
        query = self._query
        if self._longest < 1:
            return
        search = Productive(
            self._table.rows,
            self._floors,
            self._least_confidences,
            self._longest,
            given=query.given,
        )
        while not search.is_finished:
            if query.significant is not None:
                search.require(self._floors_for("p_value", -self._level(search.size + 1), 0))
            if search.efforts().sum() > LONG_EFFORT:
                watch.say(
                    f"Premises of {search.size + 1} attributes are very many. {lower_the_size()}, "
                    f"or set {option('max_premise', search.size)}; findings needs no threshold."
                )
            for part in search.next_size():
                self._parts.append(part.take(np.flatnonzero(self._passes(part, search.size + 1))))
                if query.top and len(self._parts[-1].both):
                    self._keep_the_best(search, query.top)

    def rules(self, most: int | None = None) -> Rules:
        kept = np.searchsorted(
            np.cumsum([len(part.both) for part in self._parts]), most or math.inf
        )
        found = Singles.join(self._parts[: kept + 1], len(self._supports))
        return Rules(self._origin, Searched(self._table, found, self._supports))._take(
            self._order(found)[:most]
        )

    def _measure(self, found: Singles, name: str) -> Floats:
        """Signed so that greater is better."""
        source = Searched(self._table, found, self._supports)
        return source.measures(np.arange(len(source)), name)[name] * MEASURES[name].best

    def _order(self, found: Singles) -> Ints:
        """Ties go to the greater count, then the shorter premise, then the earlier attributes."""
        order = packing.lectic_order(
            found.premises.offsets, found.premises.members, packing.falling_order(found.conclusions)
        )[::-1]
        order = order[packing.rising_order(found.premises.sizes[order])]
        order = order[packing.falling_order(found.both[order])]
        if self._query.sort == "count":
            return order
        return order[np.argsort(-self._measure(found, self._query.sort)[order], kind="stable")]

    def _level(self, size: int) -> float:
        tests = significance.log_tests(self._tests[0], size, self._longest, self._tests[1])
        return max((self._query.significant or 0) * math.exp(-tests), significance.LEAST_P)

    def _passes(self, part: Singles, size: int) -> Bools:
        query, passes = self._query, np.ones(len(part.both), bool)
        if query.min_lift:
            passes &= self._measure(part, "lift") >= query.min_lift
        if query.significant is not None:
            passes &= self._measure(part, "p_value") >= -self._level(size)
        if len(query.mentions):
            passes &= part.premises.overlaps(query.mentions) + np.isin(
                part.conclusions, query.mentions
            ) == len(query.mentions)
        return passes

    def _keep_the_best(self, search: Productive, top: int) -> None:
        found, sort = Singles.join(self._parts, len(self._supports)), self._query.sort
        if len(found.both) < top:
            return
        values = self._measure(found, sort)
        found = found.take(np.flatnonzero(values >= np.partition(values, -top)[-top]))
        best = found.take(self._order(found)[:top])
        self._parts, bar = [best], float(self._measure(best, sort)[-1])
        if sort == "coverage":
            search.require(self._floors, int(best.covered[-1]))
        elif not MEASURES[sort].needs_gaps and sort != "interval_high":
            search.require(self._floors_for(sort, bar, int(best.both[-1])))

    def _floors_for(self, name: str, bar: float, count: int) -> Ints:
        """For each conclusion, the least count with which a rule without exceptions would reach a bar."""
        _, firsts, places = np.unique(self._supports, return_index=True, return_inverse=True)
        too_low, enough = np.zeros_like(firsts), self._supports[firsts] + 1
        none = SetList.from_lists([], 0)
        while (is_open := enough > too_low + 1).any():
            trial = np.where(is_open, (too_low + enough) // 2, too_low)
            values = self._measure(
                Singles(none, firsts, trial, trial, *np.zeros((2, len(trial)))), name
            )
            reaches = (values > bar) | ((values == bar) & (trial >= count))
            too_low, enough = (
                np.where(is_open & ~reaches, trial, too_low),
                np.where(is_open & reaches, trial, enough),
            )
        return np.asarray(np.where(enough > self._supports[firsts], NEVER, enough)[places])


def _why_none(origin: Origin, query: Query) -> str:
    """Lift the thresholds, and put them back one at a time."""
    loose = dataclasses.replace(
        query,
        min_confidence=0.0,
        min_lift=0.0,
        significant=None,
        top=1,
        max_premise=min(query.max_premise, len(query.given) + 2),
    )
    for name, measure in (("min_confidence", "confidence"), ("min_lift", "lift")):
        search = RuleSearch(origin, dataclasses.replace(loose, sort=measure))  # type: ignore[arg-type]
        search.run()
        if not (best := search.rules()):
            counted = option("min_count", query.min_count)
            return (
                f"No such rule reaches {counted}."
                if query.min_count > 1
                else "No object has both sides of such a rule."
            )
        if (value := float(best.measure(measure)[0])) < getattr(query, name):  # type: ignore[arg-type]
            return (
                f"No rule reaches {option(name, getattr(query, name))}; the best short one has "
                f"{decimal(value)}."
            )
    if query.significant is not None:
        return f"No rule passes {option('significant', query.significant)}: all could be chance."
    return f"No rule reaches both {option('min_confidence')} and {option('min_lift')}."
