"""Implications as a check on new data."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fcakit.algorithms.extents import holders_of
from fcakit.arrays import Ints
from fcakit.context import Context
from fcakit.crosstable import CrossTable
from fcakit.errors import InputError
from fcakit.implications import Implications
from fcakit.names import NEVER_TOGETHER, NameSets, some, unknown
from fcakit.results import Result, values
from fcakit.setlist import SetList
from fcakit.watch import Watch

if TYPE_CHECKING:
    from fcakit.sheet import Columns


@dataclass(frozen=True, slots=True)
class Violation:
    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    """Empty where the premise's attributes should never occur together."""
    count: int
    objects: tuple[str, ...]
    missing: tuple[str, ...]
    """Those of the objects that break the implication only because a value is missing."""


class Violations(Result[Violation]):
    """The broken implications, in their own order. Empty, and so false, if the data keeps all."""

    kind = "violations"

    def __init__(
        self, broken: Implications, table: CrossTable, breakers: SetList, excused: SetList
    ) -> None:
        super().__init__(len(broken))
        self._broken, self._objects = broken, table.objects
        self._breakers, self._excused = breakers, excused

    def _columns(self, rows: Ints) -> "Columns":
        premises, conclusions = self._broken[rows].sides()
        names = self._broken.origin.attributes
        return {
            "premise": NameSets(premises.sorted(), names),
            "conclusion": NameSets(conclusions.sorted(), names, NEVER_TOGETHER),
            "count": self._breakers.sizes_at(rows),
            "objects": NameSets(self._breakers.take(rows), self._objects),
            "missing": NameSets(self._excused.take(rows), self._objects),
        }

    def _names_in(self, rows: Ints) -> Ints:
        return self._breakers.sizes_at(rows)

    def _records(self, rows: Ints) -> list[Violation]:
        return [Violation(*row) for row in values(self._columns(rows))]


def find_violations(implications: Implications, data: Any, watch: Watch) -> Violations:
    context = (
        data if isinstance(data, Context) else Context.from_table(data, implications.origin.scaling)
    )
    table, names = context.table, implications.origin.attributes
    premises, conclusions = implications.sides()
    _check_names(implications, context, names.of(np.union1d(premises.members, conclusions.members)))
    places = np.array([names.positions.get(name, -1) for name in table.attributes.all], np.int32)
    # One more attribute concludes "never together". In a basis that stands for all attributes.
    rows, never = table.rows.renamed(places, len(names) + 1), conclusions.sizes == 0
    rows = rows.union(_marker((rows.sizes == len(names)) & (not implications.is_typed), len(names)))
    breakers = holders_of(rows, premises, watch, _marker(never, len(names)).union(conclusions))
    broken = np.flatnonzero(breakers.sizes)
    breakers = breakers.take(broken)
    is_excused = np.zeros(len(breakers.members), bool)
    for each in np.flatnonzero(~never[broken] & (table.gaps is not None)).tolist():
        watch.check()
        wanted = [
            table.attributes.positions.get(name, -1) for name in names.of(conclusions[broken[each]])
        ]
        if min(wanted) >= 0:
            start, stop = breakers.offsets[each : each + 2]
            is_excused[start:stop] = table.excused(breakers[each], np.array(wanted))
    return Violations(implications[broken], table, breakers, breakers.keep(is_excused))


def _marker(where: Any, attribute: int) -> SetList:
    return SetList.from_sizes(where, np.full(np.count_nonzero(where), attribute), attribute + 1)


def _check_names(implications: Implications, context: Context, mentioned: tuple[str, ...]) -> None:
    """An attribute that the data lacks would let its rules pass unseen, so it must be explained."""
    absent = [name for name in mentioned if name not in context.table.attributes.positions]
    if absent and implications.is_typed:
        raise unknown("attribute", absent[0], context.attributes)
    if context.scaling is not None:
        absent = [name for name in absent if not context.scaling.could_make(name)]
    elif len(absent) < len(mentioned):
        return  # items that are in no basket this time
    if absent:
        raise InputError(
            f"The rules use {some(absent)}, which the data does not have. "
            "Scale it as their own data was: "
            "rules saved as JSON or Parquet carry their scaling, as `origin.scaling`."
        )
