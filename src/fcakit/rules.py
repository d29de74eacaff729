"""Association rules: the Luxenburger basis, with its measures."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from fcakit.algorithms import packing
from fcakit.algorithms.concepts import ConceptTree
from fcakit.algorithms.extents import counts_of
from fcakit.algorithms.generators import shortest_generators
from fcakit.algorithms.watch import Watch
from fcakit.arrays import Ints
from fcakit.errors import optional
from fcakit.implications import Implications
from fcakit.names import NEVER_TOGETHER, NameSets, Selection
from fcakit.options import Limits, one_of, watching
from fcakit.origin import Origin
from fcakit.results import Result, values
from fcakit.setlist import SetList

if TYPE_CHECKING:
    import pandas as pd

    from fcakit.sheet import Columns

MEASURES = ("count", "support", "coverage", "confidence", "lift", "leverage", "conviction")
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
        return f"{sides} ({self.confidence:.1%})"


class Source(Protocol):
    def __len__(self) -> int: ...
    def premises(self, rows: Ints) -> SetList: ...
    def conclusions(self, rows: Ints) -> SetList: ...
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
            right = counts_of(data, conclusions, Watch())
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

    def measure(self, name: str) -> NDArray[Any]:
        """One measure of every rule."""
        rows = self._rows()
        needs_conclusions = MEASURES.index(one_of("The measure", name, MEASURES)) > 3
        return self._source.measures(
            rows, self._source.conclusions(rows) if needs_conclusions else None
        )[name]

    def sort(self, by: str, *, descending: bool = True) -> Self:
        """Ties keep their order, and undefined values go last."""
        return self.take(np.argsort(self.measure(by) * (-1 if descending else 1), kind="stable"))

    def where(self, *, mentions: Selection = (), concludes: Selection = ()) -> Self:
        """The rules that have all of `mentions` on either side, and all of `concludes` on the right."""
        anywhere, right = map(self.origin.attributes.find, (mentions, concludes))
        conclusions = self._source.conclusions(self._rows())
        kept = self.take(np.flatnonzero(conclusions.overlaps(right) == len(right)))
        if not len(anywhere):
            return kept
        premises, conclusions = kept._sides()
        mentioned = premises.overlaps(anywhere) + conclusions.overlaps(anywhere)
        return kept.take(np.flatnonzero(mentioned == len(anywhere)))

    def short(self, **limits: Unpack[Limits]) -> "Rules":
        """The same rules with each premise cut to a shortest subset that the same objects have."""
        stored = self._stored()
        distinct, positions = packing.distinct(stored.all_premises)
        with watching(limits) as watch:
            keys = shortest_generators(self.origin.data().columns, distinct, watch)
        return self._like(Stored(keys.take(positions), stored.all_conclusions, stored.all_measures))

    def with_exact(self, implications: Implications) -> "Rules":
        """These rules and implications of the same context in one list, most supported first."""
        data, own = self.origin.data().rows, self._stored()
        premises, conclusions = implications.sides()
        counts = counts_of(data, premises, Watch())
        exact = _measures(data, counts, counts, conclusions)
        joined = Stored(
            SetList.concatenate([premises, own.all_premises], data.universe),
            SetList.concatenate([conclusions, own.all_conclusions], data.universe),
            {name: np.concatenate([exact[name], own.all_measures[name]]) for name in MEASURES},
        )
        return self._like(joined).sort("count")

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
        premises, conclusions = self._sides()
        return Stored(premises, conclusions, self._source.measures(self._rows(), conclusions))

    def _like(self, source: Source) -> "Rules":
        rules = Rules(self.origin, source)
        rules.complete, rules.notes = self.complete, self.notes
        return rules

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
