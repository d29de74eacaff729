"""What the cells of a column mean. A column is held as its distinct values and a code a row."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from fcakit.data.arrays import Ints
from fcakit.errors import InputError
from fcakit.words import option

ALWAYS_MISSING = ("", "?", "nan", "NaN")
# These may also be names, as NA is Namibia's. They mean no value only where they stand among numbers.
MAYBE_MISSING = (
    "NA", "N/A", "n/a", "na", "#N/A", "null", "NULL", "Null", "None", "<NA>", "NaT", "-", ".",
)  # fmt: skip
NO_VALUE = frozenset((*ALWAYS_MISSING, *MAYBE_MISSING))
TRUE_WORDS = ("1", "1.0", "x", "×", "✓", "✔", "true", "yes", "vrai", "oui", "wahr", "ja")
FALSE_WORDS = ("0", "0.0", "false", "no", "faux", "non", "falsch", "nein")
CROSSES, BLANKS = (*TRUE_WORDS, "t", "v", "y"), (*FALSE_WORDS, "f", "n", "", ".", "-")

_CODE = r"^[+-]?(0\d|\d{16,}$)"  # as in 007, or with more digits than a float tells apart
_NUMBER_FORMS = {
    ".": (r"^[+-]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?([eE][+-]?\d+)?$", ","),
    ",": (r"^[+-]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d+)?([eE][+-]?\d+)?$", "."),
}
_TIMES = ("", " %H:%M:%S%.f", "T%H:%M:%S%.f", " %H:%M", "T%H:%M", " %I:%M %p", " %I:%M:%S %p")
_DAYS = (
    "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y",
    "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d %B %Y", "%B %d, %Y",
)  # fmt: skip
_SHORT_DAYS = ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y")
_SHORT_DAY = r"^(\d\d?/\d\d?/|\d\d\.\d\d\.|\d\d?-[A-Za-z]{3}-)\d\d\b"
_OFFSET = r"(\d:\d\d(?:\.\d+)?) ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$"
_TEXTS = (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Null)
_SAMPLE = 50
MOSTLY = 0.7


def tidied(texts: pl.Series) -> pl.Series:
    """Trimmed, and with accents in one form, so that texts that look the same are equal."""
    return texts.str.strip_chars().str.replace_all("[\u00a0\u202f]", " ").str.normalize("NFC")


class Column(NamedTuple):
    name: str
    values: pl.Series  # null is a missing value; two entries may be equal after trimming
    codes: Ints

    @classmethod
    def of(cls, cells: pl.Series, *, trim: bool) -> "Column":
        name, cells = cells.name, cells.alias("")  # Polars would take ^a$ for a pattern
        if cells.dtype == pl.Float32:  # or 0.1 would become 0.10000000149
            cells = cells.cast(pl.String).cast(pl.Float64)
        is_exact = cells.dtype.is_integer() or cells.dtype.is_decimal()
        if is_exact and _has_long_numbers(cells):
            cells = cells.cast(pl.String)
        if cells.dtype.is_float() or cells.dtype.is_decimal():
            cells = cells.cast(pl.Float64).fill_nan(None)
        if cells.dtype not in _TEXTS:
            return cls(name, cells, np.arange(len(cells), dtype=np.int32))
        coded = cells.cast(pl.String).cast(pl.Categorical(pl.Categories.random()))
        present = coded.drop_nulls().unique()
        known = present.to_physical().to_numpy()
        texts = pl.repeat(None, int(known.max(initial=0)) + 2, dtype=pl.String, eager=True).scatter(
            known, present.cast(pl.String)
        )
        codes = coded.to_physical().fill_null(len(texts) - 1).to_numpy().view(np.int32)
        return cls(name, tidied(texts) if trim else texts, codes)

    def without(self, markers: Collection[str]) -> "Column":
        if self.values.dtype != pl.String:
            return self
        marked = np.flatnonzero(self.values.is_in(list(markers)).fill_null(False).to_numpy())
        return self._replace(values=self.values.clone().scatter(marked, None))

    def gaps(self) -> Ints:
        """The rows without a value."""
        return np.flatnonzero(self.values.is_null().to_numpy().take(self.codes, mode="clip"))

    def first_row(self, flagged: pl.Series) -> int:
        return int(np.argmax(flagged.fill_null(False).to_numpy()[self.codes]))


def _has_long_numbers(cells: pl.Series) -> bool:
    """Numbers that a float cannot tell apart are codes, as they are in a file."""
    floats = cells.cast(pl.Float64)
    may_be = cells.dtype.is_decimal() or (floats.abs() >= 2**53).any()
    return may_be and floats.n_unique() < cells.n_unique()


def is_scalable(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype.is_temporal() or dtype in _TEXTS


def decimal_marks(cell: str) -> set[str]:
    """Those with which a text is a number; none, if it is no number."""
    is_filled = any(map(str.isdecimal, cell.lower().partition("e")[0]))
    return {mark for mark, (form, _) in _NUMBER_FORMS.items() if is_filled and re.match(form, cell)}


def as_numbers(texts: pl.Series, decimal: str | None, name: str) -> pl.Series:
    """Null where a text is no number, under the reading that fits the most."""
    if texts.head(_SAMPLE).str.contains("[%$€£¥]").any():
        unit = texts.str.extract("([%$€£¥])").drop_nulls()[0]  # a second unit stays a stray
        texts = texts.str.replace(unit, "", literal=True).str.strip_chars()
    plain = texts.cast(pl.Float64, strict=False)
    if texts.str.contains("[.,]" if decimal == "," else ",").any():
        readings = {
            mark: texts.str.extract(form, 0)
            .str.replace_all(grouping, "", literal=True)
            .str.replace(",", ".", literal=True)
            .cast(pl.Float64, strict=False)
            for mark, (form, grouping) in _NUMBER_FORMS.items()
        }
        point, comma = readings.values()
        if point.null_count() != comma.null_count() or not point.count():
            plain = min(point, comma, key=pl.Series.null_count)
        elif decimal is None:
            example = texts.filter(texts.str.contains(",", literal=True))[0]
            raise InputError(
                f"In column {name!r}, the comma of {example!r} may mark decimals or thousands. "
                f"Say which with {option('decimal')}."
            )
        else:
            plain = readings[decimal]
    is_code = texts.str.contains(_CODE) | plain.is_nan()
    return plain.scatter(np.flatnonzero(is_code.fill_null(False).to_numpy()), None)


def as_dates(texts: pl.Series, name: str) -> pl.Series | None:
    """None unless most texts are dates of one form; then null for the others."""
    if texts.head(_SAMPLE).str.contains(_OFFSET).any():  # times are those on the clock
        texts = texts.str.replace(_OFFSET, "$1")
    present = texts.drop_nulls()
    sample = present.head(_SAMPLE)

    def is_usual(flags: pl.Series) -> bool:
        return flags.sum() > MOSTLY * len(flags)

    is_short = is_usual(sample.str.contains(_SHORT_DAY))
    if not is_short and not is_usual(sample.str.contains(r"\d{4}")):
        return None
    forms = [day + time for day in (_SHORT_DAYS if is_short else _DAYS) for time in _TIMES]
    readings = [
        texts.str.to_datetime(form, strict=False, time_unit="us")
        for form in forms
        if is_usual(sample.str.to_datetime(form, strict=False).is_not_null())
    ]
    most = max(map(pl.Series.count, readings), default=0)
    readings = [dates for dates in readings if dates.count() == most]
    if any(not dates.equals(readings[0]) for dates in readings[1:]):
        raise InputError(
            f"In column {name!r}, {present[0]!r} may start with the day or the month. "
            f"Write dates as 2024-02-01, or pass {option('scales', {name: 'ignore'})}."
        )
    return readings[0] if readings else None


def as_truths(
    values: pl.Series, true: Collection[str] = TRUE_WORDS, false: Collection[str] = FALSE_WORDS
) -> pl.Series:
    """Null where a value is neither true nor false."""
    meanings = dict.fromkeys(true, True) | dict.fromkeys(false, False)
    return (
        values.cast(pl.String)
        .str.to_lowercase()
        .replace_strict(meanings, default=None, return_dtype=pl.Boolean)
    )


def as_texts(values: pl.Series) -> pl.Series:
    """As a person would write them: 3 for 3.0, and a date without midnight."""
    texts = values.dt.to_string() if values.dtype.is_temporal() else values.cast(pl.String)
    if values.dtype.is_float():
        return texts.str.strip_suffix(".0")
    if values.dtype.is_temporal():
        return texts.str.replace(r"\.0+$", "").str.strip_suffix(" 00:00:00")
    return texts
