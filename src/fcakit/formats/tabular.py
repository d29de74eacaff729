"""Raw tables in CSV or a workbook."""

from fcakit.data.names import Names
from fcakit.formats import guessing
from fcakit.formats.delimited import schema_of
from fcakit.formats.grid import Grid, names_in
from fcakit.scaling.frames import RawTable


def read(grid: Grid, header: bool | None) -> RawTable:
    notes, labels = list(grid.notes), None
    has_header = guessing.has_header(grid.sample, "table", grid.lines[0], header, notes)
    body = grid.cells[int(has_header) :]
    headings = [column[0] for column in grid.sample] if has_header else list(schema_of(body.width))
    if not headings[0]:
        labels, body, headings = names_in(body[:, 0]), body[:, 1:], headings[1:]
    body.columns = list(Names.mended("column", headings, notes).all)
    return RawTable(body, labels, notes, grid.lines[int(has_header) :], grid.decimal)
