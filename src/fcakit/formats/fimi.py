"""FIMI and SPMF: one object a line, as the numbers of its attributes."""

import re

import numpy as np
import polars as pl

from fcakit.data.crosstable import CrossTable
from fcakit.data.names import Names
from fcakit.data.setlist import SetList
from fcakit.data.sheet import joined_sets
from fcakit.errors import InputError, at_line
from fcakit.formats.source import Source
from fcakit.words import option

LINES_AT_ONCE = 1 << 15
_NOT_A_NUMBER = r"[^0-9\s]|[0-9]{19}"


def read(source: Source) -> CrossTable:
    """An empty line is an object without attributes. The attributes are the numbers that occur."""
    if not source.data:
        raise InputError("the file is empty.")
    lines = pl.DataFrame({"line": source.lines()}, {"line": pl.String}).with_row_index("number", 1)
    lines = lines.with_columns(pl.col("line").str.strip_chars())
    named = _item_names(lines["line"])
    lines = lines.filter(~pl.col("line").str.contains("^[#%@]"))
    _refuse_words(lines)
    items = pl.col("line").str.extract_all("[0-9]+").cast(pl.List(pl.Int64))
    parts = [lines.clear(), *lines.iter_slices(LINES_AT_ONCE)]
    sets = pl.concat(part.lazy().select(items) for part in parts).collect()["line"]
    members = sets.explode().drop_nulls()
    numbers = pl.concat([members.unique(), pl.Series(list(named), dtype=pl.Int64)]).unique().sort()
    places = members.replace_strict(numbers, range(len(numbers)), return_dtype=pl.Int32)
    rows = SetList.from_sizes(sets.list.len().to_numpy(), places.to_numpy(), len(numbers)).sorted()
    notes = []
    if repeats := len(members) - len(rows.members):
        if numbers[-1] <= 1:
            raise InputError(
                "these look like cells of 0 and 1, not the numbers of items. "
                f"Use {option('input_format', 'cross-table')} {option('separator', ' ')}."
            )
        notes.append(f"An item that a line repeats counts once; there are {repeats:,} repeats.")
    if blanks := np.count_nonzero(rows.sizes == 0):
        notes.append(f"Empty lines are objects without attributes; there are {blanks:,}.")
    names = [named.get(number, str(number)) for number in numbers]
    return CrossTable.mended(rows, None, names, notes, lines["number"].to_numpy())


def _item_names(lines: pl.Series) -> dict[int, str]:
    entries = lines.filter(lines.str.starts_with("@"))
    fields = entries.str.extract_groups(r"^@ITEM=([0-9]{1,18})=(.*)$").struct.unnest()
    return {int(number): name for number, name in fields.drop_nulls().rows()}


def _refuse_words(lines: pl.DataFrame) -> None:
    wrong = lines.filter(pl.col("line").str.contains(_NOT_A_NUMBER))
    if not wrong.is_empty():
        if re.fullmatch(r"[\d ]+:\d+:[\d ]+|.* -1 .*-2", line := wrong["line"][0]):
            kind, rest = (
                ("utility", "all from the first colon on")
                if ":" in line
                else ("sequence", "each -1 and -2")
            )
            raise at_line(
                wrong["number"][0],
                f"this is SPMF's {kind} format. To read its lines as baskets, remove {rest}.",
            )
        word = wrong["line"].head(1).str.extract(rf"(\S*(?:{_NOT_A_NUMBER})\S*)").item()
        raise at_line(
            wrong["number"][0],
            f"FIMI holds whole numbers parted by spaces, not {word[:40]!r}. "
            f"For named items, use {option('input_format', 'baskets')}.",
        )


def write(table: CrossTable) -> bytes:
    """Names that the numbers alone would not give back go into SPMF's `@ITEM` lines."""
    names = table.attributes.all
    is_numbered = _are_rising_numbers(names)
    numbers = table.attributes if is_numbered else Names("attribute", len(names))
    head = []
    if not (is_numbered and np.bincount(table.rows.members, minlength=len(names)).all()):
        head = ["@CONVERTED_FROM_TEXT\n"]  # without which SPMF ignores the names
        head += [
            f"@ITEM={number}={name}\n" for number, name in zip(numbers.all, names, strict=True)
        ]
    lines = joined_sets(table.rows, numbers.series, " ") + "\n"
    return "".join([*head, *lines]).encode() or b"# no objects\n"


def _are_rising_numbers(names: tuple[str, ...]) -> bool:
    if not all(name.isascii() and name.isdecimal() for name in names):
        return False
    return names == tuple(map(str, sorted(set(map(int, names)))))
