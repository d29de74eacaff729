"""How rules fare on new data."""

from dataclasses import dataclass
from typing import Literal

from fcakit.results.base import Tabled

Verdict = Literal["held", "weakened", "too few rows"]


@dataclass(frozen=True, slots=True)
class Evaluation:
    """One rule on new data.

    Attributes
    ----------
    premise, conclusion
        Names of attributes or conditions.
    covered, count
        The new rows with the premise, and those of them with the conclusion.
    confidence, lift
        On the new rows; NaN if none is covered.
    confidence_before, lift_before
        On the rule's own data, where that is known.
    missing, confidence_known
        The covered rows whose conclusion is unknown, and the confidence without them. For a
        finding, the other figures leave them out too.
    mean, mean_before
        In place of the confidence, for a finding about numbers.
    verdict
        "weakened" if an implication has an exception, or another rule is significantly weaker,
        allowing for their number; else "too few rows" if under 5 are covered; else "held".

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.implications().evaluate(ctx)[0].verdict
    'held'
    """

    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    covered: int
    lift: float
    lift_before: float
    verdict: Verdict
    count: int | None = None
    confidence: float | None = None
    confidence_before: float | None = None
    missing: int = 0
    confidence_known: float | None = None
    mean: float | None = None
    mean_before: float | None = None


class Evaluations(Tabled[Evaluation]):
    """A sequence of `Evaluation`s, from `evaluate`, in the order of the rules.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.rules(min_count=4).evaluate(ctx).notes
    ('Of 4 rules, 4 held, 0 weakened, and 0 had too few rows to tell.',)
    """

    _kind, _record = "evaluations", Evaluation
    _priorities = (
        "verdict",
        "confidence",
        "mean",
        "confidence_before",
        "mean_before",
        "covered",
        "lift",
        "lift_before",
    )
