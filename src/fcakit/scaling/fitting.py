"""Choosing a scale for a column, and its levels."""

import re

import numpy as np
import polars as pl

from fcakit.errors import InputError
from fcakit.scaling.fitted import FittedScale, parse_levels
from fcakit.scaling.frames import RawTable
from fcakit.scaling.scales import DEFAULT_BINS, Scale
from fcakit.scaling.values import (
    BLANKS,
    CROSSES,
    MOSTLY,
    Column,
    as_dates,
    as_numbers,
    as_texts,
    as_truths,
)
from fcakit.words import option

MOST_CATEGORIES = 200  # unless asked for
FEW_NUMBERS = 5  # so few distinct numbers are categories
MANY_ROWS, NEARLY_ALL = 20, 0.9
SMALL_SCALE = [float(each) for each in range(11)]
_MEASURES = re.compile(
    r"(?i)\b(t|x|time|day|week|month|year|hour|age|rank|step|period|position)s?\b"
)
MOST_CROSSES = 2_000_000_000
_FORMULA_ERROR = "^#[A-Z/0]+[!?]$"
_ROW_NUMBERS = re.compile(r"(?i:id|index|nr?o?\.?|#|row|unnamed: 0|.*[ _]id)|.*[a-z]I[dD]")


def reading_of(column: Column, table: RawTable, wanted: Scale | None) -> str:
    """Whether the values are to be read as text, number, date or truth."""
    values, kind = column.values, wanted and wanted.kind
    if kind in ("ignore", "labels") or (kind == "nominal" and values.dtype == pl.String):
        return "text"
    if kind == "positive":
        return "quantity"
    if kind == "boolean" or (
        kind is None and _is_boolean(values, is_declared=column.name in table.orders)
    ):
        return "truth"
    if values.dtype.is_numeric() or values.dtype in (pl.Date, pl.Datetime):
        return "number" if values.dtype.is_numeric() else "date"
    if values.dtype != pl.String or (table.lines is None and kind is None):
        return "text"
    numbers = as_numbers(values, table.decimal, column.name)
    if numbers.count() == values.count() > 0 or _has_strays(values, numbers):
        return "number"
    return "text" if as_dates(values, column.name) is None else "date"


def read_as(column: Column, reading: str, table: RawTable) -> Column:
    """A value that cannot be read so is an error, never a silent gap."""
    values, typed = column.values, _typed(column, reading, table.decimal)
    if (stray := values.is_not_null() & typed.is_null()).any():
        row = column.first_row(stray)
        value = values[int(column.codes[row])]
        noun = {"truth": "true or false", "number": "a number", "date": "a date"}.get(
            reading, "a quantity"
        )
        raise InputError(
            f"{table.place(row)}: {value!r} in column {column.name!r} is not {noun}. "
            f"Correct it, name it with {option('missing')}, "
            f"or pass {option('scales', {column.name: 'nominal'})}."
        )
    return column._replace(values=typed)


def _typed(column: Column, reading: str, decimal: str | None) -> pl.Series:
    """With null for each value that cannot be read so."""
    values, is_text = column.values, column.values.dtype == pl.String
    if reading == "text":
        return as_texts(values)
    if reading == "number":
        return as_numbers(values, decimal, column.name) if is_text else values
    if reading == "quantity":
        numbers = _typed(column, "number", decimal).cast(pl.Float64, strict=False)
        return (numbers > 0).zip_with(values.is_not_null(), pl.Series([False]))
    if reading == "truth":
        truths = as_truths(values, CROSSES, BLANKS)
        # In a column of crosses alone, a blank says no; it is not a gap.
        has_only_crosses = is_text and values.drop_nulls().str.contains("^[xX×✓✔]$").all()
        return truths.fill_null(False) if has_only_crosses else truths
    dates = as_dates(values, column.name) if is_text else values
    if dates is None:
        return values.clear(len(values))
    if dates.dtype == pl.Datetime:
        dates = dates.dt.replace_time_zone(None)
    return dates.cast(pl.Datetime("us"))


def is_label(column: Column, reading: str, *, is_first: bool) -> bool:
    """Whether the column names its rows: by text that is all but unique, or by a number that runs."""
    rows, present = len(column.codes), column.values.drop_nulls()
    if rows < 2 or len(column.gaps()) or reading not in ("text", "number"):
        return False
    if reading == "text":
        return present.n_unique() >= (NEARLY_ALL * rows if is_first and rows >= MANY_ROWS else rows)
    if not is_first or present.n_unique() < rows:
        return False
    if _ROW_NUMBERS.fullmatch(column.name):
        return True
    numbers = column.values.cast(pl.Float64, strict=False).gather(column.codes)
    is_running = rows >= MANY_ROWS and numbers[0] in (0, 1) and (numbers.diff() == 1).all()
    return is_running and not _MEASURES.search(column.name)


def shared_scale(columns: list[Column], table: RawTable) -> dict[str, Scale]:
    """The same cuts for columns of whole numbers over one small range, as a questionnaire has."""
    small = {}
    for column in columns:
        opening = _typed(column._replace(values=column.values.head(100)), "number", table.decimal)
        if opening.cast(pl.Float64).drop_nulls().is_in(SMALL_SCALE).all():
            numbers = _typed(column, "number", table.decimal).cast(pl.Float64)
            if numbers.drop_nulls().is_in(SMALL_SCALE).all() and numbers.n_unique() > 2:
                small[column.name] = numbers.gather(column.codes).drop_nulls().to_numpy()
    if len(small) < 3:
        return {}
    low, high = (np.median([end(each) for each in small.values()]) for end in (np.min, np.max))
    alike = [
        name
        for name, each in small.items()
        if abs(each.min() - low) + abs(each.max() - high) <= (high - low) / 2
    ]
    pooled = pl.Series(np.concatenate([np.zeros(0), *(small[name] for name in alike)]))
    if len(alike) < 3 or pooled.n_unique() <= FEW_NUMBERS:
        return {}
    cuts = _quantiles(Column.of(pooled, trim=False), pooled.unique().sort(), DEFAULT_BINS)
    return dict.fromkeys(alike, Scale("bins", tuple(cuts)))


def fit(column: Column, reading: str, wanted: Scale | None, order: list[str] | None) -> FittedScale:
    """`order` is that of an ordered categorical column."""
    name, distinct = column.name, column.values.drop_nulls().unique().sort()
    scale = wanted or _default(distinct, reading, len(column.codes))
    if isinstance(scale, str):
        return FittedScale(name, "ignore", reason=scale)
    if scale.kind in ("boolean", "positive"):
        return FittedScale(name, "boolean", reading)
    if scale.kind == "intervals":
        cuts = None
        if reading != "text" and 0 < scale.count < len(distinct) - 1:
            cuts = tuple(
                as_texts(
                    pl.concat(
                        [distinct[:1], _quantiles(column, distinct, scale.count), distinct[-1:]]
                    )
                )
            )
        scale = Scale("interordinal", cuts)
    if scale.kind == "nominal":
        present = as_texts(distinct).to_list()
        levels = tuple(level for level in order if level in present) if order else tuple(present)
    elif reading == "text":
        levels = tuple(map(str, scale.values or order or ()))
        _check_order(name, scale, levels, distinct.to_list())
    elif scale.values is not None:
        levels = _given_levels(name, scale, reading)
    elif scale.kind == "bins":
        levels = tuple(as_texts(_quantiles(column, distinct, scale.count)))
    else:
        levels = tuple(as_texts(distinct))
    if scale.kind == "bins" and not levels:
        return fit(column, reading, Scale("nominal"), order)
    if scale.kind.endswith("ordinal") and len(levels) * len(column.codes) > MOST_CROSSES:
        raise InputError(
            f"Column {name!r} has {len(levels):,} values, too many for an {scale.kind} scale. "
            "List thresholds, or use bins."
        )
    return FittedScale(
        name, scale.kind, reading, levels, reason="" if levels else "it has no values"
    )


def _has_strays(texts: pl.Series, numbers: pl.Series) -> bool:
    """Whether these are measurements with a few slips, and not codes or classes such as 1, 2, more."""
    is_measured = numbers.n_unique() > 2 * FEW_NUMBERS or (numbers != numbers.round()).any()
    is_measured |= texts.str.contains(_FORMULA_ERROR).any()
    is_mostly_numbers = numbers.count() > MOSTLY * texts.count()
    return is_measured and is_mostly_numbers and not texts.str.contains(r"^0\d").any()


def _is_boolean(values: pl.Series, *, is_declared: bool) -> bool:
    if values.dtype != pl.String and not values.dtype.is_numeric():
        return False
    present = values.drop_nulls()
    if values.dtype == pl.String and not is_declared and present.is_in(["y", "Y"]).any():
        present = present.filter(~present.is_in(["y", "Y", "n", "N"])).extend_constant("yes", 1)
    return (
        len(present) > 0
        and not as_truths(present.head(20)).has_nulls()
        and not as_truths(present.unique()).has_nulls()
    )


def _default(distinct: pl.Series, reading: str, rows: int) -> Scale | str:
    """A scale, or the reason to leave the column out."""
    if reading == "truth":
        return Scale("boolean")
    if reading != "text":
        return Scale("bins" if len(distinct) > FEW_NUMBERS else "nominal")
    if len(distinct) > MOST_CATEGORIES or len(distinct) == rows > 4 * FEW_NUMBERS:
        return f"it has {len(distinct):,} different values; ask for the nominal scale to keep them"
    return Scale("nominal")


def _check_order(name: str, scale: Scale, levels: tuple[str, ...], present: list[str]) -> None:
    if scale.kind == "bins":
        raise InputError(
            f"Column {name!r} holds text such as {next(iter(present), '')!r}, "
            "and bins need numbers or dates."
        )
    if unordered := set(present) - set(levels):
        raise InputError(
            f"Column {name!r} holds the text {min(unordered)!r}. "
            "List all its values in order, as in "
            f"{option('scales', {name: scale.kind + ':low,mid,high'})}."
        )
    if len(set(levels)) < len(levels):
        raise InputError(f"The order given for column {name!r} repeats a value.")


def _given_levels(name: str, scale: Scale, reading: str) -> tuple[str, ...]:
    try:
        levels = parse_levels(tuple(map(str, scale.values or ())), reading)
    except ValueError:
        raise InputError(
            f"Column {name!r} needs {reading}s as cut points, not {scale.values}."
        ) from None
    return tuple(as_texts(levels.unique().sort()))


def _quantiles(column: Column, distinct: pl.Series, count: int) -> pl.Series:
    """Cut points that are values of the column, so no bin is empty; rounded where that moves few rows."""
    points = distinct.to_physical().to_numpy()
    cells = column.values.gather(column.codes).drop_nulls().to_physical().to_numpy(writable=True)
    cells.sort()
    if len(points) < 2:
        return distinct.clear()
    quantiles = cells[np.arange(1, count) * len(cells) // count]
    places = np.unique(np.maximum(np.searchsorted(points, quantiles), 1))
    cuts, exact = distinct.gather(places), np.searchsorted(cells, points[places])
    for rounded in _roundings(cuts):
        moved = np.searchsorted(cells, rounded.to_physical().to_numpy())
        fills_every_bin = np.all(np.diff(moved, prepend=0, append=len(cells)) > 0)
        if fills_every_bin and np.abs(moved - exact).max() <= len(cells) // 100:
            return rounded
    return cuts


def _roundings(cuts: pl.Series) -> list[pl.Series]:
    """The coarsest first."""
    if cuts.dtype == pl.Datetime:
        return [cuts.dt.truncate("1d")]
    if cuts.dtype.is_float() and (cuts != cuts.round()).any():
        return [cuts.round_sig_figs(digits) for digits in (3, 4, 6)]
    return []
