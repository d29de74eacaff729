"""Delimited text, cut into fields by Polars. What the fields mean is decided elsewhere."""

import functools
import itertools
import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from fcakit.data.arrays import Ints
from fcakit.data.setlist import offsets_of
from fcakit.engine.watch import watch
from fcakit.errors import InputError, at_line
from fcakit.formats.source import Source
from fcakit.words import option

SEPARATORS = ",;\t|"
SAMPLE_LINES = 60
_QUOTE, _NEWLINE = b'"\n'


class Fields(NamedTuple):
    """All fields one after another, null where empty; and for each record their number and its line."""

    cells: pl.Series
    sizes: Ints
    lines: Ints

    def rows(self) -> list[list[str]]:
        cells, offsets = self.cells.fill_null("").to_list(), offsets_of(self.sizes).tolist()
        return [cells[start:stop] for start, stop in itertools.pairwise(offsets)]

    def columns(self, width: int) -> pl.DataFrame:
        """The first fields of each record; a short one is padded."""
        watch.reserve(16 * width * len(self.sizes))
        starts, padded = offsets_of(self.sizes)[:-1], self.cells.extend_constant(None, 1)
        places = (
            np.where(place < self.sizes, starts + place, len(self.cells)) for place in range(width)
        )
        return pl.DataFrame(dict(zip(schema_of(width), map(padded.gather, places), strict=True)))


@dataclass(frozen=True)
class Delimited:
    text: bytes  # ends in a newline, and has quotes only as RFC 4180 allows
    separator: str
    first_line: int = 1

    @classmethod
    def of(cls, source: Source) -> "Delimited":
        text, separator = source.utf8, separator_of(source)
        if separator == " ":  # columns may be lined up
            text = re.sub(rb"(?m)^ +| +(?= )", b"", text)
        text = text if text.endswith(b"\n") else text + b"\n"
        return cls(
            text if _is_strict(text, separator) else _made_strict(text, separator), separator
        )

    def head(self, records: int) -> "Delimited":
        """The first records that are not empty."""
        found = re.match(rb'(?:\s*+(?:[^"\n]++|"[^"]*+")*+\n){0,%d}' % records, self.text)
        return Delimited(found[0] if found else b"", self.separator, self.first_line)

    def from_line(self, line: int) -> "Delimited":
        return Delimited(self.text.split(b"\n", line - self.first_line)[-1], self.separator, line)

    def fields(self) -> Fields:
        ends, sizes, lines = self._layout
        column = np.frombuffer(
            b"_\n" + self.text, np.uint8
        ).copy()  # Polars skips blank lines on top
        column[ends + 2] = _NEWLINE
        return Fields(self._parsed(column.tobytes(), 1)[1:, 0], sizes, lines)

    def table(self, width: int) -> tuple[pl.DataFrame, Ints] | None:
        """The records and their lines; None unless each has so many fields, or is an empty line."""
        try:
            cells = self._parsed(self.text, width)
        except pl.exceptions.PolarsError:
            return None
        spans_lines = _QUOTE in self.text and cells.height != self.text.count(_NEWLINE)
        may_be_padded = cells[:, -1].has_nulls() and (
            _QUOTE in self.text
            or self.text.count(self.separator.encode()) < (width - 1) * cells.height
        )
        if not spans_lines and not may_be_padded:  # as Polars does to a short row
            return cells, np.arange(cells.height) + self.first_line
        _, sizes, lines = self._layout
        is_short = sizes < width
        if len(sizes) != cells.height or sizes[is_short].max(initial=1) > 1:
            return None
        return (
            None
            if cells[:, 0].filter(is_short).count()
            else (cells.filter(~is_short), lines[~is_short])
        )

    def _parsed(self, text: bytes, width: int) -> pl.DataFrame:
        return pl.read_csv(
            text, has_header=False, separator=self.separator, schema=schema_of(width)
        )

    @functools.cached_property
    def _layout(self) -> tuple[Ints, Ints, Ints]:
        """Where each field ends; and for each record, its number of fields and its line."""
        watch.reserve(4 * len(self.text))
        letters = np.frombuffer(self.text, np.uint8)
        ends = np.flatnonzero((letters == ord(self.separator)) | (letters == _NEWLINE))
        is_newline = letters[ends] == _NEWLINE
        newlines = ends[is_newline]
        if _QUOTE in self.text:
            is_outside = np.searchsorted(np.flatnonzero(letters == _QUOTE), ends) % 2 == 0
            ends, is_newline = ends[is_outside], is_newline[is_outside]
        lasts = np.flatnonzero(is_newline)
        lines = np.append(0, np.searchsorted(newlines, ends[lasts], "right"))[:-1] + self.first_line
        return ends, np.diff(lasts, prepend=-1), lines.astype(np.int32)


def schema_of(width: int) -> dict[str, type[pl.String]]:
    return {f"column_{place + 1}": pl.String for place in range(width)}


def separator_of(source: Source) -> str:
    """The one that parts the most lines into the same number of fields."""
    if source.separator is not None:
        separator = {"tab": "\t", "\\t": "\t"}.get(source.separator, source.separator)
        if len(separator.encode()) != 1:
            raise InputError(
                f"{option('separator')} must be one ASCII character, or tab; not {separator!r}."
            )
        return separator
    sample = re.sub(r'"[^"]*"', "", source.opening(200_000))
    lines = [line for line in sample.splitlines() if line.strip()][:SAMPLE_LINES]

    def fit(separator: str) -> tuple[int, int, bool, int]:
        trimmed = (line.rstrip("\t") if "," in line else line for line in lines)
        counts = [line.count(separator) for line in trimmed if separator in line]
        usual, lines_with_it = Counter(counts).most_common(1)[0] if counts else (0, 0)
        return len(counts), lines_with_it, separator != ",", usual

    best = max(SEPARATORS, key=fit)
    return best if 2 * fit(best)[0] >= len(lines) else ","


def _is_strict(text: bytes, separator: str) -> bool:
    if _QUOTE not in text:
        return True
    letters, borders = np.frombuffer(text, np.uint8), list(b'"\r\n' + separator.encode())
    quotes = np.flatnonzero(letters == _QUOTE)
    outside = letters[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])]
    return len(quotes) % 2 == 0 and bool(np.isin(outside, borders).all())


def _made_strict(text: bytes, separator: str) -> bytes:
    """People put spaces around quoted values, and write 5" inside others."""
    ends = re.escape(separator.encode()) + rb"\r\n"
    space = b"" if separator == " " else b" *"
    quoted = rb'%b("(?:[^"]++|"")*+")%b(?=[%b])' % (space, space, ends)
    field = rb'(?<![^%b])(?:%b|( *")|[^"%b]*+"[^%b]*)' % (ends, quoted, ends, ends)

    def mended(found: re.Match[bytes]) -> bytes:
        if found[2]:
            raise at_line(
                text.count(_NEWLINE, 0, found.start()) + 1,
                "the quotes do not match. Double any quote inside a quoted value, "
                f"or name the separator with {option('separator')}.",
            )
        return found[1] or b'"%b"' % found[0].replace(b'"', b'""')

    return re.sub(field, mended, text)
