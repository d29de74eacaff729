"""FIMI and SPMF: one object a line, as the numbers of its attributes."""

import numpy as np
import polars as pl

from fcakit.crosstable import CrossTable
from fcakit.errors import InputError, at_line
from fcakit.formats.source import Source
from fcakit.names import Names, NameSets
from fcakit.setlist import SetList
from fcakit.sheet import list_frame

LINES_AT_ONCE = 1 << 15


def read(source: Source) -> CrossTable:
    """An empty line is an object without attributes. The attributes are the numbers that occur."""
    if not source.data:
        raise InputError("the file is empty.")
    lines = pl.DataFrame({"line": source.lines()}, {"line": pl.String}).with_row_index("number", 1)
    lines = lines.with_columns(pl.col("line").str.strip_chars())
    named = {
        int(number): name
        for number, name in lines.select(
            pl.col("line").str.extract_groups(r"^@ITEM=(\d{1,18})=(.*)$")
        )
        .unnest("line")
        .drop_nulls()
        .rows()
    }
    lines = lines.filter(~pl.col("line").str.contains("^[#%@]"))
    for number, line in (
        lines.filter(pl.col("line").str.contains(r"[^0-9\s]|\d{19}")).head(1).rows()
    ):
        word = next(
            word
            for word in line.split()
            if not (word.isascii() and word.isdecimal()) or len(word) > 18
        )
        raise at_line(
            number,
            f"FIMI holds whole numbers parted by spaces, not {word[:40]!r}. "
            "For named items, use --input-format baskets.",
        )
    items = pl.col("line").str.extract_all(r"\d+").cast(pl.List(pl.Int64))
    sets = pl.concat(
        [
            lines.clear().select(items),
            *(part.select(items) for part in lines.iter_slices(LINES_AT_ONCE)),
        ]
    )["line"]
    members = sets.explode().drop_nulls()
    numbers = pl.concat([members.unique(), pl.Series(list(named), dtype=pl.Int64)]).unique().sort()
    places = members.replace_strict(
        numbers, np.arange(len(numbers), dtype=np.int32), return_dtype=pl.Int32
    ).to_numpy()
    rows = SetList.from_sizes(sets.list.len().to_numpy(), places, len(numbers)).sorted()
    blanks = int(np.count_nonzero(rows.sizes == 0))
    notes = [f"Empty lines are objects without attributes; there are {blanks:,}."] * bool(blanks)
    return CrossTable.mended(
        rows, None, [named.get(number, str(number)) for number in numbers], notes
    )


def write(table: CrossTable) -> bytes:
    """Names that the numbers alone would not give back go into SPMF's `@ITEM` lines."""
    names = table.attributes.all
    is_numbered = all(name.isascii() and name.isdecimal() for name in names) and list(
        names
    ) == sorted({str(int(name)) for name in names}, key=int)
    numbers = table.attributes if is_numbered else Names("attribute", len(names))
    is_plain = is_numbered and len(np.unique(table.rows.members)) == len(names)
    head = (
        ""
        if is_plain
        else "".join(
            f"@ITEM={number}={name}\n" for number, name in zip(numbers.all, names, strict=True)
        )
    )
    lines = list_frame({"row": NameSets(table.rows, numbers)})["row"].list.join(" ") + "\n"
    return (head + "".join(lines)).encode() or b"# no objects\n"
