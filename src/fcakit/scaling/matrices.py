"""Cross tables from what Python programs have at hand: arrays, sparse matrices, frames, baskets."""

import numbers
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, count
from typing import Any

import numpy as np

from fcakit.data.crosstable import CrossTable
from fcakit.data.names import Names
from fcakit.data.setlist import SetList
from fcakit.errors import InputError
from fcakit.words import listed


def from_matrix(
    matrix: Any, objects: Iterable[Any] | None, attributes: Iterable[Any] | None
) -> CrossTable:
    objects, attributes = (
        None if names is None else list(listed(names)) for names in (objects, attributes)
    )
    if hasattr(matrix, "columns") and hasattr(
        matrix, "sparse"
    ):  # pandas has that if all columns are
        is_plain = np.array_equal(matrix.index, np.arange(len(matrix)))
        objects = list(matrix.index) if objects is None and not is_plain else objects
        attributes = list(matrix.columns) if attributes is None else attributes
        if not any(each.fill_value for each in matrix.dtypes):
            matrix = matrix.sparse.to_coo()
        else:
            matrix = matrix.sparse.to_dense()
    if hasattr(matrix, "columns"):
        from fcakit.scaling.frames import as_polars

        frame, labels = as_polars(matrix)
        objects = labels if objects is None else objects
        attributes = frame.columns if attributes is None else attributes
        matrix = frame.to_numpy() if frame.width else np.zeros((len(matrix), 0), bool)
    rows = _sparse(matrix) if hasattr(matrix, "tocoo") else _dense(matrix, len(attributes or ()))
    return CrossTable(
        rows,
        Names("object", len(rows) if objects is None else objects),
        Names("attribute", rows.universe if attributes is None else attributes),
    )


def from_baskets(baskets: Iterable[Iterable[Any]], objects: Iterable[Any] | None) -> CrossTable:
    """Attributes come in the order in which they first appear."""
    if hasattr(baskets, "columns"):
        return _from_padded(baskets, objects)
    if hasattr(baskets, "items"):  # a mapping, or a pandas series, from objects to their baskets
        objects = [name for name, _ in baskets.items()] if objects is None else objects
        baskets = [basket for _, basket in baskets.items()]
    lists = [
        basket
        if type(basket) is list
        else sorted(basket, key=str)
        if isinstance(basket, set | frozenset)
        else list(listed(basket))
        for basket in baskets
    ]
    sizes = np.fromiter(map(len, lists), np.int64, len(lists))
    distinct: dict[Any, int] = defaultdict(count().__next__)
    members = np.fromiter(
        map(distinct.__getitem__, chain.from_iterable(lists)), np.int32, sizes.sum()
    )
    if any(item is None or item != item for item in distinct):
        raise InputError(
            "A basket holds None or NaN, which is not an item. Leave missing values out."
        )
    names = Names("attribute", distinct)
    rows = SetList.from_sizes(sizes, members, len(names)).sorted()
    return CrossTable(rows, Names("object", len(rows) if objects is None else objects), names)


def _from_padded(frame: Any, objects: Iterable[Any] | None) -> CrossTable:
    """A frame with a basket in each row."""
    from fcakit.scaling.frames import raw_table
    from fcakit.scaling.scaling import scale_table
    from fcakit.scaling.shapes import Shape

    table, *_ = scale_table(raw_table(frame), None, shape=Shape(items=("1-",)))
    if set(table.attributes.all) <= {"0", "1", "true", "false"}:
        raise InputError("That is a table of crosses, not of items. Use Context(frame).")
    return table if objects is None else replace(table, objects=Names("object", objects))


def _dense(matrix: Any, width_if_empty: int) -> SetList:
    try:
        cells = np.asarray(matrix)
    except ValueError:
        raise InputError(
            "The rows differ in length. For lists of items, use Context.from_baskets."
        ) from None
    if cells.shape == (0,):
        cells = cells.reshape(0, width_if_empty)
    if cells.ndim != 2:
        raise InputError(
            "A context needs a table of rows and columns. For a file, use fcakit.read."
        )
    if np.ma.is_masked(matrix):
        raise InputError(
            "The array has masked cells. Fill them with False first, if they are no crosses."
        )
    if cells.dtype != bool and len(strays := np.argwhere(~_is_binary(cells))):
        row, column = strays[0]
        raise _stray(cells[row, column], row, column)
    return SetList.from_dense(cells.astype(bool, copy=False))


def _sparse(matrix: Any) -> SetList:
    cells = matrix.tocsr(copy=True)
    cells.sum_duplicates()
    cells.eliminate_zeros()
    rows = SetList(
        cells.indptr.astype(np.int64), cells.indices.astype(np.int32), int(cells.shape[1])
    )
    if len(strays := np.flatnonzero(cells.data != 1)):
        raise _stray(cells.data[strays[0]], rows.owners[strays[0]], rows.members[strays[0]])
    return rows


def _is_binary(cells: Any) -> Any:
    if cells.dtype.kind in "iuf":
        return (cells == 0) | (cells == 1)
    return np.vectorize(
        lambda cell: isinstance(cell, numbers.Real | np.bool_) and cell in (0, 1), [bool]
    )(cells)


def _stray(value: Any, row: Any, column: Any) -> InputError:
    return InputError(
        f"Row {row}, column {column} holds {np.asarray(value).item()!r}, "
        "which is neither a cross (True, 1) nor a blank (False, 0). "
        "For a table of raw values, use Context.from_table."
    )
