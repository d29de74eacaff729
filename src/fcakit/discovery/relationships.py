"""Findings without a target: the strongest relationships, each about other columns or products."""

import dataclasses
import math
from collections import Counter

import numpy as np

from fcakit.algorithms import packing, significance
from fcakit.algorithms.productive import NEVER, Productive, Singles
from fcakit.data.arrays import Ints
from fcakit.discovery import restating
from fcakit.discovery.terms import Terms
from fcakit.engine.watch import salvaging, watch
from fcakit.results.findings import NOTHING, Finding, Findings
from fcakit.results.origin import Origin
from fcakit.words import some

MOST_USES = 3  # of a table's column; a product has one fewer
MUTUAL, BALANCE = 0.5, 2 / 3  # the least confidence both ways, and the least ratio of the two
WEAKEST = 0.15  # the least share of the way from the base rate to 1, unless the lift is high
HIGH_LIFT = 2.0
FIRST_POOL = 2000  # pairs, of which the distinct ones are picked


def relationships(origin: Origin, top: int, longest: int) -> Findings:
    found: list[Finding] = []
    notes: list[str] = []
    with salvaging(lambda error: Findings(origin, found, notes)._marked_incomplete(str(error))):
        survey = watch.aside(lambda: Survey(origin, top, longest, notes))
        pool = survey.pairs()
        found, bar = survey.pick(pool)
        longer, reached = survey.longer(bar)
        if len(longer.both):
            found, _ = survey.pick(Singles.join([pool, longer], pool.premises.universe))
    findings = Findings(origin, found, notes if found else [NOTHING, *notes])
    shortfall = (
        f"Premises of more than {reached} were too many to try; a target narrows the search."
    )
    return findings if reached == longest else findings._marked_incomplete(shortfall)


class Survey:
    """A rule's strength is the evidence that its confidence beats that of every part of its premise."""

    def __init__(self, origin: Origin, top: int, longest: int, notes: list[str]) -> None:
        terms = self._terms = Terms.of(origin)
        self._top, self._longest, self._rows = top, longest, terms.table.rows
        alike = restating.alike(terms)
        notes += [
            f"These columns determine each other, so the first stands for all: {some(names, 20)}."
            for names in alike
        ]
        doubles = [terms.columns.index(name) for names in alike for name in names[1:]]
        if doubles:
            kept = ~np.isin(terms.column_of, doubles)
            self._rows = self._rows.renamed(np.where(kept, np.arange(len(kept)), -1), len(kept))
        self._supports = packing.frequencies(self._rows.members, self._rows.universe)
        self._attributes = int(np.count_nonzero(self._supports > 1))
        self._base_rates = self._supports / max(len(self._rows), 1)
        self._most_uses = MOST_USES - (len(terms.columns) == len(terms.column_of))

    def pairs(self) -> Singles:
        """The strongest rules of one attribute: so many that no other could be picked."""
        search, size = self._search(self._price(1), 1), FIRST_POOL
        pool = Singles.join(
            [*search.next_size()] if not search.is_finished else [], self._rows.universe
        )
        while size < len(pool.both):
            best = pool.take(np.flatnonzero(pool.gains >= np.partition(pool.gains, -size)[-size]))
            if len(self.pick(best)[0]) == self._top:
                return best
            size *= 8
        return pool

    def longer(self, bar: float) -> tuple[Singles, int]:
        """The longer rules that are stronger than a bar, and up to what size they were sought."""
        search, parts = self._search(max(bar, self._price(2)), self._longest), []
        while self._longest > 1 and not search.is_finished:
            is_first = not search.size
            parts += [part for part in search.next_size() if not is_first]
        return Singles.join(parts, self._rows.universe), search.longest_sought

    def pick(self, pool: Singles) -> tuple[list[Finding], float]:
        """The strongest distinct rules, and the strength of the last if there are enough."""
        strengths = pool.gains
        by_premise = packing.lectic_order(pool.premises.offsets, pool.premises.members)[::-1]
        order = by_premise[
            np.lexsort(
                (pool.covered[by_premise], pool.conclusions[by_premise], -strengths[by_premise])
            )
        ]
        found, uses, families = [], Counter[int](), np.arange(len(self._terms.columns))
        for number, each in enumerate(order.tolist()):
            if not number % 1000:
                watch.check()
            premise, conclusion = pool.premises[each], int(pool.conclusions[each])
            columns = sorted(set(self._terms.column_of[[*premise, conclusion]].tolist()))
            is_implied = len(set(families[columns].tolist())) < len(
                columns
            )  # by a chain of earlier ones
            if (
                strengths[each] < self._price(len(premise))
                or is_implied
                or any(uses[c] == self._most_uses for c in columns)
            ):
                continue
            if (finding := self._verified(premise, conclusion)) is not None:
                found.append(finding)
                families[np.isin(families, families[columns])] = families[columns[0]]
                uses.update(columns)
                if len(found) == self._top:
                    return found, float(strengths[each])
        return found, 0.0

    def _search(self, least_gain: float, longest: int) -> Productive:
        rates = self._base_rates
        with np.errstate(divide="ignore"):
            floors = np.where(
                (rates > 0) & (rates < 1), np.ceil(least_gain / -np.log(rates)), NEVER
            )
        floors = np.where(floors <= self._supports, np.maximum(floors, 2), NEVER).astype(np.int64)
        confidences = np.minimum(rates + WEAKEST * (1 - rates), HIGH_LIFT * rates)
        return Productive(
            self._rows,
            floors,
            confidences,
            longest,
            columns=self._terms.column_of,
            least_gain=least_gain,
            is_bounded=True,
        )

    def _log_tests(self, size: int) -> float:
        return float(
            significance.log_tests(self._attributes, size, self._longest, self._attributes)
        )

    def _price(self, size: int) -> float:
        """A little less evidence than any significant rule of a size has."""
        return max(self._log_tests(size) - math.log(significance.LEVEL), 1.0) / (
            2 if size == 1 else 1
        )

    def _verified(self, premise: Ints, conclusion: int) -> Finding | None:
        """The rule as a finding, if it is significant among the rows where all its columns are known."""
        table, terms = self._terms.table, self._terms
        covered, holders, unsure, unknown = np.zeros((4, len(table.rows)), bool)
        covered[table.extent(premise)], holders[table.columns[conclusion]] = True, True
        unknown[terms.unknown(conclusion)] = True
        for attribute in premise:
            unsure[terms.unknown(attribute)] = True
        both, count = int(np.count_nonzero(covered & holders)), np.count_nonzero
        known = (
            both,
            count(covered & ~unknown),
            count(holders & ~unsure),
            count(~(unknown | unsure)),
        )
        p_value = float(
            significance.p_value(significance.log_p(*known)[0] + self._log_tests(len(premise)))
        )
        if p_value > significance.LEVEL:
            return None
        counts = both, int(known[1]), int(count(holders)), int(count(~unknown))
        names, (name,) = table.attributes.of(premise), table.attributes.of(np.array([conclusion]))
        finding = Finding._of_counts(names, name, counts, p_value, int(count(covered & unknown)))
        forth, back = both / int(known[1]), both / int(known[2])
        return dataclasses.replace(
            finding,
            mutual=len(premise) == 1
            and min(forth, back) >= max(MUTUAL, BALANCE * max(forth, back)),
        )
