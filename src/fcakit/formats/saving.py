"""Choosing the form in which a result is written."""

from pathlib import Path
from typing import IO, Literal

from fcakit.data.sheet import Sheet
from fcakit.engine.checks import one_of
from fcakit.errors import InputError
from fcakit.files import Location, writing
from fcakit.formats import results
from fcakit.views.tables import plain_lines
from fcakit.words import option


def _write_table(sheet: Sheet, stream: IO[bytes]) -> None:
    stream.writelines(block.encode() for block in plain_lines(sheet))


WRITERS = {
    "table": _write_table,
    "csv": results.write_csv,
    "json": results.write_json,
    "parquet": results.write_parquet,
    "excel": results.write_excel,
}
ResultFormat = Literal["table", "csv", "json", "parquet", "excel"]
ENDINGS = {".txt": "table", ".csv": "csv", ".json": "json", ".parquet": "parquet", ".xlsx": "excel"}


def format_for(path: Location, format: str | None) -> str:
    chosen = format or ENDINGS.get(Path(path).suffix.lower())
    if chosen is None:
        raise InputError(
            f"{path}: the ending names no format. "
            f"Use one of {', '.join(ENDINGS)}, or give {option('format')}."
        )
    return one_of("format", chosen, ResultFormat)


def save(sheet: Sheet, path: Location, format: str | None = None) -> None:
    write = WRITERS[format_for(path, format)]
    with writing(path) as stream:
        write(sheet, stream)
