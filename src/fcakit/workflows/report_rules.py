"""Which short rules a report lists."""

from typing import cast

import numpy as np

from fcakit.algorithms.productive import Singles
from fcakit.context import Context
from fcakit.data.arrays import Ints
from fcakit.discovery.terms import Terms
from fcakit.results.rules import Rules, Searched
from fcakit.workflows.report_tables import MOST_ROWS

LONGEST_PREMISE = 3
LEAST_GAIN = 0.05  # in confidence, over every part of the premise
MOST_TURNS = 12  # outcomes; more are ranked together


def short_rules(context: Context, target: str | None, count: int, confidence: float) -> Rules:
    """The strongest, for each outcome in turn. They are marked incomplete if there may be more."""
    origin, outcomes = context._origin, context._origin.spelled_out(target or ())
    if target in origin.values and origin.scales[target].kind == "boolean":
        outcomes.append(f"{target}=no")
    origin = origin.including(outcomes)
    wider = Context._of(origin.data(), origin.scaling, origin.values)
    column_of = Terms.of(origin).column_of if origin.values else None
    turns = [[each] for each in outcomes] if 0 < len(outcomes) <= MOST_TURNS else [outcomes]
    most, parts, is_whole = MOST_ROWS // len(turns), [], True
    for concludes in turns:
        found = wider.rules(
            concludes=concludes,
            min_count=count,
            min_confidence=confidence,
            max_premise=LONGEST_PREMISE,
            top=most,
            sort="leverage",
        )
        source = cast(Searched, found._source)
        parts.append(_telling(source.found.take(found._rows()), column_of))
        is_whole &= len(found) < most
    order = np.argsort(np.concatenate([np.arange(len(part.both)) for part in parts]), kind="stable")
    joined = Singles.join(parts, len(origin.attributes)).take(order)
    rules = Rules(origin, Searched(source.table, joined, source.supports))
    return rules if is_whole else rules._marked_incomplete("There may be more.")


def _telling(rules: Singles, column_of: Ints | None) -> Singles:
    """Without those that stay within a column, or that a shorter one nearly equals."""
    is_kept = (rules.both >= (rules.priors + LEAST_GAIN) * rules.covered - 1e-9) | (
        rules.premises.sizes == 1
    )
    if column_of is not None:
        owners = rules.premises.owners
        is_kept[
            owners[column_of[rules.premises.members] == column_of[rules.conclusions[owners]]]
        ] = False
    return rules.take(np.flatnonzero(is_kept))
