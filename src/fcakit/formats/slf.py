"""The format of Galicia, FCA4J and Lattice Miner."""

import numpy as np

from fcakit.data.crosstable import CrossTable
from fcakit.data.setlist import SetList
from fcakit.errors import InputError, at_line
from fcakit.formats.source import Source

HEADINGS = ("[lattice]", "[objects]", "[attributes]", "[relation]")


def read(source: Source) -> CrossTable:
    sections: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(map(str.strip, source.lines()), 1):
        if len(sections) <= len(HEADINGS) and line.lower() == HEADINGS[len(sections) - 1]:
            sections.append([])
        elif line:
            sections[-1].append((number, line))
    if len(sections) <= len(HEADINGS):
        raise InputError(
            f"the heading {HEADINGS[len(sections) - 1]} is missing; the file may be cut short."
        )
    _, counts, objects, attributes, rows = sections
    stated = [line for _, line in counts]
    if stated != [str(len(objects)), str(len(attributes))] or len(rows) != len(objects):
        raise at_line(
            counts[0][0] if counts else 2,
            f"the counts are {' and '.join(stated) or 'missing'}, but {len(objects)} objects, "
            f"{len(attributes)} attributes and {len(rows)} rows follow.",
        )
    cells = ["".join(line.split()) for _, line in rows]
    for (number, _), row in zip(rows, cells, strict=True):
        if len(row) != len(attributes) or row.strip("01"):
            raise at_line(number, f"a row needs {len(attributes)} cells, each 0 or 1.")
    marks = np.frombuffer("".join(cells).encode(), np.uint8)
    matrix = marks.reshape(len(objects), len(attributes)) == ord("1")
    return CrossTable.mended(
        SetList.from_dense(matrix), [name for _, name in objects], [name for _, name in attributes]
    )
