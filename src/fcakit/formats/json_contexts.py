"""Contexts in the JSON of conexp-clj, FCApy, `concepts` and konlatt. `concepts`' form is written."""

import json
import re
from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np

from fcakit.data.crosstable import CrossTable
from fcakit.data.setlist import SetList
from fcakit.errors import InputError, at_line
from fcakit.formats.source import Source


def parse(source: Source, on_object: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    try:
        return json.loads(source.text, object_hook=on_object)
    except json.JSONDecodeError as error:
        raise at_line(error.lineno, f"the JSON is malformed or cut short ({error.msg}).") from None


def read(source: Source) -> CrossTable:
    return from_data(parse(source))


def from_data(data: Any) -> CrossTable:
    try:
        objects, attributes, rows = _parts(data)
        if len(rows) != len(objects):
            raise InputError(f"there are {len(objects):,} objects but {len(rows):,} rows.")
    except (KeyError, TypeError, IndexError, AttributeError) as error:
        raise InputError(
            "this is not a context of conexp-clj, FCApy, concepts or konlatt; "
            f"it failed at {error}."
        ) from None
    objects, attributes = list(map(str, objects)), list(map(str, attributes))
    if half := re.search("[\ud800-\udfff]", "".join(objects + attributes)):
        raise InputError(f"a name holds {half[0]!r}, which is only half of a character.")
    return CrossTable.mended(rows.sorted(), objects, attributes)


def to_data(table: CrossTable) -> dict[str, Any]:
    rows = table.rows.to_lists()
    return {"objects": table.objects.all, "properties": table.attributes.all, "context": rows}


def write(table: CrossTable) -> bytes:
    return json.dumps(to_data(table), ensure_ascii=False).encode() + b"\n"


def _parts(data: Any) -> tuple[list[Any], list[Any], SetList]:
    if isinstance(data, list):
        objects, attributes = data[0]["ObjNames"], data[0]["Params"]["AttrNames"]
        return objects, attributes, _sets([row["Inds"] for row in data[1]["Data"]], len(attributes))
    if isinstance(data.get("context"), dict):
        return _parts(data["context"]["formal_context"])
    if "properties" in data:
        return data["objects"], data["properties"], _positions(data["context"], data["properties"])
    attributes = data["attributes"]
    if "adjacency-list" in data:
        places, entries = _places(attributes), data["adjacency-list"]
        rows = [[places[name] for name in entry["attributes"]] for entry in entries]
        return [entry["object"] for entry in entries], attributes, _sets(rows, len(attributes))
    objects, pairs = data["objects"], data.get("relation")
    if pairs is None:
        object_places, places = _places(objects), _places(attributes)
        pairs = [(object_places[pair[0]], places[pair[1]]) for pair in data["incidence"]]
    owners = _sets([[pair[0] for pair in pairs]], len(objects)).members
    members = _sets([[pair[1] for pair in pairs]], len(attributes)).members
    return objects, attributes, SetList.from_pairs(owners, members, len(objects), len(attributes))


def _positions(rows: list[list[Any]], attributes: list[Any]) -> SetList:
    """A row lists positions, or in one dialect has a Boolean for each attribute."""
    is_matrix = set(map(len, rows)) == {len(attributes)}
    if is_matrix and _types(rows) == {bool}:
        return SetList.from_dense(np.array(rows))
    given = _sets(rows, len(attributes))
    sets = given.sorted()
    # Cells of 1 and 0 show as a repeated position or, in two columns, as a falling one.
    if len(sets.members) < len(given.members) or (is_matrix and sets != given):
        cells = next(row for row in rows if row != sorted(set(row)))
        raise InputError(
            f"the row {cells} is no list of positions. Write cells as true and false, not 1 and 0."
        )
    return sets


def _types(rows: list[list[Any]]) -> set[type]:
    return set(map(type, chain.from_iterable(rows)))


def _sets(rows: list[list[Any]], names: int) -> SetList:
    if _types(rows) - {int}:
        strays = {value for value in chain.from_iterable(rows) if type(value) is not int}
    else:
        strays = set(chain.from_iterable(rows)).difference(range(names))
    if strays:
        raise InputError(
            f"{min(strays, key=str)!r} is not a position among {names:,} names; they count from 0."
        )
    return SetList.from_lists(rows, names)


def _places(names: list[Any]) -> dict[Any, int]:
    places = {name: place for place, name in enumerate(names)}
    if len(places) < len(names):
        raise InputError(
            "a name is repeated, so the crosses that use it are ambiguous. Rename one."
        )
    return places
