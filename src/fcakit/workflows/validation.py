"""Saved rules as a check on new data."""

from typing import Any

from fcakit.context import Context
from fcakit.results.base import Result
from fcakit.results.implications import Implications
from fcakit.results.predictions import Predictions
from fcakit.results.recasting import scaling_for
from fcakit.scaling.scaling import Scaling


def scaling_needed(rules: Predictions[Any]) -> Scaling | None:
    return (
        rules.scaling
        if isinstance(rules, Implications)
        else scaling_for(rules._origin, rules._used())
    )


def validation(rules: Predictions[Any], data: Context, *, every: bool) -> tuple[Result[Any], bool]:
    """What to show, and whether the check fails."""
    if every or not isinstance(rules, Implications):
        verdicts = rules.evaluate(data)
        return verdicts, any(each.verdict == "weakened" for each in verdicts)
    broken = rules.violations(data)
    rows = len({name for each in broken for name in each.objects})
    broken.notes = (
        f"Broken: {len(broken):,} of {len(rules):,} implications, by {rows:,} of {data.shape[0]:,} rows.",
    )
    return broken, bool(broken)
