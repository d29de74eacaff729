"""What a grid of cells means: a cross table, a raw table, or something that needs an option."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from fcakit.crosstable import CrossTable
from fcakit.errors import InputError, at_line
from fcakit.formats.grid import Grid, guarded, unguarded
from fcakit.names import Names
from fcakit.scaling.frames import RawTable
from fcakit.scaling.values import ALWAYS_MISSING, BLANKS, CROSSES, MAYBE_MISSING, as_truths
from fcakit.setlist import SetList

SAMPLE_ROWS = 500
STRAY_SHARE = 0.02
_NUMBER = r"^[+-]?[\d.,]*\d([eE][+-]?\d+)?$"
_NO_VALUE = (*ALWAYS_MISSING, *MAYBE_MISSING)


def read(grid: Grid, header: bool | None, kind: str | None) -> CrossTable | RawTable:
    """`kind` is "cross-table", "table", or None to tell from the cells."""
    sample = grid.cells.head(SAMPLE_ROWS).select(pl.all().str.strip_chars().fill_null(""))
    if kind == "cross-table" or (kind is None and _is_cross_table(grid, sample)):
        return _cross_table(grid, sample, header)
    if kind is None:
        _refuse_lookalikes(grid, sample)
    has_header = _has_header(grid, sample) if header is None else header
    body, notes = grid.cells[int(has_header) :], list(grid.notes)
    headings = (
        list(sample.row(0))
        if has_header
        else [f"column_{place + 1}" for place in range(body.width)]
    )
    if header is None and not has_header:
        notes.append(
            "The first line looks like data, so columns are numbered; --header says otherwise."
        )
    labels = None
    if not headings[0]:
        labels, body, headings = _names(body.to_series(0)), body[:, 1:], headings[1:]
    body.columns = list(Names.mended("column", headings, notes).all)
    return RawTable(body, labels, notes, grid.lines[int(has_header) :], grid.decimal)


def write(table: CrossTable) -> bytes:
    """An empty corner, then 1 and 0: what the most tools read."""
    header = pl.DataFrame([[None, *guarded(table.attributes.series)]], orient="row").write_csv(
        include_header=False
    )
    cells = pl.DataFrame(table.rows.to_dense().view(np.uint8), orient="row")
    body = cells.insert_column(0, guarded(table.objects.series).alias("object")).write_csv(
        include_header=False
    )
    return (header + body).encode()


def _truths(cells: pl.Series) -> pl.Series:
    return as_truths(cells.str.strip_chars().fill_null(""), CROSSES, BLANKS)


def _is_cross_table(grid: Grid, sample: pl.DataFrame) -> bool:
    """All but the first column holds crosses and blanks, bar a few strays that are then errors."""
    body, has_corner = sample[1:], bool(sample.item(0, 0))
    strays = [column.filter(_truths(column).is_null()) for column in body[:, int(body.width > 1) :]]
    if any(column.is_in(_NO_VALUE).any() or 2 * len(column) > body.height for column in strays):
        return False
    if sum(map(len, strays)) > max(
        int(body.width > 2 and body.height > 2), STRAY_SHARE * body.height * len(strays)
    ) or any(len(column) > 1 + body.height // 100 for column in strays):
        return False
    first = grid.cells.to_series(0)[1:]
    if not has_corner or not _truths(body.to_series(0)).has_nulls():
        return True
    is_numeric = body.to_series(0).str.contains(_NUMBER).all()
    counts_rows = (
        is_numeric
        and (first.str.strip_chars().cast(pl.Int64, strict=False).diff().drop_nulls() == 1).all()
    )
    return bool(counts_rows or (not is_numeric and first.n_unique() > 0.7 * len(first)))


def _cross_table(grid: Grid, sample: pl.DataFrame, header: bool | None) -> CrossTable:
    top = pl.Series(sample.row(0))
    has_header = (
        header
        if header is not None
        else _truths(top[int(len(top) > 1) :]).has_nulls()
        or (not top[0] and top.n_unique() == len(top))
        or (
            top.n_unique() == len(top)
            and bool(_truths(top).has_nulls())
            and top.str.contains("^[a-wyzA-WYZ]$").any()
        )
    )
    body, lines = grid.cells[int(has_header) :], grid.lines[int(has_header) :]
    has_names = (has_header and not top[0]) or (
        body.width > 1 and _truths(sample.to_series(0)[int(has_header) :]).has_nulls()
    )
    attributes = (
        _names(top[int(has_names) :])
        if has_header
        else list(map(str, range(body.width - has_names)))
    )
    matrix = np.empty((len(attributes), body.height), bool)
    for place, column in enumerate(body[:, int(has_names) :]):
        distinct = column.fill_null("").unique()
        truths = _truths(distinct)
        if truths.has_nulls():
            row = int(column.is_in(distinct.filter(truths.is_null()).implode()).arg_max() or 0)
            raise at_line(
                int(lines[row]),
                f"{column[row].strip()!r} in column {attributes[place]!r} is neither a cross (X, 1, true) nor a blank. "
                "Correct it, or read the file as a raw table with --input-format table.",
            )
        matrix[place] = column.fill_null("").is_in(distinct.filter(truths).implode()).to_numpy()
    rows = matrix.T
    if not has_names and any(
        column.has_nulls() for column in body
    ):  # then bare separators are an object too
        blanks = grid.blank_rows[grid.blank_rows > grid.lines[0]]
        rows = np.insert(rows, np.searchsorted(lines, blanks), False, axis=0)
    return CrossTable.mended(
        SetList.from_dense(rows),
        _names(body.to_series(0)) if has_names else None,
        attributes,
        grid.notes,
    )


def _names(cells: pl.Series) -> list[str]:
    return unguarded(cells.fill_null("").str.strip_chars()).to_list()


def _refuse_lookalikes(grid: Grid, sample: pl.DataFrame) -> None:
    body = sample[1:]
    values = pl.concat([column.filter(column != "").unique().alias("value") for column in body])
    is_text = values.len() and not values.str.contains(_NUMBER).all()
    distinct_in_rows = all(len(set(row) - {""}) == len(row) - row.count("") for row in body.rows())
    if (
        body.width > 1
        and body.height > 2
        and is_text
        and distinct_in_rows
        and values.is_duplicated().mean() > 0.5
    ):  # type: ignore[operator]
        raise InputError(
            "the same values stand in different columns, as items of baskets do. Use --input-format baskets, or --input-format table."
        )
    if body.width == 2 and sample.to_series(0).is_duplicated().any():
        is_whole = [column.str.contains(r"^\d+$").all() for column in body]
        is_measure = (
            body.to_series(1)
            .filter(~body.to_series(1).is_in(_NO_VALUE))
            .str.contains(_NUMBER)
            .all()
        )
        if (all(is_whole) or not is_measure) and body.is_unique().mean() > 0.5:  # type: ignore[operator]
            raise InputError(
                "two columns may be object-attribute pairs, baskets or a table. Say which: --input-format pairs, baskets or table."
            )


def _has_header(grid: Grid, sample: pl.DataFrame) -> bool:
    """A heading differs from its column: it is text over numbers, or a text that does not recur."""
    if not sample.item(0, 0):
        return True
    votes = []
    for column, whole in zip(sample, grid.cells, strict=True):
        heading, values = column[0], column[1:].filter(~column[1:].is_in(_NO_VALUE))
        if len(values) and values.str.contains(_NUMBER).all():
            if not re.match(_NUMBER, heading) and heading not in _NO_VALUE:
                return True
            votes.append("number")
        else:
            votes.append(
                "recurs" if (whole[1:] == whole[0]).any() or (values == heading).any() else "new"
            )
    if votes.count("recurs") > votes.count("new") or (
        set(votes) == {"number"} and not _counts_up(sample.row(0))
    ):
        return False
    if "number" in votes and not _counts_up(
        [cell for cell, vote in zip(sample.row(0), votes, strict=True) if vote == "number"]
    ):
        raise at_line(
            int(grid.lines[0]),
            "this may be the header or the first row of data. Say which with --header or --no-header.",
        )
    return True


def _counts_up(cells: Sequence[str]) -> bool:
    """As years or pandas' default headings do."""
    return (
        len(cells) > 2
        and all(map(str.isdecimal, cells))
        and set(np.diff(list(map(int, cells)))) == {1}
    )
