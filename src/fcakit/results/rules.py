"""Association rules, with their measures."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from fcakit.algorithms import packing
from fcakit.algorithms.concepts import ConceptTree
from fcakit.algorithms.generators import shortest_generators
from fcakit.algorithms.productive import Singles
from fcakit.data.arrays import Ints
from fcakit.data.crosstable import CrossTable
from fcakit.data.folding import fold
from fcakit.data.names import NEVER_TOGETHER, NameSets, Selection
from fcakit.data.setlist import SetList
from fcakit.data.sheet import Columns
from fcakit.engine.checks import one_of
from fcakit.engine.options import Limits, all_or_nothing, watched
from fcakit.engine.watch import watch
from fcakit.errors import InputError, optional
from fcakit.results.base import records
from fcakit.results.implications import Implications
from fcakit.results.measures import MEASURES, MeasureName, Measures, Tally
from fcakit.results.origin import Origin
from fcakit.results.predictions import Claims, Predictions
from fcakit.views.numbers import percent

if TYPE_CHECKING:
    import pandas as pd

BATCH = 1 << 17


@dataclass(frozen=True, slots=True)
class Rule:
    """A share `confidence` of the objects that have the premise also have the conclusion.

    A measure that a loaded file lacks is `None`.

    Attributes
    ----------
    premise, conclusion
        Names of attributes.
    count, support
        The number and the share of the objects that have both sides.
    coverage
        The share that have the premise.
    confidence
        Support over coverage.
    lift
        Confidence over the share that have the conclusion; NaN if none has it.
    leverage
        Support, less what it would be if the two sides were independent.
    conviction
        How many times more often the rule would fail if they were.
    p_value
        Of Fisher's one-sided test, not corrected for the search; never below 1e-300.
    interval_low, interval_high
        Wilson's 95% interval for the confidence.
    missing, confidence_known
        The objects with the premise whose conclusion is unknown, and the confidence without them.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> print(ctx.rules(min_confidence=0.7)[0])
    needs water, can move → lives in water (75.0%)
    """

    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    count: int
    support: float
    coverage: float
    confidence: float
    lift: float | None = field(default=None, compare=False)
    leverage: float | None = field(default=None, compare=False)
    conviction: float | None = field(default=None, compare=False)
    p_value: float | None = field(default=None, compare=False)
    interval_low: float | None = field(default=None, compare=False)
    interval_high: float | None = field(default=None, compare=False)
    missing: int = field(default=0, compare=False)
    confidence_known: float | None = field(default=None, compare=False)

    @property
    def interval(self) -> tuple[float | None, float | None]:
        """The two ends of the interval."""
        return self.interval_low, self.interval_high

    def __str__(self) -> str:
        sides = (
            f"{', '.join(fold(self.premise)) or '∅'} → "
            f"{', '.join(fold(self.conclusion)) or NEVER_TOGETHER}"
        )
        if not self.missing or self.confidence_known is None:
            return f"{sides} ({percent(self.confidence)})"
        known = f"{percent(self.confidence_known)} without the {self.missing:,} unknown"
        return f"{sides} ({percent(self.confidence)}; {known})"


class RuleArrays(Protocol):
    def __len__(self) -> int: ...
    def premises(self, rows: Ints) -> SetList: ...
    def conclusions(self, rows: Ints) -> SetList: ...
    def sizes(self, rows: Ints) -> Ints: ...
    def measures(self, rows: Ints, *names: str) -> Measures: ...


@dataclass(frozen=True)
class Between:
    """Rules between concepts. Their sets and measures are worked out when they are read."""

    table: CrossTable
    concepts: ConceptTree
    uppers: Ints
    lowers: Ints

    def __len__(self) -> int:
        return len(self.uppers)

    def premises(self, rows: Ints) -> SetList:
        return self.concepts.intents(self.uppers[rows])

    def conclusions(self, rows: Ints) -> SetList:
        return self.concepts.differences(self.lowers[rows], self.uppers[rows])

    def sizes(self, rows: Ints) -> Ints:
        return self.concepts.sizes[self.lowers[rows]]

    def measures(self, rows: Ints, *names: str) -> Measures:
        both, premise = (self.concepts.counts[side[rows]] for side in (self.lowers, self.uppers))
        sides = (functools.partial(side, rows) for side in (self.premises, self.conclusions))
        return Tally(self.table, both, premise.astype(float), *sides).measures(*names)


@dataclass(frozen=True)
class Searched:
    """Rules with one conclusion, whose measures are likewise worked out when they are read."""

    table: CrossTable
    found: Singles
    supports: Ints  # of each attribute

    def __len__(self) -> int:
        return len(self.found.both)

    def premises(self, rows: Ints) -> SetList:
        return self.found.premises.take(rows)

    def conclusions(self, rows: Ints) -> SetList:
        return SetList.from_sizes(
            np.ones_like(rows), self.found.conclusions[rows], len(self.supports)
        )

    def sizes(self, rows: Ints) -> Ints:
        return self.found.premises.sizes_at(rows) + 1

    def measures(self, rows: Ints, *names: str) -> Measures:
        sides = (functools.partial(side, rows) for side in (self.premises, self.conclusions))
        tally = Tally(
            self.table, self.found.both[rows], self.found.covered[rows].astype(float), *sides
        )
        tally.conclusion = self.supports[self.found.conclusions[rows]]
        return tally.measures(*names)


@dataclass(frozen=True)
class Stored:
    all_premises: SetList
    all_conclusions: SetList
    all_measures: Measures

    def __len__(self) -> int:
        return len(self.all_premises)

    def premises(self, rows: Ints) -> SetList:
        return self.all_premises.take(rows).sorted()

    def conclusions(self, rows: Ints) -> SetList:
        return self.all_conclusions.take(rows).sorted()

    def sizes(self, rows: Ints) -> Ints:
        return self.all_premises.sizes_at(rows) + self.all_conclusions.sizes_at(rows)

    def measures(self, rows: Ints, *names: str) -> Measures:
        if absent := set(names) - self.all_measures.keys():
            raise InputError(f"These rules were saved without their {min(absent)}.")
        return {name: self.all_measures[name][rows] for name in names or self.all_measures}


class Rules(Predictions[Rule]):
    """A sequence of `Rule`s, from `Context.rules` or `fcakit.load`; most supported first.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> len(ctx.rules(min_count=2, min_confidence=0.6))
    14
    """

    _kind = "rules"
    _priorities = tuple(sorted(MEASURES, key=lambda name: MEASURES[name].priority))

    def __init__(self, origin: Origin, source: RuleArrays) -> None:
        super().__init__(len(source))
        self._origin, self._source = origin, source

    @all_or_nothing
    def measure(self, name: MeasureName, **limits: Unpack[Limits]) -> NDArray[Any]:
        """One measure of every rule.

        Parameters
        ----------
        name
            A measure, as `Rule` explains them.

        Returns
        -------
        numpy.ndarray
            In the order of the rules.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.rules(min_count=4).measure("confidence")
        array([0.625, 0.625, 0.5  , 0.5  ])
        """
        one_of("name", name, MEASURES)
        return self._by_batch(lambda rows: self._source.measures(rows, name)[name])

    @watched
    def sort(
        self, by: MeasureName, *, descending: bool | None = None, **limits: Unpack[Limits]
    ) -> Self:
        """The rules in the order of a measure. Ties keep their order, and undefined values go last.

        Parameters
        ----------
        by
            A measure, as `Rule` explains them.
        descending
            Whether the greatest comes first; by default it does, except for `p_value`.

        Returns
        -------
        Rules
            The same rules.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> print(ctx.rules(min_count=3).sort("lift")[0])
        needs water, can move → has limbs (75.0%)
        """
        one_of("by", by, MEASURES)

        def order() -> Ints:
            watch.reserve(32 * len(self))
            sign = MEASURES[by].best if descending is None else 1 if descending else -1
            return np.argsort(self.measure(by) * -sign, kind="stable")

        return self._take(self._or_as_it_is(order))

    @all_or_nothing
    def where(
        self, *, mentions: Selection = (), concludes: Selection = (), **limits: Unpack[Limits]
    ) -> Self:
        """Those of these rules that have some attributes.

        Parameters
        ----------
        mentions
            All of these must stand on one side or the other.
        concludes
            All of these must stand in the conclusion.

        Returns
        -------
        Rules
            In the same order.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> print(ctx.rules(min_count=3).where(concludes="has limbs")[0])
        needs water, can move → has limbs (75.0%)
        """
        anywhere, right = map(self._origin.attributes.find, (mentions, concludes))

        def passes(rows: Ints) -> Any:
            conclusions = self._source.conclusions(rows)
            mentioned = conclusions.overlaps(anywhere)
            if len(anywhere):
                mentioned += self._source.premises(rows).overlaps(anywhere)
            return (conclusions.overlaps(right) == len(right)) & (mentioned == len(anywhere))

        return self._take(np.flatnonzero(self._by_batch(passes)))

    @watched
    def short(self, **limits: Unpack[Limits]) -> "Rules":
        """The same rules with each premise cut to a shortest subset that the same objects have.

        Returns
        -------
        Rules
            With the same conclusions and measures.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> print(ctx.rules(min_confidence=0.7).short()[0])
        can move → lives in water (75.0%)
        """

        def shorten() -> Stored:
            stored = self._stored()
            distinct, positions = packing.distinct(stored.all_premises)
            keys = shortest_generators(self._origin.data().columns, distinct)
            return Stored(keys.take(positions), stored.all_conclusions, stored.all_measures)

        return Rules(self._origin, self._or_as_it_is(shorten))._flagged_as(self)

    @watched
    def with_exact(self, implications: Implications, **limits: Unpack[Limits]) -> "Rules":
        """These rules and some implications in one list.

        Parameters
        ----------
        implications
            They are matched by the names of their attributes, and must hold in the rules' data.

        Returns
        -------
        Rules
            Most supported first.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> print(ctx.rules().with_exact(ctx.implications())[0])
        ∅ → needs water (100.0%)
        """
        return self._or_as_it_is(lambda: self._with_exact(implications))

    def to_mlxtend(self) -> "pd.DataFrame":
        """The rules in the columns of mlxtend's `association_rules`.

        Returns
        -------
        pandas.DataFrame
            Without the rules whose premise is empty, as mlxtend has none.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.rules(min_confidence=0.7).to_mlxtend()["consequents"][0]
        frozenset({'lives in water'})
        """
        frame = self[self._source.premises(self._rows()).sizes > 0].to_pandas()
        both, left = frame["support"], frame["coverage"]
        right = (both - frame["leverage"]) / left
        spread = np.maximum(both * (1 - left), left * (right - both))
        layout: pd.DataFrame = optional("pandas", "pandas").DataFrame(
            {
                "antecedents": frame["premise"].map(frozenset),
                "consequents": frame["conclusion"].map(frozenset),
                "antecedent support": left,
                "consequent support": right,
                "support": both,
                "confidence": frame["confidence"],
                "lift": frame["lift"],
                "representativity": 1.0,
                "leverage": frame["leverage"],
                "conviction": frame["conviction"],
                "zhangs_metric": (frame["leverage"] / spread).where(spread != 0, 0.0),
                "jaccard": both / (left + right - both),
                "certainty": ((frame["confidence"] - right) / (1 - right)).where(right < 1, 0.0),
                "kulczynski": (both / left + both / right) / 2,
            }
        )
        return layout

    def _with_exact(self, implications: Implications) -> "Rules":
        table, own = self._origin.data(), self._stored()
        premises, conclusions = implications._sides_among(self._origin.attributes)
        tally = Tally.of(table, premises, conclusions)
        if len(broken := np.flatnonzero(tally.both < tally.premise)):
            raise InputError(
                f"{implications[int(broken[0])]} does not hold in the data of these rules, "
                "so it is not exact."
            )
        exact, data = tally.measures(), table.rows
        joined = Stored(
            SetList.concatenate([premises, own.all_premises], data.universe),
            SetList.concatenate([conclusions, own.all_conclusions], data.universe),
            {name: np.concatenate([exact[name], own.all_measures[name]]) for name in exact},
        )
        return Rules(self._origin, joined)._flagged_as(self)._flagged_as(implications).sort("count")

    def _premises(self) -> NameSets:
        return NameSets(self._source.premises(self._rows()), self._origin.attributes)

    def _claims(self) -> Claims:
        measures, conclusions = (
            self._source.measures(self._rows()),
            self._source.conclusions(self._rows()),
        )
        shares = measures.get("confidence_known", measures["confidence"])
        with np.errstate(divide="ignore", invalid="ignore"):
            known = np.nan_to_num(np.rint(measures["count"] / shares))
        lifts = measures.get("lift", np.full(len(self), np.nan))
        return Claims(conclusions, measures["count"], known, measures["confidence"], lifts)

    def _stored(self) -> Stored:
        watch.reserve(200 * len(self))
        source, rows = self._source, self._rows()
        return Stored(source.premises(rows), source.conclusions(rows), source.measures(rows))

    def _by_batch(self, work: Callable[[Ints], NDArray[Any]]) -> NDArray[Any]:
        def of(start: int) -> NDArray[Any]:
            return work(self._rows(start, min(start + BATCH, len(self))))

        watch.reserve(16 * len(self))
        return np.concatenate(list(watch.map(of, range(0, len(self) or 1, BATCH), "Reading rules")))

    def _names_in(self, rows: Ints) -> Ints:
        return self._source.sizes(rows)

    def _header(self) -> dict[str, Any]:
        return self._origin.header()

    def _columns(self, rows: Ints) -> Columns:
        names = self._origin.attributes
        return {
            "premise": NameSets(self._source.premises(rows), names),
            "conclusion": NameSets(self._source.conclusions(rows), names, NEVER_TOGETHER),
            **self._source.measures(rows),
        }

    def _records(self, rows: Ints) -> list[Rule]:
        return records(Rule, self._columns(rows))
