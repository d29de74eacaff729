"""Weka's ARFF, which is a raw table."""

import polars as pl

from fcakit.errors import InputError, optional
from fcakit.formats.source import Source
from fcakit.scaling.frames import RawTable


def read(source: Source) -> RawTable:
    arff = optional("arff", "arff")
    try:
        content = arff.loads(
            "\n".join(
                line.strip().replace("\t", " ") if line.lstrip().startswith("@") else line
                for line in source.lines()
            )
        )
    except arff.ArffException as error:
        raise InputError(
            f"line {error.line}: {error} Correct it, or save the table as CSV."
        ) from None
    schema = {
        name: pl.Float64 if kind in ("NUMERIC", "REAL", "INTEGER") else pl.String
        for name, kind in content["attributes"]
    }
    return RawTable(pl.DataFrame(content["data"], schema, orient="row"))
