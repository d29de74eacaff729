"""Implications as a check on new data."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fcakit.algorithms.extents import counts_of, holders_of
from fcakit.data.names import NEVER_TOGETHER, Names, NameSets
from fcakit.data.setlist import SetList
from fcakit.data.sheet import Columns
from fcakit.engine.watch import watch
from fcakit.errors import InputError
from fcakit.results.base import Tabled
from fcakit.results.origin import FromData, Origin
from fcakit.scaling.frames import raw_table
from fcakit.scaling.scaling import scale_table
from fcakit.words import some, unknown


@dataclass(frozen=True, slots=True)
class Violation:
    """An implication that some objects break.

    Attributes
    ----------
    premise, conclusion
        Names of attributes. The conclusion is empty where the premise should never occur.
    count, objects
        How many objects break it, and which.
    missing
        Those of them that break it only because a value is missing.
    covered
        How many objects have the premise.
    lines
        Where the objects stand in their file, if it does not name them.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> fca.Implications.parse("can move -> has limbs").violations(ctx)[0].count
    1
    """

    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    count: int
    objects: tuple[str, ...]
    missing: tuple[str, ...]
    covered: int = 0
    lines: tuple[str, ...] = ()


class Violations(Tabled[Violation]):
    """A sequence of `Violation`s, from `Implications.violations`. Empty, and so false, if all hold.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> bool(ctx.implications().violations(ctx))
    False
    """

    _kind = "violations"

    _record = Violation
    _priorities = ("count", "covered")


def find_violations(
    origin: Origin, premises: SetList, conclusions: SetList, data: Any, *, is_typed: bool
) -> Violations:
    new = (
        data._origin
        if isinstance(data, FromData)
        else Origin.of(*scale_table(raw_table(data), origin.scaling))
    )
    table, names = new.data(), origin.attributes
    _check_names(new, names.of(np.union1d(premises.members, conclusions.members)), is_typed)
    places = np.array([names.positions.get(name, -1) for name in table.attributes.all], np.int32)
    # One more attribute concludes "never together". In a basis that stands for all attributes.
    rows, never = table.rows.renamed(places, len(names) + 1), conclusions.sizes == 0
    rows = rows.union(_marker((rows.sizes == len(names)) & (not is_typed), len(names)))
    breakers = holders_of(rows, premises, _marker(never, len(names)).union(conclusions))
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
    columns: Columns = {
        "premise": NameSets(premises.take(broken).sorted(), names),
        "conclusion": NameSets(conclusions.take(broken).sorted(), names, NEVER_TOGETHER),
        "count": breakers.sizes,
        "covered": counts_of(rows, premises.take(broken)),
        "objects": NameSets(breakers, table.objects),
        "missing": NameSets(breakers.keep(is_excused), table.objects),
    }
    if table.objects.are_numbers and table.lines is not None:
        columns["lines"] = NameSets(breakers, Names("line", table.lines.tolist()))
    return Violations(columns)


def _marker(where: Any, attribute: int) -> SetList:
    return SetList.from_sizes(where, np.full(np.count_nonzero(where), attribute), attribute + 1)


def _check_names(new: Origin, mentioned: tuple[str, ...], is_typed: bool) -> None:
    """An attribute that the data lacks would let its rules pass unseen, so it must be explained."""
    absent = [name for name in mentioned if name not in new.attributes.positions]
    if absent and is_typed:
        raise unknown("attribute", absent[0], new.attributes.all)
    if new.scaling is not None:
        absent = [name for name in absent if not new.scaling._could_make(name)]
    elif len(absent) < len(mentioned):
        return  # items that are in no basket this time
    if absent:
        raise InputError(
            f"The rules use {some(absent)}, which the data does not have. "
            "Scale it as their own data was: "
            "rules saved as JSON or Parquet carry their scaling, with them."
        )
