"""Weka's ARFF, which is a raw table."""

import re

import numpy as np
import polars as pl

from fcakit.data.arrays import Ints
from fcakit.data.setlist import offsets_of
from fcakit.engine.watch import watch
from fcakit.errors import InputError, at_line
from fcakit.formats.source import Source
from fcakit.scaling.frames import RawTable

_QUOTED = r"'(?:\\.|[^'\\])*'|" + r'"(?:\\.|[^"\\])*"'
_WORD = rf"""{_QUOTED}|[^\s,{{}}]+"""
_BEFORE_COMMENT = rf"""^((?:{_QUOTED}|[^%'"])*)%.*"""
_ATTRIBUTE = re.compile(
    rf"(?i)@attribute\s+({_WORD})\s*(?:\{{(.*)\}}|(numeric|real|integer|string|date)\b(.*))"
)
_WEIGHT = r",\s*\{\s*([\d.]+)\s*\}$"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_DATE_PARTS = {"yyyy": "%Y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S", "'": ""}


def read(source: Source) -> RawTable:
    texts = pl.Series(source.lines(), dtype=pl.String)
    remarks = texts.str.contains("%", literal=True).arg_true()
    texts = texts.scatter(
        remarks, texts[remarks].str.replace(_BEFORE_COMMENT, "$1")
    ).str.strip_chars()
    lines, texts = np.flatnonzero((texts != "").to_numpy()) + 1, texts.filter(texts != "")
    start = texts.str.contains("(?i)^@data$").index_of(True)
    if start is None:
        raise InputError("there is no line @data, so the file is cut short or is no ARFF.")
    declared = [
        _declaration(text, line)
        for text, line in zip(texts[:start], lines.tolist(), strict=False)
        if not text.lower().startswith("@relation")
    ]
    names = [_unquoted(each[1]) for each in declared]
    for place in (place for place, name in enumerate(names) if name in names[:place] or not name):
        raise at_line(
            int(lines[place + start - len(names)]), "each attribute needs a name of its own."
        )
    lines = lines[start + 1 :]
    orders = {
        name: list(map(_unquoted, re.findall(_WORD, each[2])))
        for name, each in zip(names, declared, strict=True)
        if each[2] is not None
    }
    words, places = _cells(texts[start + 1 :], lines, len(names))
    columns = {}
    for name, each, own in zip(names, declared, places, strict=True):
        watch.check()
        cells = words.gather(own)
        omitted = next(iter(orders[name]), None) if name in orders else "0"
        meanings = (
            {
                word: None if word == "?" else _unquoted(word) if word else omitted
                for word in cells.unique()
            }
            if name in orders or each[3].lower() in ("string", "date")
            else None
        )
        cells = (
            cells.replace({"?": None, "": "0"})
            if meanings is None
            else cells.replace_strict(meanings, return_dtype=pl.String)
        )
        columns[name] = _typed(cells, each, orders.get(name))
        for row in (cells.is_not_null() & columns[name].is_null()).arg_true()[:1]:
            raise at_line(
                int(lines[row]), f"{cells[row]!r} is no value that {name!r} is declared to have."
            )
    return RawTable(pl.DataFrame(columns), orders=orders)


def _declaration(text: str, line: int) -> re.Match[str]:
    if not (found := _ATTRIBUTE.fullmatch(text)):
        raise at_line(line, "this declares no nominal, numeric, string or date attribute.")
    return found


def _cells(texts: pl.Series, lines: Ints, width: int) -> tuple[pl.Series, Ints]:
    """All words, then an empty one for what a sparse row omits; and each column's places there."""
    weights = texts.str.extract(_WEIGHT).cast(pl.Float64, strict=False)
    for row in (weights != 1).arg_true()[:1]:
        raise at_line(
            int(lines[row]),
            "the row has a weight, and every object counts once. Remove the weights.",
        )
    texts = texts.str.replace(_WEIGHT, "") if weights.count() else texts
    lists = texts.str.extract_all(_WORD)
    sizes, is_sparse = (
        lists.list.len().to_numpy().astype(np.int64),
        texts.str.starts_with("{").to_numpy(),
    )
    for row in np.flatnonzero(np.where(is_sparse, sizes % 2, sizes != width))[:1]:
        raise at_line(
            int(lines[row]), f"it has {sizes[row]} values, and {width} attributes are declared."
        )
    words, starts = lists.explode().drop_nulls().extend_constant("", 1), offsets_of(sizes)[:-1]
    watch.reserve(32 * width * len(sizes))
    places = np.where(is_sparse, len(words) - 1, starts + np.arange(width)[:, None])
    entries = np.flatnonzero(np.repeat(is_sparse, sizes))[::2]
    rows, columns = (
        np.searchsorted(starts, entries, "right") - 1,
        words.gather(entries).cast(pl.UInt32, strict=False).fill_null(width).to_numpy(),
    )
    for row in rows[columns >= width][:1]:
        raise at_line(
            int(lines[row]), f"a sparse row numbers its attributes from 0 to {width - 1}."
        )
    places[columns, rows] = entries + 1
    return words, places


def _typed(cells: pl.Series, declared: re.Match[str], values: list[str] | None) -> pl.Series:
    """With null where a cell is not as declared."""
    if values is not None:
        return cells.set(~cells.is_in(values).fill_null(False), None)
    if declared[3].lower() == "date":
        form = _unquoted(declared[4].strip()) or "yyyy-MM-dd'T'HH:mm:ss"
        form = re.sub("|".join(_DATE_PARTS), lambda part: _DATE_PARTS[part[0]], form)
        try:
            return cells.str.to_datetime(form, strict=False)
        except pl.exceptions.PolarsError:
            raise InputError(f"the date format {declared[4].strip()} is not known.") from None
    return (
        cells
        if declared[3].lower() == "string"
        else cells.str.strip_chars("'\"").cast(pl.Float64, strict=False)
    )


def _unquoted(word: str) -> str:
    if not re.fullmatch(_QUOTED, word):
        return word
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])
