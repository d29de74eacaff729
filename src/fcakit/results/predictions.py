"""What findings, rules, implications and concepts can do with new data."""

import math
from abc import abstractmethod
from collections import Counter
from typing import Any, NamedTuple, Unpack

import numpy as np

from fcakit.algorithms import significance
from fcakit.algorithms.extents import matches_of
from fcakit.data.arrays import Bools, Floats, Ints
from fcakit.data.names import NEVER_TOGETHER, NameSets
from fcakit.data.setlist import SetList
from fcakit.data.sheet import Columns
from fcakit.engine.options import Limits, all_or_nothing
from fcakit.results.base import Record, Result
from fcakit.results.evaluation import Evaluations
from fcakit.results.measures import Tally
from fcakit.results.origin import FromData, Origin
from fcakit.results.recasting import recast

FEW_ROWS = 5


class Claims(NamedTuple):
    """What some rules say, and how they did on their own data."""

    conclusions: SetList
    counts: Ints | None  # None where they allow no exception
    known: Floats  # the rows with the premise whose conclusion was known
    confidences: Floats
    lifts: Floats
    leaves_out_unknown: bool = False


class Patterns(FromData, Result[Record]):
    @all_or_nothing
    def matches(self, data: Any, **limits: Unpack[Limits]) -> Bools:
        """Which rows of some data have each premise, or each concept's intent.

        Parameters
        ----------
        data
            A context, a raw frame or baskets. It needs only the columns that the premises use.

        Returns
        -------
        numpy.ndarray
            Boolean, with one row for each of the data's and one column for each of these.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.implications(min_count=3).matches([["needs water", "has limbs"]])
        array([[ True,  True, False]])
        """
        premises = self._premises()
        new, (placed,) = self._recast(data, premises)
        return matches_of(new.data().rows, placed)

    def _recast(self, data: Any, *sides: NameSets) -> tuple[Origin, list[SetList]]:
        """New data, and some sets by the positions of its attributes."""
        new = recast(data, self._origin, mentioned(*sides))
        places = np.array([new.attributes.positions.get(name, -1) for name in sides[0].names.all])
        return new, [side.sets.renamed(places, len(new.attributes)).sorted() for side in sides]

    @abstractmethod
    def _premises(self) -> NameSets: ...


class Predictions(Patterns[Record]):
    @all_or_nothing
    def evaluate(self, data: Any, **limits: Unpack[Limits]) -> Evaluations:
        """How each of these fares on some data.

        Parameters
        ----------
        data
            A context, a raw frame or baskets, with the columns that both sides use.

        Returns
        -------
        Evaluations
            The counts, the confidence and lift then and now, and a verdict for each.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> new = [["needs water", "lives on land"]] * 9 + [["needs water"]]
        >>> ctx.rules(min_count=5).evaluate(new)[0].confidence
        0.9
        """
        columns, weakened, known = self._evaluated(data)
        verdicts = np.where(
            weakened, "weakened", np.where(known < FEW_ROWS, "too few rows", "held")
        )
        found, tally = Evaluations(columns | {"verdict": verdicts}), Counter(verdicts.tolist())
        found.notes = (
            f"Of {len(self):,} {self._kind}, {tally['held']:,} held, {tally['weakened']:,} weakened, "
            f"and {tally['too few rows']:,} had too few rows to tell.",
        )
        return found

    def _evaluated(self, data: Any) -> tuple[Columns, Bools, Floats]:
        """The columns, which rules are weaker, and on how many rows each could be tried."""
        premises, claims = self._premises(), self._claims()
        conclusions = NameSets(claims.conclusions, premises.names, NEVER_TOGETHER)
        new, placed = self._recast(data, premises, conclusions)
        now = Tally.of(new.data(), *placed)
        known, covered = now.premise - now.missing, now.premise
        objects = np.full(len(self), now.objects)
        if claims.leaves_out_unknown:
            anyone = Tally.of(new.data(), placed[0].emptied(np.ones(len(self), bool)), placed[1])
            covered, objects = known, anyone.premise - anyone.missing
        if claims.counts is None:
            weakened = now.both < known
        else:
            totals = claims.counts + now.both, claims.known + known
            chances = significance.log_p(claims.counts, claims.known, *totals)
            weakened = chances <= math.log(significance.LEVEL / max(len(self), 1))
        with np.errstate(divide="ignore", invalid="ignore"):
            columns: Columns = {
                "premise": premises,
                "conclusion": conclusions,
                "covered": covered.astype(np.int64),
                "count": now.both,
                "confidence": now.both / covered,
                "confidence_before": claims.confidences,
                "lift": now.both / covered * objects / now.conclusion,
                "lift_before": claims.lifts,
            }
            if now.missing.any():
                columns |= {"missing": now.missing, "confidence_known": now.both / known}
        return columns, weakened, np.where(claims.conclusions.sizes > 0, known, now.objects)

    def _used(self) -> tuple[str, ...]:
        premises = self._premises()
        return mentioned(premises, premises._replace(sets=self._claims().conclusions))

    @abstractmethod
    def _claims(self) -> Claims: ...


def mentioned(*sides: NameSets) -> tuple[str, ...]:
    return sides[0].names.of(
        np.unique(np.concatenate([np.unique(side.sets.members) for side in sides]))
    )
