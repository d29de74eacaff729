"""The likely readings of a grid, other than as a plain table."""

import itertools
import re
from collections import Counter
from typing import Any, NamedTuple

from fcakit.formats.grid import Grid
from fcakit.formats.guessing import is_numbered, is_numeric

Cells = list[str]

MOST_ANSWERS = 60  # to one question
_KEY = re.compile(r"(?i)order|receipt|invoice|transaction|basket|ticket|bill|cart|session|^tid$")
_BUYER = re.compile(r"(?i)member|customer|user|client")
_ITEM = re.compile(r"(?i)item|product|article|goods|sku|stock_?code|description")
_DAY = re.compile(r"(?i)date|day")
_PERIOD = re.compile(r"(?i)year|month|week|wave|period")
_ORANGE = re.compile(r"[dcst]|discrete|continuous|string|time|basket")


class Reading(NamedTuple):
    meaning: str
    options: dict[str, Any]
    is_settled: bool = False


TABLE = Reading("a plain table", {"input_format": "table"})
BASKETS = Reading("one basket a line", {"input_format": "baskets"})


def extra_headers(grid: Grid) -> int:
    """How many rows Qualtrics, Orange or SurveyMonkey put under the header."""
    _, second, third = [*itertools.islice(zip(*grid.sample, strict=True), 3), (), ()][:3]
    for number, row in enumerate((second, third), 1):
        if row and all(cell.startswith('{"ImportId"') for cell in row):
            return number
    if len(second) > 1 and all(map(_ORANGE.fullmatch, second)):
        has_flags = (
            set(third) <= {"", "class", "meta", "ignore", "weight"}
            or grid.lines[1] + 1 in grid.blank_lines
        )
        return 2 * bool(has_flags)
    return int(
        bool(second)
        and not second[0]
        and not {"Response", "Open-Ended Response"}.isdisjoint(second)
    )


def readings(grid: Grid, *, is_ragged: bool = False) -> list[Reading]:
    """None for an ordinary table."""
    columns = grid.sample
    if len(columns) == 1:
        signs = (sign for sign in ",;|\t " if _lists_answers(columns[0], sign))
        return [BASKETS._replace(options=BASKETS.options | {"separator": sign}) for sign in signs][
            :1
        ]
    baskets = _baskets(columns, is_ragged)
    if is_ragged or any(each.is_settled for each in baskets):
        return baskets
    return _item_columns(columns) or baskets or _long(grid) or _multi_select(columns)


def of_typed(grid: Grid) -> list[Reading]:
    """Those of a table that has a header and columns beyond doubt."""
    return (_long(grid) if len(grid.sample) > 2 else []) or _multi_select(grid.sample)


def _baskets(columns: list[Cells], is_ragged: bool) -> list[Reading]:
    top, (first, *rest) = [column[0] for column in columns], [column[1:] for column in columns]
    are_items = is_numbered(top[1:], set()) and bool(_ITEM.match(top[1]))
    if is_ragged or _are_items(rest) or (are_items and not any(map(is_numeric, rest))):
        sizes = [str(sum(map(bool, row))) for row in zip(*rest, strict=True)]
        header = {"header": top[0] != str(sum(map(bool, top[1:])))}
        if first == sizes and len(set(sizes)) > 1:
            return [Reading("a count, then the items", {"items": "2-", **header}, is_settled=True)]
        is_apart = set(first).isdisjoint(itertools.chain(*rest)) or (
            is_numeric(first) and (not top[0] or are_items)
        )
        if len(set(first)) == len(first) > 1 and is_apart:
            header = {"header": top[1] not in itertools.chain(*rest) and not top[0].isdecimal()}
            named = Reading(
                "an id, then the items",
                {"objects": "1", "items": "2-", **header},
                are_items or (is_ragged and not top[0]),
            )
            return [named] if named.is_settled or not is_ragged else [named, BASKETS]
    return [BASKETS] if is_ragged or _are_items([first, *rest]) else []


def _item_columns(columns: list[Cells]) -> list[Reading]:
    """Item1 … ItemN, among other columns."""
    named = [
        (found[1], column[1:])
        for column in columns
        if (found := re.fullmatch(r"([\w ]+?)\d+", column[0])) and _ITEM.match(found[1])
    ]
    cells = [column for _, column in named]
    if len({stem for stem, _ in named}) != 1 or len(named) == len(columns) or not _are_items(cells):
        return []
    return [Reading("items in several columns", {"items": f"{named[0][0]}*"})]


def _are_items(columns: list[Cells]) -> bool:
    """Whether the same values stand in different columns, but never twice in a row."""
    rows = [[cell for cell in row if cell] for row in zip(*columns, strict=True)]
    if len(rows) < 3 or any(len(set(row)) < len(row) for row in rows):
        return False
    spread = Counter(cell for column in columns for cell in set(column) - {""})
    if any(map(is_numeric, columns)):  # numbers are items only if whole, and padded at the end
        is_packed = all(
            all(row[: len(items)])
            for row, items in zip(zip(*columns, strict=True), rows, strict=True)
        )
        return (
            is_packed
            and len(set(map(len, rows))) > 2
            and all(map(str.isdecimal, spread))
            and max(spread.values()) > 1
        )
    return 2 * sum(number for number in spread.values() if number > 1) > spread.total()


def _long(grid: Grid) -> list[Reading]:
    """One line for each item of an object."""
    top, columns = [column[0] for column in grid.sample], [column[1:] for column in grid.sample]
    if len(top) == 2:
        return _pairs(grid.sample)
    places = range(len(top))
    items = [place for place in places if _ITEM.search(top[place])]
    items.sort(key=lambda place: (is_numeric(columns[place]), -len(set(columns[place]))))
    keys = [
        place
        for pattern in (_KEY, _BUYER)
        for place in places
        if pattern.search(top[place]) and not _DAY.search(top[place]) and place not in items
    ]
    found = [(keys[0], items[0])] if keys and items and _repeats(grid, keys[0]) else []
    found += [
        (key, item)
        for key in places[:3]
        if not _PERIOD.search(top[key]) and _is_in_runs(columns[key])
        for item in places[:12]
        if _varies_within(columns[key], columns[item])
    ]
    for key, item in found[:1]:
        days = [place for place in places if _DAY.search(top[place]) and _BUYER.search(top[key])]
        return [
            Reading(
                f"one line an item, by {' and '.join(repr(top[each]) for each in by)}",
                {"objects": [_called(top, each) for each in by], "items": _called(top, item)},
            )
            for by in [*([key, day] for day in days[:1]), [key]]
        ]
    return []


def _pairs(sample: list[Cells]) -> list[Reading]:
    left, right = (column[1:] for column in sample)
    could_be_items = not is_numeric(right) or all(map(str.isdecimal, filter(None, left + right)))
    is_measured = is_numeric(left) and not all(map(str.isdecimal, left))
    is_varied = 2 * len(set(zip(left, right, strict=True))) > len(left)
    has_repeats = len(set(sample[0])) < len(sample[0])
    if has_repeats and could_be_items and is_varied and not is_measured:
        return [Reading("an object and an attribute a line", {"input_format": "pairs"})]
    return []


def _repeats(grid: Grid, place: int) -> bool:
    """Whether a column's values come several times, and yet are too many for a category."""
    distinct = grid.cells[1:200_000, place].n_unique()
    rows = min(grid.cells.height, 200_000) - 1
    return rows / 100 < distinct < 0.9 * rows and distinct > 2


def _is_in_runs(cells: Cells) -> bool:
    """Whether these are ids that each fill one run of rows, of no set length."""
    runs = [len(list(run)) for _, run in itertools.groupby(cells)]
    are_ids = all(re.fullmatch(r"[A-Za-z#_-]{0,6}\d+", cell) for cell in cells)
    return (
        are_ids
        and 5 <= len(runs) == len(set(cells)) < 0.75 * len(cells)
        and len(set(runs[:-1])) > 2
    )


def _varies_within(keys: Cells, cells: Cells) -> bool:
    is_text = all(re.search(r"[^\W\d]", cell) for cell in cells)
    return is_text and len(set(zip(keys, cells, strict=True))) > 0.95 * len(cells) > 1.1 * len(
        set(cells)
    )


def _multi_select(columns: list[Cells]) -> list[Reading]:
    signs = {
        column[0]: sign
        for column in columns
        for sign in ",|;"
        if column[0].isprintable() and _lists_answers(column[1:], sign)
    }
    scales = {name: f"split:{sign}" for name, sign in signs.items()}
    return [Reading("cells that list several answers", {"scales": scales})] if scales else []


def _lists_answers(cells: Cells, sign: str) -> bool:
    """Whether the parts of cells come again in other company."""
    lists = [{part.strip() for part in cell.split(sign)} - {""} for cell in set(cells)]
    several, parts = [each for each in lists if len(each) > 1], Counter(itertools.chain(*lists))
    if len(several) < 2 or (sign == "," and is_numeric(cells)):
        return False
    recurring = sum(parts[part] > 1 for each in several for part in each) / sum(map(len, several))
    return (
        recurring > 0.75
        and len(set(map(len, filter(None, lists)))) > 1
        and (len(parts) <= MOST_ANSWERS or len(parts) < len(lists))
    )


def _called(top: Cells, place: int) -> str:
    name = top[place]
    is_usable = name.isprintable() and top.count(name) == 1 and name[:1].isalpha()
    return name if is_usable else str(place + 1)
