"""Several bounds on one ordered column, shown as one: `2<=x<=5`."""

import functools
import re
from collections.abc import Sequence

import numpy as np

from fcakit.data.names import Names, NameSets
from fcakit.data.setlist import SetList

_BOUND = re.compile(r"([^<>]+)(<=|>=)([^<>=]+)")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[+-]?\d+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d( [\d:.]+)?")


def fold(names: Sequence[str]) -> tuple[str, ...]:
    if sum("<=" in name or ">=" in name for name in names) < 2:
        return tuple(names)
    known = Names("attribute", dict.fromkeys(names))
    return folded(NameSets(SetList.whole(len(known)), known)).tuples()[0]


def folded(column: NameSets) -> NameSets:
    """With names of its own, of which the first are the attributes."""
    sets, names = column.sets, column.names
    sides, slacks = _bounds(names)
    if not len(entries := np.flatnonzero(sides[sets.members] >= 0)):
        return column
    members, keys = (
        sets.members.copy(),
        sets.owners.astype(np.int64) * (2 * len(names)) + sides[sets.members],
    )
    ranked = entries[np.lexsort((slacks[members[entries]], keys[entries]))]
    tightest = ranked[np.diff(keys[ranked], prepend=-1) != 0]
    is_kept = sides[members] < 0
    is_kept[tightest] = True
    paired = np.flatnonzero(np.diff(keys[tightest] // 2) == 0)
    lows, highs = tightest[paired], tightest[paired + 1]
    pairs, places = np.unique(
        members[lows].astype(np.int64) * len(names) + members[highs], return_inverse=True
    )
    ranges = [
        _range(names.all[pair // len(names)], names.all[pair % len(names)])
        for pair in pairs.tolist()
    ]
    positions = names.positions | {
        name: len(names) + place
        for place, name in enumerate(
            name for name in dict.fromkeys(ranges) if name not in names.positions
        )
    }
    members[lows], is_kept[highs] = (
        np.array([positions[name] for name in ranges], np.int32)[places],
        False,
    )
    return column._replace(
        sets=SetList(sets.offsets, members, len(positions)).keep(is_kept),
        names=Names(names.kind, positions),
    )


@functools.lru_cache(maxsize=4)
def _parsed(
    names: tuple[str, ...], orders: tuple[tuple[str, tuple[str, ...]], ...]
) -> tuple[np.ndarray, np.ndarray]:
    sides, slacks, columns, levels = (
        np.full(len(names), -1),
        np.zeros(len(names)),
        dict[str, int](),
        dict(orders),
    )
    for place, found in enumerate(map(_BOUND.fullmatch, names)):
        if found is None:
            continue
        column, sign, text = found.groups()
        if text in levels.get(column, ()):
            value = float(levels[column].index(text))
        elif _NUMBER.fullmatch(text):
            value = float(text)
        elif _DATE.fullmatch(text):
            value = float(re.sub(r"[- :]", "", text + " 00:00:00" * (" " not in text)))
        else:
            continue
        sides[place] = 2 * columns.setdefault(column, len(columns)) + (sign == "<=")
        slacks[place] = value if sign == "<=" else -value
    return sides, slacks


def _bounds(names: Names) -> tuple[np.ndarray, np.ndarray]:
    """For each name, twice its column's number, plus 1 for an upper bound, or -1; and its slack."""
    return (np.full(len(names), -1),) * 2 if names.are_numbers else _parsed(names.all, names.orders)


def _range(at_least: str, at_most: str) -> str:
    (column, _, low), high = at_least.partition(">="), at_most.partition("<=")[2]
    return f"{column}={low}" if low == high else f"{low}<={column}<={high}"
