"""Contexts in the JSON of conexp-clj, FCApy, `concepts` and konlatt. `concepts`' form is written."""

import json
from typing import Any

from fcakit.crosstable import CrossTable
from fcakit.errors import InputError, at_line
from fcakit.formats.source import Source
from fcakit.setlist import SetList


def parse(source: Source) -> Any:
    try:
        return json.loads(source.text)
    except json.JSONDecodeError as error:
        raise at_line(error.lineno, f"the JSON is malformed or cut short ({error.msg}).") from None


def read(source: Source) -> CrossTable:
    return from_data(parse(source))


def from_data(data: Any) -> CrossTable:
    try:
        objects, attributes, rows = _parts(data)
        if len(rows) != len(objects):
            raise InputError(f"there are {len(objects):,} objects but {len(rows):,} rows.")
        sets = SetList.from_lists(
            [[_position(each, attributes) for each in row] for row in rows], len(attributes)
        )
    except (KeyError, TypeError, IndexError, AttributeError) as error:
        raise InputError(
            "this is not a context of conexp-clj, FCApy, concepts or konlatt; "
            f"it failed at {error}."
        ) from None
    return CrossTable.mended(sets.sorted(), list(map(str, objects)), list(map(str, attributes)))


def to_data(table: CrossTable) -> dict[str, Any]:
    rows = [table.rows[place].tolist() for place in range(len(table.rows))]
    return {"objects": table.objects.all, "properties": table.attributes.all, "context": rows}


def write(table: CrossTable) -> bytes:
    return json.dumps(to_data(table), ensure_ascii=False).encode() + b"\n"


def _parts(data: Any) -> tuple[list[Any], list[Any], list[list[Any]]]:
    if isinstance(data, list):
        return (
            data[0]["ObjNames"],
            data[0]["Params"]["AttrNames"],
            [row["Inds"] for row in data[1]["Data"]],
        )
    if isinstance(data.get("context"), dict):
        return _parts(data["context"]["formal_context"])
    if "properties" in data:
        return (
            data["objects"],
            data["properties"],
            [_positions(row, data["properties"]) for row in data["context"]],
        )
    attributes = data["attributes"]
    if "adjacency-list" in data:
        places, entries = _places(attributes), data["adjacency-list"]
        return (
            [entry["object"] for entry in entries],
            attributes,
            [[places[name] for name in entry["attributes"]] for entry in entries],
        )
    objects, pairs = data["objects"], data.get("relation")
    if pairs is None:
        object_places, places = _places(objects), _places(attributes)
        pairs = [(object_places[pair[0]], places[pair[1]]) for pair in data["incidence"]]
    rows: list[list[Any]] = [[] for _ in objects]
    for pair in pairs:
        rows[_position(pair[0], objects)].append(pair[1])
    return objects, attributes, rows


def _positions(row: list[Any], attributes: list[Any]) -> list[Any]:
    """A row lists positions, or in one dialect has a Boolean for each attribute."""
    if len(row) == len(attributes) and all(isinstance(cell, bool) for cell in row):
        return [place for place, cell in enumerate(row) if cell]
    if len(set(row)) < len(row):
        raise InputError(
            f"the row {row} repeats a position. Write cells as true and false, not 1 and 0."
        )
    return row


def _position(value: Any, names: list[Any]) -> int:
    if type(value) is not int or not 0 <= value < len(names):
        raise InputError(
            f"{value!r} is not a position among {len(names):,} names; they count from 0."
        )
    return value


def _places(names: list[Any]) -> dict[Any, int]:
    places = {name: place for place, name in enumerate(names)}
    if len(places) < len(names):
        raise InputError(
            "a name is repeated, so the crosses that use it are ambiguous. Rename one."
        )
    return places
