"""Burmeister's format. Names can look like rows or counts, so everything goes by position."""

import numpy as np

from fcakit.data.crosstable import CrossTable
from fcakit.data.setlist import SetList
from fcakit.errors import InputError, at_line
from fcakit.formats.source import Source
from fcakit.words import option

MARKS = "Xx. "


def read(source: Source) -> CrossTable:
    lines = source.lines()
    start = next((number for number, line in enumerate(lines) if line.strip()), 0)
    mark = lines[start].strip().upper() if lines else ""
    if mark not in ("A", "B"):
        problem = "a Burmeister file starts with the line B."
        raise at_line(start + 1, f"{problem} For another format, use {option('input_format')}.")
    has_names, failures = mark == "B", []
    after_title, after_mark = start + 2, start + 1
    for place in (after_title, after_mark) if has_names else (after_mark,):
        counts = [line.strip() for line in lines[place : place + 2]]
        if len(counts) == 2 and all(count.isdecimal() and len(count) < 19 for count in counts):
            try:
                return _body(lines, place + 2, int(counts[0]), int(counts[1]), has_names=has_names)
            except InputError as error:
                failures.append(error)
    if failures:
        raise failures[0]
    problem = "the numbers of objects and of attributes should stand here, one a line."
    raise at_line(start + 3, problem)


def _body(
    lines: list[str], start: int, objects: int, attributes: int, *, has_names: bool
) -> CrossTable:
    if start < len(lines) and not lines[start].strip():  # a separator, never an empty name
        start += 1
    first_row = start + objects + attributes if has_names else start
    end = first_row + objects
    if len(lines) < (end if attributes or not has_names else first_row):
        raise at_line(
            len(lines),
            f"the file ends here, but its {objects:,} objects and {attributes:,} attributes need "
            f"{end:,} lines. A name or a row is missing, or a count is wrong.",
        )
    rows = _rows(lines[first_row:end] if attributes else [""] * objects, first_row, attributes)
    for number, line in enumerate(lines[end:], end + 1):
        if line.strip():
            problem = f"the file goes on after its {objects:,} rows."
            raise at_line(number, f"{problem} Correct the counts at its top.")
    names = [line.strip() for line in lines[start:first_row]]
    if not has_names:
        return CrossTable.mended(rows, None, list(map(str, range(attributes if objects else 0))))
    return CrossTable.mended(rows, names[:objects], names[objects:])


def _rows(lines: list[str], start: int, width: int) -> SetList:
    rows = [line if len(line) == width else _trimmed(line, width) for line in lines]
    marks = "".join(rows).encode()
    if marks.translate(None, MARKS.encode()) or set(map(len, rows)) - {width}:
        for number, row in enumerate(rows, start + 1):
            _check(row, number, width)
    cells = np.frombuffer(marks, np.uint8).reshape(len(rows), width)
    return SetList.from_dense(cells > ord("."))


def _trimmed(line: str, width: int) -> str:
    """A space is a blank cell, as in ConExp, unless it lies outside the row."""
    if len(line.strip()) == width:
        return line.strip()
    return line.rstrip().ljust(min(width, len(line)))


def _check(row: str, number: int, width: int) -> None:
    if strays := row.strip(MARKS):
        raise at_line(
            number,
            f"a row holds X for a cross and . for a blank, not {strays[0]!r}. "
            "Check the counts and the names above it.",
        )
    if len(row) != width:
        problem = f"the row has {len(row):,} cells, but there are {width:,} attributes."
        raise at_line(number, problem)


def write(table: CrossTable) -> bytes:
    head = f"B\n\n{len(table.objects)}\n{len(table.attributes)}\n"
    names = "\n".join([head, *table.objects.all, *table.attributes.all, ""])
    cells = np.full((len(table.rows), table.rows.universe + 1), ord("."), np.uint8)
    cells[table.rows.owners, table.rows.members] = ord("X")
    cells[:, -1] = ord("\n")
    return names.encode() + cells.tobytes()
