"""Burmeister's format. Names can look like rows or counts, so everything goes by position."""

import numpy as np

from fcakit.crosstable import CrossTable
from fcakit.errors import InputError, at_line
from fcakit.formats.source import Source
from fcakit.setlist import SetList


def read(source: Source) -> CrossTable:
    lines = source.lines()
    start = next((number for number, line in enumerate(lines) if line.strip()), 0)
    mark = lines[start].strip().upper() if lines else ""
    if mark not in ("A", "B"):
        raise at_line(
            start + 1,
            "a Burmeister file starts with the line B. For another format, use --input-format.",
        )
    failures = []
    for counts_at in (
        (start + 2, start + 1) if mark == "B" else (start + 1,)
    ):  # with a name line, or without
        counts = [line.strip() for line in lines[counts_at : counts_at + 2]]
        if len(counts) == 2 and all(count.isdecimal() and len(count) < 19 for count in counts):
            try:
                return _body(
                    lines, counts_at + 2, int(counts[0]), int(counts[1]), has_names=mark == "B"
                )
            except InputError as error:
                failures.append(error)
    raise (
        failures[0]
        if failures
        else at_line(
            start + 3, "the numbers of objects and of attributes should stand here, one a line."
        )
    )


def _body(
    lines: list[str], start: int, objects: int, attributes: int, *, has_names: bool
) -> CrossTable:
    start += (
        start < len(lines) and not lines[start].strip()
    )  # always a separator, never an empty name
    first_row = start + (objects + attributes) * has_names
    end = first_row + objects
    if len(lines) < (end if attributes or not has_names else first_row):
        raise at_line(
            len(lines),
            f"the file ends here, but its {objects:,} objects and {attributes:,} attributes need "
            f"{end:,} lines. A name or a row is missing, or a count is wrong.",
        )
    rows = _rows(lines[first_row:end] if attributes else [""] * objects, first_row, attributes)
    for number in [number for number in range(end, len(lines)) if lines[number].strip()][:1]:
        raise at_line(
            number + 1,
            f"the file goes on after its {objects:,} rows. Correct the counts at its top.",
        )
    names = [line.strip() for line in lines[start:first_row]]
    if not has_names:
        return CrossTable.mended(rows, None, list(map(str, range(attributes if objects else 0))))
    return CrossTable.mended(rows, names[:objects], names[objects:])


def _rows(lines: list[str], start: int, width: int) -> SetList:
    """A space is a blank cell, as in ConExp, unless it lies outside the row."""
    rows = [
        line
        if len(line) == width
        else line.strip()
        if len(line.strip()) == width
        else line.rstrip().ljust(min(width, len(line)))
        for line in lines
    ]
    for number, row in enumerate(rows, start + 1):
        if stray := row.strip("Xx. ")[:1]:
            raise at_line(
                number,
                f"a row holds X for a cross and . for a blank, not {stray!r}. "
                "Check the counts and the names above it.",
            )
        if len(row) != width:
            raise at_line(
                number, f"the row has {len(row):,} cells, but there are {width:,} attributes."
            )
    cells = np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), width)
    return SetList.from_dense(cells > ord("."))


def write(table: CrossTable) -> bytes:
    head = [
        "B",
        "",
        len(table.objects),
        len(table.attributes),
        "",
        *table.objects.all,
        *table.attributes.all,
        "",
    ]
    cells = np.full((len(table.rows), table.rows.universe + 1), ord("."), np.uint8)
    cells[table.rows.owners, table.rows.members], cells[:, -1] = ord("X"), ord("\n")
    return "\n".join(map(str, head)).encode() + cells.tobytes()
