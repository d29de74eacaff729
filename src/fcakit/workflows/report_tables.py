"""The tables of a report, as what its template needs."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from fcakit.algorithms.extents import holders_of
from fcakit.algorithms.stability import by_faces
from fcakit.data.crosstable import CrossTable
from fcakit.data.folding import folded
from fcakit.data.names import NameSets
from fcakit.data.setlist import SetList
from fcakit.results.concepts import Concepts
from fcakit.results.implications import Implications
from fcakit.results.rules import Rules
from fcakit.views.numbers import percent

MOST_ROWS, MOST_BYTES = 1500, 700_000  # of one table
EXCEPTIONS_SHOWN = 5
FACES_EFFORT = 10**6
ROWS_AT_ONCE = 4096


class Side(NamedTuple):
    names: tuple[str, ...]  # as they are shown
    attributes: list[int]


class Row(NamedTuple):
    sides: list[Side]
    figures: list[tuple[str, Any]]  # as shown, and as sorted and saved
    details: str = ""


class Table(NamedTuple):
    rows: list[Row]
    total: int


def of_rules(rules: Rules) -> Table:
    shown, table = rules[:MOST_ROWS], rules._origin.data()
    columns: dict[str, Any] = shown._sheet().columns(0, len(shown))
    covered = np.rint(columns["coverage"] * len(table.rows)).astype(int)
    named = _exceptions(
        table, columns["premise"].sets, columns["conclusion"].sets, covered - columns["count"]
    )

    def row(rule: Any, sides: list[Side], rows: int, places: list[str]) -> Row:
        details = f"{rule.count:,} of the {rows:,} rows with the left side have the right side."
        if rows > rule.count:
            more = f" and {rows - rule.count - len(places):,} more" * (
                rows - rule.count > len(places)
            )
            details += f" Exceptions: {', '.join(places)}{more}."
        if rule.missing:
            details += (
                f" For {rule.missing:,} the value is missing; without them it is "
                f"{percent(rule.confidence_known)}."
            )
        return Row(
            sides,
            [
                (f"{rule.count:,}", rule.count),
                (percent(rule.confidence), rule.confidence),
                (f"{rule.lift:,.2f}", rule.lift),
            ],
            details,
        )

    return _fitting(
        map(row, shown, _sides(columns["premise"], columns["conclusion"]), covered.tolist(), named),
        len(rules),
    )


def of_implications(basis: Implications) -> Table:
    shown = basis[:MOST_ROWS]
    columns: dict[str, Any] = shown._sheet().columns(0, len(shown))
    sides = _sides(columns["premise"], columns["conclusion"])
    return _fitting(
        (
            Row(pair, [(f"{count:,}", count)])
            for pair, count in zip(sides, columns["count"].tolist(), strict=True)
        ),
        len(basis),
    )


def of_concepts(concepts: Concepts) -> Table:
    shown = concepts[:MOST_ROWS]
    table = concepts._origin.data()
    # On sparse data the faces settle so few concepts far sooner than the lattice below them.
    bounds = by_faces(table.rows, table.columns, shown._intents(), FACES_EFFORT)
    bounds = (bounds if bounds.exact.all() else shown.stability_bounds())._as_shown()

    def row(place: int, sides: list[Side], count: int) -> Row:
        log = float(bounds.log_lower[place])
        return Row(
            sides,
            [
                (f"{count:,}", count),
                (stability_of(bounds, place), "Infinity" if math.isinf(log) else log),
            ],
        )

    return _fitting(
        map(row, range(len(shown)), _sides(shown._premises()), shown.counts.tolist()), len(concepts)
    )


def stability_of(bounds: Any, place: int) -> str:
    """Near 100% only the logarithm tells values apart."""
    low, log = float(bounds.lower[place]), float(bounds.log_lower[place])
    if not bounds.exact[place]:
        return f"{percent(low)} to {percent(float(bounds.upper[place]))}"
    if low <= 0.99 or math.isinf(log):
        return percent(low)
    return f"{'>99.9%' if low > 0.999 else percent(low)} (log {log:,.1f})"


def _sides(*columns: NameSets) -> list[list[Side]]:
    sides = (map(Side, folded(each).tuples(), each.sets.to_lists()) for each in columns)
    return list(map(list, zip(*sides, strict=True)))


def _fitting(rows: Iterable[Row], total: int) -> Table:
    kept, size = [], 0
    for row in rows:
        size += (
            220
            + len(row.details)
            + sum(
                len(ascii(side.names)) + 6 * len(side.names) + 6 * len(side.attributes)
                for side in row.sides
            )
        )
        if size > MOST_BYTES:
            break
        kept.append(row)
    return Table(kept, total)


def _exceptions(
    table: CrossTable, premises: SetList, conclusions: SetList, numbers: Any
) -> list[list[str]]:
    """The first few of each rule; most rules have them in the first rows."""
    named: list[list[str]] = [[] for _ in numbers]
    for start in range(0, len(table.rows), ROWS_AT_ONCE):
        wanting = np.flatnonzero(
            np.array(list(map(len, named))) < np.minimum(numbers, EXCEPTIONS_SHOWN)
        )
        if not len(wanting):
            break
        found = holders_of(
            table.rows.part(start, start + ROWS_AT_ONCE),
            premises.take(wanting),
            conclusions.take(wanting),
        )
        for place, rule in enumerate(wanting.tolist()):
            named[rule] += table.places(found[place][: EXCEPTIONS_SHOWN - len(named[rule])] + start)
    return named
