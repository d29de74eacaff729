"""Finding the rows that break what holds almost without exception."""

import math

import numpy as np

from fcakit.algorithms import packing, significance
from fcakit.algorithms.extents import holders_of
from fcakit.algorithms.productive import NEVER, Productive, Singles
from fcakit.data.arrays import Floats, Ints
from fcakit.data.names import NameSets
from fcakit.data.setlist import SetList
from fcakit.discovery.terms import Terms
from fcakit.results.origin import Origin
from fcakit.results.rules import Searched
from fcakit.results.suspects import Suspects
from fcakit.scaling.values import as_texts

NEARLY_ALWAYS = 0.95
LEAST_SURPRISE = 10
RULES_AT_ONCE = 256


def suspect_rows(origin: Origin, top: int, longest: int) -> Suspects:
    terms = Terms.of(origin)
    table = terms.table
    supports = packing.frequencies(table.rows.members, table.rows.universe)
    rules, reached = _strong_rules(terms, supports, longest)
    source, everyone = Searched(table, rules, supports), np.arange(len(rules.both))
    unknown = source.measures(everyone, "missing")["missing"]
    known, misses = rules.covered - unknown, rules.covered - unknown - rules.both
    # The exceptions to expect, were the rule no better than the best part of its premise.
    expected = rules.covered * (1 - rules.priors) - unknown
    surprises = np.where(
        (misses > 0) & (rules.both >= NEARLY_ALWAYS * known), expected / misses.clip(1), 0
    )
    order = np.lexsort((rules.conclusions, rules.premises.sizes, -surprises))[
        : np.count_nonzero(surprises >= LEAST_SURPRISE)
    ]
    best: dict[int, tuple[float, int]] = {}
    for start in range(0, len(order), RULES_AT_ONCE):
        some = order[start : start + RULES_AT_ONCE]
        if len(best) >= top and surprises[some[0]] < sorted(best.values())[-top][0]:
            break
        breakers = holders_of(table.rows, source.premises(some), source.conclusions(some))
        for place, rule in enumerate(some.tolist()):
            rows = np.setdiff1d(breakers[place], terms.unknown(rules.conclusions[rule]), True)
            own = surprises[rule] * _commonness(terms, supports, rows, rules.conclusions[rule])
            for row, surprise in zip(rows.tolist(), own.tolist(), strict=True):
                if surprise >= LEAST_SURPRISE and surprise > best.get(row, (0, 0))[0]:
                    best[row] = surprise, rule
    rows = np.array(sorted(best, key=lambda row: (-best[row][0], row))[:top], np.int64)
    broken = np.array([best[row][1] for row in rows], np.int64)
    premises, conclusions = (
        NameSets(side(broken), table.attributes) for side in (source.premises, source.conclusions)
    )
    reasons = [
        f"{place}: {_instead(terms, row, rules.conclusions[rule])}, but {rules.both[rule]:,} of "
        f"{known[rule]:,} rows "
        f"with {', '.join(premise)} have {conclusion}"
        for place, row, rule, premise, (conclusion,) in zip(
            table.places(rows), rows, broken, premises.tuples(), conclusions.tuples(), strict=True
        )
    ]
    found = Suspects(
        {
            "object": np.array(table.objects.of(rows), str),
            "line": np.full(len(rows), None) if table.lines is None else table.lines[rows],
            "reason": np.array(reasons, str),
            "premise": premises,
            "conclusion": conclusions,
            "count": rules.both[broken],
            "covered": known[broken],
            "surprise": np.array([best[row][0] for row in rows]),
        }
    )
    found.notes = (
        () if found else ("No row breaks a pattern that is strong enough to cast doubt on it.",)
    )
    shortfall = f"Premises of more than {reached} were too many to try."
    return found if reached == longest else found._marked_incomplete(shortfall)


def _strong_rules(terms: Terms, supports: Ints, longest: int) -> tuple[Singles, int]:
    """Those that nearly always hold and are no chance, and up to what size they were sought."""
    rows, attributes = terms.table.rows, int(np.count_nonzero(supports > 1))
    prices = significance.log_tests(
        attributes, np.arange(longest + 1), longest, attributes
    ) - math.log(significance.LEVEL)
    gaps = np.array([len(terms.unknown(each)) for each in range(rows.universe)]) / max(len(rows), 1)
    floors = np.where(supports < len(rows), math.ceil(1 / (1 - NEARLY_ALWAYS)) - 1, NEVER)
    search = Productive(
        rows,
        floors,
        NEARLY_ALWAYS * (1 - 3 * gaps),
        longest,
        columns=terms.column_of,
        least_gain=prices[1],
        is_bounded=True,
    )
    parts = []
    while not search.is_finished:
        price = prices[search.size + 1]
        parts += [
            part.take(np.flatnonzero((part.both < part.covered) & (part.gains >= price)))
            for part in search.next_size()
        ]
    return Singles.join(parts, rows.universe), search.longest_sought


def _others(terms: Terms, rows: Ints, conclusion: int) -> SetList:
    """What each row has in the conclusion's column."""
    held = terms.table.rows.take(rows)
    return held.keep(terms.column_of[held.members] == terms.column_of[conclusion])


def _commonness(terms: Terms, supports: Ints, rows: Ints, conclusion: int) -> Floats:
    """The share of each row's own value among all that lack the conclusion: a rare one is no surprise."""
    others, lacking = _others(terms, rows, conclusion), len(terms.table.rows) - supports[conclusion]
    shares = np.ones(len(rows))
    np.minimum.at(
        shares, others.owners, supports[others.members] / (lacking - len(terms.unknown(conclusion)))
    )
    scale = terms.origin.scales.get(terms.columns[terms.column_of[conclusion]])
    if scale is not None and scale.kind == "bins":  # the next bin may be a hair away
        shares[others.owners[np.abs(others.members - conclusion) == 1]] = 0
    return shares


def _instead(terms: Terms, row: int, conclusion: int) -> str:
    names, column = terms.table.attributes, terms.columns[terms.column_of[conclusion]]
    if (values := terms.origin.values.get(column)) is not None and values.values.dtype.is_numeric():
        return f"{column}={as_texts(values.values[int(values.codes[row]) :][:1])[0]}"
    others = _others(terms, np.array([row]), conclusion).members
    return ", ".join(names.of(others)) or f"no {names.all[conclusion]}"
