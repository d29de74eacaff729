"""The answer to the question whether some attributes imply others."""

import functools
from typing import Unpack

import numpy as np

from fcakit.algorithms.proof import prove
from fcakit.data.names import Selection
from fcakit.engine.options import Limits, all_or_nothing
from fcakit.results.implications import Implications
from fcakit.results.origin import Origin
from fcakit.views.markup import paragraphs
from fcakit.views.numbers import decimal
from fcakit.words import plural


class Answer:
    """The verdict of `Context.check`, with its evidence. It is true if the implication holds.

    Attributes
    ----------
    premise, conclusion
        What was asked.
    holds, vacuous
        Whether it holds; and whether only because no object has the premise.
    count, confidence
        The number of objects that have both sides, and their share of those with the premise.
    counterexamples
        The objects that break it.
    lines
        Where they stand in the file, if the context was read from one of rows.
    missing
        Those of them that break it only because a value is missing.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.check("can move", "has limbs").counterexamples
    ('leech',)
    """

    def __init__(
        self, origin: Origin, premise: Selection, conclusion: Selection, limits: Limits
    ) -> None:
        table = origin.data()
        self._origin, self._limits = origin, limits
        self._premise, self._conclusion = map(table.attributes.find, (premise, conclusion))
        covered = table.extent(self._premise)
        breakers = np.setdiff1d(covered, table.extent(self._conclusion), assume_unique=True)
        self.premise, self.conclusion = map(table.attributes.of, (self._premise, self._conclusion))
        self.holds = not len(breakers)
        self.vacuous = not len(covered)
        self.count = len(covered) - len(breakers)
        self.confidence = 1.0 if self.vacuous else self.count / len(covered)
        self.counterexamples = table.objects.of(breakers)
        self._breakers = breakers, table.excused(breakers, self._conclusion)
        self.missing = table.objects.of(breakers[self._breakers[1]])
        self.lines = () if table.lines is None else tuple(table.lines[breakers].tolist())

    @functools.cached_property
    def proof(self) -> Implications:
        """Implications of the canonical basis in the order they apply; none, if it does not hold.

        It is worked out on first use.
        """
        return self._prove(**self._limits)

    @all_or_nothing
    def _prove(self, **limits: Unpack[Limits]) -> Implications:
        table, goal = self._origin.data(), self._conclusion if self.holds else self._premise
        return Implications._of_basis(
            self._origin, prove(table.rows, table.columns, self._premise, goal)
        )

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        return paragraphs(self._lines())

    def _lines(self, most: int = 10) -> list[str]:
        """The answer in words, naming at most so many objects."""
        claim = f"{', '.join(self.premise) or '∅'} → {', '.join(self.conclusion) or '∅'}"
        if not self.holds:
            table, (breakers, is_excused) = self._origin.data(), self._breakers
            total = plural(self.count + len(self.counterexamples), "object")
            known = self.count + len(breakers) - len(self.missing)
            among_known = (
                f"; {decimal(self.count / known)} where the values are known"
                if self.missing and known
                else ""
            )
            groups = {
                "Broken by": breakers[~is_excused],
                "Broken only through a missing value by": breakers[is_excused],
            }
            return [
                f"{claim} does not hold: it is true of {self.count:,} of {total} "
                f"(confidence {decimal(self.confidence)}{among_known}).",
                *(
                    f"{words} {plural(len(rows), 'object')}: {', '.join(table.places(rows[:most]))}"
                    + (f" and {len(rows) - most:,} more." if len(rows) > most else ".")
                    for words, rows in groups.items()
                    if len(rows)
                ),
            ]
        verdict = (
            "only vacuously: no object has the premise"
            if self.vacuous
            else f"for all {plural(self.count, 'object')} with the premise"
        )
        steps = [f"  {number}. {step}" for number, step in enumerate(self.proof, 1)]
        return [
            f"{claim} holds {verdict}.",
            "Proof:" if steps else "The conclusion is part of the premise.",
            *steps,
        ]
