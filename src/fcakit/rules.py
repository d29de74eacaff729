"""Association rules: the Luxenburger basis, with its measures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from fcakit.algorithms import packing
from fcakit.algorithms.concepts import ConceptTree
from fcakit.algorithms.extents import counts_of
from fcakit.algorithms.generators import shortest_generators
from fcakit.arrays import Ints
from fcakit.errors import InputError, optional
from fcakit.implications import Implications
from fcakit.names import NEVER_TOGETHER, NameSets, Selection
from fcakit.options import Limits, one_of, within
from fcakit.origin import Origin
from fcakit.results import Result, values
from fcakit.setlist import SetList
from fcakit.views.numbers import percent
from fcakit.watch import Watch, current

if TYPE_CHECKING:
    import pandas as pd

    from fcakit.sheet import Columns

MEASURES = ("count", "support", "coverage", "confidence", "lift", "leverage", "conviction")
BATCH = 1 << 17
Measures = dict[str, NDArray[Any]]


@dataclass(frozen=True, slots=True)
class Rule:
    """A share `confidence` of the objects that have the premise also have the conclusion."""

    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    count: int
    support: float
    coverage: float
    confidence: float
    lift: float
    leverage: float
    conviction: float

    def __str__(self) -> str:
        sides = f"{', '.join(self.premise) or '∅'} → {', '.join(self.conclusion) or NEVER_TOGETHER}"
        return f"{sides} ({percent(self.confidence)})"


class Source(Protocol):
    def __len__(self) -> int: ...
    def premises(self, rows: Ints) -> SetList: ...
    def conclusions(self, rows: Ints) -> SetList: ...
    def sizes(self, rows: Ints) -> Ints: ...
    def measures(self, rows: Ints, conclusions: SetList | None) -> Measures:
        """Without the conclusions, only the measures that do not depend on their support."""


@dataclass(frozen=True)
class Between:
    """Rules between concepts. Their sets and measures are worked out when they are read."""

    data: SetList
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

    def measures(self, rows: Ints, conclusions: SetList | None) -> Measures:
        counts = self.concepts.counts
        return _measures(
            self.data, counts[self.lowers[rows]], counts[self.uppers[rows]], conclusions
        )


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

    def measures(self, rows: Ints, conclusions: SetList | None) -> Measures:
        return {name: column[rows] for name, column in self.all_measures.items()}


def _measures(
    data: SetList, counts: Ints, premise_counts: Ints, conclusions: SetList | None
) -> Measures:
    objects = max(len(data), 1)
    both = counts.astype(np.float64)
    left = premise_counts.astype(np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        confidence = np.where(left > 0, both / left, 1.0)
        measures = {
            "count": counts,
            "support": both / objects,
            "coverage": left / objects,
            "confidence": confidence,
        }
        if conclusions is not None:
            right = counts_of(data, conclusions, current())
            measures["lift"] = both * objects / (left * right)
            measures["leverage"] = (both * objects - left * right) / objects**2
            measures["conviction"] = np.where(
                both < left, left * (objects - right) / (objects * (left - both)), np.inf
            )
    return measures


class Rules(Result[Rule]):
    """A sequence of rules; most supported first, unless sorted otherwise."""

    kind = "rules"

    def __init__(self, origin: Origin, source: Source) -> None:
        """Use `Context.rules` or `fcakit.load` to get one."""
        super().__init__(len(source))
        self.origin, self._source = origin, source

    def measure(self, name: str, **limits: Unpack[Limits]) -> NDArray[Any]:
        """One measure of every rule."""
        needs_conclusions = MEASURES.index(one_of("The measure", name, MEASURES)) > 3

        def of(rows: Ints) -> NDArray[Any]:
            conclusions = self._source.conclusions(rows) if needs_conclusions else None
            return self._source.measures(rows, conclusions)[name]

        return within(limits, lambda watch: self._by_batch(of, watch))

    def sort(self, by: str, *, descending: bool = True, **limits: Unpack[Limits]) -> Self:
        """Ties keep their order, and undefined values go last."""

        def order(watch: Watch) -> Ints:
            watch.reserve(32 * len(self))
            return np.argsort(self.measure(by) * (-1 if descending else 1), kind="stable")

        return self.take(self._within(limits, order))

    def where(
        self, *, mentions: Selection = (), concludes: Selection = (), **limits: Unpack[Limits]
    ) -> Self:
        """The rules that have all of `mentions` on either side, and all of `concludes` on the right."""
        anywhere, right = map(self.origin.attributes.find, (mentions, concludes))

        def passes(rows: Ints) -> Any:
            conclusions = self._source.conclusions(rows)
            mentioned = conclusions.overlaps(anywhere)
            if len(anywhere):
                mentioned += self._source.premises(rows).overlaps(anywhere)
            return np.logical_and(
                conclusions.overlaps(right) == len(right), mentioned == len(anywhere)
            )

        return self.take(
            np.flatnonzero(within(limits, lambda watch: self._by_batch(passes, watch)))
        )

    def short(self, **limits: Unpack[Limits]) -> "Rules":
        """The same rules with each premise cut to a shortest subset that the same objects have."""

        def shorten(watch: Watch) -> Stored:
            stored = self._stored()
            distinct, positions = packing.distinct(stored.all_premises)
            keys = shortest_generators(self.origin.data().columns, distinct, watch)
            return Stored(keys.take(positions), stored.all_conclusions, stored.all_measures)

        return Rules(self.origin, self._within(limits, shorten))._flagged_as(self)

    def with_exact(self, implications: Implications, **limits: Unpack[Limits]) -> "Rules":
        """These rules and implications that hold in their data in one list, most supported first."""
        return self._within(limits, lambda watch: self._with_exact(implications, watch))

    def _with_exact(self, implications: Implications, watch: Watch) -> "Rules":
        data, own = self.origin.data().rows, self._stored()
        premises, conclusions = implications.sides_among(self.origin.attributes)
        counts = counts_of(data, premises, watch)
        kept = counts_of(data, premises.union(conclusions), watch) * (conclusions.sizes > 0)
        if len(broken := np.flatnonzero(kept < counts)):
            raise InputError(
                f"{implications[int(broken[0])]} does not hold in the data of these rules, "
                "so it is not exact."
            )
        exact = _measures(data, counts, counts, conclusions)
        joined = Stored(
            SetList.concatenate([premises, own.all_premises], data.universe),
            SetList.concatenate([conclusions, own.all_conclusions], data.universe),
            {name: np.concatenate([exact[name], own.all_measures[name]]) for name in MEASURES},
        )
        return Rules(self.origin, joined)._flagged_as(self)._flagged_as(implications).sort("count")

    def to_mlxtend(self) -> "pd.DataFrame":
        """In the columns of mlxtend's `association_rules`, which has no empty antecedents."""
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

    def _sides(self) -> tuple[SetList, SetList]:
        return self._source.premises(self._rows()), self._source.conclusions(self._rows())

    def _stored(self) -> Stored:
        current().reserve(200 * len(self))
        premises, conclusions = self._sides()
        return Stored(premises, conclusions, self._source.measures(self._rows(), conclusions))

    def _by_batch(self, work: Callable[[Ints], NDArray[Any]], watch: Watch) -> NDArray[Any]:
        def of(start: int) -> NDArray[Any]:
            return work(self._rows(start, min(start + BATCH, len(self))))

        watch.reserve(16 * len(self))
        return np.concatenate(list(watch.map(of, range(0, len(self) or 1, BATCH), "Reading rules")))

    def _names_in(self, rows: Ints) -> Ints:
        return self._source.sizes(rows)

    def _header(self) -> dict[str, Any]:
        return self.origin.header()

    def _columns(self, rows: Ints) -> "Columns":
        names, conclusions = self.origin.attributes, self._source.conclusions(rows)
        return {
            "premise": NameSets(self._source.premises(rows), names),
            "conclusion": NameSets(conclusions, names, NEVER_TOGETHER),
            **self._source.measures(rows, conclusions),
        }

    def _records(self, rows: Ints) -> list[Rule]:
        return [Rule(*row) for row in values(self._columns(rows))]
