"""The answer to the question whether some attributes imply others."""

import functools

import numpy as np

from fcakit.algorithms.proof import prove
from fcakit.errors import LimitError
from fcakit.implications import Implications
from fcakit.names import Selection, plural, some
from fcakit.options import Limits, within
from fcakit.origin import Origin
from fcakit.views.numbers import decimal


class Answer:
    """The verdict with its evidence. It is true if the implication holds."""

    def __init__(
        self, origin: Origin, premise: Selection, conclusion: Selection, limits: Limits
    ) -> None:
        """Use `Context.check` to get one."""
        table = origin.data()
        self._origin, self._limits = origin, limits
        self._premise, self._conclusion = map(table.attributes.find, (premise, conclusion))
        covered = table.extent(self._premise)
        breakers = np.setdiff1d(covered, table.extent(self._conclusion), assume_unique=True)
        self.premise, self.conclusion = map(table.attributes.of, (self._premise, self._conclusion))
        self.holds = not len(breakers)
        self.vacuous = not len(covered)
        """Whether it holds only because no object has the premise."""
        self.count = len(covered) - len(breakers)
        """The number of objects that have both sides."""
        self.confidence = 1.0 if self.vacuous else self.count / len(covered)
        self.counterexamples = table.objects.of(breakers)
        self.missing = table.objects.of(breakers[table.excused(breakers, self._conclusion)])
        """Those counterexamples that break it only because a value is missing."""

    @functools.cached_property
    def proof(self) -> Implications:
        """Implications of the canonical basis in the order they apply; none, if it does not hold.

        It is worked out on first use.
        """
        table = self._origin.data()
        goal = self._conclusion if self.holds else self._premise
        try:
            steps = within(
                self._limits,
                lambda watch: prove(table.rows, table.columns, self._premise, goal, watch),
            )
        except LimitError as error:
            error.partial = None  # a part of a proof is none
            raise
        return Implications.of_basis(self._origin, steps)

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self, most: int = 10) -> list[str]:
        """The answer in words, naming at most so many objects."""
        claim = f"{', '.join(self.premise) or '∅'} → {', '.join(self.conclusion) or '∅'}"
        if not self.holds:
            excused = set(self.missing)
            plain = [name for name in self.counterexamples if name not in excused]
            total = plural(self.count + len(self.counterexamples), "object")
            groups = {"Broken by": plain, "Broken only through a missing value by": self.missing}
            return [
                f"{claim} does not hold: it is true of {self.count:,} of {total} "
                f"(confidence {decimal(self.confidence)}).",
                *(
                    f"{words} {plural(len(names), 'object')}: {some(names, most)}."
                    for words, names in groups.items()
                    if names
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
