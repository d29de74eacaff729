"""Parquet, with what pandas noted in it."""

import io
import json

import polars as pl

from fcakit.errors import InputError, optional
from fcakit.formats.source import Source
from fcakit.scaling.frames import PANDAS_INDEX, RawTable, raw_table

OPENING = b"PAR1"


def read(source: Source) -> RawTable:
    try:
        noted = json.loads(pl.read_parquet_metadata(io.BytesIO(source.data)).get("pandas", "{}"))
        has_index = any(
            isinstance(each, str) and each != PANDAS_INDEX
            for each in noted.get("index_columns", ())
        )
        details = [column.get("metadata") or {} for column in noted.get("columns", ())]
        if not has_index and not any(
            each.get("ordered") or each.get("timezone") for each in details
        ):
            return raw_table(pl.read_parquet(io.BytesIO(source.data)))
    except pl.exceptions.PanicException:  # at a time zone that is a fixed offset
        pass
    except (pl.exceptions.PolarsError, OSError, ValueError):
        raise InputError("the Parquet data is damaged or cut short.") from None
    optional("pyarrow", "pandas")
    try:
        frame = optional("pandas", "pandas").read_parquet(io.BytesIO(source.data))
    except (OSError, ValueError, NotImplementedError):
        raise InputError("the Parquet data is damaged or cut short.") from None
    return raw_table(frame)
